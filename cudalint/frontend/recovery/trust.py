"""Which types and constants rest on error recovery.

clang turns an unknown type into `int` and an unknown enumerator's value into the next in line,
and marks only the declaration with the error as invalid, not those that build on it.
"""

from __future__ import annotations

import re
from enum import Flag, auto

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import ClangType, Cursor
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.recovery.damage import Damage
from cudalint.ir.spans import Span


class Origin(Flag):
    """What went into a constant."""

    PLAIN = 0
    SIZEOF = auto()
    INVENTED = auto()
    LOSSY = auto()  # a division, right shift, comma or overflow, which the evaluator must see


class Trust:
    def __init__(self, translation: Translation, damage: Damage) -> None:
        self._translation = translation
        self._damage = damage
        self._origins: dict[int, Origin] = {}
        self._sizes: dict[int, bool] = {}

    def is_invented(self, type: ClangType) -> bool:
        """Tell whether a type goes through a typedef of something unknown."""
        while self._damage:
            if type.kind == kinds.ELABORATED_TYPE:
                type = queries.named_type(type)
            elif type.kind == kinds.TYPEDEF_TYPE:
                alias = queries.declaration_of(type)
                type = queries.aliased_type(alias)
                if queries.is_invalid(alias):
                    return True
                if type.kind in kinds.ARRAY_TYPES and self.has_invented_extent(alias):
                    return True
            elif type.kind in kinds.ARRAY_TYPES:
                type = queries.element_type(type)
            elif type.kind == kinds.POINTER_TYPE or type.kind in kinds.REFERENCE_TYPES:
                type = queries.pointee(type)
            else:
                break
        return False

    def is_unsized_integer(self, canonical: ClangType) -> bool:
        return bool(self._damage.unsized_integers) and canonical.kind == kinds.INT128_TYPE

    def has_invented_extent(self, declaration: Cursor) -> bool:
        if not self._damage:
            return False
        init = queries.initializer(declaration)
        extents = [c for c in declaration.operands() if not init or c.stmt != init.stmt]
        return any(Origin.INVENTED in self.origin(extent) for extent in extents)

    def has_lost_members(self, record: Cursor) -> bool:
        """Tell whether an error outside the record's methods may have cost it a field or base."""
        if record.name() == "unsized" and queries.parent(record).name() == "__cudalint":
            return True
        if not self._damage:
            return False
        pattern = queries.template_of(record) or record
        pattern = queries.definition(pattern) or pattern
        errors = self._damage.within(self._translation.span(pattern))
        if not errors:
            return False
        kept = [self._translation.span(c) for c in pattern.children() if c.kind != kinds.FIELD]
        return any(not any(s.start <= error <= s.end for s in kept) for error in errors)

    def has_invented_size(self, type: ClangType) -> bool:
        if self.is_invented(type):
            return True
        type = queries.canonical(type)
        while type.kind in kinds.ARRAY_TYPES:
            type = queries.element_type(type)
        if type.kind != kinds.RECORD_TYPE:
            return self.is_unsized_integer(type)
        record = queries.declaration_of(type)
        if record.decl not in self._sizes:
            self._sizes[record.decl] = False
            bases = [c for c in record.children() if c.kind == kinds.BASE]
            self._sizes[record.decl] = (
                bool(queries.is_invalid(record))
                or self.has_lost_members(record)
                or any(self._has_invented_part(part) for part in (*type.fields(), *bases))
            )
        return self._sizes[record.decl]

    def _has_invented_part(self, part: Cursor) -> bool:
        return self.has_invented_size(queries.type_of(part)) or self.has_invented_extent(part)

    def origin(self, expression: Cursor) -> Origin:
        origin = Origin.PLAIN
        for node in (expression, *expression.descendants()):
            if node.kind == kinds.SIZEOF:
                origin |= Origin.SIZEOF
                if self._is_unsound_sizeof(node):
                    origin |= Origin.INVENTED
            elif node.kind in (kinds.NAME, kinds.MEMBER):
                origin |= self.origin_of(queries.referenced(node))
            elif node.kind == kinds.BINARY and is_lossy(node):
                origin |= Origin.LOSSY
            elif node.kind == kinds.TYPE_REF and self.is_invented(queries.type_of(node)):
                origin |= Origin.INVENTED
        return origin

    def _is_unsound_sizeof(self, node: Cursor) -> bool:
        if any(self.has_invented_size(queries.type_of(it)) for it in node.children()):
            return True
        # Ex) `sizeof(index_t)` after `using ::index_t;`, where libclang shows no such type
        names = {name.rpartition(":")[2] for name in self._damage.unsized_integers}
        return bool(names) and not names.isdisjoint(
            re.findall(r"\w+", self._translation.span(node).text)
        )

    def origin_of(self, declaration: Cursor) -> Origin:
        """Return what went into a variable, an instance of a variable template or an enumerator."""
        if declaration.kind not in (kinds.VARIABLE, kinds.ENUMERATOR, kinds.UNEXPOSED_DECL):
            return Origin.PLAIN
        if declaration.decl not in self._origins:
            self._origins[declaration.decl] = Origin.PLAIN
            self._origins[declaration.decl] = self._origin_of(declaration)
        return self._origins[declaration.decl]

    def _origin_of(self, declaration: Cursor) -> Origin:
        origin = Origin.PLAIN
        is_local = declaration.kind == kinds.VARIABLE and not queries.has_global_storage(
            declaration
        )
        if is_local and not queries.is_const(queries.canonical(queries.type_of(declaration))):
            sources = []
        else:
            sources = declaration.operands()
        for source in sources:
            origin |= self.origin(source)
        if self._damage and self._is_doubtful(declaration, has_value=bool(sources)):
            origin |= Origin.INVENTED
        return origin if is_local else origin & ~Origin.LOSSY

    def _is_doubtful(self, declaration: Cursor, *, has_value: bool) -> bool:
        if queries.is_invalid(declaration) or self.is_invented(queries.type_of(declaration)):
            return True
        # In a template's instance, a constant whose initialiser has an error is made 0.
        if any(
            each.start == each.end for each in map(self._translation.span, declaration.operands())
        ):
            return bool(self._damage.within(self._translation.span(declaration)))
        if declaration.kind != kinds.ENUMERATOR or has_value:
            return False
        # Its value follows from those before it, and its own may have been dropped.
        enum = self._translation.span(queries.parent(declaration))
        name = self._translation.name_span(declaration)
        comma = self._translation.file_of(name).code.find(b",", name.end, enum.end)
        return bool(self._damage.within(Span(enum.file, enum.start, max(comma, 0) or enum.end)))


def is_lossy(binary: Cursor) -> bool:
    operator = kinds.BINARY_OPERATORS[queries.binary_operator(binary)]
    if operator == "*":
        left, right = (operand.evaluate() for operand in binary.children())
        return (
            isinstance(left, int) and isinstance(right, int) and left * right != binary.evaluate()
        )
    if operator == "/":
        return queries.canonical(queries.type_of(binary)).kind not in kinds.FLOAT_TYPES
    return operator in (">>", ",")
