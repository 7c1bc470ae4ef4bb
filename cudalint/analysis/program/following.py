"""Which launches have their kernel run, when a file's budget does not reach for all.

    template <class T> void run(T *v) { scale<<<4, 256>>>(v); }       for float and for double
    void clear(float *v) { fill<<<4, 256>>>(v); }

Every site has its turn before any gets a second: `scale<float>`, `fill`, and then `scale<double>`.
A site counts as checked only with all its runs, so what is left goes to the cheapest to finish.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from cudalint.analysis import budgets
from cudalint.analysis.program.launch import Launch, is_clear
from cudalint.ir.program import Function, Origin
from cudalint.symbolic.evaluate.calls import inputs_for
from cudalint.symbolic.evaluate.evaluator import Evaluator
from cudalint.symbolic.evaluate.events import Trace
from cudalint.symbolic.evaluate.values import Value, unknown
from cudalint.symbolic.terms.term import OPAQUE


class Follower:
    """Gives each launch its `trace`, as far as the budgets go."""

    def __init__(self, evaluator: Evaluator, launches: list[Launch], share: float) -> None:
        self._evaluator = evaluator
        self._share = share  # of the file's budgets
        self._first_step = evaluator.steps
        self._launches = {it: it.kernel for it in launches if it.kernel and it.kernel.has_body}
        self._done: dict[Hashable, Trace] = {}
        self._first_runs: dict[Origin, tuple[Trace, int]] = {}  # and their steps

    def follow(self) -> Iterator[tuple[Function, Trace]]:
        """Yield the kernel and the run of each launch that got one."""
        counts = Counter(kernel.origin for kernel in self._launches.values())
        for launch, budget in self._in_turn():
            kernel = self._launches[launch]
            _, steps = self._first_runs.get(kernel.origin, (None, None))
            is_cheap = (
                steps is not None and steps * counts[kernel.origin] <= budgets.STEPS_FOR_EACH_KERNEL
            )
            if trace := self._run(
                launch, self._spent <= (budgets.FILE_STEPS if is_cheap else budget)
            ):
                yield kernel, trace
        last_step = min(self._spent + budgets.STEPS_FOR_FINISHING, budgets.FILE_STEPS)
        for steps, left in sorted(self._unfinished(), key=lambda it: it[0]):
            for launch in left if self._spent + steps / self._share <= last_step else ():
                if trace := self._run(launch, self._spent <= last_step):
                    yield self._launches[launch], trace

    @property
    def _spent(self) -> float:
        """The steps that the file would have taken, if all its parts went on like this one."""
        return (self._evaluator.steps - self._first_step) / self._share

    def _in_turn(self) -> list[tuple[Launch, int]]:
        """Return each launch with the steps that may have been taken before its run."""
        shapes: set[Hashable] = set()
        queue = []
        for turn, launch in in_turns(self._launches):
            sizes = (*launch.grid, *launch.block, launch.event.shared_bytes)
            shape = (launch.site[1], *(None if each.traits & OPAQUE else each for each in sizes))
            first_budget = budgets.STEPS_FOR_OTHER_SITES if shape in shapes else budgets.FILE_STEPS
            queue.append((launch, budgets.STEPS_FOR_REPEATS if turn else first_budget))
            shapes.add(shape)
        return queue

    def _unfinished(self) -> Iterator[tuple[int, list[Launch]]]:
        """Yield what is left of each site, with the steps that it is likely to take."""
        left: dict[Hashable, list[Launch]] = {}
        for launch in self._launches:
            if launch.trace is None:
                left.setdefault(launch.site, []).append(launch)
        for launches in left.values():
            first_run = self._first_runs.get(self._launches[launches[0]].origin)
            if first_run and is_clear(first_run[0]):
                yield first_run[1] * len(launches), launches

    def _run(self, launch: Launch, has_budget: bool) -> Trace | None:
        kernel = self._launches[launch]
        args, constants = _arguments(launch, kernel), launch.event.constants
        key = (kernel, launch.grid, launch.block, *args, *constants.items())
        start = self._evaluator.steps
        if key not in self._done and has_budget:
            is_first = kernel.origin not in self._first_runs
            is_early = self._spent < budgets.FIRST_KERNEL_STEPS
            most = budgets.FIRST_KERNEL_STEPS if is_first and is_early else budgets.KERNEL_STEPS
            shape = launch.grid, launch.block
            trace = self._evaluator.run_kernel(kernel, *shape, args, most, constants)
            self._done[key] = trace
            self._first_runs.setdefault(kernel.origin, (trace, self._evaluator.steps - start))
        launch.trace = self._done.get(key)
        return launch.trace


def in_turns(launches: Iterable[Launch]) -> list[tuple[int, Launch]]:
    """Return each launch with the number of earlier ones at its site, in the order of those."""
    earlier: Counter[Hashable] = Counter()
    numbered = []
    for launch in launches:
        numbered.append((earlier[launch.site], launch))
        earlier[launch.site] += 1
    return sorted(numbered, key=lambda it: it[0])


def _arguments(launch: Launch, kernel: Function) -> list[Value]:
    given = launch.event.args
    if given is not None and len(given) == len(kernel.params):
        return [value for value, _ in given]
    # The buffers are still worth following, but nothing is known of the sizes.
    return [
        stand_in if hasattr(stand_in, "region") else unknown(param.type, "a lost argument")
        for param, stand_in in zip(kernel.params, inputs_for(kernel), strict=True)
    ]
