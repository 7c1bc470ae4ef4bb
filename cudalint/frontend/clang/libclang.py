"""The part of libclang's C interface that cudalint uses.

`clang.cindex` is several times slower per node, and lacks the operator and evaluation functions.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_longlong, c_uint, c_ulong, c_void_p
from importlib.util import find_spec
from typing import Any

from cudalint.frontend.clang import kinds


def _path() -> str:
    spec = find_spec("clang")
    for folder in (spec and spec.submodule_search_locations) or ():
        for name in ("libclang.so", "libclang.dylib", "libclang.dll"):
            path = os.path.join(folder, "native", name)
            if os.path.exists(path):
                return path
    raise ImportError("the libclang library is missing: run `pip install libclang==18.1.1`")


# Letting other threads run takes longer than most calls do.
_quick, _yielding = ctypes.PyDLL(_path()), ctypes.CDLL(_path())


def bind(name: str, result: Any, *parameters: Any, is_slow: bool = False) -> Any:
    function = getattr(_yielding if is_slow else _quick, "clang_" + name)
    function.restype = result
    function.argtypes = parameters
    return function


class String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))

    def take(self) -> str:
        """Return the text and free it."""
        return self.take_bytes().decode(errors="replace")

    def take_bytes(self) -> bytes:
        text: bytes = _string_bytes(self) or b""
        _dispose_string(self)
        return text


class Location(ctypes.Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("raw", c_uint))


class Range(ctypes.Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("begin", c_uint), ("end", c_uint))


class RangeList(ctypes.Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(Range)))


class UnsavedFile(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class ClangType(ctypes.Structure):
    """A type. `key` tells types apart within one translation unit."""

    _fields_ = (("kind", c_int), ("key", c_void_p), ("unit", c_void_p))
    kind: int
    key: int

    def spelling(self) -> str:
        return _type_spelling(self).take()  # type: ignore[no-any-return]

    def fields(self) -> list[Cursor]:
        found: list[Cursor] = []
        _visit_fields(self, _collect_field, found)
        return found


class Cursor(ctypes.Structure):
    """A node. `decl` identifies a declaration, and `stmt` a statement or an expression."""

    _fields_ = (
        ("kind", c_int),
        ("extra", c_int),
        ("decl", c_void_p),
        ("stmt", c_void_p),
        ("unit", c_void_p),
    )
    kind: int
    decl: int
    stmt: int
    _extent: Range | None = None

    def __bool__(self) -> bool:
        return not kinds.FIRST_INVALID <= self.kind <= kinds.LAST_INVALID

    def name(self) -> str:
        return _cursor_spelling(self).take()  # type: ignore[no-any-return]

    def extent(self) -> Range:
        """Keep it, as clang reads the last token anew for each call."""
        if self._extent is None:
            self._extent = _cursor_extent(self)
        return self._extent

    def children(self) -> list[Cursor]:
        found: list[Cursor] = []
        _visit(self, _collect_child, found)
        return found

    def operands(self) -> list[Cursor]:
        """Return the children that are expressions."""
        found: list[Cursor] = []
        _visit(self, _collect_operand, found)
        return found

    def descendants(self) -> list[Cursor]:
        found: list[Cursor] = []
        _visit(self, _collect_descendant, found)
        return found

    def attributes(self) -> list[Cursor]:
        if self.kind == kinds.FUNCTION_TEMPLATE:  # its parameters come first
            return [child for child in self.children() if child.kind in kinds.ATTRIBUTES]
        found: list[Cursor] = []
        if _has_attributes(self):
            _visit(self, _collect_attribute, found)
        return found

    def arguments(self) -> list[Cursor]:
        return [_argument(self, index) for index in range(_argument_count(self))]

    def evaluate(self) -> int | float | None:
        """Return the number that clang folds an expression to, whatever its side effects."""
        result = _evaluate(self)
        if not result:
            return None
        kind = _result_kind(result)
        value: int | float | None = None
        if kind == kinds.EVALUATED_INTEGER:
            value = _as_unsigned(result) if _is_unsigned(result) else _as_signed(result)
        elif kind == kinds.EVALUATED_FLOAT:
            value = _as_double(result)
        _dispose_result(result)
        return value

    def printed(self, *, with_body: bool) -> str:
        """Return a declaration as clang prints it, macros and template arguments substituted."""
        policy = _printing_policy(self)
        _set_policy(policy, kinds.POLICY_TERSE, not with_body)
        text: str = _pretty_printed(self, policy).take()
        _dispose_policy(policy)
        return text


_STOP, _CONTINUE, _RECURSE = range(3)
_Visitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)
_FieldVisitor = ctypes.CFUNCTYPE(c_int, Cursor, ctypes.py_object)


def _add_child(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


def _add_operand(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    if cursor.kind in kinds.EXPRESSIONS:
        found.append(cursor)
    return _CONTINUE


def _add_descendant(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _RECURSE


def _add_attribute(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    if cursor.kind not in kinds.ATTRIBUTES:
        return _STOP  # attributes come first
    found.append(cursor)
    return _CONTINUE


def _add_field(cursor: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


_collect_child = _Visitor(_add_child)
_collect_operand = _Visitor(_add_operand)
_collect_descendant = _Visitor(_add_descendant)
_collect_attribute = _Visitor(_add_attribute)
_collect_field = _FieldVisitor(_add_field)
_string_bytes = bind("getCString", c_char_p, String)
_dispose_string = bind("disposeString", None, String)
_type_spelling = bind("getTypeSpelling", String, ClangType)
_cursor_spelling = bind("getCursorSpelling", String, Cursor)
_cursor_extent: Callable[[Cursor], Range] = bind("getCursorExtent", Range, Cursor)
_visit = bind("visitChildren", c_uint, Cursor, _Visitor, ctypes.py_object)
_visit_fields = bind("Type_visitFields", c_uint, ClangType, _FieldVisitor, ctypes.py_object)
_has_attributes = bind("Cursor_hasAttrs", c_uint, Cursor)
_argument_count = bind("Cursor_getNumArguments", c_int, Cursor)
_argument = bind("Cursor_getArgument", Cursor, Cursor, c_uint)
_evaluate = bind("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = bind("EvalResult_getKind", c_int, c_void_p)
_is_unsigned = bind("EvalResult_isUnsignedInt", c_uint, c_void_p)
_as_unsigned = bind("EvalResult_getAsUnsigned", ctypes.c_ulonglong, c_void_p)
_as_signed = bind("EvalResult_getAsLongLong", c_longlong, c_void_p)
_as_double = bind("EvalResult_getAsDouble", c_double, c_void_p)
_dispose_result = bind("EvalResult_dispose", None, c_void_p)
_printing_policy = bind("getCursorPrintingPolicy", c_void_p, Cursor)
_set_policy = bind("PrintingPolicy_setProperty", None, c_void_p, c_int, c_uint)
_pretty_printed = bind("getCursorPrettyPrinted", String, Cursor, c_void_p)
_dispose_policy = bind("PrintingPolicy_dispose", None, c_void_p)
