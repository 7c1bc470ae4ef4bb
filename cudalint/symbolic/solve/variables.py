"""The variables of a translation, and the definitions of those that stand for an operation.

`n / 4` is a variable `q`, with `n - 4q >= 0` and `4q + 3 - n >= 0`. No variable is made where the
ranges say what the result is: with `x` below 32, `(32 * y + x) / 32` is `y`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from cudalint.symbolic.solve import polynomials as poly
from cudalint.symbolic.solve.constraints import Constraint, Either, Zero, variables_in
from cudalint.symbolic.solve.polynomials import Polynomial
from cudalint.symbolic.solve.query import Range

HUGE = 2**128
_MAX_SHIFT = 31
_ONE = poly.number(1)


class Kind:
    """Variables are numbered by kind, and those with the highest numbers are eliminated first."""

    SIZE, OF_SIZES, BLOCK, THREAD, COUNTER, OF_POSITIONS = range(0, 6_000_000, 1_000_000)


Case = tuple[list[Constraint], Polynomial]  # a test, and the value where it holds
Division = tuple[Polynomial, Polynomial]  # a dividend and its divisor


class Variables:
    def __init__(self) -> None:
        self.ranges: dict[int, Range] = {}
        self._definitions: dict[int, list[Constraint]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._quotients: dict[int, Division] = {}
        self._remainders: dict[int, Division] = {}

    def needed_by(self, constraints: Iterable[Constraint], of_sizes: bool = True) -> list[int]:
        """Return the variables of the constraints and of their definitions, outermost first."""
        found = dict.fromkeys(variables_in(constraints))
        pending = list(found)
        for variable in pending:
            for inner in variables_in(self.definitions_of([variable], of_sizes)):
                if inner not in found:
                    found[inner] = None
                    pending.append(inner)
        return pending

    def of_quotients(self, variables: Iterable[int], given: list[Constraint]) -> list[Constraint]:
        """Ex) under `i < rows * width`, `i / width` is at most `rows - 1`, and not just below."""
        found: list[Constraint] = []
        for variable in filter(self._quotients.__contains__, variables):
            dividend, divisor = self._quotients[variable]
            for fact in given:
                if isinstance(fact, dict) and all(fact.get(it) == -n for it, n in dividend.items()):
                    end = poly.exact_quotient(poly.plus(poly.plus(fact, dividend), _ONE), divisor)
                    found += [poly.minus(end, {(variable,): 1}, 1)] if end else []
        return found

    def definitions_of(self, variables: Iterable[int], of_sizes: bool = True) -> list[Constraint]:
        """Without `of_sizes`, what is worked out from sizes alone is left as a free variable."""
        least = Kind.SIZE if of_sizes else Kind.OF_POSITIONS
        return [
            it for variable in variables if variable >= least for it in self._definitions[variable]
        ]

    def named(self, size: Polynomial, is_natural: bool) -> Polynomial:
        """Ex) `(width - 3) / stride + 1` is one variable, so that products with it stay short."""
        key = ("size", key_of(size))
        return self._defined(key, [size], is_natural, lambda own: [Zero(poly.minus(own, size))])

    def at_least_one(self, size: Polynomial) -> Polynomial:
        if len(size) > 1 or not self.is_natural(size):
            size = self.named(size, is_natural=True)
        for variable in poly.variables(size):
            self.ranges[variable] = max(self.ranges[variable][0], 1), self.ranges[variable][1]
        return size

    def rejoined(self, total: Polynomial) -> Polynomial:
        """Ex) `i / w * w + i % w` is `i`, and so on for an index with more digits."""
        if not self._remainders:
            return total
        for variable in sorted(self._remainders.keys() & poly.variables(total), reverse=True):
            dividend, divisor = self._remainders[variable]
            whole = poly.times(divisor, self.quotient(dividend, divisor))
            joined = poly.replaced(total, variable, poly.minus(dividend, whole))
            quotient = poly.last_variable(whole)
            if quotient in poly.variables(total) - poly.variables(joined):
                return self.rejoined(joined)
        return total

    def difference(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """`i - i / w * w` is `i % w`, and `i - i % w` is `i / w * w`."""
        last = poly.last_variable(right)
        if (division := self._quotients.get(last)) and left == division[0]:
            is_whole = right == poly.times(division[1], {(last,): 1})
            return self.remainder(*division) if is_whole else poly.minus(left, right)
        if (division := _behind(right, self._remainders)) and left == division[0]:
            return poly.times(division[1], self.quotient(*division))
        return poly.minus(left, right)

    def extreme(self, op: str, left: Polynomial, right: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            gaps = [poly.minus(it, own) if op == "min" else poly.minus(own, it) for it in sides]
            return [*gaps, Either([[Zero(gap)] for gap in gaps])]

        sides = (left, right)
        for lesser, greater in (sides, sides[::-1]):  # Ex) `max(n, 0)` rounds
            if self.is_never_negative(poly.minus(greater, lesser)):
                return lesser if op == "min" else greater
        is_natural = (all if op == "min" else any)(map(self.is_natural, sides))
        return self._defined((op, frozenset(map(key_of, sides))), sides, is_natural, define)

    def power_of_two(self, exponent: Polynomial) -> Polynomial:
        if (shift := poly.as_number(exponent)) is not None and 0 <= shift < 64:
            return poly.number(1 << shift)
        cases: list[Case] = [
            ([Zero(poly.minus(exponent, {}, shift))], poly.number(1 << shift))
            for shift in range(_MAX_SHIFT + 1)
        ]
        return self.choice(("power", key_of(exponent)), cases, is_natural=True)

    def floor(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        """A shift rounds down, where a division rounds toward zero."""

        def define(own: Polynomial) -> list[Constraint]:
            rest = poly.minus(dividend, poly.times(divisor, own))
            return [rest, poly.minus(divisor, rest, 1)]

        if self.is_natural(dividend):
            return self.quotient(dividend, divisor)
        parts = (dividend, divisor)
        return self._defined((">>", *map(key_of, parts)), parts, False, define)

    def remainder(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            exact: list[Constraint] = [Zero(poly.minus(own, rest)), poly.minus(divisor, own, 1)]
            return exact if self._is_positive(divisor) else [Either([exact, [_negated(divisor)]])]

        rest = poly.minus(dividend, poly.times(divisor, self.quotient(dividend, divisor)))
        if not self.is_natural(dividend) or not self.is_natural(divisor) or self.is_natural(rest):
            return rest
        result = self._defined(("%", key_of(rest)), [rest], True, define)
        self._remainders.setdefault(poly.last_variable(result), (dividend, divisor))
        return result

    def quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            rest = poly.minus(dividend, poly.times(divisor, own))
            down: list[Constraint] = [rest, poly.minus(divisor, rest, 1)]
            if is_natural and self._is_positive(divisor):
                return down
            up = [poly.minus({}, rest), poly.minus(poly.plus(divisor, rest), _ONE)]
            cases: list[list[Constraint]] = [[dividend, *down], [poly.minus({}, dividend, 1), *up]]
            cases = [down] if is_natural else cases
            return [Either(cases if self._is_positive(divisor) else [*cases, [_negated(divisor)]])]

        rounds_up = self.is_natural(poly.minus(dividend, divisor, -1))
        is_natural = self.is_natural(dividend) or (rounds_up and self.is_natural(divisor))
        unit = poly.as_number(divisor)
        if is_natural and unit and unit > 0:
            whole = {monomial: it // unit for monomial, it in dividend.items() if not it % unit}
            rest = poly.plus(dividend, whole, -unit)
            if self.is_natural(rest) and poly.highest(rest, self.ranges) < unit:
                return whole
            if whole or not any(rest):
                is_settled = not any(rest)
                part = poly.number(rest.get((), 0) // unit) if is_settled else None
                return poly.plus(whole, self.quotient(rest, divisor) if part is None else part)
        if self._is_positive(divisor) and (simpler := self._simpler_quotient(dividend, divisor)):
            return simpler
        is_natural_result = is_natural and self.is_natural(divisor)
        key = ("/", key_of(dividend), key_of(divisor))
        result = self._defined(key, [dividend, divisor], is_natural_result, define)
        if is_natural_result:
            self._quotients[self._numbers[key]] = dividend, divisor
        elif self.is_natural(poly.plus(dividend, _ONE)) and self._is_positive(divisor):
            self.ranges[self._numbers[key]] = (-1, HUGE)  # Ex) `(n - 1) / 256 + 1`
        return result

    def _simpler_quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
        # `i / w / h` is `i / (w * h)`.
        if inner := _behind(dividend, self._quotients):
            return self.quotient(inner[0], poly.times(inner[1], divisor))
        # `i % (w * h) / w` is `i / w % h`.
        inner = _behind(dividend, self._remainders)
        if inner and (times := poly.quotient(inner[1], divisor)) and self.is_natural(times):
            return self.remainder(self.quotient(inner[0], divisor), times)
        # `i / w * w / w` is `i / w`.
        exact = poly.quotient(dividend, divisor) if any(divisor) else None
        return exact if exact and self.is_natural(exact) else None

    def bits(self, op: str, width: int, left: Polynomial, right: Polynomial) -> Polynomial | None:
        """`a | b` is `a + b - (a & b)`, and `a ^ b` takes that away once more."""
        value, mask = (left, right) if poly.as_number(left) is None else (right, left)
        bits = poly.as_number(mask)
        if not self.is_natural(value) or (bits is None and not self.is_natural(mask)):
            return None
        if bits is None:
            common = self._defined(
                ("&", key_of(value), key_of(mask)),
                [value, mask],
                True,
                lambda own: [poly.minus(value, own), poly.minus(mask, own)],
            )
        else:
            common = self._masked(value, bits, width)
        if op == "&":
            return common
        return poly.plus(poly.plus(value, mask), common, -1 if op == "|" else -2)

    def _masked(self, value: Polynomial, mask: int, width: int) -> Polynomial:
        """Add up, for each run of ones in the mask, the bits from its start less those past it."""
        total: Polynomial = {}
        for bit in range(width):
            if change := (mask >> bit & 1) - (mask << 1 >> bit & 1):
                above = self.quotient(value, poly.number(1 << bit))
                total = poly.plus(total, above, change << bit)
        is_low_bits = mask > 0 and not mask & mask + 1
        return self.remainder(value, poly.number(mask + 1)) if is_low_bits else total

    def choice(self, key: Hashable, cases: list[Case], is_natural: bool) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            return [Either([[*test, Zero(poly.minus(own, value))] for test, value in cases])]

        parts = [part for test, value in cases for part in (*test, value)]
        return self._defined(key, parts, is_natural, define)

    def _defined(
        self,
        key: Hashable,
        parts: Iterable[Constraint],
        is_natural: bool,
        define: Callable[[Polynomial], list[Constraint]],
    ) -> Polynomial:
        if key not in self._numbers:
            kind = (
                Kind.OF_POSITIONS
                if max(variables_in(parts), default=0) >= Kind.BLOCK
                else Kind.OF_SIZES
            )
            variable = self.variable(key, kind, (0 if is_natural else -HUGE, HUGE))
            self._definitions[variable] = define({(variable,): 1})
        return {(self._numbers[key],): 1}

    def variable(self, key: Hashable, kind: int, ends: tuple[int, int]) -> int:
        if key not in self._numbers:
            variable = self._numbers[key] = kind + len(self._numbers)
            self.ranges[variable], self._definitions[variable] = ends, []
        return self._numbers[key]

    def is_natural(self, polynomial: Polynomial) -> bool:
        return all(
            coefficient > 0 and all(self.ranges[variable][0] >= 0 for variable in monomial)
            for monomial, coefficient in polynomial.items()
        )

    def is_never_negative(self, polynomial: Polynomial) -> bool:
        return self.is_natural(polynomial) or poly.highest(_negated(polynomial), self.ranges) <= 0

    def _is_positive(self, divisor: Polynomial) -> bool:
        """A program that divides by a plain size takes it to be above zero."""
        own = poly.variables(divisor)
        is_plain = () in divisor or all(it < Kind.OF_SIZES or self.ranges[it][0] > 0 for it in own)
        return bool(divisor) and is_plain and self.is_natural(divisor)

    def rules_out(self, constraints: list[Constraint]) -> bool:
        return any(isinstance(it, dict) and poly.highest(it, self.ranges) < 0 for it in constraints)

    def is_a_bit(self, polynomial: Polynomial) -> bool:
        division = _behind(polynomial, self._remainders)
        return division is not None and poly.as_number(division[1]) == 2


def _behind(polynomial: Polynomial, divisions: dict[int, Division]) -> Division | None:
    match list(polynomial.items()):
        case [((variable,), 1)]:
            return divisions.get(variable)
    return None


def key_of(polynomial: Polynomial) -> Hashable:
    return frozenset(polynomial.items())


def _negated(polynomial: Polynomial) -> Polynomial:
    return poly.minus({}, polynomial)
