"""Making objects: defaults for their members, and then their constructors."""

from __future__ import annotations

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.types import (
    ArrayType,
    RecordType,
)
from cudalint.symbolic.evaluate.calls import arguments, invoke
from cudalint.symbolic.evaluate.events import CommaDim3
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import load, moved, store
from cudalint.symbolic.evaluate.values import (
    Value,
    unknown,
)
from cudalint.symbolic.evaluate.variables import new_local
from cudalint.symbolic.terms.term import constant


def construct(m: Machine, expr: ex.Construct) -> Value:
    place = new_local(m, "a temporary", expr.type, None)
    construct_at(m, place, expr)
    return load(m, place, expr.type, expr.span)


def construct_place(m: Machine, expr: ex.Construct) -> Value:
    place = new_local(m, "a temporary", expr.type, None)
    construct_at(m, place, expr)
    if not m.on_device and not m.frame.is_stub:
        m.temporaries.append((place.region, expr))
    return place


def construct_at(m: Machine, place: Value, expr: ex.Construct) -> None:
    if expr.args and isinstance(expr.type, RecordType) and expr.type.name == "dim3":
        first = bare(expr.args[0])
        if isinstance(first, ex.Binary) and first.op == "," and _is_plain(first.left):
            m.record(CommaDim3(m.moment(first.span), describe(first.right)))
    if expr.args and expr.constructor is None:
        store(m, place, m.value(expr.args[0]), expr.type, expr.span)
    outer_this, m.frame.this = m.frame.this, place
    for field, init in expr.defaults:
        store(m, moved(place, constant(field.offset_bytes)), m.value(init), field.type, expr.span)
    m.frame.this = outer_this
    if expr.constructor:
        invoke(m, expr, expr.constructor, place, arguments(m, expr.constructor, expr.args))
    # The first element has shown what the constructor does besides filling it.
    if isinstance(expr.type, ArrayType) and (expr.constructor or expr.defaults):
        store(m, place, unknown(expr.type, "what a constructor sets"), expr.type, expr.span)


def _is_plain(expr: ex.Expr) -> bool:
    """Say whether the left side of a comma is a number, not something done for its effect."""
    return not isinstance(bare(expr), ex.Assign) and expr.type.size_bytes is not None
