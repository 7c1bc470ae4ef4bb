"""Polynomials with integer coefficients, over variables that are known by number."""

from __future__ import annotations

import math

Monomial = tuple[int, ...]  # its variables in ascending order; none for the constant
Polynomial = dict[Monomial, int]  # never changed once it is returned
Ranges = dict[int, tuple[int, int]]  # for each variable; both ends count


def number(value: int) -> Polynomial:
    return {(): value} if value else {}


def as_number(polynomial: Polynomial) -> int | None:
    return None if any(polynomial) else polynomial.get((), 0)


def plus(left: Polynomial, right: Polynomial, factor: int = 1) -> Polynomial:
    """Return `left + factor * right`."""
    result = dict(left)
    for monomial, coefficient in right.items():
        if total := result.get(monomial, 0) + factor * coefficient:
            result[monomial] = total
        else:
            result.pop(monomial, None)
    return result


def minus(left: Polynomial, right: Polynomial, less: int = 0) -> Polynomial:
    """Return `left - right - less`."""
    difference = plus(left, right, -1)
    return plus(difference, {(): less}, -1) if less else difference


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for one, first in left.items():
        for other, second in right.items():
            monomial = tuple(sorted(one + other)) if one and other else one or other
            result[monomial] = result.get(monomial, 0) + first * second
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def variables(polynomial: Polynomial) -> set[int]:
    return {variable for monomial in polynomial for variable in monomial}


def last_variable(polynomial: Polynomial) -> int:
    return max([monomial[-1] for monomial in polynomial if monomial], default=-1)


def factor_of(polynomial: Polynomial, variable: int) -> Polynomial:
    """Return `c` of `c * variable + rest`."""
    factor = {}
    for monomial, coefficient in polynomial.items():
        if variable in monomial:
            at = monomial.index(variable)
            factor[monomial[:at] + monomial[at + 1 :]] = coefficient
    return factor


def replaced(polynomial: Polynomial, variable: int, value: Polynomial) -> Polynomial:
    while factor := factor_of(polynomial, variable):
        rest = {monomial: it for monomial, it in polynomial.items() if variable not in monomial}
        polynomial = plus(rest, times(factor, value))
    return polynomial


def quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """Return the single product that the divisor must be multiplied by, if there is one."""
    if len(dividend) != len(divisor):
        return None
    leading, own = (max(each, key=lambda it: (len(it), it)) for each in (dividend, divisor))
    rest = list(leading)
    for variable in own:
        if variable not in rest:
            return None
        rest.remove(variable)
    candidate = {tuple(rest): dividend[leading] // divisor[own]}
    return candidate if times(candidate, divisor) == dividend else None


def exact_quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """Divide by a single product, if each of the dividend's has it."""
    if len(divisor) != 1:
        return None
    ((factors, unit),) = divisor.items()
    for variable in factors:
        if len(rest := factor_of(dividend, variable)) < len(dividend):
            return None
        dividend = rest
    is_whole = not any(it % unit for it in dividend.values())
    return {monomial: it // unit for monomial, it in dividend.items()} if is_whole else None


def tightened(polynomial: Polynomial) -> Polynomial:
    """Over the integers, `4x - 2 >= 0` says as much as `x - 1 >= 0`."""
    divisor = math.gcd(*[coefficient for monomial, coefficient in polynomial.items() if monomial])
    if divisor <= 1:
        return polynomial
    return {monomial: it // divisor for monomial, it in polynomial.items() if it // divisor}


def highest(polynomial: Polynomial, ranges: Ranges) -> int:
    """Return an upper bound on the values while the variables keep to their ranges."""
    total = 0
    for monomial, coefficient in polynomial.items():
        if len(monomial) == 1:
            total += coefficient * ranges[monomial[0]][coefficient > 0]
            continue
        low = high = coefficient
        for variable in monomial:
            least, most = ranges[variable]
            corners = (low * least, low * most, high * least, high * most)
            low, high = min(corners), max(corners)
        total += high
    return total
