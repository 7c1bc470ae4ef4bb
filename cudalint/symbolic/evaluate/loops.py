"""Running loops: short ones round by round, the others once for any value of a counter.

A rehearsal, which records nothing, finds out which variables a round changes. Those that grow by
a fixed step become functions of the counter, and the others become unknown, unless the host makes
them of inputs: see `loop_inputs`.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.types import BOOL, LONG, UNKNOWN, ArrayType, FloatType, IntType, PointerType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate import loop_effects as effects
from cudalint.symbolic.evaluate import loop_inputs
from cudalint.symbolic.evaluate.events import (
    Allocation,
    Carried,
    Event,
    Induction,
    LoopExit,
    Summary,
)
from cudalint.symbolic.evaluate.expressions import test as evaluate_test
from cudalint.symbolic.evaluate.loop_effects import Cell
from cudalint.symbolic.evaluate.loop_steps import Motion, advanced, in_turn
from cudalint.symbolic.evaluate.machine import Jumps, Machine, Memory, State
from cudalint.symbolic.evaluate.statements import breakable
from cudalint.symbolic.evaluate.tables import take_their_size
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import (
    NULL,
    Contents,
    Fresh,
    Pointer,
    Value,
    number_in,
    unknown,
)
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, decided_by, goes_either_way
from cudalint.symbolic.terms.term import (
    COUNTER,
    DATA,
    FALSE,
    ONE,
    OPAQUE,
    ROUND,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaf,
    leaves,
    next_serial,
    opaque,
    subterms,
)

MAX_UNROLLED_ROUNDS = 32
_MAX_NESTED_ROUNDS = 128
_MAX_UNROLLED_STEPS = {True: 5_000, False: 20_000}  # more for host loops that use the GPU
# Halving the largest block takes 11 rounds; doubling up to the largest `int` takes 31.
_GEOMETRIC_ROUNDS = {True: 12, False: 31}
_MAX_REHEARSALS = 4
_SPARE_SHARE = 0.2  # of a run's steps, for host loops that have nothing to do with the GPU


class _Round(NamedTuple):
    """One pass over the body. `onward` is what must hold, besides the test, to go round again."""

    test: Term
    onward: Path
    end: Memory
    breaks: list[State]
    returns: list[tuple[State, Value | None]]


def loop(m: Machine, statement: st.Loop) -> None:
    if statement.tests_first:
        _run_tested(m, statement)
        return
    with breakable(m, Jumps(is_loop=True)) as jumps:
        _run_body(m, statement, jumps)
        is_once = isinstance(statement.condition, ex.Const) and not statement.condition.value
        if m.alive and not is_once:
            _run_tested(m, statement)


def _run_tested(m: Machine, statement: st.Loop) -> None:
    run = _LoopRun(m, statement)
    if run.first_test is FALSE:
        _test(m, statement)
        return
    # Ex) `for (k = 0; k < 4; ++k)` needs no rehearsal each time that an outer loop leads to it.
    key = (statement, m.unrolled_rounds)
    if run.first_test is TRUE and (rounds := m.unrolled.pop(key, None)):
        _unroll(run, rounds, may_go_on=True)
        m.unrolled[key] = rounds
        return
    run.rehearse()
    rounds = run.rounds_to_unroll()
    if rounds is None:
        run.summarise()
        return
    if m.on_device and run.summary.rounds and run.is_exact:
        m.unrolled[key] = rounds
    _unroll(run, rounds)


def _test(m: Machine, statement: st.Loop) -> Term:
    return (
        decided_by(m.path, evaluate_test(m, statement.condition)) if statement.condition else TRUE
    )


def _run_body(m: Machine, statement: st.Loop, jumps: Jumps) -> None:
    outer_serial, m.round_serial = m.round_serial, next_serial()
    m.run(statement.body)
    m.join_all(jumps.continues)
    jumps.continues = []
    if m.alive and statement.step:
        m.run(statement.step)
    m.round_serial = outer_serial


def _unroll(run: _LoopRun, rounds: int, may_go_on: bool = False) -> None:
    m, statement = run.m, run.statement
    outer_rounds = m.unrolled_rounds
    m.unrolled_rounds *= max(rounds, 1)
    with breakable(m, Jumps(is_loop=True)) as jumps:
        for _ in range(rounds):
            test = _test(m, statement)
            if test is FALSE or not m.alive:
                break
            if test is not TRUE:
                jumps.breaks.append(State(m.path + conjuncts(build.negate(test)), dict(m.memory)))
                m.path += conjuncts(test)
            _run_body(m, statement, jumps)
        else:
            if may_go_on and m.alive:
                m.unrolled_rounds = outer_rounds
                _run_tested(m, statement)
            elif m.alive and run.test_has_events:
                _test(m, statement)
            else:
                run.make_last_test()
    m.unrolled_rounds = outer_rounds


class _LoopRun:
    def __init__(self, m: Machine, statement: st.Loop) -> None:
        self.m = m
        self.statement = statement
        self.serial = next_serial()
        self.entry = State(m.path, m.memory)
        self.summary = Summary(statement.span, statement.unroll)
        trait, name = (COUNTER, "round") if m.on_device else (ROUND, "the round of the loop")
        self.counter = self.summary.counter = leaf(trait, LONG, name, source=self.summary)
        self.before: dict[Cell, Value | None] = {}
        self.motion = Motion(m, self.serial)
        self.steps = self.motion.steps
        self.repointed: set[Cell] = set()
        self.is_exact = False
        self._test_changes_memory = False
        self.test_has_events = False  # Ex) `while (launch_next())` on the host
        self.first_test = self._peek(m.memory)

    def _peek(self, memory: Memory) -> Term:
        m = self.m
        m.resume(State(self.entry.path, dict(memory)))
        events = m.events_seen
        test = self._test_unrecorded()
        self.test_has_events |= not m.on_device and m.events_seen > events
        if m.memory != memory and any(effects.changed_cells(memory, m.memory, self.serial)):
            self._test_changes_memory = True
        m.resume(self.entry)
        return test

    def _test_unrecorded(self) -> Term:
        m = self.m
        was_rehearsing, m.is_rehearsing = m.is_rehearsing, True
        test = _test(m, self.statement)
        m.is_rehearsing = was_rehearsing
        return test

    def make_last_test(self) -> None:
        """Ex) `while (left-- > 0)` changes `left` once more than it has rounds."""
        if self.m.alive and self._test_changes_memory:
            self._test_unrecorded()

    def rehearse(self) -> None:
        m = self.m
        self.before = {
            cell: cell.get(m.memory) for cell in effects.assigned_cells(m, self.statement)
        }
        # What it changed the last time saves finding that out again.
        for cell, like in m.changed_by.get(self.statement, {}).items() if m.is_rehearsing else ():
            is_known = cell in self.before or Cell(cell.region) in self.before
            if not is_known and cell.region in m.memory:
                self.before[cell] = cell.get(m.memory, like=like)
        was_rehearsing, m.is_rehearsing = m.is_rehearsing, True
        for _ in range(_MAX_REHEARSALS):
            steps, events, loads = m.steps, m.events_seen, m.varying_loads
            start = self._memory_at(None)
            self.last = self._run_round(start)
            if not self._learn_cells(start):
                break
        else:
            m.miss("a loop changes too many things to follow")
        m.is_rehearsing = was_rehearsing
        self.cost, self.has_events = m.steps - steps, m.events_seen > events
        self.reads_a_table = m.varying_loads > loads
        self.start = start
        self._learn_steps(start)
        test = effects.ordered(self._peek(self._memory_at(self.counter)), self.counter)
        self.summary.test = test
        self.summary.rounds, self.is_exact = effects.rounds_allowed(test, self.counter)
        # Ex) `for (uint8_t at = 250; at != 4; ++at)` gets to its end by wrapping.
        if self.first_test is TRUE and self.summary.rounds and self.summary.rounds.value == 0:
            self.summary.rounds, self.is_exact = None, False

    def _learn_cells(self, start: Memory) -> bool:
        """Add what the last round changed; say whether there was anything new."""
        known = len(self.before) + len(self.repointed)
        exits = [*self.last.breaks, *(state for state, _ in self.last.returns)]
        for memory in [self.last.end, *(state.memory for state in exits)]:
            for cell, new in effects.changed_cells(start, memory, self.serial):
                if cell not in self.before and Cell(cell.region) not in self.before:
                    self.before[cell] = cell.get(self.entry.memory, like=new)
                    if self.m.on_device:
                        self.m.changed_by.setdefault(self.statement, {})[cell] = new
                old = self.before.get(cell)
                is_pointer = isinstance(old, Pointer) or (old is NULL and isinstance(new, Pointer))
                if is_pointer and getattr(new, "region", None) is not getattr(old, "region", None):
                    self.repointed.add(cell)
        return len(self.before) + len(self.repointed) > known

    def _learn_steps(self, start: Memory) -> None:
        changes = {}
        for cell in self.before:
            old, new = number_in(cell.get(start)), number_in(cell.get(self.last.end))
            if old is not None and new is not None and cell not in self.repointed:
                changes[cell] = old, new
        self.changes = [*changes.values()]
        test = self.last.test if self.last.test is not TRUE else build.all_of(self.last.onward)
        firsts = {cell: number_in(value) for cell, value in self.before.items()}
        most_rounds = _GEOMETRIC_ROUNDS[self.m.on_device and self.first_test is not TRUE]
        self.motion.learn(changes, firsts, test, most_rounds)

    def _memory_at(self, count: Term | None) -> Memory:
        """Return the memory after that many rounds, or with None, after any number."""
        memory = dict(self.entry.memory)
        # Whole regions come last, so that they override single cells.
        for cell in sorted(self.before, key=lambda each: each.offset is None):
            old = self.before[cell]
            if count is not None and cell in self.steps and old is not None:
                distance = build.multiply(count, self.steps[cell])
                cell.put(memory, advanced(old, distance, cell in self.motion.wrapping))
            elif count is not None and cell in self.motion.trailing and isinstance(old, Term):
                cell.put(memory, self._trailing(cell, old, count))
            elif count is not None and cell in self.motion.cycles:
                value = in_turn(self.motion.cycles[cell], count)
                cell.put(memory, Pointer(old.region, value) if isinstance(old, Pointer) else value)
            else:
                cell.put(memory, self._unknown(cell, old))
        return memory

    def _trailing(self, cell: Cell, first: Term, count: Term) -> Term:
        earlier = {}
        for stepped, step in self.steps.items():
            unknown, start = number_in(stepped.get(self.start)), self.before[stepped]
            distance = build.multiply(build.subtract(count, ONE), step)
            value = start and number_in(advanced(start, distance, stepped in self.motion.wrapping))
            if unknown and value:
                earlier[unknown] = value
        left = build.substituter(earlier)(self.motion.trailing[cell])
        return build.select(build.compare("<=", count, ZERO), first, left)

    def _unknown(self, cell: Cell, old: Value | None) -> Value:
        is_hidden = cell.name.startswith("__begin")  # clang's variable in a range-based loop
        why = f"{'an element' if is_hidden else f'`{cell.name}`'}, which changes in a loop"
        if isinstance(old, Contents):
            return Fresh(OPAQUE, why)
        if isinstance(old, Pointer) and cell not in self.repointed:
            return Pointer(old.region, opaque(LONG, why, (self.counter,)))
        if isinstance(old, Term) and not isinstance(cell.region.type, PointerType):
            # Floating-point results are data: no size comes of them.
            is_data = self.m.on_device and isinstance(old.type, FloatType)
            is_data |= cell in self.motion.of_data
            return leaf(DATA if is_data else OPAQUE, old.type, why, (self.counter,))
        return unknown(cell.region.type if cell.offset is None else PointerType(UNKNOWN), why)

    def _run_round(self, memory: Memory) -> _Round:
        m, frame = self.m, self.m.frame
        outer_loops, first_return = m.loops, len(frame.returns)
        m.resume(State(self.entry.path, dict(memory)))
        m.loops += (self.summary,)
        jumps = Jumps(is_loop=True, summary=self.summary)
        frame.jumps.append(jumps)
        test = effects.ordered(_test(m, self.statement), self.counter)
        m.path += conjuncts(test)
        tested = len(m.path)
        _run_body(m, self.statement, jumps)
        returns = frame.returns[first_return:]
        del frame.returns[first_return:]
        onward = m.path[tested:] if m.alive else (FALSE,)
        exits = [*jumps.breaks, *(state for state, _ in returns)]
        if not m.alive and exits:
            # No round ends normally. The step still shows what the loop was meant to do.
            m.resume(State(exits[-1].path, dict(exits[-1].memory)))
            if self.statement.step:
                m.run(self.statement.step)
        end = m.memory if m.alive else memory
        frame.jumps.pop()
        m.loops = outer_loops
        m.resume(self.entry)
        return _Round(test, onward, end, jumps.breaks, returns)

    def rounds_to_unroll(self) -> int | None:
        m = self.m
        most_steps = _MAX_UNROLLED_STEPS[m.on_device or not self.has_events]
        if rounds := self.motion.geometric_rounds or self._rounds_of_a_shift():
            return rounds if self.cost * m.unrolled_rounds <= most_steps else None
        count = self.summary.rounds.integer if self.summary.rounds else self._rounds_to_break()
        if count is None or count > MAX_UNROLLED_ROUNDS:
            return None
        if count * m.unrolled_rounds > _MAX_NESTED_ROUNDS or count * self.cost > most_steps:
            return None
        loses_an_index = self.reads_a_table or any(
            cell not in self.steps and _holds_index(cell, old) for cell, old in self.before.items()
        )
        if not m.on_device:
            # Ex) inverting a small matrix must not use up the steps that the launches need.
            has_steps_to_spare = m.steps < m.max_steps * _SPARE_SHARE
            return count if loses_an_index or self.has_events or has_steps_to_spare else None
        return count if (loses_an_index or count == 1) and self.statement.unroll != 1 else None

    def _rounds_to_break(self) -> int | None:
        """Ex) `for (;;) { step(i); if (i == last) break; ++i; }`, if `last` is a constant."""
        m = self.m
        if self.last.test is not TRUE or not self.last.breaks or not self.steps:
            return None
        was_rehearsing, m.is_rehearsing = m.is_rehearsing, True
        onward = build.all_of(self._run_round(self._memory_at(self.counter)).onward)
        m.is_rehearsing = was_rehearsing
        whole, _ = effects.rounds_allowed(effects.ordered(onward, self.counter), self.counter)
        return whole.integer + 1 if whole and whole.integer is not None else None

    def _rounds_of_a_shift(self) -> int | None:
        """On the host, `while ((1 << bits) < n) ++bits` runs out as soon as a doubling does."""
        for part in subterms([] if self.m.on_device else [self.summary.test]):
            if part.op == "<<" and self.counter in leaves(part.args[1]):
                first = build.substituter({self.counter: ZERO})(part.args[1]).integer or 0
                return max(_GEOMETRIC_ROUNDS[False] - first, 1)
        return None

    def summarise(self) -> None:
        m = self.m
        ends = self._record_round() if self.has_events and not m.is_rehearsing else None
        after = self._memory_after()
        if ends and m.on_device:
            self.summary.carried = [
                Carried(first, cell.get(ends[0]), cell.get(ends[1]), cell.get(after), cell.name)
                for cell, first in self.before.items()
                if cell not in self.steps
            ]
        m.resume(State(self.entry.path, after))
        self.make_last_test()
        if not m.on_device and not self.summary.rounds and not self.last.breaks:
            self._note_end()
        # Ex) `v[k] = convert(x)`, which is `assert(false)` until a build defines some macro.
        if (
            m.on_device
            and self.last.onward == (FALSE,)
            and not (self.last.breaks or self.last.returns)
        ):
            m.trace.handed.add(None)
        if self.last.returns:
            leaving, value = self._option_found() or (
                self._return_condition(),
                self._returned_value(),
            )
            in_any_round = self._memory_at(None)
            m.frame.returns.append((State(m.path + conjuncts(leaving), in_any_round), value))
            if leaving is TRUE:
                m.leave()
            else:
                m.path += conjuncts(build.negate(leaving))
        elif self.last.test is TRUE and not self.last.breaks:
            m.abort()

    def _note_end(self) -> None:
        """Ex) after `while (n % 128) scanf("%d", &n);`, the test fails."""
        if not self._test_changes_memory:
            test = self._test_unrecorded()
            is_drawn = any(it in self.m.answers for it in leaves(self.summary.test))
            if test.value is None and not is_drawn and not test.traits & UNKNOWABLE:
                self.m.path += conjuncts(build.negate(test))

    def _memory_after(self) -> Memory:
        last = self.last
        is_exact = self.is_exact and not last.breaks and not self.motion.has_short_round
        rounds = self.summary.rounds if is_exact else None
        if self.m.on_device:
            return self._memory_at(rounds)
        inputs = loop_inputs.Inputs(self.m, self.serial, self.first_test, last.onward, self.changes)
        if not rounds and not last.breaks:
            rounds = effects.rounds_to_a_multiple(self.summary.test, self.counter)
        if not rounds and not last.breaks and inputs.ends_by_chance(last.test):
            counted = [cell.name for cell, step in self.steps.items() if step is ONE]
            rounds = loop_inputs.any_rounds(counted[0] if counted else "the number of rounds")
        after = self._memory_at(rounds)
        for cell, first in self.before.items():
            old, new = cell.get(self.start), cell.get(last.end)
            if cell in self.steps or any(cell.get(it.memory) is not old for it in last.breaks):
                continue
            final: Value | None = None
            if isinstance(first, Term) and isinstance(old, Term) and isinstance(new, Term):
                final = inputs.final(cell.name, first, old, new)
            elif first is NULL and old and new and cell.offset is None:
                final = inputs.final_pointer(cell.name, cell.region.type, old, new)
            if final is not None:
                cell.put(after, final)
        inputs.note_checks()
        return after

    def _record_round(self) -> tuple[Memory, Memory]:
        """Return the memory at its start and at its end."""
        m, summary = self.m, self.summary
        start, first_event = self._memory_at(self.counter), len(m.trace.events)
        for cell in self.before:
            if cell in self.repointed and (pointer := self.before[cell]) and m.on_device:
                escape(m, pointer, UNKNOWN, self.statement.span)
            elif cell in self.repointed:
                take_their_size(cell.get(start), self._targets(cell))
        blind_releases = m.blind_releases
        last = self._run_round(start)
        summary.test = last.test
        if m.blind_releases == blind_releases and not (last.breaks or last.returns):
            self._note_leaks(m.trace.events[first_event:], last.end)
        for cell, before in self.before.items():
            first, old, new = (
                number_in(before),
                number_in(cell.get(start)),
                number_in(cell.get(last.end)),
            )
            if first and old and cell in self.steps:
                summary.inductions.append(Induction(cell.region.name, first, self.steps[cell], old))
            elif old and new and (added := effects.increment(new, old)) and added.traits & DATA:
                summary.sums.append(added)
        events = [it for it in m.trace.events[first_event:] if not isinstance(it, LoopExit)]
        _only_if(self._round_is_reached(last.onward), events)
        if self.test_has_events:  # What the test itself does follows on the test before it.
            tested = conjuncts(last.test)
            of_the_test = [it for it in events if not set(tested) <= set(it.at.path)]
            _only_if(self._round_is_reached(tested), of_the_test)
        return start, last.end

    def _targets(self, cell: Cell) -> Iterator[Value | None]:
        """Ex) both buffers, for a pointer that `std::swap(front, back)` changes."""
        holders = {it.get(self.start): it for it in self.repointed}
        for _ in range(len(holders)):
            yield self.before[cell]
            if (new := cell.get(self.last.end)) not in holders:
                yield new
                return
            cell = holders[new]

    def _note_leaks(self, events: list[Event], end: Memory) -> None:
        rounds = self.summary.rounds.integer if self.summary.rounds and self.is_exact else None
        for event in events if rounds else ():
            held = event.region.held if isinstance(event, Allocation) else None
            if isinstance(event, Allocation) and held and end.get(held) is event.region.size:
                event.leaking_rounds *= rounds or 1

    def _round_is_reached(self, onward: Path) -> Path:
        """Return the condition that the round before this one did not leave the loop."""
        going_on = build.all_of(each for each in onward if not goes_either_way(each))
        if going_on is TRUE:
            return ()
        if any(part.op == "!=" and self.counter in leaves(part) for part in subterms([going_on])):
            # It may have left in any earlier round, which the one before doesn't show.
            earlier = opaque(BOOL, "an exit from a loop", (self.counter,))
        else:
            earlier = build.substituter({self.counter: build.subtract(self.counter, ONE)})(going_on)
        return conjuncts(build.any_of([build.compare("==", self.counter, ZERO), earlier]))

    def _option_found(self) -> tuple[Term, Value] | None:
        m, (state, value), function = self.m, self.last.returns[0], self.m.frame.function
        if m.on_device or function is None or len(self.last.returns) > 1:
            return None
        tests = state.path[len(self.entry.path) + len(conjuncts(self.last.test)) :]
        inputs = loop_inputs.Inputs(m, self.serial, self.first_test, self.last.onward, self.changes)
        return inputs.returned(tests, value, function.result)

    def _return_condition(self) -> Term:
        tested = len(self.entry.path) + len(conjuncts(self.last.test))
        inner = build.any_of(build.all_of(state.path[tested:]) for state, _ in self.last.returns)
        if effects.is_invariant(inner, self.serial):
            return build.all_of([self.first_test, inner])
        if self.last.test is TRUE and not self.last.breaks:
            return TRUE
        return leaf(DATA if goes_either_way(inner) else OPAQUE, BOOL, "a return from a loop")

    def _returned_value(self) -> Value | None:
        values = [value for _, value in self.last.returns]
        first, function = values[0], self.m.frame.function
        if first is None or function is None:
            return None
        is_fixed = isinstance(first, Term) and effects.is_invariant(first, self.serial)
        if is_fixed and all(value is first for value in values):
            return first
        return unknown(function.result, f"what `{function.name}` returns from a loop")


def _only_if(condition: Path, events: list[Event]) -> None:
    for event in events if condition else ():
        event.at = event.at._replace(path=event.at.path + condition)


def _holds_index(cell: Cell, old: Value | None) -> bool:
    type = cell.region.type
    while isinstance(type, ArrayType):
        type = type.element
    if isinstance(old, Term):
        type = old.type
    return isinstance(old, Pointer) or (isinstance(type, IntType) and type.bits >= 32)
