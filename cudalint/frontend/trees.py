"""Running clang over a source until no repair is worth another parse, and keeping the result.

Many launchers have one caller, such as a backend's main file, and a file's next task is often its
callers or its report. So a worker keeps its last task's trees, and parses a source again only if a
file that it read, or looked for, has changed since.
"""

from __future__ import annotations

import os
from dataclasses import replace

from cudalint.frontend import launch_sites, project_files
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.launch_sites import Site
from cudalint.frontend.lowering import whole_program
from cudalint.frontend.lowering.state import Unit
from cudalint.frontend.project_files import Project
from cudalint.frontend.recovery.damage import Damage
from cudalint.frontend.recovery.repairs import Repairs
from cudalint.records import NamedTuple
from cudalint.sources.source import Source

_MAX_REPARSES = 4
_MANY_ERRORS = 200  # as when a whole library is absent: the last parse would gain nothing


class Tree(NamedTuple):
    """clang's tree of a source, with nothing lowered."""

    translation: Translation
    damage: Damage
    sites: list[Site]
    repairs: Repairs


def read(source: Source, arch: int) -> Tree:
    repairs = Repairs(Project(source))
    for reparses in range(_MAX_REPARSES + 1):
        translation, damage = repairs.edits.translate(arch)
        sites = launch_sites.find(translation)
        is_hopeless = reparses == _MAX_REPARSES - 1 and len(damage.errors) > _MANY_ERRORS
        unit = Unit(translation, damage, sites, lambda _: None)
        if reparses == _MAX_REPARSES or is_hopeless or not repairs.improve(unit):
            break
        translation.close()
    return Tree(translation, damage, sites, repairs)


class KeptTrees:
    def __init__(self) -> None:
        self._trees: dict[tuple[Source, int], tuple[Tree, list[str]]] = {}
        self._last_path = ""

    def keep_only(self, own: tuple[Source, int], callers: list[tuple[Source, int]]) -> None:
        """Free the others, before the next task takes memory of its own."""
        keys, path = {_key(*it) for it in (own, *callers)}, own[0].path
        # Ex) after an edit, a file is checked by itself, and then with the same callers again.
        if path == self._last_path and not callers:
            keys.update(it for it in self._trees if it[0].path != path)
        self._last_path = path
        for key in [it for it in self._trees if it not in keys]:
            self._trees.pop(key)[0].translation.close()

    def read(self, source: Source, arch: int) -> Tree:
        key, unsaved = _key(source, arch), dict(source.unsaved)
        tree, present = self._trees.pop(key, (None, []))
        if tree and not (_is_current(tree, unsaved) and present == _present(tree, unsaved)):
            tree.translation.close()
            tree = None
        tree = tree or read(source, arch)
        self._trees[key] = tree, _present(tree, unsaved)
        return tree


def _key(source: Source, arch: int) -> tuple[Source, int]:
    """An editor's text bears only on the trees that read it."""
    return replace(source, unsaved=()), arch


def _is_current(tree: Tree, unsaved: dict[str, str]) -> bool:
    def text_now(path: str) -> bytes | None:
        if path in unsaved:
            return unsaved[path].encode(errors="replace")
        file = project_files.read(path)
        return file.original if file else None

    project = tree.translation.project
    files = {*project.files.values(), *tree.translation.files} - {project.main}
    return all(it.is_stub or text_now(it.path) == it.original for it in files)


def _present(tree: Tree, unsaved: dict[str, str]) -> list[str]:
    """Return the files that there are where clang looked for one in vain, or only probed."""
    missing = whole_program.missing(tree.translation)
    return [path for path in missing if path in unsaved or os.path.isfile(path)]
