"""What the comments and messages around a launch say that its sizes must be.

    // n must be a multiple of 256.
    void run(float *v, int n) { scale<<<n / 256, 256>>>(v, n); }

A caller would keep to that. Nothing checks it, so a fault that needs n = 1,000 is still a limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cudalint.analysis.program.launch import Launch, bare_input, once_for_a_launch
from cudalint.ir.program import Function
from cudalint.sources.preconditions import Multiple, stated_multiples
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.term import Term, constant


def as_stated(launch: Launch | None, inputs: Sequence[Term]) -> Path:
    if launch is None:
        return ()
    return tuple(
        is_multiple(size, unit)
        for stated in _around(launch)
        for size in inputs
        if not stated.names.isdisjoint(_names(launch, size))
        for unit in _units(launch, stated)
    )


@once_for_a_launch
def _around(launch: Launch) -> list[Multiple]:
    functions = filter(None, (*launch.event.running, launch.kernel))
    return [stated for it in functions for stated in stated_multiples(_with_its_heading(it))]


def _with_its_heading(function: Function) -> bytes:
    body = function.body_span
    if body is None or body.file is not function.span.file:
        return b""
    text = body.file.text
    return text[text.rfind(b"}", 0, function.span.start) + 1 : body.end]


def _names(launch: Launch, size: Term) -> Iterator[str]:
    """Yield the host's name for a size, and the kernel's."""
    yield size.name.rpartition(".")[2]
    parameters = launch.kernel.params if launch.kernel else ()
    for parameter, (value, _) in zip(parameters, launch.event.args or (), strict=False):
        if isinstance(value, Term) and bare_input(value) is size:
            yield parameter.name


def _units(launch: Launch, stated: Multiple) -> list[Term]:
    """Ex) "divisible by the block size", or by `TILE`, is taken for the sides of the block."""
    sides = (side.integer or 0 for side in launch.block)
    return [constant(it) for it in ([stated.unit] if stated.unit else sides) if it > 1]
