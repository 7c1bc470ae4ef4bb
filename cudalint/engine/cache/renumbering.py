"""Giving an outcome other line numbers, in its locations and in its words."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from cudalint.engine.workers.messages import Outcome
from cudalint.findings import Location
from cudalint.regexes import regex

Numbering = Callable[[str, int], int]  # from a path and a line

# Ex) "at line 12", "the parser stopped at scale.cu:12" and "(lambda at /src/scale.cu:12:5)"
_LINE_IN_WORDS = regex(r"(?<![\w.])line (\d+)|\bat ([^:`\n]{1,400}?|\w:\\[^:`\n]+):(\d+)")


def reversibly_renumbered(
    outcome: Outcome, there: Numbering, back: Numbering, files: Collection[str]
) -> Outcome | None:
    """Return None unless the way back gives the outcome as it was."""
    try:
        changed = renumbered(outcome, there, files)
        return changed if renumbered(changed, back, files) == outcome else None
    except LookupError:
        return None


def renumbered(outcome: Outcome, number: Numbering, files: Collection[str]) -> Outcome:
    """Raises LookupError for a line in words, if it is not certain which of the files it is of."""

    def changed(value: Any, around: Any) -> Any:
        if isinstance(value, Location):
            path, line, column, end_line, end_column = value
            return Location(path, number(path, line), column, number(path, end_line), end_column)
        if isinstance(value, str):
            return _LINE_IN_WORDS.sub(lambda words: reworded(words, around), value)
        if isinstance(value, dict):
            return {changed(key, around): changed(item, around) for key, item in value.items()}
        if type(value) is tuple:
            return tuple(changed(item, around) for item in value)
        parts = _parts(value)
        return type(value)(*(changed(part, value) for part in parts)) if parts else value

    def reworded(words: re.Match[str], around: object) -> str:
        digits = words[1] or words[3]
        if name := words[2]:
            paths = {it for it in files if name in (it, os.path.basename(it))}
        else:
            places = (*_locations(around), *outcome.named)
            paths = {it.path for it in places if it.line == int(digits)}
        if len(paths) != 1:
            raise LookupError(words[0])
        return words[0].removesuffix(digits) + str(number(paths.pop(), int(digits)))

    result: Outcome = changed(outcome, None)
    return result


def _parts(value: Any) -> tuple[Any, ...]:
    if is_dataclass(value):
        return tuple(getattr(value, field.name) for field in fields(value))
    return value if isinstance(value, tuple) else ()


def _locations(value: object) -> Iterator[Location]:
    if isinstance(value, Location):
        yield value
    for part in _parts(value):
        yield from _locations(part)
