"""One run of clang over a project, and the places in the source that its results refer to."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from functools import cache, cached_property

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import (
    Cursor,
    Location,
    Range,
    RangeList,
    String,
    UnsavedFile,
    bind,
)
from cudalint.frontend.errors import ParseError
from cudalint.frontend.project_files import File, Project
from cudalint.ir.spans import SourceFile, Span
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources import scanning

_FLAGS = (
    *("-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-nostdinc"),
    # Without these two, the result depends on the machine's toolkit and operating system.
    *("--cuda-path=/nonexistent", "--target=x86_64-unknown-linux-gnu"),
    *("-ferror-limit=0", "-Wno-everything", "-fbracket-depth=256"),
    *("-Xclang", "-fcuda-allow-variadic-functions"),
    "-fclang-abi-compat=17",  # later versions mangle template arguments unlike nvcc
    # A base or a friend that an error cost a class must not cost its members' uses too.
    "-fno-access-control",
    # nvcc preprocesses with GCC.
    "-fgnuc-version=12.2.0",
    *(f"-U__clang{part}__" for part in ("", "_major", "_minor", "_patchlevel", "_version")),
    *("-U__llvm__", "-U__CUDA__", "-U__NVPTX__"),
)
_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS")
_KEEP_GOING = 0x200
_RECORD_PREPROCESSING = 0x1
_ERROR = 3
_CRASHED = 2  # CXError_Crashed
_FROM_MACRO = 1 << 31
_MACRO_USE = regex(rb"\w+(\s*\()?")
# These leave the tree as it would have been.
_HARMLESS = regex(
    r"file not found|^reference to __(?:device|host)__|^static.assert|in asm$|^unknown register"
    r"|^dynamic initialization is not supported|__no_such_type|^invalid value '0'; must be pos"
)

_create_index = bind("createIndex", c_void_p, c_int, c_int)
_parse = bind(
    "parseTranslationUnit2",
    c_int,
    *(c_void_p, c_char_p, POINTER(c_char_p), c_int, POINTER(UnsavedFile), c_uint, c_uint),
    POINTER(c_void_p),
    is_slow=True,
)
_dispose = bind("disposeTranslationUnit", None, c_void_p)
_root = bind("getTranslationUnitCursor", Cursor, c_void_p)
_diagnostic_count = bind("getNumDiagnosticsInSet", c_uint, c_void_p)
_diagnostic_set = bind("getDiagnosticSetFromTU", c_void_p, c_void_p)
_diagnostic = bind("getDiagnosticInSet", c_void_p, c_void_p, c_uint)
_severity = bind("getDiagnosticSeverity", c_int, c_void_p)
_message = bind("getDiagnosticSpelling", String, c_void_p)
_diagnostic_location = bind("getDiagnosticLocation", Location, c_void_p)
_file_location = bind("getFileLocation", None, Location, c_void_p, c_void_p, c_void_p, c_void_p)
_file_name = bind("getFileName", String, c_void_p)
_contents = bind("getFileContents", c_void_p, c_void_p, c_void_p, c_void_p)
_included_file = bind("getIncludedFile", c_void_p, Cursor)
_skipped_ranges = bind("getAllSkippedRanges", POINTER(RangeList), c_void_p)
_dispose_ranges = bind("disposeSourceRangeList", None, POINTER(RangeList))


class Error(NamedTuple):
    message: str
    file: File
    offset: int


@cache
def _index() -> c_void_p:
    # The 1 makes clang list template instantiations among the top-level declarations.
    return c_void_p(_create_index(1, 0))


def _arguments(project: Project, arch: int, headers: list[str]) -> list[str]:
    source = project.source
    return [
        *_FLAGS,
        "-std=c++20" if project.is_cxx20 else "-std=c++17",
        f"-D__CUDA_ARCH__={arch}",
        *(f"-D{define}" for define in source.defines if define),
        *(f"-I{os.path.abspath(folder)}" for folder in source.include_dirs),
        *(flag for stub in (*project.stubs(), *headers) for flag in ("-include", stub)),
        *(flag for header in source.forced_includes for flag in ("-include", header)),
    ]


def _run_clang(path: str, arguments: list[str], overlays: dict[str, bytes]) -> c_void_p:
    argv = (c_char_p * len(arguments))(*map(os.fsencode, arguments))
    unsaved = (UnsavedFile * len(overlays))(
        *(UnsavedFile(os.fsencode(name), text, len(text)) for name, text in overlays.items())
    )
    handle = c_void_p()
    options = _KEEP_GOING | _RECORD_PREPROCESSING
    # clang honours these even under -nostdinc.
    hidden = {name: os.environ.pop(name) for name in _INCLUDE_VARIABLES if name in os.environ}
    try:
        status = _parse(
            _index(), os.fsencode(path), argv, len(argv), unsaved, len(unsaved), options, handle
        )
    finally:
        os.environ.update(hidden)
    if status == _CRASHED:
        raise ParseError(
            "the parser crashed or ran out of memory; "
            "if the file is just large, raise --memory-limit"
        )
    if status or not handle:
        raise ParseError(f"the parser gave up (libclang error {status})")
    return handle


class Translation:
    """A parsed translation unit. Its cursors are valid until `close`."""

    def __init__(
        self, project: Project, arch: int, overlays: dict[str, bytes], headers: list[str]
    ) -> None:
        self.project = project
        self.is_open = False
        self._handle = _run_clang(project.main.path, _arguments(project, arch, headers), overlays)
        self.is_open = True
        self.overlays = overlays
        self._files: dict[int | None, File] = {}
        self._by_source: dict[SourceFile, File] = {project.main.source: project.main}
        # clang numbers the bytes of all files in one sequence: where each file met so far starts.
        self._starts = [0]
        self._started = [SourceFile(project.main.path, b"")]
        # A template's instantiations have the same places, and so has an implicit conversion.
        self._spans: dict[int, Span] = {}
        self._in_macros: dict[int, tuple[SourceFile, int]] = {}
        self._macro_spans: dict[tuple[SourceFile, int, int], Span] = {}
        self._top_level = _root(self._handle).children()
        self.declarations = [c for c in self._top_level if c.kind not in kinds.PREPROCESSING]

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            _dispose(self._handle)

    def __del__(self) -> None:
        self.close()

    def file_of(self, span: Span) -> File:
        return self._by_source.get(span.file, self.project.main)

    def _file(self, handle: int | None) -> File:
        if handle not in self._files:
            file = self.project.file(os.fsdecode(_file_name(handle).take_bytes()))
            size = c_size_t()
            is_sure = file.is_stub or file.path in self.overlays
            if not is_sure and _contents(self._handle, handle, byref(size)):
                file = file if size.value == len(file.text) else file.whole
            self._files[handle] = self._by_source[file.source] = file
        return self._files[handle]

    def _place(self, within: Range | Location, raw: int) -> tuple[SourceFile, int]:
        """Return where a token is written: in a macro's argument, or else at the macro's use."""
        if raw >= _FROM_MACRO:
            if raw not in self._in_macros:
                self._in_macros[raw] = self._ask(within, raw) or (self.project.main.source, 0)
            return self._in_macros[raw]
        index = bisect_right(self._starts, raw) - 1
        source, offset = self._started[index], raw - self._starts[index]
        if offset <= len(source.text) and raw:
            return source, offset
        if place := self._ask(within, raw):
            self._starts.insert(index + 1, raw - place[1])
            self._started.insert(index + 1, place[0])
        return place or (self.project.main.source, 0)

    def _ask(self, within: Range | Location, raw: int) -> tuple[SourceFile, int] | None:
        handle, written = c_void_p(), c_uint()
        location = Location(within.manager, within.options, raw)
        _file_location(location, byref(handle), None, None, byref(written))
        return (self._file(handle.value).source, written.value) if handle else None

    def span(self, cursor: Cursor) -> Span:
        extent = cursor.extent()
        key = extent.begin << 32 | extent.end
        span = self._spans.get(key)
        if span is None:
            span = self._spans[key] = self.span_of(extent)
        return span

    def span_of(self, extent: Range) -> Span:
        begin, finish = extent.begin, extent.end
        source, start = self._place(extent, begin)
        if begin <= finish < _FROM_MACRO and start + finish - begin <= len(source.text):
            return Span(source, start, start + finish - begin)
        last, end = self._place(extent, finish)
        if last is not source or end < start:
            end = start
        if end > start and finish < _FROM_MACRO:
            return Span(source, start, end)
        if (key := (source, start, end)) not in self._macro_spans:
            self._macro_spans[key] = Span(source, start, self._past_macro_use(source, end))
        return self._macro_spans[key]

    def _past_macro_use(self, source: SourceFile, offset: int) -> int:
        """A macro used in another macro's argument ends, for clang, where it starts."""
        use = _MACRO_USE.match(source.text, offset)
        if not use:
            return offset
        if not use[1]:
            return use.end()
        code = self._by_source[source].code
        return (scanning.closing_bracket(code, use.end() - 1) or use.end() - 1) + 1

    def name_span(self, declaration: Cursor) -> Span:
        location = queries.location(declaration)
        source, start = self._place(location, location.raw)
        name = scanning.IDENTIFIER.match(source.text, start)
        return Span(source, start, name.end() if name else start + 1)

    @staticmethod
    def is_from_macro(cursor: Cursor) -> bool:
        return bool(cursor.extent().begin >= _FROM_MACRO)

    @cached_property
    def errors(self) -> list[Error]:
        """The errors that may have cost part of the tree."""
        errors = []
        is_harmless = cache(_HARMLESS.search)  # a missing library repeats a few messages
        diagnostics = _diagnostic_set(self._handle)
        for index in range(_diagnostic_count(diagnostics)):
            diagnostic = _diagnostic(diagnostics, index)
            if _severity(diagnostic) < _ERROR:
                continue
            message = _message(diagnostic).take()
            location = _diagnostic_location(diagnostic)
            if location.raw and not is_harmless(message):
                source, offset = self._place(location, location.raw)
                errors.append(Error(message, self._by_source[source], offset))
        return errors

    @cached_property
    def inclusions(self) -> list[tuple[Cursor, File | None]]:
        """Each active `#include` with the file that it found."""
        found = ((c, _included_file(c)) for c in self._top_level if c.kind == kinds.INCLUDE)
        return [(cursor, self._file(handle) if handle else None) for cursor, handle in found]

    @cached_property
    def macros(self) -> set[bytes]:
        """The names that are defined at some point, by the project, a stub or the command line."""
        return {c.name().encode() for c in self._top_level if c.kind == kinds.MACRO_DEFINITION}

    @cached_property
    def files(self) -> list[File]:
        """The project's files that were read, the main one first."""
        headers = (file for _, file in self.inclusions if file and not file.is_stub)
        unique = {file.path: file for file in (self.project.main, *headers)}
        return [file for path, file in unique.items() if path not in self.project.replaced]

    @cached_property
    def skipped(self) -> dict[SourceFile, list[Span]]:
        """What `#if` switched off, less the guards of headers that were included twice."""
        ranges = _skipped_ranges(self._handle)
        found: dict[SourceFile, list[Span]] = {}
        first_reading: dict[SourceFile, int] = {}
        extents = [ranges.contents.ranges[index] for index in range(ranges.contents.count)]
        for extent in extents:
            span = self.span_of(extent)
            start = extent.begin - span.start
            if first_reading.setdefault(span.file, start) == start and not self._is_guard(span):
                found.setdefault(span.file, []).append(span)
        _dispose_ranges(ranges)
        return found

    def _is_guard(self, span: Span) -> bool:
        guard = rb"#\s*if(?:ndef|\s*!\s*defined)[\s(]*(\w+)[^#]*#\s*define\s+\1\s*?\n"
        file = self.file_of(span)
        return not file.is_stub and bool(re.compile(guard).match(file.code, span.start))

    def is_active(self, file: File, offset: int) -> bool:
        return not any(s.start <= offset < s.end for s in self.skipped.get(file.source, ()))

    def active_code(self, span: Span) -> bytes:
        """Return a span's code with directives, and what they switched off, blanked."""
        file = self.file_of(span)
        code = bytearray(file.code[span.start : span.end])
        skipped = [(s.start, s.end) for s in self.skipped.get(span.file, ())]
        first = bisect_right(file.directives, span.start, key=re.Match.end)
        last = bisect_right(file.directives, span.end, key=re.Match.start)
        for start, end in (*skipped, *map(re.Match.span, file.directives[first:last])):
            start, end = max(start, span.start) - span.start, min(end, span.end) - span.start
            if start < end:
                code[start:end] = b" " * (end - start)
        return bytes(code)
