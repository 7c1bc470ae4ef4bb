"""Which files a run covers."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cudalint.sources.project import ancestors, is_foreign_folder, list_folder, repository_root
from cudalint.sources.source import SourceError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CUDA_SUFFIXES = (".cu", ".cuh")
PYTHON_SUFFIXES = (".py", ".ipynb")

# Each wildcard that can end in several places multiplies the ways to try a name.
_OPEN_WILDCARD = r"\*\*|\*[^/]"
_MAX_OPEN_WILDCARDS = 4


class Discovery(NamedTuple):
    """Absolute paths, sorted. `unreadable` pairs each folder that was not listed with why."""

    files: tuple[str, ...]
    unreadable: tuple[tuple[str, str], ...]


class Patterns:
    """Patterns in the syntax of .gitignore, relative to one folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(os.path.abspath(folder), "")
        self._lines = [line for line in lines if line.strip() and not line.startswith("#")]
        self._spec: GitIgnoreSpec | None = None

    def match(self, path: str, is_folder: bool = False) -> bool | None:
        """True if `path` is left out, False if a `!` pattern takes it back, else None."""
        if not self._lines or not path.startswith(self._prefix):
            return None
        if self._spec is None:
            self._spec = _compile(self._lines)
        return self._spec.check_file(path[len(self._prefix) :] + "/" * is_folder).include


def is_python(path: str) -> bool:
    return path.lower().endswith(PYTHON_SUFFIXES)


def discover(
    paths: Iterable[str], exclude: Patterns | None = None, also: Container[str] = ()
) -> Discovery:
    """Expand folders. A path that is named counts whatever its suffix and whatever git ignores.

    `exclude` applies to named files too, since pre-commit names every file that changed.
    `also` has files that a walk takes despite their suffix.
    """
    walk = _Walk(exclude, also)
    named = []
    for given in paths:
        path = os.path.abspath(given)
        if not os.path.exists(path):
            raise SourceError(_describe_missing(given))
        if os.path.isdir(path):
            walk.add_folder(path)
        elif not walk.is_excluded(path, is_folder=False):
            named.append(path)
    # Of several names for one file, the one with no link in it is kept.
    by_target: dict[str, str] = {}
    for path in sorted({*named, *walk.files}):
        target = os.path.realpath(path)
        if target == path or target not in by_target:
            by_target[target] = path
    return Discovery(tuple(sorted(by_target.values())), tuple(sorted(walk.unreadable)))


class _Walk:
    def __init__(self, exclude: Patterns | None, also: Container[str]) -> None:
        self._also = also
        self._exclude = exclude
        self._visited: set[str] = set()
        self.files: list[str] = []
        self.unreadable: list[tuple[str, str]] = []

    def is_excluded(self, path: str, is_folder: bool) -> bool:
        return self._exclude is not None and bool(self._exclude.match(path, is_folder))

    def add_folder(self, top: str) -> None:
        pending = [(top, _inherited_ignores(top))]
        while pending:
            folder, ignores = pending.pop()
            if folder in self._visited:
                continue
            self._visited.add(folder)
            try:
                entries = list_folder(folder)
            except OSError as error:
                self.unreadable.append((folder, error.strerror or "it cannot be listed"))
                continue
            if os.path.exists(os.path.join(folder, ".git")):
                ignores = ()  # As in git, an outer repository has no say in an inner one.
            ignores = (*ignores, *_read_ignores(folder))
            for entry in entries:
                # Like git, the walk does not follow links to folders, so it cannot loop.
                if entry.is_dir(follow_symlinks=False):
                    if not is_foreign_folder(entry.path) and self._keeps(entry.path, True, ignores):
                        pending.append((entry.path, ignores))
                elif self._is_source(entry.path) and self._keeps(entry.path, False, ignores):
                    self.files.append(entry.path)

    def _keeps(self, path: str, is_folder: bool, ignores: Sequence[Patterns]) -> bool:
        return not self.is_excluded(path, is_folder) and not _is_ignored(path, is_folder, ignores)

    def _is_source(self, path: str) -> bool:
        has_suffix = path.lower().endswith(CUDA_SUFFIXES + PYTHON_SUFFIXES)
        return (has_suffix or path in self._also) and os.path.isfile(path)


def _is_ignored(path: str, is_folder: bool, ignores: Sequence[Patterns]) -> bool:
    for patterns in reversed(ignores):
        if (verdict := patterns.match(path, is_folder)) is not None:
            return verdict
    return False


def _inherited_ignores(top: str) -> tuple[Patterns, ...]:
    """The ignore files above `top`, but for those which would hide all that was asked for."""
    root = repository_root(top)
    if root is None:
        return ()
    ignores: list[Patterns] = []
    for folder in reversed([above for above in ancestors(top) if len(above) >= len(root)]):
        if _is_ignored(folder, True, ignores):
            ignores.clear()
        if folder != top:
            ignores.extend(_read_ignores(folder))
    return tuple(ignores)


def _read_ignores(folder: str) -> Iterator[Patterns]:
    for name in (os.path.join(".git", "info", "exclude"), ".gitignore"):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                yield Patterns(folder, file.read().splitlines())


def _compile(lines: list[str]) -> GitIgnoreSpec:
    """As in git, a malformed pattern matches nothing. Nor does one that might match for hours."""
    from pathspec import GitIgnoreSpec

    lines = [line for line in lines if len(re.findall(_OPEN_WILDCARD, line)) <= _MAX_OPEN_WILDCARDS]
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        spec = GitIgnoreSpec.from_lines([])
        for line in lines if len(lines) > 1 else ():
            spec += _compile([line])
        return spec


def _describe_missing(path: str) -> str:
    from difflib import get_close_matches

    folder, name = os.path.split(os.path.normpath(path))
    rest: list[str] = []
    while name and folder and not os.path.isdir(folder):
        rest.insert(0, name)
        folder, name = os.path.split(folder)
    try:
        nearest = get_close_matches(name, set(os.listdir(folder or os.curdir)) - {name}, n=1)
    except OSError:
        nearest = []
    hint = f"; did you mean {os.path.join(folder, nearest[0], *rest)!r}?" if nearest else ""
    return f"no such file or folder: {path!r}{hint}"
