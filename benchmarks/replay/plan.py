"""What is to be run on the GPU, and what cudalint says will be seen."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def write_python_case(case: Path, is_faulty: bool, path: Path) -> None:
    """Write a case with or without its fault, as Python has no `-DFAULT`."""
    text = case.read_text(encoding="utf-8")
    path.write_text(text.replace("FAULT = True", f"FAULT = {is_faulty}"), encoding="utf-8")


@dataclass
class Check:
    """One run of a program, and the facts that it must give.

    `matches` holds a regular expression for a whole fact, and `at_most` a bound for a number.
    `tool` is the tool of compute-sanitizer to run under. `library` is "torch" or "cupy", for a
    program that needs one.
    """

    group: str
    name: str
    source: str
    is_faulty: bool = False
    arguments: list[int] = field(default_factory=list)
    tool: str | None = None
    matches: dict[str, str] = field(default_factory=dict)
    at_most: dict[str, int] = field(default_factory=dict)
    library: str | None = None


@dataclass
class Plan:
    gpu: str
    architecture: str
    checks: list[Check]

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Plan:
        saved = json.loads(path.read_text(encoding="utf-8"))
        return cls(saved["gpu"], saved["architecture"], [Check(**it) for it in saved["checks"]])
