"""Reading bounds and divisions out of terms, however they were spelled."""

from __future__ import annotations

from cudalint.ir.types import LONG, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.linear import summands
from cudalint.symbolic.terms.term import (
    BLOCK,
    ONE,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
)


class Guard(NamedTuple):
    """A condition that says `index < bound`, or `<=`, where only the index varies by thread."""

    condition: Term
    index: Term  # type: ignore[assignment]  # no guard is searched as a tuple
    bound: Term
    is_inclusive: bool


class Division(NamedTuple):
    """A dimension as `extent / unit`. `rounding` is "up", "down", or "spare" for `n / d + 1`.

    If the dimension is a choice, the division is the side that is taken `when` some tests pass.
    """

    term: Term
    extent: Term
    unit: Term
    rounding: str
    when: tuple[Term, ...] = ()


def guards_in(condition: Term) -> list[Guard]:
    if condition.op not in ("<", "<=") or condition.traits & UNKNOWABLE:
        return []
    if not condition.traits & (THREAD | BLOCK) or not isinstance(condition.args[0].type, IntType):
        return []
    left, right = condition.args
    splits = (_split(left, each) for each in upper_bounds(right))
    return [_guard(condition, *split) for split in splits if split]


def joins_axes(test: Term) -> bool:
    """Ex) `x < w || y < h`, which one axis passes whatever the other's index is."""
    parts = test.args if test.op == "or" else ()
    axes = {tuple(leaves_with(BLOCK, [it])) for it in parts if guards_in(it)} - {()}
    return len(axes) == len(parts) > 0


def _guard(condition: Term, index: Term, bound: Term) -> Guard:
    if condition.op == "<=" and _constant_part(bound) < 0:
        # Ex) `i <= n - 1`
        return Guard(condition, index, build.add(bound, ONE), is_inclusive=False)
    return Guard(condition, index, bound, condition.op == "<=")


def upper_bounds(term: Term) -> list[Term]:
    """Ex) being under `min(start + 256, n)` is being under both."""
    bare = _without_wide_casts(term)
    if bare.op == "min" and bare.traits & PER_THREAD:
        return [each for arg in bare.args for each in upper_bounds(arg)]
    return [bare if bare.traits & PER_THREAD and isinstance(bare.type, IntType) else term]


def _without_wide_casts(term: Term) -> Term:
    while term.op == "cast" and term.type.size_bytes >= 4:
        term = term.args[0]
    return term


def _split(left: Term, right: Term) -> tuple[Term, Term] | None:
    """Move what varies by thread to the left, and the rest to the right."""
    if not isinstance(right.type, IntType):
        return None
    if not right.traits & PER_THREAD:
        return (left, right) if left.traits & (THREAD | BLOCK) else None
    signs: dict[Term, int] = {}
    for part, sign in [*summands(left), *((part, -sign) for part, sign in summands(right))]:
        signs[part] = signs.get(part, 0) + sign
    varying = {part: sign for part, sign in signs.items() if sign and part.traits & PER_THREAD}
    if not varying or any(sign != 1 for sign in varying.values()):
        return None
    index = build.total(varying)
    rest = [
        build.multiply(part, constant(-sign)) for part, sign in signs.items() if part not in varying
    ]
    return (index, build.total(rest)) if index.traits & (THREAD | BLOCK) else None


def division_in(size: Term) -> Division | None:
    """Find the division that a dimension comes from, under any cap or floor."""
    term = _without_wide_casts(size)
    if term.op == "select":
        return _in_a_choice(*term.args)
    if term.op in ("min", "max"):
        return next(filter(None, map(division_in, term.args)), None)
    if term.op == "ceil" and (quotient := _quotient(term.args[0])):
        is_real = not isinstance(quotient.term.type, IntType)
        return quotient._replace(rounding="up") if is_real else division_in(term.args[0])
    if term.op == "+":
        for first, second in (term.args, term.args[::-1]):
            if quotient := _quotient(first):
                return _with_added_block(quotient, second)
    quotient = _quotient(term)
    if quotient is None:
        return None
    padding = build.subtract(quotient.unit, ONE)
    parts = summands(quotient.extent)
    has_unit = any(part is build.without_casts(quotient.unit) for part, _ in parts)
    added = _constant_part(quotient.extent)
    if (padding.integer is not None and added >= padding.integer) or (has_unit and added == -1):
        return quotient._replace(extent=build.subtract(quotient.extent, padding), rounding="up")
    return quotient


def _in_a_choice(test: Term, then: Term, otherwise: Term) -> Division | None:
    """Ex) `width <= 1024 ? rows : (rows * width + 1023) / 1024` rounds up for wide rows only."""
    first, second = division_in(then), division_in(otherwise)
    if first and second and first.extent is second.extent:
        return first
    taken, when = (first, test) if first else (second, build.negate(test))
    return taken and taken._replace(when=(*taken.when, when))


def _with_added_block(quotient: Division, added: Term) -> Division:
    if added.value is None:
        return quotient._replace(rounding="up")  # Ex) `n / d + (n % d != 0)`
    if _constant_part(quotient.extent) == -1:  # Ex) `(n - 1) / d + 1`
        return quotient._replace(extent=build.add(quotient.extent, ONE), rounding="up")
    return quotient._replace(rounding="spare")


def _quotient(term: Term) -> Division | None:
    term = _without_wide_casts(term)
    if term.op == "/":
        extent, unit = (build.cast(_without_wide_casts(arg), LONG) for arg in term.args)
        return Division(term, extent, unit, "down")
    if term.op == ">>" and term.args[1].integer is not None and 0 <= term.args[1].integer < 32:
        return Division(term, term.args[0], constant(1 << term.args[1].integer), "down")
    return None


def _constant_part(term: Term) -> int:
    return sum(sign * (part.integer or 0) for part, sign in summands(term))
