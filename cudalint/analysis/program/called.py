"""Running a file's launchers as the project's other files call them.

    scale.cu   void scale(float *v, int n) { kernel<<<n / 256, 256>>>(v, n); }
    step.cpp   void step(float *v, int rows) { scale(v, rows * 256); }

By itself, `scale` is an entry, and fails with n = 1,000. Here `step` is the entry. If it holds the
only use of the name in the project, and its run makes the call with known values, then `scale` is
*decided* by its callers, and what its own run found no longer counts. `step` is decided by its own
callers in the same way, or else is run with inputs for its parameters.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from cudalint.analysis import budgets
from cudalint.analysis.program.bodies import Bodies
from cudalint.analysis.program.callgraph import samples
from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare
from cudalint.ir.program import Function, Linked, Origin, Program
from cudalint.ir.spans import Span
from cudalint.ir.statements import Lost
from cudalint.ir.types import IntType
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import LaunchEvent, Trace
from cudalint.symbolic.terms.term import UNKNOWABLE, Term


class _Use(NamedTuple):
    """`call` is None where the function's address is taken."""

    function: Function
    name: Span
    call: Span | None
    holder: Function
    is_in_lambda: bool


class CalledFile(FileAnalysis):
    """Its launches are those of the file's own code that the other files lead to."""

    def __init__(self, program: Program, path: str, linked: Linked, budget_factor: int = 1) -> None:
        self.roots: list[Function] = []  # the entries in other files
        self._linked = linked
        self._own = {function.origin: function for function in samples(program.functions)}
        self._launchers = [it for it in self._own.values() if it.name in linked.uses]
        self._bodies = Bodies(self._launchers)
        self._uses: dict[Origin, list[_Use]] = {}
        self._runs: dict[Origin, list[Trace | None]] = {}  # None where the budget ran out
        self._alone: list[Launch] = []
        self._last_step = 0
        self._checked: list[Trace] = []
        self._set_up: list[Function] = []  # entries that are judged again after setters
        super().__init__(program, path, budget_factor)

    @property
    def checked_traces(self) -> list[Trace]:
        return self._checked

    @cached_property
    def unlaunched(self) -> list[Function]:
        return []

    @property
    def decided(self) -> list[Function]:
        """The file's entries whose own runs no longer count."""
        return [*self._decided_by_callers, *self._set_up]

    @cached_property
    def _decided_by_callers(self) -> list[Function]:
        """Those of which the other files show every call."""
        doubted = {it.origin for it in self._launchers if not self._is_accounted_for(it)}
        unknown: dict[Span, set[int]] = {}
        for launch in self._alone:
            unknown.setdefault(launch.event.site, set()).update(_unknown_parts(launch))
        obscured = self.crowded | {
            it.event.site
            for it in self.launches
            if not unknown.get(it.event.site, set()).issuperset(_unknown_parts(it))
        }
        spoilt = {
            launch.entry.function.origin
            for launch in self._alone
            if launch.entry.function
            if launch.event.site in obscured or doubted & self._bodies.on_the_way_to(launch)
        }
        return [
            it
            for it in self._launchers
            if it.origin not in doubted | spoilt and self._outside_uses(it)
        ]

    @cached_property
    def decided_sites(self) -> list[Span]:
        """The launches to which no other entry of the file leads."""
        origins = {function.origin for function in self.decided}
        others = [
            it
            for it in self._alone
            if not it.entry.function or it.entry.function.origin not in origins
        ]
        left = {launch.event.site for launch in others}
        return [*dict.fromkeys(it.event.site for it in self._alone if it.event.site not in left)]

    def _run_hosts(self) -> None:
        # The file's own entries show what it sets up and allocates for its launches.
        super()._run_hosts()
        self._alone, self.launches = self.launches, []
        self._per_site.clear()
        self.crowded.clear()
        self._last_step = self.evaluator.steps + budgets.STEPS_FOR_CALLERS
        for holder in self._linked.holders:
            for use in self._uses_in(holder, holder):
                self._uses.setdefault(use.function.origin, []).append(use)
        for function in self._launchers:
            for use in self._outside_uses(function):
                self._cover(use.holder)
        self._judge_again_after_setters()

    def _setters(self) -> list[Function]:
        return [*self._linked.setters, *super()._setters()]

    def _judge_again_after_setters(self) -> None:
        """An entry that no callers decide is a root itself, now that its setters have run."""
        left = [it for it in self._launchers if it not in self._decided_by_callers]
        origins = {it.origin for it in left if it.name in self._linked.set_up}
        for launch in self._alone:
            function = launch.entry.function
            if function and function.origin in origins:
                self.launches.append(launch)
                self._set_up += [function] if function not in self._set_up else []
                self._checked += [launch.host] if launch.host not in self._checked else []
        self.roots += self._set_up

    def _uses_in(self, function: Function, holder: Function) -> Iterator[_Use]:
        nodes = list(walk(function.body)) if function.body else []
        calls = {bare(it.callee): it.span for it in nodes if isinstance(it, ex.Call)}
        for node in sorted(nodes, key=lambda it: it.span.start if isinstance(it, ex.Expr) else 0):
            if isinstance(node, ex.FunctionRef) and node.function.name in self._linked.uses:
                yield _Use(
                    node.function, node.span, calls.get(node), holder, function is not holder
                )
            elif isinstance(node, ex.Lambda) and node.function:
                yield from self._uses_in(node.function, holder)

    def _outside_uses(self, function: Function) -> list[_Use]:
        uses = self._uses.get(function.origin, [])
        is_own = function.origin in self._own
        return [use for use in uses if not is_own or use.holder.origin not in self._own]

    def _cover(self, function: Function) -> None:
        """Run a function from its callers, and as an entry unless those show every call."""
        origin = function.origin
        if origin in self._runs:
            return
        self._runs[origin] = []
        if origin in self._own:
            return
        uses = self._outside_uses(function)
        for use in uses:
            self._cover(use.holder)
        if uses and self._is_accounted_for(function):
            self._runs[origin] = [run for use in uses for run in self._runs[use.holder.origin]]
        else:
            copies = [it for it in self._linked.holders if it.origin == origin]
            self._runs[origin] = [self._run_caller(it) for it in copies]

    def _run_caller(self, function: Function) -> Trace | None:
        if self.evaluator.steps >= self._last_step:
            return None
        knows_globals = function.name == "main" and self._sees_all_of(function)
        trace = self.evaluator.run_entry(function, budgets.CALLER_STEPS, knows_globals)
        self.roots.append(function)
        self.host_traces.append(trace)
        self._checked.append(trace)
        entry = self._entry(trace, function)
        own = [it for it in entry.launches if self._bodies.on_the_way_to(it)]
        for launch in own:
            self._per_site[launch.event.site] += 1
            if self._per_site[launch.event.site] <= budgets.CALLS_PER_SITE:
                self.launches.append(launch)
            else:
                self.crowded.add(launch.event.site)
        # Ex) the caller launches a kernel of its own for the elements that are left over.
        buffers = {region for launch in own for region in launch.buffers}
        others = [it for it in entry.launches if it not in own and buffers & it.buffers.keys()]
        self.beside += others[: budgets.CALLS_PER_SITE]
        return trace

    def _sees_all_of(self, function: Function) -> bool:
        """Code that is not in sight may change any global."""
        bodies = [it.body for it in self.graph.reachable([function])]
        return all(
            body and not any(isinstance(it, ex.Unknown | Lost) for it in walk(body))
            for body in bodies
        )

    def _is_accounted_for(self, function: Function) -> bool:
        """Say whether each use of the function's name was read, and each call of it was run."""
        name = function.name
        if name not in self._linked.complete:
            return False
        read = [
            use.name
            for origin, uses in self._uses.items()
            if origin[1] == name
            for use in uses
            if use.function not in self._linked.strays
        ]
        if not all(
            any(it.file.path == path and it.start <= offset < it.end for it in read)
            for path, offset in self._linked.uses[name]
        ):
            return False
        uses = self._uses.get(function.origin, [])
        # Ex) `m.def("scale", &scale)`, in the launcher's own file
        return all(use.call for use in uses if use.holder.origin in self._own) and all(
            map(self._was_run, self._outside_uses(function))
        )

    def _was_run(self, use: _Use) -> bool:
        runs = self._runs.get(use.holder.origin, [])
        whole = [it for it in runs if it and not it.gap and it.skipped not in self._linked.uses]
        if not runs or len(whole) < len(runs):
            return False
        routes = [event.at.callers for it in whole for event in events_of(it, LaunchEvent)]
        if use.call is None:
            # Ex) `time_it(scale, v, 1024)`, which calls it in sight
            both = Bodies([use.function, use.holder])
            direct = {it.call for it in self._uses[use.function.origin]}
            return any(
                len(both.on_the_way_to(launch)) == 2
                for launch in self.launches
                if direct.isdisjoint(launch.event.at.callers)
            )
        # A call in a branch that no caller takes is none, unless unread code may take it.
        is_passed_over = not use.is_in_lambda and not any(it.unread for it in whole)
        return is_passed_over or any(use.call in route for route in routes)


def _unknown_parts(launch: Launch) -> Iterator[int]:
    """Ex) `scale(v, count)`, where `count` comes of code that did not parse"""
    args = [value for value, _ in launch.event.args or ()]
    for index, part in enumerate((*launch.grid, *launch.block, launch.event.shared_bytes, *args)):
        if isinstance(part, Term) and isinstance(part.type, IntType):
            yield from [index] if part.traits & UNKNOWABLE or launch.irregular_in([part]) else []
