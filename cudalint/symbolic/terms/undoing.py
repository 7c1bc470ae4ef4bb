"""Taking back what some work has noted on older values, so that the next finds no trace."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Undoing:
    """What has a serial below `first_serial` was there before the work."""

    __slots__ = ("first_serial", "steps")

    def __init__(self) -> None:
        self.first_serial = 0
        self.steps: list[Callable[[], object]] = []

    def restore_later(self, holder: object, name: str) -> None:
        old = getattr(holder, name)
        self.steps.append(lambda: setattr(holder, name, old))

    def drop_later(self, table: dict[Any, Any], key: object) -> None:
        if self.first_serial:
            self.steps.append(lambda: table.pop(key))

    def undo(self) -> None:
        self.first_serial = 0
        while self.steps:
            self.steps.pop()()


UNDOING = Undoing()
