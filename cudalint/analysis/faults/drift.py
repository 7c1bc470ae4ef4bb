"""Coverage, for loops that stride: does a later round start from where an earlier one went?

    for (i = id; i < n; i += threads) {
      boxes += i * 4;
      area[i] = boxes[2] * boxes[3];
    }

`boxes` keeps the offset of the round before, so only a thread's first element is right. The solver
finds sizes at which some thread has a second one.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.guards import Guard
from cudalint.analysis.threads.strides import stride_guard
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Summary
from cudalint.symbolic.evaluate.loop_effects import increment
from cudalint.symbolic.evaluate.values import Pointer
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import given_suitable_data
from cudalint.symbolic.terms.term import BLOCK, ONE, UNKNOWABLE, ZERO, Term, leaves, subterms


class Drift(NamedTuple):
    """`index` is the loop's own, in the first round that goes astray."""

    name: str
    loop: Summary
    access: Access
    index: int  # type: ignore[assignment]  # no drift is searched as a tuple
    verdict: Verdict


@question("coverage")
def drifts(view: View) -> list[Drift]:
    """Return the first of each loop, as the other pointers tend to be moved alike."""
    found: list[Drift] = []
    for loop in view.launch.loops:
        guard = stride_guard(loop) if loop.carried else None
        if guard and guard.index.traits & BLOCK:
            asked = (_ask(view, loop, guard, *it) for it in _kept(view.launch, loop, guard))
            found += filter(None, [next(asked, None)])
    return found


def _kept(launch: Launch, loop: Summary, guard: Guard) -> Iterator[tuple[str, Access]]:
    """Yield each variable that gathers the elements' offsets, with an access that it leads."""
    index = build.without_casts(guard.index)
    index = index.args[0] if index.op == "fit" else index
    for variable in loop.carried:
        old, new = (it.offset if isinstance(it, Pointer) else it for it in variable[1:3])
        if not isinstance(old, Term) or not isinstance(new, Term):
            continue
        added = increment(new, old) if isinstance(old.type, IntType) else None
        # Ex) `out += lengths[i]` packs a thread's results, and is meant to gather.
        if added is None or added.traits & UNKNOWABLE or index not in subterms([added]):
            continue
        in_loop = (it for it in launch.global_accesses if loop in it.at.loops)
        if access := next((it for it in in_loop if old in leaves(it.offset)), None):
            yield variable.name, access


def _ask(view: View, loop: Summary, guard: Guard, name: str, access: Access) -> Drift | None:
    second = build.substituter({loop.counter: ONE})
    path = given_suitable_data(map(second, access.at.path))
    # The thread that starts at element 0 has nothing to keep.
    keeps = build.compare("!=", build.substituter({loop.counter: ZERO})(guard.index), ZERO)
    query = view.query((second(guard.condition), keeps), path, [second(guard.index)])
    room = [guard.index, *view.launch.sizes_behind([guard.index])]
    verdict = grade(view, Suspicion(query, [guard.bound], room, Sign.MEANT))
    index = verdict and verdict.scenario.integer(second(guard.index))
    return Drift(name, loop, access, index or 0, verdict) if verdict else None
