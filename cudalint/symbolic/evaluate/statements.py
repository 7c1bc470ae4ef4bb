"""Running statements, other than loops."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.program import Storage, Variable
from cudalint.ir.types import LONG, ArrayType, IntType, PointerType, RecordType, ReferenceType
from cudalint.symbolic.evaluate import cleanups, undeclared, unseen_sizes
from cudalint.symbolic.evaluate.construction import construct_at
from cudalint.symbolic.evaluate.events import LoopExit
from cudalint.symbolic.evaluate.expressions import object_place, pointer_value, test
from cudalint.symbolic.evaluate.machine import Jumps, Machine, State
from cudalint.symbolic.evaluate.memory import store
from cudalint.symbolic.evaluate.unseen_checks import after_a_complaint
from cudalint.symbolic.evaluate.values import (
    Contents,
    Pointer,
    Value,
    as_number,
    number_type,
    unknown,
)
from cudalint.symbolic.evaluate.variables import bind, global_place, name_buffer, name_input, scope
from cudalint.symbolic.terms.build import all_of, cast, compare, multiply, negate
from cudalint.symbolic.terms.conditions import conjuncts, decided_by
from cudalint.symbolic.terms.term import (
    FALSE,
    Term,
    constant,
    next_serial,
)


def evaluate(m: Machine, expr: ex.Expr) -> None:
    earlier = len(m.temporaries)
    m.value(expr)
    if len(m.temporaries) > earlier:
        cleanups.end_temporaries(m, earlier)
    if not m.on_device and isinstance(expr, ex.Unknown | ex.Assign):
        unseen_sizes.note_changed(m, expr)
    if isinstance(expr, ex.Unknown):
        undeclared.change_by_name(m, expr)


def block(m: Machine, statement: st.Block) -> None:
    if m.frame.function and statement is m.frame.function.body:
        # The call has a scope of its own, which outlives the merging of the returns.
        _run_all(m, statement.body)
    else:
        with scope(m):
            _run_all(m, statement.body)


def _run_all(m: Machine, body: list[st.Stmt | ex.Expr]) -> None:
    for statement in body:
        if m.alive or (m.frame.gotos and isinstance(statement, st.Label)):
            m.run(statement)


def declare(m: Machine, statement: st.Declare) -> None:
    variable, init = statement.variable, statement.init
    type = variable.type
    if variable.storage is not Storage.LOCAL:
        # Ex) `static Options &get() { static Options it; return it; }` is a global in all but name.
        result = m.frame.function.result if m.frame.function else None
        is_handed_out = isinstance(result, ReferenceType | PointerType) and (
            result.target is type and not result.to_const and not m.on_device
        )
        m.frame.bindings[variable] = global_place(m, variable, init, not is_handed_out)
    elif init is None:
        bind(m, variable, None, _length_bytes(m, statement))
    elif isinstance(type, ReferenceType):
        bind(m, variable, object_place(m, init))
    elif isinstance(init, ex.Construct):
        construct_at(m, bind(m, variable, None), init)
    else:
        serial = next_serial()
        value = _fitted(
            pointer_value(m, init) if isinstance(type, PointerType) else m.value(init), statement
        )
        if isinstance(value, Contents) and m.on_device:
            store(m, bind(m, variable, None), value, type, variable.span)
        else:
            bind(m, variable, value)
        name_input(m, value, variable.name)
        if isinstance(type, PointerType | RecordType):
            name_buffer(m, value, variable.name, init, serial)
    if variable.cleanup and variable.storage is Storage.LOCAL and not m.on_device:
        _destroy_later(m, variable)


def _destroy_later(m: Machine, variable: Variable) -> None:
    """An object that may be returned lives on in the caller."""
    place, function = m.frame.bindings[variable], m.frame.function
    if isinstance(place, Pointer) and function and function.result is not variable.type:
        m.undestroyed[place.region] = m.path


def _fitted(value: Value, statement: st.Declare) -> Value:
    """Make up for the conversion that the parser leaves out after an error."""
    type = statement.variable.type
    if isinstance(value, Term) and isinstance(type, IntType):
        return cast(value, number_type(type))
    if isinstance(value, Term) and value.op == "leaf" and value.type != number_type(type):
        return unknown(type, value.name, value.args)
    return value


def _length_bytes(m: Machine, statement: st.Declare) -> Term | None:
    type = statement.variable.type
    while isinstance(type, ArrayType) and type.size_bytes is None:
        type = type.element
    if statement.length and type.size_bytes:
        length = cast(as_number(m.value(statement.length)), LONG)
        return multiply(length, constant(type.size_bytes))
    return None


def if_(m: Machine, statement: st.If) -> None:
    condition, otherwise = test(m, statement.condition), statement.otherwise
    m.branch(
        condition,
        lambda: m.run(statement.then),
        lambda: m.run(otherwise) if otherwise else None,
    )
    if statement.complains_if is not None:
        after_a_complaint(m, condition if statement.complains_if else negate(condition))


@contextmanager
def breakable(m: Machine, jumps: Jumps) -> Iterator[Jumps]:
    """Let the states that break out rejoin at the end."""
    path, departures = m.path, _departures(m)
    m.frame.jumps.append(jumps)
    yield jumps
    m.frame.jumps.pop()
    m.join_all(jumps.breaks)
    if m.alive and _departures(m) == departures:
        m.path = path


def _departures(m: Machine) -> int:
    return m.aborts + len(m.frame.returns) + sum(len(each.continues) for each in m.frame.jumps)


def switch(m: Machine, statement: st.Switch) -> None:
    value = as_number(m.value(statement.value))
    matches = [_match(m, value, case) for case in statement.cases]
    no_match = all_of(negate(match) for match in matches if match)
    if not m.alive:
        return
    with scope(m), breakable(m, Jumps(is_loop=False)):
        path, memory = m.path, m.memory
        m.leave()

        def admit(condition: Term) -> None:
            condition = decided_by(path, condition)
            if condition is not FALSE:
                m.join(State(path + conjuncts(condition), dict(memory)))

        for case, match in zip(statement.cases, matches, strict=True):
            admit(match or no_match)
            _run_all(m, case.body)
        if all(matches):
            admit(no_match)
    complaining = [it for case, it in zip(statement.cases, matches, strict=True) if case.complains]
    if len(complaining) == 1:
        after_a_complaint(m, complaining[0] or no_match)


def _match(m: Machine, value: Term, case: st.Case) -> Term | None:
    if case.value is None:
        return None
    first = as_number(m.value(case.value))
    if case.last is None:
        return compare("==", value, first)
    last = as_number(m.value(case.last))
    return all_of([compare("<=", first, value), compare("<=", value, last)])


def break_(m: Machine, statement: st.Break) -> None:
    if m.frame.jumps:
        jumps = m.frame.jumps[-1]
        if jumps.summary and m.on_device:
            m.record(LoopExit(m.moment(statement.span), "break", 1))
        jumps.breaks += _leaving(m)


def continue_(m: Machine, statement: st.Continue) -> None:
    loops = [jumps for jumps in m.frame.jumps if jumps.is_loop]
    if loops:
        loops[-1].continues += _leaving(m)


def return_(m: Machine, statement: st.Return) -> None:
    frame, value = m.frame, None
    if statement.value and frame.function:
        is_place = isinstance(frame.function.result, ReferenceType)
        value = m.place(statement.value) if is_place else pointer_value(m, statement.value)
    if m.on_device and len(m.loops) > frame.loops_outside:
        m.record(LoopExit(m.moment(statement.span), "return", len(m.loops) - frame.loops_outside))
    frame.returns += [(state, value) for state in _leaving(m)]


def goto(m: Machine, statement: st.Goto) -> None:
    m.aborts += 1
    if statement.label in m.frame.labels or len(m.loops) > m.frame.loops_outside:
        m.miss("a `goto` leads back, or out of a loop")
        m.leave()
    elif not m.is_rehearsing:
        m.frame.gotos.setdefault(statement.label, []).extend(_leaving(m))
    else:
        m.leave()


def label(m: Machine, statement: st.Label) -> None:
    m.frame.labels.add(statement.name)
    m.join_all(m.frame.gotos.pop(statement.name, []))


def _leaving(m: Machine) -> list[State]:
    state = m.leave()
    return [state] if state else []
