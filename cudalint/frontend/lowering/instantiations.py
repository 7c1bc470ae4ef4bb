"""Which instantiation of a function is meant where clang shows only the template.

    static const Kernel by_width[] = {blur<float, 3>, blur<float, kWide>};

libclang shows a list in braces as it is written, with its names unresolved. The instantiations are
there all the same, so the one that has the written arguments is picked out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import ClangType, Cursor

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Unit


def named_by(unit: Unit, name: Cursor, template: Cursor) -> Cursor | None:
    if template.kind != kinds.FUNCTION_TEMPLATE:
        return None
    # Ex) the 3 of `blur<Pixel<3>>` is no argument of `blur`.
    if any(it.kind == kinds.TEMPLATE_REF for it in name.children()):
        return None
    numbers = list(map(_as_stored, name.operands()))
    own = queries.first_declaration(template).decl
    found = {
        it.decl: it
        for it in unit.members.functions(template.name())
        if (model := queries.template_of(it)) and queries.first_declaration(model).decl == own
        if _numbers_of(it)[: len(numbers)] == numbers
    }
    fitting = [it for it in found.values() if len(found) == 1 or _has_the_types(unit, name, it)]
    return fitting[0] if len(fitting) == 1 else None


def _as_stored(argument: Cursor) -> int | float | None:
    """libclang extends the sign of a `bool` too, so that `true` is -1."""
    value = argument.evaluate()
    is_bool = queries.canonical(queries.type_of(argument)).kind == kinds.BOOL_TYPE
    return -value if value and is_bool else value


def _numbers_of(instance: Cursor) -> list[int]:
    return [
        queries.instance_argument_value(instance, index)
        for index in range(queries.instance_argument_count(instance))
        if queries.instance_argument_kind(instance, index) == kinds.INTEGRAL_ARGUMENT
    ]


def _has_the_types(unit: Unit, name: Cursor, instance: Cursor) -> bool:
    """A type of the language has no cursor, and is known by its spelling."""
    written = unit.span(name).text.partition("<")[2].rpartition(">")[0].split(",")
    named = {
        it.name().rpartition(" ")[2].rpartition(":")[2]: queries.type_of(it)
        for it in name.children()
        if it.kind == kinds.TYPE_REF
    }
    return all(
        _is_spelled(queries.instance_argument_type(instance, index), " ".join(text.split()), named)
        for index, text in enumerate(written)
        if queries.instance_argument_kind(instance, index) == kinds.TYPE_ARGUMENT
    )


def _is_spelled(type: ClangType, text: str, named: dict[str, ClangType]) -> bool:
    alias = named.get(text.rpartition(":")[2])
    spelling = queries.canonical(alias).spelling() if alias else text
    return queries.canonical(type).spelling() == spelling
