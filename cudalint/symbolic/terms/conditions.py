"""The conditions under which something happens, and what can be known of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import permutations

from cudalint.ir.types import IntType
from cudalint.symbolic.terms.build import all_of, any_of, cast, compare, negate, select, substituter
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    OPAQUE,
    PER_THREAD,
    TRUE,
    UNKNOWABLE,
    Term,
    leaves,
    leaves_with,
)

# Conditions that all hold, in the order in which they were met.
Path = tuple[Term, ...]

_MAX_TESTS_OF_DATA = 8


def conjuncts(condition: Term) -> Path:
    if condition.op == "and":
        return condition.args
    return () if condition is TRUE else (condition,)


def decided_by(path: Path, condition: Term) -> Term:
    """Return TRUE or FALSE if the path has already settled the condition."""
    if condition.value is not None:
        return condition
    if all(part in path for part in conjuncts(condition)):
        return TRUE
    if all(part in path for part in conjuncts(negate(condition))):
        return FALSE
    return condition


def on_path(path: Path, term: Term) -> Term:
    """Return the side of a choice that a path has taken."""
    while term.op == "select" and all(test in path for test in conjuncts(term.args[0])):
        term = term.args[1]
    return term


def join_paths(first: Path, second: Path) -> tuple[Path, Term]:
    """Return the path on which either of two exclusive paths holds, and a test for the first."""
    shared = min(len(first), len(second))
    while first[:shared] != second[:shared]:  # they part near their ends
        shared -= 1
    prefix, first, second = first[:shared], first[shared:], second[shared:]
    for one, other in ((first, second), (second, first)):
        test = negate(other[0]) if other else TRUE
        head = conjuncts(test)
        if head and one[: len(head)] == head:
            # The two went different ways at one test, and may have been narrowed since.
            rest, other_rest = all_of(one[len(head) :]), all_of(other[1:])
            either = select(test, rest, other_rest)
            return prefix + conjuncts(either), test if one is first else other[0]
    return prefix + conjuncts(any_of([all_of(first), all_of(second)])), all_of(first)


def goes_either_way(atom: Term) -> bool:
    """Say whether a test depends on data alone. Data compared with an index is a size instead."""
    if atom.traits & OPAQUE or not atom.traits & DATA:
        return False
    is_float = bool(atom.args) and atom.op != "leaf" and not isinstance(atom.args[0].type, IntType)
    return is_float or not atom.traits & PER_THREAD


def given_suitable_data(path: Iterable[Term]) -> Path:
    """Take the tests that depend on data alone to hold. Other unknown tests stay."""
    return settled(path, lambda atom: TRUE if goes_either_way(atom) else atom)


def given_enough_data(path: Iterable[Term], index: Term) -> Path:
    """As `given_suitable_data`, and a count in memory that bounds another index is large enough."""

    def may_hold(atom: Term) -> bool:
        if atom.op not in ("<", "<=") or atom.traits & OPAQUE or atom.args[0].traits & DATA:
            return False
        return not atom.args[1].traits & PER_THREAD and set(leaves(atom)).isdisjoint(leaves(index))

    return settled(path, lambda atom: TRUE if goes_either_way(atom) or may_hold(atom) else atom)


def necessary(path: Iterable[Term]) -> Path:
    """Return known conditions that hold whenever the path is taken."""
    return settled(path, lambda atom: TRUE)


def regardless_of_data(path: Iterable[Term]) -> Path:
    """Return known conditions under which the path is taken, whatever the data."""
    return settled(path, lambda atom: FALSE)


def settled(path: Iterable[Term], guess: Callable[[Term], Term], traits: int = UNKNOWABLE) -> Path:
    """Replace each single test that has one of the traits."""
    done: dict[Term, Term] = {}
    tests = (_settled(it, guess, traits, done) if it.traits & traits else it for it in path)
    return conjuncts(all_of(tests))


def _settled(
    term: Term, guess: Callable[[Term], Term], traits: int, done: dict[Term, Term]
) -> Term:
    if not term.traits & traits:
        return term
    if term not in done:
        if term.op in ("and", "or"):
            parts = (_settled(it, guess, traits, done) for it in term.args)
            done[term] = (all_of if term.op == "and" else any_of)(parts)
        else:
            done[term] = guess(term)
    return done[term]


def apart_by_their_data(path: Iterable[Term]) -> Path:
    """Return what two tests of data from one buffer say of the two addresses.

    Ex) under `state[i] == 0 && state[j] != 0`, `i` is not `j`.
    """
    tests = [
        (test, loads[0])
        for test in dict.fromkeys(path)
        if test.traits & DATA and len(loads := leaves_with(UNKNOWABLE, [test])) == 1
        if loads[0].source and len(loads[0].args) == 1 and not loads[0].args[0].traits & OPAQUE
    ]
    found = []
    for (test, load), (other_test, other) in permutations(tests[:_MAX_TESTS_OF_DATA], 2):
        if load is other or (load.source, load.type) != (other.source, other.type):
            continue
        if substituter({other: load})(other_test) is negate(test):
            may_be_one = FALSE
        elif (value := _equal_to(load, test)) is not None:
            may_be_one = substituter({other: value})(other_test)
        else:
            continue
        found.append(any_of([compare("!=", load.args[0], other.args[0]), may_be_one]))
    return conjuncts(all_of(it for it in found if not it.traits & UNKNOWABLE))


def _equal_to(load: Term, test: Term) -> Term | None:
    for side, value in permutations(test.args) if test.op == "==" else ():
        is_load = side is load or (side.op == "cast" and side.args[0] is load)
        if is_load and not value.traits & UNKNOWABLE:
            return cast(value, load.type)
    return None
