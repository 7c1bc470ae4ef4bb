"""Which files have the launchers that a file calls, directly or through further files.

    main.cpp   #include "step.h"  ...  step(v, 1000);
    step.cpp   void step(float *v, int n) { scale(v, n); }
    scale.cu   void scale(float *v, int n) { kernel<<<4, 256>>>(v, n); }

`step` is declared for main.cpp, but defined elsewhere. The index leads to step.cpp, and from the
calls in that body on to scale.cu. A fault that main.cpp makes is found when scale.cu is analysed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from cudalint.engine.callers import project_calls
from cudalint.engine.callers.arguments import has_own_values
from cudalint.engine.callers.project_calls import ProjectCalls, nearness
from cudalint.sources.file_kinds import has_launch, is_header
from cudalint.sources.mentions import Definition

_Body = tuple[str, Definition]  # and its file


def files_called(
    affected: Mapping[str, set[str]], calls: ProjectCalls, needs_values: bool = False
) -> dict[str, set[str]]:
    """Each affected file has the named ones that lead to it, and so has each file returned.

    With `needs_values`, an affected file's call is left out if it only hands on what it was given.
    """
    found: dict[str, set[str]] = {}
    bodies = {path: calls.mentions(path).definitions for path in affected}
    leads = {path: set(named) for path, named in affected.items()}
    launches = cache(lambda path, definition: _launches(path, definition, calls))
    for _ in range(project_calls.MAX_CALL_DEPTH):
        wanted = [
            (name, path)
            for path in bodies
            # The runtime's functions and the standard library's are not declared.
            for name in sorted(_names_called(path, bodies[path], calls) & calls.declared_for(path))
            if not needs_values or path not in affected or _gives_values(path, name, calls)
        ]
        calls.look_up(wanted)
        bodies = {}
        for name, caller in wanted:
            for path, definition in definitions_meant(name, caller, calls):
                leads.setdefault(path, set()).update(leads[caller])
                if definition not in bodies.setdefault(path, []):
                    bodies[path].append(definition)
                if launches(path, definition):
                    found.setdefault(path, set()).update(leads[caller])
    return found


def _gives_values(path: str, name: str, calls: ProjectCalls) -> bool:
    return any(has_own_values(calls.mentions(path).code, it) for it in calls.uses(path, name))


def _names_called(path: str, bodies: list[Definition], calls: ProjectCalls) -> set[str]:
    """Those in some bodies, and in the macros and the file's own functions that they use."""
    mentions, macros = calls.mentions(path), calls.macros_for(path)
    names = {name for body in bodies for name in mentions.names_in(body)}
    pending = list(names)
    while pending:
        name = pending.pop()
        more = macros.get(name, set()).union(
            *map(mentions.names_in, mentions.defined.get(name, ()))
        )
        pending += more - names
        names |= more
    return names


def definitions_meant(name: str, caller: str, calls: ProjectCalls) -> Iterator[_Body]:
    """Of several files that define the same function, the nearest are meant."""
    best: dict[object, int] = {}
    for path in () if calls.is_common(name, caller) else calls.mentioning(name, caller):
        for definition in calls.definitions(path, name) if path != caller else ():
            near = nearness(path, caller)
            is_nearest = is_header(path) or best.setdefault(definition.identity, near) == near
            if is_nearest and calls.may_call(caller, name, path):
                yield path, definition


def _launches(path: str, definition: Definition, calls: ProjectCalls) -> bool:
    """Whether a function may lead to a launch in its own file, or in a header's function."""
    if is_header(path):  # the files that include it have their own copies
        return False
    files = (path, *calls.project.headers(path)) if path.lower().endswith(".cu") else (path,)
    if not any(has_launch(calls.text(it)) for it in files):
        return False
    names = {definition.name, *_names_called(path, [definition], calls)}
    return any(not names.isdisjoint(calls.launching(it)) for it in files)
