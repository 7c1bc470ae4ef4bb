"""One translation unit, ready to parse."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    """CUDA text and the flags to parse it with.

    `path` is absolute. `text` is decoded and has no byte-order mark; it may differ from what is
    on disk. For text lifted out of Python, `origins` holds the (line, column) in `path` at which
    each of its lines starts.
    """

    path: str
    text: str
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # "NAME" or "NAME=value"
    std: str = "c++17"
    assert_macros: tuple[str, ...] = ()
    origins: tuple[tuple[int, int], ...] | None = None
