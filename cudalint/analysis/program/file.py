"""Running the host code of a translation unit, which makes its launches."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from cudalint.analysis import budgets
from cudalint.analysis.program.bodies import Bodies
from cudalint.analysis.program.callgraph import CallGraph, samples
from cudalint.analysis.program.launch import Entry, Launch, events_of, inputs_of
from cudalint.analysis.program.setters import is_no_worse, set_ups
from cudalint.ir.expressions import Const, Construct
from cudalint.ir.program import Function, Origin, Program, Variable
from cudalint.ir.spans import Span
from cudalint.symbolic.evaluate.evaluator import Evaluator
from cudalint.symbolic.evaluate.events import Setting, Trace
from cudalint.symbolic.terms.term import forget_terms

_LEAST_DEFAULT = 32


class FileAnalysis:
    """All that is known of a file without choosing a GPU, or running a kernel. See `Part`."""

    def __init__(self, program: Program, path: str, budget_factor: int = 1) -> None:
        forget_terms()
        self.program = program
        self.path = path
        self.graph = CallGraph()
        self.evaluator = Evaluator(budgets.KERNEL_STEPS, budget_factor)
        self.host_traces: list[Trace] = []
        self.launches: list[Launch] = []
        self.beside: list[Launch] = []  # not to be checked, but they may do what those leave undone
        self.crowded: set[Span] = set()  # sites with more launches than were kept
        self.indirect: set[Function] = set()  # a program's entries that are not called by name
        self._cut_short: dict[Origin, Span] = {}
        self._per_site: Counter[Span] = Counter()
        self._entries: dict[Trace, Function] = {}
        self._run_hosts()
        self.handovers = {each.span: each for each in self.graph.handovers()}

    @property
    def checked_traces(self) -> list[Trace]:
        """The runs of host code whose faults are the file's."""
        return self.host_traces

    @cached_property
    def unlaunched(self) -> list[Function]:
        """The kernels with no launch in sight, but a header's templates that nobody uses."""
        launched = {launch.kernel.span for launch in self.launches if launch.kernel}
        return [
            it
            for it in self.program.kernels
            if it.span not in launched
            if not it.is_uninstantiated or it.span.file.path == self.path
        ]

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

    def _run_hosts(self) -> None:
        entries = self.graph.entries(self.program)
        self.evaluator.is_lasting = self._is_a_lasting_shape
        if mains := [each for each in entries if each.name == "main"]:
            self.evaluator.set_outside_main = self.graph.changed_beyond(mains)
        first: dict[Origin, Function] = {}
        spent: Counter[Origin] = Counter()
        launching = [each for each, launches in entries.items() if launches]
        if mains:
            self.indirect = {it for it in launching if self._is_called_indirectly(it)}
            launching += [it for it in mains if self.indirect and it not in launching]
        local = {it for it in self.graph.addressed if not it.is_exported}
        for entry in sorted(launching, key=lambda each: each in self.indirect or each in local):
            if entry in self.indirect and self._is_called_by_main(entry):
                continue
            if entry in local and self._is_called_where_chosen(entry):
                continue
            sample, start = first.setdefault(entry.origin, entry), self.evaluator.steps
            if spent[entry.origin] < budgets.STEPS_FOR_EACH_LAUNCHER or start < budgets.SPARE_STEPS:
                self._run_host(entry)
                spent[entry.origin] += self.evaluator.steps - start
            elif sample.body:
                self._cut_short[entry.origin] = sample.body.span
        last_step = self.evaluator.steps + budgets.SPARE_STEPS
        for entry in (each for each, launches in entries.items() if not launches):
            if self.evaluator.steps < last_step and entry not in self._entries.values():
                trace = self.evaluator.run_entry(entry, budgets.SPARE_STEPS)
                self._entries[trace] = entry
                self._add_launches(trace, None, entry)  # Ex) by a virtual call
        self._run_setters_of_sizes(last_step)
        self._run_after_setters()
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
                    reached.update(it.event.at.span for it in self.launches[earlier:])

    def _run_setters_of_sizes(self, last_step: int) -> None:
        """Ex) a constructor that checks or rounds a member, and has nothing to do with CUDA."""
        for function in self._setters():
            if self.evaluator.steps < last_step and function not in self._entries.values():
                self._entries[self.evaluator.run_entry(function, budgets.SPARE_STEPS)] = function

    def _setters(self) -> list[Function]:
        shapes = (size for it in self.launches for size in (*it.grid, *it.block))
        names = {re.split(r"\W", it.name)[-1] for it in inputs_of(shapes)}
        return self.graph.uncalled_setters(names) if names else []

    def _is_a_lasting_shape(self, variable: Variable) -> bool:
        """Ex) `dim3 block(16, 16);`, which nothing sets. `dim3 grid;` is there to be set."""
        init = variable.init
        if not isinstance(init, Construct) or getattr(init.type, "name", "") != "dim3":
            return False
        is_fixed = all(isinstance(it, Const) for it in init.args)
        is_sized = any(isinstance(it, Const) and it.value > 1 for it in init.args)
        is_own = not variable.is_declared_elsewhere and not self.graph.may_change(variable)
        return is_fixed and is_sized and is_own

    def _run_after_setters(self) -> None:
        again = {
            trace: self.evaluator.run_after(
                set_up, self._entries[trace], trace.this_type, budgets.HOST_STEPS
            )
            for trace, set_up in set_ups(self._entries, self.graph)
            if self.evaluator.steps < budgets.FILE_STEPS
        }
        better = {old: new for old, new in again.items() if is_no_worse(new, old)}
        self.host_traces += (better.get(it, it) for it in self._entries)
        if better:
            self.launches.clear()
            self._per_site.clear()
            for trace, function in zip(self.host_traces, self._entries.values(), strict=True):
                self._add_launches(trace, None, function)

    def _is_called_indirectly(self, function: Function) -> bool:
        """Ex) by its address, as an override, or as a functor that the library calls."""
        is_by_its_object = function.override_in is not None or function.name == "operator()"
        return is_by_its_object or function in self.graph.addressed

    def _is_called_by_main(self, function: Function) -> bool:
        """In a program, such a function has no other callers."""
        body = Bodies([function])
        whole = (each for each in self.launches if each.host.is_of_main and not each.host.gap)
        return any(map(body.on_the_way_to, whole))

    def _is_called_where_chosen(self, function: Function) -> bool:
        """Ex) `auto step = n % 256 ? ragged : exact; step(v, n);`, for two static functions"""
        ways = [
            it.event.running
            for it in self.launches
            if function in it.event.running
            if not it.host.gap and function.name not in it.host.called_unseen
        ]
        choosers = self.graph.taking_address_of(function)
        return bool(ways) and all(any(it in way for way in ways) for it in choosers)

    def _run_host(self, entry: Function, only: set[Span] | None = None) -> None:
        if self.evaluator.steps < budgets.FILE_STEPS:
            trace = self.evaluator.run_entry(entry, budgets.HOST_STEPS)
            self._cut_short |= trace.cut_short
            if only is None:
                self._entries[trace] = entry
            self._add_launches(trace, only, entry)

    def _add_launches(self, trace: Trace, only: set[Span] | None, function: Function) -> None:
        for launch in self._entry(trace, function).launches:
            event = launch.event
            is_wanted = only is None or (event.at.span in only and event.kernel is not None)
            if is_wanted and self._per_site[event.site] < budgets.LAUNCHES_PER_SITE:
                self._per_site[event.site] += 1
                self.launches.append(launch)
            elif is_wanted:
                self.crowded.add(event.site)

    def _entry(self, trace: Trace, function: Function) -> Entry:
        entry = Entry(trace, self.host_traces, self.program.mentions_arch, function)
        # To `main`, a global is an input only if code that is not in sight may have set it.
        for size, variable in () if trace.is_of_main else trace.globals.items():
            first = variable.init.value if isinstance(variable.init, Const) else 0
            # Ex) `int count = 0;`, and what a header declares, are there to be set.
            is_a_size = first >= _LEAST_DEFAULT and not variable.is_declared_elsewhere
            if is_a_size and isinstance(first, int) and not self.graph.may_change(variable):
                entry.unchanged_globals[size] = first
        return entry
