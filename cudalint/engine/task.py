"""What passes between the pool and a worker."""

from __future__ import annotations

from typing import NamedTuple

from cudalint.engine.job import Job, Outcome


class Task(NamedTuple):
    """A job with its limits. `opted_in` holds the rules that were selected by their own name."""

    job: Job
    opted_in: tuple[str, ...]
    time_limit_seconds: float
    memory_limit_bytes: int


# A string is the reason why the file could not be analysed.
Answer = Outcome | str
