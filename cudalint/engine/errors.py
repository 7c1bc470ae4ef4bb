"""Errors as the user reads them: one line, and never a traceback."""

from __future__ import annotations

import os
from collections.abc import Iterable


class UsageError(Exception):
    """Bad usage or settings. The message is one line."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5) -> str | None:
    import difflib

    by_stem = {each.lstrip("-"): each for each in known}  # dashes make all options look alike
    stems = difflib.get_close_matches(name.lstrip("-"), list(by_stem), n=1, cutoff=cutoff)
    return by_stem[stems[0]] if stems else None


def unknown(kind: str, name: str, known: Iterable[str], cutoff: float = 0.5) -> str:
    """Say that `name` is no known `kind`, and offer the nearest one that is."""
    meant = nearest(name, known, cutoff)
    return f"unknown {kind} '{name}'" + (f"; did you mean '{meant}'?" if meant else "")


def is_debugging() -> bool:
    return os.environ.get("CUDALINT_DEBUG") == "1"


def describe_bug(error: Exception) -> str:
    if is_debugging():
        import traceback

        traceback.print_exception(error)
    return f"internal error ({type(error).__name__}: {error}); please report it"
