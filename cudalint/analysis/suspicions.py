"""What a question hands to the grading: a query for a fault, and what the code shows about it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Flag, auto

from cudalint.records import NamedTuple
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import Term


class Sign(Flag):
    """What the code shows about a fault, besides its numbers."""

    NONE = 0
    MEANT = auto()  # it means to handle such inputs, as with a stride that is never taken
    ANY_LAUNCH = auto()  # it means to work whatever the grid and the block are
    ASSUMED = auto()  # it takes for granted that there are no such inputs
    BY_CHANCE = auto()  # it takes certain data, or a certain timing
    IN_ONE_WARP = auto()  # it takes lanes of a warp that are out of step
    IN_REGISTERS = auto()  # it takes a build that leaves a small array in memory, as -G does
    NO_DATA = auto()  # it takes a size of zero
    NOT_DEGENERATE = auto()  # its query asks for enough work, though single sizes may be small
    WRAPS = auto()
    IN_FLOATS = auto()  # the launch is sized in floats, which count exactly up to 2^24


class Suspicion(NamedTuple):
    """A fault that happens where a `need` outgrows its `room`, if the query has a witness."""

    query: Query
    need: Sequence[Term] = ()
    room: Sequence[Term] = ()
    signs: Sign = Sign.NONE
    # What must be large enough for the threads to get there at all.
    enablers: Sequence[Term] = ()
    # What the code may take for granted of its inputs. A fault that needs otherwise is a limit.
    assumed: Path = ()
    # The number of elements in the data.
    elements: Term | None = None
    # A quantity that is the same for all threads, and the most that it may be.
    bounded: tuple[Term, Term] | None = None
    # Those of the faulty event's `Moment`. A launch's own count without being given.
    doublings: Path = ()
