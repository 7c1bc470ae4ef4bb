"""Finding `kernel<<<configuration>>>(arguments)` in text."""

from __future__ import annotations

import re

from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.scanning import closing_bracket, skip_space_backwards

_CONFIGURATION_TOKEN = regex(rb">>>(?=[\s\\]*\()|[()\[\]{},;]|(?<=\w)<(?=[\w\s:,*]+>[(:])")


class LaunchText(NamedTuple):
    """The offsets of `kernel<<<configuration>>>(arguments)`."""

    kernel_name: str
    start: int
    opening: int  # of `<<<`
    commas: tuple[int, ...]  # between the parts of the configuration
    closing: int  # of `>>>`
    arguments: int  # of `(`
    end: int


def find_launches(code: bytes) -> list[LaunchText]:
    """Find the launches in masked text."""
    found = (_launch_at(code, match.start()) for match in re.finditer(rb"<<<(?!<)", code))
    return [launch for launch in found if launch]


def follows_operator_keyword(code: bytes, offset: int) -> bool:
    return code.endswith(b"operator", 0, skip_space_backwards(code, offset))


def _launch_at(code: bytes, opening: int) -> LaunchText | None:
    if follows_operator_keyword(code, opening):
        return None
    start, name = _callee_before(code, opening)
    commas: list[int] = []
    depth = template_end = 0
    for token in _CONFIGURATION_TOKEN.finditer(code, opening + 3):
        if token[0] == b">>>" and depth == 0:
            arguments = code.index(b"(", token.end())
            end = (closing_bracket(code, arguments) or arguments) + 1
            return LaunchText(name, start, opening, tuple(commas), token.start(), arguments, end)
        if token[0] == b"<":
            template_end = code.index(b">", token.end())
        elif token[0] == b"," and depth == 0 and token.start() > template_end:
            commas.append(token.start())
        elif token[0] == b";" and depth == 0:
            break
        depth += (token[0] in b"([{") - (token[0] in b")]}")
        if depth < 0:
            break
    # The arguments come from elsewhere, as in a macro that stands for the configuration alone.
    return LaunchText(name, start, opening, (), opening, opening, opening + 3) if name else None


def _callee_before(code: bytes, opening: int) -> tuple[int, str]:
    """Return where the callee starts, and its name without template arguments."""
    at = skip_space_backwards(code, opening)
    if code.endswith(b">", 0, at):
        at = skip_space_backwards(code, _opening_before(code, at, b"<", b">"))
    end = at
    for opener, closer in ((b"(", b")"), (b"[", b"]")):
        if code.endswith(closer, 0, at):
            at = _opening_before(code, at, opener, closer)
    while at and (code[at - 1 : at].isalnum() or code[at - 1] in b"_:#."):
        at -= 1
    return at, b"".join(code[at:end].split()).decode(errors="replace")


def _opening_before(code: bytes, end: int, opener: bytes, closer: bytes) -> int:
    depth = 0
    for at in range(end - 1, -1, -1):
        depth += (code[at] == closer[0]) - (code[at] == opener[0])
        if depth == 0:
            return at
        if code[at] == ord(";"):
            break
    return end
