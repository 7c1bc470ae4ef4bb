"""Text for a terminal. Whatever comes from a linted tree goes through `printable`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cudalint.engine.paths import display_path
from cudalint.findings import Location, Severity
from cudalint.records import NamedTuple

# Control characters, line separators, direction overrides, and bytes of undecodable file names.
_UNSAFE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_SEVERITY_CODES = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.NOTE: "1;36"}


class Style(NamedTuple):
    colour: bool = False

    def bold(self, text: str) -> str:
        return self._paint("1", text)

    def faint(self, text: str) -> str:
        return self._paint("2", text)

    def severity(self, severity: Severity, text: str) -> str:
        return self._paint(_SEVERITY_CODES[severity], text)

    def _paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text


def printable(text: str) -> str:
    """One line that a terminal shows rather than obeys."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def position(location: Location) -> str:
    return f"{printable(display_path(location.path))}:{location.line}:{location.column}"


def count(number: int, noun: str) -> str:
    ending = "" if number == 1 else "es" if noun.endswith(("ch", "x", "ss")) else "s"
    return f"{number:,} {noun}{ending}"


def figure(number: int | None) -> str:
    return "?" if number is None else f"{number:,}"


def table(rows: Sequence[Sequence[str]], alignment: str, style: Style) -> list[str]:
    """The first row is the heading. `alignment` has a `<` or `>` for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(alignment, widths, strict=False)]
    lines = ["  ".join(map(format, row, formats)).rstrip() for row in cells]
    return [style.faint(lines[0]), *lines[1:]]


def joined(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
