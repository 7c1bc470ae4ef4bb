"""Trying a loop's round without recording it, to find what it changes and how often it runs.

Variables that grow by a fixed step become functions of the counter, and the others become unknown.
"""

from __future__ import annotations

from cudalint.ir import statements as st
from cudalint.ir.types import LONG, UNKNOWN, ArrayType, FloatType, IntType, PointerType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate import loop_effects as effects
from cudalint.symbolic.evaluate.events import Summary
from cudalint.symbolic.evaluate.expressions import test as evaluate_test
from cudalint.symbolic.evaluate.loop_effects import Cell
from cudalint.symbolic.evaluate.loop_steps import Motion, advanced, in_turn
from cudalint.symbolic.evaluate.machine import Jumps, Machine, Memory, State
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
from cudalint.symbolic.terms.conditions import Path, conjuncts, decided_by
from cudalint.symbolic.terms.term import (
    COUNTER,
    DATA,
    FALSE,
    INPUT,
    ONE,
    OPAQUE,
    PER_THREAD,
    ROUND,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaf,
    leaves,
    leaves_with,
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


class Round(NamedTuple):
    """One pass over the body. `onward` is what must hold, besides the test, to go round again."""

    test: Term
    onward: Path
    end: Memory
    breaks: list[State]
    returns: list[tuple[State, Value | None]]


def run_test(m: Machine, statement: st.Loop) -> Term:
    if statement.condition is None:
        return TRUE
    # Ex) `k <= 32` is no cap on a grid of `k` blocks.
    compared, m.trace.compared = m.trace.compared, set()
    test = evaluate_test(m, statement.condition)
    m.trace.compared = compared
    return decided_by(m.path, test)


def run_body(m: Machine, statement: st.Loop, jumps: Jumps) -> None:
    outer_serial, m.round_serial = m.round_serial, next_serial()
    m.run(statement.body)
    m.join_all(jumps.continues)
    jumps.continues = []
    if m.alive and statement.step:
        m.run(statement.step)
    m.round_serial = outer_serial


class LoopRun:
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
        self.test_changes_memory = False
        self.test_has_events = False  # Ex) `while (launch_next())` on the host
        self.first_test = self._peek(m.memory)

    def _peek(self, memory: Memory) -> Term:
        m = self.m
        m.resume(State(self.entry.path, dict(memory)))
        events = m.events_seen
        test = self.test_unrecorded()
        self.test_has_events |= not m.on_device and m.events_seen > events
        if m.memory != memory and any(effects.changed_cells(memory, m.memory, self.serial)):
            self.test_changes_memory = True
        m.resume(self.entry)
        return test

    def test_unrecorded(self) -> Term:
        m = self.m
        was_rehearsing, m.is_rehearsing = m.is_rehearsing, True
        test = run_test(m, self.statement)
        m.is_rehearsing = was_rehearsing
        return test

    def make_last_test(self) -> None:
        """Ex) `while (left-- > 0)` changes `left` once more than it has rounds."""
        if self.m.alive and self.test_changes_memory:
            self.test_unrecorded()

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
            start = self.memory_at(None)
            self.last = self.run_round(start)
            if not self._learn_cells(start):
                break
        else:
            m.miss("a loop changes too many things to follow")
        m.is_rehearsing = was_rehearsing
        self.cost, self.has_events = m.steps - steps, m.events_seen > events
        self.reads_a_table = m.varying_loads > loads
        self.start = start
        self._learn_steps(start)
        test = effects.ordered(self._peek(self.memory_at(self.counter)), self.counter)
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

    def memory_at(self, count: Term | None) -> Memory:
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

    def run_round(self, memory: Memory) -> Round:
        m, frame = self.m, self.m.frame
        outer_loops, first_return = m.loops, len(frame.returns)
        m.resume(State(self.entry.path, dict(memory)))
        m.loops += (self.summary,)
        jumps = Jumps(is_loop=True, summary=self.summary)
        frame.jumps.append(jumps)
        test = effects.ordered(run_test(m, self.statement), self.counter)
        m.path += conjuncts(test)
        tested = len(m.path)
        run_body(m, self.statement, jumps)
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
        return Round(test, onward, end, jumps.breaks, returns)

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

    def open_bounds(self) -> set[Term]:
        """Return the inputs and unknowns that say how far the loop's variables go.

        Ex) `n`, in `while (width < n)` and in `for (left = n; left > 1; left /= 2)`
        """
        firsts = {number_in(it.get(self.start)): number_in(old) for it, old in self.before.items()}
        tests = (*conjuncts(self.last.test), *self.last.onward)
        own = [it for it in tests if not it.traits & PER_THREAD and firsts.keys() & leaves(it)]
        starts = (firsts.get(it, it) for test in own for it in leaves(test))
        return set(leaves_with(INPUT | UNKNOWABLE, filter(None, starts)))

    def _rounds_to_break(self) -> int | None:
        """Ex) `for (;;) { step(i); if (i == last) break; ++i; }`, if `last` is a constant."""
        m = self.m
        if self.last.test is not TRUE or not self.last.breaks or not self.steps:
            return None
        was_rehearsing, m.is_rehearsing = m.is_rehearsing, True
        onward = build.all_of(self.run_round(self.memory_at(self.counter)).onward)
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


def _holds_index(cell: Cell, old: Value | None) -> bool:
    type = cell.region.type
    while isinstance(type, ArrayType):
        type = type.element
    if isinstance(old, Term):
        type = old.type
    return isinstance(old, Pointer) or (isinstance(type, IntType) and type.bits >= 32)
