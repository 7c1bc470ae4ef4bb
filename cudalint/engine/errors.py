"""Errors as the user reads them: one line, and never a traceback."""

from __future__ import annotations

import os
from collections.abc import Iterable


class UsageError(Exception):
    """Bad usage or settings. The message is one line."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and offer the nearest one that is."""
    import difflib

    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"unknown {kind} '{name}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")


def is_debugging() -> bool:
    return os.environ.get("CUDALINT_DEBUG") == "1"


def describe_bug(error: Exception) -> str:
    if is_debugging():
        import traceback

        traceback.print_exception(error)
    return f"internal error ({type(error).__name__}: {error}); please report it"
