"""The one door to solving: `Solver.find` answers with a witness, a proof or a reason.

The methods are tried from the cheapest up:

1. intervals, and then elimination, may prove that there is no witness;
2. probes try usual sizes, and halve boxes to find a thread for them;
3. z3 gets what is left.

Whichever method proposes values, they count only once they are evaluated with C's widths.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from cudalint.ir.types import IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.solve.boxes import lowest_point
from cudalint.symbolic.solve.constraints import Translator
from cudalint.symbolic.solve.elimination import is_contradictory
from cudalint.symbolic.solve.probes import Probes
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import (
    IMPOSSIBLE,
    NOT_SEARCHED,
    OUT_OF_BUDGET,
    Answer,
    Impossible,
    Method,
    Query,
    Range,
    Unknown,
    Witness,
    depends_on,
)
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    CHOSEN,
    DATA,
    FALSE,
    PER_THREAD,
    ROUND,
    TARGET,
    UNKNOWABLE,
    Term,
    leaves,
    leaves_with,
    subterms,
)

if TYPE_CHECKING:
    from cudalint.symbolic.solve.smt import Formula, Session

_UNCONFIRMED = Unknown("its arithmetic is beyond what the solver models")
_POSSIBLE = Unknown("no proof rules it out")
_EFFORT_PER_QUERY = 40
_MAX_OBJECTIONS = 3


class Allowance(NamedTuple):
    """What one query may take: effort for three of its stages, and steps for each check by z3."""

    elimination: int
    probes: int
    shrinking: int
    z3_steps: int


class Memory(NamedTuple):
    """Whether each problem has a proof, and the sizes that lead along each path on the host.

    `checks` has the sizes that pass a group of the host's checks, and holds on any GPU.
    """

    proofs: dict[Hashable, bool]
    examples: dict[Hashable, Answer]
    checks: dict[Path, Answer]


class Solver:
    """`base` answers for the GPU, and `stated` holds the user's ranges for inputs, by name.

    Solvers with the same of both may share a `memory`, as instantiations of a template ask alike.
    """

    def __init__(
        self,
        base: Scenario,
        stated: Mapping[str, Range],
        allowance: Allowance,
        memory: Memory | None = None,
    ) -> None:
        self._base = base
        self._stated = stated
        self._allowance = allowance
        self._translators: dict[Hashable, Translator] = {}
        self._answers: dict[Hashable, Answer] = {}
        self._proofs, self._examples, self._checks = memory or Memory({}, {}, {})
        self._passing: dict[Term, int] = {}  # values that the code's own checks have let through
        self._beyond_intervals: set[Hashable] = set()

    def find(self, query: Query) -> Answer:
        if FALSE in query.conditions or FALSE in query.given:
            return IMPOSSIBLE
        key = tuple(tuple(it.items()) if isinstance(it, Mapping) else it for it in query)
        is_a_path = not query.conditions and not query.objection
        if is_a_path and key in self._examples:
            return self._examples[key]
        if key not in self._answers:
            EFFORT.spent += _EFFORT_PER_QUERY
            answer = self._answer(self.problem(query))
            if answer is OUT_OF_BUDGET:
                return answer  # it may be asked again with a budget of its own
            self._answers[key] = answer
            if is_a_path and not (isinstance(answer, Unknown) and answer.is_budget):
                self._examples[key] = answer
        return self._answers[key]

    def problem(self, query: Query) -> Problem:
        return Problem(query, self._base, self._stated)

    def _answer(self, problem: Problem) -> Answer:
        query = problem.query
        if self._is_refuted(problem):
            return IMPOSSIBLE
        if EFFORT.is_used_up():
            return OUT_OF_BUDGET
        answer = self._search(problem) if Method.PROBES in query.methods else NOT_SEARCHED
        if not isinstance(answer, Witness):
            return answer
        return self._completed(problem, answer) if query.wants_witness else _POSSIBLE

    def _is_refuted(self, problem: Problem) -> bool:
        """A proof needs only the conditions that bear on the fault, which many launches share."""
        key, may_eliminate = problem.key(), Method.PROOF in problem.query.methods
        if key in self._proofs:
            return self._proofs[key]
        box = problem.box(problem.base)
        is_refuted = key not in self._beyond_intervals and (
            any(low > high for low, high in box.values())
            or Bounds(problem.base, box).assume((*problem.given, *problem.query.conditions))
            is False
        )
        self._beyond_intervals.add(key)
        if not is_refuted and may_eliminate and not EFFORT.is_used_up():
            is_open = (problem.sizes or problem.positions) and not _is_up_to_an_unknown(problem)
            is_refuted = bool(is_open) and self._eliminates(problem, box)
        if is_refuted or (may_eliminate and not EFFORT.is_used_up()):
            self._proofs[key] = is_refuted
        return is_refuted

    def _eliminates(self, problem: Problem, box: Mapping[Term, Range]) -> bool:
        """Most proofs about threads need nothing of how the host came by its sizes."""
        conditions = problem.query.conditions
        of_threads = tuple(each for each in problem.given if each.traits & PER_THREAD)
        is_about_threads = any(each.traits & PER_THREAD for each in conditions)
        translator = self._translator(problem, problem.base)
        fault = translator.all_of(conditions)
        for is_whole in (False, True) if is_about_threads else (True,):
            given = translator.all_of(problem.given if is_whole else of_threads)
            variables = translator.needed_by(fault + given, of_sizes=is_whole)
            ranges = {variable: translator.ranges[variable] for variable in variables}
            ranges |= {translator.variable_for(leaf): ends for leaf, ends in box.items()}
            given += translator.of_quotients(variables, given)
            given = translator.definitions_of(variables, of_sizes=is_whole) + given
            with EFFORT.at_most(self._allowance.elimination):
                if is_contradictory(fault, given, ranges):
                    return True
        return False

    def _translator(self, problem: Problem, known: Scenario) -> Translator:
        positive = problem.positive()
        # Ex) `threadIdx.y`, in a block of one row
        flat = {it: 0 for it, end in problem.query.ends.items() if end.value == 1}
        if known is not self._base:
            return Translator(known.choosing(flat), positive)
        if (key := (positive, *flat)) not in self._translators:
            self._translators[key] = Translator(known.choosing(flat), positive)
        return self._translators[key]

    def _search(self, problem: Problem) -> Answer:
        query = problem.query
        conditions = problem.known((*problem.given, *query.conditions))
        doubt = _doubt(problem)
        if doubt and (FALSE in conditions or _is_shown_unknown(problem)):
            return doubt
        answer = self._probe(problem, conditions)
        if answer is None:
            answer = (
                self._ask_z3(problem, conditions) if Method.Z3 in query.methods else NOT_SEARCHED
            )
        return doubt if doubt and isinstance(answer, Impossible) else answer

    def _probe(self, problem: Problem, conditions: Path) -> Answer | None:
        objections = []
        with EFFORT.at_most(self._allowance.probes):
            for sizes in Probes(problem, self._passing) if problem.sizes else [problem.base]:
                point = lowest_point(conditions, sizes, problem.box(sizes))
                if isinstance(point, Impossible) and not problem.sizes:
                    return point
                if isinstance(point, Witness) and problem.holds(point.scenario):
                    answer = self._judged(problem, point.scenario)
                    objections.append(answer)
                    if isinstance(answer, Witness) or len(objections) == _MAX_OBJECTIONS:
                        return answer
        return objections[-1] if objections else None

    def _judged(self, problem: Problem, scenario: Scenario) -> Witness | Unknown:
        objection = problem.query.objection
        with EFFORT.extra(self._allowance.shrinking):
            reason = objection(scenario) if objection else None
        return Unknown(reason) if reason else Witness(scenario)

    def _ask_z3(self, problem: Problem, conditions: Path) -> Answer:
        answer = self._model(problem, conditions, problem.base, must_fit=False)
        if answer is _UNCONFIRMED:
            answer = self._model(problem, conditions, problem.base, must_fit=True)
        if isinstance(answer, Unknown) and problem.sizes and problem.query.wants_witness:
            # With the sizes known, little is left that is not linear.
            for sizes in filter(None, Probes(problem, self._passing).near_usual()):
                if isinstance(found := self._model(problem, conditions, sizes, False), Witness):
                    return self._judged(problem, found.scenario)
        return self._judged(problem, answer.scenario) if isinstance(answer, Witness) else answer

    def _model(self, problem: Problem, conditions: Path, known: Scenario, must_fit: bool) -> Answer:
        if EFFORT.is_used_up():
            return OUT_OF_BUDGET
        formula = self._formula(problem, conditions, known, must_fit)
        if verdict := formula.check():
            return verdict
        if not problem.query.wants_witness:
            return _POSSIBLE
        sizes = [size for size in problem.sizes if size not in known.chosen]
        wishes = {
            size: problem.query.usual.get(size, int(not size.traits & ROUND)) for size in sizes
        }
        with EFFORT.extra(self._allowance.shrinking):
            scenario = known.choosing(formula.settle([*sizes, *problem.positions], wishes))
        return Witness(scenario) if problem.holds(scenario) else _UNCONFIRMED

    def _formula(
        self, problem: Problem, conditions: Path, known: Scenario, must_fit: bool
    ) -> Formula:
        from cudalint.symbolic.solve.smt import Formula

        translator = self._translator(problem, known)
        constraints = translator.all_of(conditions)
        for part in subterms([*conditions, *problem.query.shown]) if must_fit else ():
            is_narrow = isinstance(part.type, IntType) and 32 <= part.type.bits <= 64
            if is_narrow and part.op in ("+", "*", "<<", "cast"):
                constraints.append(translator.fitting(part))
        return Formula(self._session, translator, constraints, problem.box(known))

    @cached_property
    def _session(self) -> Session:
        from cudalint.symbolic.solve.smt import Session

        return Session(self._allowance.z3_steps)

    def _completed(self, problem: Problem, witness: Witness) -> Answer:
        """The conditions that have nothing to do with the fault must be able to hold as well."""
        values: dict[Term, int] = {}
        with EFFORT.extra(self._allowance.shrinking):
            for conditions in problem.unrelated_groups():
                rest = self._meet(conditions, problem.query)
                if not isinstance(rest, Witness):
                    return rest
                values |= rest.scenario.chosen
        return Witness(witness.scenario.choosing(values)) if values else witness

    def _meet(self, conditions: Path, whole: Query) -> Answer:
        """Most launches of a file lie behind the same checks, and on every GPU alike."""
        unknown = tuple(each for each in conditions if each.traits & UNKNOWABLE)
        sizes = tuple(leaves_with(CHOSEN, conditions))
        own = set(subterms(conditions, into_leaves=True))
        fixed = {it: value for it, value in whole.fixed.items() if it in own}
        ends = whole.ends if own.intersection(whole.ends) else {}
        query = Query(unknown, conditions, ends, sizes, fixed=fixed)
        if fixed or ends or any(it.traits & TARGET for it in conditions):
            return self.find(query)
        answer = self._checks.get(conditions) or self.find(query)
        if answer is not OUT_OF_BUDGET:
            self._checks[conditions] = answer
        return answer


def _is_up_to_an_unknown(problem: Problem) -> bool:
    """Nothing but intervals can refute a single test of a value that no condition mentions."""
    if len(problem.query.conditions) != 1 or not problem.unknowns:
        return False
    mentioned = leaves_with(UNKNOWABLE, problem.given)
    tested = leaves(problem.query.conditions[0])
    return any(each in tested and each not in mentioned for each in problem.unknowns)


def _doubt(problem: Problem) -> Unknown | None:
    if not problem.unknowns:
        return None
    # Unread code has a cure, which data has not.
    return depends_on(min(problem.unknowns, key=lambda it: bool(it.traits & DATA)))


def _is_shown_unknown(problem: Problem) -> bool:
    return any(leaf in problem.unknowns for term in problem.query.shown for leaf in leaves(term))
