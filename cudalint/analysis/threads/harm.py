"""When does it matter that two threads meet at one address?

if (v[i] < 0) *found = 1;    every thread stores the same
if (v[i] < 0) *where = i;    the last to store wins
"""

from __future__ import annotations

from cudalint.analysis.extents import guarded_indices, step_bytes
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads import collisions
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_plainly_uniform, is_traceable, is_uniform
from cudalint.analysis.threads.updates import Kind, gather_apart, operands_differ, update_by
from cudalint.ir.types import BOOL
from cudalint.symbolic.evaluate.async_copies import Copy
from cudalint.symbolic.evaluate.collective_events import Lanes, WarpCall
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Contents, Fresh
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import goes_either_way
from cudalint.symbolic.terms.linear import products, steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    FALSE,
    OPAQUE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    Term,
    leaves_with,
    opaque,
)

_SHARING = (Lanes.ACROSS, Lanes.PICK)


def does_harm(view: View, twin: Twin, first: Access, second: Access) -> Term:
    """Return the condition that the order of two accesses to one address makes a difference."""
    launch = view.launch
    if first.is_atomic or second.is_atomic or (isinstance(first, Copy) and not second.is_write):
        return TRUE
    if collisions.settles(launch, first) or collisions.settles(launch, second):
        return FALSE
    if first.is_write and second.is_write:
        updates = [it for it in map(update_by, (first, second)) if it]
        if any(it.always_adds for it in updates) or _is_a_swap(launch, first, second):
            return TRUE
        if updates and first is second:
            return operands_differ(twin, updates[0])
        if _fills_both_halves(first, second):
            return FALSE
        differ = collisions.values_differ(twin, first.value, second.value)
        are_two = _are_two_elements(view, twin, first) if first is second else FALSE
        unknown = _may_differ(launch, twin, first) if first is second else FALSE
        return build.any_of([differ, are_two, unknown])
    if _raises_a_flag(first, second) or _raises_a_flag(second, first):
        return FALSE
    # Ex) `scale = scales[blockIdx.x]; x *= scale;`: the reader has stored that value itself.
    is_own = first.is_write and first.offset is second.offset
    if is_own and all(test in second.at.path for test in first.at.path):
        return collisions.values_differ(twin, first.value, first.value)
    if first.is_write and _is_made_by_all_first(launch, first, second):
        return FALSE
    return twin(_changes(first, second)) if first.is_write else _changes(second, first)


def _fills_both_halves(first: Access, second: Access) -> bool:
    """Ex) `m[i * n + j] = m[j * n + i] = distance` says that the value is the same both ways."""
    one, other = (steps(it.offset)[0] for it in (first, second))
    is_mirrored = one != other and one.keys() == other.keys()
    is_one_value = first.value is second.value and first.at.path == second.at.path
    strides = [[products(it) for it in each.values()] for each in (one, other)]
    return is_mirrored and is_one_value and all(it in strides[1] for it in strides[0])


def _is_made_by_all_first(launch: Launch, write: Access, read: Access) -> bool:
    """Ex) each thread runs `for (k = 0; k < 9; ++k) table[k] = weights[k];` before it reads one."""
    if not write.region.is_shared or not isinstance(write.value, Term) or update_by(write):
        return False
    is_before = not set(write.at.loops) & set(read.at.loops)
    is_only = [it for it in launch.accesses if it.region is write.region and it.is_write] == [write]
    terms = (write.offset, write.value, *write.at.path)
    return is_before and is_only and all(is_plainly_uniform(launch, it, THREAD) for it in terms)


def _is_a_swap(launch: Launch, first: Access, second: Access) -> bool:
    """Ex) two threads that both exchange `v[i]` and `v[n - 1 - i]` may undo each other's work."""

    def stores_what_was_at(write: Access, place: Access) -> bool:
        loads = (it for it in launch.accesses if it.loaded is write.value and not it.is_write)
        return any(it.region is place.region and it.offset is place.offset for it in loads)

    is_apart = first.offset is not second.offset
    return is_apart and stores_what_was_at(first, second) and stores_what_was_at(second, first)


def _raises_a_flag(load: Access, write: Access) -> bool:
    """Ex) the two halves of `failed |= 1`, which gives the same in any order."""
    update = update_by(write) if load.at.span == write.at.span else None
    if update is None or update.kind is not Kind.SETS_BITS:
        return False
    return all(it.value is not None for it in update.operands)


def _changes(write: Access, read: Access) -> Term:
    """Ex) `sums[t - half] += t < count ? sums[t] : 0` leaves the slot as it was, past `count`."""
    value = write.value
    if _shortens_a_path(write, read):
        return (
            build.compare("!=", write.offset, read.offset)
            if collisions.has_known_place(read)
            else FALSE
        )
    if not isinstance(value, Term) or value.op != "+" or not collisions.updates_in_place(write):
        return TRUE
    own, added = value.args
    if own.args != (write.offset,) or added.op != "select" or added.args[0].traits & UNKNOWABLE:
        return TRUE
    test, then, otherwise = added.args
    return test if otherwise.value == 0 else build.negate(test) if then.value == 0 else TRUE


def _shortens_a_path(write: Access, read: Access) -> bool:
    """Ex) `d[t] = min(d[t], d[via] + weight)` leaves `d[via]` as it is: no weight is negative."""
    update = update_by(write)
    if update is None or not isinstance(write.value, Term):
        return False
    is_tested = update.kind is Kind.TESTS_FIRST and any(
        it.op in ("<", "<=") and it.args[0] is write.value for it in write.at.path
    )
    added = [part for it in update.operands if it.op == "+" for part in it.args]
    is_least = is_tested or build.without_casts(write.value).op == "min"
    return is_least and any(build.without_casts(it) is read.loaded for it in added)


def _may_differ(launch: Launch, twin: Twin, write: Access) -> Term:
    """Values that were not followed may differ, and do if each thread has gathered its own."""
    value = write.value
    if isinstance(value, Fresh) and value.trait == OPAQUE:
        return opaque(BOOL, value.name)
    lost = leaves_with(UNKNOWABLE, [value]) if isinstance(value, Term) else []
    lost = [it for it in lost if not is_traceable(it) and not twin.shares(it)]
    if (apart := build.any_of(gather_apart(twin, it) for it in lost)) is not FALSE:
        # Ex) `sum += __shfl_xor_sync(...)` hands each lane what the others have gathered.
        if any(
            it.result in lost and it.lanes in _SHARING for it in events_of(launch.trace, WarpCall)
        ):
            apart = build.all_of([apart, twin.is_in_another_warp()])
        return build.any_of([apart, twin.is_another(BLOCK)])
    # Ex) `x += __shfl_xor_sync(...)` leaves one value in a warp, and says nothing of another warp.
    return build.all_of([twin.is_in_another_warp(), opaque(BOOL, lost[0].name)]) if lost else FALSE


def _are_two_elements(view: View, twin: Twin, write: Access) -> Term:
    """Even equal stores do harm where the code meant each for an element of its own.

    Ex) `image[y * height + x] = 0` under guards on both, or a grid of 32 × 32 blocks for a
    kernel that takes both coordinates from x.
    """
    launch, scenario = view.launch, view.telling
    indices = [it.guard.index for it in guarded_indices(launch) if write in it.accesses]
    pitches = {step_bytes(index, write, scenario) for index in indices}
    is_all_guarded = leaves_with(PER_THREAD, indices) == leaves_with(PER_THREAD, [write.offset])
    if len(pitches) > 1 and None not in pitches and is_all_guarded:
        return build.any_of(build.compare("!=", twin(index), index) for index in indices)
    if not write.offset.traits & BLOCK or write.offset.traits & COUNTER or launch.has_unseen_code:
        return FALSE
    ignored = [index for index in launch.ignored_axes if launch.ends[index].integer]
    # Ex) the kernel for a border is given the grid of the one for the whole plane.
    peers = [it for it in launch.entry.launches if ignored and it.grid == launch.grid]
    ignored = [axis for axis in ignored if all(axis in it.ignored_axes for it in peers)]
    return build.any_of(build.compare("!=", twin(index), index) for index in ignored)


def is_harmless_in_grid(launch: Launch, first: Access, second: Access) -> bool:
    write, other = (first, second) if first.is_write else (second, first)
    if other.is_write:
        # Ex) `*out = 0; if (flag) *out = 1;`: each thread overwrites its own first store.
        later = [test for test in second.at.path if test not in first.at.path]
        is_overwritten = (
            first is not second and first.offset is second.offset and not first.is_atomic
        )
        return (
            is_overwritten
            and not second.is_atomic
            and all(is_uniform(launch, it, THREAD | BLOCK) for it in later)
        )
    # Ex) `slot = *length; atomicAdd(length, 1); list[slot] = x;` takes a slot that is taken, while
    # `if (*length < room) ...` only decides on a stale count.
    if write.accumulates and isinstance(other.loaded, Term):
        stores = [it for it in launch.global_accesses if it.is_write and not it.is_atomic]
        results = (
            it for each in stores for it in (each.offset, each.value) if isinstance(it, Term)
        )
        return other.loaded not in leaves_with(DATA, results)
    # Ex) `if (!ready[i + 1]) ...; ready[i] = 1;`, or `if (x < *best) atomicMin(best, x)`: a stale
    # load only costs time. So it does in `if (via < best[i]) best[i] = via`, never for the worse.
    is_flag = (
        isinstance(write.value, Term)
        and is_plainly_uniform(launch, write.value, THREAD | BLOCK)
        and all(each.source is not write.region for each in leaves_with(DATA, [write.value]))
    )
    is_by_data = any(goes_either_way(it) and not is_uniform(launch, it) for it in write.at.path)
    # Ex) `Body b = bodies[i]; b.force = ...; bodies[i] = b;` stores most fields as they were.
    is_record = isinstance(write.value, Contents)
    return is_flag or is_by_data or is_record or (write.is_atomic and not write.accumulates)
