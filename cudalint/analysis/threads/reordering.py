"""Where does the code count on the lanes of a warp being in step, and may it?

    part[t] += part[t + 16];
    part[t] += part[t + 8];

The compiler sees one thread, for which `part[t + 8]` is not `part[t]`. So it loads both neighbours
first and stores once, and the sum is wrong on every run. Through a `volatile` pointer, or past a
fence, each access stays where it is written, and that works for as long as the lanes stay together.
"""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, once_for_a_launch
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import PointerType, ReferenceType
from cudalint.ir.walk import Node, walk
from cudalint.symbolic.evaluate.events import Access


def may_be_reordered(launch: Launch, store: Access, load: Access) -> bool:
    """Say whether nothing keeps the compiler from making a load before another lane's store."""
    if not store.is_write or load.is_write or store.is_atomic:
        return False
    variable = store.region.variable
    if variable and variable.is_volatile:
        return False
    places = (load.at.span, store.at.span)
    return not any(body.overlaps(it) for body in _careful_bodies(launch) for it in places)


@once_for_a_launch
def _careful_bodies(launch: Launch) -> list[Span]:
    """Return the bodies on the way to an access that use volatile memory or a fence."""
    places = {place for it in launch.accesses for place in (it.at.span, *it.at.callers)}

    def leads_there(function: Function) -> bool:
        body = function.body_span
        return body is not None and not function.is_stub and any(map(body.overlaps, places))

    functions = [launch.kernel] if launch.kernel else []
    careful = []
    for function in functions:
        nodes = list(walk(function.body)) if function.body else []
        named = (it.function for it in nodes if isinstance(it, ex.FunctionRef | ex.Lambda))
        new = (it for it in dict.fromkeys(named) if it and it not in functions)
        functions += list(filter(leads_there, new))
        if function.body and (any(map(_is_careful, nodes)) or _has_volatile_reference(function)):
            careful.append(function.body.span)
    return careful


def _is_careful(node: Node) -> bool:
    if isinstance(node, ex.FunctionRef):
        return node.function.name.startswith("__threadfence")
    if isinstance(node, st.Declare) and isinstance(node.variable.type, ReferenceType):
        return b"volatile" in node.span.file.text[node.span.start : node.variable.span.start]
    return (
        isinstance(node, ex.Expr) and isinstance(node.type, PointerType) and node.type.to_volatile
    )


def _has_volatile_reference(function: Function) -> bool:
    """The type of a reference doesn't say, so the heading's text has to."""
    body, name = function.body, function.span
    return bool(body) and b"volatile" in name.file.text[name.end : body.span.start if body else 0]
