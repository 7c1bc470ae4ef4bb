"""The primitives in whose terms the stubs describe shuffles, votes, tiles and CUB's collectives."""

from __future__ import annotations

from collections.abc import Callable

from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir import expressions as ex
from cudalint.ir.types import LONG, UNKNOWN, PointerType
from cudalint.symbolic.evaluate import primitives, unwritten
from cudalint.symbolic.evaluate.collective_events import (
    BlockCall,
    FirstOnly,
    Lanes,
    StorageAccess,
    TileAccess,
    WarpCall,
)
from cudalint.symbolic.evaluate.events import Scope
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import is_tracked
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import NULL, Pointer, Value, as_number
from cudalint.symbolic.terms.build import add, cast, without_casts
from cudalint.symbolic.terms.term import OPAQUE, ZERO, Term


def call(m: Machine, name: str, call: ex.Expr, args: list[Value]) -> Value:
    return _BY_NAME[name](m, call, args)


def _warp(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    lanes, mask, span, value, operand, width = args
    result = primitives.BY_NAME["__cudalint::opaque"](m, call, [])
    distance = without_casts(as_number(operand))
    # Ex) `for (k = 0; k < 5; ++k) v = min(v, __shfl_xor_sync(~0, v, 1 << k))` is worth unrolling.
    m.varying_loads += distance.op in ("<<", ">>") and bool(distance.traits & OPAQUE)
    m.record(
        WarpCall(
            m.moment(call.span),
            Scope.WARP,
            Lanes(as_number(lanes).integer or 0),
            as_number(mask),
            min(as_number(span).integer or 0, WARP_THREADS),
            value if isinstance(value, Term) else None,
            as_number(operand),
            as_number(width),
            result if isinstance(result, Term) else None,
        )
    )
    return result


def _block(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    name, storage, *numbers = args
    x, y, z, least_threads = (cast(as_number(each), LONG) for each in numbers)
    text = name.region.name if isinstance(name, Pointer) else ""
    offset = storage.offset if isinstance(storage, Pointer) else ZERO
    m.record(BlockCall(m.moment(call.span), text, (x, y, z), least_threads, offset))
    return NULL


def _first_only(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    result, is_of_the_block = args
    if isinstance(result, Term):
        m.record(FirstOnly(m.moment(call.span), result, bool(as_number(is_of_the_block).value)))
    return result


def _touch(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    storage, offset, size, is_write = args
    size_bytes = as_number(size).integer
    if isinstance(storage, Pointer) and storage.region.is_shared and size_bytes:
        at = add(storage.offset, as_number(offset))
        writes = bool(as_number(is_write).value)
        m.record(StorageAccess(m.moment(call.span), storage.region, at, size_bytes, writes))
        m.stores[storage.region] = m.stores.get(storage.region, 0) + writes
    return NULL


def _tile(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    line, size, is_write = args
    size_bytes, writes = as_number(size).integer, bool(as_number(is_write).value)
    if isinstance(line, Pointer) and size_bytes and not is_tracked(m, line.region):
        m.record(TileAccess(m.moment(call.span), *line, size_bytes, writes))
        m.stores[line.region] = m.stores.get(line.region, 0) + writes
    else:
        escape(m, line, PointerType(UNKNOWN, to_const=not writes), call.span)
        unwritten.hand_over(m, [line], call.span)
    return NULL


_BY_NAME: dict[str, Callable[[Machine, ex.Expr, list[Value]], Value]] = {
    "warp": _warp,
    "block": _block,
    "first_only": _first_only,
    "touch": _touch,
    "tile": _tile,
}
