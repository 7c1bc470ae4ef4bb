"""What an expression that clang could not resolve may do, going by its names and its parts.

read_count(file, count);      `count` has no value yet, so the call gives it one
ALIGN_UP(n, 256);             its name says that it changes `n`
"""

from __future__ import annotations

import re

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare
from cudalint.ir.program import Storage, Variable
from cudalint.ir.types import UNKNOWN, IntType, OtherType, RecordType, ReferenceType, Type
from cudalint.regexes import regex
from cudalint.symbolic.evaluate import unseen_checks, unseen_sizes, unwritten
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.unseen_code import (
    Argument,
    call_unseen,
    escape,
    excerpt,
    identity_of,
    is_a_reference_wrapper,
    numbers_behind,
    overwrite,
)
from cudalint.symbolic.evaluate.values import Contents, Pointer, Value, unknown
from cudalint.symbolic.terms.term import (
    OPAQUE,
    Term,
    next_serial,
)

_CHANGES_ITS_FIRST = regex(
    r"alloc|grow|resize|swap|clamp|align|round|wrap|pad|advance|next|offset|increment", re.I
)


def unknown_expression(m: Machine, expr: ex.Unknown) -> Value:
    may_fill = expr.callee is not None and not unseen_checks.CHECK.search(expr.callee)
    may_fill |= _is_extraction(expr)
    args = [_guess_argument(m, part, may_fill) for part in expr.parts]
    if expr.callee is None:
        unwritten.to_unseen_code(m, [arg.value for arg in args], expr.span)
        for arg in args:
            escape(m, arg.value, arg.type, expr.span)
            # Ex) `boost::thread loader(load, &count);`
            is_lent = isinstance(bare(arg.source), ex.AddressOf) or is_a_reference_wrapper(arg.type)
            if not m.on_device and (may_fill or is_lent):
                overwrite(m, arg, False, expr.span)
        sources = tuple(number for arg in args for number in numbers_behind(m, arg, expr.span))
        why = m.trace.unread[expr.span] = f"`{excerpt(expr.span)}`, which the parser lost"
        return _as_size(m, expr, args, unknown(expr.type, why, sources))
    why = m.trace.unread[expr.span] = f"the result of `{expr.callee}`, which is not declared"
    numbers = [it.value for it in args if isinstance(it.value, Term)]
    unseen_checks.of_undeclared(m, expr.callee, numbers)
    serial = next_serial()
    result = call_unseen(m, expr, None, args, is_skipped=False)
    unseen_sizes.note_filled(m, expr.span, [arg.value for arg in args], serial)
    if isinstance(result, Term) and result.traits & OPAQUE:
        result.name = why
    return _as_size(m, expr, args, result)


def _as_size(m: Machine, expr: ex.Unknown, args: list[Argument], result: Value) -> Value:
    if m.on_device:
        return result
    identity = tuple(identity_of(m, arg) for arg in args)
    return unseen_sizes.result_of(m, expr, [arg.value for arg in args], identity, result)


def _guess_argument(m: Machine, part: ex.Expr, may_fill: bool) -> Argument:
    """An undeclared function is taken to fill in the variables that have no value yet."""
    variable = bare(part)
    # Ex) `op(*storage)` may take a reference, and load nothing.
    is_object = part.type is UNKNOWN or (may_fill and isinstance(part.type, RecordType))
    if m.on_device and is_object and isinstance(variable, ex.Deref):
        return Argument(m.place(variable), ReferenceType(part.type), part)
    if may_fill and isinstance(variable, ex.Member) and isinstance(variable.type, IntType):
        return _guess_member(m, part, variable)
    if isinstance(variable, ex.Var) and variable.variable.storage is Storage.LOCAL:
        place = m.place(variable)
        is_record = isinstance(part.type, RecordType) and not variable.variable.is_const
        is_own = isinstance(place, Pointer) and place.region.variable is not None
        if isinstance(place, Pointer) and is_own and place.region not in m.memory:
            return Argument(place, ReferenceType(part.type), part)
        # Ex) `int count = 0; options.add("--count", count);`
        if may_fill and isinstance(place, Pointer) and _has_no_use_yet(m, place, variable):
            return Argument(place, ReferenceType(part.type), part)
        if is_record and isinstance(part.type, RecordType) and part.type.name == "dim3":
            return Argument(place, ReferenceType(part.type), part)
        if is_record and may_fill and isinstance(place, Pointer) and _is_empty(m, place, part.type):
            return Argument(place, ReferenceType(part.type), part)
    return Argument(m.value(part), part.type, part)


def _guess_member(m: Machine, part: ex.Expr, member: ex.Member) -> Argument:
    """Ex) `add_option("--threads", options.threads);`, for a member that starts as 0"""
    value = m.value(part)
    if isinstance(value, Term) and value.value == 0 and not m.on_device and not m.loops:
        return Argument(m.place(member), ReferenceType(part.type), part)
    return Argument(value, part.type, part)


def _is_extraction(expr: ex.Unknown) -> bool:
    """Ex) `archive >> count`"""
    if (
        expr.callee
        or len(expr.parts) != 2
        or not isinstance(expr.parts[0].type, RecordType | OtherType)
    ):
        return False
    left, right = (it.span for it in expr.parts)
    return left._replace(start=left.end, end=right.start).text.strip() in (">>", "&")


def _has_no_use_yet(m: Machine, place: Pointer, named: ex.Var) -> bool:
    """Say whether a variable was freed, or holds 0 and is no counter of a loop."""
    if named.variable.is_const:
        return False
    held = m.memory.get(place.region)
    if isinstance(held, Pointer):
        return held.region in m.freed
    is_zero = isinstance(named.type, IntType) and isinstance(held, Term) and held.value == 0
    if m.on_device:  # Ex) `int row = 0, column = 0; by_width.divmod(i, row, column);`
        is_local = place.region.variable is named.variable and named.variable not in _parameters(m)
        return is_zero and is_local and place.region.serial > m.round_serial
    return is_zero and not m.loops and not m.frame.jumps


def _parameters(m: Machine) -> list[Variable]:
    return m.frame.function.params if m.frame.function else []


def change_by_name(m: Machine, statement: ex.Unknown) -> None:
    """Ex) `grow(buffer, n);` or `SWAP(a, b);`, which as statements have no other use."""
    name = statement.callee or ""
    if m.alive and _CHANGES_ITS_FIRST.search(name):
        for part in map(bare, statement.parts[: 2 if "swap" in name.lower() else 1]):
            if isinstance(part, ex.Var) and not part.variable.is_const:
                changed = Argument(m.place(part), ReferenceType(part.type), part)
                overwrite(m, changed, False, statement.span)


def _is_empty(m: Machine, place: Pointer, type: Type) -> bool:
    """Ex) `std::vector<int> sizes; read_sizes(sizes);`, and the same with `Options options{};`"""
    held = m.memory.get(place.region)
    if not isinstance(held, Contents) or not isinstance(type, RecordType):
        return False
    fields = [each for each in type.fields if isinstance(each.type, IntType)]
    numbers = [held.read(each.offset_bytes, each.type) for each in fields]
    return bool(numbers) and all(isinstance(each, Term) and each.value == 0 for each in numbers)
