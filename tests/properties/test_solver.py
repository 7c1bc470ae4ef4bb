"""The solver's proofs and witnesses, against trying every thread at every small size."""

from collections import Counter
from itertools import product

import pytest
from seeds import chances

from cudalint.analysis.budgets import PER_QUERY
from cudalint.ir.types import INT, LONG, UNSIGNED
from cudalint.symbolic.solve.methods import Attempt
from cudalint.symbolic.solve.problem import Problem
from cudalint.symbolic.solve.query import Impossible, Method, Query, Unknown, Witness
from cudalint.symbolic.solve.solver import Solver
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, DATA, INPUT, THREAD, constant, leaf

NOTHING_CHOSEN = Scenario({}, lambda *_: None)
SIZES = [leaf(INPUT, INT, name) for name in ("w", "n")]
THREADS = [leaf(THREAD, UNSIGNED, name) for name in ("t", "t'")]
BLOCKS = [leaf(BLOCK, UNSIGNED, name) for name in ("b", "b'")]
MOST_SIZE = 5


def index(chance, depth):
    """Arithmetic as it is found in addresses and guards."""
    if not depth:
        small = constant(chance.choice((1, 2, 3, 4, 8)), INT)
        return chance.choice((THREADS[0], THREADS[0], BLOCKS[0], *SIZES, small))
    type = chance.choice((INT, INT, UNSIGNED, LONG))
    left, right = index(chance, depth - 1), index(chance, chance.randrange(depth))
    op = chance.choice([*"++++***-/%&|^", "<<", ">>", "min", "max", "select", "digits"])
    if op == "select":
        return build.select(build.compare("<", index(chance, 0), index(chance, 1)), left, right)
    if op in ("/", "%", "<<", ">>", "digits"):
        wider = build.binary("+", INT, SIZES[1], constant(1, INT))
        right = chance.choice((SIZES[0], wider, constant(2, INT), constant(3, INT)))
    if op == "digits":
        high, low = (build.binary(it, type, left, right) for it in "/%")
        low = chance.choice((low, build.select(build.compare("==", low, constant(0)), left, right)))
        return build.add(build.multiply(high, chance.choice((right, SIZES[0]))), low)
    return build.binary(op, type, left, right)


def random_query(chance):
    """Ask whether two threads meet, or whether one thread passes a bound."""
    twin = build.substituter({THREADS[0]: THREADS[1], BLOCKS[0]: BLOCKS[1]})
    block = chance.choice((constant(4), constant(3), SIZES[0]))
    halves = build.binary("/", INT, SIZES[1], constant(2, INT))
    capped = build.binary("min", INT, build.binary("-", INT, *SIZES), constant(2, INT))
    grid = chance.choice((constant(2), halves, build.add(halves, constant(1)), capped))
    own = build.add(build.multiply(BLOCKS[0], chance.choice((block, constant(3)))), THREADS[0])
    address = build.substituter({THREADS[0]: own} if chance.random() < 0.5 else {})(
        index(chance, 3)
    )
    guards = [
        build.compare(chance.choice(("<", "<=", "!=", "==")), index(chance, 1), index(chance, 1))
        for _ in range(chance.randrange(3))
    ]
    guards += [is_multiple(it, constant(2)) for it in SIZES if chance.random() < 0.2]
    ends = dict.fromkeys(THREADS, block) | dict.fromkeys(BLOCKS, grid)
    if chance.random() < 0.5:
        apart = build.any_of(build.compare("!=", *pair) for pair in (THREADS, BLOCKS))
        fault, guards = build.compare("==", twin(address), address), [*guards, apart]
        guards += map(twin, guards[:-1])
    else:
        fault = build.compare("<=", build.multiply(index(chance, 1), constant(4)), address)
        guards += [build.compare("<", own, build.multiply(*SIZES))] * chance.randrange(2)
    given = (*guards, *(build.compare("<", constant(0), end) for end in (block, grid)))
    return Query((fault,), given, ends, ranges=dict.fromkeys(SIZES, (1, MOST_SIZE)))


def has_solution(query):
    for sizes in product(range(1, MOST_SIZE + 1), repeat=len(SIZES)):
        sized = NOTHING_CHOSEN.choosing(dict(zip(SIZES, sizes, strict=True)))
        for point in product(*(range(sized.integer(end)) for end in query.ends.values())):
            scenario = sized.choosing(dict(zip(query.ends, point, strict=True)))
            if scenario.satisfies((*query.conditions, *query.given)):
                return True
    return False


def find(query, effort=1_000_000):
    with EFFORT.extra(effort):
        return Solver(NOTHING_CHOSEN, {}, PER_QUERY).find(query)


@pytest.mark.parametrize(
    ("methods", "least_decided"), [(Method.PROOF, 0.15), (Method.PROBES | Method.Z3, 0.85)]
)
def test_proofs_are_true_and_witnesses_hold(methods, least_decided):
    answers = Counter()
    for chance in chances("queries", 150):
        query = random_query(chance)._replace(methods=methods)
        answer = find(query)
        answers[type(answer)] += 1
        if isinstance(answer, Impossible):
            assert not has_solution(query), query
        elif isinstance(answer, Witness):
            assert answer.scenario.satisfies(query.conditions), query
    assert 1 - answers[Unknown] / answers.total() >= least_decided, answers


def test_proofs_over_products_taken_for_variables_are_true():
    proofs = 0
    for chance in chances("linear", 150):
        query = random_query(chance)
        with EFFORT.extra(1_000_000):
            problem = Problem(query, NOTHING_CHOSEN, {})
            answer = Attempt(Method.LINEAR, PER_QUERY).make(problem, {})
        if isinstance(answer, Impossible):
            proofs += 1
            assert not has_solution(query), query
    assert proofs >= 20


def test_the_same_query_has_the_same_witness():
    for chance in chances("repeats", 30):
        query = random_query(chance)
        first, second = find(query), find(query)
        assert type(first) is type(second)
        if isinstance(first, Witness):
            assert first.scenario.chosen == second.scenario.chosen


def test_a_spent_budget_is_no_proof():
    never = build.compare("==", build.multiply(SIZES[0], SIZES[0]), constant(2))
    assert isinstance(find(Query((never,))), Impossible)
    assert find(Query((never,)), effort=0).is_budget


def test_unknown_data_supports_no_witness():
    loaded = leaf(DATA, INT, "counts")
    answer = find(Query((build.compare("<", SIZES[0], loaded),)))
    assert answer == Unknown("it depends on the data in `counts`", loaded)


def _global(block_threads):
    return build.add(build.multiply(BLOCKS[0], block_threads), THREADS[0])


def _transposed(i, width, rest):
    """Swap the row and the column of an index, in an image of `width` by `n` by any depth."""
    plane = build.multiply(width, SIZES[1])
    row = build.binary("/", LONG, build.binary("%", LONG, i, plane), width)
    start = build.multiply(build.binary("/", LONG, i, plane), plane)
    return build.total([start, build.multiply(rest, SIZES[1]), row])


WIDTH = build.cast(SIZES[0], LONG)
ELEMENT = _global(constant(4))
ROWS_BEFORE = build.multiply(build.binary("/", LONG, ELEMENT, WIDTH), WIDTH)
COLUMN = build.binary("%", LONG, ELEMENT, WIDTH)


@pytest.mark.parametrize(
    ("address", "is_own"),
    [
        (_transposed(ELEMENT, WIDTH, COLUMN), True),
        (_transposed(ELEMENT, WIDTH, build.subtract(ELEMENT, ROWS_BEFORE)), True),
        (build.add(ROWS_BEFORE, build.binary("%", LONG, build.add(COLUMN, SIZES[1]), WIDTH)), True),
        (_transposed(ELEMENT, WIDTH, build.binary("/", LONG, COLUMN, constant(2))), False),
        (build.add(ROWS_BEFORE, build.binary("%", LONG, COLUMN, SIZES[1])), False),
    ],
)
def test_an_index_that_is_taken_apart_and_put_together(address, is_own):
    twin = build.substituter({THREADS[0]: THREADS[1], BLOCKS[0]: BLOCKS[1]})
    apart = build.any_of(build.compare("!=", *pair) for pair in (THREADS, BLOCKS))
    ends = dict.fromkeys(THREADS, constant(4)) | dict.fromkeys(BLOCKS, constant(3))
    query = Query((build.compare("==", twin(address), address),), (apart,), ends)
    query = query._replace(ranges=dict.fromkeys(SIZES, (1, 2**20)), methods=Method.PROOF)
    assert has_solution(query) != is_own
    assert isinstance(find(query), Impossible) == is_own


def test_a_bound_that_goes_through_a_quotient_and_a_product():
    rows, columns = SIZES
    quads = build.binary("/", INT, columns, constant(4, INT))
    few = build.compare("<=", build.multiply(rows, columns), constant(2**26))
    given = (few, build.compare("<=", quads, constant(1024)))
    ends = {BLOCKS[0]: rows, THREADS[0]: quads}
    for most, is_impossible in ((2**24, True), (2**23, False)):
        past = build.compare("<=", constant(most), _global(quads))
        answer = find(Query((past,), given, ends, methods=Method.PROOF))
        assert isinstance(answer, Impossible) == is_impossible


def test_probes_pass_checks_that_tie_several_sizes():
    count, total, rows, columns = (leaf(INPUT, LONG, it) for it in ("n", "total", "rows", "w"))
    given = (
        build.compare("==", total, count),
        build.compare("==", total, build.multiply(rows, columns)),
    )
    is_tall = build.compare("<", constant(4_000), rows)
    usual = {rows: 1_000, columns: 750, total: 600}
    found = find(Query((is_tall,), given, usual=usual, methods=Method.PROBES)).scenario.chosen
    assert found[count] == found[total] == found[rows] * found[columns] > 4_000
