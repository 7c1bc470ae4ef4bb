"""What a call may do whose body is not in sight."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.naming import may_be_a_wrapper
from cudalint.ir.program import Function, Storage, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    BOOL,
    LONG,
    UNKNOWN,
    VOID,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
    layout_bytes,
    referred,
)
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate import (
    callables,
    containers,
    unseen_checks,
    unseen_settings,
    unwritten,
)
from cudalint.symbolic.evaluate.events import Access, Barrier, Scope
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import forget, is_tracked, load, store
from cudalint.symbolic.evaluate.unseen_sizes import is_from_outside
from cudalint.symbolic.evaluate.values import (
    NULL,
    Callee,
    Contents,
    Either,
    Fresh,
    Pointer,
    Space,
    Value,
    fresh,
    pointers_in,
    unknown,
)
from cudalint.symbolic.terms.term import (
    DATA,
    INPUT,
    OPAQUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaves_with,
    opaque,
)

# The work of a graph runs in an order that is not followed, and may write any buffer.
_REPLAYS = regex(r"cu(?:da)?(?:GraphLaunch|StreamBeginCapture)")
_ALLOCATES = regex(r"alloc|new|create|make", re.I)
_MOST_SOURCES = 8


class Argument(NamedTuple):
    """A value handed over, with the type of the parameter. A reference's value is its place."""

    value: Value
    type: Type
    source: ex.Expr

    @property
    def name(self) -> str:
        return describe(self.source)


def escape(m: Machine, value: Value, type: Type, span: Span) -> None:
    """Let unseen code have the buffers that a value points to: it may write them, or free them."""
    is_read_only = isinstance(type, PointerType | ReferenceType) and type.to_const
    for region, _ in pointers_in(value, type):
        if region.held and m.alive:
            m.memory[region.held] = ZERO
        if m.on_device and (region.size or not is_tracked(m, region)):
            anywhere = opaque(LONG, "an address that unseen code got")
            m.record(Access(m.moment(span), region, anywhere, 1, not is_read_only, escapes=True))


def call_unseen(
    m: Machine, call: ex.Expr, function: Function | None, args: Sequence[Argument], is_skipped: bool
) -> Value:
    """Stand in for a call. One that `is_skipped` has a body, so its results are not inputs."""
    name = f"the result of {_shown(m, function)}"
    called = function.name if function else _callee(call)
    sources = tuple(each for arg in args for each in numbers_behind(m, arg, call.span))
    gives_inputs = not m.on_device and not is_skipped and function is not None
    # A library's own functions only look at the values that they get.
    is_library = function is not None and function.is_stub
    identities = [identity_of(m, arg) for arg in args]
    key = (function, *identities)
    if gives_inputs and function and args and containers.draws_on_its_first(function):
        gives_inputs = is_from_outside(m, identities[0])
        containers.note_check(m, function, args[0].value)
    if not m.on_device:
        callables.note_handed(m, [arg.value for arg in args])
    if not is_library:
        unwritten.to_unseen_code(m, [arg.value for arg in args], call.span)
        if _REPLAYS.match(called):
            unwritten.hand_over(m, [unknown(PointerType(UNKNOWN), "a graph's buffer")], call.span)
            m.may_be_captured = True
    if not m.on_device and not is_library and not is_skipped:
        _may_launch(m, call, called, args)
    if gives_inputs and not is_library:
        unseen_checks.of_declared(m, called, (it[:2] for it in args))
    changed = [overwrite(m, arg, gives_inputs, call.span) for arg in args]
    for arg in args:
        escape(m, arg.value, arg.type, call.span)
        if not is_library:
            unseen_settings.by_argument(m, called, arg.value, arg.source.span, call.span)
    if m.on_device and not is_library:
        m.record(Barrier(m.moment(call.span), Scope.UNMODELLED))

    type = function.result if function else call.type
    if type is VOID:
        return NULL
    if m.on_device:
        is_data = is_library and _gives_data(type, sources)
        if is_data and isinstance(type, RecordType):
            sources = _with_records(sources, args)
        result = fresh(DATA if is_data else OPAQUE, name, type, sources)
        if is_library and isinstance(result, Term):
            result.source = function
        return result
    is_a_test = type == BOOL or "__builtin_popcount" in name
    is_a_test |= function is not None and containers.looks_up(function)
    if not gives_inputs or (is_a_test and any(each.value is None for each in sources)):
        return _about(m, unknown(type, name, sources), [] if is_library else args)
    if any(changed) or key not in m.results or (not is_library and _may_allocate(name, type)):
        shown = m.frame.call if m.frame.is_stub and m.frame.call else call
        m.results[key] = _noted(m, fresh(INPUT, describe(shown), type))
        if isinstance(answer := m.results[key], Term) and not is_library:
            _about(m, answer, args)
            if not any(changed) and not any(unseen_checks.is_a_buffer(it.type) for it in args):
                m.trace.asked_with[answer] = sources
            if function and args and all(isinstance(it.value, Term) for it in args):
                m.trace.computed_by[answer] = function.name
    return m.results[key]


def _about(m: Machine, answer: Value, args: Sequence[Argument]) -> Value:
    if isinstance(answer, Term):
        m.trace.asked_about[answer] = [it.region for arg in args for it in pointers_in(arg.value)]
    return answer


def _shown(m: Machine, function: Function | None) -> str:
    """Name the function that the user calls, in the place of a stub's own helper."""
    if function and function.name.startswith("__cudalint") and isinstance(m.frame.call, ex.Call):
        return f"`{describe(m.frame.call.callee)}`"
    return f"`{function.name}`" if function else "an unknown call"


def _gives_data(result: Type, numbers: tuple[Term, ...]) -> bool:
    """A whole number may be an index or a size, unless it comes of a loaded real, as of `isinf`."""
    if not isinstance(result, IntType):
        return not isinstance(result, PointerType | ReferenceType)
    are_reals = all(isinstance(it.type, FloatType) for it in numbers)
    return bool(numbers) and are_reals and all(it.traits & UNKNOWABLE == DATA for it in numbers)


def _may_allocate(name: str, type: Type) -> bool:
    """Ex) `u = new_field(grid); v = new_field(grid);` give two buffers."""
    if not isinstance(type, PointerType) or type.to_const:
        return False
    return isinstance(type.target, FloatType) or bool(_ALLOCATES.search(name))


def _with_records(numbers: tuple[Term, ...], args: Sequence[Argument]) -> tuple[Term, ...]:
    """Ex) the sum of two halves varies with what each was loaded by, if that is known of both."""
    records = [it.value for it in args if isinstance(it.value, Contents)]
    known = [
        it.sources for it in records if isinstance(it, Fresh) and it.trait == DATA and it.sources
    ]
    if len(known) < len(records):
        return ()
    return tuple(dict.fromkeys(chain(numbers, *known)))[:_MOST_SOURCES]


def _callee(call: ex.Expr) -> str:
    return (call.callee or "") if isinstance(call, ex.Unknown) else ""


def _may_launch(m: Machine, call: ex.Expr, name: str, args: Sequence[Argument]) -> None:
    for index, (value, _, _) in enumerate(args):
        if isinstance(value, Callee) and value.function.is_kernel and may_be_a_wrapper(name):
            from cudalint.symbolic.evaluate import handovers

            handovers.launch(m, call, value, args[index + 1 :])


def _noted(m: Machine, answer: Value) -> Value:
    if isinstance(answer, Term) and answer.traits == INPUT:
        m.answers[answer] = None
    elif isinstance(answer, Pointer) and (is_there := answer.region.is_present):
        m.answers |= dict.fromkeys(leaves_with(DATA, [is_there]))  # Ex) `while (fgets(...))`
    return answer


def numbers_behind(m: Machine, arg: Argument, span: Span) -> list[Term]:
    """Ex) on the host, `status.ok()` rests on whatever the unknown `status` came of."""
    held = None if m.on_device else _held_by(m, arg)
    if isinstance(held, Fresh) and held.trait == OPAQUE:
        return list(held.sources)
    if isinstance(held, Either) and isinstance(held.then, Fresh) and held.then.trait == OPAQUE:
        return [held.test]
    if isinstance(arg.type, ReferenceType) and isinstance(arg.type.target, IntType):
        value = load(m, arg.value, arg.type.target, span)
        return [value] if isinstance(value, Term) else []
    return [arg.value] if isinstance(arg.value, Term) else []


def _held_by(m: Machine, arg: Argument) -> Value | None:
    if isinstance(arg.type, ReferenceType) and isinstance(arg.value, Pointer):
        return m.memory.get(arg.value.region)
    return arg.value


def identity_of(m: Machine, arg: Argument) -> Value:
    """Return what makes two arguments the same. A record is known by its first field."""
    value, type = arg.value, arg.type
    if isinstance(type, ReferenceType) and isinstance(value, Pointer):
        held = m.memory.get(value.region, value.region.initial)
        if held is None or value.offset.integer is None or not is_tracked(m, value.region):
            return value
        value = held.read(value.offset.integer, type.target) if isinstance(held, Contents) else held
        type = type.target
    while isinstance(value, Contents) and isinstance(type, RecordType) and type.fields:
        value, type = (
            value.read(type.fields[0].offset_bytes, type.fields[0].type),
            type.fields[0].type,
        )
        if isinstance(value, Contents) and isinstance(type, ArrayType):
            value, type = value.read(0, type.element), type.element
    return value


def overwrite(m: Machine, arg: Argument, with_input: bool, span: Span) -> bool:
    """Overwrite what an argument lets the callee write; say whether there was anything."""
    if is_a_reference_wrapper(referred(arg.type)):
        is_place = isinstance(arg.type, ReferenceType)
        wrapper = load(m, arg.value, referred(arg.type), span) if is_place else arg.value
        lend(m, wrapper, referred(arg.type), span)
        return True
    if not isinstance(arg.type, PointerType | ReferenceType) or arg.type.to_const:
        return False
    places = [each for each in pointers_in(arg.value) if is_tracked(m, each.region)]
    for place in places:
        region, target = place.region, arg.type.target
        if region.space is Space.CONSTANT or not m.alive:
            continue
        member = _member_addressed(arg.source)
        if region.space is Space.UNKNOWN and isinstance(arg.type, PointerType) and not member:
            # An object from outside: whatever it holds afterwards is just as much an input.
            if region in m.memory:
                forget(m, region, f"`{arg.name}`, handed to unseen code")
            continue
        if target.size_bytes is None and not isinstance(target, RecordType):
            target = member.type if member else region.type
        is_one_object = isinstance(arg.type, ReferenceType) or not region.size
        is_one_object |= with_input and _is_address_of_an_object(arg.source)
        if with_input and not is_one_object and _is_unset_array(m, place):
            target, is_one_object = region.type, True
        if is_one_object and place.offset.value is not None and layout_bytes(target) <= 4096:
            trait = INPUT if with_input else OPAQUE
            name = arg.name if with_input else f"`{arg.name}`, set by unseen code"
            store(m, place, _noted(m, fresh(trait, name, target)), target, span)
        else:
            forget(m, region, f"`{arg.name}`, set by unseen code")
    return bool(places)


def is_a_reference_wrapper(type: Type) -> bool:
    return isinstance(type, RecordType) and type.name == "reference_wrapper" and bool(type.fields)


def lend(m: Machine, value: Value, type: Type, span: Span) -> None:
    """Let unseen code write through a pointer, or through the result of `std::ref`."""
    if isinstance(type, RecordType) and is_a_reference_wrapper(type):
        type = type.fields[0].type
        value = value.read(0, type) if isinstance(value, Contents) else value
        type = ReferenceType(type.target, type.to_const) if isinstance(type, PointerType) else type
    for place in pointers_in(value):
        named = ex.Var(type, span, Variable(place.region.name, type, Storage.LOCAL, span))
        overwrite(m, Argument(place, type, named), False, span)
    escape(m, value, type, span)


def _member_addressed(source: ex.Expr) -> ex.Expr | None:
    """Ex) `make_plan(&this->plan)` leaves the other members as they were."""
    address = bare(source)
    is_member = isinstance(address, ex.AddressOf) and isinstance(address.operand, ex.Member)
    return address.operand if is_member and isinstance(address, ex.AddressOf) else None


def _is_address_of_an_object(source: ex.Expr) -> bool:
    """Ex) `scanf("%d", &count)` for a global, but not `fread(&table[0], 4, count, file)`"""
    address = bare(source)
    named = address.operand if isinstance(address, ex.AddressOf) else None
    return isinstance(named, ex.Var | ex.Member) and not isinstance(named.type, ArrayType)


def _is_unset_array(m: Machine, place: Pointer) -> bool:
    """Ex) `int extents[3]; fread(extents, 4, 3, file);`"""
    held, type = m.memory.get(place.region), place.region.type
    is_array = isinstance(type, ArrayType) and isinstance(type.element, IntType)
    return is_array and place.offset is ZERO and isinstance(held, Fresh) and held.trait == OPAQUE


def excerpt(span: Span) -> str:
    text = " ".join(span.text[:200].split())
    return text if len(text) <= 48 else text[:45] + "..."
