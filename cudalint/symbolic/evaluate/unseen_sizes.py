"""Sizes that come from a library whose header is absent.

    void blur(const Image &image) {
      dim3 grid(div_up(image.cols, 32), image.rows);

`image.cols` and `image.rows` belong to an object from outside, so they are inputs like any other.
`div_up` computes its result from numbers, in a way that is not known: that result is opaque. In a
grid or a block an input stands in for it: see `stand_ins`. So it does for an undefined macro, and
for a parameter of a template that nothing instantiates.
"""

from __future__ import annotations

import string
from collections.abc import Hashable, Sequence

from cudalint.ir import expressions as ex
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, UNSIZED_INT, IntType, PointerType, RecordType, ReferenceType
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Contents, Fresh, Pointer, Space, Value
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import INPUT, OPAQUE, Term, leaf, leaves_with

_MEMBER = regex(r"[\w.>\-\[\]()]*(?:\.|->)(\w+)(?:(?:\(\))?\[\d\])?")  # Ex) `t.shape()[0]` too
_ROOT = string.ascii_letters + string.digits + "_"
_MAX_AXIS = 7


def result_of(
    m: Machine, expr: ex.Unknown, args: Sequence[Value], identity: Hashable, lost: Value
) -> Value:
    """Return what an unknown call, member or operation gives on the host. `lost` is opaque."""
    text = "".join(expr.span.text[:200].split())
    member = _MEMBER.fullmatch(text) if args and not expr.callee else None
    name = member[1] if member else expr.callee
    may_be_size = expr.type is UNKNOWN or (isinstance(expr.type, IntType) and expr.type.bits >= 32)
    if name and _asks_outside(m, name, args):
        # Ex) `a.size.x` and `a.origin.x` have only `a` for a part, once they are replaced.
        key = (name, text.lstrip(_ROOT) if name in text else "", identity)
        shown = text if name in text else name
        if may_be_size and isinstance(lost, Term):
            return _as_type(_size(m, key, shown), expr, lost)
        if args and isinstance(expr.type, RecordType) and expr.type.size_bytes is None:
            # Ex) `const Image &image = frame.plane(0);`
            return m.results.setdefault((key, expr.type), Fresh(INPUT, shown, expr.type))
    numbers = [it for it in args if isinstance(it, Term)]
    if expr.operator and isinstance(lost, Term) and _are_known(m, numbers, args):
        if expr.operator in ex.COMPARISONS:
            return _as_type(build.compare(expr.operator, *numbers), expr, lost)
        if may_be_size:
            return _as_type(build.binary(expr.operator, UNSIZED_INT, *numbers), expr, lost)
    opaque_parts = leaves_with(OPAQUE, numbers)
    is_derived = bool(opaque_parts) and all(it in m.unseen_results for it in opaque_parts)
    # Ex) `TILE_WIDTH`, which the build defines
    is_constant = not args and text.isidentifier()
    if (
        name
        or is_derived
        or is_constant
        or is_in_a_template(m)
        or (expr.operator and not opaque_parts)
    ):
        m.unseen_results |= dict.fromkeys(_sizes_in(lost, expr), expr.span)
    return lost


def is_in_a_template(m: Machine) -> bool:
    """What depends on the parameters of a template that nothing instantiates is up to its user."""
    return m.frame.function is not None and m.frame.function.is_uninstantiated


def note_filled(m: Machine, call: Span, args: Sequence[Value], serial: int) -> None:
    """Ex) `int count; read_count(file, &count);`, where `serial` is from before the call."""
    for held in (m.memory.get(it.region) for it in args if isinstance(it, Pointer)):
        if isinstance(held, Term) and held.op == "leaf" and held.serial > serial:
            m.unseen_results[held] = call


def note_changed(m: Machine, statement: ex.Expr) -> None:
    """Ex) after `image.pad_to(128);` or `image.cols = 512;`, its sizes are no inputs."""
    target = statement.target if isinstance(statement, ex.Assign) else statement
    root = target
    while isinstance(root, ex.Unknown) and root.parts:
        root = root.parts[0]
    is_receiver = root is not target and root.span.start == target.span.start
    if is_receiver and isinstance(root, ex.Var | ex.Member) and not _is_const(root):
        m.changed_objects.add(_object_of(m, m.value(root)))


def _is_const(expr: ex.Var | ex.Member) -> bool:
    type = expr.variable.type if isinstance(expr, ex.Var) else expr.type
    return isinstance(type, PointerType | ReferenceType) and type.to_const


def _object_of(m: Machine, value: Value) -> Value:
    held = m.memory.get(value.region, value.region.initial) if isinstance(value, Pointer) else None
    return held or value


def _size(m: Machine, key: Hashable, name: str) -> Value:
    if key not in m.results:
        m.results[key] = answer = leaf(INPUT, UNSIZED_INT, name)
        m.answers[answer] = None
        m.unseen_members.add(answer)
    return m.results[key]


def _as_type(size: Value, expr: ex.Unknown, lost: Term) -> Value:
    is_typed = isinstance(expr.type, IntType)
    return build.cast(size, lost.type) if is_typed and isinstance(size, Term) else size


def _are_known(m: Machine, numbers: list[Term], args: Sequence[Value]) -> bool:
    """Ex) `(image.cols + 31) / 32`, but not `image.data + 4`, if `data` is given to a kernel."""
    is_whole = len(numbers) == len(args) and all(isinstance(it.type, IntType) for it in numbers)
    return is_whole and not any(it.traits & OPAQUE for it in numbers)


def _asks_outside(m: Machine, name: str, args: Sequence[Value]) -> bool:
    """Say whether all that a function gets is from outside, but for an axis as in `t.extent(1)`."""
    objects = [it for it in args if not (isinstance(it, Term) and 0 <= _axis(it) <= _MAX_AXIS)]
    # Ex) `WARP_SIZE()` is a constant, and `index_t(4)` a conversion.
    if name.isupper() or (args and not objects):
        return False
    return all(is_from_outside(m, it) for it in objects)


def _axis(number: Term) -> int:
    return -1 if number.integer is None else number.integer


def is_from_outside(m: Machine, value: Value | None) -> bool:
    if isinstance(value, Pointer):
        region = value.region
        is_text = region.space is Space.CONSTANT and region.variable is None
        return is_text or is_from_outside(m, m.memory.get(region, region.initial))
    if isinstance(value, Term):
        return value in m.unseen_members  # Ex) `image.size().width`
    return isinstance(value, Fresh) and value.trait == INPUT and value not in m.changed_objects


def _sizes_in(value: Value, expr: ex.Unknown) -> list[Term]:
    parts = [value]
    if isinstance(value, Contents) and isinstance(expr.type, RecordType):
        parts = [value.read(it.offset_bytes, it.type) for it in expr.type.fields]
        parts = parts if expr.type.name == "dim3" else []
    return leaves_with(OPAQUE, (it for it in parts if isinstance(it, Term)))
