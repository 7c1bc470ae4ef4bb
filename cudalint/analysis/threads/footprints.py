"""Which bytes of shared memory a block of known size fills, found by trying every thread.

    tile[t / 2][(t % 2 ^ t / 8) % 2] = in[t];

No formula says which thread writes a given slot. But the 32 slots can be listed, and a load that
keeps to them has a value.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice, product

from cudalint.analysis.threads.earlier_writes import History, Store
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms.build import all_of, any_of, compare
from cudalint.symbolic.terms.columns import Table, UndefinedError
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.term import COUNTER, THREAD, ZERO, Term, constant, leaves

_MAX_ROWS = 8_192
_MAX_BYTES = 1 << 18
_MAX_RUNS = 4


class Footprints:
    def __init__(self, history: History) -> None:
        self._history = history
        self._starts = cache(self._list_starts)
        self._filled = cache(self._fill)

    def are_filled(self, read: Access, stores: Sequence[Store]) -> bool:
        """Say whether the stores surely write all that any thread may load, in any round."""
        filled = self._filled_before(read, stores)
        if not filled:
            return False
        if read.region.size and filled.count(1) == len(filled) == read.region.size.integer:
            return True
        variables = set(leaves(read.offset))
        tests = tuple(it for it in read.at.path if variables.issuperset(leaves(it)))
        starts, size = self._starts(read.offset, tests), read.size_bytes
        return starts is not None and all(filled.count(1, it, it + size) == size for it in starts)

    def is_written(self, read: Access, address: Term, stores: Sequence[Store]) -> Term:
        """Return the condition that an address is in one of the first runs of filled bytes."""
        runs = islice(re.finditer(b"\1+", self._filled_before(read, stores)), _MAX_RUNS)
        return any_of(
            all_of(
                [
                    compare("<=", constant(it.start()), address),
                    compare("<", address, constant(it.end())),
                ]
            )
            for it in runs
        )

    def _filled_before(self, read: Access, stores: Sequence[Store]) -> bytearray:
        rounds = {it.counter for it in read.at.loops}
        sure = []
        for store in (it for it in stores if not it.is_behind and read.region.is_shared):
            # A test that the loading thread has passed holds for its whole block, in that round.
            own = {it.counter for it in store.loops} - rounds
            tests = tuple(it for it in store.path if it not in read.at.path or _varies(it, own))
            if all(rounds.isdisjoint(leaves(it)) for it in (store.offset, *tests)):
                sure.append((store.offset, tests, store.size_bytes))
        return self._filled(tuple(sure))

    def _fill(self, stores: tuple[tuple[Term, Path, int], ...]) -> bytearray:
        filled = bytearray()
        for offset, tests, size in stores:
            for start in sorted(self._starts(offset, tests) or (), reverse=True):
                filled += bytes(max(start + size - len(filled), 0))
                filled[start : start + size] = b"\1" * size
        return filled

    def _list_starts(self, offset: Term, tests: Path) -> set[int] | None:
        """Return the values of an offset where the tests hold, if they can all be listed."""
        variables = dict.fromkeys(it for term in (offset, *tests) for it in leaves(term))
        counts = list(map(self._count, variables))
        if not 0 < math.prod(counts) <= _MAX_ROWS:
            return None
        try:
            table = Table.of_rows(variables, list(product(*map(range, counts)))).where(tests)
            starts = set(table.column(offset) if table.length else ())
        except UndefinedError:
            return None
        return starts if all(0 <= it < _MAX_BYTES for it in starts) else None

    def _count(self, variable: Term) -> int:
        """A loop's own test is among those of an access, so a bound on its rounds will do."""
        if variable.traits & COUNTER:
            return int(self._bounds.of(variable)[1]) + 1
        end = self._history.view.launch.ends[variable] if variable.traits & THREAD else ZERO
        return end.integer or 0

    @cached_property
    def _bounds(self) -> Bounds:
        return self._history.bounds(())


def _varies(test: Term, counters: set[Term]) -> bool:
    return bool(test.traits & THREAD) or not counters.isdisjoint(leaves(test))
