"""Proofs by trying every thread, against evaluating one point at a time."""

from itertools import product

import pytest
from seeds import chances

from cudalint.ir.types import INT, LONG, UNSIGNED
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.solve.trials import has_no_point
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import COUNTER, THREAD, constant, leaf

NOTHING_CHOSEN = Scenario({}, lambda *_: None)
OWN, TWIN = (leaf(THREAD, UNSIGNED, name) for name in ("t", "t'"))
ROUND = leaf(COUNTER, LONG, "k")
THREADS = 6
ROUNDS_TRIED = 26  # over two of the longest period


def stage(chance):
    type = chance.choice((INT, UNSIGNED))
    moved = build.binary(chance.choice("+-"), type, ROUND, constant(chance.randrange(3), INT))
    op, unit = chance.choice((("%", 2), ("%", 3), ("&", 1), ("&", 2)))
    return build.binary(op, type, moved, constant(unit, INT))


def slot(chance, depth):
    if not depth:
        return chance.choice((OWN, OWN, stage(chance), constant(chance.randrange(1, 9), INT)))
    left, right = slot(chance, depth - 1), slot(chance, chance.randrange(depth))
    op = chance.choice([*"++*-/%&|^", "<<", ">>", "min", "select"])
    if op == "select":
        return build.select(build.compare("<", slot(chance, 0), slot(chance, 0)), left, right)
    if op in ("/", "%", "<<", ">>"):
        right = constant(chance.randrange(1, 4), INT)
    return build.binary(op, chance.choice((INT, UNSIGNED)), left, right)


def random_query(chance):
    twin = build.substituter({OWN: TWIN})
    own = slot(chance, 2)
    other = twin(chance.choice((own, slot(chance, 2))))
    distance = build.add(own, build.multiply(other, constant(-1)))
    near = build.compare("<", distance, constant(2)), build.compare("<", constant(-2), distance)
    fault = chance.choice((near, near[:1], (build.compare("==", distance, constant(0)),)))
    given = build.compare("!=", OWN, TWIN), build.compare("<=", slot(chance, 1), slot(chance, 1))
    ends = {OWN: constant(THREADS), TWIN: constant(THREADS), ROUND: constant(10**6)}
    return Query(fault, given, ends)


def has_solution(query):
    points = product(range(THREADS), range(THREADS), range(ROUNDS_TRIED))
    scenarios = (NOTHING_CHOSEN.choosing(dict(zip(query.ends, it, strict=True))) for it in points)
    return any(it.satisfies((*query.conditions, *query.given)) for it in scenarios)


def test_proofs_are_true():
    proofs = 0
    for chance in chances("trials", 300):
        query = random_query(chance)
        if has_no_point(Problem(query, NOTHING_CHOSEN, {})):
            proofs += 1
            assert not has_solution(query), query
    assert proofs >= 50


@pytest.mark.parametrize("type", [INT, UNSIGNED])
def test_a_remainder_of_what_starts_below_zero_has_no_period(type):
    previous = build.binary("-", type, ROUND, constant(1, INT))
    fault = build.compare("==", build.binary("%", LONG, previous, constant(3)), constant(2))
    assert NOTHING_CHOSEN.choosing({ROUND: 3}).satisfies([fault])
    assert not has_no_point(
        Problem(Query((fault,), ends={ROUND: constant(10**6)}), NOTHING_CHOSEN, {})
    )
