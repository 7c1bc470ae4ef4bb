"""A text without the comments and blank lines between its statements.

    // Doubles each.             int twice(int x) {
    int twice(int x) {             return x /* sic */ * 2;
                                 }
      return x /* sic */ * 2;  // never overflows
    }

Only this is analysed, so a result holds whatever stands in those gaps, and the cache need only
renumber its lines. Code keeps its columns. Comments within a statement stay, as a fix may copy it.
So do those that ask for a round size, which bear on how loud a finding is.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.preconditions import ROUND_SIZE

# What is left open runs to its end, so that no text takes quadratic time.
_OPAQUE = regex(
    rb"""/(?: /(?:[^\r\n\\]+|\\[ \t]*\r?\n|\\)* | \*.*?(?:\*/|\Z) )
      | "(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
      | "(?:[^"\\\n]+|\\\r?.)*"?
      | '(?:\\?"|\\\\|//|/\*)'
      | \#[ \t]*include[ \t]*<[^>\n]{1,255}>
      | \\[ \t]*\r?\n
    """,
    re.DOTALL | re.VERBOSE,
)
_COMMENT = b"\v"  # which counts as white space
# After a directive, or a statement that no code follows at once, up to the last line break.
_GAP = regex(
    rb"[#;{}] (?: (?<=\#) (?:[^\n]*\S)? | (?!\r?\n[ \t]*\S) ) (\s*\n)",
    re.VERBOSE,
)


class Condensed(NamedTuple):
    """`lines` has, for each line of `text`, its number in the original."""

    text: bytes
    lines: Sequence[int]


def condense(text: bytes) -> Condensed:
    kept: list[bytes] = []
    lines = [1]
    done = 0
    marked = b";%b\n" % _OPAQUE.sub(_marked, text).removesuffix(b"\n")
    for gap in _GAP.finditer(marked):
        start, end = gap.start(1) - 1, gap.end(1) - 1
        kept.append(text[done:start])
        lines += range(lines[-1] + 1, lines[-1] + 1 + kept[-1].count(b"\n"))
        breaks = text.count(b"\n", start, end)
        if not start:
            lines[0] += breaks
        elif breaks:
            kept.append(b"\r\n" if text.endswith(b"\r\n", start, end) else b"\n")
            lines.append(lines[-1] + breaks)
        done = end
    kept.append(text[done:])
    lines += range(lines[-1] + 1, lines[-1] + 1 + kept[-1].count(b"\n"))
    return Condensed(b"".join(kept), lines)


def _marked(match: re.Match[bytes]) -> bytes:
    """As many bytes, with no line break. An open comment is an error, and must stay to be one."""
    token = match[0]
    if token.startswith(b"//") or (token.startswith(b"/*") and token.endswith(b"*/", 2)):
        return (b";" if ROUND_SIZE.search(token) else _COMMENT) * len(token)
    return token[:1] + b"x" * (len(token) - 1)
