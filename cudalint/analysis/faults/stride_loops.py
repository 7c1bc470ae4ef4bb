"""Coverage, for loops that stride: is each element done, and done only once?

for (i = id; i < n; i += threads) { if (skip[i]) return; ... }    later elements are dropped
for (i = id; i < n; i += blockDim.x) v[i] += 1;                   blocks repeat each other
if (i < n) { ...; i += threads; }                                 the step is never taken
"""

from __future__ import annotations

from cudalint.analysis.extents import GuardedIndex, guarded_indices
from cudalint.analysis.faults.coverage import Gap, gaps
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads import strides
from cudalint.analysis.threads.collisions import updates_in_place
from cudalint.analysis.threads.guards import Guard
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import LoopExit, Step, Summary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, given_suitable_data, goes_either_way
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    ONE,
    THREAD,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
    varies_with,
)


class DeadStep(NamedTuple):
    step: Step
    guard: Guard
    gap: Gap | None


class EarlyExit(NamedTuple):
    """A thread leaves at the index `left_at`, and never gets to `dropped`.

    `others` are further exits of the same loop that have the fault.
    """

    exit: LoopExit
    left_at: int
    dropped: int
    verdict: Verdict
    others: tuple[LoopExit, ...] = ()


class Repeat(NamedTuple):
    """`span` is the number of indices that the threads have between them in one round."""

    loop: Summary
    element: int
    step: int
    span: int
    verdict: Verdict


def dead_steps(view: View) -> list[DeadStep]:
    found = []
    for guard, _ in guarded_indices(view.launch):
        if step := strides.step_not_taken(view, guard):
            own = (it for it in gaps(view) if it.extent.guard == guard)
            gap = next((it for it in own if it.verdict.is_loud), None)
            bound, room = inputs_of([guard.bound]), inputs_of([step.amount])
            # Ex) `(n + 255) / 256` blocks cover the data in one pass, so the step is harmless.
            if gap or not (bound and bound <= room):
                found.append(DeadStep(step, guard, gap))
    return found


@question("coverage")
def early_exits(view: View) -> list[EarlyExit]:
    by_loop: dict[Summary, dict[Span, EarlyExit]] = {}
    for exit, loop, own in strides.exits_for_one_element(view.launch.trace):
        guard = strides.stride_guard(loop)
        if guard and (early := _early_exit(view, exit, loop, guard, own)):
            by_loop.setdefault(loop, {}).setdefault(exit.at.span, early)
    ranked = (
        sorted(it.values(), key=lambda early: -early.verdict.level) for it in by_loop.values()
    )
    return [first._replace(others=tuple(it.exit for it in rest)) for first, *rest in ranked]


def _early_exit(
    view: View, exit: LoopExit, loop: Summary, guard: Guard, own: Path
) -> EarlyExit | None:
    """Find a thread that leaves in the first round, and would have had work in the second."""
    first, second = (build.substituter({loop.counter: round}) for round in (ZERO, ONE))
    varying = [test for test in own if varies_with(test, loop.counter)]
    is_by_data = any(map(goes_either_way, varying))
    stays = TRUE if is_by_data or not own else build.any_of(map(build.negate, varying))
    has_work = [second(test) for test in (*exit.at.path, stays) if test not in own]
    indices = first(guard.index), second(guard.index)
    query = view.query(
        given_suitable_data(has_work), given_suitable_data(map(first, exit.at.path)), indices
    )
    room = [guard.index, *view.launch.sizes_behind([guard.index])]
    signs = Sign.MEANT | (Sign.BY_CHANCE if any(it.traits & DATA for it in own) else Sign.NONE)
    verdict = grade(view, Suspicion(query, [guard.bound], room, signs))
    if verdict is None:
        return None
    left_at, dropped = (verdict.scenario.integer(index) or 0 for index in indices)
    return EarlyExit(exit, left_at, dropped, verdict)


@question("coverage")
def repeats(view: View) -> list[Repeat]:
    found: dict[Summary, Repeat | None] = {}
    for guarded in guarded_indices(view.launch):
        index = guarded.guard.index
        # Ex) a stride from another axis is too long for some sizes, and too short for others.
        is_crossed = strides.takes_another_axis(view.launch, index)
        if is_crossed and any(it.extent.guard == guarded.guard for it in gaps(view)):
            continue
        for counter in leaves_with(COUNTER, [index]):
            loop = counter.source
            # Ex) `i += step`, where `step` arrives apart from the launch, is up to the caller.
            is_own = inputs_of([index]) <= inputs_of(view.launch.sizes_behind([index]))
            is_own = is_own or is_crossed
            if is_own and loop not in found and (addresses := _not_idempotent(view, guarded, loop)):
                found[loop] = _repeat(view, guarded, loop, addresses)
    return [each for each in found.values() if each]


def _not_idempotent(view: View, guarded: GuardedIndex, loop: Summary) -> list[Term]:
    """Return the addresses involved in an update that must not happen twice, if there is one."""
    launch = view.launch
    in_loop = [each for each in launch.global_accesses if loop in each.at.loops]
    addresses = list(dict.fromkeys(it.offset for it in in_loop if not it.offset.traits & DATA))
    addresses += _of_what_is_added(launch, loop)
    for access in launch.accesses:
        is_guarded = loop in access.at.loops and guarded.guard.condition in access.at.path
        if is_guarded and (access.accumulates or (access in in_loop and updates_in_place(access))):
            return addresses
    # Ex) `sum += v[i]` counts twice only if the threads' sums are added up afterwards.
    is_combined = any(
        it.accumulates or (it.region.is_shared and not it.is_write) for it in launch.accesses
    )
    return addresses if loop.sums and is_combined else []


def _of_what_is_added(launch: Launch, loop: Summary) -> list[Term]:
    """Ex) with `own = x[blockIdx.x]` before the loop, each block has other pairs to count."""
    updates = [it for it in launch.accesses if loop in it.at.loops and it.is_write]
    values = (part for it in updates for part in (it.offset, it.value, *it.operands))
    parts = subterms([*loop.sums, *(it for it in values if isinstance(it, Term))], into_leaves=True)
    loads = (it for it in launch.global_accesses if loop not in it.at.loops and not it.is_write)
    return [it.offset for it in loads if it.offset in parts and not it.offset.traits & UNKNOWABLE]


def _repeat(
    view: View, guarded: GuardedIndex, loop: Summary, addresses: list[Term]
) -> Repeat | None:
    """Find an index that one thread has in its second round and another in its first."""
    launch, guard = view.launch, guarded.guard
    step = steps(guard.index)[0].get(loop.counter)
    if step is None:
        return None
    twin = Twin(view, any_block=True)
    first, second = (build.substituter({loop.counter: round}) for round in (ZERO, ONE))
    # Ex) `bins[hash(i)]`: what an address makes of the index is the same where the index is.
    core = build.without_casts(guard.index)
    rests = map(build.substituter({core: constant(0, core.type)}), addresses)
    same = [build.compare("==", twin(first(it)), second(it)) for it in (guard.index, *rests)]
    path = given_suitable_data(min(guarded.accesses, key=lambda it: len(it.at.path)).at.path)
    # Ex) `for (j = i; j < n; ++j) sum += x[j]`: each thread may be meant to go over the rest.
    is_update = any(updates_in_place(it) for it in launch.global_accesses if loop in it.at.loops)
    # Ex) so it is in `for (j = i + 1; j < n; ++j) force[j] -= pull(x[i], x[j])`, which is a race.
    has_own = any(
        it.offset.traits & THREAD for it in launch.global_accesses if loop not in it.at.loops
    )
    is_stride = build.compare("<=", constant(1 if is_update and not has_own else 2), step)
    given = (*(twin(first(it)) for it in path), *map(second, path), is_stride)
    query = twin.query(tuple(same), given, [second(guard.index), step])
    room = launch.sizes_behind([guard.index])
    verdict = grade(view, Suspicion(query, [guard.bound, step], room, Sign.ANY_LAUNCH))
    if verdict is None:
        return None
    sizes = verdict.sizes_only()
    positions = leaves_with(THREAD | BLOCK, [guard.index])
    box = {each: (0, (sizes.integer(launch.ends[each]) or 1) - 1) for each in positions}
    box |= dict.fromkeys(leaves_with(COUNTER, [guard.index]), (0, 0))
    low, high = Bounds(sizes, box).of(guard.index)
    element, amount = (verdict.scenario.integer(it) or 0 for it in (second(guard.index), step))
    return Repeat(loop, element, amount, high - low + 1, verdict)
