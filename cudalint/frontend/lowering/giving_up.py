"""Branches on the host that end in a call which, going by its name, does not return.

if (n % 256) MPI_Abort(world, 1);      no body is in sight
if (n % 256) FatalMessage() << "n";    its destructor ends the program
"""

from __future__ import annotations

from cudalint.ir.expressions import Call, Construct, Expr, FunctionRef, Throw, Unknown
from cudalint.ir.statements import Block, Stmt
from cudalint.ir.types import VOID, RecordType
from cudalint.ir.walk import Node, walk
from cudalint.regexes import regex

_GIVES_UP = regex(
    r"(?i)abort|fatal|panic|terminate|errmsg|seterr|^(?:return|throw|raise)|^(?:errx?|stop)$"
    r"|(?:^|_)(?:die|exit|fail|error)$"
)


def ended(branch: Stmt | Expr) -> Stmt | Expr:
    last = branch
    while isinstance(last, Block) and last.body:
        last = last.body[-1]
    if not isinstance(last, Expr):
        return branch
    objects = (it for it in walk(last) if isinstance(it, Construct))
    if any(_GIVES_UP.search(_unseen_name(it)) for it in (last, *objects)):
        return Block(branch.span, [branch, Throw(VOID, last.span)])
    return branch


def _unseen_name(node: Node) -> str:
    if isinstance(node, Unknown):
        return node.callee or ""
    if isinstance(node, Call) and isinstance(node.callee, FunctionRef):
        function = node.callee.function
        return "" if function.is_stub or function.has_body else function.name
    return (
        node.type.name if isinstance(node, Construct) and isinstance(node.type, RecordType) else ""
    )
