"""The meaning of `stubs/primitives.h`, in whose terms the stubs describe the CUDA runtime."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile

from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.program import Function
from cudalint.ir.types import INT, LONG, SIZE, UNKNOWN, ArrayType, PointerType, RecordType, pointee
from cudalint.regexes import regex
from cudalint.symbolic.evaluate import (
    callables,
    constant_memory,
    events,
    host_calls,
    launching,
    properties,
    transfers,
)
from cudalint.symbolic.evaluate.cleanups import note_destructor
from cudalint.symbolic.evaluate.events import PAGEABLE_ACCESS, Scope
from cudalint.symbolic.evaluate.machine import UNSET, Frame, Machine
from cudalint.symbolic.evaluate.memory import store
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import (
    NULL,
    Callee,
    Choice,
    Fresh,
    Pointer,
    Region,
    Space,
    Value,
    as_number,
    pointers_in,
    unknown,
)
from cudalint.symbolic.terms.build import cast, compare, multiply, select
from cudalint.symbolic.terms.term import (
    FALSE,
    OPAQUE,
    SIZEOF,
    TARGET,
    TRUE,
    ZERO,
    Term,
    constant,
    leaf,
    opaque,
)

Primitive = Callable[[Machine, ex.Expr, list[Value]], Value]

_SPACES = (Space.HOST, Space.DEVICE, Space.MANAGED, Space.MANAGED)
_COMBINING = regex(r"Min|Max|And|Or|fetch_")


def _allocate(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    space = _SPACES[as_number(args[0]).integer or 0]
    place = _new_region(m, call, space, as_number(args[1]))
    # A global is constructed at its first use. In a rehearsal, what then fills it is not recorded.
    if place.region.space is Space.DEVICE and not m.is_rehearsing:
        m.trace.blank[place.region] = None
    return place


def _new_region(m: Machine, call: ex.Expr, space: Space, size: Term) -> Pointer:
    users_call = m.users_call
    target = users_call.args[0] if users_call and users_call.args and space != Space.HOST else None
    name = _owner(m) or (target and (_receiver(m) or describe(target))) or "a buffer"
    region = Region(name, Space.DEVICE if m.on_device else space, UNKNOWN)
    region.initial = Fresh(OPAQUE, "a value from the heap")
    region.initial.is_unset = True
    region.size, region.is_made_here = cast(size, LONG), True
    at = m.moment(call.span)
    region.span = at.span
    if space is Space.DEVICE and m.alive:
        region.held = Region(name, Space.CONSTANT, LONG, ZERO)
        region.held.is_made_here = True
        m.memory[region.held] = region.size
        m.allocations.append(region)
    m.uses_heap |= m.on_device
    if m.on_device or space is not Space.HOST:
        pointer_type = pointee(bare(target).type) if target else UNKNOWN
        element_bytes = pointee(pointer_type).size_bytes
        live = launching.live_bytes(m)
        m.record(events.Allocation(at, region, size, element_bytes, live, users_call))
    return Pointer(region)


def _owner(m: Machine) -> str | None:
    """Ex) `rows`, for what `std::vector<float> rows(n)` allocates, by whichever allocator."""
    for frame in takewhile(_works_for_a_container, reversed(m.frames)):
        this = frame.this if frame.is_stub else None
        variable = this.region.variable if isinstance(this, Pointer) else None
        if variable and not isinstance(variable.type, ArrayType) and variable.name[:2] != "__":
            return variable.name
    return None


def _works_for_a_container(frame: Frame) -> bool:
    return frame.is_stub or (frame.function is not None and frame.function.name == "allocate")


def _receiver(m: Machine) -> str | None:
    """Ex) `a`, for what `reserve(&a, n)` allocates through its parameter."""
    place = m.frame.args[0] if m.frame.is_stub and m.frame.args else None
    variable = place.region.variable if isinstance(place, Pointer) else None
    return variable.name if variable and isinstance(variable.type, PointerType) else None


def new(m: Machine, expr: ex.New) -> Value:
    each = expr.element.size_bytes
    size = (
        opaque(LONG, "the size of an unknown type")
        if each is None
        else constant(each, LONG, SIZEOF)
    )
    if expr.count:
        size = multiply(cast(as_number(m.value(expr.count)), LONG), size)
    # A class may have an `operator new` of its own, such as one that gives managed memory.
    is_object = isinstance(expr.element, RecordType) and expr.init and not expr.count
    is_plain = m.on_device or not (
        is_object or expr.may_be_custom or isinstance(expr.init, ex.Construct)
    )
    place = _new_region(m, expr, Space.HOST if is_plain else Space.UNKNOWN, size)
    if isinstance(expr.element, RecordType) and not expr.count:
        place.region.made_as = expr.element
    if expr.init and not expr.count:
        store(m, place, m.value(expr.init), expr.element, expr.span)
    return place


def delete(m: Machine, expr: ex.Delete) -> Value:
    args = [m.value(expr.pointer)]
    host_calls.note(m, expr.span, host_calls.Callee.RUNTIME, "delete", args, expr)
    return _release(m, expr, args)


def _release(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    regions = [pointer.region for pointer in pointers_in(args[0])]
    written = call.args[0] if isinstance(call, ex.Call) else getattr(call, "pointer", call)
    if isinstance(deleted := pointee(bare(written).type), RecordType) and args[0] is not NULL:
        note_destructor(m, deleted, call.span)
    if not m.is_rehearsing:
        m.freed.update(it for it in regions if it.is_made_here)
    if args[0] is not NULL and all(region.space is Space.UNKNOWN for region in regions):
        # It could be any of them.
        regions += m.allocations
        m.blind_releases += 1
    for region in regions:
        if region.held and m.alive:
            m.memory[region.held] = ZERO
        if m.on_device:
            m.record(events.Release(m.moment(call.span), region))
    return NULL


def _pin(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    for region, _ in pointers_in(args[0]):
        if region.space is Space.HOST:
            region.space = Space.MANAGED
    return NULL


def _address_on_device(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    for region, _ in pointers_in(args[0]):
        region.is_looked_up = True
    return args[0]


def _target(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    return properties.of_target(m, args[0].region.name if isinstance(args[0], Pointer) else "")


def _pageable_access(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    answer: Value = m.shared.setdefault(PAGEABLE_ACCESS, opaque(INT, PAGEABLE_ACCESS))
    return answer


def _occupancy_query(name: str) -> Primitive:
    def query(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
        kernel, *numbers = args
        if not isinstance(kernel, Callee):
            return opaque(INT, "the occupancy of an unknown kernel")
        launch_bound = kernel.function.attributes.max_threads
        answer = leaf(TARGET, INT, name, tuple(map(as_number, numbers)), launch_bound)
        return m.results.setdefault((name, kernel.function, answer.args), answer)

    return query


def _stack_limit(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    """Before any other entry than `main`, the limit may have been set out of sight."""
    own = as_number(m.memory.get(m.note(("stack", None)), UNSET))
    at_start = constant(DEFAULT_STACK_BYTES) if m.from_main else opaque(LONG, "the stack limit")
    return cast(select(compare("<", own, ZERO), at_start, own), SIZE)


def _set_limit(name: str) -> Primitive:
    def set_limit(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
        _set(m, call, name, None, args[0])
        return NULL

    return set_limit


def _allow_dynamic_shared(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    def allow(kernel: Function | None) -> None:
        _set(m, call, "shared", kernel, args[1])

    launching.for_each_kernel(m, args[0], lambda callee: allow(callee and callee.function))
    return NULL


def _set(m: Machine, call: ex.Expr, name: str, kernel: Function | None, bytes: Value) -> None:
    value = cast(as_number(bytes), LONG)
    m.record(events.Setting(m.moment(call.span), name, value, launching.live_bytes(m), kernel))
    if m.alive:
        m.memory[m.note((name, kernel))] = value


def _select_device(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    """What was allocated so far may lie on another GPU."""
    m.allocations = []
    constant_memory.forget(m)
    return NULL


def _check_launch(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    m.record(events.LaunchCheck(m.moment(call.span)))
    return NULL


def _barrier(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    among = as_number(args[0]).integer
    m.record(
        events.Barrier(m.moment(call.span), Scope.UNMODELLED if among is None else Scope(among))
    )
    return NULL


def _atomic(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    place, size, accumulates = args
    if isinstance(place, Choice):
        return m.branch(
            place.test,
            lambda: _atomic(m, call, [place.then, size, accumulates]),
            lambda: _atomic(m, call, [place.otherwise, size, accumulates]),
        )
    if not isinstance(place, Pointer):
        escape(m, place, UNKNOWN, call.span)
        return NULL
    region, offset = place
    m.stores[region] = m.stores.get(region, 0) + 1
    access = events.Access(m.moment(call.span), region, offset, as_number(size).integer or 1, True)
    access.is_atomic, access.accumulates = True, bool(as_number(accumulates).value)
    outermost = next((it for it in m.frames if it.is_stub and it.call is m.frame.call), m.frame)
    name = outermost.function.name if outermost.function else ""
    access.combines = access.accumulates or bool(_COMBINING.search(name))
    access.align_bytes, access.operands = access.size_bytes, tuple(outermost.args[1:])
    m.record(access)
    return NULL


def _is_constant(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    return FALSE if as_number(args[0]).value is None else TRUE


def _is_on_device(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    return TRUE if m.on_device else FALSE


def _opaque(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    users_call = m.users_call
    function = describe(users_call.callee) if users_call else None
    result = unknown(call.type, f"the result of `{function}`" if function else "a run-time value")
    if isinstance(result, Term):
        result.source = function
    return result


BY_NAME: dict[str, Primitive] = {
    f"__cudalint::{name}": primitive
    for name, primitive in {
        "allocate": _allocate,
        "release": _release,
        "pin": _pin,
        "new_handle": host_calls.new_handle,
        "address_on_device": _address_on_device,
        "copy": transfers.copy,
        "fill": transfers.fill,
        "zero": transfers.zero,
        "inherit": transfers.inherit,
        "target": _target,
        "pageable_access": _pageable_access,
        "resident_blocks": _occupancy_query("resident_blocks"),
        "best_block_threads": _occupancy_query("best_block_threads"),
        "stack_limit": _stack_limit,
        "set_stack_limit": _set_limit("stack"),
        "set_heap_limit": _set_limit("heap"),
        "allow_dynamic_shared": _allow_dynamic_shared,
        "allow_large_clusters": _set_limit("cluster"),
        "select_device": _select_device,
        "check_launch": _check_launch,
        "launch": launching.launch_by_call,
        "keep": callables.keep,
        "recall": callables.recall,
        "start_thread": callables.start_thread,
        "end_thread": callables.end_thread,
        "barrier": _barrier,
        "atomic": _atomic,
        "is_constant": _is_constant,
        "is_on_device": _is_on_device,
        "opaque": _opaque,
    }.items()
}
