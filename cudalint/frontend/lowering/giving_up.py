"""Branches on the host that end in code which is not in sight, and which may not return.

if (n % 256) MPI_Abort(world, 1);      going by its name, it doesn't
if (n % 256) FatalMessage() << "n";    its destructor ends the program
if (n % 256) log->all("ragged");       a complaint, which may end it
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cudalint.ir.expressions import (
    Call,
    Construct,
    Expr,
    FunctionRef,
    InitList,
    Throw,
    Unknown,
    Var,
)
from cudalint.ir.statements import Block, Break, Lost, Stmt
from cudalint.ir.types import VOID, PointerType, RecordType
from cudalint.ir.walk import walk
from cudalint.regexes import regex

_GIVES_UP = regex(
    r"(?i)abort|fatal|panic|terminate|longjmp|errmsg|seterr|^(?:return|throw|raise)|^(?:errx?|stop)$"
    r"|(?:^|_)(?:die|exit|fail|error)$"
)
_ONLY_TELLS = regex(r"(?i)info|debug|trace|verbose|vlog|warn|progress|nvtx|profil|timer")
_BARE_MACRO = regex(r"[A-Z][A-Z\d_]+\s*(?:\(\s*(?:0|false)?\s*\))?;?")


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


def complains(branch: Iterable[Stmt | Expr]) -> bool:
    """Say whether all that a branch does is to hand a message to code that is not in sight."""
    statements = [it for it in _flat(branch) if not isinstance(it, Break)]
    if not statements or not all(isinstance(it, Call | Unknown | Lost) for it in statements):
        return False
    last = statements[-1]
    if isinstance(last, Call) and isinstance(last.callee, FunctionRef) and not _unseen_callee(last):
        return False
    heading, quote, _ = last.span.text.partition('"')
    has_message = quote or _BARE_MACRO.fullmatch(heading)
    return bool(has_message) and not _ONLY_TELLS.search(heading) and not _is_given_a_buffer(last)


def _flat(statements: Iterable[Stmt | Expr]) -> Iterator[Stmt | Expr]:
    for statement in statements:
        yield from _flat(statement.body) if isinstance(statement, Block) else [statement]


def _is_given_a_buffer(call: Stmt | Expr) -> bool:
    """Ex) `if (n > 0) run("clear", v, n);` does work."""
    types = (it.type for it in walk(call) if isinstance(it, Var))
    targets = (it.target for it in types if isinstance(it, PointerType) and not it.to_const)
    return any(it.size_bytes and not isinstance(it, RecordType) for it in targets)


def _unseen_callee(call: Expr) -> str:
    if isinstance(call, Call) and isinstance(call.callee, FunctionRef):
        function = call.callee.function
        return "" if function.is_stub or function.has_body else function.name
    return (call.callee or "") if isinstance(call, Unknown) else ""
