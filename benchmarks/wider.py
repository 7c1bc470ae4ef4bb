"""Lint a sample of the wider corpus, and hold each error and warning against real/verdicts.tsv.

Further options, such as --warn-limits, are passed to cudalint.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from measuring import cudalint, errors_and_warnings, share
from samples import (
    VERDICTS,
    Key,
    at_other_revisions,
    at_pinned_commits,
    read_verdicts,
    rewritten_files,
)


def measure(
    repo: str, root: Path, files: list[str], verdicts: dict[Key, str], options: list[str]
) -> tuple[Counter, dict]:
    run = cudalint(*files, "--isolated", "--gpu=h100-sxm", *options, folder=root)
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
    return tally, result


def print_vanished(verdicts: dict[Key, str], runs: list[tuple[str, list[str], dict]]) -> None:
    """A file may be linted at several commits, of which only one has the fault."""
    linted = {(repo, path) for repo, files, _ in runs for path in files}
    found = {
        (repo, it["path"], it["line"], it["rule"])
        for repo, _, result in runs
        for it in errors_and_warnings(result)
    }
    for repo, path, line, rule in sorted(verdicts.keys() - found):
        if (repo, path) in linted and verdicts[repo, path, line, rule] == "true":
            print(f"vanished from {repo}: {path}:{line} [{rule}], which was true")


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
    parser.add_argument("--revisions", type=int, metavar="SET", help="other commits instead")
    parser.add_argument(
        "--rewritten", type=int, nargs="?", const=1, metavar="SET", help="new code in the histories"
    )
    parser.add_argument("--only", default="", help="a part of a repository's name")
    parser.add_argument("--save", type=Path, help="write cudalint's JSON here, by checkout")
    arguments, options = parser.parse_known_args()
    verdicts = read_verdicts("verdicts-unread.tsv" if arguments.unread else "verdicts.tsv")
    # A row in verdicts.tsv would move its file into the first sample, and change the others.
    verdicts |= {} if arguments.unread else read_verdicts("verdicts-rest.tsv")
    total, results, runs = Counter(), {}, []
    if arguments.rewritten:
        verdicts = read_verdicts(f"verdicts-rewritten-{arguments.rewritten}.tsv")
        draws = rewritten_files(arguments.rewritten, arguments.only)
    elif arguments.revisions:
        draws = at_other_revisions(arguments.unread, arguments.revisions, arguments.only)
    else:
        draws = at_pinned_commits(arguments.unread, arguments.seed, arguments.new, arguments.only)
    for repo, root, files in draws:
        if files:
            tally, results[root.name] = measure(repo, root, files, verdicts, options)
            total += tally
            runs.append((repo, files, results[root.name]))
    print_vanished(verdicts, runs)
    print_total(total)
    if arguments.save:
        arguments.save.write_text(json.dumps(results), encoding="utf-8")
    return 1 if total["failed"] or total["unjudged"] else 0


if __name__ == "__main__":
    sys.exit(main())
