"""A count of the work that solving does, so that its budgets are the same on every machine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Effort:
    """The unit is one term evaluated, which takes about two microseconds."""

    __slots__ = ("deadline", "spent")

    def __init__(self) -> None:
        self.spent = 0
        self.deadline = math.inf

    @contextmanager
    def at_most(self, amount: int) -> Iterator[None]:
        """Limit some work, within the limit that holds already."""
        outer, self.deadline = self.deadline, min(self.deadline, self.spent + amount)
        try:
            yield
        finally:
            self.deadline = outer

    @contextmanager
    def extra(self, amount: int) -> Iterator[None]:
        """Give some work a budget of its own, which the limit around it doesn't count."""
        outer, start, self.deadline = self.deadline, self.spent, self.spent + amount
        try:
            yield
        finally:
            self.deadline = outer + self.spent - start

    @contextmanager
    def apart(self, amount: int) -> Iterator[Callable[[], int]]:
        """Count some work on its own. What is yielded says how much of the amount it has used."""
        outer = self.spent, self.deadline
        self.spent, self.deadline = 0, amount
        try:
            yield lambda: int(self.spent - self.deadline) + amount
        finally:
            self.spent, self.deadline = outer

    def is_used_up(self) -> bool:
        return self.spent > self.deadline


EFFORT = Effort()
