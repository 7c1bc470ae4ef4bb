"""The text of each file as one run sees it: unsaved text if there is any, or else the disk's."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Mapping

from cudalint.engine.paths import is_within
from cudalint.gpu.sizes import MIB, format_bytes
from cudalint.sources.decoding import decode
from cudalint.sources.file_kinds import searchable_text
from cudalint.sources.source import SourceError

MAX_FILE_BYTES = 16 * MIB


def read_bytes(path: str, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # reading a FIFO or a device might never end
            raise SourceError("it is not a regular file")
        check_size(status.st_size, limit_bytes)
        with open(path, "rb") as file:
            return file.read(limit_bytes)
    except OSError as error:
        raise SourceError(f"it cannot be read: {error.strerror}") from None


def check_size(size_bytes: int, limit_bytes: int = MAX_FILE_BYTES) -> None:
    if size_bytes > limit_bytes:
        raise SourceError(f"it is larger than the limit of {format_bytes(limit_bytes)}")


def with_line_feeds(text: str) -> str:
    """End every line in LF, as the parser's text does. No character moves."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


class Texts:
    """`consulted` gathers the files that the run's result depends on, present or not."""

    def __init__(self, unsaved: Mapping[str, str]) -> None:
        self.unsaved = unsaved
        self.consulted: set[str] = set()
        self._texts = {path: with_line_feeds(text) for path, text in unsaved.items()}
        self._searchable = {path: it.encode(errors="replace") for path, it in self._texts.items()}
        self._lines: dict[str, list[str]] = {}

    def text(self, path: str) -> str:
        """Raises SourceError. The other methods take a file that cannot be read as empty."""
        if path not in self._texts:
            self._texts[path] = decode(read_bytes(path))
        return self._texts[path]

    def searchable(self, path: str) -> bytes:
        """Return the bytes to search for names in, which takes no decoding."""
        if path not in self._searchable:
            self._searchable[path] = searchable_text(path)
        return self._searchable[path]

    def unsaved_within(self, folder: str) -> dict[str, bytes]:
        return {path: self.searchable(path) for path in self.unsaved if is_within(path, folder)}

    def contains(self, path: str, word: str) -> bool:
        return word in self._text_or_nothing(path)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._text_or_nothing(path).replace("\r\n", "\n").split("\n")
        return self._lines[path]

    def line(self, path: str, number: int) -> str:
        lines = self.lines(path)
        return lines[number - 1] if 1 <= number <= len(lines) else ""

    def _text_or_nothing(self, path: str) -> str:
        try:
            return self.text(path)
        except SourceError:
            return ""
