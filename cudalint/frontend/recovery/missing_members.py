"""A member that is missing discards a whole instantiation. Its use alone is taken out instead.

    dim3 grid(div_up(image.cols, 32));    becomes    dim3 grid(div_up($         , 32));

Lowering gives an `Unknown` in its place, so the statement stays, and those that build on it.
"""

from __future__ import annotations

from cudalint.frontend.clang.translation import Error
from cudalint.frontend.recovery.damage import errors_in
from cudalint.frontend.recovery.edits import Edits
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning

_MISSING = regex(r"no member named '\w+' in '|member reference (?:base )?type ")
_NAME = regex(rb"[A-Za-z_]\w*")
_TEMPLATE_ARGUMENTS = rb"<[\w\s:,*<>]*>(?=\()"
_SUFFIX = regex(rb"\s*(?:(?:\.|->)\s*(?:template\s+)?\w+(?:%b)?|([(\[]))" % _TEMPLATE_ARGUMENTS)
_TEMPLATE_CALL = regex(rb"\w+" + _TEMPLATE_ARGUMENTS)
_CHANGED = regex(rb"\s*(?:[-+*/%|&^]?=(?!=)|<<=|>>=|\+\+|--|<[\w\s:,*]*>\s*\()")
_FURTHEST_ROOT = 200


def repair(errors: list[Error], edits: Edits) -> set[Error]:
    """Return the errors that are mended."""
    mended: set[Error] = set()
    for error in errors:
        if error not in mended and _MISSING.match(error.message) and (use := _use_at(error)):
            edits.overwrite(error.file, use.start, use.end, edits.placeholder())
            edits.replaced.append(use)
            edits.hidden_errors.append(error)
            mended.update(errors_in(errors, [use]))
    return mended


def breaks_the_syntax(error: Error) -> bool:
    """Ex) `tensor.data<float>()` is read as comparisons, which costs a launch its arguments."""
    return bool(_TEMPLATE_CALL.match(error.file.code, error.offset))


def _use_at(error: Error) -> Span | None:
    """Return `a.b[i]->c<float>(x)` around an error, if it is only read."""
    code = error.file.code
    for root in _NAME.finditer(code, max(error.offset - _FURTHEST_ROOT, 0), error.offset):
        before = code[max(root.start() - _FURTHEST_ROOT, 0) : root.start()].rstrip()
        end = _end_of_member(code, root.end(), error.offset)
        if end is None or before.endswith((b".", b"->", b"::")):
            continue
        is_read = before.endswith((b"return", *(bytes([it]) for it in b"(,=+-*/%<>?[!|")))
        is_changed = before.endswith((b"++", b"--")) or _CHANGED.match(code, end)
        if is_read and not is_changed:
            return Span(error.file.source, root.start(), end)
    return None


def _end_of_member(code: bytes, at: int, error: int) -> int | None:
    """Return where the suffixes from here end, if one of them names the member at the error."""
    has_error = False
    while suffix := _SUFFIX.match(code, at):
        closing = scanning.closing_bracket(code, suffix.start(1)) if suffix[1] else suffix.end() - 1
        if closing is None:
            return None
        has_error |= not suffix[1] and at <= error <= closing
        at = closing + 1
    return at if has_error else None
