"""One translation unit, ready to parse."""

from __future__ import annotations

from dataclasses import dataclass

from cudalint.findings import Location
from cudalint.records import NamedTuple

Position = tuple[int, int]  # line and column


class Stretch(NamedTuple):
    """Characters that were written one after another (`step` 1), or all stand for one place (0)."""

    length: int
    line: int
    column: int
    step: int


Origins = tuple[tuple[Stretch, ...], ...]


class SourceError(ValueError):
    """A path, a file or a build description is unusable. The message is one line, for the user."""


class NvccFlags(NamedTuple):
    """What a build gives the compiler, and the parser has no use for."""

    options: tuple[str, ...] = ()  # only those that are safe to take from a stranger
    library_dirs: tuple[str, ...] = ()  # the headers that the parser has stubs for
    library_headers: tuple[str, ...] = ()  # those of them that -include names
    defines: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # such as "sm_90a"


@dataclass(frozen=True, slots=True)
class Source:
    """CUDA text and the flags to parse it with.

    `path` is absolute. `text` is decoded and has no byte-order mark; it may differ from what is
    on disk. So may the headers in `unsaved`, each an absolute path with its text. For text lifted
    out of Python, `origins` holds, line by line, where in `path` each character came from.
    """

    path: str
    text: str
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # "NAME" or "NAME=value"
    std: str = "c++17"
    assert_macros: tuple[str, ...] = ()
    origins: Origins | None = None
    unsaved: tuple[tuple[str, str], ...] = ()
    max_registers: int | None = None  # the build's --maxrregcount
    forced_includes: tuple[str, ...] = ()  # the headers of -include, read before the text
    nvcc: NvccFlags | None = None

    def original_location(self, location: Location) -> Location:
        """Map a place in lifted text back to the Python file. Any other place stays as it is."""
        if not self.origins or location.path != self.path:
            return location
        start = _origin(self.origins, location.line, location.column)
        line, column = max(start, _origin(self.origins, location.end_line, location.end_column - 1))
        return Location(self.path, *start, line, column + 1)


class Users(NamedTuple):
    """The files that use a function's name. Unless `is_complete`, it may have other callers."""

    name: str
    paths: tuple[str, ...]
    is_complete: bool


class Setters(NamedTuple):
    """The files that set a member or a global on which a launcher's warning rests."""

    name: str
    paths: tuple[str, ...]
    launcher: str


class Callers(NamedTuple):
    """The files to parse along with a source, and the names by which they lead to its launches."""

    sources: tuple[Source, ...]
    users: tuple[Users, ...]
    setters: tuple[Setters, ...] = ()


def _origin(origins: Origins, line: int, column: int) -> Position:
    offset = max(column, 1) - 1
    *earlier, stretch = origins[min(max(line, 1), len(origins)) - 1]
    for candidate in earlier:
        if offset < candidate.length:
            stretch = candidate
            break
        offset -= candidate.length
    return stretch.line, stretch.column + stretch.step * min(offset, stretch.length - 1)
