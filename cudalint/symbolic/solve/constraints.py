"""Constraints on polynomials, which is what elimination and z3 work on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from cudalint.records import NamedTuple
from cudalint.symbolic.solve.polynomials import Polynomial, Ranges, minus, number

TYPE_BOUND = 2**31 - 1


class Zero(NamedTuple):
    polynomial: Polynomial


class Either(NamedTuple):
    cases: list[list[Constraint]]


Constraint = Polynomial | Zero | Either  # a bare polynomial is at least 0


def bounds_of(ranges: Ranges) -> Iterator[Polynomial]:
    """Leave out those that only restate a type, as they slow z3 down."""
    for variable, (low, high) in ranges.items():
        if low > -TYPE_BOUND:
            yield minus({(variable,): 1}, number(low))
        if high <= TYPE_BOUND:
            yield minus(number(high), {(variable,): 1})


def polynomials_in(constraints: Iterable[Constraint]) -> Iterator[Polynomial]:
    for constraint in constraints:
        if isinstance(constraint, Either):
            for case in constraint.cases:
                yield from polynomials_in(case)
        else:
            yield constraint.polynomial if isinstance(constraint, Zero) else constraint


def variables_in(constraints: Iterable[Constraint]) -> Iterator[int]:
    return chain.from_iterable(chain.from_iterable(polynomials_in(constraints)))
