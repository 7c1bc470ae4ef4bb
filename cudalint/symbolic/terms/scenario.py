"""Concrete evaluation of terms, for chosen inputs on one GPU."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from cudalint.ir.types import IntType
from cudalint.symbolic.terms.arithmetic import OPERATIONS, convert, exact_result, limits, overflows
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import CHOSEN, TARGET, Number, Term

TargetLookup = Callable[[Term, "Scenario"], int | None]

_PLAIN = {
    it: OPERATIONS[it] for it in ("+", "-", "*", "&", "|", "<", "<=", "==", "!=", "min", "max")
}
_PLAIN["cast"] = _PLAIN["fit"] = lambda value, _: value
_PLAIN["/"] = lambda left, right: left // right if left >= 0 < right else None
_PLAIN["%"] = lambda left, right: left % right if left >= 0 < right else None
_NOT_YET: Any = object()
_JUST_BELOW = 2**24


class Scenario:
    """Values for some leaves. A term that needs another leaf is None.

    A term that overflows is None too, because a witness must overflow nothing on its way.
    """

    __slots__ = ("changed", "chosen", "known", "parent", "target")

    def __init__(self, chosen: Mapping[Term, int], target: TargetLookup) -> None:
        self.chosen = chosen
        self.target = target
        self.known: dict[Term, Number | None] = dict(chosen)
        self.parent: Scenario | None = None
        self.changed = 0

    def choosing(self, more: Mapping[Term, int]) -> Scenario:
        """Return a scenario that leaves to this one whatever the new values don't affect."""
        child = Scenario({**self.chosen, **more}, self.target)
        child.parent = self
        for each in more:
            child.changed |= each.mask
        return child

    def sizes(self) -> dict[Term, int]:
        """Return what was chosen, but for the threads and the rounds of their loops."""
        return {it: value for it, value in self.chosen.items() if it.traits & CHOSEN}

    def integer(self, term: Term) -> int | None:
        value = self.value(term)
        return value if isinstance(value, int) else None

    def satisfies(self, conditions: Iterable[Term]) -> bool:
        return all(map(self.value, conditions))

    def value(self, term: Term) -> Number | None:
        if term.value is not None:
            return term.value
        result: Number | None = self.known.get(term, _NOT_YET)
        if result is _NOT_YET:
            if self.parent is None or term.mask & self.changed:
                result = self._compute(term)
            else:
                result = self.parent.value(term)
            self.known[term] = result
        return result

    def _compute(self, term: Term) -> Number | None:
        EFFORT.spent += 1
        op = term.op
        if op in _PLAIN and isinstance(type := term.type, IntType):
            # Most terms are whole numbers that fit their type, and this is the solver's inner loop.
            first, last = term.args[0], term.args[-1]
            left = self.value(first)
            right = left if last is first else last.value or self.value(last)
            if left is None or right is None:
                return None
            low, high = limits(type)
            if isinstance(result := _PLAIN[op](left, right), int) and low <= result <= high:
                return +result  # which is no `bool`
        if op == "leaf":
            return self.target(term, self) if term.traits & TARGET else None
        if op == "select":
            test = self.value(term.args[0])
            return None if test is None else self.value(term.args[1 if test else 2])
        if op in ("and", "or"):
            return self._connective(term)
        args = list(map(self.value, term.args))
        exact = None if None in args else exact_result(op, term.type, args)
        if exact is None or op == "fit":
            return exact
        value = convert(exact, term.type)
        if value != exact and overflows(op, term.type, exact):
            return value if any(map(_is_just_below_zero, term.args, args)) else None
        return value

    def _connective(self, term: Term) -> int | None:
        decisive = int(term.op == "or")
        result: int | None = 1 - decisive
        for arg in term.args:
            value = self.value(arg)
            if value == decisive:
                return decisive
            if value is None:
                result = None
        return result


def _is_just_below_zero(term: Term, value: Any) -> bool:
    """In `int left = threadIdx.x - 1`, the unsigned difference is meant to wrap back."""
    type = term.type
    is_unsigned = isinstance(type, IntType) and not type.signed and type.bits >= 32
    return is_unsigned and (1 << 8 * type.size_bytes) - value <= _JUST_BELOW
