"""The project's files, read ahead of clang to choose stubs and to mend what it would trip on."""

from __future__ import annotations

import os
import re
import stat
from functools import cached_property, lru_cache

from cudalint.frontend import respelling, stub_selection
from cudalint.frontend.errors import ParseError
from cudalint.frontend.launch_text import LaunchText, find_launches
from cudalint.ir.spans import SourceFile
from cudalint.regexes import regex
from cudalint.sources import scanning
from cudalint.sources.condensing import condense
from cudalint.sources.decoding import as_utf_8
from cudalint.sources.source import Source

_INCLUDE = regex(rb'#[ \t]*include[ \t]*(["<])([^">\n\0]+)[">]')
_INCLUDE_BY_MACRO = regex(rb"#[ \t]*include[ \t]+\w")
_ASSERTION = b"$a"  # defined in the prelude


class File:
    """A file's condensed text, and the text of the same length that clang is given in its place."""

    def __init__(self, path: str, text: bytes, *, is_on_disk: bool, is_whole: bool = False) -> None:
        self.path = path
        self.original = text
        self.is_stub = path.startswith(stub_selection.STUB_FOLDER)
        is_whole |= self.is_stub
        self.source = SourceFile(path, text) if is_whole else SourceFile(path, *condense(text))
        self.text = text if self.is_stub else _as_nvcc_reads_it(self.source.text)
        self.is_on_disk = is_on_disk and self.text == text

    @cached_property
    def whole(self) -> File:
        """The file as clang reads it if nobody saw it coming, as when a macro names it."""
        return File(self.path, self.original, is_on_disk=True, is_whole=True)

    @cached_property
    def code(self) -> bytes:
        """The text without comments and literals."""
        return scanning.mask(self.text)

    @cached_property
    def shortened(self) -> bytes:
        return respelling.without_long_host_templates(self.text)

    @cached_property
    def words(self) -> set[bytes]:
        return scanning.words(b" ".join((self.code, *(os.fsencode(n) for n, _ in self.includes))))

    @cached_property
    def stubs(self) -> set[str]:
        words = self.words | scanning.qualified_names(self.code)
        words.update(b"<%b>" % os.fsencode(name) for name, _ in self.includes if "/" not in name)
        if _INCLUDE_BY_MACRO.search(self.code):
            words.add(b"#include")
        return stub_selection.mentioned_in(words)

    @cached_property
    def includes(self) -> list[tuple[str, bool]]:
        """Each header named, active or not, and whether it is in quotes."""
        found = _INCLUDE.findall(self.text)
        return [(os.fsdecode(name), opener == b'"') for opener, name in found]

    @cached_property
    def probes(self) -> list[tuple[str, bool]]:
        """Each header that `__has_include` looks for, and whether it is in quotes."""
        found = scanning.HEADER_PROBE.findall(self.text)
        return [(os.fsdecode(name), opener == b'"') for opener, name in found]

    @cached_property
    def launches(self) -> list[LaunchText]:
        return find_launches(self.code) if b"<<<" in self.text else []

    @cached_property
    def directives(self) -> list[re.Match[bytes]]:
        return list(scanning.DIRECTIVE.finditer(self.code))


def _as_nvcc_reads_it(text: bytes) -> bytes:
    if b"hipLaunchKernelGGL" in text:
        from cudalint.frontend import hip_launches

        text = hip_launches.with_chevrons(text)
    text = respelling.with_pragma_operators(respelling.join_chevrons(text))
    if b"__has_include" in text or b"__CUDA_ARCH__" in text:
        from cudalint.frontend import conditionals

        text = conditionals.with_host_code(conditionals.with_system_headers(text))
    return text


def read(path: str) -> File | None:
    """Return a regular file, or None if there is none to read."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise ParseError(f"it includes {path}, which is not a regular file")
        with open(path, "rb") as stream:
            return _decoded(path, stream.read())
    except OSError:
        return None


@lru_cache(maxsize=512)
def _decoded(path: str, data: bytes) -> File:
    """Keep what was learnt of a header, since a worker meets the same ones again and again."""
    text = as_utf_8(data)
    return File(path, text, is_on_disk=text == data)


class Project:
    """A source and every header that it may reach."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # The stubs need C++17, which nearly all older code is too.
        self.is_cxx20 = "++2" in source.std
        path = os.path.normpath(source.path)
        self.main = File(path, source.text.encode(errors="replace"), is_on_disk=False)
        self.files = {path: self.main}
        self._unsaved = {os.path.normpath(name): text for name, text in source.unsaved}
        self.replaced: set[str] = set()
        self._absent: set[str] = set()
        self.files |= {it.path: it for it in map(self.file, source.forced_includes)}
        pending = list(self.files.values())
        while pending:
            includer = pending.pop()
            for name, is_quoted in includer.includes:
                header = self._find(name, includer if is_quoted else None)
                if not header:
                    self._absent.add(name)
                elif header.path not in self.files:
                    self.files[header.path] = header
                    pending.append(header)

    def candidates(self, name: str, includer: File | None) -> list[str]:
        """Return the paths at which clang looks for a header, in order."""
        beside = [os.path.dirname(includer.path)] if includer else []
        folders = (*beside, *self.source.include_dirs)
        if os.path.isabs(name):
            return [os.path.normpath(name)]
        return [os.path.abspath(os.path.join(folder, name)) for folder in folders]

    def _find(self, name: str, includer: File | None) -> File | None:
        for index, path in enumerate(self.candidates(name, includer)):
            is_own = includer is not None and index == 0
            is_replaced = not is_own and stub_selection.is_replaced(name)
            if is_replaced and os.path.isfile(path) and not self._is_of_own_module(path, name):
                self.replaced.add(path)
                return None
            if header := self._read(path):
                return header
        return None

    def _is_of_own_module(self, path: str, name: str) -> bool:
        """Ex) flow/include/opencv2/flow/pyramid.hpp is no library's to flow/src/pyramid.cu."""
        parts = name.split("/")
        module = os.path.splitext(parts[1])[0] if len(parts) > 1 else ""
        inside = os.sep + os.path.join("include", *parts)
        home = path.removesuffix(inside)
        is_module = bool(module) and home != path and os.path.basename(home) == module
        return is_module and os.path.abspath(self.main.path).startswith(home + os.sep)

    def _read(self, path: str) -> File | None:
        if path not in self.files and path in self._unsaved:
            return File(path, self._unsaved[path].encode(errors="replace"), is_on_disk=False)
        return self.files.get(path) or read(path)

    def file(self, path: str) -> File:
        """Return a file that clang has read, even one that a macro named."""
        path = os.path.abspath(path)
        return self._read(path) or File(path, b"", is_on_disk=True)

    def stubs(self) -> list[str]:
        needed = stub_selection.mentioned_in(scanning.words(" ".join(self.source.defines).encode()))
        for file in self.files.values():
            needed |= file.stubs
        texts = [(file.words, file.code) for file in self.files.values()]
        needed |= stub_selection.standing_in_for(self._absent, self.files, texts)
        return [stub_selection.PRELUDE, *sorted(needed)]

    def overlays(self) -> dict[str, bytes]:
        """Return the text that clang must read in place of what is on disk."""
        overlays = dict.fromkeys(self.replaced, b"")
        for file in self.files.values():
            text = file.text if file is self.main else file.shortened
            text = _with_assertions(file, text, self.source.assert_macros)
            if text != file.text or not file.is_on_disk:
                overlays[file.path] = text
        return overlays


def _with_assertions(file: File, text: bytes, names: tuple[str, ...]) -> bytes:
    """Turn each use of the project's assertions into a use of the prelude's."""
    used = [name.encode() for name in names if name.split(":")[-1].encode() in file.words]
    if not used:
        return text
    result = bytearray(text)
    # Only at the start of a statement or of a macro's body, so that declarations are left alone.
    before = rb"(?:[;{})\\]|(?<!:):|\belse|\bdo|^[ \t]*#.*\n)\s*"
    use = rb"((?:\w*::)*(?:%b)\s*)\(" % b"|".join(map(re.escape, used))
    for match in re.finditer(before + use, scanning.mask(text), re.MULTILINE):
        if len(match[1]) >= len(_ASSERTION):
            result[match.start(1) : match.end(1)] = _ASSERTION + scanning.blank(match[1][2:])
    return bytes(result)
