"""Visiting every node of a tree."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.ir.expressions import Expr
from cudalint.ir.statements import Case, Stmt

Node = Expr | Stmt | Case

_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and all beneath it, in no particular order. Lambdas are not entered."""
    pending: list[object] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, list | tuple):
            pending.extend(node)
        elif isinstance(node, Node):
            yield node
            for name in _CHILD_FIELDS.get(type(node)) or _child_fields(node):
                pending.append(getattr(node, name))


def _child_fields(node: Node) -> tuple[str, ...]:
    names = tuple(
        name
        for name, field in node.__dataclass_fields__.items()
        if any(kind in str(field.type) for kind in ("Expr", "Stmt", "Block", "Case"))
    )
    _CHILD_FIELDS[type(node)] = names
    return names
