"""Joining a translation unit with those of its callers, as a linker would.

    scale.cu   void scale(float *v, int n) { ... }
    main.cpp   void scale(float *, int);  int main() { ... scale(v, 1000); }

Both get the same body for `scale`, and so the evaluator steps from one file into the other.
Globals are shared in the same way. clang's USR, which is the same in every unit, is the key.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import whole_program
from cudalint.frontend.lowering.state import Unit
from cudalint.ir.program import Function, Linked, Place, Variable
from cudalint.ir.types import ArrayType, IntType, PointerType, RecordType, ReferenceType, Type
from cudalint.sources.mentions import Mentions
from cudalint.sources.source import Callers


def link(units: Sequence[Unit], callers: Callers) -> Linked:
    """The first unit has the launchers. Where several define a function, its copy counts."""
    users = callers.users
    linker = Linker(units, {it.name for it in users})
    for unit in units:
        unit.declarations.link(linker, forgets=unit is not units[0])
    files = {file.path: file for unit in units[::-1] for file in unit.translation.files}
    texts = {path: Mentions(file.code) for path, file in files.items()}
    uses = {
        name: [
            (path, use.offset) for path in paths if path in texts for use in texts[path].uses(name)
        ]
        for name, paths, _ in users
    }
    holders = _functions_around(units, [place for found in uses.values() for place in found])
    complete = {it.name for it in users if it.is_complete and texts.keys() >= set(it.paths)}
    setters = [it for it in callers.setters if texts.keys() >= set(it.paths)]
    settings = [
        (path, at)
        for name, paths, _ in setters
        for path in paths
        for at in texts[path].settings(name)
    ]
    set_up = {it.launcher for it in setters}
    return Linked(
        holders, uses, complete, linker.strays, _functions_around(units, settings), set_up
    )


def _functions_around(units: Sequence[Unit], places: list[Place]) -> list[Function]:
    holders: dict[tuple[Place, str], Function] = {}
    for unit in units:
        for cursor in _definitions_around(unit, places):
            function = unit.declarations.function(cursor)
            place = function.span.file.path, function.span.start
            holders.setdefault((place, _usr(cursor)), function)
    return list(holders.values())


class Linker:
    def __init__(self, units: Sequence[Unit], followed: set[str]) -> None:
        self.strays: set[Function] = set()
        self._units = units
        self._followed = followed
        self._variables: dict[str, Variable] = {}
        self._functions: dict[tuple[str, str], Function] = {}
        for cursor in whole_program.listed(units[0])[1]:
            function = units[0].declarations.function(cursor)
            self._functions[_usr(cursor), function.span.file.path] = function

    def function(self, unit: Unit, cursor: Cursor, function: Function) -> Function:
        """Return the function that stands for this one in all units."""
        is_defined = bool(queries.definition(cursor))
        if function.is_kernel or function.is_lambda or (function.is_stub and is_defined):
            return function
        usr = _usr(cursor)
        if is_defined:
            # Ex) an inline wrapper in a header, of which each unit has a copy
            if function.name not in self._followed:
                return function
            return _standing_for(
                self._functions.setdefault((usr, function.span.file.path), function), function
            )
        # A C file is parsed as C++, and may lack the `extern "C"` that its callee has.
        in_c = f"c:@F@{function.name}" if unit.translation.project.main.path.endswith(".c") else usr
        for other in (it for it in self._units if it is not unit):
            for candidate in other.members.functions(function.name):
                if queries.is_definition(candidate) and _scope(_usr(candidate)) == _scope(usr):
                    defined = other.declarations.function(candidate)
                    if _usr(candidate) in (usr, in_c) and _have_one_layout(function, defined):
                        return _standing_for(defined, function)
                    if len(defined.params) == len(function.params):
                        self.strays.add(function)
        # Ex) `x.numel()` has one result in all files, as it has in one.
        if function in self.strays or not isinstance(function.result, IntType):
            return function
        return self._functions.setdefault((usr, ""), function)

    def variable(self, cursor: Cursor, variable: Variable) -> Variable:
        """Return the global that stands for this one in all units."""
        # Ex) each unit has a copy of an inline function, and all share its static variables.
        owner = queries.parent(cursor)
        linked = owner if owner.kind in kinds.FUNCTIONS else cursor
        if queries.linkage(linked) != kinds.EXTERNAL_LINKAGE:
            return variable
        usr = _usr(cursor)
        standing = self._definition(cursor, usr) or self._variables.setdefault(usr, variable)
        if standing is variable or not isinstance(_innermost(variable.type), RecordType):
            return standing
        # A record's type means something only to the unit that made it, so each keeps its own.
        variable.same_as = standing if _layout(standing.type) == _layout(variable.type) else None
        return variable

    def _definition(self, cursor: Cursor, usr: str) -> Variable | None:
        for other in self._units if not queries.is_definition(cursor) else ():
            for candidate in other.members.variables(cursor.name()):
                if queries.is_definition(candidate) and _usr(candidate) == usr:
                    return other.declarations.variable(candidate)
        return None


def _definitions_around(unit: Unit, places: list[Place]) -> list[Cursor]:
    offsets: dict[str, list[int]] = {}
    for path, offset in places:
        offsets.setdefault(path, []).append(offset)

    def within(cursors: list[Cursor]) -> Iterator[Cursor]:
        for cursor in cursors:
            span = unit.span(cursor)
            if any(span.start <= at < span.end for at in offsets.get(span.file.path, ())):
                if cursor.kind in whole_program.CONTAINERS:
                    yield from within(cursor.children())
                elif cursor.kind in kinds.FUNCTIONS and whole_program.is_written_out(cursor):
                    yield cursor

    return whole_program.without_instantiated_texts([*within(unit.members.of_project)])


def _standing_for(defined: Function, own: Function) -> Function:
    """The result keeps its type, as a record's means something only to the unit that made it."""
    return replace(
        defined,
        result=own.result,
        lower_params=lambda: defined.params,
        lower_body=lambda: defined.body,
    )


def _innermost(type: Type) -> Type:
    while isinstance(type, PointerType | ReferenceType | ArrayType):
        type = type.element if isinstance(type, ArrayType) else type.target
    return type


def _layout(type: Type) -> object:
    type = _innermost(type)
    fields = type.fields if isinstance(type, RecordType) else []
    return [(field.name, field.offset_bytes) for field in fields]


def _usr(cursor: Cursor) -> str:
    return queries.usr(cursor).take()


def _scope(usr: str) -> str:
    """Ex) `c:@N@gpu` of `c:@N@gpu@F@scale#*f#I#`"""
    return re.split("@FT?@", usr)[0]


def _have_one_layout(declared: Function, defined: Function) -> bool:
    """Ex) a record with a member under an `#ifdef`, which only one of the files has"""
    if len(declared.params) != len(defined.params):
        return False
    pairs = zip(declared.params, defined.params, strict=True)
    layouts = [(_layout(one.type), _layout(other.type)) for one, other in pairs]
    return all(one == other or not one or not other for one, other in layouts)
