"""Recording a launch, with the state that the program has set up before it."""

from __future__ import annotations

from collections.abc import Callable

from cudalint.ir import expressions as ex
from cudalint.ir.describe import describe
from cudalint.ir.program import Function, KernelAttributes
from cudalint.ir.spans import Span
from cudalint.ir.types import LONG, UNKNOWN, UNSIGNED, PointerType, ReferenceType, Type
from cudalint.symbolic.evaluate import cleanups, constant_memory, stand_ins
from cudalint.symbolic.evaluate.containers import checks_of_elements
from cudalint.symbolic.evaluate.events import Dim3, LaunchEvent
from cudalint.symbolic.evaluate.expressions import pointer_value
from cudalint.symbolic.evaluate.loop_inputs import known_factors
from cudalint.symbolic.evaluate.machine import UNSET, Machine
from cudalint.symbolic.evaluate.memory import indexed, load
from cudalint.symbolic.evaluate.values import NULL, Callee, Choice, Contents, Value, as_number
from cudalint.symbolic.terms.build import cast, multiply, total
from cudalint.symbolic.terms.term import UNKNOWABLE, Term, constant, opaque

Arguments = list[tuple[Value, Type]] | None

_ADDRESS = PointerType(UNKNOWN)
# Summing more than the latest few allocations at every launch would take quadratic time.
_MAX_LIVE_ALLOCATIONS = 128


def launch(m: Machine, expr: ex.Launch) -> Value:
    kernel = m.value(expr.kernel)
    config = _dim3(m.value(expr.grid)), _dim3(m.value(expr.block)), m.value(expr.shared_bytes)
    args = None if expr.args is None else _arguments(m, kernel, expr.args)

    stream: Value | None = None if isinstance(expr.stream, ex.Unknown) else NULL
    if expr.stream and stream:
        stream = m.value(expr.stream)

    def record(callee: Callee | None) -> None:
        event = launch_event(m, expr.span, callee, expr.kernel_name, config, args)
        event.stream = stream
        m.record(event)

    if not (m.tensors and m.tensors.has_no_type_for(m.path)):
        for_each_kernel(m, kernel, record)
    for argument in expr.args or ():
        cleanups.end_argument(m, argument)
    return NULL


def _arguments(m: Machine, kernel: Value, exprs: list[ex.Expr]) -> Arguments:
    while isinstance(kernel, Choice):
        kernel = kernel.then
    params = kernel.function.params if isinstance(kernel, Callee) else []
    references = {at for at, each in enumerate(params) if isinstance(each.type, ReferenceType)}
    return [
        (m.place(arg) if index in references else pointer_value(m, arg), arg.type)
        for index, arg in enumerate(exprs)
    ]


def launch_by_call(m: Machine, call: ex.Expr, values: list[Value]) -> Value:
    """A launch through `cudaLaunchKernel` and its kin."""
    kernel, grid, block, shared_bytes, addresses, is_cooperative, cluster, stream = values
    users_call = m.frame.call
    name = _kernel_argument(users_call) if isinstance(users_call, ex.Call) else "a kernel"

    def record(callee: Callee | None) -> None:
        args = _pointed_at(m, addresses, callee.function, call.span) if callee else None
        event = launch_event(
            m, call.span, callee, name, (_dim3(grid), _dim3(block), shared_bytes), args
        )
        event.returns_status, event.stream = True, stream
        event.is_cooperative = bool(as_number(is_cooperative).value)
        if any(size.value != 1 for size in _dim3(cluster)):
            event.cluster = _dim3(cluster)
        m.record(event)

    for_each_kernel(m, kernel, record)
    return NULL


def _kernel_argument(call: ex.Call) -> str:
    """cudaLaunchKernelEx takes its configuration first."""
    return describe(call.args["KernelEx" in describe(call.callee)])


def for_each_kernel(m: Machine, kernel: Value, act: Callable[[Callee | None], None]) -> None:
    """Act on each function that a pointer may hold, under the condition that it does."""
    if isinstance(kernel, Choice):
        m.branch(
            kernel.test,
            lambda: for_each_kernel(m, kernel.then, act),
            lambda: for_each_kernel(m, kernel.otherwise, act),
        )
    elif kernel is not NULL:
        act(kernel if isinstance(kernel, Callee) else None)


def _pointed_at(m: Machine, addresses: Value, kernel: Function, span: Span) -> Arguments:
    args = []
    for index, param in enumerate(kernel.params):
        address = load(m, indexed(addresses, constant(index), _ADDRESS), _ADDRESS, span)
        args.append((load(m, address, param.type, span), param.type))
    return args


def _dim3(value: Value) -> Dim3:
    if not isinstance(value, Contents):
        size = value if isinstance(value, Term) else opaque(UNSIGNED, "not a dim3")
        one = constant(1, UNSIGNED) if not size.traits & UNKNOWABLE else size
        return cast(size, UNSIGNED), cast(one, UNSIGNED), cast(one, UNSIGNED)
    x, y, z = (as_number(value.scalar(offset, UNSIGNED), UNSIGNED) for offset in (0, 4, 8))
    return x, y, z


def launch_event(
    m: Machine,
    span: Span,
    callee: Callee | None,
    name: str,
    config: tuple[Dim3, Dim3, Value],
    args: Arguments,
) -> LaunchEvent:
    at = m.moment(span)
    sizes = (*config[0], *config[1])
    known = known_factors(m, (*sizes, *at.path)) + checks_of_elements(m, sizes)
    at = at._replace(path=at.path + known)
    kernel = callee and callee.function
    # A kernel named further up the stack was handed to a wrapper, and is launched "there".
    wrapper = m.frames[callee.depth + 1 :] if callee else []
    site = wrapper[0].call.span if wrapper and wrapper[0].call else at.span
    entry = m.frames[1].function
    if kernel and kernel.attributes.has_block_size:
        config = (*_fixed_shape(kernel.attributes, config[0]), config[2])
    event = LaunchEvent(
        at,
        site,
        kernel,
        kernel.name if kernel else name,
        grid=config[0],
        block=config[1],
        shared_bytes=cast(as_number(config[2]), LONG),
        args=args,
        is_cooperative=False,
        cluster=None,
        opt_in=_setting(m, "shared", kernel),
        heap_limit=_setting(m, "heap", None),
        live_bytes=live_bytes(m),
        is_wrapper=kernel is None
        and name in [each.name for each in (entry.params if entry else ())],
        running=tuple(it.function for it in m.frames if it.function and not it.is_stub),
        constants=constant_memory.at_a_launch(m),
    )
    stand_ins.put_in(m, event)
    return event


def _fixed_shape(attributes: KernelAttributes, clusters: Dim3) -> tuple[Dim3, Dim3]:
    """Ex) `<<<8, 1>>>` under `__block_size__((256, 1, 1), (2, 1, 1))` is 16 blocks of 256."""
    if attributes.block is None:
        size = opaque(UNSIGNED, "a `__block_size__` that is not constant")
        return (size, size, size), (size, size, size)
    per_cluster = (constant(each, UNSIGNED) for each in attributes.cluster or (1, 1, 1))
    x, y, z = map(multiply, clusters, per_cluster)
    width, height, depth = (constant(each, UNSIGNED) for each in attributes.block)
    return (x, y, z), (width, height, depth)


def _setting(m: Machine, name: str, kernel: Function | None) -> Term:
    return as_number(m.memory.get(m.note((name, kernel)), UNSET))


def live_bytes(m: Machine) -> Term:
    """Return the device memory that is certainly allocated now."""
    notes = [region.held for region in m.allocations[-_MAX_LIVE_ALLOCATIONS:]]
    held = [m.memory.get(note) for note in notes if note]
    return total(each for each in held if isinstance(each, Term) and each.value is not None)
