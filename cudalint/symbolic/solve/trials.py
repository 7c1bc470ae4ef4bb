"""Proofs by trying every thread, for arithmetic that elimination cannot follow.

    tile[t / 2][(t % 2 ^ t / 8) % 2] = in[t];

Do two threads store to one slot? There are 32 of each, so the slots are worked out for all, and
matched by their values. A counter that only takes part as in `k % 3` is tried for one period.

Conditions on anything else are left out. That allows more, so trials give proofs and no witnesses.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from itertools import chain, product

from cudalint.ir.types import LONG
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.terms.columns import Table, UndefinedError
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.periods import Periods
from cudalint.symbolic.terms.term import COUNTER, Term, leaves

_MAX_ROWS = 8_192
_MAX_VALUES = 1_024  # of one variable
_MAX_WINDOW = 64

_Row = tuple[int, ...]


def has_no_point(problem: Problem) -> bool:
    try:
        return _Trial(problem).fails_everywhere()
    except UndefinedError:
        return False


class _Trial:
    def __init__(self, problem: Problem) -> None:
        self._box = problem.box(problem.base)
        self._periods = Periods(Bounds(problem.base, self._box))
        self._counts: dict[Term, int] = {}  # how many values of each variable are tried
        self._faults = []
        for condition in problem.query.conditions:
            counts = {it: self._count(condition, it) for it in leaves(condition)}
            if all(0 < it <= _MAX_VALUES for it in counts.values()):
                self._counts |= counts
                self._faults.append(condition)
        given = filter(self._is_settled, problem.given if self._faults else ())
        self._conditions = [*self._faults, *given]

    def fails_everywhere(self) -> bool:
        if not self._faults:
            return False
        table = self._matched() or self._table(self._counts)
        return table is not None and not table.where(self._conditions).length

    def _count(self, condition: Term, variable: Term) -> int:
        """Return how many values stand for all, in this condition and the earlier ones, or 0."""
        low, high = self._box.get(variable, (1, 0))
        if high - low < _MAX_VALUES:
            return high - low + 1
        return math.lcm(self._periods.of(condition, variable), self._counts.get(variable, 1))

    def _is_settled(self, condition: Term) -> bool:
        return all(
            it in self._counts and self._count(condition, it) == self._counts[it]
            for it in leaves(condition)
        )

    def _rows(self, variables: Iterable[Term]) -> int:
        return math.prod(self._counts[it] for it in variables)

    def _table(self, variables: Collection[Term]) -> Table | None:
        """Return the values that pass the conditions on these variables alone."""
        if self._rows(variables) > _MAX_ROWS:
            return None
        values = [range(self._box[it][0], self._box[it][0] + self._counts[it]) for it in variables]
        table = Table.of_rows(variables, list(product(*values)))
        return table.where(it for it in self._conditions if _is_within(it, variables))

    def _matched(self) -> Table | None:
        """Return the rows in which a distance is small, from a table for each half of its sum."""
        distance, window = _window(self._faults)
        if distance is None:
            return None
        summands = _summands(distance)
        # Ex) `threadIdx.y` in a block of one row, and the round that both threads are in
        common = [it for it, count in self._counts.items() if count == 1]
        if max(map(self._rows, self._halves(summands, common))) > _MAX_ROWS:
            common += [it for it in self._counts if it.traits & COUNTER and it not in common]
        one, other = self._halves(summands, common)
        left, right = self._table(one), self._table(other)
        if left is None or right is None:
            return None
        own = [it for it in summands if _is_within(it, one)]
        by_sum: dict[tuple[int, _Row], list[_Row]] = {}
        for total, row in right.with_sums([it for it in summands if it not in own]):
            by_sum.setdefault((total, row[: len(common)]), []).append(row)
        rows: list[_Row] = []
        for total, row in left.with_sums(own):
            start = row[: len(common)]
            rows += [row + it for at in window for it in by_sum.get((at - total, start), ())]
            if len(rows) > _MAX_ROWS:
                return None
        return Table.of_rows([*one, *other], rows)

    def _halves(self, summands: list[Term], common: list[Term]) -> tuple[list[Term], list[Term]]:
        """Share the other variables out evenly, keeping those of a summand together."""
        groups = [[it] for it in self._counts if it not in common]
        for own in map(leaves, summands):
            joined = [it for it in groups if any(each in own for each in it)]
            groups = [*(it for it in groups if it not in joined), list(chain(*joined))]
        halves = list(common), list(common)
        for group in sorted(groups, key=self._rows, reverse=True):
            min(halves, key=self._rows).extend(group)
        return halves


def _is_within(term: Term, variables: Collection[Term]) -> bool:
    return all(it in variables for it in leaves(term))


def _window(faults: list[Term]) -> tuple[Term | None, range]:
    """Ex) `distance == 0`, or `distance < 4` with `-4 < distance`"""
    for fault in (it for it in faults if it.op in ("==", "<")):
        distance, end = fault.args[0], fault.args[1].integer
        if end is not None and fault.op == "==":
            return distance, range(end, end + 1)
        for other in (it for it in faults if it.op == "<" and it.args[1] is distance):
            start = other.args[0].integer
            if start is not None and end is not None and end - start <= _MAX_WINDOW:
                return distance, range(start + 1, end)
    return None, range(0)


def _summands(total: Term) -> list[Term]:
    is_sum = total.op == "+" and total.type == LONG
    return [it for part in total.args for it in _summands(part)] if is_sum else [total]
