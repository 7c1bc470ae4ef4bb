"""Does the code itself keep an index that is looked up between two ends?

    int k = slots[i];
    if (k >= 0 && k < n) out[i] = table[k];

No allocation of `table` is in sight, but the test says that it has n elements, whatever the data
is. So does a clamp, a mask or a remainder. With only `k < n`, the answer is up to the data.
"""

from __future__ import annotations

from enum import Enum

from cudalint.analysis.extents import Extent
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms.build import negate, substituter, subtract, without_casts
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import (
    BLOCK,
    ONE,
    UNKNOWABLE,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)

_MAX_DEPTH = 24
_MAX_TERMS = 400
_ARITHMETIC = ("+", "-", "*", "<<", "cast", "fit")


class _End(Enum):
    """The operation that holds a value to that end."""

    LOW = "max"
    HIGH = "min"


def unconfined(access: Access) -> Term | None:
    """Return an unknown value that may take an address anywhere."""
    loose = _Search().loose_part(access.offset, access.at.path)
    return leaves_with(UNKNOWABLE, [loose])[0] if loose else None


def is_held_inside(access: Access, extent: Extent) -> bool:
    """Ex) `v[min(i, n - 1)]` and `v[i % n]` bring a surplus thread back to the `n` elements."""
    lasts = {"min": products(subtract(extent.size, ONE)), "%": products(extent.size)}
    held = {
        it: constant(0, it.type)
        for it in subterms([access.offset])
        if it.op in lasts and any(products(arg) == lasts[it.op] for arg in it.args[it.op == "%" :])
    }
    rest = substituter(held)(access.offset)
    second = substituter({it: constant(1, it.type) for it in held})(access.offset)
    # Ex) `+ 1` is a field of the element in `v[3 * min(i, n - 1) + 1]`, but not without the 3.
    added, step = products(rest).get((), 0), products(subtract(second, rest)).get((), 1)
    if not held or not 0 <= added < step:
        return False
    return set(leaves(rest)).isdisjoint(leaves_with(BLOCK, [extent.index]))


class _Search:
    def __init__(self) -> None:
        self._terms = 0

    def loose_part(self, term: Term, path: Path) -> Term | None:
        if all(self._keeps_to(end, term, path, _MAX_DEPTH) for end in _End):
            return None
        if term.op not in _ARITHMETIC or self._terms > _MAX_TERMS:
            return term
        return next(filter(None, (self.loose_part(it, path) for it in term.args)), None)

    def _keeps_to(self, end: _End, term: Term, path: Path, depth: int) -> bool:
        if not term.traits & UNKNOWABLE:
            return True
        term = without_casts(term)
        self._terms += 1
        if not depth or self._terms > _MAX_TERMS or not isinstance(term.type, IntType):
            return False

        def keeps(part: Term, tests: Path = path, own_end: _End = end) -> bool:
            return self._keeps_to(own_end, part, tests, depth - 1)

        if end is _End.LOW and not term.type.signed and term.op not in ("+", "-"):
            return True
        for test, bound in _bounds(end, term, path):
            if keeps(bound, tuple(it for it in path if it is not test)):
                return True
        match term.op, term.args:
            case "min" | "max", parts:
                return (any if term.op == end.value else all)(map(keeps, parts))
            case "select", (test, then, otherwise):
                return keeps(then, path + conjuncts(test)) and keeps(
                    otherwise, path + conjuncts(negate(test))
                )
            case "&", parts:
                return any(not it.traits & UNKNOWABLE and (it.integer or 0) >= 0 for it in parts)
            case "%", (dividend, divisor):
                return keeps(divisor if end is _End.HIGH else dividend)
            case "cast" | "fit", (inner,):
                return keeps(inner) and (term.type.signed or keeps(inner, path, _End.LOW))
            case "+", parts:
                return all(map(keeps, parts))
            case "-" | "/" | ">>", (whole, by):
                return keeps(whole) and not by.traits & UNKNOWABLE
        return False


def _bounds(end: _End, term: Term, path: Path) -> list[tuple[Term, Term]]:
    """Return the tests that hold a term to an end, each with its other side.

    Ex) `k <= n` may let `k` go one too far, which `k <= n - 1` does not.
    """
    own, found = products(term), []
    for test in (it for it in path if it.op in ("<", "<=")):
        lesser, greater = test.args
        if end is _End.LOW and products(greater) == own:
            found.append((test, lesser))
        elif products(lesser) == own:
            is_unsigned = isinstance(lesser.type, IntType) and not lesser.type.signed
            is_exact = test.op == "<" or greater.value or products(greater).get((), 0) < 0
            found += [(test, greater)] if (is_unsigned if end is _End.LOW else is_exact) else []
    return found
