"""Terms as sums, on the assumption that nothing in them wraps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from itertools import product

from cudalint.ir.types import BOOL, LONG
from cudalint.records import NamedTuple
from cudalint.symbolic.terms.arithmetic import EXACT
from cudalint.symbolic.terms.build import (
    add,
    apply,
    cast,
    is_wide,
    multiply,
    rebuild,
    select,
    subtract,
    without_casts,
)
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BY_AGE,
    ONE,
    PER_THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
)
from cudalint.symbolic.terms.undoing import UNDOING

Factors = tuple[Term, ...]

_MAX_EXPANDED_DEPTH = 32
_MAX_PRODUCTS = 48


class Linear(NamedTuple):
    """A constant plus multiples of atoms: variables, or parts that aren't linear in them."""

    coefficients: dict[Term, int]
    constant: int


def linear(term: Term, scenario: Scenario) -> Linear:
    coefficients: dict[Term, int] = {}
    offset = 0
    pending = [(term, 1)]
    # Shared parts could make the walk exponential; what is left past the budget stays an atom.
    budget = 400
    while pending:
        part, factor = pending.pop()
        budget -= 1
        value = _uniform_value(part, scenario)
        if value is not None:
            offset += factor * value
        elif budget > 0 and (pieces := _pieces(part, scenario)):
            pending.extend((piece, factor * scale) for piece, scale in pieces)
        else:
            coefficients[part] = coefficients.get(part, 0) + factor
    return Linear({atom: factor for atom, factor in coefficients.items() if factor}, offset)


def _uniform_value(term: Term, scenario: Scenario) -> int | None:
    return None if term.traits & (PER_THREAD | UNKNOWABLE) else scenario.integer(term)


def _pieces(term: Term, scenario: Scenario) -> list[tuple[Term, int]]:
    op, args = term.op, term.args
    if not is_wide(term.type):
        return []
    if op in ("cast", "fit") and is_wide(args[0].type):
        return [(args[0], 1)]
    if op in ("+", "-"):
        return [(args[0], 1), (args[1], 1 if op == "+" else -1)]
    if op == "*":
        for scale, rest in (args, args[::-1]):
            if (factor := _uniform_value(scale, scenario)) is not None:
                return [(rest, factor)]
    if op == "<<" and (shift := _uniform_value(args[1], scenario)) is not None and 0 <= shift < 64:
        return [(args[0], 1 << shift)]
    if op == "select" and (test := _uniform_value(args[0], scenario)) is not None:
        return [(args[1 if test else 2], 1)]
    return []


def summands(term: Term) -> list[tuple[Term, int]]:
    """Split a term at `+` and `-` into parts, each with its sign."""
    found: list[tuple[Term, int]] = []
    pending = [(term, 1)]
    while pending:
        part, sign = pending.pop()
        bare = without_casts(part)
        if bare.op in ("+", "-", "fit") and is_wide(bare.type) and len(found) + len(pending) < 32:
            signs = (sign, -sign if bare.op == "-" else sign)
            pending.extend(zip(bare.args, signs, strict=False))
        else:
            found.append((bare, sign))
    return found[::-1]


def slope(term: Term, variable: Term) -> Term | None:
    """Return how much a term grows when the variable grows by one, if that is always the same."""
    if term is variable:
        return ONE
    if variable not in leaves(term):
        return ZERO
    if term.depth > 24 or term.op not in ("cast", "fit", "+", "-", "*"):
        return None
    if term.op == "*":
        for scale, rest in (term.args, term.args[::-1]):
            if variable not in leaves(scale):
                inner = slope(rest, variable)
                return None if inner is None else multiply(inner, cast(scale, LONG))
        return None
    first = slope(term.args[0], variable)
    if first is None or len(term.args) == 1:
        return first
    second = slope(term.args[1], variable)
    return None if second is None else (add if term.op == "+" else subtract)(first, second)


def products(term: Term) -> Mapping[Factors, int]:
    """Multiply a term out: `(i + 1) * w` gives `{(i, w): 1, (w,): 1}`."""
    if term.known_products is None:
        if term.serial < UNDOING.first_serial:
            UNDOING.restore_later(term, "known_products")
        term.known_products = _multiplied_out(term)
    return term.known_products


def products_by_pitches(term: Term) -> Mapping[Factors, int]:
    """As `products`, but a sum of sizes stays one factor: `y * (w + 2)` gives `{(y, w + 2): 1}`."""
    return _by_pitches({}, term)


def _by_pitches(done: dict[Term, Mapping[Factors, int]], term: Term) -> Mapping[Factors, int]:
    if term not in done:
        bare = without_casts(term)
        is_pitch = bare.op in ("+", "-") and not bare.traits & (PER_THREAD | UNKNOWABLE)
        done[term] = {(bare,): 1} if is_pitch else _multiplied_out(term, partial(_by_pitches, done))
    return done[term]


def _multiplied_out(
    term: Term, parts_of: Callable[[Term], Mapping[Factors, int]] = products
) -> Mapping[Factors, int]:
    term = without_casts(term)
    if term.integer is not None:
        return {(): _signed(term)} if term.integer else {}
    is_shift = term.op == "<<" and 0 <= (term.args[1].integer or -1) < 64
    if not is_wide(term.type) or not (is_shift or term.op in ("fit", "+", "-", "*")):
        return {(term,): 1}
    if term.depth > _MAX_EXPANDED_DEPTH:
        return {(term,): 1}
    parts = [parts_of(arg) for arg in term.args]
    if is_shift:
        parts[1] = {(): 1 << parts[1][()]}
    if term.op in ("*", "<<"):
        pairs = product(parts[0].items(), parts[1].items())
        items = [(_ordered(one + other), a * b) for (one, a), (other, b) in pairs]
    else:
        signs = zip(parts, (1, -1 if term.op == "-" else 1), strict=False)
        items = [(factors, sign * it) for part, sign in signs for factors, it in part.items()]
    total: dict[Factors, int] = {}
    for factors, coefficient in items:
        total[factors] = total.get(factors, 0) + coefficient
    return {it: n for it, n in total.items() if n} if len(total) <= _MAX_PRODUCTS else {(term,): 1}


def _signed(number: Term) -> int:
    """An unsigned constant just below its type's end stands for a negative one."""
    value, end = number.integer or 0, 1 << 8 * number.type.size_bytes
    return value - end if is_wide(number.type) and value >= end - 2**24 else value


def _ordered(factors: Factors) -> Factors:
    return tuple(sorted(factors, key=BY_AGE))


def product_of(factors: Iterable[Term], coefficient: int = 1) -> Term:
    return reduce(multiply, factors, constant(coefficient))


def steps(term: Term) -> tuple[dict[Term, Term], Term]:
    """Return what each part that varies by thread is multiplied by, and the rest of the sum."""
    found: dict[Term, Term] = {}
    rest = ZERO
    for factors, coefficient in products(term).items():
        varying = [factor for factor in factors if factor.traits & PER_THREAD]
        step = product_of((it for it in factors if it not in varying), coefficient)
        if varying:
            part = reduce(multiply, varying)
            found[part] = add(found.get(part, ZERO), step)
        else:
            rest = add(rest, step)
    return found, rest


def unwrapper(traits: int) -> Callable[[Term], Term]:
    """Return a function that makes arithmetic in the parts with these traits too wide to wrap."""
    done: dict[Term, Term] = {}

    def widen(part: Term) -> Term:
        if part not in done:
            if part.integer is not None and part.type != BOOL:
                done[part] = constant(_signed(part), EXACT)
            elif part.op == "leaf" or not part.traits & traits:
                done[part] = part
            elif part.op in ("cast", "fit") and is_wide(part.type) and is_wide(part.args[0].type):
                done[part] = widen(part.args[0])
            elif part.op == "select":
                test, then, otherwise = map(widen, part.args)
                done[part] = select(
                    test, cast(then, EXACT) if is_wide(part.type) else then, otherwise
                )
            elif is_wide(part.type):
                done[part] = apply(part.op, EXACT, *map(widen, part.args))
            else:
                done[part] = rebuild(part, list(map(widen, part.args)))
        return done[part]

    return widen
