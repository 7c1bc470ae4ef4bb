"""A size as a formula of the inputs.

    (unsigned)((n + 256 - 1) / 256)     is written     ceil(n / 256)

Conversions that keep the value are left out. What could not be followed is a question mark.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cudalint.analysis.program.launch import inputs_of
from cudalint.analysis.program.view import View
from cudalint.findings import SAME_SIZES, Finding
from cudalint.ir.naming import is_phrase
from cudalint.ir.types import IntType
from cudalint.symbolic.terms.build import add, subtract
from cudalint.symbolic.terms.linear import products, summands
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import INPUT, ONE, TARGET, Term

UNKNOWN = "?"

_MAX_CHARACTERS = 120
_MAX_DEPTH = 12
# How tightly each operator binds. A choice binds least, and a name or a call most.
_CHOICE, _SUM, _PRODUCT, _ATOM = 0, 6, 7, 8
_BINDING = {
    **{"or": 1, "and": 2, "|": 3, "^": 3, "&": 3, "==": 4, "!=": 4, "<": 4, "<=": 4},
    **{"<<": 5, ">>": 5, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "%": _PRODUCT},
}
_OF_BITS = ("<<", ">>", "&", "|", "^")
_SPELLINGS = {"cast": "int", "or": "||", "and": "&&"}

_Written = tuple[str, int]


def formula(term: Term, scenario: Scenario) -> str:
    """What has a value in the scenario is written as that. A very long formula is `UNKNOWN`."""
    text = _Writer(scenario).operand(term, _CHOICE, 0)
    return text if len(text) <= _MAX_CHARACTERS else UNKNOWN


def of_sizes(finding: Finding, view: View, sizes: Sequence[Term]) -> Finding:
    """Give a finding for its cause the grid or block that a function makes of its inputs."""
    written = ", ".join(formula(it, view.base) for it in sizes)
    if UNKNOWN in written or not inputs_of(sizes):
        return finding
    functions = (it.name for it in view.launch.event.running[-1:])
    return replace(finding, cause=" ".join([SAME_SIZES, written, *functions]))


class _Writer:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._done: dict[Term, _Written] = {}

    def operand(self, term: Term, binding: int, depth: int) -> str:
        if term not in self._done:
            text, own = self._written(term, depth + 1) if depth < _MAX_DEPTH else (UNKNOWN, _ATOM)
            self._done[term] = (text, own) if len(text) <= _MAX_CHARACTERS else (UNKNOWN, _ATOM)
        text, own = self._done[term]
        return text if own >= binding else f"({text})"

    def _written(self, term: Term, depth: int) -> _Written:
        term = _bare(term)
        op, args = term.op, term.args
        if (value := self._scenario.value(term)) is not None:
            return f"{value:g}" if isinstance(value, float) else str(value), _ATOM
        if op == "leaf":
            is_named = term.traits & (INPUT | TARGET) and not is_phrase(term.name)
            is_sum = " - " in term.name
            return (term.name, _SUM if is_sum else _ATOM) if is_named else (UNKNOWN, _ATOM)
        if op == "select":
            return self._choice(term, depth)
        if op == "/" and (rounded := self._rounded_up(term, depth)):
            return rounded, _ATOM
        if op == "not":
            return f"!{self.operand(args[0], _ATOM, depth)}", _ATOM
        if op not in _BINDING:
            listed = ", ".join(self.operand(it, _CHOICE, depth) for it in args)
            return f"{_SPELLINGS.get(op, op)}({listed})", _ATOM
        binding = _BINDING[op]
        is_chain = op in ("+", "*") and _bare(args[1]).op == op
        # Few readers know how shifts and masks bind.
        left, right = (_ATOM, _ATOM) if op in _OF_BITS else (binding, binding + (not is_chain))
        parts = [self.operand(it, right if at else left, depth) for at, it in enumerate(args)]
        if set(parts) == {UNKNOWN}:
            return UNKNOWN, _ATOM
        return f" {_SPELLINGS.get(op, op)} ".join(parts), binding

    def _choice(self, term: Term, depth: int) -> _Written:
        test, then, otherwise = term.args
        if (holds := self._scenario.value(test)) is not None:
            return self._written(then if holds else otherwise, depth)
        condition, first, second = (self.operand(it, _CHOICE + 1, depth) for it in term.args)
        if UNKNOWN in condition:
            return f"{first} or {second}", _CHOICE
        return f"{first} if {condition} else {second}", _CHOICE

    def _rounded_up(self, division: Term, depth: int) -> str | None:
        """Ex) `(n + 255) / 256` and `(n + threads - 1) / threads`"""
        numerator, unit = division.args
        for part, sign in summands(numerator) if isinstance(division.type, IntType) else ():
            if sign > 0 and products(add(part, subtract(unit, ONE))) == products(numerator):
                top = self.operand(part, _PRODUCT, depth)
                return f"ceil({top} / {self.operand(unit, _ATOM, depth)})"
        return None


def _bare(term: Term) -> Term:
    while term.op in ("cast", "fit") and not _drops_a_fraction(term):
        term = term.args[0]
    return term


def _drops_a_fraction(cast: Term) -> bool:
    source = cast.args[0]
    is_whole = isinstance(source.type, IntType) or source.op in ("ceil", "floor", "round", "trunc")
    return isinstance(cast.type, IntType) and not is_whole
