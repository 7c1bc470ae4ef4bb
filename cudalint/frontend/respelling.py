"""Rewriting what nvcc accepts and clang trips on. Every byte keeps its offset."""

from __future__ import annotations

import re

from cudalint.frontend.launch_text import follows_operator_keyword
from cudalint.regexes import regex
from cudalint.sources.scanning import blank, closing_bracket, mask

_SPACED_OPENING = regex(rb"<<[ \t]+<(?!<)")
_SPACED_CLOSING = regex(rb">[ \t]*>[ \t]*>(?=[\s\\]*\()")
_HOST_TEMPLATE = regex(
    rb"template\s*<[^;{}()]*>\s*(?:(?:static|inline)\s+)*(?:void|bool|int|float|double)\s+\w+\s*"
    rb"\([^;{}]*\)\s*(?:const\s*)?\{"
)
_PRAGMA_MACRO = regex(rb"(define[ \t]+\w+[ \t]+)(#pragma\b([\w \t()]*))")
_CONDITIONAL = regex(rb"#\s*(?:if|else|endif|define|undef)")
_LONG_BODY_BYTES = 1000


def join_chevrons(text: bytes) -> bytes:
    """Rewrite `<< <` and its `>> >`, which nvcc accepts and clang doesn't, at the same length."""
    if not _SPACED_OPENING.search(text) and not (b"<<<" in text and b"> >" in text):
        return text
    code, joined = mask(text), bytearray(text)
    # Ex) `out << "size: " << n` has a gap too, once its string is masked.
    for opening in re.finditer(rb"<<[ \t]*<(?!<)", code):
        closing = _SPACED_CLOSING.search(code, opening.end())
        if closing and not follows_operator_keyword(code, opening.start()):
            joined[opening.start() : opening.end()] = b"<<<".ljust(len(opening[0]))
            joined[closing.start() : closing.end()] = b">>>".rjust(len(closing[0]))
    return bytes(joined)


def with_pragma_operators(text: bytes) -> bytes:
    """Rewrite `#define UNROLL #pragma unroll`, which nvcc accepts and clang doesn't."""

    def operator(definition: re.Match[bytes]) -> bytes:
        # The prelude defines these two.
        known = {b"unroll": b"$u", b"unroll1": b"$n"}.get(b"".join(definition[3].split()), b"")
        return definition[1] + known.ljust(len(definition[2]))

    return _PRAGMA_MACRO.sub(operator, text)


def without_long_host_templates(text: bytes) -> bytes:
    """Leave only the declarations of long function templates in a header without any CUDA.

    Instantiating them can take seconds, and what they compute is beyond the evaluator anyway.
    """
    if b"template" not in text or re.search(rb"[Cc]uda[A-Z_]|__device__|__global__|<<<", text):
        return text
    code, shortened = mask(text), bytearray(text)
    for heading in _HOST_TEMPLATE.finditer(code):
        start = heading.end() - 1
        end = (closing_bracket(code, start) or start) + 1
        if end - start > _LONG_BODY_BYTES and not _CONDITIONAL.search(code, start, end):
            shortened[start:end] = b";" + blank(text[start + 1 : end])
    return bytes(shortened)
