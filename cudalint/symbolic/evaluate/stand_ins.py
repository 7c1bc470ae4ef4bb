"""Inputs in the place of the unknown values in a launch's grid and block.

    while (active > 0) {
      relax<<<(active + 255) / 256, 256>>>(list, active);
      active = compact(list);                                 irregular, and so opaque

Whatever `active` is, the grid and the kernel get the same number. So an input *stands in* for it,
and a proof for every value of that input holds for the launch. No finding may rest on the value of
a stand-in: where one would, the launch is listed as not checked. A count that the host has fetched
from the GPU goes the same way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cudalint.ir.naming import quoted_in
from cudalint.ir.spans import Span
from cudalint.ir.types import BOOL, UNSIGNED
from cudalint.symbolic.evaluate.events import Dim3, LaunchEvent
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.unseen_sizes import is_in_a_template
from cudalint.symbolic.evaluate.values import Pointer, Value, fresh
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import decided_by
from cudalint.symbolic.terms.term import (
    DATA,
    INPUT,
    OPAQUE,
    TRUE,
    UNKNOWABLE,
    Term,
    leaves_with,
    subterms,
)


def put_in(m: Machine, event: LaunchEvent) -> None:
    _take_known_sides(event)
    lost = leaves_with(OPAQUE, [*event.grid, *event.block])
    if lost and is_in_a_template(m):
        constants = (it.region.initial for it in m.shared.values() if isinstance(it, Pointer))
        own = (it for it in constants if isinstance(it, Term) and it in lost)
        m.unseen_results |= dict.fromkeys(own, event.at.span)
    # Ex) `load_image(path, &w, &h)` gives sizes that the kernel gets too, as a loop's are.
    numbers = (value for value, _ in event.args or () if isinstance(value, Term))
    given = [] if is_in_a_template(m) else leaves_with(OPAQUE, numbers)
    unseen = {
        it: _for_unseen(m, it, m.unseen_results[it])
        for it in lost
        if it in m.unseen_results and it not in given
    }
    names = {it: _name(m, it, it in given) for it in lost if it not in unseen}
    data = [] if m.on_device else leaves_with(DATA, [*event.grid, *event.block])
    names |= {it: quoted_in(it.name) or it.name for it in data if it.type != BOOL}
    event.irregular = {it: _for_irregular(m, it, name) for it, name in names.items() if name}
    event.irregular |= dict.fromkeys(_of_optional_sizes(event), TRUE)
    event.grid, event.block = (
        _replaced(sizes, unseen | event.irregular) for sizes in (event.grid, event.block)
    )
    if event.irregular:
        _replace_in_arguments(event, build.substituter(event.irregular))


def _of_optional_sizes(event: LaunchEvent) -> Iterator[Term]:
    """Ex) `if (text) n = atoi(text);` is checked for the case that the text is there."""
    sizes = [it for it in (*event.grid, *event.block) if it.traits & DATA]
    for test, given, default in (it.args for it in subterms(sizes) if it.op == "select"):
        if given.traits & INPUT and default.value is not None:
            yield from (it for it in leaves_with(DATA, [test]) if it.type == BOOL)


def _take_known_sides(event: LaunchEvent) -> None:
    """Ex) after `if (!grid_for(n, grid)) return;`, the grid is the one that was filled in."""
    sizes = [it for it in (*event.grid, *event.block) if it.traits & OPAQUE]
    tests = (it.args[0] for it in subterms(sizes) if it.op == "select")
    sides = {it: decided_by(event.at.path, it) for it in tests if it.traits & OPAQUE}
    if known := {test: side for test, side in sides.items() if side is not test}:
        substitute = build.substituter(known)
        x, y, z, width, height, depth = map(substitute, (*event.grid, *event.block))
        event.grid, event.block = (x, y, z), (width, height, depth)
        _replace_in_arguments(event, substitute)


def _replace_in_arguments(event: LaunchEvent, substitute: Callable[[Term], Term]) -> None:
    def passed(value: Value) -> Value:
        if isinstance(value, Pointer):
            return Pointer(value.region, substitute(value.offset))
        return substitute(value) if isinstance(value, Term) else value

    event.shared_bytes = substitute(event.shared_bytes)
    event.args = event.args and [(passed(value), type) for value, type in event.args]


def _replaced(sizes: Dim3, stand_ins: dict[Term, Term]) -> Dim3:
    if not stand_ins or not all(it in stand_ins for it in leaves_with(OPAQUE, sizes)):
        return sizes
    replace = build.substituter(stand_ins)
    x, y, z = (build.cast(replace(it), UNSIGNED) if it.traits & UNKNOWABLE else it for it in sizes)
    return x, y, z


def _name(m: Machine, lost: Term, is_given: bool) -> str | None:
    """Name the variable or function of the host's that gives a value, unless the parser lost it.

    Ex) a value from the heap has no name, and is stood in for only if the kernel gets it too.
    """
    if span := m.unseen_results.get(lost):
        m.trace.given_by[lost] = span
        return quoted_in(lost.name) or lost.name
    is_unread = lost.name.startswith(tuple(m.trace.unread.values()))
    if m.on_device or is_unread:
        return None
    return quoted_in(lost.name) or ("the count" if is_given else None)


def _for_irregular(m: Machine, lost: Term, name: str) -> Term:
    size = _stand_in(m, lost, name)
    m.trace.irregular |= dict.fromkeys(leaves_with(INPUT, [size]), lost)
    return size


def _for_unseen(m: Machine, lost: Term, span: Span) -> Term:
    name = lost.name if lost.name.isidentifier() else " ".join(span.text[:60].split())
    size = _stand_in(m, lost, name)
    m.trace.stand_ins |= dict.fromkeys(leaves_with(INPUT, [size]), span)
    return size


def _stand_in(m: Machine, lost: Term, name: str) -> Term:
    size = m.results[lost] = m.results.get(lost) or fresh(INPUT, name, lost.type)
    assert isinstance(size, Term)
    return size
