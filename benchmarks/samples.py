"""Which files of the wider corpus are linted, and the verdicts on their findings.

A seed splits each project's files into two halves. Mend on one; read the other only to measure.
A file with a verdict in the table has been read, and so belongs to the half to mend on.
"""

from __future__ import annotations

import math
import re
import shutil
import sys
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from clones import extract, read_table
from projects import CORPUS, fetch

SPLIT_SEED = 1
VERDICTS = ("true", "pedantic", "false")
# A project gives the square root of its files times this, so that none drowns the others.
_SAMPLE_FACTOR = 4

Key = tuple[str, str, int, str]  # repository, path, line and rule
Draw = tuple[str, Path, list[str]]  # repository, checkout and files


def read_verdicts(table: str) -> dict[Key, str]:
    verdicts = {}
    for number, row in enumerate(read_table(table), 2):
        if row["verdict"] not in VERDICTS or not row["reason"]:
            sys.exit(f"{table}:{number}: give one of {', '.join(VERDICTS)}, and a reason")
        verdicts[row["repo"], row["path"], int(row["line"]), row["rule"]] = row["verdict"]
    return verdicts


def checkout(project: dict[str, str]) -> Path:
    root = CORPUS / "wider" / f"{project['repo'].replace('/', '+')}@{project['commit'][:12]}"
    if not root.is_dir():
        staged = root.with_name(f"{root.name}.partial")
        shutil.rmtree(staged, ignore_errors=True)
        extract(project["repo"], project["commit"], ["."], staged)
        staged.rename(root)
    return root


def lot(*words: object) -> int:
    return int.from_bytes(sha256(" ".join(map(str, words)).encode()).digest(), "big")


def sample(
    project: dict[str, str], root: Path, is_unread: bool, seed: int, factor: float = _SAMPLE_FACTOR
) -> list[str]:
    repo = project["repo"]
    judged = {path for own, path, _, _ in read_verdicts("verdicts.tsv") if own == repo}
    files = [it.relative_to(root).as_posix() for it in (root / project["folder"]).rglob("*.cu")]
    # A finding in a header comes of the files beside it.
    folders = {Path(path).parent for path in judged if not path.endswith(".cu")}
    read = {it for it in files if it in judged or (Path(it).parent in folders and _is_main(it))}
    half = [it for it in files if it not in read and lot(SPLIT_SEED, repo, it) % 2 == is_unread]
    drawn = sorted(half, key=lambda path: lot("sample", seed, repo, path))
    count = round(min(factor * max(len(half), 1) ** 0.5, len(half)))
    return sorted({*drawn[:count], *(() if is_unread else read)})


def never_drawn(project: dict[str, str], root: Path, is_unread: bool, seed: int) -> list[str]:
    """Return all files of a half that no seed below this one draws, nor a port of them."""
    earlier = [path for it in range(1, seed) for path in sample(project, root, is_unread, it)]
    seen = {_program(path) for path in (*earlier, *sample(project, root, False, 1))}
    half = sample(project, root, is_unread, seed, factor=math.inf)
    return sorted({_program(it): it for it in half if _program(it) not in seen}.values())


def _program(path: str) -> str:
    """Ex) `sort-cuda/main.cu` and `sort-hip/main.cu` are one program."""
    return re.sub(r"-(?:cuda|hip)/", "/", path)


def _is_main(path: str) -> bool:
    return Path(path).stem == "main"


def at_pinned_commits(is_unread: bool, seed: int, is_new: bool, only: str) -> Iterator[Draw]:
    for project in read_table("projects.tsv"):
        if only in project["repo"]:
            root = checkout(project)
            draw = never_drawn if is_new else sample
            yield project["repo"], root, draw(project, root, is_unread, seed)


def at_other_revisions(is_unread: bool, number: int, only: str) -> Iterator[Draw]:
    """Yield one half of the files whose names no pinned commit, fix or earlier revision has."""
    folders = [checkout(it) / it["folder"] for it in read_table("projects.tsv")]
    folders += [it.root for it in fetch([])]
    seen = {_name(path) for folder in folders for path in folder.rglob("*.cu")}
    fixes = [*read_table("fixes.tsv"), *read_table("fixes-unread.tsv")]
    seen |= {_name(Path(path)) for fix in fixes for path in fix["file"].split()}
    for project in read_table("revisions.tsv"):
        repo, root = project["repo"], checkout(project)
        paths = sorted((root / project["folder"]).rglob("*.cu"), reverse=True)
        new = {name: it for it in paths if (name := _name(it)) not in seen}
        seen |= new.keys()
        half = [it for name, it in new.items() if lot(SPLIT_SEED, repo, name) % 2 == is_unread]
        if only in repo and int(project["set"]) == number:
            yield repo, root, sorted(it.relative_to(root).as_posix() for it in half)


def rewritten_files(number: int, only: str) -> Iterator[Draw]:
    """Yield files of the projects' histories with many lines that no other sample has."""
    chosen = (it for it in read_table("rewritten.tsv") if int(it["set"]) == number)
    for (repo, commit), rows in groupby(chosen, itemgetter("repo", "commit")):
        if only in repo:
            yield repo, checkout({"repo": repo, "commit": commit}), [it["path"] for it in rows]


def _name(path: Path) -> str:
    """What a file keeps when it is moved. A program with several ports goes by its folder too."""
    program = re.search(r"([^/]+)-(?:cuda|hip)/", path.as_posix())
    return f"{program[1]}/{path.name}" if program else path.name
