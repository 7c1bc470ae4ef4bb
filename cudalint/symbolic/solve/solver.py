"""The one door to solving: `Solver.find` answers with a witness, a proof or a reason.

The methods are tried from the cheapest up:

1. intervals, elimination, and then trying every thread, may prove that there is no witness;
2. probes try usual sizes, and halve boxes to find a thread for them;
3. z3 gets what is left: made linear, for a proof, and then as it is.

`methods` has all but the intervals, and `recall` keeps what they have answered.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import takewhile

from cudalint.records import NamedTuple
from cudalint.symbolic.solve.methods import Allowance, Attempt
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import (
    IMPOSSIBLE,
    NOT_SEARCHED,
    OUT_OF_BUDGET,
    POSSIBLE,
    Answer,
    Impossible,
    Method,
    Query,
    Range,
    Unknown,
    Witness,
    depends_on,
)
from cudalint.symbolic.solve.recall import Solved, Written
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    CHOSEN,
    DATA,
    FALSE,
    PER_THREAD,
    TARGET,
    UNKNOWABLE,
    Term,
    leaves,
    leaves_with,
    subterms,
)

_EFFORT_PER_QUERY = 40
_MAX_OBJECTIONS = 3
_MAX_KEPT_BOUNDS = 512


class Memory(NamedTuple):
    """Whether each problem has a proof, and the sizes that lead along each path on the host.

    `checked` has the bounds that a box and the host's checks leave, if any.
    `checks` has the sizes that pass a group of the host's checks. It holds on any GPU, and so does
    what has been `solved`.
    """

    proofs: dict[Hashable, bool]
    examples: dict[Hashable, Answer]
    checked: dict[Hashable, Bounds | None]
    checks: dict[Path, Answer]
    solved: dict[str, Solved]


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
        self._answers: dict[Hashable, Answer] = {}
        memory = memory or Memory({}, {}, {}, {}, {})
        self._proofs, self._examples, self._checked, self._checks, self._solved = memory
        self._passing: dict[Term, int] = {}  # values that the code's own checks have let through
        self._beyond_intervals: set[Hashable] = set()

    def find(self, query: Query) -> Answer:
        if FALSE in query.conditions or FALSE in query.given:
            return IMPOSSIBLE
        key = tuple([tuple(it.items()) if isinstance(it, dict) else it for it in query])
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

    def bounds(self, checks: Path) -> Bounds:
        """Return what the host's checks say of the sizes, by intervals alone."""
        bounds = self._checked.get(checks)
        if bounds is None:
            bounds = self._checked[checks] = Bounds(self._base, {})
            bounds.assume(checks)
        return bounds

    def _answer(self, problem: Problem) -> Answer:
        query, written = problem.query, Written(problem)
        if self._is_refuted(problem, written):
            return IMPOSSIBLE
        if EFFORT.is_used_up():
            return OUT_OF_BUDGET
        answer = self._search(problem, written) if Method.PROBES in query.methods else NOT_SEARCHED
        if not isinstance(answer, Witness):
            return answer
        return self._completed(problem, answer) if query.wants_witness else POSSIBLE

    def _is_refuted(self, problem: Problem, written: Written) -> bool:
        """A proof needs only the conditions that bear on the fault, which many launches share."""
        key, may_eliminate = problem.key(), Method.PROOF in problem.query.methods
        if key in self._proofs:
            return self._proofs[key]
        is_refuted = key not in self._beyond_intervals and self._is_outside_intervals(problem)
        self._beyond_intervals.add(key)
        if not is_refuted and may_eliminate and not EFFORT.is_used_up():
            is_open = (problem.sizes or problem.positions) and not _is_up_to_an_unknown(problem)
            is_refuted = bool(is_open) and self._attempt(written, Method.PROOF) is IMPOSSIBLE
        if is_refuted or (may_eliminate and not EFFORT.is_used_up()):
            self._proofs[key] = is_refuted
        return is_refuted

    def _is_outside_intervals(self, problem: Problem) -> bool:
        """Most problems of a launch begin alike: with one box, and the host's checks."""
        checks = tuple(takewhile(lambda it: not it.traits & PER_THREAD, problem.given))
        key = (problem.box_key, checks)
        if key not in self._checked:
            if len(self._checked) > _MAX_KEPT_BOUNDS:
                self._checked.clear()
            box = problem.box(problem.base)
            bounds = Bounds(problem.base, box)
            is_empty = any(low > high for low, high in box.values())
            self._checked[key] = None if is_empty or bounds.assume(checks) is False else bounds
        start = self._checked[key]
        rest = (*problem.given[len(checks) :], *problem.query.conditions)
        return start is None or start.copy().assume(rest) is False

    def _attempt(self, written: Written, method: Method, refused: int = 0) -> Answer:
        attempt = Attempt(method, self._allowance, refused)
        return written.answer(attempt, self._passing, self._solved)

    def _search(self, problem: Problem, written: Written) -> Answer:
        doubt, has_z3 = _doubt(problem), Method.Z3 in problem.query.methods
        if doubt and (FALSE in problem.known_conditions or _is_shown_unknown(problem)):
            return IMPOSSIBLE if has_z3 and self._has_a_late_proof(problem, written) else doubt
        answer: Answer = NOT_SEARCHED
        for refused in range(_MAX_OBJECTIONS):
            probed = self._attempt(written, Method.PROBES, refused)
            if probed is NOT_SEARCHED:
                break
            answer = self._judged(problem, probed)
            if not isinstance(answer, Unknown):
                break
        if answer is NOT_SEARCHED and has_z3:
            if self._has_a_late_proof(problem, written):
                return IMPOSSIBLE
            if EFFORT.is_used_up():
                return OUT_OF_BUDGET
            answer = self._judged(problem, self._attempt(written, Method.Z3))
        return doubt if doubt and isinstance(answer, Impossible) else answer

    def _has_a_late_proof(self, problem: Problem, written: Written) -> bool:
        """Elimination costs less than z3, even where it had little promise at first."""
        untried = [] if Method.PROOF in problem.query.methods else [Method.PROOF]
        methods = [] if _is_up_to_an_unknown(problem) else [*untried, Method.LINEAR]
        return any(
            not EFFORT.is_used_up() and self._attempt(written, it) is IMPOSSIBLE for it in methods
        )

    def _judged(self, problem: Problem, answer: Answer) -> Answer:
        objection = problem.query.objection
        if objection is None or not isinstance(answer, Witness):
            return answer
        with EFFORT.extra(self._allowance.shrinking):
            reason = objection(answer.scenario)
        return Unknown(reason) if reason else answer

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
