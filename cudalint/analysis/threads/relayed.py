"""Which tests of data only repeat what the kernel has found out of a thread's position?

    valid[t] = i < n;
    __syncthreads();
    if (valid[t]) out[i] = 0;

Data may go either way, but this flag is the guard `i < n`, relayed through shared memory. What it
holds is not followed, so no finding may rest on its going one way.
"""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, once_for_a_launch
from cudalint.analysis.threads.uniformity import is_traceable
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.conditions import goes_either_way
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    THREAD,
    UNKNOWABLE,
    Term,
    leaves_with,
    subterms,
)

_POSITION = THREAD | BLOCK


def guard_in_data(launch: Launch, access: Access) -> Term | None:
    """Return a loaded value whose test may keep surplus threads from an access.

    Ex) the weight in `w = i < n ? v[i] : -FLT_MAX; if (w > least) out[i] = w;`
    """
    for test in filter(goes_either_way, access.at.path if access.offset.traits & _POSITION else ()):
        loads = leaves_with(DATA, [test])
        if any(it.op == "select" and _is_an_edge(it.args[0]) for it in subterms([test])):
            return loads[0]
        for load in loads:
            if any(map(_marks_an_edge, _stores(launch).get(load.source, ()))):
                return load
    return None


def padded_mask(access: Access, scenario: Scenario) -> Term | None:
    """Ex) `if (is_live[i])` or `if (kind[i] == FLUID)`, where the thread has such an element."""
    tests = (it for it in access.at.path if it.op in ("==", "!=") and it.args[1].value is not None)
    kinds = {without_casts(it.args[0]) for it in tests if isinstance(it.args[0].type, IntType)}
    for flag in leaves_with(DATA, access.at.path):
        is_a_kind = flag in kinds and flag.source is not access.region
        size = flag.source.size if isinstance(flag.source, Region) and flag.args else None
        if size and (is_a_kind or flag.type.size_bytes == 1) and flag.args[0].traits & BLOCK:
            offset, end = scenario.integer(flag.args[0]), scenario.integer(size)
            if offset is not None and end is not None and offset < end:
                return flag
    return None


def is_relayed(launch: Launch, load: Term, across_blocks: bool) -> bool:
    """Say whether a load is of a role that threads or blocks have been given.

    Ex) `colour[t] = t & 1`, or `is_last = atomicInc(&done, last) == last`.
    """
    values = [it.value for it in _stores(launch).get(load.source, ())]
    numbers = [it for it in values if isinstance(it, Term) and isinstance(it.type, IntType)]
    if not numbers or len(numbers) < len(values):
        return False
    if unknowns := leaves_with(UNKNOWABLE, numbers):
        is_one_number = isinstance(load.source.type, IntType)
        return across_blocks and is_one_number and not all(map(is_traceable, unknowns))
    return any(it.traits & _POSITION for it in numbers)


@once_for_a_launch
def _stores(launch: Launch) -> dict[Region, list[Access]]:
    found: dict[Region, list[Access]] = {}
    for access in launch.accesses:
        if access.is_write and access.region.is_shared:
            found.setdefault(access.region, []).append(access)
    return found


def _marks_an_edge(store: Access) -> bool:
    """Ex) `keys[t] = i < n ? v[i] : -1`, or the same with `else`."""
    value = store.value
    if not isinstance(value, Term):
        return False
    tests = store.at.path if value.value is not None else subterms([value])
    return any(map(_is_an_edge, tests))


def _is_an_edge(test: Term) -> bool:
    parts = test.args if test.op in ("and", "or") else [test]
    known = (it for it in parts if not it.traits & UNKNOWABLE)
    return any(it.op in ("<", "<=") and it.traits & _POSITION for it in known)
