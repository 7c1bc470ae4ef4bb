"""Running a whole translation unit: its host entries first, then its kernels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from cudalint.analysis import budgets
from cudalint.analysis.program.bodies import Bodies
from cudalint.analysis.program.callgraph import CallGraph, Handover, samples
from cudalint.analysis.program.following import Follower
from cudalint.analysis.program.kernel import Kernel
from cudalint.analysis.program.launch import Entry, Launch, events_of
from cudalint.ir.expressions import Const
from cudalint.ir.program import Function, Origin, Program, Variable
from cudalint.ir.spans import Span
from cudalint.symbolic.evaluate.evaluator import Evaluator
from cudalint.symbolic.evaluate.events import LaunchEvent, Setting, Trace
from cudalint.symbolic.terms.term import forget_terms


class FileAnalysis:
    """All that is known of a file without choosing a GPU.

    Only the launches at the sites that are wanted are `checked`.
    """

    def __init__(
        self, program: Program, path: str, is_wanted: Callable[[Span], bool] = lambda site: True
    ) -> None:
        forget_terms()
        self.program = program
        self.path = path
        self.graph = CallGraph()
        self.evaluator = Evaluator(budgets.KERNEL_STEPS)
        self.host_traces: list[Trace] = []
        self.launches: list[Launch] = []
        self.crowded: set[Span] = set()  # sites with more launches than were kept
        self._cut_short: dict[Origin, Span] = {}
        self._kernels: dict[Function, Kernel] = {}
        self._per_site: Counter[Span] = Counter()
        self.ledger = budgets.Ledger()
        self._run_hosts()
        # Another launch of the same entry may do what one leaves undone.
        entries = {it.entry for it in self.launches if is_wanted(it.event.site)}
        self._follow([it for it in self.launches if it.entry in entries])
        self._run_launches_from_kernels()
        self.checked = [it for it in self.launches if is_wanted(it.event.site)]

    def kernel(self, function: Function) -> Kernel:
        if function not in self._kernels:
            self._kernels[function] = Kernel(function, self.evaluator, self.graph)
        return self._kernels[function]

    @cached_property
    def unlaunched(self) -> list[Kernel]:
        """The kernels with no launch in sight, but a header's templates that nobody uses."""
        launched = {launch.kernel.span for launch in self.launches if launch.kernel}
        seen: set[Span] = set()
        found = []
        for function in self.program.kernels:
            is_unused = function.is_uninstantiated and function.span.file.path != self.path
            budget = budgets.SPARE_STEPS if function.span in seen else budgets.FILE_STEPS
            if function.span not in launched and not is_unused and self.evaluator.steps < budget:
                seen.add(function.span)
                kernel = self.kernel(function)
                found += [kernel] if kernel.trace else []
        return found

    @cached_property
    def kernels(self) -> list[Kernel]:
        """The kernels that were run, for a launch or on their own."""
        followed = [
            self.kernel(each.kernel) for each in self.launches if each.kernel and each.trace
        ]
        return list(dict.fromkeys([*followed, *self.unlaunched]))

    @cached_property
    def handovers(self) -> dict[Span, Handover]:
        return {each.span: each for each in self.graph.handovers()}

    @cached_property
    def owners(self) -> dict[Variable, Function]:
        """The function of each parameter, among those that the runs have looked at."""
        read = (it for it in self.program.functions if it.is_lowered)
        return {parameter: it for it in read for parameter in it.params}

    @cached_property
    def settings(self) -> list[Setting]:
        return [each for trace in self.host_traces for each in events_of(trace, Setting)]

    def cut_short_around(self, *places: Span) -> str | None:
        """Name a function at one of the places that was not run in full for all of its calls."""
        for (_, name), body in self._cut_short.items():
            if any(map(body.overlaps, places)):
                return name
        return None

    def launches_of(self, kernel: Kernel) -> list[Launch]:
        return self._launches_by_kernel.get(kernel.function, [])

    @cached_property
    def _launches_by_kernel(self) -> dict[Function | None, list[Launch]]:
        grouped: dict[Function | None, list[Launch]] = {}
        for launch in self.launches:
            grouped.setdefault(launch.kernel, []).append(launch)
        return grouped

    def _run_hosts(self) -> None:
        entries = self.graph.entries(self.program)
        first: dict[Origin, Function] = {}
        spent: Counter[Origin] = Counter()
        launching = [each for each, launches in entries.items() if launches]
        addressed = self.graph.addressed if any(each.name == "main" for each in launching) else ()
        for entry in sorted(launching, key=lambda each: each in addressed):
            if entry in addressed and self._is_called_by_main(entry):
                continue
            sample, start = first.setdefault(entry.origin, entry), self.evaluator.steps
            if spent[entry.origin] < budgets.STEPS_FOR_EACH_LAUNCHER or start < budgets.SPARE_STEPS:
                self._run_host(entry)
                spent[entry.origin] += self.evaluator.steps - start
            elif sample.body:
                self._cut_short[entry.origin] = sample.body.span
        last_step = self.evaluator.steps + budgets.SPARE_STEPS
        for entry in (each for each, launches in entries.items() if not launches):
            if self.evaluator.steps < last_step:
                self.host_traces.append(self.evaluator.run_entry(entry, budgets.SPARE_STEPS))
        # A launch that no entry reached, say in a case that `main` doesn't select, still counts.
        reached = {launch.event.at.span for launch in self.launches}
        for function in samples(self.program.functions):
            if not function.is_device and function not in entries:
                outline = self.graph.outline(function)
                spans = {launch.span for launch in outline.launches}
                spans.update(handover.span for handover in outline.handovers)
                if spans - reached:
                    earlier = len(self.launches)
                    self._run_host(function, only=spans - reached)
                    for launch in self.launches[earlier:]:
                        launch.is_passed_over = not spans.isdisjoint(reached)
                    reached |= spans

    def _is_called_by_main(self, function: Function) -> bool:
        """In a program, a function's address leads to no other callers."""
        body = Bodies([function])
        whole = (each for each in self.launches if each.host.is_of_main and not each.host.gap)
        return any(map(body.on_the_way_to, whole))

    def _run_host(self, entry: Function, only: set[Span] | None = None) -> None:
        if self.evaluator.steps < budgets.FILE_STEPS:
            trace = self.evaluator.run_entry(entry, budgets.HOST_STEPS)
            self._cut_short |= trace.cut_short
            if only is None:
                self.host_traces.append(trace)
            self._add_launches(trace, only, entry)

    def _add_launches(
        self, trace: Trace, only: set[Span] | None = None, function: Function | None = None
    ) -> list[Launch]:
        entry = self._entry(trace, function)
        added = []
        for event in events_of(trace, LaunchEvent):
            launch = Launch(event, entry, self.ledger)
            entry.launches.append(launch)
            is_wanted = only is None or (event.at.span in only and event.kernel is not None)
            if is_wanted and self._per_site[event.site] < budgets.LAUNCHES_PER_SITE:
                self._per_site[event.site] += 1
                added.append(launch)
            elif is_wanted:
                self.crowded.add(event.site)
        self.launches += added
        return added

    def _entry(self, trace: Trace, function: Function | None) -> Entry:
        entry = Entry(trace, self.host_traces, self.program.mentions_arch, function)
        for size, variable in trace.globals.items():
            first = variable.init.value if isinstance(variable.init, Const) else 0
            # Ex) `int count = 0;`, and what a header declares, are there to be set.
            is_a_size = isinstance(first, int) and first > 1 and not variable.is_declared_elsewhere
            if is_a_size and not self.graph.may_change(variable):
                entry.unchanged_globals[size] = int(first)
        return entry

    def _follow(self, launches: list[Launch]) -> None:
        for kernel, trace in Follower(self.evaluator, launches).follow():
            self.kernel(kernel).launch_traces.append(trace)

    def _run_launches_from_kernels(self) -> None:
        """Follow launches from device code one level deep. Each thread's sizes count as unknown."""
        traces = [launch.trace for launch in self.launches]
        traces += [kernel.trace for kernel in self.unlaunched]
        for trace in dict.fromkeys(filter(None, traces)):
            children = self._add_launches(trace)
            self._follow([each for each in children if not each.varies_by_thread])
