"""Concrete evaluation of terms for many values of their variables at once, with C's widths."""

from __future__ import annotations

import operator
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from cudalint.ir.types import IntType
from cudalint.symbolic.terms.arithmetic import OPERATIONS, compute, limits
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import Term

_CELLS_PER_EFFORT = 24
_FOR_ANY = ("+", "-", "*", "&", "|", "^", "<", "<=", "==", "!=", "min", "max")
_FOR_NATURALS = {"/": operator.floordiv, "%": operator.mod}

Column = Sequence[Any]


class UndefinedError(Exception):
    """A term has no value in some row, as after a division by zero."""


class Table:
    """Each row has a value for each variable."""

    def __init__(self, variables: Mapping[Term, Column], length: int) -> None:
        self.length = length
        self._variables = variables
        self._columns = dict(variables)

    @staticmethod
    def of_rows(variables: Collection[Term], rows: Sequence[tuple[int, ...]]) -> Table:
        columns = zip(*rows, strict=True) if rows else [()] * len(variables)
        return Table(dict(zip(variables, columns, strict=True)), len(rows))

    def with_sums(self, terms: Sequence[Term]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield each row after what the terms add up to in it."""
        summands = [[0] * self.length, *map(self.column, terms if self.length else ())]
        sums = map(sum, zip(*summands, strict=True))
        return ((it[0], it[1:]) for it in zip(sums, *self._variables.values(), strict=True))

    def where(self, conditions: Iterable[Term]) -> Table:
        table = self
        for condition in conditions:
            if table.length and not all(kept := table.column(condition)):
                left = {it: list(compress(own, kept)) for it, own in table._variables.items()}
                table = Table(left, sum(map(bool, kept)))
        return table

    def column(self, term: Term) -> Column:
        if term not in self._columns:
            EFFORT.spent += 1 + self.length // _CELLS_PER_EFFORT
            is_constant = term.value is not None
            self._columns[term] = [term.value] * self.length if is_constant else self._compute(term)
        return self._columns[term]

    def _compute(self, term: Term) -> Column:
        op, type = term.op, term.type
        args = [self.column(it) for it in term.args]
        if op == "select":
            return [then if test else other for test, then, other in zip(*args, strict=True)]
        if op in ("and", "or"):
            return list(map(all if op == "and" else any, zip(*args, strict=True)))
        if isinstance(type, IntType) and isinstance(term.args[0].type, IntType):
            low, high = limits(type)
            plain = _without_wrapping(op, args)
            if plain and low <= min(plain) and max(plain) <= high:
                return plain
        EFFORT.spent += self.length // 2
        column = [compute(op, type, row) for row in zip(*args, strict=True)]
        if None in column:
            raise UndefinedError
        return column


def _without_wrapping(op: str, args: list[Column]) -> Column | None:
    if op in ("cast", "fit"):
        return args[0]
    if op in _FOR_ANY or (op in ("<<", ">>") and min(args[1]) >= 0 and max(args[1]) < 32):
        return list(map(OPERATIONS[op], *args))
    if op in _FOR_NATURALS and min(args[0]) >= 0 and min(args[1]) > 0:
        return list(map(_FOR_NATURALS[op], *args))
    return None
