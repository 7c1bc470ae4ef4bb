"""When must two threads' data pick one element, so that plain updates of it collide?

    weights[index[i]] += step[i];    `index` may be a permutation
    births[month[i]]++;              it can't be, if 50,000 people share 12 months

Loaded indices are taken to differ, unless the code shows that they don't: there are more of them
than elements, they are bins that values fall into, or they are the entries of a sparse matrix.
"""

from __future__ import annotations

from copy import copy

from cudalint.analysis.program.launch import inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.collisions import Lattice, same_address
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_traceable
from cudalint.analysis.threads.updates import Kind, Update, update_by
from cudalint.ir.types import FloatType
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import product_of, products
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    OPAQUE,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)

# A caller may keep a list within a large table, but counts far more things than this.
_FEW_COUNTERS = 1024


def picked_twice(view: View, twin: Twin, write: Access) -> Path | None:
    """Return conditions under which the data of two threads lead an update to one element."""
    update = write.offset.traits & UNKNOWABLE and update_by(write)
    if not update:
        return None
    if write.offset.traits & OPAQUE:
        return () if update.kind is Kind.COUNTS and _is_search_result(write) else None
    parts = products(write.offset)
    picks = [it for factors in parts for it in factors if it.traits & DATA and twin(it) is not it]
    loads = _loads_in(picks)
    if not loads or any(it.traits & PER_THREAD for it in picks) or not all(map(twin.shares, loads)):
        return None
    is_crowded = all(_is_bin(write, update, it) for it in picks) and _share_no_load(picks)
    crowded = () if is_crowded else _outnumbered(view, twin, write, update, loads)
    if crowded is None and len(loads) == 1 and _is_column(update, loads[0]):
        rows = [arg for it in leaves_with(DATA, loads[0].args) for arg in it.args]
        crowded = conjuncts(build.any_of(build.compare("!=", twin(it), it) for it in rows))
    if crowded is None:
        return None
    # Ex) in `own[threadIdx.x][bin]`, each thread has bins of its own.
    rest = copy(write)
    rest.offset = ZERO
    for factors, coefficient in parts.items():
        if not any(it in picks for it in factors):
            rest.offset = build.add(rest.offset, product_of(factors, coefficient))
    elsewhere = [build.compare("!=", twin(it), it) for load in loads for it in load.args]
    known = build.any_of(it for it in elsewhere if not it.traits & OPAQUE)
    return (*same_address(twin, rest, rest, inputs_of([rest.offset])), *conjuncts(known), *crowded)


def _is_search_result(write: Access) -> bool:
    """Ex) `++members[nearest]`, after a loop over the centres that each thread makes alike."""
    rounds = [it.args for it in leaves(write.offset)]
    loops = [
        it[0].source
        for it in rounds
        if len(it) == 1 and it[0].op == "leaf" and it[0].traits == COUNTER
    ]
    is_over = all(
        it not in write.at.loops and not it.test.traits & (THREAD | BLOCK) for it in loops
    )
    return len(loops) == len(rounds) and is_over


def _loads_in(picks: list[Term]) -> list[Term]:
    """Return the loads that the indices come of, through any library's function."""
    found = []
    for each in leaves_with(DATA, picks):
        if isinstance(each.source, Region):
            found.append(each)
        elif is_traceable(each):
            found += _loads_in(list(each.args))
    return found


def _share_no_load(picks: list[Term]) -> bool:
    """Ex) `at / width * pitch + at % width` keeps what `at` tells apart."""
    return sum(len(_loads_in([it])) for it in dict.fromkeys(picks)) == len(set(_loads_in(picks)))


def _is_bin(write: Access, update: Update, pick: Term) -> bool:
    """Ex) `(int)(height[i] / 0.1f)`; and for a counter, `text[i]` or `key[i] % 16`."""
    parts = subterms([pick])
    # An index that is merely kept as a float is no measurement.
    if any(isinstance(it.type, FloatType) and it.op in ("*", "/") for it in parts):
        return True
    if update.kind is Kind.SETS_BITS:
        return any(it.op in ("/", ">>") for it in parts)
    is_coarse = any(it.op in ("%", "&", "/", ">>") or it.type.size_bytes == 1 for it in parts)
    return update.kind is Kind.COUNTS and (is_coarse or write.region.is_shared)


def _is_column(update: Update, index: Term) -> bool:
    """Ex) `y[column[j]] += value[j] * x[row]`, for `j` from `start[row]`: rows share columns.

    The members of groups are listed the same way, but have no weights and don't compete.
    """
    starts = leaves_with(DATA, index.args)
    if not any(arg.traits & PER_THREAD for it in starts for arg in it.args):
        return False
    brought = _loads_in(list(update.operands))
    is_weighted = any(
        it is not index and set(starts) <= set(leaves_with(DATA, it.args)) for it in brought
    )
    is_of_the_row = any(index not in subterms(it.args) for it in brought if it is not index)
    return (update.kind is Kind.SELECTS and is_of_the_row) or (update.always_adds and is_weighted)


def _outnumbered(
    view: View, twin: Twin, write: Access, update: Update, loads: list[Term]
) -> Path | None:
    """Return that the list of indices is longer than there are elements to pick."""
    address = loads[0].args[0]
    slots = _slots(view, write)
    # Ex) `if (slot[i] >= 0) sums[slot[i]] += v[i]`: few may pass.
    tested = leaves_with(DATA, [it for it in write.at.path if it.traits & DATA])
    if slots is None or address.traits & DATA or any(twin(it) is not it for it in tested):
        return None
    positions = [it for it in leaves_with(PER_THREAD, [address]) if it in twin.positions]
    ends = [view.launch.ends[it] for it in positions]
    limits = [*ends, *(it for it in write.at.path if it.traits & PER_THREAD)]
    if inputs_of(limits) and not (update.kind is Kind.COUNTS and slots <= _FEW_COUNTERS):
        return None
    span = constant(slots * Lattice.of(address).step)
    return (
        build.compare("<=", span, build.subtract(twin(address), address)),
        build.compare("<", constant(slots), product_of(ends)),
    )


def _slots(view: View, write: Access) -> int | None:
    low, high = Bounds(view.base, {}).of(write.offset)
    size = write.region.size and view.base.integer(write.region.size)
    reach = min(high - max(low, 0) + write.size_bytes, size or 2**31)
    return reach // write.size_bytes if 0 < reach < 2**31 else None
