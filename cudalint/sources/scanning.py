"""What can be read from source text without parsing it."""

from __future__ import annotations

import re

from cudalint.regexes import regex

_COMMENT_OR_LITERAL = regex(
    rb"""//(?:[^\n\\]+|\\[ \t]*\r?\n|\\)*
      | /\*.*?(?:\*/|\Z)
      | "(?<=R")([^\s()\\"]{0,16})\(.*?\)\1"
      | "(?:[^"\\\n]|\\\r?.)*"
      | '(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,8}'
    """,
    re.DOTALL | re.VERBOSE,
)
# Compilers continue a line although blanks follow its backslash.
DIRECTIVE = regex(rb"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]+|\\[ \t]*\r?\n|\\)*)", re.MULTILINE)
IDENTIFIER = regex(rb"[A-Za-z_]\w*")
HEADER_PROBE = regex(rb'__has_include(?:_next)?\s*\(\s*(["<])([^">\n\0]+)[">]\s*\)')
_IN_CUDA = regex(rb"cuda::(?<!\wcuda::)(?<!\w::cuda::)\w+")
_IN_STD = regex(rb"std::\w+")
_BRACKET = regex(rb"[()\[\]{}]")
_SPACE = b" \t\r\n\\"
_BLANKS = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))
_TYPE_WORDS = (b"dtype", b"scalar_type", b"scalarType", b"element_size", b"itemsize")
_TYPE_TEST = (
    rb"(?:%b)\(\)\s*(?:[=!]=|,\s*[\w:]*::\w+\s*\))" % b"|".join(_TYPE_WORDS)
    + rb"|[=!]=\s*(?:at|c10|torch)::(?!kC[PU])|\.to(?:Type)?\(\s*(?:at|c10|torch)::"
)
_DYNAMIC_SHARED = rb"extern\s+__shared__|__shared__\s+extern"
_WORDS = bytes(byte if re.match(rb"[\w\0]", bytes([byte])) else 32 for byte in range(256))


def words(text: bytes) -> set[bytes]:
    """Return the identifiers. One that qualifies another is there both with and without `::`.

    Any test of a tensor's type adds the word `dtype==`, and a shared array that is sized by the
    launch adds `extern+__shared__`.
    """
    found = set(text.replace(b"::", b"\0 ").translate(_WORDS).split())
    if not found.isdisjoint(_TYPE_WORDS) and re.search(_TYPE_TEST, text):
        found.add(b"dtype==")
    if b"extern" in found and b"__shared__" in found and re.search(_DYNAMIC_SHARED, text):
        found.add(b"extern+__shared__")
    qualifiers = [word[:-1] for word in found if word.endswith(b"\0")]
    return found.union(qualifiers, (word + b"::" for word in qualifiers))


def qualified_names(code: bytes) -> set[bytes]:
    """Return each `std::name`, and each `cuda::name` but for a library's own inner `cuda`."""
    return {*_IN_CUDA.findall(code), *_IN_STD.findall(code)}


def blank(text: bytes) -> bytes:
    """Return as many spaces, with the line breaks and their backslashes kept."""
    pieces = re.split(rb"(\\[ \t]*\r?\n)", text)
    pieces[::2] = [piece.translate(_BLANKS) for piece in pieces[::2]]
    return b"".join(pieces)


def mask(text: bytes) -> bytes:
    """Blank comments and literals, leaving every offset as it was."""
    return _COMMENT_OR_LITERAL.sub(lambda match: b" " * len(match[0]), text)


def closing_bracket(code: bytes, opening: int) -> int | None:
    depth = 0
    for match in _BRACKET.finditer(code, opening):
        depth += 1 if match[0] in b"([{" else -1
        if depth == 0:
            return match.start()
    return None


def skip_space_backwards(code: bytes, at: int) -> int:
    while at and code[at - 1] in _SPACE:
        at -= 1
    return at
