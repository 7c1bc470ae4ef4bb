"""After how many steps of a variable a term repeats: `(k + 1) % 3 * 512` does after 3."""

from __future__ import annotations

import math

from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.term import Term, leaves


class Periods:
    def __init__(self, bounds: Bounds) -> None:
        self._bounds = bounds
        self._known: dict[tuple[Term, Term], int] = {}

    def of(self, term: Term, variable: Term) -> int:
        """Return 0 if it is not known to repeat."""
        if variable not in leaves(term):
            return 1
        if (term, variable) not in self._known:
            period = self._of_a_remainder(term, variable)
            if not period and term.op != "leaf":
                period = math.lcm(*(self.of(it, variable) for it in term.args))
            self._known[term, variable] = period
        return self._known[term, variable]

    def _of_a_remainder(self, term: Term, variable: Term) -> int:
        if term.op not in ("%", "&"):
            return 0
        whole, unit = term.args[0], term.args[1].integer or 0
        form = linear(whole, self._bounds.scenario)
        others = (it for it in form.coefficients if it is not variable)
        if unit <= 0 or any(variable in leaves(it) for it in others):
            return 0
        if term.op == "&":
            return 1 << unit.bit_length()
        # Ex) `(k - 1) % 3` starts with -1, or wraps, and does not repeat that.
        least = (n * self._bounds.of(it)[n < 0] for it, n in form.coefficients.items())
        is_wrapped = form.constant >= 1 << 31
        return unit if form.constant + sum(least) >= 0 and not is_wrapped else 0
