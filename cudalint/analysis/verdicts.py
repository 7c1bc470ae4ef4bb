"""What the grading hands back: how loud a fault is, and the witness that it rests on."""

from __future__ import annotations

from enum import Enum, IntEnum, auto

from cudalint.findings import Severity
from cudalint.records import NamedTuple
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.solve.triggers import Above, Ragged
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import INPUT, ROUND, Term, leaves_with


class Level(IntEnum):
    NOTE = 0
    STRICT = 1
    LIMIT = 2
    WARNING = 3
    ERROR = 4

    @property
    def is_limit(self) -> bool:
        return self is Level.LIMIT

    @property
    def is_beyond_ordinary(self) -> bool:
        return self in (Level.STRICT, Level.LIMIT)

    @property
    def severity(self) -> Severity:
        """A limit, and what only --strict shows, is a warning wherever it is shown."""
        return {Level.NOTE: Severity.NOTE, Level.ERROR: Severity.ERROR}.get(self, Severity.WARNING)


class Outcome(Enum):
    """What a rule knows without a search, since no input has a say in it."""

    FAILS = auto()
    CONTRADICTS_ITSELF = auto()  # the code says one thing and does another
    MAY_FAIL = auto()  # by its data, or by how much memory is free
    ASSUMES = auto()  # it takes for granted what nothing checks, and real use may break
    IS_SLOW = auto()

    @property
    def level(self) -> Level:
        levels = {
            Outcome.FAILS: Level.ERROR,
            Outcome.ASSUMES: Level.LIMIT,
            Outcome.IS_SLOW: Level.NOTE,
        }
        return levels.get(self, Level.WARNING)


class Verdict(NamedTuple):
    """`sizes` are the inputs that the fault is about; `query` is the one that was suspected.

    `idle` inputs lie on the side of a choice that is not taken, as an option does with its default.
    """

    level: Level
    scenario: Scenario
    sizes: tuple[Term, ...]
    query: Query
    trigger: Above | Ragged | None = None
    idle: frozenset[Term] = frozenset()
    question: str = ""

    def values(self) -> dict[str, int]:
        """Return the sizes by name, with any other input that had to be raised for the fault."""
        chosen = self.scenario.chosen
        shown = leaves_with(
            INPUT, [*self.query.shown, *self.query.ends.values()] * bool(self.sizes)
        )
        others = [each for each in shown if chosen.get(each, 1) > 1 and each not in self.idle]
        return dict(map(self._named, [*self.sizes, *others]))

    def _named(self, size: Term) -> tuple[str, int]:
        """A round of a loop on the host is known by the loop's own variable."""
        for variable in size.source.inductions if size.traits & ROUND else ():
            if (value := self.scenario.integer(variable.value)) is not None:
                return variable.name, value
        return size.name, self.scenario.chosen[size]

    @property
    def is_loud(self) -> bool:
        return self.level >= Level.WARNING

    def sizes_only(self) -> Scenario:
        """Return the scenario without its threads and rounds."""
        sizes = self.scenario.sizes()
        return Scenario(sizes, self.scenario.target)

    def of_a_race(self) -> Verdict:
        return self._replace(level=min(self.level, Level.WARNING))
