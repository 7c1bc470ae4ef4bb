"""From CUDA source to a `Program`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from cudalint.frontend import inventory, sites
from cudalint.frontend.damage import Damage
from cudalint.frontend.errors import ParseError
from cudalint.frontend.files import Project
from cudalint.frontend.translation import Translation
from cudalint.frontend.unit import Unit
from cudalint.ir.program import Program
from cudalint.sources.source import Source

__all__ = ["ParseError", "parse", "parsed"]


def parse(source: Source, arch: int) -> Program:
    """Parse with `__CUDA_ARCH__` set to `arch`. clang's tree lives as long as the result."""
    return _parse(source, arch)[0]


@contextmanager
def parsed(source: Source, arch: int) -> Iterator[Program]:
    """Parse, and free clang's tree on leaving. Bodies can be asked for until then."""
    program, translation = _parse(source, arch)
    try:
        yield program
    finally:
        translation.close()


def _parse(source: Source, arch: int) -> tuple[Program, Translation]:
    project = Project(source)
    translation = Translation(project, arch, project.overlays())
    unit = Unit(translation, Damage(translation.errors), lambda kernel: None)
    return inventory.take(unit, sites.find(translation)), translation
