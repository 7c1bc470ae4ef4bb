"""Constraints on polynomials, which is what elimination and z3 work on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cudalint.records import NamedTuple
from cudalint.symbolic.solve.polynomials import Polynomial


class Zero(NamedTuple):
    polynomial: Polynomial


class Either(NamedTuple):
    cases: list[list[Constraint]]


Constraint = Polynomial | Zero | Either  # a bare polynomial is at least 0


def variables_in(constraints: Iterable[Constraint]) -> Iterator[int]:
    for constraint in constraints:
        if isinstance(constraint, Either):
            for case in constraint.cases:
                yield from variables_in(case)
        else:
            for monomial in constraint.polynomial if isinstance(constraint, Zero) else constraint:
                yield from monomial
