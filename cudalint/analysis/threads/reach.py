"""Which values can an index not take, over all threads and rounds?

An index is a sum of digits, each a step times a count. With 4 blocks of 256 threads,

    blockIdx.x * 512 + threadIdx.x

has the digits 1 × 256 and 512 × 4. The first spans 256 values, which the second steps over, so
there is a hole at 256. After the last digit comes the tail, at 1,792. Steps and counts are terms,
so the same holds for sizes that are inputs.
"""

from __future__ import annotations

from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import Guard, upper_bounds
from cudalint.ir.types import LONG
from cudalint.records import NamedTuple
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.build import add, compare, multiply, subtract
from cudalint.symbolic.terms.conditions import conjuncts
from cudalint.symbolic.terms.linear import steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    ONE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
)

_SPLITS = ("/", ">>", "%", "&")


class Unreached(NamedTuple):
    """A value that the index does not take if the condition holds; in a tail, none after it."""

    value: Term
    condition: Term
    is_tail: bool


class Irregular(Exception):
    """The index is not made of digits."""


class _Span(NamedTuple):
    low: Term
    high: Term | None  # None for a loop that runs until the guard ends it


def _is_global(term: Term) -> bool:
    return bool(term.traits & THREAD and term.traits & BLOCK)


def _has_a_square(parts: list[Term]) -> bool:
    """Ex) `i * i`, for a thread's number `i`, holds a product of its two indices too."""
    return any(it.op == "*" and all(side.traits & THREAD for side in it.args) for it in parts)


class Reach:
    def __init__(self, view: View, guard: Guard | None) -> None:
        self._view = view
        self._guard = guard

    def unreached(self, index: Term, shifts: range | None = None) -> list[Unreached]:
        """Values between multiples of the smallest step belong to the multiple below them.

        The index is also taken with each of the `shifts` added.
        """
        digits, low = self._digits(index)
        if shifts:
            sizes = [self._view.telling.integer(step) for step, _ in digits]
            at = sum(it is not None and it < shifts.step for it in sizes)
            digits.insert(at, (constant(shifts.step), constant(len(shifts) - 1)))
            low = add(low, constant(shifts.start))
        # Ex) `blockIdx.x * blockDim.x * threadIdx.x`, a product where a sum was meant.
        parts = [it for it in steps(index)[0] if it.traits & THREAD]
        if any(it.op == "*" and _is_global(it) for it in parts) and not _has_a_square(parts):
            return [Unreached(add(low, ONE), TRUE, is_tail=False)]
        is_laid_out = any(it.op in _SPLITS and _is_global(it.args[0]) for it in parts)
        found = []
        spanned = digits[0][0] if digits else ONE
        for at, (step, further) in enumerate(digits):
            if at > 0:
                is_used = TRUE if further is None else compare("<", ZERO, further)
                is_hole = build.all_of([is_used, compare("<", spanned, step)])
                # Ex) `i / 3 * 4 + i % 3`, for a thread's number `i`, skips each fourth on purpose.
                if is_laid_out and step.integer and self._view.telling.value(is_hole):
                    raise Irregular
                found.append(Unreached(add(low, spanned), is_hole, is_tail=False))
            if further is None:
                return found
            spanned = add(spanned, multiply(step, further))
        return [*found, Unreached(add(low, spanned), TRUE, is_tail=True)]

    def _digits(self, term: Term) -> tuple[list[tuple[Term, Term | None]], Term]:
        """Return each step with how often it is taken, the smallest first, and the lowest sum."""
        by_part, low = steps(term)
        digits = []
        for part, step in by_part.items():
            span, size = self._span(part), self._view.telling.integer(step)
            if step.traits & UNKNOWABLE:
                raise Irregular
            first = span.low
            if size is not None and size < 0:
                if span.high is None:
                    raise Irregular
                first = span.high
            low = add(low, multiply(step, first))
            further = span.high and subtract(span.high, span.low)
            step = subtract(ZERO, step) if size is not None and size < 0 else step
            digits.append((2**64 if size is None else abs(size), further is None, step, further))
        return [(step, further) for *_, step, further in sorted(digits, key=lambda it: it[:2])], low

    def _span(self, part: Term) -> _Span:
        if not part.traits & PER_THREAD:
            return _Span(part, part)
        if part.op == "leaf":
            end = self._rounds(part) if part.traits & COUNTER else self._view.launch.ends[part]
            return _Span(ZERO, end and subtract(end, ONE))
        if part.op == "select" and not part.args[0].traits & PER_THREAD:
            then, otherwise = map(self._bounded_sum, part.args[1:])
            low, high = (
                build.select(part.args[0], *it) for it in zip(then, otherwise, strict=True)
            )
            return _Span(low, high)
        if part.op in ("*", "min", "max"):
            one, other = map(self._bounded_sum, part.args)
            low, high = (build.binary(part.op, LONG, *it) for it in zip(one, other, strict=True))
            return _Span(low, high)
        if part.op not in _SPLITS or part.args[1].traits & PER_THREAD:
            raise Irregular
        inner, operand = self._sum(part.args[0]), build.cast(part.args[1], LONG)
        if part.op in ("/", ">>"):
            last = inner.high and build.binary(part.op, LONG, inner.high, operand)
            return _Span(build.binary(part.op, LONG, inner.low, operand), last)
        most = subtract(operand, ONE) if part.op == "%" else operand
        return _Span(ZERO, build.binary("min", LONG, inner.high, most) if inner.high else most)

    def _sum(self, term: Term) -> _Span:
        digits, low = self._digits(term)
        reaches = [further and multiply(step, further) for step, further in digits]
        return _Span(low, build.total([low, *filter(None, reaches)]) if all(reaches) else None)

    def _bounded_sum(self, term: Term) -> tuple[Term, Term]:
        low, high = self._sum(term)
        if high is None:
            raise Irregular
        return low, high

    def _rounds(self, counter: Term) -> Term | None:
        """Return the most rounds that a loop's tests allow, besides the guard itself."""
        least = None
        for test in conjuncts(counter.source.test):
            if test.op not in ("<", "<=") or test.traits & UNKNOWABLE:
                continue
            for bound in upper_bounds(test.args[1]):
                room = subtract(add(bound, ONE) if test.op == "<=" else bound, test.args[0])
                step = steps(subtract(ZERO, room))[0].get(counter)
                if step is not None and not self._is_the_guard(test, bound):
                    at_first = build.substituter({counter: ZERO})(room)
                    most = add(self._bounded_sum(at_first)[1], subtract(step, ONE))
                    count = build.binary("/", LONG, most, step)
                    least = count if least is None else build.binary("min", LONG, least, count)
        return least

    def _is_the_guard(self, test: Term, bound: Term) -> bool:
        """Ex) of `i < min(start + 256, n)`, only `n` is the guard's."""
        guard = self._guard
        if guard is None or guard.condition is not test:
            return False
        return len(upper_bounds(test.args[1])) == 1 or not bound.traits & PER_THREAD
