"""Keeping the outcome of each part of a file under what it depends on.

    __global__ void fill(float *v) { ... }     void clear(float *v) { fill<<<4, 256>>>(v); }
    __global__ void scale(float *v) { ... }    void step(float *v) { scale<<<4, 256>>>(v); }

The part with `fill` depends on all that the parser was given, but for the body of `scale`. So its
key is a digest of just that, and its lines are numbered as if each kernel's body took only one.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from cudalint.digests import digest
from cudalint.engine.cache.renumbering import renumbered, reversibly_renumbered
from cudalint.engine.workers.messages import KeptParts, Outcome
from cudalint.ir.program import Program, Reading
from cudalint.ir.spans import Span
from cudalint.regexes import regex

# These act past the end of a body.
_FAR_REACHING = regex(rb"#\s*(?:define|undef|include|line|pragma\s+(?:pack|push_macro|pop_macro))")
_END_OF_LINE = regex(rb"\r?\n|\Z")
_LINES_IN_A_BODY = 1 << 24


class Reuse:
    """Serves one parse."""

    def __init__(self, program: Program, kept: KeptParts) -> None:
        self._kept = kept
        kernels = {it.origin: it for it in program.kernels}.values()
        bodies = [(it.name, it.body_span) for it in kernels if it.body_span]
        self._lines: dict[str, _Lines] = {}
        self._by_kernel: dict[str, list[str]] = {}
        common: list[object] = [program.mentions_arch]
        for reading in program.readings():
            own = [(name, it) for name, it in bodies if it.file is reading.file and _is_plain(it)]
            cuts = sorted({it for _, it in own}, key=lambda it: it.start)
            if cuts or reading.file.path not in self._lines:
                self._lines[reading.file.path] = _Lines(reading, cuts)
            common += (reading.file.path, *(_digest(reading, *it) for it in _around(reading, cuts)))
            for name, body in own:
                self._by_kernel.setdefault(name, []).append(_digest(reading, body.start, body.end))
        self._common = digest(ascii(common).encode())

    def outcome(self, kernels: list[str], asked: object, check: Callable[[], Outcome]) -> Outcome:
        """Return what `check` would, for the part with these kernels."""
        bodies = [(name, self._by_kernel.get(name)) for name in kernels]
        key = digest(ascii((self._common, bodies, asked)).encode())
        if ranked := self._kept.earlier.get(key):
            self._kept.latest[key] = ranked
            return renumbered(ranked, self._line, self._lines)
        outcome = check()
        if ranked := reversibly_renumbered(outcome, self._rank, self._line, self._lines):
            self._kept.latest[key] = ranked
        return outcome

    def _rank(self, path: str, line: int) -> int:
        return self._lines[path].rank(line) if path in self._lines else line

    def _line(self, path: str, rank: int) -> int:
        return self._lines[path].line(rank) if path in self._lines else rank


class _Lines:
    """A line's rank is its number with each body on one line, and then its number in the body."""

    def __init__(self, reading: Reading, bodies: list[Span]) -> None:
        file = reading.file
        self._numbers = file.lines
        self._firsts = [self._index(file.position(it.start)[0]) for it in bodies]
        self._lengths = [file.text.count(b"\n", it.start, it.end) for it in bodies]
        self._before = [0, *accumulate(self._lengths)]
        self._shortened = [at - less for at, less in zip(self._firsts, self._before, strict=False)]

    def rank(self, line: int) -> int:
        index = self._index(line)
        begun = bisect_left(self._firsts, index)
        if begun and (within := index - self._firsts[begun - 1]) <= self._lengths[begun - 1]:
            return self._shortened[begun - 1] * _LINES_IN_A_BODY + within
        return (index - self._before[begun]) * _LINES_IN_A_BODY

    def line(self, rank: int) -> int:
        shortened, within = divmod(rank, _LINES_IN_A_BODY)
        index = shortened + self._before[bisect_left(self._shortened, shortened)] + within
        return self._numbers[index - 1] if self._numbers else index

    def _index(self, line: int) -> int:
        """Count only the lines that were parsed."""
        return bisect_right(self._numbers, line) if self._numbers else line


def _is_plain(body: Span) -> bool:
    """Say whether a body is written out, and moves no other code along a line."""
    text, start, end = body.file.text, body.start, body.end
    is_braced = text.startswith(b"{", start) and text.endswith(b"}", start, end)
    is_last = bool(_END_OF_LINE.match(text, end))
    return is_braced and is_last and not _FAR_REACHING.search(text, start, end)


def _around(reading: Reading, bodies: list[Span]) -> Iterator[tuple[int, int]]:
    starts = [0, *(it.end for it in bodies)]
    return zip(starts, [*(it.start for it in bodies), len(reading.file.text) + 1], strict=True)


def _digest(reading: Reading, start: int, end: int) -> str:
    first, last = (bisect_left(reading.errors, (at,)) for at in (start, end))
    errors = [(offset - start, message) for offset, message in reading.errors[first:last]]
    return digest(reading.file.text[start:end] + reading.given[start:end] + ascii(errors).encode())
