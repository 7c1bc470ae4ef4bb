"""Which other files of the project can have a fault that involves the named ones.

    sizes.h    #define BLOCK 2048
    gain.cu    #include "sizes.h"  ...  __global__ void gain(float *wave) { ... }
    gain.cuh   __global__ void gain(float *wave);
    player.cu  #include "gain.cuh"  ...  gain<<<4, 256>>>(wave);

From sizes.h the index leads to gain.cu, which includes it. That defines `gain`, which gain.cuh
declares, and so it leads on to player.cu. The index's answers are then held against each file's
own include folders, so that few files are parsed in vain.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING

from cudalint.engine.paths import is_within
from cudalint.engine.project_view import ProjectView
from cudalint.engine.texts import Texts
from cudalint.sources.discovery import discover, is_python
from cudalint.sources.file_kinds import (
    code_of,
    has_launch,
    is_cpp,
    is_header,
    mentions_cuda,
)
from cudalint.sources.index import ProjectIndex, words
from cudalint.sources.kernel_headings import Heading, headings, is_whole_program, may_hold_kernels
from cudalint.sources.patterns import Patterns
from cudalint.sources.project import ancestors, project_root

if TYPE_CHECKING:
    from cudalint.engine.callers.project_calls import ProjectCalls

_Leads = dict[str, set[str]]  # files, each with the named ones that lead to it
_Kernel = tuple[str, int]  # its name, and the number of its parameters

_FORCED_INCLUDE = rb"""(?:-include|[-/]FI)[\s=",'\\]*([^\s"']*[^\s"'\\])"""
_MAX_LEAD_BYTES = 200
_MAX_PLAIN_INCLUDERS = 64
_PROTOTYPE = rb"""(?x)
    (?: \bvoid | \n (?:extern \s+ (?:"C" \s+)?)? [\w:]+ ) [\s*&]+ \w+ \s* \( [^;{}]{0,2000} \) \s* ;
"""
# Ex) `ENTRY void gain(float *wave);` or `DECLARE(gain);`, which may or may not be kernels
_BEFORE_DECLARED_NAME = rb"""(?x)
    (?: \bvoid \s [^;{}]* | \n [ \t]* [A-Z][A-Z0-9_]+ \( \s* ) (?<!\w)\Z
"""


class Reach:
    def __init__(
        self,
        project: ProjectView,
        index_of: Callable[[str], ProjectIndex],
        texts: Texts,
        calls: Callable[[], ProjectCalls],
    ) -> None:
        self._project = project
        self._index_of = index_of
        self._calls = calls
        self._unsaved = texts.unsaved
        self._unsaved_in = texts.unsaved_within
        self._text = texts.searchable
        self._code = cache(lambda path: code_of(self._text(path)))
        self._headings = cache(self._read_headings)
        self._root = cache(project_root)
        self._target = cache(os.path.realpath)

    def holds_cuda(self, path: str) -> bool:
        """Whether a named file is worth parsing by itself. A hook names all C++ files."""
        if not is_cpp(path) or self._mentions_cuda(path):
            return True
        if path not in self._unsaved and not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return True  # It may, and so it must fail with the reason.
        if is_header(path):
            return False
        # Ex) a .cpp file that only calls `launch<2048>(data)`, a template of a CUDA header
        return path in self._project.built_as_cuda(os.path.dirname(path)) or any(
            has_launch(self._text(header)) and has_launch(self._code(header))
            for header in self._project.headers(path)
        )

    def headers_in(self, folder: str) -> list[str]:
        """Those of a named folder, if it is only a part of its project. A walk passes over a
        header that holds no CUDA, which may yet be included from outside."""
        root = self._root(folder)
        paths = self._index_of(folder).paths if root != folder else ()
        return [it for it in paths if is_header(it) and not self._project.is_excluded(it, root)]

    def instantiating(self, files: Collection[str], folders: Collection[str]) -> list[str]:
        """The C++ files in named folders that show no CUDA, but include a header with a launch."""
        found: set[str] = set()
        headers = [it for it in files if is_header(it) and has_launch(self._text(it))]
        for folder in folders if headers else ():
            root = self._root(folder)
            includers = self._index_of(root).including(headers, self._unsaved_in(root))
            plain = {it for it in includers if is_cpp(it) and not is_header(it)}
            found.update(
                self._linted({it for it in plain if is_within(it, folder)}, headers, files)
            )
        return sorted(found)

    def others(self, named: Collection[str], folders: Collection[str]) -> tuple[_Leads, _Leads]:
        """The files that include the named ones or launch their kernels, and those that they call.

        `named` has all that was found in `folders`, so there is nothing more to find in those.
        """

        def is_covered(scope: str) -> bool:
            return any(is_within(os.path.join(scope, ""), folder) for folder in folders)

        by_scope: dict[str, list[str]] = {}
        calling: _Leads = {}
        for path in named:
            if not is_python(path) and not is_covered(self._root(os.path.dirname(path))):
                calling[path] = {path}
                by_scope.setdefault(self._scope(path), []).append(path)
        found: _Leads = {}
        for scope, paths in by_scope.items():
            if not is_covered(scope):
                includers, plain = self._includers(scope, paths, named)
                launchers = self._launchers(scope, {it: {it} for it in paths} | includers, named)
                for path, leads in (*includers.items(), *launchers.items()):
                    found.setdefault(path, set()).update(leads)
                calling |= includers | plain
        return found, self._called(calling, named)

    def _scope(self, path: str) -> str:
        """The folder in which to look. A file with `main` is of use only to its own program, which
        lies in its folder unless a header shares its kernels; see `kernel_definitions`."""
        folder = os.path.dirname(path)
        if not is_header(path) and is_whole_program(self._code(path)):
            names = {name.encode() for name, _ in self._exported(path)}
            if all(names.isdisjoint(words(self._text(it))) for it in self._project.headers(path)):
                return folder
        return self._root(folder)

    def _includers(
        self, scope: str, paths: list[str], named: Collection[str]
    ) -> tuple[_Leads, _Leads]:
        """Those to lint, and some of the C++ files without CUDA, which may call launchers."""
        by_target = {self._target(path): path for path in paths}
        index = self._index_of(scope)
        possible = index.including(paths, self._unsaved_in(scope))
        if self._is_forced([*filter(is_header, (*paths, *possible))], scope):
            possible.update(it for it in index.paths if not is_header(it) and not is_python(it))
        linted = self._linted(possible, paths, named)
        plain = sorted(it for it in possible.difference(linted) if is_cpp(it) and not is_header(it))
        found = {}
        for unit in (*linted, *plain[:_MAX_PLAIN_INCLUDERS]):
            targets = by_target.keys() & map(self._target, self._project.headers(unit))
            if targets:
                found[unit] = {by_target[target] for target in targets}
        others = {unit: found.pop(unit) for unit in plain if unit in found}
        return found, others

    def _called(self, calling: _Leads, named: Collection[str]) -> _Leads:
        """The files with launchers that these call."""
        calling = {path: leads for path, leads in calling.items() if self._may_call_out(path)}
        if not calling:
            return {}
        from cudalint.engine.callers.callees import files_called

        found = files_called(calling, self._calls())
        leads = sorted({lead for it in found.values() for lead in it})
        linted = self._linted(set(found), leads, named) if found else []
        # Where a budget cuts the list short, those that are given values must be on it.
        first = files_called(calling, self._calls(), needs_values=True) if linted[1:] else {}
        return {it: found[it] for it in sorted(linted, key=lambda path: path not in first)}

    def _may_call_out(self, path: str) -> bool:
        """A file with no header of the project's, and no prototype, calls nothing in another."""
        return bool(self._project.headers(path) or re.search(_PROTOTYPE, self._text(path)))

    def _is_forced(self, headers: list[str], scope: str) -> bool:
        """Ex) `nvcc -include config.h a.cu`, where no text of the project names config.h"""
        flags = re.findall(_FORCED_INCLUDE, self._project.build_commands(scope)) if headers else ()
        names = {os.fsdecode(re.split(rb"[\\/]", flag)[-1]) for flag in set(flags)}
        return not names.isdisjoint(map(os.path.basename, headers))

    def _launchers(self, scope: str, affected: _Leads, named: Collection[str]) -> _Leads:
        """The files that declare a kernel of an affected file, and lack its body."""
        leads: dict[_Kernel, set[str]] = {}
        for path, origins in affected.items():
            for kernel in () if is_header(path) else self._exported(path):
                leads.setdefault(kernel, set()).update(origins)
        index, unsaved = self._index_of(scope), self._unsaved_in(scope)
        declared: dict[str, set[_Kernel]] = {}
        for path, names in index.mentioning({name for name, _ in leads}, unsaved).items():
            if path in named:  # its includers are at hand already
                continue
            if kernels := {it for it in leads if it[0] in names and self._declares(path, it)}:
                declared[path] = kernels
        if not declared:
            return {}
        found = {}
        possible = {*declared, *index.including(declared, unsaved)}
        for unit in self._linted(possible, list(affected), named):
            files = (unit, *self._project.headers(unit))
            kernels = {kernel for file in files for kernel in declared.get(file, ())}
            kernels -= {it.kernel for file in files for it in self._headings(file) if it.has_body}
            if kernels := {it for it in kernels if any(self._uses(file, it) for file in files)}:
                found[unit] = {path for kernel in kernels for path in leads[kernel]}
        return found

    def _exported(self, path: str) -> set[_Kernel]:
        return {it.kernel for it in self._headings(path) if it.has_body and not it.is_static}

    def _declares(self, path: str, kernel: _Kernel) -> bool:
        if not _may_declare(self._text(path), kernel[0]):
            return False
        own = [it for it in self._headings(path) if it.name == kernel[0]]
        if not own:
            return _may_declare(self._code(path), kernel[0])
        has_body = any(it.has_body and it.kernel == kernel for it in own)
        return not has_body and not all(it.has_body for it in own)

    def _uses(self, path: str, kernel: _Kernel) -> bool:
        """Whether the name occurs other than in the kernel's declaration."""
        name = kernel[0]
        if name.encode() not in self._text(path):
            return False
        declarations = sum(heading.name == name for heading in self._headings(path))
        return len(re.findall(rb"\b%b\b" % name.encode(), self._code(path))) > declarations

    def _linted(self, possible: set[str], leads: list[str], named: Collection[str]) -> list[str]:
        """Those that a walk of the project takes, or of a named file's folder if git ignores it."""
        root = self._root(os.path.dirname(leads[0]))
        built = cache(lambda: self._project.built_as_cuda(root))
        kept = {
            path
            for path in possible.difference(named)
            if not is_cpp(path)
            or mentions_cuda(self._text(path))
            or path in built()
            or self._calls_a_header_s_launcher(path)
            if not self._project.is_excluded(path, root)
        }
        if not kept:
            return []
        also = built() | {it for it in kept if is_cpp(it) and not mentions_cuda(self._text(it))}
        folders = {above for path in kept for above in ancestors(os.path.dirname(path))}
        tops = sorted(filter(os.path.isdir, folders & {root, *map(os.path.dirname, leads)}))
        walked = discover(tops, _OtherFolders(folders), also).files
        return sorted(kept.intersection((*walked, *self._unsaved)))

    def _calls_a_header_s_launcher(self, path: str) -> bool:
        headers = () if is_header(path) else self._project.headers(path)
        launching = [it for it in headers if has_launch(self._text(it))]
        names = {name.encode() for it in launching for name in self._calls().launching(it)}
        return bool(names) and not names.isdisjoint(words(self._code(path)))

    def _read_headings(self, path: str) -> list[Heading]:
        return list(headings(self._code(path))) if may_hold_kernels(self._text(path)) else []

    def _mentions_cuda(self, path: str) -> bool:
        return mentions_cuda(self._text(path)) and mentions_cuda(self._code(path))


def _may_declare(text: bytes, name: str) -> bool:
    uses = re.finditer(rb"%b\s*[(<,)]" % name.encode(), text)
    leads = (text[max(use.start() - _MAX_LEAD_BYTES, 0) : use.start()] for use in uses)
    return any(re.search(_BEFORE_DECLARED_NAME, lead) for lead in leads)


class _OtherFolders(Patterns):
    """Keeps a walk out of all folders but some."""

    def __init__(self, folders: set[str]) -> None:
        self._folders = folders

    def match(self, path: str, is_folder: bool = False) -> bool:
        return is_folder and path not in self._folders
