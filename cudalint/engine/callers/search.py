"""Which launchers are worth following into other files, and which files that takes.

    scale.cu   void scale(float *v, int n) { ... }
    step.cpp   void step(float *v, int n) { scale(v, n); }
    main.cpp   int main() { ... step(v, 1000); }

Callers can take a warning away or make a launch understood, if all of them are seen. Otherwise
only those are of use that can add a fault: `step` only hands its parameters on, but `main` has a
value of its own. The files become a part of the task, and so of its key in the cache.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from cudalint.engine.callers.arguments import (
    checks_behind,
    hands_on,
    has_own_values,
    helpers_behind,
    passes_parameters,
)
from cudalint.engine.callers.callees import definitions_meant
from cudalint.engine.callers.project_calls import (
    MAX_CALL_DEPTH,
    MAX_CALLER_BYTES,
    MAX_CALLER_FILES,
    Found,
    ProjectCalls,
    is_showcase,
)
from cudalint.engine.callers.setters import setters_for
from cudalint.engine.workers.messages import Job, Outcome, Task
from cudalint.findings import Finding, Severity
from cudalint.records import NamedTuple
from cudalint.reports import Launcher
from cudalint.sources.file_kinds import is_header
from cudalint.sources.mentions import Use, count_of
from cudalint.sources.source import Callers, Source, Users


class _Callee(NamedTuple):
    """A function or a macro, and the file that defines it."""

    name: str
    home: str
    is_internal: bool = False
    may_be_extern_c: bool = True
    is_launcher: bool = False  # so that the calls in its own file have been run already


def tasks_with_callers(
    answered: Mapping[int, tuple[Task, Outcome]], calls: ProjectCalls
) -> dict[int, Task]:
    """Return a further task for each file whose callers can change its result."""
    search = _Search(calls)
    search.prepare([_callee(it) for _, outcome in answered.values() for it in outcome.launchers])
    found = {}
    for number, (task, outcome) in answered.items():
        if callers := search.callers(task.job, outcome):
            found[number] = task._replace(job=replace(task.job, callers=callers))
    return found


class _Search:
    def __init__(self, calls: ProjectCalls) -> None:
        self._calls = calls
        self._find = cache(self._look_for)
        self._holders = cache(self._read_holders)
        self._with_values: dict[tuple[_Callee, int], list[str]] = {}

    def prepare(self, callees: list[_Callee]) -> None:
        """Ask the index once for each depth, rather than for each function."""
        for depth in range(MAX_CALL_DEPTH):
            above = (it for callee in callees for it in self._above(callee))
            callees = [
                it for it in dict.fromkeys(above if depth else callees) if not it.is_internal
            ]
            self._calls.look_up((it.name, it.home) for it in callees)

    def callers(self, job: Job, outcome: Outcome) -> Callers | None:
        own = job.source.path
        doubtful = (_callee(it) for it in outcome.launchers if _may_be_excused(job, outcome, it))
        paths: list[str] = []
        for callee in doubtful:
            paths = self._to_decide(callee, paths, own, MAX_CALL_DEPTH)
        is_to_decide = bool(paths)
        setters = tuple(
            setter
            for it in outcome.launchers
            for setter in setters_for(it, excusable(job, outcome, it), self._calls)
        )
        paths += (path for it in setters for path in it.paths)
        # The files that call a header's launcher include it, and are analysed themselves.
        served = Counter(
            path
            for it in outcome.launchers
            if it.body.path == own
            for path in self._to_values(_callee(it), MAX_CALL_DEPTH if it.takes_numbers else 1)
        )
        # The budget goes to the project's own callers, and first to those of most launchers.
        paths += sorted(served, key=lambda it: (is_showcase(it, own), -served[it]))
        paths = self._within_budget(
            it for it in paths if it != own and not self._means_a_rival(it, outcome.launchers)
        )
        if not paths:
            return None
        users = self._users(outcome.launchers, paths)
        paths = self._within_budget(
            it for it in (*paths, *self._helpers(users, paths, is_to_decide)) if it != own
        )
        # A header comes last, as it needs no parse of its own if another file includes it.
        planned = (self._source(path, job.source) for path in sorted(paths, key=is_header))
        sources = tuple(filter(None, planned))
        setters = tuple(it for it in setters if set(it.paths) <= set(paths))
        return Callers(sources, users, setters) if sources else None

    def _means_a_rival(self, path: str, launchers: Iterable[Launcher]) -> bool:
        """Ex) another program's `main`, which calls its own `blur`, reached by a third `blur`"""
        return any(
            path not in self._find(_callee(it)).uses and self._calls.uses(path, it.name)
            for it in launchers
        )

    def _to_decide(self, callee: _Callee, paths: list[str], own: str, depth: int) -> list[str]:
        """Add the files that call a function, if they show every call and the budget has room."""
        found = self._find(callee)
        uses = [use for in_file in found.uses.values() for use in in_file]
        more = [it for it in dict.fromkeys((*paths, *found.uses)) if it != own]
        if not found.is_complete or not all(it.holder for it in uses):
            return paths
        if self._within_budget(more) != more:
            return paths
        for holder in self._above(callee) if depth > 1 else ():
            if not holder.is_internal and not self._is_common(holder):
                more = self._to_decide(holder, more, own, depth - 1)
        return more

    def _to_values(self, callee: _Callee, depth: int) -> list[str]:
        """The files on the way to each call, within so many files, that has values of its own."""
        if (callee, depth) not in self._with_values:
            found = self._with_values[callee, depth] = []  # as a recursion gets it
            if depth and not self._is_common(callee) and not self._is_virtual(callee):
                for path, uses in self._further_uses(callee):
                    code = self._calls.mentions(path).code
                    has_values = any(
                        has_own_values(code, it) or self._takes_defaults(callee, path, it)
                        for it in uses
                    )
                    found += [path] if has_values and self._may_call(path, callee) else []
                for holder in self._holders(callee, passes_parameters):
                    further = self._to_values(holder, depth - (not holder.is_internal))
                    if further and self._may_call(holder.home, callee):
                        found += [holder.home, *further]
                found[:] = dict.fromkeys(found)
        return self._with_values[callee, depth]

    def _takes_defaults(self, callee: _Callee, path: str, use: Use) -> bool:
        """Ex) `scale(v)`, after `void scale(float *v, int n = 1000);`"""
        defined = self._calls.mentions(callee.home).defined.get(callee.name, ())
        most = max((count_of(it.parameters) for it in defined), default=0)
        if use.arguments is None or count_of(use.arguments) >= most:
            return False
        default = callee.name.encode() + rb"\s*\([^;{}]*=\s*(?!NULL)(?:[2-9]|1\d|[A-Z]{2}|k[A-Z])"
        files = (path, *self._calls.project.headers(path))
        return any(re.search(default, self._calls.text(it)) for it in files)

    def _helpers(self, users: Iterable[Users], paths: list[str], with_checks: bool) -> list[str]:
        """The files that define what the callers compute their arguments by, or check them by."""
        finders = (helpers_behind, checks_behind) if with_checks else (helpers_behind,)
        wanted = [
            (helper, path)
            for name, using, _ in users
            for path in using
            if path in paths
            for use in self._calls.uses(path, name)
            for behind in finders
            for helper in sorted(behind(self._calls.mentions(path).code, use))
            if helper in self._calls.declared_for(path)
        ]
        self._calls.look_up(wanted)
        meant = (definitions_meant(*it, self._calls) for it in dict.fromkeys(wanted))
        # Ex) one for the CPU and one for the GPU, of which the build takes either
        files = ({path for path, _ in definitions} for definitions in meant)
        return [path for it in files if len(it) == 1 for path in it if not is_header(path)]

    def _may_call(self, path: str, callee: _Callee) -> bool:
        is_macro = callee.name in self._calls.mentions(callee.home).macros
        return is_macro or self._calls.may_call(path, callee.name, callee.home)

    def _look_for(self, callee: _Callee) -> Found:
        if callee.is_internal:
            return Found({callee.home: self._calls.uses(callee.home, callee.name)}, True)
        return self._calls.find(callee.name, callee.home, callee.may_be_extern_c)

    def _further_uses(self, callee: _Callee) -> list[tuple[str, list[Use]]]:
        uses = self._find(callee).uses.items()
        return [it for it in uses if not callee.is_launcher or it[0] != callee.home]

    def _is_common(self, callee: _Callee) -> bool:
        return not callee.is_internal and self._calls.is_common(callee.name, callee.home)

    def _is_virtual(self, callee: _Callee) -> bool:
        return not callee.is_internal and self._calls.is_virtual(callee.name, callee.home)

    def _read_holders(
        self, callee: _Callee, has_a_say: Callable[[bytes, Use], bool] = hands_on
    ) -> list[_Callee]:
        """The functions and macros that use one, if their own callers have a say."""
        found = []
        for path, uses in self._further_uses(callee):
            for use in uses:
                if use.macro:
                    found.append(_Callee(use.macro, path, not is_header(path)))
                elif (
                    use.holder
                    and use.holder.name not in ("", "main")
                    and has_a_say(self._calls.mentions(path).code, use)
                ):
                    is_internal = use.holder.is_internal and not is_header(path)
                    found.append(_Callee(use.holder.name, path, is_internal))
        return list(dict.fromkeys(found))

    def _above(self, callee: _Callee) -> list[_Callee]:
        """Its holders, and those of each holder that is internal to its file."""
        found = [] if self._is_common(callee) else list(self._holders(callee))
        for holder in found:
            if holder.is_internal:
                found += [it for it in self._holders(holder) if it not in found]
        return found

    def _within_budget(self, paths: Iterable[str]) -> list[str]:
        kept: list[str] = []
        size_bytes = 0
        for path in dict.fromkeys(paths):
            root = self._calls.root(os.path.dirname(path))
            if len(kept) == MAX_CALLER_FILES or self._calls.project.is_excluded(path, root):
                continue
            files = (path, *self._calls.project.headers(path))
            more = size_bytes + sum(len(self._calls.text(it)) for it in files)
            if more <= MAX_CALLER_BYTES:
                kept.append(path)
                size_bytes = more
        return kept

    def _source(self, path: str, beside: Source) -> Source | None:
        """A caller is parsed with its own flags, but sees the same unsaved text."""
        for planned in self._calls.project.plan_other(path):
            if isinstance(planned, Task):
                source = planned.job.source
                unsaved = dict(source.unsaved) | dict(beside.unsaved)
                text = unsaved.pop(path, source.text)
                return replace(source, text=text, unsaved=tuple(unsaved.items()))
        return None

    def _users(self, launchers: Iterable[Launcher], paths: list[str]) -> tuple[Users, ...]:
        """Those of each launcher, and of each function above it that these files call."""
        callees = dict.fromkeys(map(_callee, launchers))
        level = list(callees)
        for depth in range(MAX_CALL_DEPTH, 0, -1):
            above = dict.fromkeys(it for callee in level for it in self._above(callee))
            level = [
                it
                for it in above
                if it.home in paths and it not in callees
                if it.is_internal or (depth > 1 and not self._is_common(it))
                if not self._find(it).uses.keys().isdisjoint(paths)
            ]
            callees |= dict.fromkeys(level)
            level = [it for it in level if not it.is_internal]
        by_name: dict[str, list[Found]] = {}
        for callee in callees:
            by_name.setdefault(callee.name, []).append(self._find(callee))
        return tuple(
            Users(
                name,
                tuple(dict.fromkeys(path for it in found for path in it.uses)),
                all(it.is_complete for it in found),
            )
            for name, found in by_name.items()
        )


def _callee(launcher: Launcher) -> _Callee:
    return _Callee(launcher.name, launcher.body.path, False, launcher.is_extern_c, is_launcher=True)


def _may_be_excused(job: Job, outcome: Outcome, launcher: Launcher) -> bool:
    lines = {site[:2] for site in launcher.sites}
    is_obscure = any(not it.understood and it.location[:2] in lines for it in outcome.launches)
    is_own = launcher.takes_numbers and launcher.body.path == job.source.path
    return (is_obscure and is_own) or bool(excusable(job, outcome, launcher))


def excusable(job: Job, outcome: Outcome, launcher: Launcher) -> list[Finding]:
    """Return the warnings that a launcher's callers could take away."""
    return [
        it
        for it in outcome.findings
        if it.route and it.severity is Severity.WARNING and (job.warn_limits or not it.is_limit)
        if launcher.body.holds(it.route[-1])
    ]
