"""Where does a loaded value matter?

    float right = tile[t + 1];
    out[i] = t < 255 ? right : 0;

The load matters in the store, under the condition `t < 255`. It may matter in what is stored, in
the address, or in a test on the way. Where that can't be told, as after a shuffle, it does not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cudalint.analysis.program.launch import Launch
from cudalint.ir.program import Function
from cudalint.ir.types import BOOL, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Cells, Fresh, Overlay, Region, Value
from cudalint.symbolic.terms.build import all_of, any_of, negate, truth
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import FALSE, TRUE, UNKNOWABLE, Term, leaves


class Use(NamedTuple):
    """The bytes of a load from `start` on matter to an access, where the conditions hold."""

    access: Access
    conditions: Path
    start: int
    part: Term | Fresh


class Uses:
    def __init__(self, launch: Launch) -> None:
        self._carried = {
            each.last: each
            for loop in launch.loops
            for each in loop.carried
            if isinstance(each.last, Term)
        }
        self._known: dict[Term, dict[Term, Term]] = {}

    def of(self, loaded: Value | None, later: Sequence[Access]) -> Iterator[Use]:
        parts = loaded_parts(loaded)
        for access in later:
            tests = access.at.path if access.is_write else ()
            for start, part in parts:
                matters = self._in_store(access, part)
                if isinstance(part, Term):
                    others = (self.needs(it, part) for it in (access.offset, *tests))
                    matters = any_of([matters, *others])
                if matters is not FALSE:
                    yield Use(access, (*access.at.path, *conjuncts(matters)), start, part)

    def is_update(self, write: Access, read: Access) -> bool:
        """Ex) `sum += x`, or `if (best < x) best = x`: what is stored hangs on what was there."""
        parts = [part for _, part in loaded_parts(read.loaded)]
        tests = [it for it in write.at.path if it.op in ("<", "<=") and it not in read.at.path]
        return any(
            self._in_store(write, part) is TRUE
            or (isinstance(part, Term) and any(self.needs(it, part) is TRUE for it in tests))
            for part in parts
        )

    def _in_store(self, write: Access, part: Term | Fresh) -> Term:
        stored = [it for value in (write.value, *write.operands) for it in stored_parts(value)]
        if not isinstance(part, Term):
            return TRUE if any(it is part for it in stored) else FALSE
        return any_of(self.needs(it, part) for it in stored if isinstance(it, Term))

    def needs(self, term: Term, part: Term) -> Term:
        """Return the condition under which a term's value hangs on one of its parts."""
        if term is part:
            return TRUE
        if not term.traits & UNKNOWABLE and not term.mask & part.mask:
            return FALSE
        known = self._known.setdefault(part, {})
        if term not in known:
            EFFORT.spent += 1
            known[term] = self._needs(term, part)
        return known[term]

    def _needs(self, term: Term, part: Term) -> Term:
        if term in self._carried:
            first, old, new = self._carried[term][:3]
            # Of what a round merely overwrites, only the last counts.
            if isinstance(old, Term) and isinstance(new, Term) and self.needs(new, old) is TRUE:
                return any_of(self.needs(it, part) for it in (first, new) if isinstance(it, Term))
            return FALSE
        # Ex) `bits = bits << 8 | byte` and `word & ~mask | field` fill a word piece by piece.
        if term.op in ("&", "<<") or (
            term.op == "leaf" and not isinstance(term.source, Region | Function)
        ):
            return FALSE
        inner = [self.needs(arg, part) for arg in term.args]
        if all(each is FALSE for each in inner):
            return FALSE
        if term.op == "select":
            test = term.args[0]
            return any_of([inner[0], all_of([test, inner[1]]), all_of([negate(test), inner[2]])])
        if term.op in ("*", "and", "or"):
            passing = [negate(it) if term.op == "or" else _is_not_zero(it) for it in term.args]
            return any_of(
                all_of([own, *passing[:at], *passing[at + 1 :]]) for at, own in enumerate(inner)
            )
        return any_of(inner)


def _is_not_zero(factor: Term) -> Term:
    """Ex) `beta * c[i]` with a `beta` of 0, and `(i < n) * v`, mean to leave the value out."""
    if factor.op == "select":
        test, then, otherwise = factor.args
        sides = all_of([test, _is_not_zero(then)]), all_of([negate(test), _is_not_zero(otherwise)])
        return any_of(sides)
    if factor.op == "cast":
        return _is_not_zero(factor.args[0])
    is_known = not factor.traits & UNKNOWABLE and (
        isinstance(factor.type, IntType) or not leaves(factor)
    )
    return truth(factor) if is_known or factor.type == BOOL else TRUE


def loaded_parts(loaded: Value | None) -> list[tuple[int, Term | Fresh]]:
    """Return a loaded number, or a loaded record and the fields that were taken from it."""
    if isinstance(loaded, Term):
        return [(0, loaded)] if loaded.value is None else []
    if not isinstance(loaded, Fresh) or loaded.origin is None:
        return []
    fields = [(at, it) for (at, _), it in loaded.made.items() if isinstance(it, Term)]
    return [(0, loaded), *fields]


def stored_parts(value: Value | None) -> list[Value]:
    if isinstance(value, Cells):
        return [cell for _, cell in value.cells.values()]
    if isinstance(value, Overlay):
        return stored_parts(value.over)
    return [] if value is None else [value]
