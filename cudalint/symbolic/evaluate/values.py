"""What the evaluator computes with, besides numbers: pointers, records and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum
from typing import Union

from cudalint.ir.naming import without_stub_fields
from cudalint.ir.program import Function, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    LONG,
    SIZE,
    UNKNOWN,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
    layout_bytes,
)
from cudalint.records import NamedTuple
from cudalint.symbolic.terms.build import cast, select
from cudalint.symbolic.terms.term import (
    DATA,
    INPUT,
    NULL_ADDRESS,
    OPAQUE,
    ZERO,
    NumberType,
    Term,
    constant,
    leaf,
    next_serial,
    opaque,
)
from cudalint.symbolic.terms.undoing import UNDOING

NULL = NULL_ADDRESS
_HALF = FloatType(2)
_MAX_CHOICES = 16


class Space(Enum):
    LOCAL = "local"  # a device thread's own variables
    CONSTANT = "constant"  # known everywhere: constants, built-in variables, the evaluator's notes
    HOST = "host"
    DEVICE = "device"
    MANAGED = "managed"  # or pinned: fine on both sides
    SHARED = "shared"
    DYNAMIC_SHARED = "dynamic shared"
    UNKNOWN = "unknown"


class Region:
    """A variable, an allocation, or whatever a pointer from outside points into.

    `initial` is what it holds until it is written. `outer` is the youngest array or record on the
    stack when this one was declared. `held` is a note of the device bytes that it still occupies.
    """

    __slots__ = (
        "held",
        "in_turn",
        "initial",
        "is_looked_up",
        "is_made_here",
        "is_present",
        "is_set_up",
        "is_tensor",
        "made_as",
        "name",
        "outer",
        "serial",
        "size",
        "space",
        "span",
        "type",
        "variable",
    )

    def __init__(
        self, name: str, space: Space, type: Type = UNKNOWN, initial: Value | None = None
    ) -> None:
        self.name = name
        self.space = space
        self.type = type
        self.initial = initial
        self.serial = next_serial()
        self.size: Term | None = None
        self.span: Span | None = None
        self.variable: Variable | None = None
        self.outer: Region | None = None
        self.held: Region | None = None
        self.in_turn: tuple[Region, ...] = ()  # the buffers that a loop on the host swaps it among
        self.is_made_here = False
        self.made_as: RecordType | None = None  # the class of the one object that `new` made
        self.is_set_up = False  # allocated by another entry
        self.is_tensor = False
        self.is_looked_up = False  # by cudaGetSymbolAddress
        self.is_present: Term | None = None  # for a pointer from outside: whether it isn't null

    @property
    def is_shared(self) -> bool:
        return self.space in (Space.SHARED, Space.DYNAMIC_SHARED)

    def live(self) -> list[Region]:
        """Return the arrays that are on the stack together with this one, oldest first."""
        regions = [self]
        while outer := regions[-1].outer:
            regions.append(outer)
        return regions[::-1]

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Pointer(NamedTuple):
    region: Region
    offset: Term = ZERO


class Callee(NamedTuple):
    """A function as a value, with the depth of the call in which it was named."""

    function: Function
    depth: int


class Closure:
    __slots__ = ("bindings", "copies", "function", "span", "this")

    def __init__(
        self,
        span: Span,
        function: Function | None,
        bindings: dict[Variable, Value],
        copies: dict[Variable, Value],
        this: Value | None,
    ) -> None:
        self.span = span
        self.function = function
        self.bindings = bindings
        self.copies = copies
        self.this = this


class Choice(NamedTuple):
    """One of two values that can't be merged into one, such as pointers to different regions."""

    test: Term
    then: Value
    otherwise: Value
    size: int


class Contents:
    """The bytes of a record, an array or a region. Subclasses say where they come from."""

    __slots__ = ()

    def scalar(self, offset: int, type: Type) -> Value:
        raise NotImplementedError

    def read(self, offset: int, type: Type) -> Value:
        if isinstance(type, RecordType | ArrayType):
            return self if offset == 0 else Slice(self, offset)
        return self.scalar(offset, type)


Value = Union[Term, Pointer, Callee, Closure, Choice, Contents]  # noqa: UP007 (names used above)


class Zeros(Contents):
    __slots__ = ()

    def scalar(self, offset: int, type: Type) -> Value:
        kind = number_type(type)
        return constant(0 if isinstance(kind, IntType) else 0.0, kind)


ZEROS = Zeros()


class Fresh(Contents):
    """Bytes from elsewhere. Each becomes a leaf with the given trait when it is first read."""

    __slots__ = (
        "array",
        "is_pointed_at",
        "is_unset",
        "made",
        "name",
        "origin",
        "sources",
        "trait",
        "type",
    )

    def __init__(
        self,
        trait: int,
        name: str,
        type: Type = UNKNOWN,
        sources: tuple[Term, ...] = (),
        is_pointed_at: bool = False,
    ) -> None:
        self.trait = trait
        self.name = name
        self.type = type
        self.sources = sources
        self.is_pointed_at = is_pointed_at
        self.is_unset = False  # at most a fill has written there
        self.origin: Region | None = None  # for a record that was loaded whole
        self.array: Fresh | None = None  # for what a loop on the host reaches through an element
        self.made: dict[tuple[int, object], Value] = {}

    def scalar(self, offset: int, type: Type) -> Value:
        key = _key(offset, type)
        if key not in self.made:
            name = self._way_to(offset) if self.trait == INPUT else self.name
            made = self.made[key] = fresh(self.trait, name, type, self.sources)
            UNDOING.drop_later(self.made, key)
            if isinstance(made, Term):
                made.source = self.origin
            elif isinstance(made, Pointer) and isinstance(made.region.initial, Fresh):
                made.region.initial.array = self.array
        return self.made[key]

    def set(self, offset: int, type: Type, value: Value) -> None:
        """Say what a scalar is, before anything reads it."""
        self.made[_key(offset, type)] = value

    def name_at(self, offset: int) -> str:
        return without_stub_fields(self._way_to(offset))

    def _way_to(self, offset: int) -> str:
        if not self.is_pointed_at:
            return self.name + _path_to(self.type, offset)
        index, offset = divmod(offset, layout_bytes(self.type) or 1)
        path = _path_to(self.type, offset)
        if index == 0 and path.startswith(".") and not self.name.endswith("__items"):
            return path[1:] if self.name == "this" else f"{self.name}->{path[1:]}"
        return f"{self.name}[{index}]{path}"


def _key(offset: int, type: Type) -> tuple[int, object]:
    return offset, "pointer" if isinstance(type, PointerType | ReferenceType) else type


def _path_to(type: Type, offset: int) -> str:
    if isinstance(type, ArrayType):
        index, offset = divmod(offset, layout_bytes(type.element) or 1)
        return f"[{index}]{_path_to(type.element, offset)}"
    if isinstance(type, RecordType):
        for field in type.fields:
            if 0 <= offset - field.offset_bytes < layout_bytes(field.type):
                inner = _path_to(field.type, offset - field.offset_bytes)
                return f".{field.name}{inner}" if field.name else inner
    return ""


class Cells(Contents):
    """Scalars written over other contents. Each cell has its size in bytes and its value."""

    __slots__ = ("cells", "under")

    def __init__(self, cells: dict[int, tuple[int, Value]], under: Contents) -> None:
        self.cells = cells
        self.under = under

    def read(self, offset: int, type: Type) -> Value:
        cell = self.cells.get(offset)
        if cell and isinstance(cell[1], Closure) and isinstance(type, RecordType):
            is_closure_type = not any(field.name for field in type.fields)
            if is_closure_type:
                return cell[1]
        return super().read(offset, type)

    def scalar(self, offset: int, type: Type) -> Value:
        cell = self.cells.get(offset)
        size = layout_bytes(type)
        if cell and cell[0] == size:
            return reinterpret(cell[1], type)
        if any(
            start < offset + size and offset < start + each[0] for start, each in self.cells.items()
        ):
            return unknown(type, "memory read as another type")
        return self.under.scalar(offset, type)


class Slice(Contents):
    __slots__ = ("start", "whole")

    def __init__(self, whole: Contents, start: int) -> None:
        self.whole = whole
        self.start = start

    def read(self, offset: int, type: Type) -> Value:
        return self.whole.read(self.start + offset, type)

    def scalar(self, offset: int, type: Type) -> Value:
        return self.whole.scalar(self.start + offset, type)


class Overlay(Contents):
    """A record written into the middle of other contents."""

    __slots__ = ("end", "over", "start", "under")

    def __init__(self, under: Contents, start: int, end: int, over: Contents) -> None:
        self.under = under
        self.start = start
        self.end = end
        self.over = over

    def scalar(self, offset: int, type: Type) -> Value:
        if self.start <= offset < self.end:
            return self.over.scalar(offset - self.start, type)
        return self.under.scalar(offset, type)


class Either(Contents):
    __slots__ = ("made", "otherwise", "test", "then")

    def __init__(self, test: Term, then: Contents, otherwise: Contents) -> None:
        self.test = test
        self.then = then
        self.otherwise = otherwise
        self.made: dict[tuple[int, Type], Value] = {}

    def scalar(self, offset: int, type: Type) -> Value:
        if (offset, type) not in self.made:
            sides = self.then.scalar(offset, type), self.otherwise.scalar(offset, type)
            self.made[offset, type] = choose(self.test, *sides)
            UNDOING.drop_later(self.made, (offset, type))
        return self.made[offset, type]


def number_type(type: Type) -> NumberType:
    """Return the type that terms use for a scalar."""
    if isinstance(type, IntType):
        return type
    if isinstance(type, FloatType):
        return {2: _HALF, 4: FLOAT}.get(type.size_bytes, DOUBLE)
    return SIZE if isinstance(type, PointerType) else LONG


def fresh(trait: int, name: str, type: Type, sources: tuple[Term, ...] = ()) -> Value:
    """Return a new value of any type, made of input, data or opaque leaves."""
    if isinstance(type, RecordType | ArrayType):
        return Fresh(trait, name, type, sources)
    if isinstance(type, PointerType | ReferenceType):
        contents = Fresh(trait, name, type.target, sources, isinstance(type, PointerType))
        region = Region(without_stub_fields(name), Space.UNKNOWN, type.target, contents)
        region.is_present = leaf(OPAQUE if trait == OPAQUE else DATA, BOOL, name, sources)
        return Pointer(region)
    name = without_stub_fields(name)
    if trait == INPUT and not isinstance(type, IntType | FloatType):
        trait, name = OPAQUE, f"the type of `{name}`"
    if trait == INPUT and isinstance(type, FloatType):
        # A witness chooses whole numbers only.
        return cast(leaf(INPUT, IntType(16, True), name), number_type(type))
    return leaf(trait, number_type(type), name, sources)


def unknown(type: Type, why: str, sources: tuple[Term, ...] = ()) -> Value:
    return fresh(OPAQUE, why, type, sources)


def reinterpret(value: Value, type: Type) -> Value:
    """Return a scalar's bits as another type."""
    if not isinstance(value, Term):
        is_number = isinstance(type, IntType | FloatType)
        return unknown(type, "a pointer read as a number") if is_number else value
    wanted = number_type(type)
    if value.type == wanted or not isinstance(type, IntType | FloatType):
        return value
    are_integers = isinstance(wanted, IntType) and isinstance(value.type, IntType)
    if are_integers and wanted.size_bytes <= value.type.size_bytes:
        return cast(value, wanted)
    return leaf(DATA if value.traits == DATA else OPAQUE, wanted, "reinterpreted bits", (value,))


def choose(test: Term, then: Value, otherwise: Value) -> Value:
    """Merge the values that two branches left in one place."""
    if test.value is not None:
        return then if test.value else otherwise
    if isinstance(then, Term) and isinstance(otherwise, Term):
        return select(test, then, otherwise)
    if then == otherwise:
        return then
    if isinstance(then, Pointer) and isinstance(otherwise, Pointer):
        if then.region is otherwise.region:
            return Pointer(then.region, select(test, then.offset, otherwise.offset))
    elif isinstance(then, Contents) and isinstance(otherwise, Contents):
        return _choose_contents(test, then, otherwise)
    size = sum(side.size if isinstance(side, Choice) else 1 for side in (then, otherwise))
    if size > _MAX_CHOICES:
        return opaque(SIZE, "one of very many pointers")
    return Choice(test, then, otherwise, size)


def _choose_contents(test: Term, then: Contents, otherwise: Contents) -> Contents:
    """Keep cells apart where possible, so that a loop can still tell which of them change."""
    first, second = as_cells(then), as_cells(otherwise)
    if first.under is not second.under:
        return Either(test, then, otherwise)
    cells = {}
    for offset, (size, value) in {**second.cells, **first.cells}.items():
        type = type_of(value)
        cells[offset] = size, choose(test, first.scalar(offset, type), second.scalar(offset, type))
    return Cells(cells, first.under)


def as_cells(contents: Contents) -> Cells:
    return contents if isinstance(contents, Cells) else Cells({}, contents)


_ANY_POINTER = PointerType(UNKNOWN)


def type_of(scalar: Value) -> Type:
    return scalar.type if isinstance(scalar, Term) else _ANY_POINTER


def each_way(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply a function without effects to a value, or to both sides of a choice."""
    if isinstance(value, Choice):
        return choose(value.test, each_way(value.then, change), each_way(value.otherwise, change))
    return change(value)


def as_number(value: Value, type: Type = LONG) -> Term:
    return value if isinstance(value, Term) else opaque(number_type(type), "not a number")


def number_in(value: Value | None) -> Term | None:
    if isinstance(value, Pointer):
        return value.offset
    return value if isinstance(value, Term) else None


def pointers_in(value: Value, type: Type = UNKNOWN) -> list[Pointer]:
    """Return the pointers that a value is or, given its type, holds in its fields."""
    return [pointer for _, pointer in named_pointers(value, type, "")]


def named_pointers(value: Value, type: Type, name: str) -> Iterator[tuple[str, Pointer]]:
    """Yield those pointers, each with how code that has the value as `name` would spell it."""
    if isinstance(value, Pointer):
        yield name, value
    elif isinstance(value, Choice):
        yield from named_pointers(value.then, type, name)
        yield from named_pointers(value.otherwise, type, name)
    elif isinstance(value, Closure):
        for variable, copy in value.copies.items():
            yield from named_pointers(copy, variable.type, variable.name)
        if isinstance(value.this, Pointer):
            yield "this", value.this
    elif isinstance(value, Contents) and isinstance(type, RecordType):
        for field in type.fields:
            if isinstance(field.type, PointerType | RecordType):
                part = value.read(field.offset_bytes, field.type)
                yield from named_pointers(part, field.type, f"{name}.{field.name}".strip("."))
