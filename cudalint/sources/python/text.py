"""Strings that remember where in the user's file each character was written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from cudalint.sources.source import Origins, Position, SourceError, Stretch

MAX_LENGTH = 4_000_000

# Stands for a part that is known only at run time. Nothing declares it, so to the parser
# whatever depends on it is unknown.
HOLE = "__python_unknown"

CUDA_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Text:
    value: str
    positions: tuple[Position, ...]

    @staticmethod
    def at(value: str, position: Position) -> Text:
        return Text(value, (position,) * len(value))

    @staticmethod
    def of_file(value: str) -> Text:
        rows = enumerate(value.split("\n"), 1)
        positions = [(line, column) for line, row in rows for column in range(1, len(row) + 2)]
        return Text(value, tuple(positions[:-1]))

    def __getitem__(self, part: slice) -> Text:
        return Text(self.value[part], self.positions[part])

    def substitute(self, pattern: str, replace: Callable[[re.Match[str]], Text | str]) -> Text:
        """Like re.sub. A plain string is placed where the match began."""
        pieces, done = [], 0
        for match in re.finditer(pattern, self.value):
            new = replace(match)
            if isinstance(new, str):
                new = Text.at(new, self.positions[match.start()])
            pieces += [self[done : match.start()], new]
            done = match.end()
        return concatenate([*pieces, self[done:]])

    def origins(self) -> Origins:
        """The positions of each line that ends in a line feed, that included."""
        lines = re.finditer(r"(?m)^.*\n", self.value)
        return tuple(tuple(_stretches(self.positions[it.start() : it.end()])) for it in lines)


def _stretches(positions: tuple[Position, ...]) -> Iterator[Stretch]:
    start = 0
    while start < len(positions):
        line, column = positions[start]
        step = int(positions[start + 1 : start + 2] != ((line, column),))
        end = start + 1
        while end < len(positions) and positions[end] == (line, column + step * (end - start)):
            end += 1
        yield Stretch(end - start, line, column, step)
        start = end


def concatenate(pieces: Iterable[Text]) -> Text:
    values: list[str] = []
    positions: list[Position] = []
    for piece in pieces:
        values.append(piece.value)
        positions += piece.positions
        if len(positions) > MAX_LENGTH:
            raise SourceError(f"it builds a string of over {MAX_LENGTH:,} characters")
    return Text("".join(values), tuple(positions))
