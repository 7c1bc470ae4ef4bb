"""Bounds on a term while its variables range over a box. They are exact for a single point."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from cudalint.ir.types import IntType
from cudalint.symbolic.terms.arithmetic import compute, convert, divide, limits
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, PER_THREAD, THREAD, UNKNOWABLE, NumberType, Term

# The least and the greatest value: integers, or floats for a floating-point term.
Interval = tuple[Any, Any]
Box = Mapping[Term, tuple[int, int]]

_MAYBE = (0, 1)
_MAX_CANCELLING_DEPTH = 16
# From the bounds of the operands, where that takes no thought about signs.
_PLAIN: dict[str, Callable[[Any, Any, Any, Any], Interval]] = {
    "+": lambda low, high, other_low, other_high: (low + other_low, high + other_high),
    "*": lambda low, high, other_low, other_high: (
        (low * other_low, high * other_high) if low >= 0 <= other_low else (None, None)
    ),
    "cast": lambda low, high, *_: (low, high),
}


class Bounds:
    """Interval evaluation. Leaves that are neither in the box nor in the scenario are unbounded."""

    __slots__ = ("known", "scenario")

    def __init__(self, scenario: Scenario, box: Box) -> None:
        self.scenario = scenario
        self.known: dict[Term, Interval] = dict(box)

    def of(self, term: Term) -> Interval:
        result = self.known.get(term)
        if result is None:
            value = None if term.traits & (PER_THREAD | UNKNOWABLE) else self.scenario.value(term)
            result = self.known[term] = self._compute(term) if value is None else (value, value)
        return result

    def most(self, term: Term) -> int:
        """Return an upper bound that sees parts cancel, as in `(first + count) - first`."""
        plain: int = self.of(term)[1]
        if not term.traits & (THREAD | BLOCK) or term.depth > _MAX_CANCELLING_DEPTH:
            return plain
        if term.op in ("min", "max"):
            return (min if term.op == "min" else max)(map(self.most, term.args))
        if term.op == "/" and (divisor := self.of(term.args[1])[0]) > 0:
            return min(plain, max(self.most(term.args[0]), 0) // divisor)
        form = linear(term, self.scenario)
        ends = (factor * self.of(atom)[factor > 0] for atom, factor in form.coefficients.items())
        return min(plain, form.constant + sum(ends))

    def assume(self, conditions: Iterable[Term]) -> bool | None:
        """Narrow the bounds by the conditions; say whether they hold everywhere, or nowhere."""
        verdict: bool | None = True
        for condition in conditions:
            low, high = self.of(condition)
            if not high:
                return False
            if not low:
                verdict = None
                self._narrow_sides(condition)
        return verdict

    def _narrow_sides(self, condition: Term) -> None:
        if condition.op not in ("<", "<=", "=="):
            return
        left, right = condition.args
        if not isinstance(left.type, IntType) or not isinstance(right.type, IntType):
            return
        (left_low, left_high), (right_low, right_high) = self.of(left), self.of(right)
        if condition.op == "==":
            self._narrow(left, right_low, right_high)
            self._narrow(right, left_low, left_high)
        else:
            margin = int(condition.op == "<")
            self._narrow(left, left_low, right_high - margin)
            self._narrow(right, left_low + margin, right_high)

    def _narrow(self, term: Term, low: int, high: int) -> None:
        old = self.of(term)
        low, high = max(low, old[0]), min(high, old[1])
        if low <= high:
            self.known[term] = (low, high)
            if term.op in ("cast", "fit") and self.of(term.args[0]) == old:
                self._narrow(term.args[0], low, high)

    def _compute(self, term: Term) -> Interval:
        EFFORT.spent += 1
        op, type = term.op, term.type
        if op == "leaf":
            return _everything(type)
        if op == "select":
            return self._select(term)
        args = list(map(self.of, term.args))
        if op in _PLAIN and isinstance(type, IntType) and type.bits > 1:
            # Most terms are sums and products that fit their type, and this is an inner loop.
            low, high = _PLAIN[op](*args[0], *args[-1])
            least, most = limits(type)
            if isinstance(low, int) and least <= low and high <= most:
                return low, high
        if op == "and":
            return min(args)[0], min(high for _, high in args)
        if op == "or":
            return max(args)[0], max(high for _, high in args)
        first, last = args[0], args[-1]
        if first[0] == first[1] and last[0] == last[1]:
            value = compute(op, type, [low for low, _ in args])
            return _everything(type) if value is None else (value, value)
        if op in ("<", "<=", "==", "!="):
            return _comparison(op, first, last)
        if op == "fit":
            return first
        exact = None if math.inf in (first[1], last[1]) else _unwrapped(op, args)
        return _everything(type) if exact is None else _wrapped(exact, type)

    def _select(self, term: Term) -> Interval:
        test, then, otherwise = term.args
        low, high = self.of(test)
        if low == high:
            return self.of(then if low else otherwise)
        first, second = self.of(then), self.of(otherwise)
        return min(first[0], second[0]), max(first[1], second[1])


def _everything(type: NumberType) -> Interval:
    return limits(type) if isinstance(type, IntType) else (-math.inf, math.inf)


def _wrapped(exact: Interval, type: NumberType) -> Interval:
    if isinstance(type, IntType) and isinstance(exact[0], int):
        least, most = limits(type)
        if least <= exact[0] and exact[1] <= most:
            return exact
    low, high = convert(exact[0], type), convert(exact[1], type)
    if low is None or high is None:
        return _everything(type)
    stays_in_order = isinstance(exact[0], float) or not isinstance(type, IntType)
    return (low, high) if stays_in_order or high - low == exact[1] - exact[0] else _everything(type)


def _comparison(op: str, left: Interval, right: Interval) -> Interval:
    if op == "<":
        return int(left[1] < right[0]), int(left[0] < right[1])
    if op == "<=":
        return int(left[1] <= right[0]), int(left[0] <= right[1])
    if left[1] < right[0] or right[1] < left[0]:
        return (0, 0) if op == "==" else (1, 1)
    return _MAYBE


def _unwrapped(op: str, args: list[Interval]) -> Interval | None:
    low, high = args[0]
    if op == "cast":
        return low, high
    if op == "abs":
        return max(low, -high, 0), max(-low, high)
    if len(args) != 2:
        return None
    other_low, other_high = args[1]
    if op == "+":
        return low + other_low, high + other_high
    if op == "-":
        return low - other_high, high - other_low
    if op == "min":
        return min(low, other_low), min(high, other_high)
    if op == "max":
        return max(low, other_low), max(high, other_high)
    if op == "*":
        corners = (low * other_low, low * other_high, high * other_low, high * other_high)
        return min(corners), max(corners)
    if op == "/" and other_low > 0:
        quotients = [divide(a, b) for a in args[0] for b in args[1]]
        return min(quotients), max(quotients)
    if isinstance(low, int) and low >= 0 and other_low >= 0:
        return _of_naturals(op, low, high, other_low, other_high)
    return (0, other_high) if op == "&" and other_low >= 0 else None


def _of_naturals(op: str, low: int, high: int, other_low: int, other_high: int) -> Interval | None:
    if op == "&" and other_low == other_high and not other_low & (other_low + 1):
        op, other_low, other_high = "%", other_low + 1, other_low + 1
    if op == "%" and other_low > 0:
        if other_low == other_high and low // other_low == high // other_low:
            return low % other_low, high % other_low
        return 0, min(high, other_high - 1)
    if op == "<<" and other_high < 64:
        return low << other_low, high << other_high
    if op == ">>" and other_high < 64:
        return low >> other_high, high >> other_low
    if op == "&":
        return 0, min(high, other_high)
    if op in ("|", "^"):
        return 0, (1 << max(high, other_high).bit_length()) - 1
    return None
