"""CUDA in Python files and notebooks. They are read with `ast` and never run."""

from __future__ import annotations

from typing import NamedTuple

from cudalint.sources.source import Source

_SIGNS = (
    b"SourceModule",
    b"RawKernel",
    b"RawModule",
    b"load_inline",
    b"%%cu",
    b"%%writefile",
    b"%%file",
)


class Lifted(NamedTuple):
    """`skipped` has the line of each piece of CUDA that could not be read, and why."""

    sources: tuple[Source, ...]
    skipped: tuple[tuple[int, str], ...]


def may_hold_kernels(data: bytes) -> bool:
    """A quick look, which spares most files the import of everything else here."""
    return any(sign in data for sign in _SIGNS)


def lift(path: str, text: str) -> Lifted:
    """Each piece of CUDA in a Python file or notebook, followed by its launches as C++."""
    from cudalint.sources.python.lifting import lift_file

    return Lifted(*lift_file(path, text))
