"""Why a piece of code was not read: the name that clang lacked, and where it may be found."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import TYPE_CHECKING

from cudalint.frontend import stub_selection
from cudalint.frontend.clang.translation import Error
from cudalint.frontend.lowering import declarations
from cudalint.frontend.project_files import File
from cudalint.frontend.recovery import switched_off
from cudalint.frontend.recovery.blame import Blame, missing_name
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning
from cudalint.sources.system_headers import is_system_header

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Unit

_LIBRARY_NAME = regex(
    r"(?:std|cub|thrust|cuda|nvcuda|cooperative_groups|cg|at|c10|torch|py|pybind11)::.*"
    r"|(?:cuda|cu|CU|nv|nccl|__)[A-Za-z]\w*|(?:CUDA|CUBLAS|CUDNN|CUFFT|AT|TORCH|C10)_\w+"
)
_STUB_TYPE = r"'(\w+)::(?:\w+::)*__\w+[^']*'"
_DECLARES = rb"\b(?:define|struct|class|using|void|int|float|bool|auto|\w+_t)"
_RESULT = rb"\b(?!return\b|else\b)\w+[*&]?\s+"  # of a function, whatever its type
_BY_HAND = "Check this code by hand."


class Explainer:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._translation = unit.translation
        self._blame = Blame(unit)
        self._explained: dict[Span, Obstacle] = {}
        self._switched_off = cache(self._find_switched_off)

    def explain(self, span: Span) -> Obstacle:
        if span not in self._explained:
            self._explained[span] = self._absent_kernel(span) or self._explain(span)
        return self._explained[span]

    def _explain(self, span: Span) -> Obstacle:
        error = self._blame.error_for(span)
        if error is None:
            return self._without_error(span)
        name = missing_name(error)
        return self._from_name(name, error) if name else self._from_error(error)

    def _absent_kernel(self, span: Span) -> Obstacle | None:
        """Explain the launch of a name that is declared nowhere, not even as a variable."""
        for site in (it for it in self._unit.sites if it.span == span):
            name = site.text.kernel_name
            short = name.rpartition(":")[2]
            if not short.isidentifier() or self._unit.members.named(short):
                return None
            if short.encode() not in scanning.words(self._outside_launches(site.file)):
                return self._from_name(name, Error("", site.file, site.text.start))
        return None

    def _outside_launches(self, file: File) -> bytes:
        code = bytearray(self._translation.active_code(Span(file.source, 0, len(file.text))))
        for launch in file.launches:
            code[launch.start : launch.opening] = b" " * (launch.opening - launch.start)
        return b" ".join((code, *(line[0] for line in file.directives)))

    def _from_error(self, error: Error) -> Obstacle:
        line, _ = error.file.source.position(error.offset)
        place = f"{os.path.basename(error.file.path)}:{line}"
        message = re.sub(_STUB_TYPE, r"cudalint's model of \1", error.message)
        message = message.replace("type '$t'", "'$t'").replace("'$t'", "an unknown type")
        reason = f"the parser stopped at {place}: {message}"
        if header := self._likeliest_header("", error, is_system=False):
            return _not_found(header, f"{reason}; {header} was not found, which may be why")
        return Obstacle("some code did not parse", reason, "Pass your build's -I and -D options.")

    def _from_name(self, name: str, error: Error) -> Obstacle:
        if obstacle := self._switched_off(name):
            reason = obstacle.reason.replace("it", f"the declaration of `{name}`", 1)
            return obstacle._replace(reason=reason)
        is_macro = name.isupper() or error.message.startswith("unknown macro")
        verb = "defined" if is_macro else "declared"
        header = self._likeliest_header(name, error, is_system=False)
        if _LIBRARY_NAME.fullmatch(name) and not (header and _likeness(name, header)):
            reason = f"`{name}` is a part of a library that cudalint has no model of"
            return Obstacle("a library's function or type is not modelled", reason, _BY_HAND)
        if header:
            is_alone = len(self._missing(is_system=False)) == 1
            if not is_alone and not _likeness(name, header):
                claim = f"`{name}` may be {verb} in a header that was not found, such as {header}"
                return _not_found(header, claim)
            is_certain = is_alone and _is_home(name, header)
            claim = f"`{name}` {'is' if is_certain else 'may be'} {verb} in {header}"
            return _not_found(header, f"{claim}, which was not found")
        if is_macro:
            reason = f"the macro `{name}` is not defined"
            return Obstacle(f"{name} is not defined", reason, f"Define it with -D {name}=VALUE.")
        if header := self._likeliest_header(name, error, is_system=True):
            # Ex) <fstream> is no likelier a home for `rnorm3df` than any other.
            where = f"{header}, " if "/" in header or _likeness(name, header) else ""
            reason = f"`{name}` may be declared in {where}a system header, and those are not read"
            return Obstacle("a library's function or type is not modelled", reason, _BY_HAND)
        cure = "Include the header that declares it, or lint a file that does."
        return Obstacle(f"`{name}` is not declared", f"`{name}` is not declared", cure)

    def _find_switched_off(self, name: str) -> Obstacle | None:
        word = name.rpartition(":")[2].encode()
        declaration = re.compile(rb"%b[ \t]+%b\b|%b%b(?=\s*\()" % (_DECLARES, word, _RESULT, word))
        for file in self._translation.files:
            for found in declaration.finditer(file.code) if word in file.words else ():
                if obstacle := switched_off.obstacle(self._translation, file, found.end()):
                    return obstacle
        return None

    def _missing(self, *, is_system: bool) -> dict[str, Span]:
        absent = ((it.name(), it) for it, found in self._translation.inclusions if not found)
        return {
            name: self._unit.span(directive)
            for name, directive in absent
            if (is_system_header(name) or stub_selection.is_replaced(name)) == is_system
        }

    def _likeliest_header(self, name: str, error: Error, *, is_system: bool) -> str | None:
        missing = self._missing(is_system=is_system)

        def likelihood(header: str) -> tuple[int, bool, bool]:
            directive = missing[header]
            is_near = directive.file is error.file.source and directive.start < error.offset
            return _likeness(name, header), is_near, directive.text.endswith('"')

        return max(missing, key=likelihood, default=None)

    def _without_error(self, span: Span) -> Obstacle:
        functions = self._blame.functions_around(span)
        if functions and all(map(declarations.is_template_text, functions)):
            reason = f"nothing in sight instantiates the template `{functions[0].name()}`"
            cure = "Lint a file that instantiates it, or instantiate it explicitly."
            return Obstacle("a template is never instantiated", reason, cure)
        text = " ".join(span.text[:200].split())
        excerpt = text if len(text) <= 48 else text[:45] + "..."
        if text.startswith("static_assert"):
            cure = "If your build compiles this code, pass its -D options and name its GPU."
            return Obstacle("a static assertion fails", f"`{excerpt}` fails", cure)
        place = f"{os.path.basename(span.file.path)}:{span.file.position(span.start)[0]}"
        reason = f"`{excerpt}` at {place} is not modelled"
        return Obstacle("a construct is not modelled", reason, _BY_HAND)


def _not_found(header: str, reason: str) -> Obstacle:
    return Obstacle(f"{header} was not found", reason, "Add its folder with -I.")


def _parts(text: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", text)}


def _likeness(name: str, header: str) -> int:
    """Count the words that they share, as `AUDIO_RESTRICT` does one with audio_config.h."""
    return len(_parts(name) & _parts(os.path.splitext(header)[0]) - {"cuda"})


def _is_home(name: str, header: str) -> bool:
    """Ex) `trace::enter` and trace/trace.h"""
    return "::" in name and name.partition(":")[0] in re.split(r"[/.]", header)
