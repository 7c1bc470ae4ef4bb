"""When do two threads' accesses meet at one address, and when does that matter?"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from itertools import islice

from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_traceable, is_uniform
from cudalint.ir.types import ArrayType, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Cells, Fresh, Region, Space, Value
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import Factors, product_of, products, products_by_pitches
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    FALSE,
    INPUT,
    OPAQUE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)

_MAX_DIFFERENCES = 3
_MOST_FIELDS = 4
_FEW_SLOTS = 64


def same_address(twin: Twin, first: Access, second: Access, loose: Collection[Term]) -> Path:
    """Return conditions under which two accesses overlap, whatever the data and `loose` inputs.

    The twin makes the first. In `out[row * pitch + column]` with a pitch that is the caller's, both
    the rows and the columns must be equal: any caller passes a pitch that keeps rows apart.
    Likewise `out[rank[i]]` meets itself only where `i` is equal, as `rank` may be a permutation.
    """

    @cache
    def is_loose(factor: Term) -> bool:
        # Ex) no `head` keeps `ring[(head + t) % 64]` apart from the rest of the ring.
        bare = build.without_casts(factor)
        deciding = bare.args[1] if bare.op == "%" else bare
        if factor.traits & UNKNOWABLE:
            return True
        # Ex) `marks[(int)(t * step)]`: what is worked out in floats is no pitch.
        is_placed = any(it in loose for it in leaves(deciding))
        return is_placed and all(isinstance(it.type, IntType) for it in subterms([factor]))

    conditions: list[Term] = []
    # What both addresses have cancels here, so that the fields of a record give one query.
    coefficients: Counter[tuple[Factors, Term]] = Counter()
    is_one_layout = first.offset is second.offset and not is_loose(first.offset)
    multiply_out = products_by_pitches if is_one_layout else products
    for access, sign in ((first, 1), (second, -1)):
        for factors, coefficient in multiply_out(access.offset).items():
            unknown = tuple(filter(is_loose, factors))
            known = product_of(it for it in factors if it not in unknown)
            coefficients[unknown, twin(known) if sign > 0 else known] += sign * coefficient
            conditions += [_agree(twin, factor, is_loose, {}) for factor in unknown]
    differences: dict[Factors, Term] = {(): ZERO}
    for (unknown, known), coefficient in coefficients.items():
        part = build.multiply(known, constant(coefficient))
        differences[unknown] = build.add(differences.get(unknown, ZERO), part)
    # Ex) `rows[j][i]`: a pointer that is loaded leads to one buffer only from one address.
    if (pointer := first.region.is_present) and pointer.args:
        conditions.append(_agree(twin, pointer, is_loose, {}))
    distance = differences.pop(())
    conditions += [build.compare("==", each, ZERO) for each in differences.values()]
    if (
        first.offset is second.offset
        and first.size_bytes == second.size_bytes
        and _is_aligned(first)
    ):
        conditions.append(build.compare("==", distance, ZERO))
    else:
        conditions.append(build.compare("<", distance, constant(second.size_bytes)))
        conditions.append(build.compare("<", constant(-first.size_bytes), distance))
    return tuple(dict.fromkeys(each for each in conditions if each is not TRUE))


def covering(start: Term, size: Term, address: int) -> Path:
    """Return the conditions that an address is among the `size` bytes from `start`."""
    at = constant(address)
    return build.compare("<=", start, at), build.compare("<", at, build.add(start, size))


class Lattice(NamedTuple):
    """An access starts at `first` plus a multiple of `step`, as one field of an array's records."""

    first: int
    step: int

    @staticmethod
    def of(offset: Term) -> Lattice:
        parts = products(offset)
        return Lattice(parts.get((), 0), math.gcd(*(it for key, it in parts.items() if key)))


def may_overlap(one: Lattice, one_bytes: int, other: Lattice, other_bytes: int) -> bool:
    step, distance = math.gcd(one.step, other.step), other.first - one.first
    if step == 0:
        return -other_bytes < distance < one_bytes
    return distance % step < one_bytes or -distance % step < other_bytes


def _is_aligned(access: Access) -> bool:
    return not any(
        it % access.size_bytes for factors, it in products(access.offset).items() if factors
    )


def _agree(
    twin: Twin, term: Term, is_loose: Callable[[Term], bool], done: dict[Term, Term]
) -> Term:
    """Return a condition under which both threads have one value, whatever is loose in it."""
    if term not in done:
        if twin(term) is term:
            done[term] = TRUE
        elif twin.any_block and isinstance(term.source, Region) and term.source.is_shared:
            # Ex) `first = starts[blockIdx.x]`, kept in shared memory, may be each block's own.
            slots = [_agree(twin, arg, is_loose, done) for arg in term.args]
            done[term] = build.all_of([build.negate(twin.is_another(BLOCK)), *slots])
        elif not is_loose(term) or (term.op == "leaf" and not twin.shares(term)):
            done[term] = build.compare("==", twin(term), term)
        else:
            done[term] = build.all_of([_agree(twin, arg, is_loose, done) for arg in term.args])
    return done[term]


def is_any_slot(access: Access) -> bool:
    """Ex) `bins[text[i]]` may be any slot. With an offset of the thread's own, it is not."""
    return access.offset.traits & UNKNOWABLE == DATA and not access.offset.traits & PER_THREAD


def within_reach(slot: Access, other: Term, base: Scenario) -> Path:
    """Return the conditions that an offset is one that data may choose for an access.

    Ex) not that of `ids[t]`, for `bins[key & 255]`, where `ids` follows `bins` in one buffer.
    """
    is_one_array = slot.region.space is Space.SHARED and isinstance(slot.region.type, ArrayType)
    if not is_one_array and _start(slot.offset) != _start(other):
        return (FALSE,)
    low, high = Bounds(base, {}).of(slot.offset)
    inside = build.compare("<=", constant(low), other), build.compare("<=", other, constant(high))
    return conjuncts(build.all_of(inside))


def _start(offset: Term) -> dict[Factors, int]:
    """Return the part of an offset that neither a position nor data has a say in."""
    parts = products(offset).items()
    return {it: n for it, n in parts if not any(f.traits & (PER_THREAD | UNKNOWABLE) for f in it)}


def has_known_place(access: Access) -> bool:
    return not access.offset.traits & UNKNOWABLE and not _is_placed_by_floats(access)


def _is_placed_by_floats(access: Access) -> bool:
    """Ex) `marks[(int)(t * step)]`, for a `step` from outside."""
    reals = (it for it in subterms([access.offset]) if not isinstance(it.type, IntType))
    return any(it.traits & (INPUT | DATA) for it in reals)


def scatters_over_a_clear(first: Access, second: Access) -> bool:
    """Ex) `marks[t] = -1; marks[(int)(t * step)] = t;`: each slot is cleared by some thread."""
    is_clear = isinstance(first.value, Term) and first.value.value is not None
    return (
        first.region.is_shared
        and is_clear
        and bool(first.offset.traits & THREAD)
        and has_known_place(first)
        and _is_placed_by_floats(second)
        and not _has_a_place_of_its_own(second)
        and not second.offset.traits & OPAQUE
        and _start(first.offset) == _start(second.offset)
    )


def _has_a_place_of_its_own(access: Access) -> bool:
    """Ex) in `counts[best * 96 + t]`, whatever `best` is, a thread keeps to its own column."""
    parts = (subterms(it) for it in products(access.offset) if any(f.traits & THREAD for f in it))
    return any(all(isinstance(it.type, IntType) for it in part) for part in parts)


def slot_kept_off(first: Access, second: Access) -> Term | None:
    """Return the data that picks one access's slot, if the code seems to keep it off the other's.

    Ex) `if (t != *best) rows[t] = rows[*best]`, or `keys[count]` beside a `keys[CAPACITY + 1]`.
    """
    for slot, other in ((first, second), (second, first)):
        is_set_aside = (other.offset.integer or 0) >= _FEW_SLOTS * other.size_bytes
        if slot.region.is_shared and is_any_slot(slot) and is_set_aside:
            return leaves_with(DATA, [slot.offset])[0]
        if slot.region.is_shared and is_any_slot(slot) and other.offset.traits & THREAD:
            tested = leaves_with(DATA, [it for it in other.at.path if it.traits & THREAD])
            if both := [it for it in leaves_with(DATA, [slot.offset]) if it in tested]:
                return both[0]
            # Ex) `if (depth[t] == level) sums[t] += sums[parent[t]]`
            levels = [it for it in other.at.path if it.op == "==" and it.traits & DATA]
            if any(it in slot.at.path and it.args[1].traits & COUNTER for it in levels):
                return leaves_with(DATA, levels)[0]
        if slot.region.is_shared and is_any_slot(slot) and (owned := _tied_to_the_thread(slot)):
            return owned
    return None


def _tied_to_the_thread(slot: Access) -> Term | None:
    """Ex) `if (label == t) sums[label] -= 1`, or the same for a range that each thread owns."""
    tests = [it for it in slot.at.path if it.traits & THREAD and it.op in ("==", "<", "<=")]
    for load in leaves_with(DATA, [slot.offset]):
        own = [it for it in tests if load in leaves(it)]
        sides = {load in leaves(it.args[0]) for it in own}
        if len(sides) > 1 or any(it.op == "==" for it in own):
            return load
    return None


def updates_in_place(write: Access) -> bool:
    """Ex) `sum[0] += x`, which must be done neither twice nor by two threads at once."""
    value = write.value
    if not isinstance(value, Term) or value.op not in ("+", "-", "*", "/", "^", "cast"):
        return False
    return _loads_own_address(write, leaves_with(DATA, [value]))


def settles(launch: Launch, write: Access) -> bool:
    """Ex) `top = min(top, limit)` gives the same before and after another thread has done it."""
    value = write.value
    if not isinstance(value, Term) or value.op not in ("min", "max"):
        return False
    if not is_uniform(launch, value, THREAD if write.region.is_shared else THREAD | BLOCK):
        return False
    return _loads_own_address(write, value.args)


def _loads_own_address(write: Access, terms: Collection[Term]) -> bool:
    return any(each.source is write.region and each.args == (write.offset,) for each in terms)


def values_differ(twin: Twin, first: Value | None, second: Value | None) -> Term:
    """Return a condition under which, with suitable data, two stored values are not equal."""
    if (
        isinstance(first, Fresh)
        and isinstance(second, Fresh)
        and first.trait == second.trait == DATA
    ):
        # Ex) a slot of halves is cleared by one thread, and given a sum by another.
        if first.name != second.name:
            return TRUE
        if not all(map(is_traceable, leaves_with(UNKNOWABLE, [*first.sources, *second.sources]))):
            return FALSE
        pairs = zip(first.sources, second.sources, strict=False)
        return build.any_of(_differ(twin(one), other, {}) for one, other in pairs)
    if isinstance(first, Cells) and isinstance(second, Cells):
        both = (
            (it[1], second.cells[at][1]) for at, it in first.cells.items() if at in second.cells
        )
        return build.any_of(values_differ(twin, *it) for it in islice(both, _MOST_FIELDS))
    if not isinstance(first, Term) or not isinstance(second, Term):
        return FALSE
    # Ex) `x += __shfl_xor_sync(...)` may leave one value in all lanes, whatever `x` was.
    if not all(map(is_traceable, leaves_with(UNKNOWABLE, [first, second]))):
        return FALSE
    return _differ(twin(first), second, {})


def _differ(one: Term, other: Term, done: dict[tuple[Term, Term], Term]) -> Term:
    if one is other:
        return FALSE
    are_known = not (one.traits | other.traits) & UNKNOWABLE
    if are_known and isinstance(one.type, IntType) and isinstance(other.type, IntType):
        return build.compare("!=", _low_bits(one), _low_bits(other))
    if one.value is not None and other.value is not None:
        return TRUE if one.value != other.value else FALSE
    # Ex) a slot is cleared by one thread, and given a loaded value by another.
    if one.op != other.op or len(one.args) != len(other.args) or one.source is not other.source:
        return TRUE
    if one.op == "select" and not (one.args[0].traits | other.args[0].traits) & UNKNOWABLE:
        # Ex) two threads that both take the 0 of `t < n ? v[t] : 0`
        (test, *arms), (other_test, *other_arms) = one.args, other.args
        if arms[1].value is not None and arms[1].value == other_arms[1].value:
            ways = _differ(arms[0], other_arms[0], done), build.compare("!=", test, other_test)
            return build.all_of([build.any_of([test, other_test]), build.any_of(ways)])
    if (one, other) not in done:
        either = build.any_of(_differ(*it, done) for it in zip(one.args, other.args, strict=True))
        # Of a long sum of loads, a few will do.
        done[one, other] = (
            build.any_of(either.args[:_MAX_DIFFERENCES]) if either.op == "or" else either
        )
    return done[one, other]


def _low_bits(value: Term) -> Term:
    """Ex) `(unsigned char)x` is meant to drop the rest of `x`, which is no wrap to a witness."""
    type, inner = value.type, value.args[0] if value.op == "cast" else value
    if isinstance(type, IntType) and not type.signed and type.bits in (8, 16):
        mask = constant((1 << type.bits) - 1)
        return build.binary("&", inner.type, inner, mask) if build.is_wide(inner.type) else value
    return value
