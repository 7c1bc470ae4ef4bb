"""Translating conditions into constraints on polynomials.

Whatever is no sum or product becomes a variable with a definition. So `i < n / 4` becomes
`q - i - 1 >= 0`, where `q` is defined by `n - 4q >= 0` and `4q + 3 - n >= 0`.

Nothing is taken to overflow, but an unsigned difference wraps as it does in C. What has no
translation is left free, so the constraints may allow more than the conditions do.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable

from cudalint.ir.types import BOOL, IntType
from cudalint.symbolic.solve import polynomials as poly
from cudalint.symbolic.solve.constraints import Constraint, Either, Zero, variables_in
from cudalint.symbolic.solve.polynomials import Polynomial
from cudalint.symbolic.terms.arithmetic import convert, limits
from cudalint.symbolic.terms.build import holds, is_wide, negate
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, COUNTER, PER_THREAD, THREAD, UNKNOWABLE, Term

_HUGE = 2**128
_MAX_MONOMIALS = 48
_MAX_SHIFT = 31
# Variables are numbered by kind, and those with the highest numbers are eliminated first.
_SIZE, _OF_SIZES, _BLOCK, _THREAD, _COUNTER, _OF_POSITIONS = range(0, 6_000_000, 1_000_000)
_ONE = poly.number(1)

Case = tuple[list[Constraint], Polynomial]  # a test, and the value where it holds
Division = tuple[Polynomial, Polynomial]  # a dividend and its divisor


class Translator:
    """Translates terms, of which the scenario settles some. The `positive` ones are at least 1."""

    def __init__(self, scenario: Scenario, positive: Collection[Term] = ()) -> None:
        self._scenario = scenario
        self._positive = positive
        self.ranges: dict[int, tuple[int, int]] = {}
        self._definitions: dict[int, list[Constraint]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._quotients: dict[int, Division] = {}
        self._remainders: dict[int, Division] = {}
        self._sums: dict[Term, Polynomial] = {}
        self._conditions: dict[Term, list[Constraint]] = {}

    def all_of(self, conditions: Iterable[Term]) -> list[Constraint]:
        return [each for condition in conditions for each in self._condition(condition)]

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
        least = _SIZE if of_sizes else _OF_POSITIONS
        return [
            it for variable in variables if variable >= least for it in self._definitions[variable]
        ]

    def variable_for(self, leaf: Term) -> int:
        kinds = ((BLOCK, _BLOCK), (THREAD, _THREAD), (COUNTER, _COUNTER))
        kind = next((kind for trait, kind in kinds if leaf.traits & trait), _SIZE)
        low, high = limits(leaf.type) if isinstance(leaf.type, IntType) else (-_HUGE, _HUGE)
        return self._variable(leaf, kind, (low if leaf.traits & UNKNOWABLE else 0, high))

    def fitting(self, term: Term) -> Polynomial:
        """Return the constraint that an operation stays within its type."""
        assert isinstance(term.type, IntType)
        return poly.minus(poly.number(limits(term.type)[1]), self._sum(term))

    def _condition(self, term: Term) -> list[Constraint]:
        if term not in self._conditions:
            self._conditions[term] = self._translate_condition(term)
        return self._conditions[term]

    def _translate_condition(self, term: Term) -> list[Constraint]:
        if (value := self._settled(term)) is not None:
            return [] if value else [poly.number(-1)]
        if term.op == "and":
            return self.all_of(term.args)
        if term.op == "or":
            return [Either([self._condition(arg) for arg in term.args])]
        if term.op == "leaf":
            return [poly.minus(self._value(term), _ONE)]
        if term.op == "not" and term.args[0].op == "leaf":
            return [Zero(self._value(term.args[0]))]
        if len(term.args) != 2 or not all(isinstance(arg.type, IntType) for arg in term.args):
            return []
        left, right = map(self._value, term.args)
        if term.op in ("<", "<="):
            return [poly.tightened(poly.minus(right, left, term.op == "<"))]
        if term.op == "!=":
            return [Either([[poly.minus(right, left, 1)], [poly.minus(left, right, 1)]])]
        return [Zero(poly.minus(left, right))] if term.op == "==" else []

    def _settled(self, term: Term) -> int | None:
        if term.traits & (PER_THREAD | UNKNOWABLE) and term not in self._scenario.chosen:
            return None
        return self._scenario.integer(term)

    def _value(self, term: Term) -> Polynomial:
        total, type = self._sum(term), term.type
        if not isinstance(type, IntType) or type.signed or self._is_never_negative(total):
            return total
        wrapped = poly.plus(total, poly.number(1 << type.bits))
        cases: list[Case] = [([total], total), ([poly.minus({}, total, 1)], wrapped)]
        return self._choice(("wrapped", _key(total), type), cases, is_natural=True)

    def _sum(self, term: Term) -> Polynomial:
        """Return a term's value, but negative where an unsigned one has gone below zero."""
        if term not in self._sums:
            EFFORT.spent += 3
            value = self._settled(term)
            total = self._translate(term) if value is None else poly.number(value)
            is_unfit = total is None or len(total) > _MAX_MONOMIALS
            total = self._free(term) if total is None or is_unfit else total
            if term in self._positive and any(total):
                total = self._at_least_one(total)
            self._sums[term] = total
        return self._sums[term]

    def _at_least_one(self, size: Polynomial) -> Polynomial:
        """Ex) `(width - 3) / stride + 1` is one variable, so that products with it stay short."""
        if len(size) > 1 or not self._is_natural(size):
            whole = size
            size = self._defined(
                ("size", _key(whole)), [whole], True, lambda own: [Zero(poly.minus(own, whole))]
            )
        for variable in poly.variables(size):
            self.ranges[variable] = max(self.ranges[variable][0], 1), self.ranges[variable][1]
        return size

    def _rejoined(self, total: Polynomial) -> Polynomial:
        """Ex) `i / w * w + i % w` is `i`, and so on for an index with more digits."""
        for variable in sorted(self._remainders.keys() & poly.variables(total), reverse=True):
            dividend, divisor = self._remainders[variable]
            whole = poly.times(divisor, self._quotient(dividend, divisor))
            joined = poly.replaced(total, variable, poly.minus(dividend, whole))
            quotient = poly.last_variable(whole)
            if quotient in poly.variables(total) - poly.variables(joined):
                return self._rejoined(joined)
        return total

    def _translate(self, term: Term) -> Polynomial | None:
        op, args = term.op, term.args
        if op == "leaf":
            return {(self.variable_for(term),): 1}
        if not isinstance(term.type, IntType):
            return None
        if term.type == BOOL:
            return self._selection(term, _ONE, {})
        if op in ("cast", "fit"):
            return self._conversion(term)
        if op in ("+", "-"):
            left, right = map(self._summand, args)
            if op == "-":
                return self._difference(left, right)
            total = poly.plus(left, right)
            return self._rejoined(total) if self._remainders else total
        if op == "*":
            return poly.times(self._sum(args[0]), self._sum(args[1]))
        if op == "select":
            return self._selection(args[0], self._summand(args[1]), self._summand(args[2]))
        if len(args) != 2:
            return None
        left, right = map(self._value, args)
        if op in ("<<", ">>"):
            power = self._power_of_two(right)
            return poly.times(left, power) if op == "<<" else self._floor(left, power)
        if op in ("min", "max"):
            return self._extreme(op, left, right)
        if op in ("/", "%"):
            return (self._quotient if op == "/" else self._remainder)(left, right)
        return self._bits(term, left, right) if op in ("&", "|", "^") else None

    def _difference(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """`i - i / w * w` is `i % w`, and `i - i % w` is `i / w * w`."""
        last = poly.last_variable(right)
        if (division := self._quotients.get(last)) and left == division[0]:
            is_whole = right == poly.times(division[1], {(last,): 1})
            return self._remainder(*division) if is_whole else poly.minus(left, right)
        if (division := _behind(right, self._remainders)) and left == division[0]:
            return poly.times(division[1], self._quotient(*division))
        return poly.minus(left, right)

    def _summand(self, term: Term) -> Polynomial:
        """`i + -1` counts down even if `i` is unsigned."""
        if term.integer is None or not isinstance(term.type, IntType):
            return self._sum(term)
        return poly.number(int(convert(term.integer, IntType(term.type.bits, True)) or 0))

    def _conversion(self, term: Term) -> Polynomial | None:
        inner, type = term.args[0], term.type
        assert isinstance(type, IntType)
        if not isinstance(inner.type, IntType):
            return self._rounded(inner)
        if term.op == "fit" or (is_wide(type) and type.bits <= inner.type.bits):
            return self._sum(inner)
        value = self._value(inner)
        if is_wide(type) or holds(type, inner.type):
            return value
        is_modular = not type.signed and self._is_natural(value)
        return self._remainder(value, poly.number(1 << type.bits)) if is_modular else None

    def _rounded(self, real: Term) -> Polynomial | None:
        """Translate `(int)ceil((float)n / 256)` and its kin, as if floats were exact."""
        real = _without_float_casts(real)
        rounding = real.op if real.op in ("ceil", "floor", "trunc") else "trunc"
        real = _without_float_casts(real.args[0]) if real.op == rounding else real
        sides = [self._whole(each) for each in (real.args if real.op == "/" else [real])]
        if sides[0] is None or len(sides) == 1 or sides[1] is None:
            return sides[0] if len(sides) == 1 else None
        padding = poly.minus(sides[1], _ONE) if rounding == "ceil" else {}
        return self._quotient(poly.plus(sides[0], padding), sides[1])

    def _whole(self, real: Term) -> Polynomial | None:
        real = _without_float_casts(real)
        if real.value is not None:
            return poly.number(int(real.value)) if real.value == int(real.value) else None
        return self._value(real.args[0]) if real.op == "cast" else None

    def _selection(self, test: Term, then: Polynomial, otherwise: Polynomial) -> Polynomial:
        if (value := self._settled(test)) is not None:
            return then if value else otherwise
        if bit := self._bit_unless(test):  # Ex) `t % 2 == 0 ? 0 : 4` is `4 * (t % 2)`.
            return poly.plus(then, poly.times(poly.minus(otherwise, then), bit))
        cases = [(self._condition(test), then), (self._condition(negate(test)), otherwise)]
        is_natural = self._is_natural(then) and self._is_natural(otherwise)
        return self._choice((test, _key(then), _key(otherwise)), cases, is_natural)

    def _bit_unless(self, test: Term) -> Polynomial | None:
        """Return the position's bit that is 0 where a test holds, and otherwise 1."""
        if test.op != "==" or test.args[1].value != 0 or not test.traits & PER_THREAD:
            return None
        bit = self._sum(test.args[0])
        division = _behind(bit, self._remainders)
        return bit if division and poly.as_number(division[1]) == 2 else None

    def _extreme(self, op: str, left: Polynomial, right: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            gaps = [poly.minus(it, own) if op == "min" else poly.minus(own, it) for it in sides]
            return [*gaps, Either([[Zero(gap)] for gap in gaps])]

        sides = (left, right)
        for lesser, greater in (sides, sides[::-1]):  # Ex) `max(n, 0)` rounds
            if self._is_natural(poly.minus(greater, lesser)):
                return lesser if op == "min" else greater
        is_natural = (all if op == "min" else any)(map(self._is_natural, sides))
        return self._defined((op, frozenset(map(_key, sides))), sides, is_natural, define)

    def _power_of_two(self, exponent: Polynomial) -> Polynomial:
        if (shift := poly.as_number(exponent)) is not None and 0 <= shift < 64:
            return poly.number(1 << shift)
        cases: list[Case] = [
            ([Zero(poly.minus(exponent, {}, shift))], poly.number(1 << shift))
            for shift in range(_MAX_SHIFT + 1)
        ]
        return self._choice(("power", _key(exponent)), cases, is_natural=True)

    def _floor(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        """A shift rounds down, where a division rounds toward zero."""

        def define(own: Polynomial) -> list[Constraint]:
            rest = poly.minus(dividend, poly.times(divisor, own))
            return [rest, poly.minus(divisor, rest, 1)]

        if self._is_natural(dividend):
            return self._quotient(dividend, divisor)
        parts = (dividend, divisor)
        return self._defined((">>", *map(_key, parts)), parts, False, define)

    def _remainder(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            exact: list[Constraint] = [Zero(poly.minus(own, rest)), poly.minus(divisor, own, 1)]
            return exact if self._is_positive(divisor) else [Either([exact, [_negated(divisor)]])]

        rest = poly.minus(dividend, poly.times(divisor, self._quotient(dividend, divisor)))
        if not self._is_natural(dividend) or not self._is_natural(divisor) or not any(rest):
            return rest
        result = self._defined(("%", _key(rest)), [rest], True, define)
        self._remainders.setdefault(poly.last_variable(result), (dividend, divisor))
        return result

    def _quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        def define(own: Polynomial) -> list[Constraint]:
            rest = poly.minus(dividend, poly.times(divisor, own))
            down: list[Constraint] = [rest, poly.minus(divisor, rest, 1)]
            if is_natural and self._is_positive(divisor):
                return down
            up = [poly.minus({}, rest), poly.minus(poly.plus(divisor, rest), _ONE)]
            cases: list[list[Constraint]] = [[dividend, *down], [poly.minus({}, dividend, 1), *up]]
            cases = [down] if is_natural else cases
            return [Either(cases if self._is_positive(divisor) else [*cases, [_negated(divisor)]])]

        rounds_up = self._is_natural(poly.minus(dividend, divisor, -1))
        is_natural = self._is_natural(dividend) or (rounds_up and self._is_natural(divisor))
        unit = poly.as_number(divisor)
        if is_natural and unit and unit > 0:
            whole = {monomial: it // unit for monomial, it in dividend.items() if not it % unit}
            rest = poly.plus(dividend, whole, -unit)
            if whole or not any(rest):
                is_settled = not any(rest)
                part = poly.number(rest.get((), 0) // unit) if is_settled else None
                return poly.plus(whole, self._quotient(rest, divisor) if part is None else part)
        if self._is_positive(divisor) and (simpler := self._simpler_quotient(dividend, divisor)):
            return simpler
        is_natural_result = is_natural and self._is_natural(divisor)
        key = ("/", _key(dividend), _key(divisor))
        result = self._defined(key, [dividend, divisor], is_natural_result, define)
        if is_natural_result:
            self._quotients[self._numbers[key]] = dividend, divisor
        elif self._is_natural(poly.plus(dividend, _ONE)) and self._is_positive(divisor):
            self.ranges[self._numbers[key]] = (-1, _HUGE)  # Ex) `(n - 1) / 256 + 1`
        return result

    def _simpler_quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
        # `i / w / h` is `i / (w * h)`.
        if inner := _behind(dividend, self._quotients):
            return self._quotient(inner[0], poly.times(inner[1], divisor))
        # `i % (w * h) / w` is `i / w % h`.
        inner = _behind(dividend, self._remainders)
        if inner and (times := poly.quotient(inner[1], divisor)) and self._is_natural(times):
            return self._remainder(self._quotient(inner[0], divisor), times)
        # `i / w * w / w` is `i / w`.
        exact = poly.quotient(dividend, divisor) if any(divisor) else None
        return exact if exact and self._is_natural(exact) else None

    def _bits(self, term: Term, left: Polynomial, right: Polynomial) -> Polynomial | None:
        """`a | b` is `a + b - (a & b)`, and `a ^ b` takes that away once more."""
        value, mask = (left, right) if poly.as_number(left) is None else (right, left)
        bits = poly.as_number(mask)
        if not self._is_natural(value) or (bits is None and not self._is_natural(mask)):
            return None
        if bits is None:
            common = self._defined(
                ("&", _key(value), _key(mask)),
                [value, mask],
                True,
                lambda own: [poly.minus(value, own), poly.minus(mask, own)],
            )
        else:
            common = self._masked(value, bits, 8 * term.type.size_bytes)
        if term.op == "&":
            return common
        return poly.plus(poly.plus(value, mask), common, -1 if term.op == "|" else -2)

    def _masked(self, value: Polynomial, mask: int, width: int) -> Polynomial:
        """Add up, for each run of ones in the mask, the bits from its start less those past it."""
        total: Polynomial = {}
        for bit in range(width):
            if change := (mask >> bit & 1) - (mask << 1 >> bit & 1):
                above = self._quotient(value, poly.number(1 << bit))
                total = poly.plus(total, above, change << bit)
        is_low_bits = mask > 0 and not mask & mask + 1
        return self._remainder(value, poly.number(mask + 1)) if is_low_bits else total

    def _choice(self, key: Hashable, cases: list[Case], is_natural: bool) -> Polynomial:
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
            kind = _OF_POSITIONS if max(variables_in(parts), default=0) >= _BLOCK else _OF_SIZES
            variable = self._variable(key, kind, (0 if is_natural else -_HUGE, _HUGE))
            self._definitions[variable] = define({(variable,): 1})
        return {(self._numbers[key],): 1}

    def _free(self, term: Term) -> Polynomial:
        ends = limits(term.type) if isinstance(term.type, IntType) else (-_HUGE, _HUGE)
        kind = _OF_POSITIONS if term.traits & PER_THREAD else _OF_SIZES
        return {(self._variable(term, kind, ends),): 1}

    def _variable(self, key: Hashable, kind: int, ends: tuple[int, int]) -> int:
        if key not in self._numbers:
            variable = self._numbers[key] = kind + len(self._numbers)
            self.ranges[variable], self._definitions[variable] = ends, []
        return self._numbers[key]

    def _is_natural(self, polynomial: Polynomial) -> bool:
        return all(
            coefficient > 0 and all(self.ranges[variable][0] >= 0 for variable in monomial)
            for monomial, coefficient in polynomial.items()
        )

    def _is_never_negative(self, polynomial: Polynomial) -> bool:
        return self._is_natural(polynomial) or poly.highest(_negated(polynomial), self.ranges) <= 0

    def _is_positive(self, divisor: Polynomial) -> bool:
        """A program that divides by a plain size takes it to be above zero."""
        own = poly.variables(divisor)
        is_plain = () in divisor or all(it < _OF_SIZES or self.ranges[it][0] > 0 for it in own)
        return bool(divisor) and is_plain and self._is_natural(divisor)


def _behind(polynomial: Polynomial, divisions: dict[int, Division]) -> Division | None:
    match list(polynomial.items()):
        case [((variable,), 1)]:
            return divisions.get(variable)
    return None


def _key(polynomial: Polynomial) -> Hashable:
    return frozenset(polynomial.items())


def _negated(polynomial: Polynomial) -> Polynomial:
    return poly.minus({}, polynomial)


def _without_float_casts(real: Term) -> Term:
    while real.op == "cast" and not isinstance(real.args[0].type, IntType):
        real = real.args[0]
    return real
