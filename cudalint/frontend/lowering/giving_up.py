"""Branches on the host that end in a call which, going by its name, does not return.

if (n % 256) MPI_Abort(world, 1);      no body is in sight
if (n % 256) FatalMessage() << "n";    its destructor ends the program
"""

from __future__ import annotations

from cudalint.ir.expressions import Call, Construct, Expr, FunctionRef, InitList, Throw, Unknown
from cudalint.ir.statements import Block, Stmt
from cudalint.ir.types import VOID, RecordType
from cudalint.ir.walk import walk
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
    made = (it.type for it in walk(last) if isinstance(it, Construct | InitList))
    names = [_unseen_callee(last), *(it.name for it in made if isinstance(it, RecordType))]
    if any(map(_GIVES_UP.search, names)):
        return Block(branch.span, [branch, Throw(VOID, last.span)])
    return branch


def _unseen_callee(call: Expr) -> str:
    if isinstance(call, Call) and isinstance(call.callee, FunctionRef):
        function = call.callee.function
        return "" if function.is_stub or function.has_body else function.name
    return (call.callee or "") if isinstance(call, Unknown) else ""
