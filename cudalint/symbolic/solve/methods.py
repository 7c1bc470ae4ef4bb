"""The solver's costly methods. Each is a function of its problem alone, so `recall` can keep it.

Whichever proposes values, they count only once they are evaluated with C's widths.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from cudalint.ir.types import IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.solve.boxes import lowest_point
from cudalint.symbolic.solve.elimination import is_contradictory
from cudalint.symbolic.solve.linearising import linearised, products_in
from cudalint.symbolic.solve.probes import Probes
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import (
    IMPOSSIBLE,
    NOT_SEARCHED,
    OUT_OF_BUDGET,
    POSSIBLE,
    Answer,
    Impossible,
    Method,
    Unknown,
    Witness,
)
from cudalint.symbolic.solve.translation import Translator
from cudalint.symbolic.solve.trials import has_no_point
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Box
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import PER_THREAD, ROUND, Term, subterms

if TYPE_CHECKING:
    from cudalint.symbolic.solve.smt import Formula, Session

_MAX_PRODUCTS = 64
_UNCONFIRMED = Unknown("its arithmetic is beyond what the solver models")


class Allowance(NamedTuple):
    """What one query may take: effort for three of its stages, and steps for each check by z3."""

    elimination: int
    probes: int
    shrinking: int
    z3_steps: int


class Attempt(NamedTuple):
    """One method, which for the probes may go on past witnesses that were `refused`."""

    method: Method
    allowance: Allowance
    refused: int = 0

    def make(self, problem: Problem, passing: dict[Term, int]) -> Answer:
        """`passing` holds values that the code's own checks have let through, and may gain more."""
        if self.method is Method.PROOF:
            has_proof = _eliminates(problem, self.allowance) or has_no_point(problem)
            return IMPOSSIBLE if has_proof else NOT_SEARCHED
        if self.method is Method.LINEAR:
            return IMPOSSIBLE if _has_linear_proof(problem, self.allowance) else NOT_SEARCHED
        if self.method is Method.Z3:
            return _Z3(problem, self.allowance).answer(passing)
        with EFFORT.at_most(self.allowance.probes):
            return next(islice(_probed(problem, passing), self.refused, None), NOT_SEARCHED)


def _translator(
    problem: Problem,
    known: Scenario,
    box: Box,
    units: Mapping[Term, int],
    pitches: Collection[Term] = (),
) -> Translator:
    # Ex) `threadIdx.y`, in a block of one row
    flat = {it: 0 for it in problem.positions if problem.query.ends[it].value == 1}
    known = known.choosing(flat) if flat else known
    return Translator(known, box, problem.positive(), units, pitches)


def _eliminates(problem: Problem, allowance: Allowance) -> bool:
    """Most proofs about threads need nothing of how the host came by its sizes."""
    conditions, box = problem.query.conditions, problem.box(problem.base)
    of_threads = tuple(each for each in problem.given if each.traits & PER_THREAD)
    is_about_threads = any(each.traits & PER_THREAD for each in conditions)
    translator = _translator(problem, problem.base, box, problem.units(), problem.pitches())
    made = translator.variables
    fault, earlier = translator.all_of(conditions), None
    for is_whole in (False, True) if is_about_threads else (True,):
        given = translator.all_of(problem.given if is_whole else of_threads)
        variables = made.needed_by(fault + given, of_sizes=is_whole)
        ranges = {it: made.ranges[it] for it in (*variables, *map(translator.variable_for, box))}
        given += made.of_quotients(variables, given)
        given = made.definitions_of(variables, of_sizes=is_whole) + given
        with EFFORT.at_most(allowance.elimination):
            if given != earlier and is_contradictory(fault, given, ranges):
                return True
        earlier = given
    return False


def _has_linear_proof(problem: Problem, allowance: Allowance) -> bool:
    """Unknown values are free here, where a search for a witness has to do without them."""
    translator = _translator(problem, problem.base, problem.box(problem.base), problem.units())
    made = translator.variables
    fault, facts = translator.all_of(problem.query.conditions), translator.all_of(problem.given)
    variables = made.needed_by(fault + facts)
    facts += made.of_quotients(variables, facts) + made.definitions_of(variables)
    products = products_in(fault + facts)
    if len(products) > _MAX_PRODUCTS or not (products or problem.unknowns):
        return False
    from cudalint.symbolic.solve.smt import Session

    linear = linearised(fault, facts, {it: made.ranges[it] for it in variables})
    return Session(allowance.z3_steps).refutes(linear)


def _probed(problem: Problem, passing: dict[Term, int]) -> Iterator[Answer]:
    for sizes in Probes(problem, passing) if problem.sizes else [problem.base]:
        point = lowest_point(problem.known_conditions, sizes, problem.box(sizes))
        is_proof = isinstance(point, Impossible) and not problem.sizes
        if is_proof or (isinstance(point, Witness) and problem.holds(point.scenario)):
            yield point


class _Z3:
    def __init__(self, problem: Problem, allowance: Allowance) -> None:
        self._problem = problem
        self._allowance = allowance

    def answer(self, passing: dict[Term, int]) -> Answer:
        problem = self._problem
        answer = self._model(problem.base, must_fit=False)
        if answer is _UNCONFIRMED:
            answer = self._model(problem.base, must_fit=True)
        if isinstance(answer, Unknown) and problem.sizes and problem.query.wants_witness:
            # With the sizes known, little is left that is not linear.
            for sizes in filter(None, Probes(problem, passing).near_usual()):
                if isinstance(found := self._model(sizes, must_fit=False), Witness):
                    return found
        return answer

    def _model(self, known: Scenario, must_fit: bool) -> Answer:
        problem = self._problem
        if EFFORT.is_used_up():
            return OUT_OF_BUDGET
        formula = self._formula(known, must_fit)
        if verdict := formula.check():
            return verdict
        if not problem.query.wants_witness:
            return POSSIBLE
        sizes = [size for size in problem.sizes if size not in known.chosen]
        wishes = {
            size: problem.query.usual.get(size, int(not size.traits & ROUND)) for size in sizes
        }
        with EFFORT.extra(self._allowance.shrinking):
            scenario = known.choosing(formula.settle([*sizes, *problem.positions], wishes))
        return Witness(scenario) if problem.holds(scenario) else _UNCONFIRMED

    def _formula(self, known: Scenario, must_fit: bool) -> Formula:
        from cudalint.symbolic.solve.smt import Formula

        problem, box = self._problem, self._problem.box(known)
        translator = _translator(problem, known, box, {})
        constraints = translator.all_of(problem.known_conditions)
        for part in subterms([*problem.known_conditions, *problem.query.shown]) if must_fit else ():
            is_narrow = isinstance(part.type, IntType) and 32 <= part.type.bits <= 64
            if is_narrow and part.op in ("+", "*", "<<", "cast"):
                constraints.append(translator.fitting(part))
        return Formula(self._session, translator, constraints, box)

    @cached_property
    def _session(self) -> Session:
        from cudalint.symbolic.solve.smt import Session

        return Session(self._allowance.z3_steps)
