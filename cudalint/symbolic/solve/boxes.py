"""Finding positions that satisfy conditions when all sizes are known, by halving boxes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from cudalint.symbolic.solve.query import (
    IMPOSSIBLE,
    OUT_OF_BUDGET,
    Answer,
    Witness,
)
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Bounds, Box
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import Term, leaves

_MAX_BOXES = 240
_FEW_POINTS = 1024


def lowest_point(conditions: Sequence[Term], scenario: Scenario, box: Box) -> Answer:
    """Look for a point in the box, trying low values first. Arithmetic wraps as it does in C."""
    for part, holds in _partition(conditions, scenario, box):
        corner = {variable: low for variable, (low, _) in part.items()}
        return Witness(scenario.choosing(corner)) if holds else OUT_OF_BUDGET
    return IMPOSSIBLE


def count_at_least(conditions: Sequence[Term], scenario: Scenario, box: Box) -> int:
    """Return a lower bound on the number of points in the box that satisfy the conditions."""
    found = 0
    for part, holds in _partition(conditions, scenario, box):
        volume = int(holds)
        for low, high in part.values():
            volume *= high - low + 1
        found += volume
    return found


def _partition(
    conditions: Sequence[Term], scenario: Scenario, box: Box
) -> Iterator[tuple[Box, bool]]:
    """Yield the parts in which the conditions hold throughout, then one undecided part, if any."""
    if any(low > high for low, high in box.values()):
        return
    pending = [box]
    is_undecided = False
    weights: dict[Term, int] | None = None
    # Ex) a mask that is shifted by the lane, which no interval follows, is tried for each thread.
    points = math.prod(high - low + 1 for low, high in box.values())
    for _ in range(max(_MAX_BOXES, 2 * points * (points <= _FEW_POINTS))):
        if not pending or EFFORT.is_used_up():
            break
        part = pending.pop()
        bounds = Bounds(scenario, part)
        verdict = bounds.assume(conditions)
        if verdict:
            yield part, True
        elif verdict is None:
            weights = weights or _weights(conditions, scenario)
            variable = _widest(conditions, bounds, part, weights)
            if variable is None:
                is_undecided = True
                continue
            low, high = part[variable]
            middle = (low + high) // 2
            pending += [{**part, variable: (middle + 1, high)}, {**part, variable: (low, middle)}]
    if pending or is_undecided:
        yield box, False


def _weights(conditions: Sequence[Term], scenario: Scenario) -> dict[Term, int]:
    """Rate each variable by how far one step of it moves the two sides of a comparison."""
    weights: dict[Term, int] = {}
    for condition in conditions:
        for side in condition.args if condition.op in ("<", "<=", "==", "!=") else ():
            for atom, factor in linear(side, scenario).coefficients.items():
                inner = linear(atom.args[0], scenario).coefficients if atom.args else {}
                for variable in leaves(atom):
                    weight = abs(factor * inner.get(variable, 1))
                    weights[variable] = max(weights.get(variable, 1), weight)
    return weights


def _widest(
    conditions: Sequence[Term], bounds: Bounds, box: Box, weights: dict[Term, int]
) -> Term | None:
    best, best_score = None, 0
    for condition in conditions:
        if bounds.of(condition)[0]:
            continue
        for variable in leaves(condition):
            low, high = box.get(variable, (0, 0))
            score = (high - low) * weights.get(variable, 1)
            if score > best_score:
                best, best_score = variable, score
    return best
