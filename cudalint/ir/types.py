"""C++ types, with typedefs resolved. A size that error recovery may have invented is None."""

from __future__ import annotations

from cudalint.records import NamedTuple, record


class IntType(NamedTuple):
    """An integer, character or enumeration. `bool` has one bit."""

    bits: int
    signed: bool

    @property
    def size_bytes(self) -> int:
        return max(1, self.bits // 8)


@record
class FloatType:
    size_bytes: int


@record
class PointerType:
    target: Type
    to_const: bool = False
    to_volatile: bool = False
    size_bytes: int = 8


@record
class ReferenceType:
    """An lvalue or rvalue reference. Only declarations and casts have this type."""

    target: Type
    to_const: bool = False
    size_bytes: int = 8


@record
class ArrayType:
    element: Type
    count: int | None

    @property
    def size_bytes(self) -> int | None:
        if self.count is None or self.element.size_bytes is None:
            return None
        return self.count * self.element.size_bytes


@record
class Field:
    name: str
    type: Type
    offset_bytes: int


@record
class RecordType:
    """A struct, class, union or closure. `fields` includes those of the first base class.

    Any other base is one field with no name.

    When `size_bytes` is None the offsets are made up, but the fields still don't overlap and
    lie within `layout_bytes`.
    """

    name: str
    size_bytes: int | None
    layout_bytes: int
    align_bytes: int
    fields: list[Field]
    is_union: bool = False


@record
class OtherType:
    """`void`, a function, or a type that the parser could not make out."""

    name: str
    size_bytes: None = None


Type = IntType | FloatType | PointerType | ReferenceType | ArrayType | RecordType | OtherType

BOOL = IntType(1, False)
INT = IntType(32, True)
UNSIGNED = IntType(32, False)
LONG = IntType(64, True)
SIZE = IntType(64, False)
# An integer type that nothing declares. It holds any size that fits a GPU, and is neither of the
# widths about which findings are made. What holds or points to one has no known size.
UNSIZED_INT = IntType(56, True)
FLOAT = FloatType(4)
DOUBLE = FloatType(8)
VOID = OtherType("void")
UNKNOWN = OtherType("unknown")


def layout_bytes(type: Type) -> int:
    """Return the room that a value takes in its record, made up where the size is unknown."""
    if isinstance(type, RecordType):
        return type.layout_bytes
    if isinstance(type, ArrayType):
        return (type.count or 1024) * layout_bytes(type.element)
    return type.size_bytes or 8


def referred(type: Type) -> Type:
    """Return the type that a reference stands for, or the type itself."""
    return type.target if isinstance(type, ReferenceType) else type


def pointee(type: Type) -> Type:
    """Return what a pointer points at, or an array holds."""
    if isinstance(type, ArrayType):
        return type.element
    return type.target if isinstance(type, PointerType) else UNKNOWN
