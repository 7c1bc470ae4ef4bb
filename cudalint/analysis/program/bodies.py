"""Which of some functions a launch goes through."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from cudalint.analysis.program.launch import Launch
from cudalint.ir.program import Function, Origin
from cudalint.ir.spans import SourceFile, Span


class Bodies:
    """A template counts as one function. So do all that one use of a macro defines."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self._origins: dict[Span, list[Origin]] = {}
        for origin, function in {it.origin: it for it in functions}.items():
            if function.body_span:
                self._origins.setdefault(function.body_span, []).append(origin)
        self._by_file: dict[SourceFile, list[Span]] = {}
        for span in sorted(self._origins, key=lambda it: it.start):
            self._by_file.setdefault(span.file, []).append(span)

    def on_the_way_to(self, launch: Launch) -> set[Origin]:
        """The functions that make a launch, or a call that leads to it."""
        places = (launch.event.at.span, *launch.event.at.callers)
        return {origin for place in places for origin in self.around(place)}

    def around(self, place: Span) -> list[Origin]:
        spans = self._by_file.get(place.file, [])
        index = bisect_right(spans, place.start, key=lambda it: it.start)
        return self._origins[spans[index - 1]] if index and spans[index - 1].holds(place) else []
