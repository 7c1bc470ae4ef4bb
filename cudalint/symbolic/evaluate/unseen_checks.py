"""Code that is not in sight, and that may refuse some sizes.

MY_CHECK(n % 256 == 0);              by its name, the program goes on only if the test holds
MUST(n % 256 == 0);                  whatever its name, a macro may do so
validate(params);                    has no body here, and may throw
if (n % 256) report("ragged");       may not return
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cudalint.ir.types import BOOL, IntType, PointerType, RecordType, Type, referred
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Contents, Pointer, Value
from cudalint.symbolic.terms.build import any_of, negate
from cudalint.symbolic.terms.term import INPUT, PER_THREAD, Term, leaves_with, opaque

CHECK = regex(
    r"(?i)check|assert|require|enforce|expect|verify|(?<!in)validate|ensure|guard"
    r"|return|throw|exit|abort"
)
# What code that only looks like a check puts on the path. --strict passes over it.
MAY_GO_ON = "whether unseen code lets the program go on"

_VALIDATES = regex(r"(?i)check|assert|require|enforce|ensure|(?<!in)valid|support")
_LEAVES_IF = regex(r"_IF$|[a-z]If$|_if$")
_MOST_FIELDS = 64


def of_undeclared(m: Machine, name: str, args: list[Term]) -> None:
    unsettled = tuple(arg for arg in args if arg.value is None)
    if unsettled and CHECK.search(name):
        is_condition = args[0].type == BOOL and args[0].value is None
        holds = negate(args[0]) if is_condition and _LEAVES_IF.search(name) else args[0]
        m.assume(holds if is_condition else opaque(BOOL, "an unknown check", unsettled))
    elif name.isupper():
        tests = [it for it in args if it.type == BOOL and it.op not in ("leaf", "not")]
        if sizes := leaves_with(INPUT | PER_THREAD, tests):
            m.assume(_may_go_on(sizes))


def of_declared(m: Machine, name: str, args: Iterable[tuple[Value, Type]]) -> None:
    """Ex) not `check_result(got, wanted, n)`, which is about buffers."""
    if _VALIDATES.search(name):
        given = list(args)
        numbers = (it for value, type in given for it in _numbers_in(m, value, type))
        is_of_sizes = not any(is_a_buffer(type) for _, type in given)
        if is_of_sizes and (sizes := leaves_with(INPUT, numbers)):
            m.assume(_may_go_on(sizes))


def after_a_complaint(m: Machine, reason: Term) -> None:
    if m.alive and not m.on_device and (sizes := leaves_with(INPUT, [reason])):
        m.assume(any_of([negate(reason), _may_go_on(sizes)]))


def is_a_buffer(type: Type) -> bool:
    """Ex) not the text of a message, nor a record of parameters that is only read."""
    if not isinstance(type, PointerType):
        return False
    is_described = type.target.size_bytes == 1 or isinstance(type.target, RecordType)
    return not (type.to_const and is_described)


def _may_go_on(sizes: list[Term]) -> Term:
    return opaque(BOOL, MAY_GO_ON, tuple(sizes))


def _numbers_in(m: Machine, value: Value | None, type: Type) -> Iterator[Term]:
    start: int | None = 0
    if isinstance(value, Pointer):
        start, value = value.offset.integer, m.memory.get(value.region, value.region.initial)
        type = type.target if isinstance(type, PointerType) else referred(type)
    if isinstance(value, Term):
        yield value
    elif isinstance(value, Contents) and isinstance(type, RecordType) and start is not None:
        fields = (it for it in type.fields[:_MOST_FIELDS] if isinstance(it.type, IntType))
        held = (value.read(start + it.offset_bytes, it.type) for it in fields)
        yield from (it for it in held if isinstance(it, Term))
