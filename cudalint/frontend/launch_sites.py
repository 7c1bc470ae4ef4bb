"""Where the active source launches kernels, read from its text."""

from __future__ import annotations

import re

from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.launch_text import LaunchText
from cudalint.frontend.project_files import File
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.sources import scanning


class Site(NamedTuple):
    """A launch. `span` is where it takes effect: for one in a macro's body, the macro's use."""

    span: Span
    file: File
    text: LaunchText


class _Macro(NamedTuple):
    name: bytes
    file: File
    start: int
    end: int


def find(translation: Translation) -> list[Site]:
    sites: list[Site] = []
    in_macros: dict[bytes, list[tuple[File, LaunchText]]] = {}
    for file in translation.files:
        for launch in file.launches:
            if not translation.is_active(file, launch.opening):
                continue
            if macro := _macro_around(file, launch.opening):
                in_macros.setdefault(macro.name, []).append((file, launch))
            else:
                sites.append(Site(Span(file.source, launch.start, launch.end), file, launch))
    for name, launches in in_macros.items():
        for use in _uses(translation, name, {name}):
            sites += [Site(use, file, launch) for file, launch in launches]
    return sites


def _macro_around(file: File, offset: int) -> _Macro | None:
    for directive in file.directives:
        if directive.start() <= offset < directive.end():
            name = scanning.IDENTIFIER.search(directive[2]) if directive[1] == b"define" else None
            return _Macro(name[0] if name else b"", file, *directive.span())
    return None


def _uses(translation: Translation, name: bytes, seen: set[bytes]) -> list[Span]:
    """Return where a macro is expanded, directly or through others."""
    uses: list[Span] = []
    for file in translation.files:
        if name not in file.words:
            continue
        for use in re.finditer(re.escape(name) + rb"\b(\s*\()?", file.code):
            before = file.code[max(use.start() - 1, 0) : use.start()]
            if before.isalnum() or before == b"_" or not translation.is_active(file, use.start()):
                continue
            outer = _macro_around(file, use.start())
            if outer is None:
                closing = scanning.closing_bracket(file.code, use.end() - 1) if use[1] else None
                uses.append(Span(file.source, use.start(), closing + 1 if closing else use.end()))
            elif outer.name and outer.name not in seen:
                seen.add(outer.name)
                uses += _uses(translation, outer.name, seen)
    return uses
