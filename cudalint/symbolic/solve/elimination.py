"""Cheap proofs that constraints contradict each other, in less time than z3 takes to start.

Three moves take turns. Ranges are narrowed, and rule out cases. An equation is split into digits:
`256*b + t == 256*b' + t'` gives `t == t'` and `b == b'`, since `t - t'` stays below 256. And each
inequality of the fault starts a chain of eliminations. If none ends it, a choice is split.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from cudalint.records import NamedTuple
from cudalint.symbolic.solve import polynomials as poly
from cudalint.symbolic.solve.chains import Chains
from cudalint.symbolic.solve.constraints import Constraint, Either, Zero, variables_in
from cudalint.symbolic.solve.polynomials import Monomial, Polynomial, Ranges
from cudalint.symbolic.terms.effort import EFFORT

_MAX_SPLITS = 4
_MAX_CASES = 12
_MAX_SLACK = 32  # two accesses of up to 16 bytes overlap within this
_EFFORT_PER_CONSTRAINT = 5
_EFFORT_FOR_CASES = 1_500


class _Goal(NamedTuple):
    """The `seeds` stem from the fault. Proofs start from them, and split their choices first."""

    seeds: list[Constraint]
    facts: list[Constraint]
    ranges: Ranges


def is_contradictory(fault: list[Constraint], given: list[Constraint], ranges: Ranges) -> bool:
    own = dict(ranges)
    return _refutes(_Goal(_with_equations(fault, own), given, own), _MAX_SPLITS)


def _with_equations(constraints: list[Constraint], ranges: Ranges) -> list[Constraint]:
    """`p >= 0` and `-p >= 0` are `p == 0`. With `3 - p >= 0`, it equals a new variable up to 3."""
    kept: list[Constraint] = []
    for constraint in constraints:
        last = kept[-1] if kept else None
        if isinstance(last, dict) and isinstance(constraint, dict) and any(last):
            width = poly.as_number(poly.plus(last, constraint))
            if width is not None and 0 <= width <= _MAX_SLACK:
                slack = min(0, *ranges) - 2
                ranges[slack] = (0, width)
                kept[-1] = Zero(poly.minus(last, {(slack,): 1}) if width else last)
                continue
        if constraint not in kept:
            kept.append(constraint)
    return kept


def _refutes(goal: _Goal, splits: int) -> bool:
    while True:
        simpler = _simplified(goal)
        if simpler is None:
            return True
        seeds, facts, ranges = simpler
        # An equation says nothing of its own digits, and would only lead the chains astray.
        others: list[Constraint] = [each for each in seeds if not isinstance(each, Zero)]
        chains = Chains(list(_inequalities(others + facts)), ranges)
        digits = [each for seed in seeds for each in _split_into_digits(seed, chains, ranges)]
        if len(digits) == len(seeds) or EFFORT.is_used_up():
            break
        goal = _Goal(digits, facts, ranges)
    equations = [each for each in seeds if isinstance(each, Zero)]
    if equations and all(_has_free_pitch(each, seeds + facts) for each in equations):
        return any(map(chains.refute, _inequalities(others)))
    if equations:
        chains = Chains(list(_inequalities(seeds + facts)), ranges)
    if any(map(chains.refute, _inequalities(seeds))):
        return True
    choice = _choice_to_split(seeds, facts) if splits and not EFFORT.is_used_up() else None
    if choice is None:
        return False
    seeds, facts = ([it for it in each if it is not choice] for each in (seeds, facts))
    goals = (_Goal([*case, *seeds], facts, dict(ranges)) for case in choice.cases)
    # A goal that can be met goes on splitting, while each digit that was split off was progress.
    with EFFORT.at_most(_EFFORT_FOR_CASES):
        return all(_refutes(each, splits - 1) for each in goals)


def _has_free_pitch(equation: Zero, constraints: list[Constraint]) -> bool:
    """Ex) `x + pitch * y` meets itself for some `pitch`, if nothing else mentions that."""
    factors = {it for monomial in equation.polynomial for it in monomial[:-1]}
    others = (it for it in constraints if it is not equation)
    bounding = (it for it in others if not isinstance(it, dict) or len(it) > 1 + (() in it))
    return bool(factors and factors.difference(variables_in(bounding)))


def _inequalities(constraints: list[Constraint]) -> Iterator[Polynomial]:
    for constraint in constraints:
        if isinstance(constraint, Zero):
            yield poly.tightened(constraint.polynomial)
            yield poly.tightened(poly.minus({}, constraint.polynomial))
        elif not isinstance(constraint, Either):
            yield constraint


def _split_into_digits(seed: Constraint, chains: Chains, ranges: Ranges) -> list[Constraint]:
    """`low + base * high == 0` needs both to be 0, if `low` stays nearer to 0 than `base`."""
    if not isinstance(seed, Zero):
        return [seed]
    for base, high in _bases(seed.polynomial, ranges):
        low = poly.minus(seed.polynomial, poly.times(base, high))
        reaching = [poly.tightened(poly.minus(side, base)) for side in (low, poly.minus({}, low))]
        if not low and poly.highest(poly.minus({}, base), ranges) < 0:
            return _split_into_digits(Zero(high), chains, ranges)
        if low and all(poly.highest(it, ranges) < 0 or chains.refute(it) for it in reaching):
            parts = [_split_into_digits(Zero(each), chains, ranges) for each in (low, high)]
            return parts[0] + parts[1]
    return [seed]


def _bases(equation: Polynomial, ranges: Ranges) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Yield a factor that some of the products share, with what it multiplies."""
    factors = sorted({it for monomial in equation for it in monomial[:-1] if ranges[it][0] >= 0})
    for variable in factors:
        high = poly.factor_of(equation, variable)
        base = [variable]
        # Ex) `i + rows * columns * plane`
        while shared := [it for it in factors if all(it in monomial[:-1] for monomial in high)]:
            base.append(shared[0])
            high = poly.factor_of(high, shared[0])
        unit = math.gcd(*high.values())
        yield {tuple(sorted(base)): unit}, {monomial: it // unit for monomial, it in high.items()}
    for least in sorted({abs(it) for monomial, it in equation.items() if monomial})[1:]:
        large: dict[Monomial, int] = {m: it for m, it in equation.items() if m and abs(it) >= least}
        unit = math.gcd(*large.values())
        yield poly.number(unit), {monomial: it // unit for monomial, it in large.items()}


def _choice_to_split(seeds: list[Constraint], facts: list[Constraint]) -> Either | None:
    """Take a choice of the fault, or else one that bears on it, directly or through a fact."""
    near = set(variables_in(seeds))
    plain = [set(variables_in([it])) for it in facts if not isinstance(it, Either)]
    further = near.union(*(own for own in plain if own & near))
    choices = [it for it in seeds + facts if isinstance(it, Either) and len(it.cases) <= _MAX_CASES]
    for wanted in (near, further):
        for choice in choices:
            if max(variables_in([choice]), default=None) in wanted:
                return choice
    return None


def _simplified(goal: _Goal) -> _Goal | None:
    """Use up plain equations, narrow the ranges, and drop the cases that they rule out."""
    seeds, facts, ranges = goal
    while True:
        while solved := next(filter(None, map(_solved, seeds + facts)), None):
            if EFFORT.is_used_up():
                return _Goal(seeds, facts, ranges)
            variable, value = solved
            low, high = ranges[variable]
            ends = poly.minus(value, {}, low), poly.minus(poly.number(high), value)
            facts = [*facts, *(it for it in ends if poly.highest(poly.minus({}, it), ranges) > 0)]
            seeds, facts = (_replaced(each, variable, value) for each in (seeds, facts))
        count = len(seeds)
        seeds, facts = _differences(seeds, _distinct(facts))
        if any(map(_solved, seeds[count:])):
            continue
        EFFORT.spent += _EFFORT_PER_CONSTRAINT * (len(seeds) + len(facts))
        if not _narrow(list(_inequalities(facts + seeds)), ranges):
            return None
        choices = sum(isinstance(it, Either) for it in seeds + facts)
        seeds, facts = _pruned(seeds, ranges), _pruned(facts, ranges)
        # Ex) `threadIdx.y`, in a block of one row
        in_equations = variables_in(it for it in seeds if isinstance(it, Zero))
        pinned = [it for it in dict.fromkeys(in_equations) if ranges[it][0] == ranges[it][1]]
        seeds += [Zero(poly.minus({(it,): 1}, {}, ranges[it][0])) for it in pinned]
        if not pinned and choices == sum(isinstance(it, Either) for it in seeds + facts):
            return _Goal(seeds, facts, ranges)


def _distinct(constraints: list[Constraint]) -> list[Constraint]:
    """What two threads have in common comes twice, once they are known to agree."""
    keyed = {frozenset(it.items()) if isinstance(it, dict) else id(it): it for it in constraints}
    return list(keyed.values())


def _differences(
    seeds: list[Constraint], facts: list[Constraint]
) -> tuple[list[Constraint], list[Constraint]]:
    """Two equations for one variable give an equation without it.

    So `i % w == j % w` and `i / w == j / w` come to `i == j`.
    """
    first: dict[int, Polynomial] = {}
    found: list[Constraint] = []
    kept: list[Constraint] = []
    for fact in facts:
        equation = fact.polynomial if isinstance(fact, Zero) else {}
        own = [monomial[0] for monomial, it in equation.items() if len(monomial) == 1 == it]
        if shared := [it for it in own if it in first]:
            found += [Zero(it) for it in [poly.minus(equation, first[shared[0]])] if it]
        else:
            first |= dict.fromkeys(own, equation)
            kept.append(fact)
    return seeds + found, kept


def _narrow(inequalities: list[Polynomial], ranges: Ranges) -> bool:
    """Bound the variables of each inequality by the others. Say whether all may still hold."""
    for inequality in sorted(inequalities, key=poly.last_variable):
        spare = poly.highest(inequality, ranges)
        if spare < 0:
            return False
        for monomial, factor in inequality.items():
            room = spare // abs(factor)
            if len(monomial) == 1:
                low, high = ranges[monomial[0]]
                if room < high - low:
                    ranges[monomial[0]] = (high - room, high) if factor > 0 else (low, low + room)
            elif factor > 0 and all(ranges[it][0] >= 0 for it in monomial):
                # Ex) `i < rows * columns` needs both to be above 0.
                is_needed = room < math.prod(ranges[it][1] for it in monomial)
                for variable in monomial if is_needed else ():
                    ranges[variable] = max(ranges[variable][0], 1), ranges[variable][1]
    return True


def _pruned(constraints: list[Constraint], ranges: Ranges) -> list[Constraint]:
    kept: list[Constraint] = []
    for constraint in constraints:
        if not isinstance(constraint, Either):
            kept.append(constraint)
            continue
        EFFORT.spent += _EFFORT_PER_CONSTRAINT * len(constraint.cases)
        cases = [case for case in constraint.cases if _may_hold(case, ranges)]
        if len(cases) > 1:
            kept.append(Either(cases))
        else:
            kept += _pruned(cases[0], ranges) if cases else [poly.number(-1)]
    return kept


def _may_hold(case: list[Constraint], ranges: Ranges) -> bool:
    choices = [each.cases for each in case if isinstance(each, Either)]
    return all(poly.highest(each, ranges) >= 0 for each in _inequalities(case)) and all(
        any(_may_hold(inner, ranges) for inner in cases) for cases in choices
    )


def _solved(constraint: Constraint) -> tuple[int, Polynomial] | None:
    """Solve an equation for a variable, if that leaves at most one other and a number."""
    if not isinstance(constraint, Zero) or len(constraint.polynomial) > 3:
        return None
    divisor = math.gcd(*constraint.polynomial.values()) or 1
    equation = {monomial: it // divisor for monomial, it in constraint.polynomial.items()}
    if len(equation) - (() in equation) > 2:
        return None
    is_linear = all(len(monomial) <= 1 for monomial in equation)
    # Ex) `t` is `32 * warp`, once its lane is known to be 0.
    for variable in sorted(poly.variables(equation), reverse=True)[: 1 + is_linear]:
        factor = poly.as_number(poly.factor_of(equation, variable))
        if factor in (1, -1):
            return variable, poly.plus({(variable,): 1}, equation, -factor)
    return None


def _replaced(constraints: list[Constraint], variable: int, value: Polynomial) -> list[Constraint]:
    EFFORT.spent += len(constraints)
    result: list[Constraint] = []
    for each in constraints:
        if isinstance(each, Either):
            # Choices nest, and one that keeps the variable only loses its tie to the rest.
            cases = (_replaced(it, variable, value) for it in each.cases)
            result.append(each if EFFORT.is_used_up() else Either(list(cases)))
        elif isinstance(each, Zero):
            equation = poly.replaced(each.polynomial, variable, value)
            result += [Zero(equation)] if equation else []
        else:
            new = poly.replaced(each, variable, value)
            result.append(each if new is each else poly.tightened(new))
    return result
