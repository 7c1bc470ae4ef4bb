"""What the file's other functions make sure of, for the globals and members that a launch uses.

    Plan::Plan(int n) : count(n) { assert(n % 256 == 0); cudaMalloc(&v, n * 4); }
    void Plan::run() { scale<<<count / 256, 256>>>(v, count); }

To `run`, `count` is an input. Code that is not in sight could set it too, so a fault that needs
another value is not ruled out, but it is only a limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cudalint.analysis.program.launch import Launch, bare_input, inputs_of
from cudalint.symbolic.evaluate.events import Trace
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.term import TRUE, UNKNOWABLE, Term, constant


def as_initialised(launch: Launch | None, inputs: Sequence[Term]) -> Path:
    return (
        conjuncts(build.all_of(it for size in inputs for it in _of(launch, size))) if launch else ()
    )


def _of(launch: Launch, size: Term) -> Iterator[Term]:
    # Ex) `int chunk = 32;`, which another file could set only by declaring it anew.
    if size in launch.entry.unchanged_globals:
        yield build.compare("==", size, constant(launch.entry.unchanged_globals[size]))
    name = size.source if isinstance(size.source, str) else size.name
    others = [] if name in launch.host.parameters else launch.entry.all_traces
    member = name.rpartition("].")[
        2
    ]  # Ex) `layers[0].width` is as `push_back` has left some `width`
    stored = [
        (it, it.left.get(name, it.left.get(member))) for it in others if it is not launch.host
    ]
    # Ex) `count = 0` only stands for an object that is not in use.
    setters = [
        (it, value) for it, value in stored if isinstance(value, Term) and inputs_of([value])
    ]
    if setters:
        yield build.any_of(_ensured(trace, value, size) for trace, value in setters)


def _ensured(trace: Trace, value: Term, size: Term) -> Term:
    """Return what holds of a value that a run has stored, as a condition on `size`."""
    if given := bare_input(value):
        checks = (it for it in trace.required if inputs_of([it]) == {given})
        known = sorted(
            (it for it in checks if not it.traits & UNKNOWABLE), key=lambda it: it.serial
        )
        return build.all_of(map(build.substituter({given: build.cast(size, given.type)}), known))
    # Ex) `(n + 255) / 256 * 256`
    product = build.without_casts(value)
    units = [it for it in product.args if it.integer] if product.op == "*" else []
    # Ex) `(n + 255) & ~255`
    masks = [it.integer for it in product.args if it.integer] if product.op == "&" else []
    units += [constant(it & -it) for it in masks]
    return is_multiple(size, units[0]) if units else TRUE
