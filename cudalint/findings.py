"""What cudalint tells its user. Every layer may import this module."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

# The cause of a warning that a project earns in many files at once, or in few.
HABIT = "a habit of the project"
# How the cause starts of a fault in a grid or a block, which many launches may share.
SAME_SIZES = "the sizes"
# The causes that rest on a limit which nothing in the file raises.
DEFAULT_LIMITS = ("the stack", "a large frame", "the heap", "no opt-in")
DEFAULT_STACK, UNASKED_FRAME, DEFAULT_HEAP, NO_OPT_IN = DEFAULT_LIMITS


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Location(NamedTuple):
    """Lines and columns count from 1, columns in characters. The end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    def holds(self, other: Location) -> bool:
        """Tell whether another location starts within this one."""
        return self.path == other.path and self[1:3] <= other[1:3] < self[3:]


class Related(NamedTuple):
    location: Location
    message: str


class Edit(NamedTuple):
    location: Location
    replacement: str


class Fix(NamedTuple):
    """A repair. It is safe only if it cannot change the result of a run that was right."""

    title: str
    edits: tuple[Edit, ...]
    is_safe: bool


class Alias(NamedTuple):
    """Another rule or place that the same fault may have been excused under."""

    rule: str
    location: Location


@dataclass(frozen=True, slots=True)
class Finding:
    """A limit is shown, as a warning, only when the user asks for limits.

    `launches` are those that have the fault. `route` is the launch that the message is about, or
    for a fault on the host its statement, and then the calls that lead there, innermost first.
    `figures` is equal for two routes that give the launch the same kernel and the same sizes.
    Notes with the same `cause`, or else message, become one, and `repeats` holds the others. So do
    a file's findings that break the same `assumption`, as its limits on one size do.
    `question` is the one whose search found the fault, if it took a search.
    """

    rule: str
    severity: Severity
    location: Location
    message: str
    help: str
    gpus: tuple[str, ...] = ()
    witness: dict[str, int] = field(default_factory=dict)
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    is_limit: bool = False
    launches: tuple[Location, ...] = ()
    aliases: tuple[Alias, ...] = ()
    route: tuple[Location, ...] = ()
    figures: str = ""
    cause: str = ""
    repeats: tuple[Finding, ...] = ()
    assumption: str = ""
    question: str = ""

    @property
    def all_related(self) -> tuple[Related, ...]:
        return (
            *self.related,
            *(Related(it.location, "the same holds here") for it in self.repeats),
        )

    @property
    def headline(self) -> str:
        """The message, and how many other places it stands for."""
        others = len(self.repeats)
        places = f"{others:,} other {'place' if others == 1 else 'places'}"
        return f"{self.message} (here and in {places})" if others else self.message
