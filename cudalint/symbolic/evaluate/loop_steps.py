"""How each variable of a loop moves from round to round: by a step, a factor, or in a cycle."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import permutations

from cudalint.ir.types import BOOL, LONG, IntType
from cudalint.symbolic.evaluate.loop_effects import Cell, increment, is_invariant
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Pointer, Value, as_number
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import conjuncts
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    OPAQUE,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
    subterms,
)

Changes = Mapping[Cell, tuple[Term, Term]]  # before and after a round

_MOST_HALVINGS = 65
_LONGEST_CYCLE = 4


class Motion:
    """`steps` has the variables that grow by a fixed amount, in all rounds but a short last one."""

    def __init__(self, m: Machine, serial: int) -> None:
        self._m = m
        self._serial = serial
        self.steps: dict[Cell, Term] = {}
        # Ex) `last`, in `for (i = 0, last = n - 1; i < n; last = i++)`, as a round leaves it
        self.trailing: dict[Cell, Term] = {}
        # Ex) 0 and 1, for `stage ^= 1`
        self.cycles: dict[Cell, list[Term]] = {}
        self.wrapping: set[Cell] = set()
        self.of_data: set[Cell] = set()
        self.geometric_rounds = 0
        self.has_short_round = False

    def learn(
        self,
        changes: Changes,
        firsts: Mapping[Cell, Term | None],
        test: Term,
        most_rounds: int,
    ) -> None:
        """Take each variable's value before and after a round, and what it takes to go on."""
        on_host = not self._m.on_device
        chunks = _full_chunks(test, [*changes.values()], self._serial) if on_host else {}
        self.has_short_round = bool(chunks)
        for cell, (old, new) in changes.items():
            full = build.substituter(chunks)(new) if chunks else new
            step = increment(full, old) if isinstance(old.type, IntType) else None
            if step is not None and self._is_fixed(step):
                self.steps[cell] = step
                if _may_wrap(old, test):
                    self.wrapping.add(cell)
            elif old in leaves(test) and _is_geometric(new, old):
                first = firsts[cell]
                if first is not None and not first.traits & UNKNOWABLE:
                    rounds = _rounds_while(test, old, first, new, most_rounds)
                    self.geometric_rounds = max(rounds, self.geometric_rounds)
        stepped = {changes[cell][0] for cell in self.steps}
        for cell, (old, new) in changes.items() if not chunks else ():
            varying = [it for it in leaves(new) if it.serial > self._serial]
            is_whole = isinstance(old.type, IntType) and firsts[cell] is not None
            if is_whole and cell not in self.steps and varying and stepped.issuperset(varying):
                self.trailing[cell] = new
            elif is_whole and cell not in self.steps and (cycle := _cycle(cell, changes, firsts)):
                self.cycles[cell] = cycle
        if on_host:
            self._learn_data(
                {it: own for it, own in changes.items() if it not in self.steps}, changes
            )
        else:
            flags = (cell for cell, change in changes.items() if _is_flag_of_data(*change))
            self.of_data.update(it for it in flags if _is_constant_or_data(firsts[it]))

    def _learn_data(self, irregular: Changes, changes: Changes) -> None:
        """A variable is data if data has a say in it, and nothing does that is not known.

        Ex) `left`, in `while (left) { ...; cudaMemcpy(&done, d_done, ...); left -= done; }`
        """
        carried = {old: cell for cell, (old, _) in changes.items()}
        sources = {cell: leaves(new) for cell, (_, new) in irregular.items()}

        def behind(cell: Cell) -> list[Term]:
            cells = [cell]
            for each in cells:
                own = (carried.get(it) for it in sources[each])
                cells += [it for it in dict.fromkeys(own) if it in sources and it not in cells]
            return [it for each in cells for it in sources[each] if it not in carried]

        for cell in irregular:
            found = behind(cell)
            drawn = [it for it in found if it.serial > self._serial and it in self._m.answers]
            is_data = drawn or any(it.traits & DATA for it in found)
            if is_data and not any(it.traits & OPAQUE for it in found):
                self.of_data.add(cell)

    def _is_fixed(self, step: Term) -> bool:
        """Ex) not the step of `total += lengths[i]`."""
        own = [it for it in leaves(step) if it.serial > self._serial]
        return is_invariant(step, self._serial) and self._m.elements.keys().isdisjoint(own)


def advanced(start: Value, distance: Term, wraps: bool) -> Value:
    if isinstance(start, Pointer):
        return Pointer(start.region, build.add(start.offset, distance))
    first = as_number(start)
    if distance is ZERO:
        return first
    moved = build.add(first, distance)
    if wraps:
        return build.cast(moved, first.type)
    return moved if first.type == LONG else build.apply("fit", first.type, moved)


def in_turn(cycle: list[Term], count: Term) -> Term:
    turn, value = build.binary("%", LONG, count, constant(len(cycle))), cycle[-1]
    for at in reversed(range(len(cycle) - 1)):
        value = build.select(build.compare("==", turn, constant(at)), cycle[at], value)
    return value


def _cycle(cell: Cell, changes: Changes, firsts: Mapping[Cell, Term | None]) -> list[Term] | None:
    """Return the constants that a variable takes in turn, by itself or in exchange with others."""
    carried = {old: it for it, (old, _) in changes.items()}
    olds = [changes[cell][0]]
    for old in olds:
        if old not in carried or len(olds) > _LONGEST_CYCLE:
            return None
        olds += [it for it in leaves(changes[carried[old]][1]) if it not in olds]
    state = start = [it for old in olds if (it := firsts[carried[old]]) and it.value is not None]
    values: list[Term] = []
    while len(state) == len(olds) and len(values) < _LONGEST_CYCLE:
        values.append(state[0])
        after = build.substituter(dict(zip(olds, state, strict=True)))
        state = [after(changes[carried[old]][1]) for old in olds]
        if [it.value for it in state] == [it.value for it in start]:
            return values
    return None


def _is_flag_of_data(old: Term, new: Term) -> bool:
    """Ex) `is_masked = is_masked && isinf(mask[k])`"""
    others = [it for it in leaves(new) if it is not old]
    return old.type == BOOL and bool(others) and all(it.traits & DATA for it in others)


def _is_constant_or_data(first: Term | None) -> bool:
    return first is not None and all(it.traits & DATA for it in leaves(first))


def _may_wrap(variable: Term, test: Term) -> bool:
    """Ex) an 8-bit `cursor` in `ring[cursor++]`, but not that of `while (cursor < n)`."""
    bounds = [part for part in conjuncts(test) if part.op in ("<", "<=")]
    return not build.is_wide(variable.type) and all(variable not in leaves(it) for it in bounds)


def _is_geometric(new: Term, old: Term) -> bool:
    """Say whether a variable is doubled or halved, so that it runs out within a few rounds."""
    scaled = build.without_casts(new)
    if leaves(scaled) != (old,):
        return False
    return scaled.op in ("*", "/", "<<", ">>") or (scaled.op == "+" and len(set(scaled.args)) == 1)


def _rounds_while(test: Term, variable: Term, first: Term, new: Term, most: int) -> int:
    """Bound the rounds of a loop like `for (n = 32; n <= 512; n *= 4)`, by `most` if need be.

    Return 0 if it surely goes on for longer than any halving does.
    """
    value = first
    for count in range(_MOST_HALVINGS):
        at = build.substituter({variable: value})
        if at(test) is FALSE and value.value is not None:
            return count + 1  # the test may stand anywhere in the round
        if value.value is None or (count >= most - 1 and at(test) is not TRUE):
            return max(most, count)
        value = at(new)
    return 0


def _full_chunks(test: Term, changes: Sequence[tuple[Term, Term]], serial: int) -> dict[Term, Term]:
    """Return each `min(rest, most)` that is `most` in all rounds but the last, with that value.

    Ex) `for (at = 0; at < n; at += count) count = min(n - at, 4096);`, and likewise
    `at = min(n, at + 4096)`. `changes` has each variable with its value after a round.
    """
    found = {}
    for part in subterms(new for _, new in changes) if test.op == "<" else ():
        for rest, most in permutations(part.args) if part.op == "min" else ():
            if is_invariant(most, serial) != is_invariant(rest, serial):
                in_the_last = build.substituter({part: rest})
                after = build.substituter({old: in_the_last(new) for old, new in changes})
                if not any(products(build.subtract(*map(after, test.args))).values()):
                    found[part] = most
    return found
