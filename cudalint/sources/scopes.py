"""Which braces stand around a place in masked text, and what each pair belongs to."""

from __future__ import annotations

import re
from bisect import bisect_left
from enum import Enum, auto

from cudalint.regexes import regex

_NAMESPACE = regex(rb"\b(?:namespace\b[\w\s:]*|extern\s*)$")
_RECORD = regex(rb"\b(?:struct|class|union)\b(?:\s*[A-Z_]\w*\s*\([^()]*\))*[^()=]*$")
_TEMPLATE_PARAMETERS = regex(rb"\btemplate\s*<(?:[^<>]|<[^<>]*>)*>")


class Kind(Enum):
    NAMESPACE = auto()  # or the file itself
    RECORD = auto()
    FUNCTION = auto()  # or any other braces


class Scopes:
    """`code` must have no directives."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._offsets: list[int] = []
        self._open_after: list[tuple[int, ...]] = [()]
        for brace in re.finditer(rb"[{}]", code):
            before = self._open_after[-1]
            self._offsets.append(brace.start())
            self._open_after.append((*before, brace.start()) if brace[0] == b"{" else before[:-1])

    def headings(self, offset: int) -> list[bytes]:
        """Return the text that leads up to each brace that is open here, the outermost first."""
        braces = self._open_after[bisect_left(self._offsets, offset)]
        return [self._code[statement_start(self._code, brace) : brace] for brace in braces]

    def function_start(self, offset: int) -> int | None:
        """Return where the heading of the outermost function around an offset starts."""
        for brace in self._open_after[bisect_left(self._offsets, offset)]:
            start = statement_start(self._code, brace)
            if kind_of(self._code[start:brace]) is Kind.FUNCTION:
                return start
        return None

    def kind(self, offset: int) -> Kind:
        headings = self.headings(offset)
        return kind_of(headings[-1]) if headings else Kind.NAMESPACE


def kind_of(heading: bytes) -> Kind:
    if _NAMESPACE.search(heading):
        return Kind.NAMESPACE
    return Kind.RECORD if _RECORD.search(_TEMPLATE_PARAMETERS.sub(b"", heading)) else Kind.FUNCTION


def statement_start(code: bytes, offset: int) -> int:
    """Return the offset after the last `;`, `{` or `}` before this one."""
    start = 0
    for mark in (b";", b"{", b"}"):
        start = code.rfind(mark, start, offset) + 1 or start
    return start


def statement_end(code: bytes, offset: int) -> int:
    """Return the offset of the next `;`, `{` or `}`, or else of the end."""
    mark = re.compile(rb"[;{}]").search(code, offset)
    return mark.start() if mark else len(code)
