"""Running a loop once, for any value of its counter, and going on with what it leaves.

The host makes some of the variables that a loop changes of inputs: see `loop_inputs`.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.ir.types import BOOL, UNKNOWN
from cudalint.symbolic.evaluate import buffer_arrays, loop_inputs
from cudalint.symbolic.evaluate import loop_effects as effects
from cudalint.symbolic.evaluate.events import Allocation, Carried, Event, Induction, LoopExit
from cudalint.symbolic.evaluate.loop_effects import Cell
from cudalint.symbolic.evaluate.loop_rehearsal import LoopRun
from cudalint.symbolic.evaluate.machine import Memory, State
from cudalint.symbolic.evaluate.tables import take_their_size
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import NULL, Pointer, Value, number_in, unknown
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, goes_either_way
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    ONE,
    OPAQUE,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaf,
    leaves,
    opaque,
    subterms,
)


def summarise(run: LoopRun) -> None:
    m = run.m
    ends = _record_round(run) if run.has_events and not m.is_rehearsing else None
    after = _memory_after(run)
    if ends and m.on_device:
        run.summary.carried = [
            Carried(first, cell.get(ends[0]), cell.get(ends[1]), cell.get(after), cell.name)
            for cell, first in run.before.items()
            if cell not in run.steps
        ]
    m.resume(State(run.entry.path, after))
    run.make_last_test()
    if not m.on_device and not run.summary.rounds and not run.last.breaks:
        _note_end(run)
    # Ex) `v[k] = convert(x)`, which is `assert(false)` until a build defines some macro.
    if m.on_device and run.last.onward == (FALSE,) and not (run.last.breaks or run.last.returns):
        m.trace.handed.add(None)
    if run.last.returns:
        leaving, value = _option_found(run) or (
            _return_condition(run),
            _returned_value(run),
        )
        in_any_round = run.memory_at(None)
        m.frame.returns.append((State(m.path + conjuncts(leaving), in_any_round), value))
        if leaving is TRUE:
            m.leave()
        else:
            m.path += conjuncts(build.negate(leaving))
    elif run.last.test is TRUE and not run.last.breaks:
        m.abort()


def _note_end(run: LoopRun) -> None:
    """Ex) after `while (n % 128) scanf("%d", &n);`, the test fails."""
    if not run.test_changes_memory:
        test = run.test_unrecorded()
        is_drawn = any(it in run.m.answers for it in leaves(run.summary.test))
        if test.value is None and not is_drawn and not test.traits & UNKNOWABLE:
            run.m.path += conjuncts(build.negate(test))


def _memory_after(run: LoopRun) -> Memory:
    last = run.last
    is_exact = run.is_exact and not last.breaks and not run.motion.has_short_round
    rounds = run.summary.rounds if is_exact else None
    if run.m.on_device:
        return run.memory_at(rounds)
    inputs = loop_inputs.Inputs(run.m, run.serial, run.first_test, last.onward, run.changes)
    if not rounds and not last.breaks:
        rounds = effects.rounds_to_a_multiple(run.summary.test, run.counter)
    if not rounds and not last.breaks and inputs.ends_by_chance(last.test):
        counted = [cell.name for cell, step in run.steps.items() if step is ONE]
        rounds = loop_inputs.any_rounds(counted[0] if counted else "the number of rounds")
    after = run.memory_at(rounds)
    for cell, first in run.before.items():
        old, new = cell.get(run.start), cell.get(last.end)
        if cell in run.steps or any(cell.get(it.memory) is not old for it in last.breaks):
            continue
        final: Value | None = None
        if isinstance(first, Term) and isinstance(old, Term) and isinstance(new, Term):
            final = inputs.final(cell.name, first, old, new)
        elif first is NULL and old and new and cell.offset is None:
            final = inputs.final_pointer(cell.name, cell.region.type, old, new)
        elif isinstance(new, buffer_arrays.Buffers):
            final = buffer_arrays.after_loop(cell.region, first, old, new, run.serial)
        if final is not None:
            cell.put(after, final)
    inputs.note_checks()
    return after


def _record_round(run: LoopRun) -> tuple[Memory, Memory]:
    """Return the memory at its start and at its end."""
    m, summary = run.m, run.summary
    start, first_event = run.memory_at(run.counter), len(m.trace.events)
    for cell in run.before:
        if cell in run.repointed and (pointer := run.before[cell]) and m.on_device:
            escape(m, pointer, UNKNOWN, run.statement.span)
        elif cell in run.repointed:
            pointer, buffers = cell.get(start), [*_targets(run, cell)]
            if take_their_size(pointer, buffers) and isinstance(pointer, Pointer):
                pointer.region.in_turn = tuple(
                    it.region for it in buffers if isinstance(it, Pointer)
                )
    blind_releases = m.blind_releases
    last = run.run_round(start)
    summary.test = last.test
    if m.blind_releases == blind_releases and not (last.breaks or last.returns):
        _note_leaks(run, m.trace.events[first_event:], last.end)
    for cell, before in run.before.items():
        first, old, new = (
            number_in(before),
            number_in(cell.get(start)),
            number_in(cell.get(last.end)),
        )
        if first and old and cell in run.steps:
            summary.inductions.append(Induction(cell.region.name, first, run.steps[cell], old))
        elif old and new and (added := effects.increment(new, old)) and added.traits & DATA:
            summary.sums.append(added)
    events = [it for it in m.trace.events[first_event:] if not isinstance(it, LoopExit)]
    _only_if(_round_is_reached(run, last.onward), events)
    if run.test_has_events:  # What the test itself does follows on the test before it.
        tested = conjuncts(last.test)
        of_the_test = [it for it in events if not set(tested) <= set(it.at.path)]
        _only_if(_round_is_reached(run, tested), of_the_test)
    return start, last.end


def _targets(run: LoopRun, cell: Cell) -> Iterator[Value | None]:
    """Ex) both buffers, for a pointer that `std::swap(front, back)` changes."""
    holders = {it.get(run.start): it for it in run.repointed}
    for _ in range(len(holders)):
        yield run.before[cell]
        if (new := cell.get(run.last.end)) not in holders:
            yield new
            return
        cell = holders[new]


def _note_leaks(run: LoopRun, events: list[Event], end: Memory) -> None:
    rounds = run.summary.rounds.integer if run.summary.rounds and run.is_exact else None
    for event in events if rounds else ():
        held = event.region.held if isinstance(event, Allocation) else None
        if isinstance(event, Allocation) and held and end.get(held) is event.region.size:
            event.leaking_rounds *= rounds or 1


def _round_is_reached(run: LoopRun, onward: Path) -> Path:
    """Return the condition that the round before this one did not leave the loop, or abort."""
    met = run.m.trace.with_assertions_met()
    survived = _held_a_round_earlier(run, [it for it in onward if met(it) is TRUE])
    run.m.trace.required.update(survived)
    return _held_a_round_earlier(run, [it for it in onward if met(it) is not TRUE]) + survived


def _held_a_round_earlier(run: LoopRun, onward: list[Term]) -> Path:
    going_on = build.all_of(each for each in onward if not goes_either_way(each))
    if going_on is TRUE:
        return ()
    if any(part.op == "!=" and run.counter in leaves(part) for part in subterms([going_on])):
        # It may have left in any earlier round, which the one before doesn't show.
        earlier = opaque(BOOL, "an exit from a loop", (run.counter,))
    else:
        earlier = build.substituter({run.counter: build.subtract(run.counter, ONE)})(going_on)
    return conjuncts(build.any_of([build.compare("==", run.counter, ZERO), earlier]))


def _option_found(run: LoopRun) -> tuple[Term, Value] | None:
    m, (state, value), function = run.m, run.last.returns[0], run.m.frame.function
    if m.on_device or function is None or len(run.last.returns) > 1:
        return None
    tests = state.path[len(run.entry.path) + len(conjuncts(run.last.test)) :]
    inputs = loop_inputs.Inputs(m, run.serial, run.first_test, run.last.onward, run.changes)
    return inputs.returned(tests, value, function.result)


def _return_condition(run: LoopRun) -> Term:
    tested = len(run.entry.path) + len(conjuncts(run.last.test))
    inner = build.any_of(build.all_of(state.path[tested:]) for state, _ in run.last.returns)
    if effects.is_invariant(inner, run.serial):
        return build.all_of([run.first_test, inner])
    if run.last.test is TRUE and not run.last.breaks:
        return TRUE
    return leaf(DATA if goes_either_way(inner) else OPAQUE, BOOL, "a return from a loop")


def _returned_value(run: LoopRun) -> Value | None:
    values = [value for _, value in run.last.returns]
    first, function = values[0], run.m.frame.function
    if first is None or function is None:
        return None
    is_fixed = isinstance(first, Term) and effects.is_invariant(first, run.serial)
    if is_fixed and all(value is first for value in values):
        return first
    return unknown(function.result, f"what `{function.name}` returns from a loop")


def _only_if(condition: Path, events: list[Event]) -> None:
    for event in events if condition else ():
        event.at = event.at._replace(path=event.at.path + condition)
