"""The `Program`: which kernels and functions a translation unit has."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.lowering import declarations
from cudalint.frontend.lowering.state import Unit
from cudalint.frontend.recovery import unread
from cudalint.frontend.stub_selection import STUB_FOLDER
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.program import LaunchSite, Program
from cudalint.ir.spans import SourceFile, Span
from cudalint.regexes import regex

CONTAINERS = kinds.RECORDS | kinds.CLASS_TEMPLATES | {kinds.FRIEND}
_ARCH_USE = (
    rb"((?:defined[\s(]*|ifn?def\s+))?\b__CUDA_ARCH__\b"
    rb"(?:\s*(?:[<>]=?|[!=]=)\s*(\d+)(?=\s*(?:[)&|#\n\\]|\Z)))?"
)
_ARCH_FEATURE = rb"__CUDA_(?:HAS_)?ARCH_(?:FEAT_|HAS_FEATURE|SPECIFIC|FAMILY_SPECIFIC)"
# Macros of the stubs that test the architecture.
_BOUNDS_BY_ARCH = {b"C10_LAUNCH_BOUNDS_2", b"C10_MIN_BLOCKS_PER_SM"}
_ARCH_WORDS = {b"__CUDA_ARCH__", *_BOUNDS_BY_ARCH}
_LAUNCH_CALL = regex(rb"cudaLaunch\w*Kernel|(?:Gpu|Cuda)LaunchKernel")


def take(
    unit: Unit, files_read: list[str], files_missing: list[str], explain: Callable[[Span], Obstacle]
) -> Program:
    """The two lists are kept, not copied: they grow when a kernel is looked for elsewhere."""
    translation = unit.translation
    kernels, functions = listed(unit)
    return Program(
        kernels=[unit.declarations.function(cursor) for cursor in kernels],
        functions=[unit.declarations.function(cursor) for cursor in functions],
        launch_sites=[LaunchSite(site.text.kernel_name, site.span) for site in unit.sites],
        files_read=files_read,
        parse_errors=_count_errors(unit),
        files_missing=files_missing,
        mentions_arch_features=any(_tests_features(file.code) for file in translation.files),
        mentions_arch=any(_ARCH_WORDS & file.words for file in translation.files),
        arch_thresholds=_arch_thresholds(translation),
        explain=explain,
        unread=unread.find(unit, kernels, functions, explain),
        disabling_macro=None if kernels else _disabling_macro(translation),
        headers_not_read=lambda: _headers_not_read(translation),
    )


def listed(unit: Unit) -> tuple[list[Cursor], list[Cursor]]:
    """Return the definitions of the kernels, and of the other functions that matter."""
    translation = unit.translation
    launches: dict[SourceFile, list[int]] = {}
    for site in unit.sites:
        launches.setdefault(site.span.file, []).append(site.span.start)
    for file in translation.files:
        for call in _LAUNCH_CALL.finditer(file.text):
            launches.setdefault(file.source, []).append(call.start())

    def matters(span: Span) -> bool:
        is_in_main = span.file is translation.project.main.source
        return is_in_main or any(span.start <= at < span.end for at in launches.get(span.file, ()))

    def definitions(cursors: list[Cursor]) -> Iterator[tuple[Cursor, bool]]:
        for cursor in cursors:
            if cursor.kind in kinds.FUNCTIONS:
                is_kernel = declarations.is_kernel(cursor)
                if not is_kernel and not matters(unit.span(cursor)):
                    of_headers.append(cursor)
                elif is_written_out(cursor):
                    yield cursor, is_kernel
            elif cursor.kind in CONTAINERS and matters(unit.span(cursor)):
                yield from definitions(cursor.children())

    of_headers: list[Cursor] = []
    found = {pair[0].decl: pair for pair in definitions(unit.members.of_project)}
    launchers = [it for it, is_kernel in found.values() if not is_kernel]
    found |= {it.decl: (it, False) for it in _instantiated_callers(unit, launchers, of_headers)}
    kept = [found[it.decl] for it in without_instantiated_texts([c for c, _ in found.values()])]
    order = {file.source: index for index, file in enumerate(translation.files)}
    kept.sort(key=lambda pair: (order.get((at := unit.span(pair[0])).file, 0), at.start))
    kernels = [cursor for cursor, is_kernel in kept if is_kernel]
    return kernels, [cursor for cursor, is_kernel in kept if not is_kernel]


def launches_by_call(span: Span) -> bool:
    return _LAUNCH_CALL.search(span.file.text, span.start, span.end) is not None


def _instantiated_callers(
    unit: Unit, listed: list[Cursor], of_headers: list[Cursor]
) -> Iterator[Cursor]:
    """Yield the instantiations in headers that lead to a header's launcher, if the file does not.

    Ex) a file that has nothing but `template void attend<128>(Tensor);`
    """
    main = unit.translation.project.main
    names = {_name(it) for it in listed if unit.span(it).file is not main.source} - main.words
    left = [it for it in of_headers if declarations.is_instantiation(it)] if names else []
    while names and left:
        mentions = re.compile(rb"\b(?:%b)\b" % b"|".join(map(re.escape, sorted(names))))
        bodies = {it for it in set(map(unit.span, left)) if _mentions(it, mentions)}
        callers = [it for it in left if unit.span(it) in bodies and is_written_out(it)]
        yield from callers
        names = {_name(it) for it in callers} - main.words
        left = [it for it in left if it not in callers]


def _name(function: Cursor) -> bytes:
    return function.name().partition("<")[0].encode()


def _mentions(span: Span, names: re.Pattern[bytes]) -> bool:
    return names.search(span.text.partition("{")[2].encode()) is not None


def without_instantiated_texts(functions: list[Cursor]) -> list[Cursor]:
    """An instantiation stands where its template's name does."""
    instantiated = {_place(it) for it in functions if not declarations.is_template_text(it)}
    return [
        it
        for it in functions
        if _place(it) not in instantiated or not declarations.is_template_text(it)
    ]


def _place(function: Cursor) -> int:
    return int(queries.location(function).raw)


def is_written_out(function: Cursor) -> bool:
    is_defined = queries.is_definition(function) and not queries.is_defaulted(function)
    return (
        bool(is_defined)
        and not declarations.failed_template(function)
        and not declarations.is_lambda(function)
    )


def missing(translation: Translation) -> list[str]:
    paths: dict[str, None] = {}
    for cursor, found in translation.inclusions:
        directive = translation.span(cursor)
        includer = translation.file_of(directive)
        if not includer.is_stub and not (found and found.is_stub):
            beside = None if directive.text.endswith(">") else includer
            for path in translation.project.candidates(cursor.name(), beside):
                if found and os.path.normpath(found.path) == path:
                    break
                paths[path] = None
    # Whether these are there is all that matters of them, and the cache compares just that.
    for file in translation.files:
        for name, is_quoted in file.probes:
            paths |= dict.fromkeys(
                translation.project.candidates(name, file if is_quoted else None)
            )
    return list(paths)


def _headers_not_read(translation: Translation) -> list[str]:
    return [
        cursor.name()
        for cursor, found in translation.inclusions
        if not translation.file_of(translation.span(cursor)).is_stub
        if not found or found.is_stub or found.path in translation.project.replaced
        if not cursor.name().startswith(STUB_FOLDER)
    ]


def _count_errors(unit: Unit) -> int:
    files = (Span(file.source, 0, len(file.text) + 1) for file in unit.translation.files)
    return sum(len(unit.damage.within(whole)) for whole in files)


def _tests_features(code: bytes) -> bool:
    return b"ARCH_" in code and re.search(_ARCH_FEATURE, code) is not None


def _arch_thresholds(translation: Translation) -> list[int] | None:
    thresholds = []
    for file in translation.files:
        if b"__CUDA_ARCH_LIST__" in file.words or _BOUNDS_BY_ARCH & file.words:
            return None
        if b"__CUDA_ARCH__" in file.words:
            uses = re.findall(_ARCH_USE, file.code)
            if any(not tested and not number for tested, number in uses):
                return None
            thresholds += [int(number) for _, number in uses if number]
    return thresholds


def _disabling_macro(translation: Translation) -> str | None:
    for file in translation.files:
        for span in translation.skipped.get(file.source, ()):
            code = file.code[span.start : span.end]
            tested = re.match(rb"#\s*if(?:def\s+|[\s(]+(?:defined[\s(]*)?)([A-Za-z_]\w*)", code)
            if tested and (b"__global__" in code or b"<<<" in code):
                return tested[1].decode()
    return None
