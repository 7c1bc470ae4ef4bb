"""Lint a sample of the wider corpus, and hold each error and warning against real/verdicts.tsv.

A seed splits each project's files into two halves. Mend on one; read the other only to measure.
A file with a verdict in the table has been read, and so belongs to the half to mend on.
Further options, such as --warn-limits, are passed to cudalint.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import shutil
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path

from clones import extract, read_table
from measuring import cudalint, errors_and_warnings, share
from projects import CORPUS

SPLIT_SEED = 1
VERDICTS = ("true", "pedantic", "false")
# A project gives the square root of its files times this, so that none drowns the others.
_SAMPLE_FACTOR = 4

Key = tuple[str, str, int, str]  # repository, path, line and rule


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


def measure(
    repo: str, root: Path, files: list[str], verdicts: dict[Key, str], options: list[str]
) -> tuple[Counter, dict]:
    run = cudalint(
        *files, "--isolated", "--gpu=h100-sxm", "--time-limit=120", *options, folder=root
    )
    result = run.json()
    found = {(repo, it["path"], it["line"], it["rule"]): it for it in errors_and_warnings(result)}
    tally = Counter({key: count for key, count in result["summary"].items() if type(count) is int})
    tally.update(verdicts.get(key, "unjudged") for key in found)
    tally.update(
        lines=sum((root / path).read_bytes().count(b"\n") for path in files),
        failed=len(result["failed"]),
        cpu_seconds=run.cpu_seconds,
    )
    print(
        f"{repo}: {len(files)} files, {len(found)} findings, {tally['launches_understood']} of "
        f"{tally['launches']} launches understood, {tally['launches_checked']} checked, "
        f"{run.cpu_seconds:.0f} s, "
        f"{run.peak_megabytes:.0f} MB",
        flush=True,
    )
    for failure in result["failed"]:
        print(f"  failed: {failure['path']}: {failure['reason']}")
    for key in sorted(found.keys() - verdicts.keys()):
        print(f"  appeared: {key[1]}:{key[2]} [{key[3]}] {found[key]['message']}")
    for key in sorted(verdicts.keys() - found.keys()):
        if key[0] == repo and key[1] in files and verdicts[key] == "true":
            print(f"  vanished: {key[1]}:{key[2]} [{key[3]}], which was true")
    return tally, result


def print_total(total: Counter) -> None:
    judged = sum(total[verdict] for verdict in VERDICTS)
    print(f"all: {total['lines']:,} lines, {total['files']} files, {total['failed']} failed")
    print(f"  understood        {share(total['launches_understood'], total['launches'])}")
    print(f"  decided           {share(total['launches_decided'], total['launches'])}")
    print(f"  fully checked     {share(total['launches_checked'], total['launches'])}")
    for verdict in VERDICTS:
        print(f"  {verdict:18}{share(total[verdict], judged)}")
    print(f"  with no verdict   {total['unjudged']}")
    print(f"  limits            {total['limits']}")
    print(f"  CPU time          {total['cpu_seconds']:.0f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--unread", action="store_true", help="lint the held-out half")
    parser.add_argument("--seed", type=int, default=1, help="of the sample within the half")
    parser.add_argument("--new", action="store_true", help="all that no lower seed draws instead")
    parser.add_argument("--only", default="", help="a part of a repository's name")
    parser.add_argument("--save", type=Path, help="write cudalint's JSON here, by repository")
    arguments, options = parser.parse_known_args()
    verdicts = read_verdicts("verdicts-unread.tsv" if arguments.unread else "verdicts.tsv")
    total, results = Counter(), {}
    for project in read_table("projects.tsv"):
        repo = project["repo"]
        if arguments.only in repo:
            root = checkout(project)
            draw = never_drawn if arguments.new else sample
            if files := draw(project, root, arguments.unread, arguments.seed):
                tally, results[repo] = measure(repo, root, files, verdicts, options)
                total += tally
    print_total(total)
    if arguments.save:
        arguments.save.write_text(json.dumps(results), encoding="utf-8")
    return 1 if total["failed"] or total["unjudged"] else 0


if __name__ == "__main__":
    sys.exit(main())
