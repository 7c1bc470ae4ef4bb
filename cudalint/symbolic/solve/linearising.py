"""Making constraints linear, so that z3 can refute what it would give up on.

Can `y * w + x` reach `w * h`, with `x < w` and `y < h`? Each product becomes a variable, `yw` and
`wh`, which loses what they have to do with each other. Lemmas put back enough of it:

    wh - yw - w >= 0              the fact `h - y - 1 >= 0`, times `w`
    `y - h` is 0, or else at least 1 away from it, and then `yw - wh` is at least `w` away

The result allows more than the constraints do, so it gives proofs and no witnesses.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator

from cudalint.symbolic.solve import polynomials as poly
from cudalint.symbolic.solve.constraints import Constraint, Either, Zero, bounds_of, polynomials_in
from cudalint.symbolic.solve.polynomials import Monomial, Polynomial, Ranges
from cudalint.symbolic.solve.variables import key_of
from cudalint.symbolic.terms.effort import EFFORT

_EFFORT_PER_LEMMA = 10


def products_in(constraints: Iterable[Constraint]) -> list[Monomial]:
    found = {monomial for it in polynomials_in(constraints) for monomial in it if len(monomial) > 1}
    return sorted(found)


def linearised(
    fault: list[Constraint], facts: list[Constraint], ranges: Ranges
) -> list[Constraint]:
    lemmas = _Lemmas(products_in([*fault, *facts]), ranges)
    constraints = lemmas.with_multiples([*fault, *facts, *bounds_of(ranges)])
    constraints += (it for each in polynomials_in(fault) for it in lemmas.of_signs(each))
    first = max(ranges, default=0) + 1
    numbers = {it: number for number, it in enumerate(products_in(constraints), first)}
    constraints += ({it: 1} for it in numbers if lemmas.is_natural(it))
    return _renamed(constraints, numbers)


class _Lemmas:
    def __init__(self, products: list[Monomial], ranges: Ranges) -> None:
        self._ranges = ranges
        self._products = set(products)
        self._done: set[Hashable] = set()
        self._factors: dict[int, set[Monomial]] = {}  # what each variable is multiplied by
        for product in products:
            for at, variable in enumerate(product):
                if self.is_natural(rest := product[:at] + product[at + 1 :]):
                    self._factors.setdefault(variable, set()).add(rest)

    def is_natural(self, monomial: Monomial) -> bool:
        return all(self._ranges[it][0] >= 0 for it in monomial)

    def with_multiples(self, constraints: list[Constraint]) -> list[Constraint]:
        found: list[Constraint] = []
        for each in constraints:
            if isinstance(each, Either):
                found.append(Either([*map(self.with_multiples, each.cases)]))
            elif isinstance(each, Zero):
                found += [each, *map(Zero, self._multiples(each.polynomial))]
            else:
                found += [each, *self._multiples(each)]
        return found

    def _multiples(self, polynomial: Polynomial) -> Iterator[Polynomial]:
        """A multiple is of no use if most of its products are nowhere else."""
        factors = {it for own in poly.variables(polynomial) for it in self._factors.get(own, ())}
        for factor in sorted(factors):
            EFFORT.spent += _EFFORT_PER_LEMMA
            multiple = poly.times(polynomial, {factor: 1})
            if 2 * sum(len(it) < 2 or it in self._products for it in multiple) >= len(multiple):
                yield multiple

    def of_signs(self, polynomial: Polynomial) -> Iterator[Either]:
        """Ex) `pitch * (y - y')` is 0, or else a whole `pitch` away from it."""
        pitches = {it for monomial in polynomial for it in monomial[:-1] if self.is_natural((it,))}
        for variable in sorted(pitches):
            rows = poly.factor_of(polynomial, variable)
            unit = math.gcd(*rows.values())
            rows = {monomial: it // unit for monomial, it in rows.items()}
            if len(rows) > 1 and (variable, key_of(rows)) not in self._done:
                EFFORT.spent += _EFFORT_PER_LEMMA
                self._done.add((variable, key_of(rows)))
                pitch: Polynomial = {(variable,): 1}
                signs = [poly.minus(it, {}, 1) for it in (rows, poly.minus({}, rows))]
                apart: list[list[Constraint]] = [[it, poly.times(it, pitch)] for it in signs]
                yield Either([[Zero(rows), Zero(poly.times(rows, pitch))], *apart])
                yield from self.of_signs(rows)


def _renamed(constraints: list[Constraint], numbers: dict[Monomial, int]) -> list[Constraint]:
    def linear(polynomial: Polynomial) -> Polynomial:
        return {(numbers[it],) if it in numbers else it: n for it, n in polynomial.items()}

    found: list[Constraint] = []
    for each in constraints:
        if isinstance(each, Either):
            found.append(Either([_renamed(case, numbers) for case in each.cases]))
        else:
            found.append(Zero(linear(each.polynomial)) if isinstance(each, Zero) else linear(each))
    return found
