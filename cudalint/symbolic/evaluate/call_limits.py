"""Which calls are not stepped into: deep recursion, tedious helpers, and surplus instantiations."""

from __future__ import annotations

from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.ir import expressions as ex
from cudalint.ir.program import Function
from cudalint.ir.types import (
    VOID,
)
from cudalint.symbolic.evaluate.events import Recursion
from cudalint.symbolic.evaluate.machine import Frame, Machine
from cudalint.symbolic.evaluate.values import (
    Callee,
    Value,
)
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import INPUT, UNKNOWABLE, Term

MAX_CALL_DEPTH = 40
# With the default stack of 1,024 bytes, small frames were seen to overflow from depth 15 on.
MAX_RECURSION = 12
_TEMPLATE_STEPS = 12_000


def is_one_instantiation_too_many(m: Machine, function: Function, args: list[Value]) -> bool:
    """A dispatch on types can make hundreds of copies of one launcher, which tell nothing new."""
    if function.is_stub or m.on_device or function.result is not VOID:
        return False
    if any(isinstance(arg, Callee) for arg in args):
        return False  # a wrapper, which may be given a kernel that has not been seen yet
    costs: dict[Function, int] = m.shared.get(function.origin, {})
    is_spent = sum(costs.values()) > _TEMPLATE_STEPS * m.factor
    return len(costs) > 1 and function not in costs and is_spent


def may_enter(m: Machine, call: ex.Expr, function: Function, args: list[Value]) -> bool:
    running = [frame for frame in m.frames if frame.function is function]
    if running and (_is_deep(m, running) or not _counts_down(running[-1].args, args)):
        m.record(Recursion(m.moment(call.span), function))
        if _is_deep(m, running):
            m.not_entered.add(function)
        return False
    if not m.on_device and _differs_on_host(m, function):
        return False
    is_tedious = function in m.not_entered and not _is_due(m, function)
    if is_tedious or len(m.frames) > MAX_CALL_DEPTH:
        m.trace.skipped = m.trace.skipped or function.name
        return False
    return True


def late_recursion(m: Machine, function: Function) -> Path:
    """Return the test that lets a recursion go on, as for the late rounds of a doubling loop.

    Ex) `width < n`, in `merge(v, width, n) { if (width < n) merge(v, width * 2, n); }`
    """
    running = [frame for frame in m.frames if frame.function is function]
    passed = m.path[len(running[-1].entry_path) :] if len(running) > 1 else ()
    return tuple(it for it in passed if it.traits & (INPUT | UNKNOWABLE))[-1:]


def _is_due(m: Machine, function: Function) -> bool:
    """A rehearsal records nothing, so one more call counts, if it leaves steps for the rest."""
    if m.is_rehearsing or function not in m.only_rehearsed:
        return False
    return m.steps + 2 * m.only_rehearsed.pop(function) < m.max_steps


def _differs_on_host(m: Machine, function: Function) -> bool:
    """Files are parsed as for the device, so the host's side of `#ifdef __CUDA_ARCH__` is lost."""
    if not function.is_device or function.is_stub or function.body is None:
        return False
    key = (function, "differs")
    if key not in m.shared:
        m.shared[key] = "__CUDA_ARCH__" in function.body.span.text
    return bool(m.shared[key])


def _is_deep(m: Machine, running: list[Frame]) -> bool:
    """Say whether a recursion is too deep for the default stack, by its count or its arrays."""
    live = m.youngest_array.live() if m.youngest_array and m.on_device else []
    own = [each for each in live if each.serial > running[0].serial]
    array_bytes = sum(each.type.size_bytes or 0 for each in own)
    return len(running) >= MAX_RECURSION or array_bytes > DEFAULT_STACK_BYTES


def _counts_down(before: list[Value], now: list[Value]) -> bool:
    """Say whether some constant argument has changed, so that the recursion may be seen to end."""
    return any(
        isinstance(old, Term)
        and isinstance(new, Term)
        and None not in (old.value, new.value)
        and old.value != new.value
        for old, new in zip(before, now, strict=False)
    )
