"""What was not checked, in the words that all formats share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cudalint.output.text import count
from cudalint.records import NamedTuple
from cudalint.reports import QUESTIONS, Unchecked

_CAUSES_SHOWN = 3


class Cause(NamedTuple):
    """The first of the entries that have one cause, and how many there are."""

    first: Unchecked
    places: int

    def __str__(self) -> str:
        return f"{count(self.places, 'place')}: {self.first.cause}. {self.first.help}"


def causes(entries: Iterable[Unchecked]) -> list[Cause]:
    """The cause that costs most comes first."""
    grouped: dict[str, list[Unchecked]] = {}
    for entry in entries:
        grouped.setdefault(entry.cause, []).append(entry)
    found = [Cause(group[0], len(group)) for group in grouped.values()]
    return sorted(found, key=lambda cause: -cause.places)


def costliest(entries: Iterable[Unchecked]) -> Iterator[str]:
    """A line for each of the first few causes, and one for all the others."""
    ranked = causes(entries)
    yield from map(str, ranked[:_CAUSES_SHOWN])
    if rest := ranked[_CAUSES_SHOWN:]:
        places = count(sum(cause.places for cause in rest), "place")
        yield f"{places}: {count(len(rest), 'other cause')}."


def sentence(entry: Unchecked) -> str:
    if entry.kernel is None:
        return f"not checked: {entry.reason}. {entry.help}"
    is_all = len(entry.questions) == len(QUESTIONS)
    questions = "" if is_all else f" for {', '.join(entry.questions)}"
    return f"`{entry.kernel}` not checked{questions}: {entry.reason}. {entry.help}"


def annotation(cause: Cause) -> str:
    """A page of annotations has room for each cause, but not for each place."""
    others = cause.places - 1
    also = f" The same holds for {count(others, 'other place')}." if others else ""
    return sentence(cause.first) + also
