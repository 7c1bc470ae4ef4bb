"""Bounds on a term while its variables range over a box. They are exact for a single point."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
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
_VARYING = PER_THREAD | UNKNOWABLE


class Bounds:
    """Interval evaluation. Leaves that are neither in the box nor in the scenario are unbounded."""

    __slots__ = ("known", "scenario")

    def __init__(self, scenario: Scenario, box: Box) -> None:
        self.scenario = scenario
        self.known: dict[Term, Interval] = dict(box)

    def copy(self) -> Bounds:
        return Bounds(self.scenario, self.known)

    def of(self, term: Term) -> Interval:
        result = self.known.get(term)
        if result is None:
            value = term.value
            if value is None and not term.traits & _VARYING:
                value = self.scenario.value(term)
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
        if term.value is not None:
            return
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
        if op == "and" or op == "or":
            lows, highs = zip(*[self.of(it) for it in term.args], strict=True)
            return (min(lows), min(highs)) if op == "and" else (max(lows), max(highs))
        # This is an inner loop, so the usual operations come first, and call as little as they can.
        known, args = self.known, term.args
        low, high = first = known.get(args[0]) or self.of(args[0])
        other_low, other_high = last = known.get(args[-1]) or self.of(args[-1])
        if op == "<":
            return int(high < other_low), int(low < other_high)
        if op == "<=":
            return int(high <= other_low), int(low <= other_high)
        if isinstance(low, int) and isinstance(type, IntType) and type.bits > 1:
            if op == "cast":
                return _fitted(low, high, type)
            if op == "+":
                return _fitted(low + other_low, high + other_high, type)
            if op == "*" and low >= 0 <= other_low:
                return _fitted(low * other_low, high * other_high, type)
        if low == high and other_low == other_high:
            value = compute(op, type, (low, other_low)[: len(args)])
            return _everything(type) if value is None else (value, value)
        if op == "==" or op == "!=":
            are_apart = high < other_low or other_high < low
            return (int(op == "!="),) * 2 if are_apart else _MAYBE
        if op == "fit":
            return first
        is_unbounded = math.inf in (high, other_high)
        exact = None if is_unbounded else _unwrapped(op, [first, last][: len(args)])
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


def _fitted(low: int, high: int, type: IntType) -> Interval:
    least, most = limits(type)
    if least <= low and high <= most:
        return low, high
    start = (low - least) % (most - least + 1) + least
    return (start, start + high - low) if start + high - low <= most else (least, most)


def _wrapped(exact: Interval, type: NumberType) -> Interval:
    if isinstance(type, IntType) and isinstance(exact[0], int) and type.bits > 1:
        return _fitted(*exact, type)
    low, high = convert(exact[0], type), convert(exact[1], type)
    if low is None or high is None:
        return _everything(type)
    stays_in_order = isinstance(exact[0], float) or not isinstance(type, IntType)
    return (low, high) if stays_in_order or high - low == exact[1] - exact[0] else _everything(type)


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
    if op == "%" and other_low > 0:
        return 1 - other_high, other_high - 1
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
