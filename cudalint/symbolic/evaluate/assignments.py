"""Assignments, plain and compound."""

from __future__ import annotations

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.types import (
    INT,
    FloatType,
    IntType,
    PointerType,
    ReferenceType,
    Type,
)
from cudalint.symbolic.evaluate.events import Step
from cudalint.symbolic.evaluate.expressions import advance
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import load, moved, store
from cudalint.symbolic.evaluate.values import (
    Pointer,
    Region,
    Value,
    unknown,
)
from cudalint.symbolic.evaluate.variables import name_buffer, name_input, temporary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import (
    BLOCK,
    OPAQUE,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    NumberType,
    Term,
    constant,
    next_serial,
)


def assign(m: Machine, expr: ex.Assign) -> Value:
    return _assign(m, expr)[1]


def assign_place(m: Machine, expr: ex.Assign) -> Value:
    return temporary(m, expr) if expr.yields_old_value else _assign(m, expr)[0]


def _assign(m: Machine, expr: ex.Assign) -> tuple[Value, Value]:
    type = expr.target.type
    target = expr.target
    if isinstance(target, ex.Member) and isinstance(target.field.type, ReferenceType):
        place = moved(m.place(target.base), constant(target.field.offset_bytes))
        if not expr.op and not _is_bound(load(m, place, target.field.type, expr.span)):
            # A constructor binds the reference.
            store(m, place, m.place(expr.value), target.field.type, expr.span)
            return place, place
    serial = next_serial()
    value = m.value(expr.value)
    place = m.place(target)
    if isinstance(type, PointerType) and isinstance(bare(expr.value), ex.Call) and not expr.op:
        name_buffer(m, value, describe(target), expr.value, serial)
    old = value
    if expr.op:
        old = load(m, place, type, target.span)
        value = _combine(expr.op, old, value, type)
    if m.on_device and isinstance(target, ex.Var) and isinstance(place, Pointer):
        _note_step(m, expr, place.region, value)
    elif isinstance(target, ex.Var) and not expr.op and not m.loops:
        name_input(m, value, target.variable.name)
    store(m, place, value, type, target.span)
    return place, old if expr.yields_old_value else value


def _is_bound(reference: Value) -> bool:
    present = reference.region.is_present if isinstance(reference, Pointer) else None
    return present is None or not present.traits & OPAQUE


def _combine(op: str, old: Value, operand: Value, type: Type) -> Value:
    if isinstance(type, PointerType):
        return advance(old, op, operand, type)
    if not isinstance(old, Term) or not isinstance(operand, Term):
        return unknown(type, "an unknown operator")
    common = _common_type(old.type, INT if op in ("<<", ">>") else operand.type)
    return build.cast(build.binary(op, common, old, operand), old.type)


def _common_type(left: NumberType, right: NumberType) -> NumberType:
    """Apply C's usual arithmetic conversions."""
    if isinstance(left, IntType) and isinstance(right, IntType):
        return max(left, right, INT, key=lambda type: (type.bits, not type.signed))
    floats = [type for type in (left, right) if isinstance(type, FloatType)]
    return max(floats, key=lambda type: type.size_bytes)


def _note_step(m: Machine, expr: ex.Assign, region: Region, value: Value) -> None:
    """Record that a thread's index moved on by an amount that is the same for all threads."""
    before = m.memory.get(region)
    if not isinstance(before, Term) or not isinstance(value, Term):
        return
    # The next round of a loop reads what was declared outside it.
    if not before.traits & (THREAD | BLOCK) or region.serial < m.round_serial:
        return
    total = build.without_casts(value)
    if total.op == "+" and isinstance(total.type, IntType):
        for own, amount in (total.args, total.args[::-1]):
            is_uniform = not amount.traits & (PER_THREAD | UNKNOWABLE)
            if is_uniform and build.without_casts(own) is build.without_casts(before):
                m.unread[region] = Step(m.moment(expr.span), region.name, before, amount)
                m.record(m.unread[region])
