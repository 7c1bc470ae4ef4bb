"""Translating conditions into constraints on polynomials.

Whatever is no sum or product becomes a variable with a definition. So `i < n / 4` becomes
`q - i - 1 >= 0`, where `q` is defined by `n - 4q >= 0` and `4q + 3 - n >= 0`.

Nothing is taken to overflow, but an unsigned difference wraps as it does in C. What has no
translation is left free, so the constraints may allow more than the conditions do.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from cudalint.ir.types import BOOL, IntType
from cudalint.symbolic.solve import polynomials as poly
from cudalint.symbolic.solve.constraints import Constraint, Either, Zero
from cudalint.symbolic.solve.polynomials import Polynomial
from cudalint.symbolic.solve.query import Range
from cudalint.symbolic.solve.variables import HUGE, Case, Division, Kind, Variables, key_of
from cudalint.symbolic.terms.arithmetic import convert, limits
from cudalint.symbolic.terms.build import holds, is_wide, negate
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Box
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, COUNTER, PER_THREAD, THREAD, UNKNOWABLE, Term

_MAX_MONOMIALS = 48
_ROUNDINGS = ("ceil", "floor", "trunc")
_ONE = poly.number(1)


class Translator:
    """Translates terms, of which the scenario settles some. The `positive` ones are at least 1.

    A size with one of the `units` is that many times its variable. So under `n % 32 == 0`,
    `(n + 31) / 32` is the variable itself. Each of the `pitches` is one variable.
    """

    def __init__(
        self,
        scenario: Scenario,
        box: Box,
        positive: Collection[Term],
        units: Mapping[Term, int],
        pitches: Collection[Term] = (),
    ) -> None:
        self._scenario = scenario
        self._box = box
        self._positive = positive
        self._units = units
        self._pitches = pitches
        self.variables = Variables()
        self._sums: dict[Term, Polynomial] = {}
        self._conditions: dict[Term, list[Constraint]] = {}

    def all_of(self, conditions: Iterable[Term]) -> list[Constraint]:
        return [each for condition in conditions for each in self._condition(condition)]

    def variable_for(self, leaf: Term) -> int:
        kinds = ((BLOCK, Kind.BLOCK), (THREAD, Kind.THREAD), (COUNTER, Kind.COUNTER))
        kind = next((kind for trait, kind in kinds if leaf.traits & trait), Kind.SIZE)
        low, high = _limits(leaf)
        low, high = self._box.get(leaf) or (low if leaf.traits & UNKNOWABLE else 0, high)
        unit = self._units.get(leaf, 1)
        return self.variables.variable(leaf, kind, (-(-low // unit), high // unit))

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
        sides = self._sides(*term.args) if len(term.args) == 2 else None
        if sides is None:
            return []
        left, right = sides
        if term.op in ("<", "<="):
            return [poly.tightened(poly.minus(right, left, term.op == "<"))]
        if term.op == "!=":
            return [Either([[poly.minus(right, left, 1)], [poly.minus(left, right, 1)]])]
        return [Zero(poly.minus(left, right))] if term.op == "==" else []

    def _sides(self, left: Term, right: Term) -> tuple[Polynomial, Polynomial] | None:
        """Ex) `lane < threads / 32.f` compares `32 * lane` with `threads`."""
        if isinstance(left.type, IntType) and isinstance(right.type, IntType):
            return self._value(left), self._value(right)
        one, other = self._fraction(left), self._fraction(right)
        if not one or not other or any(one[1]) or any(other[1]):
            return None
        return poly.times(one[0], other[1]), poly.times(other[0], one[1])

    def _settled(self, term: Term) -> int | None:
        if term.traits & (PER_THREAD | UNKNOWABLE) and term not in self._scenario.chosen:
            return None
        return self._scenario.integer(term)

    def _value(self, term: Term) -> Polynomial:
        total, type = self._sum(term), term.type
        if not isinstance(type, IntType) or type.signed or self.variables.is_never_negative(total):
            return total
        wrapped = poly.plus(total, poly.number(1 << type.bits))
        cases: list[Case] = [([total], total), ([poly.minus({}, total, 1)], wrapped)]
        return self.variables.choice(("wrapped", key_of(total), type), cases, is_natural=True)

    def _sum(self, term: Term) -> Polynomial:
        """Return a term's value, but negative where an unsigned one has gone below zero."""
        if term not in self._sums:
            EFFORT.spent += 3
            value = self._settled(term)
            total = self._translate(term) if value is None else poly.number(value)
            is_unfit = total is None or len(total) > _MAX_MONOMIALS
            total = self._free(term) if total is None or is_unfit else total
            if term in self._positive and any(total):
                total = self.variables.at_least_one(total)
            elif term in self._pitches and len(total) > 1:
                total = self.variables.named(total, self.variables.is_natural(total))
            self._sums[term] = total
        return self._sums[term]

    def _translate(self, term: Term) -> Polynomial | None:
        op, args = term.op, term.args
        if op == "leaf":
            return {(self.variable_for(term),): self._units.get(term, 1)}
        if not isinstance(term.type, IntType):
            return None
        if term.type == BOOL:
            return self._selection(term, _ONE, {})
        if op in ("cast", "fit"):
            return self._conversion(term)
        if op in ("+", "-"):
            left, right = map(self._summand, args)
            if op == "-":
                return self.variables.difference(left, right)
            return self.variables.rejoined(poly.plus(left, right))
        if op == "*":
            return poly.times(self._sum(args[0]), self._sum(args[1]))
        if op == "select":
            return self._selection(args[0], self._summand(args[1]), self._summand(args[2]))
        if len(args) != 2:
            return None
        left, right = map(self._value, args)
        if op in ("<<", ">>"):
            power = self.variables.power_of_two(right)
            return poly.times(left, power) if op == "<<" else self.variables.floor(left, power)
        if op in ("min", "max"):
            return self.variables.extreme(op, left, right)
        if op in ("/", "%"):
            return (self.variables.quotient if op == "/" else self.variables.remainder)(left, right)
        width = 8 * term.type.size_bytes
        return self.variables.bits(op, width, left, right) if op in ("&", "|", "^") else None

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
        is_modular = not type.signed and self.variables.is_natural(value)
        return self.variables.remainder(value, poly.number(1 << type.bits)) if is_modular else None

    def _rounded(self, real: Term) -> Polynomial | None:
        """Translate `(int)ceil((float)n / 256)` and its kin, as if floats were exact."""
        real = _without_float_casts(real)
        fraction = self._fraction(real.args[0] if real.op in _ROUNDINGS else real)
        if fraction is None or fraction[1] == _ONE:
            return fraction and fraction[0]
        dividend, divisor = fraction
        padding = poly.minus(divisor, _ONE) if real.op == "ceil" else {}
        return self.variables.quotient(poly.plus(dividend, padding), divisor)

    def _fraction(self, real: Term) -> Division | None:
        real = _without_float_casts(real)
        if real.op != "/":
            whole = self._whole(real)
            return None if whole is None else (whole, _ONE)
        above, below = self._fraction(real.args[0]), self._whole(real.args[1])
        if above is None or not below or not self.variables.is_natural(below):
            return None
        return above[0], poly.times(above[1], below)

    def _whole(self, real: Term) -> Polynomial | None:
        real = _without_float_casts(real)
        if real.value is not None:
            return poly.number(int(real.value)) if float(real.value).is_integer() else None
        if real.op in _ROUNDINGS:
            return self._rounded(real)
        if real.op == "*":
            left, right = map(self._whole, real.args)
            return None if left is None or right is None else poly.times(left, right)
        return self._value(real.args[0]) if real.op == "cast" else None

    def _selection(self, test: Term, then: Polynomial, otherwise: Polynomial) -> Polynomial:
        if (value := self._settled(test)) is not None:
            return then if value else otherwise
        if bit := self._bit_unless(test):  # Ex) `t % 2 == 0 ? 0 : 4` is `4 * (t % 2)`.
            return poly.plus(then, poly.times(poly.minus(otherwise, then), bit))
        cases = [(self._condition(test), then), (self._condition(negate(test)), otherwise)]
        for (holds_there, _), other in zip(cases, (otherwise, then), strict=True):
            if self.variables.rules_out(holds_there):
                return other
        is_natural = self.variables.is_natural(then) and self.variables.is_natural(otherwise)
        return self.variables.choice((test, key_of(then), key_of(otherwise)), cases, is_natural)

    def _bit_unless(self, test: Term) -> Polynomial | None:
        """Return the position's bit that is 0 where a test holds, and otherwise 1."""
        if test.op != "==" or test.args[1].value != 0 or not test.traits & PER_THREAD:
            return None
        bit = self._sum(test.args[0])
        return bit if self.variables.is_a_bit(bit) else None

    def _free(self, term: Term) -> Polynomial:
        kind = Kind.OF_POSITIONS if term.traits & PER_THREAD else Kind.OF_SIZES
        return {(self.variables.variable(term, kind, _limits(term)),): 1}


def _limits(term: Term) -> Range:
    return limits(term.type) if isinstance(term.type, IntType) else (-HUGE, HUGE)


def _without_float_casts(real: Term) -> Term:
    while real.op == "cast" and not isinstance(real.args[0].type, IntType):
        real = real.args[0]
    return real
