"""Which files of the project use and define a function, going by their text."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import takewhile

from cudalint.engine.project_view import ProjectView
from cudalint.engine.texts import Texts
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.discovery import is_python
from cudalint.sources.file_kinds import has_launch, is_header
from cudalint.sources.index import ProjectIndex
from cudalint.sources.mentions import Definition, Mentions, Use
from cudalint.sources.project import project_root
from cudalint.sources.scanning import mask

# Past any of these, a launcher keeps its free inputs.
MAX_CALL_DEPTH = 3  # calls from one file into another, on the way to a launch
MAX_MENTIONING_FILES = 40  # the nearest that are read, for each name
_MAX_FILES_WITH_THE_WORD = 200  # in their comments too
MAX_FILES_OF_A_RARE_NAME = 16  # a commoner one is followed only to decide a warning
MAX_CALLER_FILES = 8  # that are parsed along with one source
MAX_CALLER_BYTES = 4_000_000  # of those together, each with the project's headers that it includes
_MAX_KEPT_FILES = 256

_AFTER_DEFINED_NAME = regex(rb"\s*(?:<[^;{}]*>\s*)?\([^;{]*\{")
_HIP = regex(rb"\bhip(?:_runtime|Malloc|LaunchKernel)")
_SHOWCASE = regex(r"(?i)(?:^|[\W_])(?:(?:unit)?tests?|examples?|samples?|benchmarks?)(?:$|[\W_])")


class Found(NamedTuple):
    """The uses of a function by file, nearest first. Unless `is_complete`, there may be more."""

    uses: dict[str, list[Use]]
    is_complete: bool


class ProjectCalls:
    """Serves one pass."""

    def __init__(
        self, project: ProjectView, index_of: Callable[[str], ProjectIndex], texts: Texts
    ) -> None:
        self.project = project
        self.root = cache(project_root)
        self.text = texts.searchable
        self.mentions = cache(lambda path: _mentions_in(self.text(path)))
        self.uses = cache(lambda path, name: self.mentions(path).uses(name))
        self.declared_for = cache(self._declared_for)
        self.macros_for = cache(self._macros_for)
        self.launching = cache(self._launching)
        self.definitions = cache(self._definitions)
        self._index_of = index_of
        self._texts = texts
        self._mentioning: dict[tuple[str, str], list[str]] = {}

    def look_up(self, names: Iterable[tuple[str, str]]) -> None:
        """Each name comes with a file of its project. Many take no longer than one."""
        wanted: dict[str, set[str]] = {}
        for name, home in names:
            root = self.root(os.path.dirname(home))
            if (root, name) not in self._mentioning:
                self._mentioning[root, name] = []
                wanted.setdefault(root, set()).add(name)
        for root, new in wanted.items():
            unsaved = self._texts.unsaved_within(root)
            for path, present in self._index_of(root).mentioning(new, unsaved).items():
                for name in present:
                    self._mentioning[root, name].append(path)

    def mentioning(self, name: str, home: str) -> list[str]:
        """The files with this word, the nearest to `home` first."""
        self.look_up([(name, home)])
        paths = self._mentioning[self.root(os.path.dirname(home)), name]
        return sorted(paths, key=lambda path: (-nearness(path, home), path))

    def is_common(self, name: str, home: str) -> bool:
        """Ex) `forward`, which each class of a project has"""
        self.look_up([(name, home)])
        paths = self._mentioning[self.root(os.path.dirname(home)), name]
        return len(paths) > MAX_FILES_OF_A_RARE_NAME

    def is_virtual(self, name: str, home: str) -> bool:
        """The evaluator follows no virtual call, so its callers could show nothing."""
        word = name.encode()
        heading = rb"\bvirtual\b[^;{}()]*\b%b\s*\(|\b%b\s*\([^;{}]*\boverride\b" % (word, word)
        files = (home, *self.project.headers(home))
        return any(
            word in self.text(it) and re.search(heading, self.mentions(it).code) for it in files
        )

    def _definitions(self, path: str, name: str) -> list[Definition]:
        """Those of this name that other files can call."""
        if is_python(path) or not _may_define(self.text(path), name.encode()):
            return []
        return [it for it in self.mentions(path).defined.get(name, ()) if not it.is_internal]

    def find(self, name: str, home: str, is_extern_c: bool = False) -> Found:
        """Return the uses of a function that `home` defines."""
        paths = self.mentioning(name, home)
        if MAX_MENTIONING_FILES < len(paths) <= _MAX_FILES_WITH_THE_WORD:
            # Ex) `offload`, which many comments and messages have too
            word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
            paths = [it for it in paths if is_python(it) or word.search(self.mentions(it).code)]
        near = [it for it in paths[:MAX_MENTIONING_FILES] if not is_python(it)]
        rivals = self._rivals(name, home, near)
        uses = self._uses_meaning(name, home, near, rivals)
        for port in () if uses else self._ports(name, home, rivals):
            others = [it for it in rivals if it != port]
            uses |= self._uses_meaning(name, port, [it for it in near if it != port], others)
        # Ex) `ctypes.CDLL("scale.so").scale(v, n)`
        is_loaded = is_extern_c and any(map(is_python, paths))
        # A library's function that only its tests and examples call is there for other callers.
        others = [path for path in uses if path != home]
        is_showcased = bool(others) and all(is_showcase(path, home) for path in others)
        return Found(
            uses, len(paths) <= MAX_MENTIONING_FILES and not is_loaded and not is_showcased
        )

    def _uses_meaning(
        self, name: str, home: str, paths: list[str], rivals: list[str]
    ) -> dict[str, list[Use]]:
        return {
            path: self.uses(path, name)
            for path in paths
            if not any(
                rival == path or nearness(path, rival) > nearness(path, home) for rival in rivals
            )
            if self.uses(path, name)
        }

    def _ports(self, name: str, home: str, rivals: list[str]) -> list[str]:
        """A port to HIP, or from it, that has no caller of its own has those of its model.

        Ex) `cuda/blur.cu` and `hip/blur.cu`, either of which the build links with `cuda/main.cpp`.
        """
        own = [it.parameters for it in self.definitions(home, name)]
        return [
            path
            for path in rivals
            if os.path.basename(path) == os.path.basename(home)
            if bool(_HIP.search(self.text(path))) != bool(_HIP.search(self.text(home)))
            if [it.parameters for it in self.definitions(path, name)] == own
        ]

    def may_call(self, path: str, name: str, home: str) -> bool:
        """Whether a file declares a function itself, or through a header that `home` has too."""

        def declaring(unit: str) -> set[str]:
            return {it for it in self.project.headers(unit) if name in self.mentions(it).declared}

        own = self.mentions(path)
        if path == home or (name in own.declared and name not in own.defined):
            return True
        seen, shared = declaring(path), declaring(home) | ({home} if is_header(home) else set())
        return bool(seen & shared if shared else seen) or is_header(path)

    def _rivals(self, name: str, home: str, paths: list[str]) -> list[str]:
        """A tree may hold many programs with a function of one name. A call means the nearest."""
        own = {it.identity for it in self.definitions(home, name)}
        return [
            path
            for path in paths
            if path != home and not is_header(path)
            if any(
                it.identity in own and not self.mentions(path).is_conditional(it.start)
                for it in self.definitions(path, name)
            )
        ]

    def _declared_for(self, path: str) -> set[str]:
        """The functions that a file may call in another."""
        own = self.mentions(path)
        headers = map(self.mentions, self.project.headers(path))
        return (own.declared - own.defined.keys()).union(*(it.declared for it in headers))

    def _macros_for(self, path: str) -> dict[str, set[str]]:
        files = (*self.project.headers(path), path)
        return {name: words for it in files for name, words in self.mentions(it).macros.items()}

    def _launching(self, path: str) -> set[str]:
        """The functions of a file that hold a launch, and the macros that do."""
        if not has_launch(self.text(path)):
            return set()
        mentions = self.mentions(path)
        code = mentions.code
        names = {it.name for it in mentions.definitions if has_launch(code[it.start : it.end])}
        defines = re.findall(rb"#\s*define\s+(\w+)((?:[^\n\\]|\\[ \t]*\r?.)*)", code, re.DOTALL)
        return names.union(name.decode() for name, body in defines if has_launch(body))


@lru_cache(maxsize=_MAX_KEPT_FILES)
def _mentions_in(text: bytes) -> Mentions:
    """A server asks about the same files after each edit."""
    return Mentions(mask(text))


def _may_define(text: bytes, name: bytes) -> bool:
    at = text.find(name)
    while at >= 0 and not _AFTER_DEFINED_NAME.match(text, at + len(name)):
        at = text.find(name, at + 1)
    return at >= 0


@lru_cache(maxsize=4096)
def nearness(one: str, other: str) -> int:
    """The number of folders that two files both lie in."""
    same = map(str.__eq__, one.split(os.sep)[:-1], other.split(os.sep)[:-1])
    return sum(takewhile(bool, same))


def is_showcase(path: str, home: str) -> bool:
    """Ex) tests/scale.cpp or src/scale_test.cpp, for src/scale.cu"""
    return any(map(_SHOWCASE.search, path.split(os.sep)[nearness(path, home) :]))
