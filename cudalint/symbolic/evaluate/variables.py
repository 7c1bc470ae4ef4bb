"""Where variables live: on a stack, in a global region, or built into the GPU."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from cudalint.ir.describe import bare
from cudalint.ir.expressions import Call, Const, Expr, FunctionRef, Var
from cudalint.ir.program import Storage, Variable
from cudalint.ir.types import (
    LONG,
    UNSIZED_INT,
    ArrayType,
    IntType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
    layout_bytes,
)
from cudalint.symbolic.evaluate import cleanups
from cudalint.symbolic.evaluate.events import StackUse
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import has_made_up_size, holds_array
from cudalint.symbolic.evaluate.values import (
    Fresh,
    Pointer,
    Region,
    Space,
    Value,
    fresh,
    pointers_in,
)
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.term import INPUT, OPAQUE, ZERO, Term, constant, opaque

_SPACES = {
    Storage.SHARED: Space.SHARED,
    Storage.DYNAMIC_SHARED: Space.DYNAMIC_SHARED,
    Storage.DEVICE: Space.DEVICE,
    Storage.MANAGED: Space.MANAGED,
}


def variable_place(m: Machine, expr: Var) -> Value:
    variable = expr.variable
    place = m.frame.bindings.get(variable)
    if place is not None:
        return place
    if variable.storage is not Storage.LOCAL:
        return m.builtins.get(variable.name) or global_place(m, variable, variable.init)
    # A lambda that is run as an entry sees its captures as inputs.
    # Ex) a captured `constexpr int lanes = 16 / sizeof(T)` is no caller's to choose.
    trait = OPAQUE if variable.is_constexpr else INPUT
    return bind(m, variable, fresh(trait, variable.name, variable.type))


def bind(m: Machine, variable: Variable, value: Value | None, size: Term | None = None) -> Value:
    """Give a local variable or parameter its place. The value of a reference is its place."""
    if isinstance(variable.type, ReferenceType) and value is not None:
        m.frame.bindings[variable] = value
        return value
    place = new_local(m, variable.name, variable.type, value)
    region = place.region
    region.variable, region.span = variable, variable.span
    if isinstance(variable.type, ArrayType | RecordType) and holds_array(variable.type):
        region.size = size or _size_of(variable.type)
        region.outer, m.youngest_array = m.youngest_array, region
        if m.frame.function and not m.frame.is_stub:
            m.record(StackUse(m.moment(variable.span), region, m.frame.function.name))
    if m.on_device and value is None and not m.frame.is_stub:
        m.trace.unset[region] = []
    m.frame.bindings[variable] = place
    return place


def new_local(m: Machine, name: str, type: Type, value: Value | None) -> Pointer:
    if name == "a temporary" and isinstance(type, RecordType) and type.name:
        name = f"{type.name}(...)"
    region = Region(name, Space.LOCAL if m.on_device else Space.HOST, type)
    region.is_made_here = True
    if value is None and isinstance(type, ArrayType | RecordType):
        value = Fresh(OPAQUE, f"`{name}`, which no linted code sets")
        value.is_unset = True
    if value is not None and m.alive:
        m.memory[region] = value
    m.scope.append(region)
    return Pointer(region)


def temporary(m: Machine, expr: Expr) -> Value:
    return new_local(m, "a temporary", expr.type, m.value(expr))


@contextmanager
def scope(m: Machine) -> Iterator[None]:
    """End the life of the variables declared inside."""
    start, youngest = len(m.scope), m.youngest_array
    yield
    if m.undestroyed:
        cleanups.destroy(m, m.scope[start:])
    for region in m.scope[start:]:
        held = m.memory.pop(region, None)
        if region.variable and not m.frame.is_stub:
            cleanups.note_destructor(m, region.type, region.variable.span)
        if (m.allocations or m.uses_heap) and held is not None and region.variable:
            cleanups.assume_released(m, held, region.type)
    del m.scope[start:]
    m.youngest_array = youngest


def global_place(
    m: Machine, variable: Variable, init: Expr | None, in_function: bool = False
) -> Value:
    """Return the place of a variable that outlives every call.

    A mutable global has its initial value only in `main`, unless a function sets it that `main`
    does not call. Else it is an input. A function's own is taken as on the first call.
    """
    if standing := variable.same_as:
        variable, init = standing, standing.init or init
    # Ex) `int count = 0;`, which a header declares for an option parser in another file
    is_to_be_set = variable.is_declared_elsewhere and isinstance(init, Const) and not init.value
    is_as_written = m.from_main and variable not in m.set_elsewhere and not is_to_be_set
    is_constant = variable.is_const or m.is_lasting(variable)
    starts_known = init is not None and (is_constant or is_as_written or in_function)
    key = (variable, variable.storage is Storage.STATIC and (starts_known, m.on_device))
    if variable.storage is Storage.DYNAMIC_SHARED:
        # Every `extern __shared__` array starts at the same address.
        return m.results.setdefault(Storage.DYNAMIC_SHARED, Pointer(_region(m, variable)))
    if isinstance(variable.type, ReferenceType):
        return m.place(init) if init else fresh(INPUT, variable.name, variable.type)
    if key not in m.shared:
        m.shared[key] = Pointer(_region(m, variable))
        is_early = starts_known and not (in_function or m.on_device or isinstance(init, Const))
        with _before_any_store(m) if is_early else nullcontext():
            _initialise(m, m.shared[key].region, variable, init if starts_known else None)
    place: Pointer = m.shared[key]
    if isinstance(initial := place.region.initial, Term) and initial.traits == INPUT:
        m.trace.globals[initial] = variable
    return place


@contextmanager
def _before_any_store(m: Machine) -> Iterator[None]:
    """Ex) `int bytes = count * 4;` has the first `count`, whatever `main` has stored since."""
    stored = m.memory
    m.memory = {}
    yield
    m.memory = m.memory | stored


def _initialise(m: Machine, region: Region, variable: Variable, init: Expr | None) -> None:
    if init and region.space in (Space.CONSTANT, Space.HOST):
        region.initial = m.value(init)
    else:
        # A constant whose value is out of sight is not ours to choose.
        trait = (
            OPAQUE
            if variable.is_const and (m.on_device or isinstance(variable.type, IntType))
            else INPUT
        )
        region.initial = fresh(trait, variable.name, variable.type)


def _region(m: Machine, variable: Variable) -> Region:
    space = _SPACES.get(variable.storage)
    if space is None:
        mutable = Space.DEVICE if m.on_device else Space.HOST
        space = Space.CONSTANT if variable.is_const else mutable
    region = Region(variable.name, space, variable.type)
    region.variable, region.span = variable, variable.span
    if space is not Space.CONSTANT:
        region.size = _size_of(variable.type)
    return region


def _size_of(type: Type) -> Term:
    if type is UNSIZED_INT or (type.size_bytes is None and not has_made_up_size(type)):
        return opaque(LONG, "an unknown size")
    return constant(layout_bytes(type))


def name_input(m: Machine, value: Value | None, name: str) -> None:
    """After `rows = x.size(0)`, witnesses speak of `rows`."""
    term = without_casts(value) if isinstance(value, Term) and not m.frame.is_stub else None
    if term and term.op == "select" and term.args[2].value is not None:  # an option, or its default
        term = without_casts(term.args[1])
    if term is None or term.op != "leaf" or term.traits != INPUT or term.name.isidentifier():
        return
    # Ex) `unsigned d = divisor;` in a helper is no name for each size that the helper is given.
    given = [without_casts(arg) for arg in m.frame.args if isinstance(arg, Term)]
    if len(m.frames) <= 1 or term not in given:
        term.source, term.name = term.name, name


def name_buffer(m: Machine, value: Value, name: str, source: Expr, serial: int) -> None:
    """After `a = device_alloc(n)`, messages speak of `a`, and not of the helper's own variable.

    The serial is from before the call, so a buffer that the helper only looks up keeps its name.
    """
    call = bare(source)
    callee = call.callee if isinstance(call, Call) else None
    if m.on_device or m.frame.is_stub or not isinstance(callee, FunctionRef):
        return
    pointers = pointers_in(value, source.type) if not callee.function.is_stub else []
    is_one_buffer = isinstance(source.type, PointerType) or len(pointers) == 1  # or a smart pointer
    for region, offset in pointers if is_one_buffer else ():
        is_new = region.serial > serial and region.is_made_here and region.variable is None
        if is_new and offset is ZERO:
            region.name = name
