"""What a loop on the host makes of values that come from outside: one new input.

    int count = 4;
    for (int extent : shape) count *= extent;

Nothing ties the extents, so their product is any size, and `count` ends as 4 times an input. Sums,
counts and greatest values go likewise, and a variable that an option loop may set ends as a choice
between its default and what the option gives. What is computed in any other way stays opaque.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from cudalint.ir.describe import describe
from cudalint.ir.types import BOOL, LONG, IntType, PointerType, Type
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import NULL, Pointer, Space, Value, fresh, pointers_in
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, settled
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.term import (
    FALSE,
    INPUT,
    TRUE,
    UNKNOWABLE,
    Term,
    leaf,
    leaves,
    leaves_with,
    subterms,
)

_MAX_WAYS = 64
_CHARACTER = IntType(8, True)


class Inputs:
    """Judges the variables of one loop, from a round that was rehearsed with them unknown.

    `onward` holds what a round checks in order to go on, and `first_test` whether there is a round.
    `changes` has each variable's value before and after the round.
    """

    def __init__(
        self,
        m: Machine,
        serial: int,
        first_test: Term,
        onward: Path,
        changes: Sequence[tuple[Term, Term]],
    ) -> None:
        self._m = m
        self._serial = serial
        self._first_test = first_test
        self._onward = onward
        self._checked = set(subterms(onward, into_leaves=True))
        ways = [it for old, new in changes for it in self._ways(new, old, ()) if it[1] is not old]
        self._tested = subterms(test for tests, _ in ways for test in tests)
        self._tested += subterms(new for _, new in changes if new.type == BOOL)
        # Ex) `n = atoi(optarg); is_given = 1;` sets both or neither.
        self._flagged = {tests for tests, value in ways if value.value is not None}
        self._options: dict[Path, tuple[Term, Callable[[Term], Term]]] = {}

    def is_new(self, term: Term) -> bool:
        """Say whether a term is an input that each round gets afresh."""
        is_drawn = term in self._m.answers or term in self._m.elements
        return is_drawn and term.serial > self._serial

    def note_checks(self) -> None:
        """Ex) after `for (int n : sizes) assert(n % 256 == 0);`, no element of `sizes` is free."""
        m = self._m
        if not m.is_rehearsing:  # or the loop's own elements would be opaque when it is run
            seen = (*self._checked, *self._tested)
            m.checked_arrays |= {m.elements[it] for it in seen if it in m.elements}

    def ends_by_chance(self, test: Term) -> bool:
        """Ex) `while (file >> x)` has as many rounds as the file has numbers."""
        own = leaves(test)
        unknown = [it for it in own if it.traits & UNKNOWABLE and not self.is_new(it)]
        is_counted = any(it.serial > self._serial for it in unknown)
        return any(map(self.is_new, own)) and not is_counted

    def final(self, name: str, first: Term, old: Term, new: Term) -> Term | None:
        """Return how a variable ends that starts as `first`, if a round makes `new` of `old`."""
        ways = [way for way in self._ways(new, old, ()) if way[1] is not old]
        if not isinstance(old.type, IntType) or not 0 < len(ways) <= _MAX_WAYS:
            return None
        if self._m.frame.is_stub and self._m.frame.call:  # Ex) `std::accumulate`
            name = describe(self._m.frame.call)
        if all(old not in leaves(value) for _, value in ways):
            result = self._set_by_options(name, first, old, ways)
        else:
            result = self._accumulated(name, first, old, *ways[0]) if len(ways) == 1 else None
        return result and build.cast(result, old.type)

    def final_pointer(self, name: str, type: Type, old: Value, new: Value) -> Value | None:
        """Ex) `path`, after `case 'i': path = optarg;`, is text from outside, or null."""
        given = {it.region for it in pointers_in(new)} - {it.region for it in pointers_in(old)}
        is_text = isinstance(type, PointerType) and type.target == _CHARACTER
        if is_text and given and all(it.space is Space.UNKNOWN for it in given):
            return fresh(INPUT, name, type)
        return None

    def returned(self, tests: Path, value: Value | None, type: Type) -> tuple[Term, Value] | None:
        """Return when a round returns what the user has given, and that value.

        Ex) `if (!strcmp(argv[i], option)) return atoi(argv[i + 1]);`, or `return argv[i + 1];`
        """
        call = self._m.frame.call
        if call is None or not any(self.is_new(it) for test in tests for it in leaves(test)):
            return None
        if isinstance(value, Pointer):
            text = self.final_pointer(describe(call), type, NULL, value)
            return (self._has_arguments(), text) if text else None
        if not isinstance(value, Term) or not self._is_free(build.without_casts(value), tests):
            return None
        given = leaf(INPUT, build.without_casts(value).type, describe(call))
        # 0 stands for an option that is left out.
        is_given = build.all_of([self._has_arguments(), build.truth(given)])
        return is_given, build.cast(given, value.type)

    def _ways(self, new: Term, old: Term, tests: Path) -> Iterator[tuple[Path, Term]]:
        """Yield each value that a round may leave, with the tests that lead to it."""
        if new.op == "select" and old in leaves(new) and len(tests) < _MAX_WAYS:
            test, then, otherwise = new.args
            yield from self._ways(then, old, (*tests, test))
            yield from self._ways(otherwise, old, (*tests, build.negate(test)))
        else:
            yield tests, new

    def _is_free(self, term: Term, tests: Path) -> bool:
        """Ex) not `extent`, if the loop has `assert(extent % 4 == 0)`."""
        return (
            self.is_new(term)
            and term not in self._checked
            and term not in subterms(tests, into_leaves=True)
        )

    def _is_up_to_the_user(self, tests: Path, old: Term) -> bool:
        own = [it for test in tests for it in leaves(test)]
        return any(map(self.is_new, own)) and old not in own

    def _accumulated(
        self, name: str, first: Term, old: Term, tests: Path, new: Term
    ) -> Term | None:
        whole = build.without_casts(new)
        operands = [build.without_casts(it) for it in whole.args]
        if whole.op not in ("+", "*", "max") or old not in operands:
            return None
        if tests and not self._is_up_to_the_user(tests, old):
            return None
        operand = operands[operands[0] is old]
        # Ex) `if (is_alive[i]) ++alive;`
        is_count = bool(tests) and whole.op == "+" and operand.value == 1
        if not is_count and not self._is_free(operand, tests):
            return None
        is_neutral = first.value == (whole.op == "*")
        noun = {"+": "sum", "*": "product", "max": "greatest value"}[whole.op]
        part = leaf(INPUT, old.type, name if is_neutral else f"the {noun} in `{name}`")
        if whole.op == "*" and operand in self._m.elements:
            self._m.products[part] = self._m.elements[operand]
        if is_neutral:
            return part
        return build.apply(whole.op, old.type, build.cast(first, old.type), part)

    def _set_by_options(
        self, name: str, first: Term, old: Term, ways: list[tuple[Path, Term]]
    ) -> Term | None:
        result = first
        for tests, value in reversed(ways):
            own = leaves(value)
            if not self._is_up_to_the_user((*tests, *own), old) or not all(map(self.is_new, own)):
                return None
            checks = self._checks_of(own, tests)
            if checks.traits & UNKNOWABLE:
                return None
            is_given, copy = self._option(tests, name)
            if (bare := build.without_casts(copy(value))).op == "leaf":
                bare.name = name
            is_taken = build.all_of([is_given if tests in self._flagged else TRUE, copy(checks)])
            result = build.select(is_taken, build.cast(copy(value), first.type), result)
        return build.select(self._has_arguments(), result, first)

    def _has_arguments(self) -> Term:
        """With none, the default is a size written in the source."""
        return build.all_of(settled([self._first_test], self._unless_new, INPUT | UNKNOWABLE))

    def _unless_new(self, test: Term) -> Term:
        is_open = test.traits & UNKNOWABLE or any(map(self.is_new, leaves(test)))
        return TRUE if is_open else test

    def _checks_of(self, inputs: Sequence[Term], tests: Path) -> Term:
        """Ex) `n = atoi(optarg); if (n % 16 != 0) usage();`"""
        taken = conjuncts(build.all_of(tests))

        def settle(test: Term) -> Term:
            if not set(subterms([test], into_leaves=True)).isdisjoint(inputs):
                return test
            return FALSE if _excludes(taken, test) else TRUE

        return build.all_of(settled((*tests, *self._onward), settle, INPUT | UNKNOWABLE))

    def _option(self, tests: Path, name: str) -> tuple[Term, Callable[[Term], Term]]:
        """Return whether an option is given, and its own copy of inputs like `atoi(optarg)`."""
        if tests not in self._options:
            is_given = leaf(INPUT, BOOL, f"option_for_{name}")
            drawn = [it for it in self._m.answers if self.is_new(it) and it.traits == INPUT]
            copies = {it: leaf(INPUT, it.type, it.name) for it in drawn}
            self._options[tests] = is_given, build.substituter(copies)
        return self._options[tests]


def _excludes(taken: Path, test: Term) -> bool:
    """Ex) `letter == 'n'` excludes `letter != 'n'` and `letter == 'm'`."""
    return any(
        it is build.negate(test)
        or (it.op == test.op == "==" and it.args[0] is test.args[0] and it is not test)
        for it in taken
    )


def known_factors(m: Machine, sizes: Sequence[Term]) -> Path:
    """Ex) `count / shape[0]` divides evenly, if `count` is the product over `shape`."""
    if not m.products:
        return ()
    inputs = leaves_with(INPUT, sizes)
    divisors = [build.without_casts(it.args[1]) for it in subterms(sizes) if it.op == "/"]
    found = []
    for product, array in m.products.items():
        loaded = [it for key, it in m.results.items() if isinstance(key, tuple) and key[0] is array]
        parts = [it for it in divisors if m.products.get(it) is array and it is not product]
        for factor in (it for it in inputs if it in (*array.made.values(), *loaded, *parts)):
            found.append(is_multiple(product, factor))
    return tuple(found)


def any_rounds(name: str) -> Term:
    """Return the number of rounds of a loop that ends by chance."""
    return build.cast(leaf(INPUT, IntType(32, True), name), LONG)
