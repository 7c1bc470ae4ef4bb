"""Which files a run covers."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable

from cudalint.records import NamedTuple
from cudalint.sources.file_kinds import CPP_SUFFIXES
from cudalint.sources.patterns import Patterns
from cudalint.sources.source import SourceError

CUDA_SUFFIXES = (".cu", ".cuh")
PYTHON_SUFFIXES = (".py", ".ipynb")
SOURCE_SUFFIXES = (*CUDA_SUFFIXES, *CPP_SUFFIXES, *PYTHON_SUFFIXES)


class Discovery(NamedTuple):
    """Absolute paths, sorted. `unreadable` pairs each folder that was not listed with why.

    `hip_files` hold kernels or launches, but were left out since they are not for NVIDIA's GPUs.
    """

    files: tuple[str, ...]
    unreadable: tuple[tuple[str, str], ...]
    hip_files: tuple[str, ...] = ()


def is_python(path: str) -> bool:
    return path.lower().endswith(PYTHON_SUFFIXES)


def discover(
    paths: Iterable[str], exclude: Patterns | None = None, also: Container[str] = ()
) -> Discovery:
    """Expand folders. A path that is named counts whatever its suffix and whatever git ignores.

    `exclude` applies to named files too, since pre-commit names every file that changed.
    `also` has files that a walk takes whatever their suffix and their text.
    """
    named: set[str] = set()
    folders = []
    for given in paths:
        path = os.path.abspath(given)
        if not os.path.exists(path):
            raise SourceError(_describe_missing(given))
        if os.path.isdir(path):
            folders.append(path)
        elif not (exclude and exclude.match(path)):
            named.add(path)
    if not folders:
        return Discovery(_each_once(named), ())
    from cudalint.sources.walk import Walk

    walk = Walk(exclude, also)
    for folder in folders:
        walk.add_folder(folder)
    hip_files = set(filter(walk.is_hip, walk.cxx_files)) - named
    return Discovery(
        _each_once({*named, *walk.files, *walk.cxx_files} - hip_files),
        tuple(sorted(walk.unreadable)),
        tuple(sorted(hip_files)),
    )


def _each_once(paths: set[str]) -> tuple[str, ...]:
    """Of several names for one file, the one with no link in it is kept."""
    by_target: dict[str, str] = {}
    for path in sorted(paths):
        target = os.path.realpath(path)
        if target == path or target not in by_target:
            by_target[target] = path
    return tuple(sorted(by_target.values()))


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
