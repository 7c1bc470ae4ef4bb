"""A query made ready for solving: its variables, their ranges, and the conditions that matter."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property

from cudalint.ir.types import INT, IntType
from cudalint.symbolic.solve.query import Query, Range
from cudalint.symbolic.terms.arithmetic import limits
from cudalint.symbolic.terms.build import compare, is_wide, without_casts
from cudalint.symbolic.terms.conditions import Path, settled
from cudalint.symbolic.terms.divisibility import multiples
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    BY_AGE,
    CHOSEN,
    COUNTER,
    FALSE,
    PER_THREAD,
    TARGET,
    THREAD,
    UNKNOWABLE,
    Term,
    divisions,
    leaves,
    subterms,
)

LARGEST_SIZE = 2**44
_VARIABLE = CHOSEN | PER_THREAD | UNKNOWABLE


class Problem:
    """Of what the query takes as given, `connected` shares a variable with the fault.

    `unrelated` is the rest, and `given` has the ends of the positions too. `stated` are the ranges
    that the user gave for inputs, by name.
    """

    def __init__(self, query: Query, base: Scenario, stated: Mapping[str, Range]) -> None:
        self.query = query
        self.base = base.choosing(query.fixed) if query.fixed else base
        self._stated = stated
        of_threads = [it for it in query.given if it.traits & PER_THREAD]
        reached = self._variables([*query.conditions, *query.shown, *query.usual, *of_threads])
        self.connected, self.unrelated = self._split(reached)
        self.variables = variables = sorted(reached, key=BY_AGE)
        self.positions = [each for each in query.ends if each in reached]
        self.sizes = [it for it in variables if it.traits & CHOSEN and it not in query.ends]
        self.unknowns = [it for it in variables if it.traits & UNKNOWABLE and it not in query.ends]
        # The test of its loop bounds a counter already.
        self.given = self.connected + tuple(
            compare("<", position, query.ends[position])
            for position in self.positions
            if not position.traits & COUNTER
        )
        self.ranges = {size: self._range(size) for size in self.sizes}

    def _variables(self, terms: Iterable[Term]) -> set[Term]:
        found: set[Term] = set()
        pending = list(set().union(*map(leaves, terms)))
        while pending:
            leaf = pending.pop()
            if leaf.traits & TARGET:
                pending += [inner for arg in leaf.args for inner in leaves(arg)]
            elif leaf not in found and leaf not in self.query.fixed:
                found.add(leaf)
                if leaf in self.query.ends and not leaf.traits & COUNTER:
                    pending += leaves(self.query.ends[leaf])
        return found

    def _split(self, reached: set[Term]) -> tuple[Path, Path]:
        """Add to `reached` whatever the given conditions connect with it."""
        given = self.query.given
        on_sizes = [it for it in given if it.traits & _VARIABLE and not it.traits & PER_THREAD]
        apart = {it: own for it in on_sizes if (own := self._of_condition(it))}
        while joining := [it for it, own in apart.items() if not reached.isdisjoint(own)]:
            for condition in joining:
                reached.update(apart.pop(condition))
        return tuple([it for it in given if it not in apart]) if apart else given, tuple(apart)

    def _of_condition(self, condition: Term) -> Collection[Term]:
        own, query = leaves(condition), self.query
        is_plain = query.ends.keys().isdisjoint(own) and query.fixed.keys().isdisjoint(own)
        return own if is_plain and not condition.traits & TARGET else self._variables([condition])

    def unrelated_groups(self) -> list[Path]:
        """Split the unrelated conditions into groups that share no variable."""
        groups: list[tuple[set[Term], set[Term]]] = []
        for condition in self.unrelated:
            variables, members = self._variables([condition]), {condition}
            for group in [it for it in groups if not variables.isdisjoint(it[0])]:
                groups.remove(group)
                variables |= group[0]
                members |= group[1]
            groups.append((variables, members))
        return [tuple(it for it in self.unrelated if it in members) for _, members in groups]

    def _range(self, size: Term) -> Range:
        most = limits(size.type)[1] if isinstance(size.type, IntType) else 0
        low, high = self.query.ranges.get(size, (0, LARGEST_SIZE))
        stated = self._stated.get(size.name) or self._stated.get(size.source, (low, high))
        return max(low, stated[0]), min(high, stated[1], most)

    def key(self) -> Hashable:
        """Return all that decides whether the conditions can hold."""
        return self.query.conditions, self.given, self.box_key

    @cached_property
    def box_key(self) -> Hashable:
        query = self.query
        positions = [(it, query.ends[it], query.ranges.get(it)) for it in self.positions]
        return *positions, *self.ranges.items(), *query.fixed.items()

    def box(self, scenario: Scenario) -> dict[Term, Range]:
        """Return ranges for the positions, and for the sizes that a scenario leaves open."""
        box = {size: own for size, own in self.ranges.items() if size not in scenario.chosen}
        bounds = Bounds(scenario, box)
        for position in self.positions:
            low, high = self.query.ranges.get(position, (0, LARGEST_SIZE))
            high = min(high, bounds.most(self._end(position)) - 1)
            box[position] = bounds.known[position] = (low, high)
        return box

    def _end(self, position: Term) -> Term:
        """No GPU takes the number of blocks or threads that a negative `int` converts to."""
        end = self.query.ends[position]
        is_converted = end.op == "cast" and end.args[0].type == INT
        return end.args[0] if is_converted and position.traits & (THREAD | BLOCK) else end

    def positive(self) -> frozenset[Term]:
        """Return the computed sizes that end a position, or that one is divided by."""
        threads = [it for it in (*self.query.conditions, *self.given) if it.traits & PER_THREAD]
        sizes = [self.query.ends[it] for it in self.positions if it.traits & (THREAD | BLOCK)]
        # An unsigned difference that has wrapped is above 0 too, but no GPU takes such a grid.
        above_zero = (it.args[1] for it in self.given if it.op == "<" and it.args[0].value == 0)
        sizes += [it for it in above_zero if it in self.query.ends.values()]
        sizes += [it.args[1] for it in divisions(threads) if it.args[0].traits & PER_THREAD]
        whole = (it for it in sizes if not it.traits & PER_THREAD and is_wide(it.type))
        computed = map(without_casts, whole)
        return frozenset(it for it in computed if it.op not in ("leaf", "const"))

    def pitches(self) -> frozenset[Term]:
        """Return the sums of sizes that a position is multiplied by in the fault."""
        parts = subterms(self.query.conditions)
        pending = [it for it in parts if it.op == "*" and it.traits & PER_THREAD]
        found: set[Term] = set()
        for product in pending:
            sizes = [without_casts(it) for it in product.args if not it.traits & PER_THREAD]
            pending += (it for it in sizes if it.op == "*")
            found.update(it for it in sizes if it.op in ("+", "-") and is_wide(it.type))
        return frozenset(found)

    def units(self) -> dict[Term, int]:
        """Return what each size is a multiple of, as after `assert(n % 32 == 0)`."""
        found: dict[Term, int] = {}
        for size, unit in multiples(self.given):
            if size in self.ranges:
                found[size] = math.lcm(found.get(size, 1), unit)
        return found

    def known(self, conditions: Path) -> Path:
        """Return conditions that imply these, whatever the unknown values are."""
        if not self.unknowns:
            return conditions
        unknowns = set(self.unknowns)
        return settled(
            conditions, lambda test: test if unknowns.isdisjoint(leaves(test)) else FALSE
        )

    @cached_property
    def known_conditions(self) -> Path:
        return self.known((*self.given, *self.query.conditions))

    def holds(self, scenario: Scenario) -> bool:
        """Evaluate everything with C's widths."""
        query = self.query
        has_values = all(scenario.value(term) is not None for term in query.shown)
        return has_values and scenario.satisfies((*query.conditions, *self.given))
