"""Running the kernels of a group, for its launches or on their own."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from cudalint.analysis import budgets
from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.following import Follower, in_turns
from cudalint.analysis.program.groups import Group, whole_of
from cudalint.analysis.program.kernel import Kernel
from cudalint.analysis.program.launch import Entry, Launch
from cudalint.ir.program import Function
from cudalint.ir.spans import Span


class Part:
    """What a rule sees of a file. It has launches and budgets of its own, and changes no other's.

    Only the launches at the sites that are wanted are `checked`.
    """

    def __init__(
        self, whole: FileAnalysis, group: Group, is_wanted: Callable[[Span], bool] = lambda _: True
    ) -> None:
        self.whole = whole
        self.program, self.path, self.graph = whole.program, whole.path, whole.graph
        self.evaluator = whole.evaluator.branch()
        self.ledger = budgets.Ledger(group.share_of(whole_of(whole)), self.evaluator.factor)
        self.host_traces = group.host_traces
        entries = dict.fromkeys(it.entry for it in (*group.launches, *group.beside))
        copies = {old: new for it in entries for old, new in it.copied(self.ledger).items()}
        self.launches = [copies[it] for it in group.launches]
        self.from_kernels: list[Launch] = []  # those of them that device code makes
        self._beside = [copies[it] for it in group.beside]
        self._unlaunched = group.unlaunched
        self._is_wanted = is_wanted
        self._kernels: dict[Function, Kernel] = {}

    def run_kernels(self) -> Part:
        """Give each launch its trace. Launches from device code are followed one level deep."""
        # Another launch of the same entry may do what one leaves undone.
        entries = {it.entry for it in self.launches if self._is_wanted(it.event.site)}
        for launches in (self._beside, self.launches):
            self._follow([it for it in launches if it.entry in entries])
        traces = [it.trace for it in self.launches] + [it.trace for it in self.unlaunched]
        for trace in dict.fromkeys(filter(None, traces)):
            others, tests = self.whole.host_traces, self.program.mentions_arch
            self.from_kernels += Entry(trace, others, tests, None, self.ledger).launches
        self._follow([it for it in self.from_kernels if not it.varies_by_thread])
        self.launches += self.from_kernels
        return self

    @cached_property
    def checked(self) -> list[Launch]:
        """Every site has its turn before any gets a second, in case a kernel's budget runs out."""
        wanted = [it for it in self.launches if self._is_wanted(it.event.site)]
        return [launch for _, launch in in_turns(wanted)]

    def kernel(self, function: Function) -> Kernel:
        if function not in self._kernels:
            self._kernels[function] = Kernel(function, self.evaluator, self.graph)
        return self._kernels[function]

    @cached_property
    def unlaunched(self) -> list[Kernel]:
        """The kernels with no launch in sight, as far as the budgets go."""
        seen: set[Span] = set()
        found = []
        for function in self._unlaunched:
            steps = budgets.SPARE_STEPS if function.span in seen else budgets.FILE_STEPS
            if self.evaluator.steps < steps * self.ledger.share:
                seen.add(function.span)
                kernel = self.kernel(function)
                found += [kernel] if kernel.trace else []
        return found

    @cached_property
    def kernels(self) -> list[Kernel]:
        """The kernels that were run, for a launch or on their own."""
        followed = [self.kernel(it.kernel) for it in self.launches if it.kernel and it.trace]
        return list(dict.fromkeys([*followed, *self.unlaunched]))

    def launches_of(self, kernel: Kernel) -> list[Launch]:
        return self._launches_by_kernel.get(kernel.function, [])

    @cached_property
    def _launches_by_kernel(self) -> dict[Function | None, list[Launch]]:
        grouped: dict[Function | None, list[Launch]] = {}
        for launch in self.launches:
            grouped.setdefault(launch.kernel, []).append(launch)
        return grouped

    def _follow(self, launches: list[Launch]) -> None:
        for kernel, trace in Follower(self.evaluator, launches, self.ledger.share).follow():
            self.kernel(kernel).launch_traces.append(trace)
