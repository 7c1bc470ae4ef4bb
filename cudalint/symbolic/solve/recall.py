"""Solving each problem once, whichever launch, file or edit it comes of.

    if (i < n) out[i] = 0;            in one kernel
    if (at < count) sums[at] = 1;     in another, or in the same one after an edit

Both ask the same of other variables. So a problem is written out with its variables numbered, and
solved from that text alone, among terms of its own. What comes back therefore cannot depend on what
the process has seen before. Nor can budgets: an answer from another file is charged in full.
"""

from __future__ import annotations

import marshal
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

from cudalint.digests import digest
from cudalint.records import NamedTuple
from cudalint.symbolic.solve.methods import Attempt
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import Answer, Method, Query, Witness
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    TARGET,
    THREAD,
    Term,
    constant,
    leaf,
    node,
    separate_terms,
)

_MAX_KEPT = 100_000  # of about 500 bytes each
_LEAST_CAP = 1024
_PLAIN_FORMAT = 2  # later ones depend on which objects are shared

_Values = dict[int, int]  # by the number of a variable


class Solved(NamedTuple):
    """`effort` is what counted towards the `cap` that it was solved under."""

    answer: Answer | _Values
    passing: _Values
    effort: int
    cap: int

    @property
    def is_whole(self) -> bool:
        return self.effort <= self.cap


_kept: dict[tuple[str, int | None], Solved] = {}  # by the problem, and a cap that cut it short
_codes: dict[Any, int] = {}  # for what is not plain data: types, and questions to a GPU


class Written:
    """A problem as plain data. Each row is a term, and refers to earlier rows by their numbers."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._variables = problem.variables
        self._numbers = {it: number for number, it in enumerate(self._variables)}
        self._rows: list[tuple[Any, ...]] = [
            ("leaf", _code(it.type), it.traits) for it in self._variables
        ]

    def answer(self, attempt: Attempt, passing: dict[Term, int], met: dict[str, Solved]) -> Answer:
        """What was `met` in the same file costs only the effort of looking it up."""
        text = (self._text, self._aim(attempt, passing), attempt.method.value, *attempt[2:])
        key = digest(marshal.dumps((self._rows, text, attempt.allowance[:]), _PLAIN_FORMAT))
        solved = met.get(key)
        EFFORT.spent += len(self._rows) // 4
        if solved is None:
            solved = self._recalled(key, attempt, text[1])
            EFFORT.spent += solved.effort
            if solved.is_whole:
                met[key] = solved
        passing |= self._by_term(solved.passing)
        if isinstance(solved.answer, dict):
            return Witness(self._problem.base.choosing(self._by_term(solved.answer)))
        return solved.answer

    def _recalled(self, key: str, attempt: Attempt, aim: tuple[Any, ...]) -> Solved:
        cap, most = _LEAST_CAP, attempt.allowance.shrinking
        while cap < min(EFFORT.deadline - EFFORT.spent, most):
            cap *= 2
        solved = _kept.get((key, None))
        solved = solved if solved and solved.effort <= cap else _kept.get((key, cap))
        if solved is None:
            if len(_kept) > _MAX_KEPT:
                _kept.clear()
            with separate_terms():
                solved = self._solve(attempt, aim, cap)
            _kept[key, None if solved.is_whole else cap] = solved
        return solved

    def _solve(self, attempt: Attempt, aim: tuple[Any, ...], cap: int) -> Solved:
        terms = _terms_of(self._rows)
        conditions, given, shown, ends, ranges = self._text
        usual, passed, wants_witness = aim
        query = Query(
            tuple(terms[it] for it in conditions),
            tuple(terms[it] for it in given),
            {terms[position]: terms[end] for position, end in ends},
            tuple(terms[it] for it in shown),
            {terms[it]: value for it, value in usual},
            {terms[it]: (low, high) for it, low, high in ranges},
            wants_witness=wants_witness,
        )
        passing = {terms[it]: value for it, value in passed}
        base = Scenario({}, self._problem.base.target)
        with EFFORT.apart(cap) as used:
            answer = attempt.make(Problem(query, base, {}), passing)
            effort = used()
        numbers = {it: number for number, it in enumerate(terms[: len(self._variables)])}
        passed = {numbers[it]: value for it, value in passing.items()}
        if isinstance(answer, Witness):
            chosen = {numbers[it]: value for it, value in answer.scenario.chosen.items()}
            return Solved(chosen, passed, effort, cap)
        return Solved(answer, passed, effort, cap)

    @cached_property
    def _text(self) -> tuple[Any, ...]:
        problem, query = self._problem, self._problem.query
        # A size that ends a position is above 0, even if that position has no part here.
        ends = [*problem.positions]
        above_zero = {it.args[1] for it in problem.connected if it.op == "<"}
        ends += [
            it
            for it, end in query.ends.items()
            if it.traits & (THREAD | BLOCK) and end in above_zero and it not in self._numbers
        ]
        ranges = {it: query.ranges[it] for it in problem.positions if it in query.ranges}
        return (
            *map(self._numbered, (query.conditions, problem.connected, query.shown)),
            [self._numbered((it, query.ends[it])) for it in ends],
            [(self._numbers[it], *own) for it, own in (ranges | problem.ranges).items()],
        )

    def _aim(self, attempt: Attempt, passing: dict[Term, int]) -> tuple[Any, ...]:
        """A proof is the same whatever witness is hoped for."""
        query, sizes = self._problem.query, self._problem.sizes
        usual = [(self._numbers[it], value) for it, value in query.usual.items() if it in sizes]
        if attempt.method in (Method.PROOF, Method.LINEAR):
            return sorted((it, 0) for it, _ in usual), [], False
        passed = [(self._numbers[it], passing[it]) for it in sizes if it in passing]
        return usual, passed, query.wants_witness

    def _numbered(self, terms: Iterable[Term]) -> tuple[int, ...]:
        numbers = self._numbers
        return tuple([numbers[it] if it in numbers else self._number(it) for it in terms])

    def _number(self, term: Term) -> int:
        row: tuple[Any, ...]
        type, base = _code(term.type), self._problem.base
        if term.op == "leaf":
            if (value := base.integer(term)) is not None:
                row = ("const", type, value)
            elif term.traits & TARGET and term.args:
                # Ex) the blocks that fit on an SM, for a block whose size is an input
                question = _code((term.name, term.source, base.target))
                row = ("question", type, (question, self._numbered(term.args)))
            else:
                row = ("leaf", type, term.traits)
        elif term.value is not None:
            row = ("const", type, term.value)
        else:
            row = (term.op, type, self._numbered(term.args))
        number = self._numbers[term] = len(self._rows)
        self._rows.append(row)
        return number

    def _by_term(self, values: _Values) -> dict[Term, int]:
        return {self._variables[number]: value for number, value in values.items()}


def _code(meaning: Hashable) -> int:
    return _codes.setdefault(meaning, len(_codes))


def _terms_of(rows: list[tuple[Any, ...]]) -> list[Term]:
    meanings = list(_codes)
    terms: list[Term] = []
    for op, type, rest in rows:
        if op == "leaf":
            terms.append(leaf(rest, meanings[type], ""))
        elif op == "const":
            terms.append(constant(rest, meanings[type]))
        elif op == "question":
            name, source, _ = meanings[rest[0]]
            args = tuple([terms[it] for it in rest[1]])
            terms.append(leaf(TARGET, meanings[type], name, args, source))
        else:
            terms.append(node(op, meanings[type], tuple([terms[it] for it in rest])))
    return terms
