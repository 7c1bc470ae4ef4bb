"""What code that was not read may have set up for later launches.

allow_large_shared(kernel, bytes);         from a header that is absent
raise(cudaLimitStackSize, bytes);          likewise
cuMemHostRegister(buffer, bytes, flags);   a call of the driver that has no stub
"""

from __future__ import annotations

from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import LONG
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Setting
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Callee, Space, Value, pointers_in
from cudalint.symbolic.terms.term import ZERO, Term, opaque

_PINS = regex(r"^cu(?:da)?(?!Memcpy|Memset)[A-Z]|(?:^|_)pin(?:_|$)|[Hh]ost_?[Rr]egister")
_BY_ENUMERATOR = {
    "cudaLimitStackSize": "stack",
    "cudaLimitMallocHeapSize": "heap",
    "cudaFuncAttributeMaxDynamicSharedMemorySize": "shared",
    "cudaFuncAttributeNonPortableClusterSizeAllowed": "cluster",
}


def by_argument(m: Machine, called: str, value: Value, argument: Span, call: Span) -> None:
    if isinstance(value, Callee):
        _may_opt_in(m, value.function, call)
    elif isinstance(value, Term) and value.integer is not None:
        may_set(m, argument.text.partition("(")[0], call)
    elif _PINS.search(called):
        may_pin(value)


def may_pin(value: Value) -> None:
    for region, _ in pointers_in(value):
        if region.space is Space.HOST and region.size is not None:
            region.space = Space.MANAGED


def _may_opt_in(m: Machine, function: Function, span: Span) -> None:
    if not function.is_kernel or not m.alive:
        return
    amount = opaque(LONG, "an opt-in by unseen code")
    m.record(Setting(m.moment(span), "cluster", amount, ZERO, None))
    if function.is_uninstantiated:  # it may be any of the template's instantiations
        m.record(Setting(m.moment(span), "shared", amount, ZERO, None))
    else:
        m.memory[m.note(("shared", function))] = amount


def may_set(m: Machine, text: str, span: Span) -> None:
    """Make each limit unknown whose enumerator is in the text."""
    for enumerator, name in _BY_ENUMERATOR.items() if m.alive and not m.on_device else ():
        if enumerator in text:
            amount = m.memory[m.note((name, None))] = opaque(LONG, "a limit that unread code sets")
            m.record(Setting(m.moment(span), name, amount, ZERO, None))
