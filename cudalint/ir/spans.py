"""Where a piece of the tree stands in the source."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from cudalint.records import NamedTuple


class SourceFile:
    """A parsed file: its absolute path and its text as UTF-8, before any repair.

    The text may lack the comments and blank lines between statements. Then `lines` has the number
    that each of its lines has in the file.
    """

    __slots__ = ("_starts", "lines", "path", "text")

    def __init__(self, path: str, text: bytes, lines: Sequence[int] = ()) -> None:
        self.path = path
        self.text = text
        self.lines = lines
        self._starts: list[int] = []

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column in characters, both counted from 1."""
        if not self._starts:
            self._starts = [0, *accumulate(len(it) + 1 for it in self.text.split(b"\n")[:-1])]
        index = bisect_right(self._starts, offset) - 1
        column = len(self.text[self._starts[index] : offset].decode(errors="replace")) + 1
        return self.lines[index] if self.lines else index + 1, column


class Span(NamedTuple):
    """A range of bytes. Code from a macro's body has the range of the macro's use."""

    file: SourceFile
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        """Tell whether another span starts within this one."""
        return self.file is other.file and self.start <= other.start < self.end

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end].decode(errors="replace")

    def overlaps(self, other: "Span") -> bool:
        return self.file is other.file and self.start < other.end and other.start < self.end
