"""What the evaluator records of the operations that threads carry out together."""

from __future__ import annotations

from enum import IntEnum

from cudalint.records import record
from cudalint.symbolic.evaluate.events import Access, Barrier, Dim3, Event
from cudalint.symbolic.terms.term import Term


class Lanes(IntEnum):
    """Whose value a lane gets. As `__cudalint::lanes` in the stubs."""

    MEET = 0  # nobody's
    VOTE = 1  # that of all who take part
    PICK = 2
    UP = 3
    DOWN = 4
    ACROSS = 5
    LEAST = 6  # of the whole group, whether or not all take part
    GREATEST = 7


@record
class WarpCall(Barrier):
    """A shuffle, a vote or a `__syncwarp`.

    It names the lanes of `mask` that are in the caller's aligned group of `span` lanes. With a span
    of 0 it names none, and takes those that are there. A shuffle finds its source lane by
    `operand`, within aligned groups of `width` lanes.
    """

    lanes: Lanes
    mask: Term
    span: int
    value: Term | None
    operand: Term
    width: Term
    result: Term | None


@record
class BlockCall(Event):
    """A collective that was compiled for blocks of `shape`, and needs `least_threads` of them.

    `storage` is the offset of its temporary storage.
    """

    name: str
    shape: Dim3
    least_threads: Term
    storage: Term


@record
class FirstOnly(Event):
    """A library's reduction, whose result only the first thread of the block or warp has."""

    result: Term
    is_of_the_block: bool


@record
class StorageAccess(Access):
    """A collective's use of its own temporary storage, which it is known to fit."""


@record
class TileAccess(Access):
    """A line of a tile that a warp loads or stores together, however its lanes really split it."""
