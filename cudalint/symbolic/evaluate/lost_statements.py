"""What a statement that the parser lost may do, going by its text."""

from __future__ import annotations

import re

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.types import BOOL, PointerType, RecordType, Type, referred
from cudalint.symbolic.evaluate import unseen_settings, unwritten
from cudalint.symbolic.evaluate.events import Barrier, Scope
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import is_tracked, load, moved, store
from cudalint.symbolic.evaluate.unseen_checks import CHECK
from cudalint.symbolic.evaluate.unseen_code import escape, excerpt
from cudalint.symbolic.evaluate.values import Closure, Pointer, unknown
from cudalint.symbolic.terms.term import Term, constant, opaque


def lost(m: Machine, statement: st.Lost) -> None:
    """Read what can be read from the text: which variables it may set, and whether it may leave."""
    span, text = statement.span, statement.span.text
    why = m.trace.unread[span] = f"`{excerpt(span)}`, which the parser lost"
    numbers = []
    named: list[tuple[ex.Expr, str, bool]] = [
        (ex.Var(it.type, span, it), it.name, it.is_const) for it in statement.variables
    ]
    named += ((it, it.field.name, False) for it in statement.members)
    if not named:  # Ex) `WAIT_FOR_GPU;`
        unwritten.to_unseen_code(m, [], span)
    for use, name, is_const in named:
        place, type = m.place(use), referred(use.type)
        unwritten.to_unseen_code(m, [place], span)
        if not isinstance(place, Pointer):
            continue
        if not is_tracked(m, place.region):
            escape(m, place, PointerType(type), span)
            continue
        value = load(m, place, type, span)
        escape(m, value, type, span)
        if "HostRegister" in text:
            unseen_settings.may_pin(value)
        numbers += [value] if isinstance(value, Term) else []
        if (not is_const and _may_set(name, text.replace("this->", ""), m.on_device)) or (
            place.region not in m.memory and place.region.initial is None
        ):
            for offset, part in _parts_named(name, type, text):
                store(m, moved(place, constant(offset)), unknown(part, why), part, span)
    unseen_settings.may_set(m, text, span)
    if m.on_device:
        m.record(Barrier(m.moment(span), Scope.UNMODELLED))
    if CHECK.search(text) and (numbers or m.on_device):
        m.assume(opaque(BOOL, why, tuple(numbers)))


def generic_lambda(m: Machine, closure: Closure) -> None:
    """Ex) `[&](auto n) { total *= n; }` has no body that could be run, if unseen code calls it."""
    _forget_borrowed(m, closure, closure.span.text, "which a lambda changes")


def run_later(m: Machine, closure: Closure) -> None:
    """Ex) `std::thread worker([&] { wait(); use(n); }); n = 100;` may see either value of `n`."""
    own = closure.span
    for frame in (it for it in m.frames if it.function and not it.is_stub):
        body = frame.function and frame.function.body_span
        if body and body.holds(own):
            rest = own._replace(start=own.end, end=body.end).text
            _forget_borrowed(m, closure, rest, "which may change before a lambda reads it")


def _forget_borrowed(m: Machine, closure: Closure, text: str, reason: str) -> None:
    """Make unknown what a lambda has by reference, if the text may set it."""
    named = set(re.findall(r"\w+", closure.span.text))
    for variable, place in closure.bindings.items():
        is_borrowed = variable.name in named and variable not in closure.copies
        is_set = is_borrowed and not variable.is_const and _may_set(variable.name, text, False)
        if is_set and isinstance(place, Pointer):
            type, why = referred(variable.type), f"`{variable.name}`, {reason}"
            for offset, part in _parts_named(variable.name, type, text):
                store(m, moved(place, constant(offset)), unknown(part, why), part, closure.span)


def _may_set(name: str, text: str, in_any_call: bool) -> bool:
    target = rf"\b{re.escape(name)}\b(\s*(\.\w+|\[[^]]*\]))*"
    patterns = [
        rf"{target}\s*(<<=|>>=|[-+*/%|&^]?=(?!=)|\+\+|--)",
        rf"(\+\+|--|[(,{{]\s*&|>>)\s*{target}",
        rf"\bstd::ref\s*\(\s*{target}",
        rf"(^|[;{{]\s*){target}\s*\.\s*\w+\s*\(",  # a method whose result is not used
    ]
    if in_any_call:
        patterns.append(rf"[(,]\s*{target}\s*[,)]")
    return any(re.search(pattern, text) for pattern in patterns)


def _parts_named(name: str, type: Type, text: str) -> list[tuple[int, Type]]:
    """Ex) `params.input = t.flat<float>().data();` leaves the sizes in `params` alone."""
    if not isinstance(type, RecordType) or type.is_union:
        return [(0, type)]
    named = set(re.findall(rf"\b{re.escape(name)}\b(?:\s*\.\s*(\w+))?", text))
    fields = [(it.offset_bytes, it.type) for it in type.fields if it.name in named]
    return fields if len(fields) == len(named) > 0 else [(0, type)]
