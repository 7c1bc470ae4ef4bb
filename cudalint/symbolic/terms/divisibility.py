"""Which divisions are exact because a check has looked at one factor.

    assert(columns % 256 == 0);
    fill<<<rows * columns / 256, 256>>>(...);

The solver multiplies no equation by a variable, so it is told that `rows * columns % 256 == 0`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations

from cudalint.ir.types import LONG, IntType
from cudalint.symbolic.terms.build import any_of, binary, cast, compare, subtract, without_casts
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import ZERO, Term, constant, subterms


def is_multiple(size: Term, unit: Term) -> Term:
    return compare("==", binary("%", LONG, size, unit), ZERO)


def multiples(path: Path) -> Iterator[tuple[Term, int]]:
    """Yield each value that the path holds to a multiple of a number, with that number."""
    for test in path:
        rest = without_casts(test.args[0]) if test.op == "==" and test.args[1].value == 0 else ZERO
        number = rest.args[1].integer if rest.op in ("%", "&") else None
        unit = (number or 0) + (rest.op == "&")
        if unit > 1 and (rest.op == "%" or unit.bit_count() == 1):
            match list(products(rest.args[0]).items()):
                case [((value,), 1)]:
                    yield value, unit


def of_powers_of_two(path: Path, terms: Iterable[Term]) -> Iterator[Term]:
    """Ex) after `assert((n & (n - 1)) == 0)`, `n` is below 256 or a multiple of it."""
    masks = (without_casts(it.args[0]) for it in path if it.op == "==" and it.args[1].value == 0)
    powers = {
        without_casts(size)
        for mask in masks
        for size, less in (permutations(mask.args) if mask.op == "&" else ())
        if products(subtract(cast(size, LONG), cast(less, LONG))) == {(): 1}
    }
    for quotient in subterms(terms) if powers else ():
        size, unit = quotient.args if quotient.op == "/" else (ZERO, ZERO)
        if without_casts(size) in powers and (unit.integer or 0).bit_count() == 1:
            yield any_of([compare("<", size, unit), is_multiple(size, unit)])


def exact_divisions(path: Path, terms: Iterable[Term]) -> Iterator[Term]:
    """Yield that a division in the terms leaves nothing over, where the path implies it."""
    remainders = [
        without_casts(it.args[0]) for it in path if it.op == "==" and it.args[1].value == 0
    ]
    units = {without_casts(it.args[0]): it.args[1].integer for it in remainders if it.op == "%"}
    # Ex) `assert(columns == width && width % 256 == 0)`
    for test in path if units else ():
        sides = [without_casts(side) for side in test.args if test.op == "=="]
        units |= {side: units[other] for side in sides for other in sides if other in units}
    for quotient in subterms(terms) if units else ():
        if quotient.op != "/" or not isinstance(quotient.type, IntType):
            continue
        dividend, divisor = quotient.args
        parts = list(products(dividend))
        factors = parts[0] if len(parts) == 1 and len(parts[0]) > 1 else ()
        if divisor.integer and any((units.get(it) or 1) % divisor.integer == 0 for it in factors):
            remainder = binary("%", quotient.type, dividend, divisor)
            yield compare("==", remainder, constant(0, quotient.type))
