"""Launches by a wrapper whose body is not in sight.

    for_each_element(scale, stream, n, v);    for    __global__ void scale(int n, float *v)

A call that gets a kernel and, at its end, an argument that fits each of the kernel's parameters is
taken to launch it with those. The wrapper chooses the grid, the block and the shared memory, so an
input stands in for each of them, on whose value no finding may rest: see `stand_ins`.
"""

from __future__ import annotations

from collections.abc import Sequence

from cudalint.ir import expressions as ex
from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    UNKNOWN,
    UNSIGNED,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    ReferenceType,
    Type,
    referred,
)
from cudalint.symbolic.evaluate.events import Dim3
from cudalint.symbolic.evaluate.launching import launch_event
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import load
from cudalint.symbolic.evaluate.unseen_code import Argument
from cudalint.symbolic.evaluate.values import (
    NULL,
    Callee,
    Pointer,
    Space,
    Value,
    fresh,
    number_type,
    unknown,
)
from cudalint.symbolic.terms.build import cast
from cudalint.symbolic.terms.term import INPUT, Term, leaf


def launch(m: Machine, call: ex.Expr, callee: Callee, following: Sequence[Argument]) -> None:
    """Record the launch, if the arguments that follow the kernel end with its own."""
    params = callee.function.params
    own = list(zip(params, following[len(following) - len(params) :], strict=False))
    # Ex) `allow_shared(kernel, bytes)` is no launch of a kernel that takes one number.
    has_buffer = any(not isinstance(it.type, IntType | FloatType) for it in params)
    if len(following) < len(params) or not has_buffer or not all(_fits(*it) for it in own):
        return
    args = [(_passed(m, param, arg, call.span), param.type) for param, arg in own]
    grid, block = _any_shape(m, "gridDim", call.span), _any_shape(m, "blockDim", call.span)
    config = grid, block, _stand_in(m, "the shared memory", call.span)
    event = launch_event(m, call.span, callee, callee.function.name, config, args)
    event.returns_status = True  # the wrapper may check it
    m.record(event)


def _fits(param: Variable, arg: Argument) -> bool:
    wanted, given = param.type, referred(arg.type)
    if wanted.size_bytes is None or given.size_bytes is None:
        return True
    if isinstance(wanted, PointerType) and arg.value is NULL:
        return True
    return _kind(wanted) is _kind(given)


def _kind(type: Type) -> object:
    return {FloatType: IntType, ArrayType: PointerType}.get(type.__class__, type.__class__)


def _passed(m: Machine, param: Variable, arg: Argument, span: Span) -> Value:
    value, given = arg.value, referred(arg.type)
    if isinstance(arg.type, ReferenceType) and not isinstance(given, ArrayType):
        value = load(m, value, given, span)
    if isinstance(param.type, PointerType):
        # The wrapper may copy what lies on the host.
        is_usable = isinstance(value, Pointer) and value.region.space is not Space.HOST
        return value if is_usable or value is NULL else fresh(INPUT, param.name, param.type)
    if isinstance(param.type, IntType | FloatType) and isinstance(value, Term):
        return cast(value, number_type(param.type))
    is_known = given is param.type and given is not UNKNOWN
    return value if is_known else unknown(param.type, f"`{arg.name}`, whose type is not known")


def _any_shape(m: Machine, name: str, span: Span) -> Dim3:
    x, y, z = (_stand_in(m, f"{name}.{axis}", span) for axis in "xyz")
    return x, y, z


def _stand_in(m: Machine, name: str, span: Span) -> Term:
    size = leaf(INPUT, UNSIGNED, name)
    m.trace.stand_ins[size] = span
    return size
