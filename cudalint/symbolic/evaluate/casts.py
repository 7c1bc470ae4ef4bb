"""Casts, including those between numbers and addresses."""

from __future__ import annotations

from cudalint.ir import expressions as ex
from cudalint.ir.types import (
    BOOL,
    LONG,
    SIZE,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
)
from cudalint.symbolic.evaluate import unwritten
from cudalint.symbolic.evaluate.expressions import pointer_value, read, test
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import moved
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import (
    NULL,
    Contents,
    Pointer,
    Value,
    fresh,
    number_type,
    unknown,
)
from cudalint.symbolic.evaluate.variables import temporary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import (
    DATA,
    INPUT,
    Term,
    leaf,
)


def cast(m: Machine, expr: ex.Cast) -> Value:
    type = expr.type
    if expr.same_place:
        return read(m, expr)
    if type == BOOL:
        return test(m, expr.operand)
    value = pointer_value(m, expr.operand)
    if isinstance(type, IntType | FloatType):
        if not isinstance(value, Term):
            return _address_as_number(m, value, expr)
        result = build.cast(value, number_type(type))
        if result.op == "cast" and value.type in (LONG, SIZE):
            m.trace.origins.setdefault(result, expr)
        return result
    if isinstance(type, PointerType) and isinstance(value, Term):
        return _number_as_address(m, value, expr)
    if isinstance(type, RecordType) and isinstance(value, Term):
        return unknown(type, "an unknown conversion")
    return value


def _number_as_address(m: Machine, number: Term, expr: ex.Cast) -> Value:
    """Ex) `(Mesh *)handle`, for a `long` from Fortran or Python, is a pointer from outside."""
    if number.value == 0:
        return NULL
    if pointer := _behind_address(m, number):
        return pointer
    given = build.without_casts(number)
    if m.on_device or given.op != "leaf" or given.traits != INPUT:
        return unknown(expr.type, "a number used as a pointer")
    return m.results.setdefault((given, expr.type), fresh(INPUT, given.name, expr.type))


def _behind_address(m: Machine, number: Term) -> Value | None:
    """Ex) `(float *)(buffer + 256)`, for a `CUdeviceptr` or a `uintptr_t` of the host's making."""
    if number.type.size_bytes < SIZE.size_bytes:
        return None
    whole = number.args[0] if number.op == "cast" else number
    if ("address", whole) in m.shared:
        pointer: Value = m.shared["address", whole]
        return pointer
    if whole.op == "+":
        for start, distance in (whole.args, whole.args[::-1]):
            if not distance.traits & DATA and (base := _behind_address(m, start)):
                return moved(base, build.cast(distance, LONG))
    return None


def _address_as_number(m: Machine, value: Value, expr: ex.Cast) -> Value:
    if isinstance(value, Contents):
        return unknown(expr.type, "an unknown conversion")
    if m.on_device:
        escape(m, value, expr.operand.type, expr.span)
    unwritten.hand_over(m, [value], expr.span)
    # Code tests addresses for alignment, which may go either way.
    address = leaf(DATA, number_type(expr.type), "an address")
    if not m.on_device and isinstance(value, Pointer) and expr.type.size_bytes == SIZE.size_bytes:
        m.shared["address", address] = value
    return address


def cast_place(m: Machine, expr: ex.Cast) -> Value:
    source, target = expr.operand.type, expr.type
    keeps_place = source == target or (
        isinstance(source, RecordType | ArrayType) and type(source) is type(target)
    )
    # Ex) `T *` becomes `T *const`, in `operator[]` of a `const std::vector<T *>`.
    if isinstance(source, PointerType) and isinstance(target, PointerType):
        keeps_place = source.target == target.target
    return m.place(expr.operand) if expr.same_place or keeps_place else temporary(m, expr)
