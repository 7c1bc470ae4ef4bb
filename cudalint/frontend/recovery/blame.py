"""Which of clang's errors is behind a piece of code that was not read.

    const int kTile = TILE * 2;  ...  __shared__ float tile[kTile];

The error at `tile` says that its length is not constant. The one to blame is at `TILE`.
"""

from __future__ import annotations

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.translation import Error
from cudalint.ir.spans import SourceFile, Span
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Unit

_MISSING_NAME = regex(
    r"(?:use of undeclared identifier|unknown (?:type name|macro)|no template named) '(\w+)'(?:;|$)"
    r"|no (?:member|type|template) named '(\w+)' in (?:namespace '([\w:]+)'|the global namespace)"
)
_INNER_NAMES = regex(rb"(?:::\w+)+")
_MOST_DECLARATIONS = 100
_MOST_INSTANTIATIONS = 4


def missing_name(error: Error) -> str | None:
    """Return the qualified name that an error is about, if the error is that it is unknown."""
    missing = _MISSING_NAME.match(error.message)
    if not missing:
        return None
    name = missing[1] or missing[2]
    if error.file.code.startswith(name.encode(), error.offset):
        inner = _INNER_NAMES.match(error.file.code, error.offset + len(name.encode()))
        name += inner[0].decode() if inner else ""
    return f"{missing[3]}::{name}" if missing[3] else name


def _start(node: tuple[Span, Cursor]) -> int:
    return node[0].start


class Blame:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._translation = unit.translation
        self._errors = [
            it for it in dict.fromkeys(unit.damage.errors) if it.message and not it.file.is_stub
        ]
        self._macros = [it for it in self._errors if it.message.startswith("unknown macro")]
        named = ((missing_name(error), error) for error in reversed(self._errors))
        self._by_name = {name.rpartition(":")[2]: error for name, error in named if name}
        self._by_file: dict[SourceFile, list[Error]] = {}
        for error in self._errors:
            self._by_file.setdefault(error.file.source, []).append(error)
        self._nodes: dict[int, list[tuple[Span, Cursor]]] = {}
        self._variables: dict[int, dict[str, list[Span]]] = {}
        self._declarations_of = cache(self._find_declarations)

    def error_for(self, span: Span) -> Error | None:
        """A missing name is preferred, since the other errors tend to follow from one."""
        first = None
        for error in self._suspects(span) if self._errors else ():
            if name := missing_name(error):
                return self._declaring_macro(name, error) or error
            first = first or error
        return first

    def functions_around(self, span: Span) -> list[Cursor]:
        """Return a function, or a template with its instantiations."""
        return [it for whole, it in self._functions.get(span.file, ()) if whole.holds(span)]

    @cached_property
    def _functions(self) -> dict[SourceFile, list[tuple[Span, Cursor]]]:
        members = self._unit.members.of_project
        classes = [it for it in members if it.kind in kinds.RECORDS | kinds.CLASS_TEMPLATES]
        members = [*members, *(member for it in classes for member in it.children())]
        by_file: dict[SourceFile, list[tuple[Span, Cursor]]] = {}
        for function in (it for it in members if it.kind in kinds.FUNCTIONS):
            span = self._unit.span(function)
            by_file.setdefault(span.file, []).append((span, function))
        return by_file

    def _suspects(self, span: Span) -> Iterator[Error]:
        """Yield errors, the likeliest first. A function's name stands for the whole function."""
        functions = self.functions_around(span)[:_MOST_INSTANTIATIONS]
        if functions and self._translation.name_span(functions[0]) == span:
            span = self._unit.span(functions[0])
            yield from self._of_types(span, functions)
            yield from self._behind(self._declaration(functions[0]), functions)
        inside = self._within(span)
        yield from inside
        for error in inside:
            yield from self._about(" ".join(re.findall(r"'(.*?)'", error.message)))
        yield from self._behind(span, functions)
        yield from self._of_types(span, functions)
        code = self._translation.file_of(span).code
        if inside or not any(self._nodes_in(span, function) for function in functions):
            # The parser may have lost its place earlier.
            start = scopes.statement_start(code, span.start)
            yield from self._within(span._replace(start=start))
            if not inside:
                yield from self._last_before(span)

    def _within(self, span: Span) -> list[Error]:
        end = max(span.end, span.start + 1)
        return [it for it in self._by_file.get(span.file, ()) if span.start <= it.offset < end]

    def _last_before(self, span: Span) -> list[Error]:
        earlier = self._within(span._replace(start=0))
        if not earlier:
            return []
        last = max(error.offset for error in earlier)
        start = scopes.statement_start(earlier[0].file.code, max(last - 1, 0))
        return self._within(Span(span.file, start, last + 1))

    def _about(self, text: str) -> Iterator[Error]:
        return filter(None, map(self._by_name.get, re.findall(r"\w+", text)))

    def _nodes_in(self, span: Span, function: Cursor) -> list[Cursor]:
        if function.decl not in self._nodes:
            nodes = ((self._unit.span(it), it) for it in function.descendants())
            self._nodes[function.decl] = sorted(nodes, key=_start)
        own = self._nodes[function.decl]
        first, end = bisect_left(own, span.start, key=_start), bisect(own, span.end, key=_start)
        return [node for place, node in own[first:end] if span.holds(place)]

    def _of_types(self, span: Span, functions: list[Cursor]) -> Iterator[Error]:
        """Ex) `T` in a template, to which the launch gives a type that is not declared."""
        types = (queries.type_of(node) for it in functions for node in self._nodes_in(span, it))
        for type in {type.key: type for type in types if type.key}.values():
            canonical = queries.canonical(type).spelling()
            integers = self._unit.damage.unsized_integers if "__int128" in canonical else []
            yield from self._about(" ".join((type.spelling(), canonical, *integers)))

    def _behind(self, span: Span, functions: list[Cursor]) -> Iterator[Error]:
        """Follow the names in a span to their declarations, and on from there."""
        local = self._variables_of(functions[0]) if functions else {}
        places, seen = [span], {span}
        for place in islice(places, _MOST_DECLARATIONS):
            code = self._translation.file_of(place).code[place.start : place.end]
            yield from self._within(place) if place is not span else ()
            yield from self._about(code.decode(errors="replace"))
            for name in map(bytes.decode, dict.fromkeys(scanning.IDENTIFIER.findall(code))):
                found = dict.fromkeys(local.get(name) or self._declarations_of(name))
                places += [it for it in found if it not in seen]
                seen.update(found)

    def _variables_of(self, function: Cursor) -> dict[str, list[Span]]:
        """Return the declarations of a function's variables, and of the members that it uses."""
        if function.decl not in self._variables:
            found = self._variables[function.decl] = {}
            for node in self._nodes_in(self._unit.span(function), function):
                named = queries.referenced(node) if node.kind == kinds.MEMBER else node
                if named.kind in (kinds.VARIABLE, kinds.PARAMETER, kinds.FIELD):
                    found.setdefault(named.name(), []).append(self._declaration(named))
        return self._variables[function.decl]

    def _find_declarations(self, name: str) -> list[Span]:
        return [self._declaration(it) for it in self._unit.members.named(name)[:2]]

    def _declaration(self, declared: Cursor) -> Span:
        """Of a function, its heading. A variable's takes in an initialiser that was dropped."""
        span = self._unit.span(declared)
        if declared.kind not in (*kinds.FUNCTIONS, kinds.VARIABLE):
            return span
        code = self._translation.file_of(span).code
        return span._replace(end=scopes.statement_end(code, span.start))

    def _declaring_macro(self, name: str, use: Error) -> Error | None:
        """Ex) `i` after `MY_EACH(i, n)`"""
        first_argument = rb"\w+\s*\(\s*%b\s*[,)]" % name.encode()
        for error in self._macros:
            is_earlier = error.file is use.file and error.offset < use.offset
            if is_earlier and re.compile(first_argument).match(use.file.code, error.offset):
                return error
        return None
