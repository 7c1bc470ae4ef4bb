"""Which other files set the members and globals that a launcher's warning rests on.

    layer.cpp   Layer::Layer(int n) : width((n + 255) / 256 * 256) {}
    layer.cu    void Layer::run(float *v) { scale<<<width / 256, 256>>>(v, width); }

By itself, `run` fails with width = 1,000. Both files include the header that declares `width`.
"""

from __future__ import annotations

from collections.abc import Iterable

from cudalint.engine.callers.project_calls import MAX_MENTIONING_FILES, ProjectCalls
from cudalint.findings import Finding
from cudalint.regexes import regex
from cudalint.reports import Launcher
from cudalint.sources.discovery import is_python
from cudalint.sources.file_kinds import is_header
from cudalint.sources.scanning import words
from cudalint.sources.source import Setters

_MAX_SETTING_FILES = 3  # for one name
_LAST_WORD = regex(r"\w+\Z")


def setters_for(
    launcher: Launcher, warnings: Iterable[Finding], calls: ProjectCalls
) -> list[Setters]:
    home = launcher.body.path
    sizes = dict.fromkeys(name for it in warnings for name in it.witness)
    defined = calls.mentions(home).defined.get(launcher.name, ())
    parameters = {word.decode() for it in defined for word in words(it.parameters)}
    names = (found[0] for it in sizes if it not in parameters and (found := _LAST_WORD.search(it)))
    setting = ((name, _files_setting(name, home, calls)) for name in dict.fromkeys(names))
    return [Setters(name, paths, launcher.name) for name, paths in setting if paths]


def _files_setting(name: str, home: str, calls: ProjectCalls) -> tuple[str, ...]:
    headers = calls.project.headers(home)
    declaring = {it for it in headers if name.encode() in words(calls.mentions(it).code)}
    near = calls.mentioning(name, home)[:MAX_MENTIONING_FILES] if declaring else []
    paths = tuple(
        path
        for path in near
        if path != home and not is_header(path) and not is_python(path)
        if calls.mentions(path).settings(name)
        if not declaring.isdisjoint(calls.project.headers(path))
    )
    return paths if len(paths) <= _MAX_SETTING_FILES else ()
