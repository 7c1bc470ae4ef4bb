"""Loops in which threads share out a range, and steps that look like such a loop's."""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, bare_input, events_of, inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import Guard, guards_in
from cudalint.symbolic.evaluate.events import Access, LoopExit, Step, Summary, Trace
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    INPUT,
    THREAD,
    Term,
    constant,
    leaves,
    leaves_with,
    varies_with,
)

_MANY_ROUNDS = 8


def stride_guard(loop: Summary) -> Guard | None:
    """Return the test of a loop whose threads share out a range among them."""
    guards = [guard for test in conjuncts(loop.test) for guard in guards_in(test)]
    # Ex) `for (j = id; j < n; ++j)` shares out nothing: each thread has a run of its own.
    steps_by_one = any(
        each.step.value in (1, -1) and each.start.traits & THREAD for each in loop.inductions
    )
    strided = [guard for guard in guards if loop.counter in leaves(guard.index)]
    return strided[0] if strided and not (steps_by_one and len(loop.inductions) == 1) else None


def follows_launch(launch: Launch, guard: Guard) -> bool:
    """Say whether a guard ends a loop that is there to cover any extent, with whatever launch."""
    loops = [counter.source for counter in leaves_with(COUNTER, [guard.index])]
    is_own = inputs_of([guard.index]) == inputs_of(launch.sizes_behind([guard.index]))
    is_own = is_own or takes_another_axis(launch, guard.index)
    return is_own and any(guard.condition is loop.test for loop in loops)


def takes_another_axis(launch: Launch, index: Term) -> bool:
    """Ex) `row += gridDim.x * blockDim.y`, from `blockIdx.y`: no caller has chosen that step."""
    sizes = {
        build.without_casts(it) for it in launch.grid if inputs_of([it]) and not bare_input(it)
    }
    others = sizes.difference(map(build.without_casts, launch.sizes_behind([index])))
    rest = build.substituter({it: constant(1, it.type) for it in others})(index)
    return rest is not index and inputs_of([rest]) <= inputs_of(launch.sizes_behind([index]))


def unused_steps(trace: Trace | None) -> list[tuple[Step, Guard]]:
    """Return the steps that nothing reads, each with the guard on the index that it advances."""
    steps = [step for step in events_of(trace, Step) if not step.is_read]
    accesses = events_of(trace, Access) if steps else []
    tests = dict.fromkeys(test for access in accesses for test in access.at.path)
    guards = {build.without_casts(guard.index): guard for it in tests for guard in guards_in(it)}
    pairs = [(step, guards.get(build.without_casts(step.before))) for step in steps]
    return [(step, guard) for step, guard in pairs if guard]


def step_not_taken(view: View, guard: Guard) -> Step | None:
    """Return an unused step that leads just past the highest index of any thread."""
    scenario = view.telling
    for step, own in unused_steps(view.launch.trace):
        positions = leaves_with(THREAD | BLOCK, [step.before])
        box = {it: (0, (scenario.integer(view.launch.ends[it]) or 1) - 1) for it in positions}
        low, high = Bounds(scenario, box).of(step.before)
        unit = min(map(abs, linear(step.before, scenario).coefficients.values()), default=1)
        if own == guard and high - low + unit == scenario.integer(step.amount):
            return step
    return None


def is_grid_wide(step: Step) -> bool:
    """Say whether a step, in a kernel run without a launch, is made of the launch's dimensions."""
    names = [each.name for each in leaves_with(INPUT, [step.amount])]
    return any(name.startswith(("blockDim.", "gridDim.")) for name in names)


def exits_for_one_element(trace: Trace | None) -> list[tuple[LoopExit, Summary, Path]]:
    """Return the exits that end a stride loop for one element's sake, with their own conditions."""
    found = []
    for exit in events_of(trace, LoopExit):
        for loop in exit.at.loops[-exit.count :]:
            if trace and stride_guard(loop) and (own := _own_conditions(exit)) is not None:
                is_per_element = any(varies_with(test, loop.counter) for test in own)
                is_always = not own and loop is exit.at.loops[-1]
                if is_always or (is_per_element and _skips_work(trace, loop, own)):
                    found.append((exit, loop, own))
    return found


def _own_conditions(exit: LoopExit) -> Path | None:
    """Return the conditions met inside the loops that an exit leaves, other than their tests."""
    tests = [test for loop in exit.at.loops[-exit.count :] for test in conjuncts(loop.test)]
    if not tests or tests[0] not in exit.at.path:
        return None
    own = tuple(test for test in exit.at.path[exit.at.path.index(tests[0]) :] if test not in tests)
    # Ex) `if (v[i] < 0) break;` may rely on an order in the data.
    return None if own and exit.keyword == "break" else own


def _skips_work(trace: Trace, loop: Summary, own: Path) -> bool:
    """Tell a `return` for one element from one that ends a search or gives up after an error.

    Ex) `if (keys[i] == wanted) { *where = i; return; }` tells the outside why it leaves.
    """
    writes = [
        each
        for each in events_of(trace, Access)
        if each.is_write and loop in each.at.loops and each.region.space is not Space.LOCAL
    ]
    on_the_way_out = [each for each in writes if all(test in each.at.path for test in own)]
    results = [each for each in on_the_way_out if varies_with(each.offset, loop.counter)]
    signals = [
        it for it in on_the_way_out if it not in results and _signals(it, own, bool(results))
    ]
    rest = [each for each in writes if each not in on_the_way_out]
    return not signals and any(varies_with(each.offset, loop.counter) for each in rest)


def _signals(write: Access, own: Path, has_results: bool) -> bool:
    """A tally of the elements done is no signal, nor is a store that only some leavers make.

    Ex) `atomicAdd(done, 1)` beside a result, `if (threadIdx.x == 0) *flag = 1`, or a store to the
    thread's own `latest[threadIdx.x]`.
    """
    after = write.at.path[write.at.path.index(own[-1]) + 1 :]
    is_for_some = any(test.op == "==" and test.traits & THREAD for test in after)
    is_private = write.region.space is Space.SHARED and write.offset.traits & THREAD
    return not (write.accumulates and has_results) and not is_for_some and not is_private


def has_work_for_more_blocks(view: View) -> bool:
    """Say whether the blocks share a loop that may have many rounds."""
    accesses = view.launch.global_accesses
    for loop in dict.fromkeys(loop for access in accesses for loop in access.at.loops):
        guard = stride_guard(loop)
        if guard and guard.index.traits & BLOCK and _most_rounds(view, loop) > _MANY_ROUNDS:
            return True
    return False


def _most_rounds(view: View, loop: Summary) -> int:
    """Return a bound on the rounds of a loop, for any thread and any inputs."""
    problem = view.solver.problem(view.query((), shown=[loop.counter, loop.rounds or loop.counter]))
    return problem.box(view.base)[loop.counter][1] + 1
