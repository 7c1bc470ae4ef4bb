"""What the solver is asked, and its three answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Flag
from typing import final

from cudalint.ir.naming import is_phrase
from cudalint.records import NamedTuple
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import DATA, Term

Range = tuple[int, int]  # both ends count


class Method(Flag):
    """What the solver may try, besides intervals."""

    NONE = 0
    PROOF = 1
    PROBES = 2
    Z3 = 4
    ALL = PROOF | PROBES | Z3
    LINEAR = 8  # z3's first step, which only a proof can come of


class Query(NamedTuple):
    """Are there values for which `conditions`, which make a fault, and `given` all hold?

    There are two kinds of variable. A *position*, such as a thread's index or a loop's counter, is
    a key of `ends`, and runs from 0 to just below its end. Every other input is a *size*.
    Nothing may overflow on the way, and no other unknown value may have a say.
    """

    conditions: Path
    given: Path = ()
    ends: Mapping[Term, Term] = {}
    # Terms that a witness must give a value, besides those of the conditions.
    shown: tuple[Term, ...] = ()
    # The sizes that the fault is about, with the values to try first. Others stay as near 1 as
    # they can.
    usual: Mapping[Term, int] = {}
    ranges: Mapping[Term, Range] = {}
    fixed: Mapping[Term, int] = {}
    # What no formula here can say, such as "no other thread does it". It returns the reason why
    # a candidate does not count, or None if it does.
    objection: Callable[[Scenario], str | None] | None = None
    methods: Method = Method.ALL
    # If only a proof is of use, a search ends as soon as it shows that there is none.
    wants_witness: bool = True

    def fixing(self, values: Mapping[Term, int]) -> Query:
        return self._replace(fixed={**self.fixed, **values})


class Witness(NamedTuple):
    """Values that were confirmed by evaluating the conditions with C's widths."""

    scenario: Scenario


@final
class Impossible:
    """A proof that there is no witness."""


class Unknown(NamedTuple):
    """`value` is the loaded or opaque value that the answer depends on, if that is the reason."""

    reason: str
    value: Term | None = None
    is_budget: bool = False


IMPOSSIBLE = Impossible()
NOT_SEARCHED = Unknown("none of the sizes tried fails, and no proof covers the others")
POSSIBLE = Unknown("no proof rules it out")
OUT_OF_BUDGET = Unknown("the search for a failing input used up its budget", is_budget=True)

Answer = Witness | Impossible | Unknown


def depends_on(value: Term, what: str = "it") -> Unknown:
    name = value.name
    if not is_phrase(name):
        name = f"the data in `{name}`" if value.traits & DATA else f"`{name}`, which is not known"
    return Unknown(f"{what} depends on {name}", value)
