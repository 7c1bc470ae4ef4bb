"""Which unknown values are the same in all threads?

    for (int left = rows; left > 0; left -= lengths[left])    one value in each round
    for (int at = t; at > 0; at = parents[at])                each thread's own

A variable that a loop changes irregularly is uniform if it starts so, and each round makes it of
uniform values. Variables that feed each other are taken to be, until one of them is shown not to.
"""

from __future__ import annotations

from collections.abc import Container

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.ir.program import Function
from cudalint.symbolic.evaluate.events import LoopExit
from cudalint.symbolic.evaluate.values import Region, number_in
from cudalint.symbolic.terms.term import BLOCK, DATA, THREAD, UNKNOWABLE, Term, subterms


def is_traceable(unknown: Term) -> bool:
    """Say whether an unknown value is a load or a library's function, and so follows its args."""
    return bool(unknown.traits & DATA) and isinstance(unknown.source, Region | Function)


def is_uniform(launch: Launch, term: Term, traits: int = THREAD) -> bool:
    """Say whether a term is known to be the same for all threads, of a block or of the grid."""
    return _is_uniform(launch, term, traits, _kept_alike(launch, traits))


def is_plainly_uniform(launch: Launch, term: Term, traits: int) -> bool:
    """The same, for a term with no part that a loop has gathered."""
    return _is_uniform(launch, term, traits, ())


def follows_its_args(launch: Launch, unknown: Term, traits: int) -> bool:
    return unknown in _kept_alike(launch, traits) or _is_plain(launch, unknown, traits)


def _is_uniform(launch: Launch, term: Term, traits: int, alike: Container[Term]) -> bool:
    return all(
        part in alike or _is_plain(launch, part, traits)
        if part.traits & UNKNOWABLE
        else not part.traits & traits
        for part in subterms([term], into_leaves=True)
        if part.op == "leaf"
    )


def _is_plain(launch: Launch, unknown: Term, traits: int) -> bool:
    """What a loop or a shuffle leaves may be each thread's own. What the host passed is not."""
    if launch.trace and unknown.serial < launch.trace.serial:
        return True
    if isinstance(unknown.source, Region) and unknown.source.is_shared and traits & BLOCK:
        return False
    return is_traceable(unknown) or bool(unknown.traits & DATA and not unknown.args)


def _kept_alike(launch: Launch, traits: int) -> Container[Term]:
    key = (_kept_alike, traits)
    if key not in launch.facts:
        alike = _made_of(launch)
        while apart := [
            value
            for value, parts in alike.items()
            if not all(it and _is_uniform(launch, it, traits, alike) for it in parts)
        ]:
            alike = {value: parts for value, parts in alike.items() if value not in apart}
        launch.facts[key] = alike
    found: Container[Term] = launch.facts[key]
    return found


def _made_of(launch: Launch) -> dict[Term, list[Term | None]]:
    """Return each value that a loop carries, with all that has a say in it. None is not known."""
    found: dict[Term, list[Term | None]] = {}
    for loop in launch.loops:
        exits = [it for it in events_of(launch.trace, LoopExit) if loop in it.at.loops]
        for carried in loop.carried:
            first, old, new, last = map(number_in, carried[:4])
            if old and old.op == "leaf":
                found[old] = [first, new]
            if last and last.op == "leaf" and not exits:
                found[last] = [first, new, loop.test]
    return found
