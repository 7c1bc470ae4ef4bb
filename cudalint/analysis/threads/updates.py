"""Which stores build on what their element held, so that two at once lose one of them?

*total += v[i];                       it accumulates: any two threads lose an update
*top = max(*top, v[i]);               it combines: so do two threads that bring different values
if (v[i] > *top) *top = v[i];         the same, as a test
"""

from __future__ import annotations

from enum import Enum, auto

from cudalint.analysis.threads.collisions import updates_in_place, values_differ
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_traceable
from cudalint.ir.program import Function
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Cells
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    FALSE,
    THREAD,
    UNKNOWABLE,
    Term,
    leaves,
    leaves_with,
)


class Kind(Enum):
    COUNTS = auto()  # it adds a constant
    ACCUMULATES = auto()
    SELECTS = auto()  # the least or the greatest
    SETS_BITS = auto()
    TESTS_FIRST = auto()
    CALLS = auto()  # Ex) `*total = __hadd(*total, v[i])`


class Update(NamedTuple):
    """`operands` are what the thread brings."""

    kind: Kind
    operands: tuple[Term, ...]

    @property
    def always_adds(self) -> bool:
        return self.kind in (Kind.COUNTS, Kind.ACCUMULATES)


_KINDS = {"min": Kind.SELECTS, "max": Kind.SELECTS, "|": Kind.SETS_BITS, "&": Kind.SETS_BITS}


def update_by(write: Access) -> Update | None:
    value = write.value
    if isinstance(value, Cells):
        return _of_record(write, value)
    if not write.is_write or not isinstance(value, Term):
        return None
    core = _bare(value)
    own = [it for it in core.args if loads_element(write, it)]
    others = tuple(it for it in core.args if it not in own)
    if own and core.op in _KINDS:
        return Update(_KINDS[core.op], others)
    if own and isinstance(core.source, Function):
        return Update(Kind.CALLS, others)
    if updates_in_place(write):
        is_count = core.op in ("+", "-") and len(others) == 1 and others[0].value is not None
        return Update(Kind.COUNTS if is_count else Kind.ACCUMULATES, others)
    for test in write.at.path:
        if test.op in ("<", "<=") and tests_element(write, test) and core in map(_bare, test.args):
            return Update(Kind.TESTS_FIRST, (value,))
    return None


def _of_record(write: Access, record: Cells) -> Update | None:
    """Ex) `State own = states[i]; own.seed ^= own.seed << 13; states[i] = own;`"""
    fields = [it for _, it in record.cells.values() if isinstance(it, Term)]
    is_changed = any(it.op in ("+", "-", "*", "^") and loads_element(write, it) for it in fields)
    return Update(Kind.ACCUMULATES, ()) if is_changed else None


def loads_element(write: Access, term: Term) -> bool:
    """Say whether a term comes of what the written element held."""
    loads = leaves(term) if term.traits & DATA else ()
    return any(it.source is write.region and it.args == (write.offset,) for it in loads)


def tests_element(write: Access, test: Term) -> bool:
    return any(_bare(it).op == "leaf" and loads_element(write, it) for it in test.args)


def _bare(term: Term) -> Term:
    while term.op == "cast":
        term = term.args[0]
    return term


def operands_differ(twin: Twin, update: Update) -> Term:
    """Return a condition under which, with suitable data, two threads bring different values."""
    ways = [values_differ(twin, it, it) for it in update.operands]
    for unknown in leaves_with(UNKNOWABLE, update.operands):
        if (apart := gather_apart(twin, unknown)) is not FALSE:
            ways += apart, twin.is_another(BLOCK)
        elif unknown.args and not any(it.traits & COUNTER for it in unknown.args):
            # Ex) `__float2int_rn(v[i])`
            ways += (values_differ(twin, it, it) for it in unknown.args)
            ways += () if twin.shares(unknown) else (twin.is_another(BLOCK),)
        elif not twin.shares(unknown):
            # Ex) what a reduction leaves may be one value for a whole block, but not for all.
            ways.append(twin.is_another(BLOCK))
    return build.any_of(ways)


def gather_apart(twin: Twin, unknown: Term) -> Term:
    """Return the condition that two threads go through other data for a loop's result.

    Ex) `top`, after `for (i = threadIdx.x; i < n; i += 256) top = max(top, v[i]);`. Where the loop
    starts at `threadIdx.x / 32`, the lanes of a warp go through the same.
    """
    rounds = [] if is_traceable(unknown) else [it for it in unknown.args if it.traits == COUNTER]
    starts = [part for it in rounds if it.op == "leaf" for part in _own_parts(it.source.test)]
    return build.any_of(build.compare("!=", twin(it), it) for it in starts)


def _own_parts(term: Term) -> list[Term]:
    if not term.traits & THREAD:
        return []
    if not term.traits & (COUNTER | UNKNOWABLE):
        return [term]
    return [part for it in term.args for part in _own_parts(it)]
