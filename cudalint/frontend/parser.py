"""From CUDA source to a `Program`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from cudalint.frontend import kernel_definitions
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.errors import ParseError
from cudalint.frontend.lowering import whole_program
from cudalint.frontend.lowering.state import Unit
from cudalint.frontend.recovery.repairs import Repairs
from cudalint.frontend.recovery.unread import KERNEL_DEFINITION
from cudalint.frontend.stub_selection import REPAIRS
from cudalint.frontend.trees import KeptTrees, read
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.program import Function, Program, Reading
from cudalint.ir.spans import SourceFile, Span
from cudalint.regexes import regex
from cudalint.sources.includes import IncludeFinder
from cudalint.sources.source import Callers, Source

if TYPE_CHECKING:
    from cudalint.frontend.recovery.explanations import Explainer

__all__ = ["ParseError", "parse", "parsed", "parsed_for_a_task"]

_CONTROL_CHARACTER = regex(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
_TREES = KeptTrees()


def parse(source: Source, arch: int) -> Program:
    """Parse with `__CUDA_ARCH__` set to `arch`. clang's tree lives as long as the result."""
    return _Parse(source, arch).program


@contextmanager
def parsed(source: Source, arch: int) -> Iterator[Program]:
    """Parse, and free clang's tree on leaving. Bodies can be asked for until then."""
    with closing(_Parse(source, arch)) as result:
        yield result.program


@contextmanager
def parsed_for_a_task(
    source: Source, arch: int, callers: Callers | None, callers_arch: int
) -> Iterator[Program]:
    """Parse with the callers, and keep the trees until a task has no use for them."""
    others = [(it, callers_arch) for it in (callers.sources if callers else ())]
    _TREES.keep_only((source, arch), others)
    with closing(_Parse(source, arch, is_kept=True)) as result:
        if callers:
            result.link(callers, callers_arch)
        yield result.program


class _Parse:
    """A source's translation unit, and those opened for kernels' bodies and for callers."""

    def __init__(
        self, source: Source, arch: int, *, looks_elsewhere: bool = True, is_kept: bool = False
    ) -> None:
        if len(_CONTROL_CHARACTER.findall(source.text, 0, 4096)) * 20 > len(source.text[:4096]):
            raise ParseError("it is not a text file")
        self._source, self._arch, self._looks_elsewhere = source, arch, looks_elsewhere
        self._others: dict[str, _Parse | None] = {}
        self._sought: set[tuple[str, int, str]] = set()
        self._files_read: list[str] = []
        self._files_missing: list[str] = []
        self._is_kept = is_kept
        tree = _TREES.read(source, arch) if is_kept else read(source, arch)
        self._translation, damage, sites, repairs = tree
        unit = Unit(self._translation, damage, sites, self._find_elsewhere)
        self._files_read += [file.path for file in self._translation.files]
        self._files_missing += whole_program.missing(self._translation)
        self._unit = unit
        self.program = whole_program.take(
            unit, self._files_read, self._files_missing, self._explain
        )
        self.program.readings = self._readings
        if reason := _failure(self._translation, self.program, repairs):
            self.close()
            raise ParseError(reason)

    def link(self, callers: Callers, arch: int) -> None:
        """A caller that cannot be parsed is left out, and so counts as one that is not in sight."""
        from cudalint.frontend import linking

        units = [self._unit]
        for source in callers.sources:
            if any(file.path == source.path for it in units for file in it.translation.files):
                continue
            other = self._others.get(source.path) or self._open(source, arch, is_kept=True)
            units += [other._unit] if other else []
        self.program.linked = linking.link(units, callers)

    def close(self) -> None:
        if not self._is_kept:
            self._translation.close()
        for other in filter(None, self._others.values()):
            other.close()

    def _readings(self) -> list[Reading]:
        translation = self._translation
        errors: dict[str, list[tuple[int, str]]] = {}
        for error in self._unit.damage.errors:
            errors.setdefault(error.file.path, []).append((error.offset, error.message))
        files = {it.path: it.source for it in translation.files}
        if repairs := translation.overlays.get(REPAIRS):
            files[REPAIRS] = SourceFile(REPAIRS, repairs)
        stubs = (it for it in (*translation.project.stubs(), *errors) if it not in files)
        own = [
            Reading(file, translation.overlays.get(path, b""), sorted(errors.get(path, ())))
            for path, file in (files | {it: SourceFile(it, b"") for it in stubs}).items()
        ]
        return own + [it for other in self._others.values() if other for it in other._readings()]

    def _explain(self, span: Span) -> Obstacle:
        for parse in (self, *filter(None, self._others.values())):
            if any(file.source is span.file for file in parse._translation.files):
                return parse._explainer.explain(span)
        return self._explainer.explain(span)

    @cached_property
    def _explainer(self) -> Explainer:
        from cudalint.frontend.recovery.explanations import Explainer

        return Explainer(self._unit)

    def _find_elsewhere(self, kernel: Function) -> Function | None:
        for other in filter(None, self._others.values()):
            if found := kernel_definitions.same_kernel(kernel, other.program.kernels):
                return found
        # Ex) each of a thousand instantiations would lead to the same file, or to none.
        sought = kernel.name, len(kernel.params), kernel.span.file.path
        if not self._looks_elsewhere or sought in self._sought:
            return None
        self._sought.add(sought)
        searched: list[str] = []
        file = kernel_definitions.defining_file(kernel, self._source.path, searched)
        if not file:  # the result depends on all of these staying as they are
            _extend(self._files_read, searched)
        if not file or file.path in self._others:
            return None
        text = dict(self._source.unsaved).get(file.path, file.original.decode(errors="replace"))
        dirs = IncludeFinder().resolve(file.path, text, self._source.include_dirs).dirs
        defining = self._open(
            replace(self._source, path=file.path, text=text, origins=None, include_dirs=dirs),
            self._arch,
        )
        return kernel_definitions.same_kernel(kernel, defining.program.kernels if defining else [])

    def _open(self, source: Source, arch: int, is_kept: bool = False) -> _Parse | None:
        self._others[source.path] = None
        self._files_read.append(source.path)
        with suppress(ParseError):
            other = self._others[source.path] = _Parse(
                source, arch, looks_elsewhere=False, is_kept=is_kept
            )
            _extend(self._files_read, other.program.files_read)
            _extend(self._files_missing, other.program.files_missing)
            self.program.parse_errors += other.program.parse_errors
        return self._others[source.path]


def _extend(paths: list[str], more: list[str]) -> None:
    paths[:] = dict.fromkeys([*paths, *more])


def _failure(translation: Translation, program: Program, repairs: Repairs) -> str | None:
    """Say why a file must not pass as clean."""
    if not translation.errors:
        return None
    from cudalint.frontend.recovery import syntax

    main = translation.project.main
    errors = [error for error in translation.errors if error.file is main]
    if any(error.message.startswith("bracket nesting level exceeded") for error in errors):
        return "its brackets are nested too deeply"
    if fault := syntax.fault(translation, repairs.macros, repairs.edits.names):
        return fault
    if program.kernels or not errors:
        return None
    if re.search(KERNEL_DEFINITION, translation.active_code(Span(main.source, 0, len(main.text)))):
        line, _ = main.source.position(errors[0].offset)
        return f"none of its kernels could be parsed (line {line}: {errors[0].message})"
    return None
