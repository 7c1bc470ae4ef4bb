"""The only module that talks to z3. Importing it costs about as much as linting a small file.

z3 gets integers, not bit vectors, and a count of steps, never a clock. Its model is only a first
guess: each variable is then moved to its usual value or else lowered as far as it goes, so that
the witness is the same whichever model z3 came up with.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import z3

from cudalint.symbolic.solve.constraints import TYPE_BOUND, Constraint, Either, Zero, variables_in
from cudalint.symbolic.solve.polynomials import Polynomial
from cudalint.symbolic.solve.query import IMPOSSIBLE, Impossible, Range, Unknown
from cudalint.symbolic.solve.translation import Translator
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import Term

TOO_HARD = Unknown("its arithmetic is too hard for the solver", is_budget=True)

_EFFORT_PER_CHECK = 300
_EFFORT_PER_FORMULA = 500
_FOR_A_PROOF = 1.5  # times the steps, as lemmas take some to read


class Session:
    """What z3 decides within a limit depends on what it saw before, so each problem has one."""

    def __init__(self, steps_per_check: int) -> None:
        self._context = context = z3.Context()
        self._steps_per_check = steps_per_check
        self._steps_taken = 0
        self.variable = cache(lambda number: z3.Int(f"v{number}", context))

    def refutes(self, constraints: list[Constraint]) -> bool:
        EFFORT.spent += _EFFORT_PER_FORMULA
        variables = dict.fromkeys(variables_in(constraints))
        solver = self.solver(variables, [f"(assert {_all_of(constraints)})"], _FOR_A_PROOF)
        verdict = solver.check()
        self.charge(solver)
        return bool(verdict == z3.unsat)

    def solver(self, variables: Iterable[int], lines: list[str], share: float = 1) -> Any:
        solver = z3.SimpleSolver(ctx=self._context)
        solver.set("rlimit", int(self._steps_per_check * share), "arith.nl.nra", False)
        solver.from_string("\n".join([*(f"(declare-const v{it} Int)" for it in variables), *lines]))
        return solver

    def charge(self, solver: Any) -> None:
        statistics = solver.statistics()
        taken = statistics.get_key_value("rlimit count") if len(statistics) else self._steps_taken
        EFFORT.spent += _EFFORT_PER_CHECK + taken - self._steps_taken
        self._steps_taken = taken


class Formula:
    def __init__(
        self,
        session: Session,
        translator: Translator,
        constraints: Sequence[Constraint],
        box: Mapping[Term, Range],
    ) -> None:
        EFFORT.spent += _EFFORT_PER_FORMULA
        self._session = session
        self._box = box
        self._numbers = {leaf: translator.variable_for(leaf) for leaf in box}
        made = translator.variables
        ranges = {it: made.ranges[it] for it in made.needed_by(constraints)}
        ranges |= {self._numbers[leaf]: ends for leaf, ends in box.items()}
        lines = []
        for variable, (low, high) in ranges.items():
            # Bounds that only restate a type slow nonlinear arithmetic down.
            lines += [f"(assert (<= {_number(low)} v{variable}))"] * (low > -TYPE_BOUND)
            lines += [f"(assert (<= v{variable} {_number(high)}))"] * (high <= TYPE_BOUND)
            lines.append(f"(assert {_all_of(made.definitions_of([variable]))})")
        lines.append(f"(assert {_all_of(constraints)})")
        self._solver = session.solver(ranges, lines)
        self._model: dict[Term, int] = {}

    def check(self) -> Impossible | Unknown | None:
        """Return None if the constraints can be met."""
        verdict = self._solver.check()
        self._session.charge(self._solver)
        if verdict != z3.sat:
            return IMPOSSIBLE if verdict == z3.unsat else TOO_HARD
        model = self._solver.model()
        self._model = {it: model.eval(self._variable(it), True).as_long() for it in self._box}
        return None

    def settle(self, leaves: Iterable[Term], wishes: Mapping[Term, int]) -> dict[Term, int]:
        """Give each leaf in turn the value wished for, or else its least."""
        values = {}
        for leaf in leaves:
            low, wish = self._box[leaf][0], wishes.get(leaf)
            if wish is None or not self._allows(leaf, wish, wish):
                low = max(low, 1) if wish and self._allows(leaf, 1, None) else low
                self._lower(leaf, low)
            values[leaf] = self._model[leaf]
            self._solver.add(self._variable(leaf) == values[leaf])
        return values

    def _lower(self, leaf: Term, least: int) -> None:
        """Gallop up from the least value, since small ones are the rule, and then halve."""
        low, reach = least, 0
        while low < self._model[leaf] and not EFFORT.is_used_up():
            high = min(low + reach, (low + self._model[leaf]) // 2)
            if not self._allows(leaf, low, high):
                low, reach = high + 1, reach * 16 + 15

    def _allows(self, leaf: Term, low: int, high: int | None) -> bool:
        """Say whether a leaf can lie in a range, and if so take a model in which it does."""
        if low <= self._model[leaf] and (high is None or self._model[leaf] <= high):
            return True
        variable = self._variable(leaf)
        self._solver.push()
        self._solver.add(low <= variable, *([] if high is None else [variable <= high]))
        verdict = self.check()
        self._solver.pop()
        return verdict is None

    def _variable(self, leaf: Term) -> Any:
        return self._session.variable(self._numbers[leaf])


def _all_of(constraints: Iterable[Constraint]) -> str:
    return f"(and true {' '.join(map(_constraint, constraints))})"


def _constraint(constraint: Constraint) -> str:
    if isinstance(constraint, Either):
        return f"(or false {' '.join(map(_all_of, constraint.cases))})"
    if isinstance(constraint, Zero):
        return f"(= {_sum(constraint.polynomial)} 0)"
    return f"(>= {_sum(constraint)} 0)"


def _sum(polynomial: Polynomial) -> str:
    products = (
        f"(* {_number(coefficient)} {' '.join(f'v{variable}' for variable in monomial)})"
        for monomial, coefficient in polynomial.items()
    )
    return f"(+ 0 {' '.join(products)})"


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"
