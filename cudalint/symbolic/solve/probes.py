"""Sizes that are worth a try: the usual ones first, then ever larger ones.

Each is moved to the nearest sizes that pass the code's own checks.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from cudalint.symbolic.solve.problem import LARGEST_SIZE, Problem
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import ROUND, Term, leaves, subterms

# None is a multiple of 32, so each leaves a last block partly filled.
LADDER = (50, 1_000, 5_000, 70_000, 1_050_000, 20_001_000, 250_001_000, 2_000_001_000, 2**33 + 8)
# Sizes that are raised together keep these proportions, in eighths.
_SHARES = (8, 6, 5, 4, 7, 3)
_SMALL = (8, 6, 4, 3, 5, 2)
_POWERS = tuple(2**exponent for exponent in range(2, 13))
_MAX_MOVED = 6
_MAX_REPAIRS = 12


class Probes:
    """`passing` keeps, from query to query, the incidental sizes that have passed the checks."""

    def __init__(self, problem: Problem, passing: dict[Term, int] | None = None) -> None:
        self._passing = {} if passing is None else passing
        self._problem = problem
        positions = set(problem.positions)
        self._checks = [
            it for it in problem.known(problem.given) if positions.isdisjoint(leaves(it))
        ]
        self._least = {size: 0 if size.traits & ROUND else 1 for size in problem.sizes}
        self.usual = {it: value for it, value in problem.query.usual.items() if it in self._least}

    def __iter__(self) -> Iterator[Scenario]:
        seen = set()
        for scenario in self._all():
            values = scenario and tuple(scenario.chosen[size] for size in self._least)
            if scenario and values not in seen:
                seen.add(values)
                yield scenario
            if EFFORT.is_used_up():
                return

    def _all(self) -> Iterator[Scenario | None]:
        yield from self.near_usual()
        sizes = [size for size in self.usual if size.type.size_bytes > 1]
        if len(sizes) > 1:
            raised, shares = None, {}
            for rung in self._ladder(sizes):
                shares = {it: rung * _SHARES[at % len(_SHARES)] // 8 for at, it in enumerate(sizes)}
                raised = self.near(shares, held=sizes)
                yield raised
            # Ex) `blockIdx.y * stride`: one size stops at the most blocks, and the other goes on.
            if raised is None:
                yield self.near(shares)
        small = {size: _SMALL[at % len(_SMALL)] for at, size in enumerate(sizes)}
        for size in sizes[:_MAX_MOVED]:
            for rung in self._ladder([size]):
                yield self.near({**small, size: rung}, held=[size])

    def near_usual(self) -> Iterator[Scenario | None]:
        yield self.near(self.usual)
        if len(self.usual) > 1:
            yield self.near(dict(zip(self.usual, reversed(self.usual.values()), strict=True)))

    def _ladder(self, sizes: Sequence[Term]) -> list[int]:
        top = max(self._problem.ranges[size][1] for size in sizes)
        return [*(rung for rung in LADDER if rung < top), *([top] if top < LADDER[-1] else [])]

    def near(self, values: Mapping[Term, int], held: Sequence[Term] = ()) -> Scenario | None:
        """Return sizes that pass the checks. Those that are `held` may only be rounded up."""
        wanted = {it: self._passing.get(it, least) for it, least in self._least.items()}
        wanted |= values
        scenario = self._problem.base.choosing(
            {size: self._clamp(size, value) for size, value in wanted.items()}
        )
        checks, passed = self._checks, 0
        for _ in range(_MAX_REPAIRS + len(checks)):
            while passed < len(checks) and scenario.value(checks[passed]):
                passed += 1
            if passed == len(checks):
                # Ex) `pitch % 4 == 0` need not be put right again for each number of rows.
                self._passing |= {it: scenario.chosen[it] for it in wanted if it not in self.usual}
                return scenario
            moves = chain(
                self._moves(scenario, checks[passed], held),
                self._equated(scenario, checks[passed::-1]),
            )
            moved = next((it for it in moves if it.satisfies(checks[passed::-1])), None)
            if moved is None:
                break
            scenario = moved
        return None

    def _clamp(self, size: Term, value: int) -> int:
        low, high = self._problem.ranges[size]
        return max(low, min(value, high))

    def _equated(self, scenario: Scenario, checks: Sequence[Term]) -> Iterator[Scenario]:
        """Ex) `total == rows * columns` sets `total`, and an earlier `count == total` follows."""
        moved = set()
        for check in checks:
            sides = check.args if check.op == "==" and not scenario.value(check) else ()
            for side, other in zip(sides, sides[::-1], strict=True):
                size, value = without_casts(side), scenario.integer(other)
                is_free = size in self._least and size not in moved
                if is_free and value is not None and value == self._clamp(size, value):
                    scenario = scenario.choosing({size: value})
                    moved.add(size)
                    break
            if not moved:
                return
        yield scenario

    def _moves(self, scenario: Scenario, check: Term, held: Sequence[Term]) -> Iterator[Scenario]:
        """Yield changes to one size: to the numbers that the check mentions, or to multiples."""
        parts = subterms([check])
        seen = {scenario.integer(part) for part in parts[:60]}
        nearby = sorted(value for value in seen if value and 1 < value < LARGEST_SIZE)[:8]
        rounds = any(part.op in ("%", "&", "/") for part in parts)
        is_rounded_up = any(part.op == "|" for part in parts)  # Ex) `next_power_of_two(n) == 8`
        for size in [leaf for leaf in leaves(check) if leaf in self._least][:_MAX_MOVED]:
            now = scenario.chosen[size]
            values = (
                {-(-now // unit) * unit for unit in nearby if unit < 2 * now} if rounds else set()
            )
            if rounds:
                values.add(1 << (now - 1).bit_length())
            if size not in held:
                values |= {0, 1, 2, now // 5, now // 25, *nearby, *(it + 1 for it in nearby)}
                values |= set(_POWERS if check.op in ("!=", "<") or is_rounded_up else ())
            for value in sorted(values, key=lambda it: (it == 0, abs(it - now), it)):
                if value != now and value == self._clamp(size, value):
                    yield scenario.choosing({size: value})
