"""Evaluating expressions, other than calls, assignments and casts."""

from __future__ import annotations

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.types import (
    BOOL,
    LONG,
    SIZE,
    UNKNOWN,
    VOID,
    ArrayType,
    IntType,
    PointerType,
    RecordType,
    ReferenceType,
    layout_bytes,
    referred,
)
from cudalint.symbolic.evaluate import properties
from cudalint.symbolic.evaluate.host_calls import note_division
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import indexed, is_present, load, moved
from cudalint.symbolic.evaluate.values import (
    NULL,
    ZEROS,
    Callee,
    Cells,
    Closure,
    Contents,
    Fresh,
    Overlay,
    Pointer,
    Region,
    Space,
    Value,
    as_number,
    fresh,
    number_type,
    unknown,
)
from cudalint.symbolic.evaluate.variables import scope, temporary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.arithmetic import convert
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    INPUT,
    OPAQUE,
    SIZEOF,
    TRUE,
    Term,
    constant,
    leaf,
    opaque,
)

_MAX_LISTED_ITEMS = 96
_MOST_ALIGNMENT = 4096


def const(m: Machine, expr: ex.Const) -> Value:
    type = number_type(expr.type)
    value = convert(expr.value, type)
    if value is None:
        return opaque(type, "a constant out of range")
    return constant(value, type, SIZEOF if expr.from_sizeof else 0)


def text(m: Machine, expr: ex.Text) -> Value:
    key = ("text", expr.value)
    if key not in m.shared:
        m.shared[key] = Pointer(Region(expr.value, Space.CONSTANT, UNKNOWN, Fresh(OPAQUE, "text")))
    place: Value = m.shared[key]
    return place


def function_ref(m: Machine, expr: ex.FunctionRef) -> Value:
    return Callee(expr.function, len(m.frames) - 1)


def this(m: Machine, expr: ex.This) -> Value:
    if m.frame.this is None:
        m.frame.this = fresh(INPUT, "this", expr.type)
        if len(m.frames) == 2:
            m.trace.this_type = expr.type
    return m.frame.this


def read(m: Machine, expr: ex.Expr) -> Value:
    """Return the value of an expression that names a place."""
    place = m.place(expr)
    value = load(m, place, expr.type, expr.span)
    if not isinstance(value, Term) or value.op != "leaf":
        return value
    if isinstance(expr, ex.Member) and value.name.endswith("]") and _is_unnamed(value, place):
        value.name = describe(m.frame.call) if m.frame.is_stub and m.frame.call else expr.field.name
    return (properties.in_field(m, expr) or value) if value.traits & (INPUT | OPAQUE) else value


def _is_unnamed(field: Term, place: Value) -> bool:
    """Ex) a field of a base that is a template, of a table's element, or behind a `void *`."""
    region = place.region if isinstance(place, Pointer) else None
    if region and region.type is VOID and field.name.startswith(f"{region.name}["):
        return True
    return field.name.endswith(("[...]", "this[0]"))


def member_place(m: Machine, expr: ex.Member) -> Value:
    place = moved(m.place(expr.base), constant(expr.field.offset_bytes))
    if isinstance(expr.field.type, ReferenceType):
        return load(m, place, expr.field.type, expr.span)
    return place


def index_place(m: Machine, expr: ex.Index) -> Value:
    return indexed(pointer_value(m, expr.base), m.value(expr.index), expr.type)


def deref_place(m: Machine, expr: ex.Deref) -> Value:
    return pointer_value(m, expr.pointer)


def deref(m: Machine, expr: ex.Deref) -> Value:
    place = deref_place(m, expr)
    return place if isinstance(place, Callee) else load(m, place, expr.type, expr.span)


def address_of(m: Machine, expr: ex.AddressOf) -> Value:
    is_function = isinstance(expr.operand, ex.FunctionRef)
    return m.value(expr.operand) if is_function else object_place(m, expr.operand)


def object_place(m: Machine, expr: ex.Expr) -> Value:
    """Ex) `&image.pixels[0]`, which was not made out, is no temporary in the host's memory."""
    earlier, place = len(m.scope), m.place(expr)
    while isinstance(expr, ex.Member):
        expr = expr.base
    if isinstance(expr, ex.Unknown) and isinstance(place, Pointer) and not m.on_device:
        is_temporary = place.region in m.scope[earlier:]
        place.region.space = Space.UNKNOWN if is_temporary else place.region.space
    return place


def pointer_value(m: Machine, expr: ex.Expr) -> Value:
    return m.place(expr) if isinstance(expr.type, ArrayType) else m.value(expr)


def test(m: Machine, expr: ex.Expr) -> Term:
    value = pointer_value(m, expr)
    return build.truth(value) if isinstance(value, Term) else is_present(value)


def unary(m: Machine, expr: ex.Unary) -> Value:
    if expr.op == "!":
        return build.negate(test(m, expr.operand))
    type = number_type(expr.type)
    operand = as_number(m.value(expr.operand), type)
    if expr.op == "~":
        return build.binary("^", type, operand, constant(-1))
    return build.binary("-", type, constant(0), operand)


def binary(m: Machine, expr: ex.Binary) -> Value:
    op = expr.op
    if op == "&&":
        return m.branch(test(m, expr.left), lambda: test(m, expr.right), lambda: FALSE)
    if op == "||":
        return m.branch(test(m, expr.left), lambda: TRUE, lambda: test(m, expr.right))
    left, right = _left_side(m, expr), pointer_value(m, expr.right)
    if op == ",":
        return right
    if not isinstance(left, Term) or not isinstance(right, Term):
        return _on_pointers(m, expr, left, right)
    if isinstance(expr.type, PointerType):
        return unknown(expr.type, "arithmetic on an unknown pointer")
    if op in ex.COMPARISONS:
        result = build.compare(op, left, right)
        m.note_comparison([left, right])
    else:
        result = build.binary(op, number_type(expr.type), left, right)
    if op in ("/", "%") and not m.on_device and not m.frame.is_stub:
        note_division(m, expr, right)
    if op == "/" and left.integer and right.integer and left.integer % right.integer:
        m.trace.divided[left.integer, right.integer] = None
    if op not in ("+", "-") and not m.frame.is_stub:
        m.trace.origins.setdefault(result, expr)
    elif op == "/" and m.frame.call and not m.on_device:  # Ex) `cuda::ceil_div(n, 256)`
        m.trace.origins.setdefault(result, m.frame.call)
    return result


def _left_side(m: Machine, expr: ex.Binary) -> Value:
    """Ex) `(uintptr_t)v % 16` is no way back to the buffer, so it hands nothing on."""
    number = expr.left
    if expr.op not in ("&", "%") or not isinstance(number, ex.Cast):
        return pointer_value(m, number)
    unit = bare(expr.right)
    is_alignment = isinstance(unit, ex.Const) and 0 < unit.value <= _MOST_ALIGNMENT
    if not is_alignment or not isinstance(number.operand.type, PointerType):
        return pointer_value(m, number)
    address, type = m.value(number.operand), number_type(number.type)
    return (
        build.cast(address, type) if isinstance(address, Term) else leaf(DATA, type, "an address")
    )


def _on_pointers(m: Machine, expr: ex.Binary, left: Value, right: Value) -> Value:
    op = expr.op
    if isinstance(expr.type, PointerType):
        if isinstance(expr.left.type, IntType):
            left, right = right, left
        return advance(left, op, right, expr.type)
    element = expr.left.type.target if isinstance(expr.left.type, PointerType) else UNKNOWN
    if isinstance(left, Pointer) and isinstance(right, Pointer) and left.region is right.region:
        if op in ex.COMPARISONS:
            return build.compare(op, left.offset, right.offset)
        distance = build.subtract(left.offset, right.offset)
        return build.binary("/", LONG, distance, constant(layout_bytes(element)))
    if op in ("==", "!="):
        differ = _differ(m, left, right)
        return differ if op == "!=" else build.negate(differ)
    end = left.region.initial if isinstance(left, Pointer) and not m.on_device else None
    if op == "-" and isinstance(end, Fresh) and end.trait == INPUT and end.type == element:
        # Ex) `thrust::copy_if(first, last, kept, is_odd) - kept`, but no distance in bytes.
        name = f"{describe(expr.left)} - {describe(expr.right)}"
        return m.results.setdefault((op, left, right), fresh(INPUT, name, expr.type))
    return unknown(expr.type, "arithmetic on unrelated pointers")


def _differ(m: Machine, left: Value, right: Value) -> Term:
    """Ex) `this != &other`, of two objects that were made in sight."""
    if left is NULL or right is NULL:
        return is_present(right if left is NULL else left)
    if all(map(_is_start_of_an_object, (left, right))):
        return TRUE
    # Ex) `allowed.find(n) != allowed.end()` is a test of `n`.
    held = (it.region.initial for it in (left, right) if isinstance(it, Pointer))
    sought = tuple(
        n for it in held if isinstance(it, Fresh) for n in it.sources if n.traits & INPUT
    )
    if sought and not m.on_device:
        return opaque(BOOL, "whether a search succeeds", sought)
    return leaf(DATA, BOOL, "whether two pointers differ")


def _is_start_of_an_object(value: Value) -> bool:
    if not isinstance(value, Pointer) or value.offset.value != 0:
        return False
    return value.region.is_made_here and value.region.space is not Space.UNKNOWN


def advance(pointer: Value, op: str, count: Value, type: PointerType) -> Value:
    steps = build.cast(as_number(count), LONG)
    return indexed(pointer, steps if op == "+" else build.subtract(constant(0), steps), type.target)


def conditional(m: Machine, expr: ex.Conditional) -> Value:
    condition = test(m, expr.condition)
    result = m.branch(
        condition, lambda: pointer_value(m, expr.then), lambda: pointer_value(m, expr.otherwise)
    )
    # `t ? t->rows : 0` is the size of a tensor that may be absent. Take the case that it is there.
    if not m.on_device and isinstance(result, Term) and result.op == "select":
        is_there, size, default = result.args
        is_optional = is_there.op == "leaf" and is_there.traits == DATA
        return size if is_optional and size.traits & INPUT and default.value is not None else result
    return result


def conditional_place(m: Machine, expr: ex.Conditional) -> Value:
    condition = test(m, expr.condition)
    return m.branch(condition, lambda: m.place(expr.then), lambda: m.place(expr.otherwise))


def binary_place(m: Machine, expr: ex.Binary) -> Value:
    """Ex) `return grow(), *this;`"""
    if expr.op != ",":
        return temporary(m, expr)
    m.value(expr.left)
    return m.place(expr.right)


def init_list(m: Machine, expr: ex.InitList) -> Value:
    if len(expr.items) > _MAX_LISTED_ITEMS:
        return unknown(expr.type, "a long table")
    if not isinstance(expr.type, RecordType | ArrayType):
        return m.value(expr.items[0][1]) if expr.items else ZEROS.scalar(0, expr.type)
    fields = expr.type.fields if isinstance(expr.type, RecordType) else []
    references = {field.offset_bytes for field in fields if isinstance(field.type, ReferenceType)}
    under: Contents = ZEROS
    cells: dict[int, tuple[int, Value]] = {}
    for offset, item in expr.items:
        if offset in references:
            cells[offset] = SIZE.size_bytes, m.place(item)
        elif isinstance(value := m.value(item), Contents):
            under = Overlay(under, offset, offset + layout_bytes(item.type), value)
        else:
            cells[offset] = layout_bytes(item.type), value
    return Cells(cells, under) if cells else under


def closure(m: Machine, expr: ex.Lambda) -> Value:
    bindings = m.frame.bindings
    # A constant can be used without being captured.
    constants = [each for each in bindings if each.is_const and isinstance(each.type, IntType)]
    copies = {
        variable: load(m, bindings[variable], referred(variable.type), expr.span)
        for variable in (*expr.copies, *constants)
        if variable in bindings
    }
    this = m.frame.this
    if isinstance(this, Pointer) and "*this" in expr.span.text.partition("]")[0].replace(" ", ""):
        held = m.memory.get(this.region, this.region.initial)
        this = Pointer(Region("*this", Space.CONSTANT, this.region.type, held), this.offset)
    return Closure(expr.span, expr.function, dict(bindings), copies, this)


def throw(m: Machine, expr: ex.Throw) -> Value:
    m.abort()
    return NULL


def block_value(m: Machine, expr: ex.BlockValue) -> Value:
    with scope(m):
        for statement in expr.body.body:
            if m.alive:
                m.run(statement)
        return m.value(expr.result) if expr.result else NULL
