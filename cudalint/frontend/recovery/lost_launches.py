"""Launches that clang dropped together with the function or the loop around them."""

from __future__ import annotations

from cudalint.frontend.clang.translation import Error, Translation
from cudalint.frontend.launch_sites import Site
from cudalint.frontend.recovery.damage import errors_in
from cudalint.frontend.recovery.edits import Edits
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

_RANGE_LOOP = regex(rb"\bfor\s*(\()[^;(){}?]*[^:]:(?!:)")
_BLOCK = regex(rb"\s*\{")


def functions_around(translation: Translation, places: list[Span]) -> list[Span]:
    """Return the text from the heading of each place's function up to that place.

    Ex) `void run(lib::span<int> sizes) { ... }` is a variable to clang, with no body.
    """
    found = []
    for source in dict.fromkeys(it.file for it in places):
        code = translation.active_code(Span(source, 0, len(source.text)))
        braces = scopes.Scopes(code)
        for place in (it for it in places if it.file is source):
            if (start := braces.function_start(place.start)) is not None:
                found.append(place._replace(start=start))
    return found


def open_range_loops(errors: list[Error], sites: list[Site], edits: Edits) -> set[Error]:
    """Ex) `for (auto &layer : net.layers())` becomes `for (;$;)`. Return the mended errors."""
    mended: set[Error] = set()
    launching = {site.span.file for site in sites}
    for file in dict.fromkeys(it.file for it in errors if it.file.source in launching):
        for loop in _RANGE_LOOP.finditer(file.code):
            closing = scanning.closing_bracket(file.code, loop.start(1)) or loop.end()
            head = Span(file.source, loop.end(1), closing)
            body = Span(file.source, closing, _end_of_body(file.code, closing + 1))
            if any(body.holds(site.span) for site in sites) and (own := errors_in(errors, [head])):
                edits.overwrite(file, head.start, head.end, b";%b;" % edits.placeholder())
                edits.causes += own
                mended.update(own)
    return mended


def _end_of_body(code: bytes, start: int) -> int:
    if block := _BLOCK.match(code, start):
        return scanning.closing_bracket(code, block.end() - 1) or start
    return scopes.statement_end(code, start) + 1
