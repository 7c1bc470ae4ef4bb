"""Lint the corpus, and hold every default error and warning against verdicts.csv.

The verdicts are model-labelled. Exits with 1 if a file fails or a finding has no verdict.
"""

from __future__ import annotations

import argparse
import csv
import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from measuring import cudalint, errors_and_warnings, share
from projects import Project, fetch, read
from source_text import without_comments

from cudalint.sources.python import may_hold_kernels

VERDICTS = Path(__file__).with_name("verdicts.csv")
VERDICT_NAMES = ("true", "pedantic", "false")


class Key(NamedTuple):
    """`path` is relative to the project's folder."""

    project: str
    path: str
    line: int
    rule: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} [{self.rule}]"


def read_verdicts() -> dict[Key, str]:
    verdicts = {}
    with VERDICTS.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file), 2):
            if row["verdict"] not in VERDICT_NAMES or not row["reason"]:
                sys.exit(f"{VERDICTS.name}:{number}: give a verdict and a reason")
            verdicts[Key(row["project"], row["path"], int(row["line"]), row["rule"])] = row[
                "verdict"
            ]
    return verdicts


def measure(project: Project, verdicts: dict[Key, str], options: list[str]) -> Counter:
    run = cudalint(project.part, *project.options, *options, folder=project.root)
    result = run.json()
    cuda = [read(path) for path in project.cuda_files()]
    python = [read(path) for path in project.python_files() if may_hold_kernels(path.read_bytes())]
    tally = Counter(
        lines=sum(text.count("\n") for text in cuda + python),
        chevrons=sum(len(re.findall(r"<<\s*<", without_comments(text))) for text in cuda),
        failed=len(result["failed"]),
        cpu_seconds=run.cpu_seconds,
    )
    tally.update({key: count for key, count in result["summary"].items() if type(count) is int})
    findings = {
        Key(project.name, finding["path"], finding["line"], finding["rule"]): finding["message"]
        for finding in errors_and_warnings(result)
    }
    tally.update(verdicts.get(key, "unjudged") for key in findings)
    print_tally(project.name, tally)
    print(f"  peak memory       {run.peak_megabytes:.0f} MB")
    rules = Counter((finding["rule"], finding["severity"]) for finding in result["findings"])
    for (rule, severity), count in sorted(rules.items()):
        print(f"  {count:5} {severity:7} {rule}")
    for failure in result["failed"]:
        print(f"  failed: {failure['path']}: {failure['reason']}")
    for key in sorted(findings.keys() - verdicts.keys()):
        print(f"  appeared: {key} {findings[key]}")
    for key in sorted(verdicts.keys() - findings.keys()):
        if key.project == project.name:
            print(f"  vanished: {key}, which was {verdicts[key]}")
    return tally


def print_tally(name: str, tally: Counter) -> None:
    print(f"{name}: {tally['lines']:,} lines, {tally['files']} files, {tally['failed']} failed")
    # The text also has launches that are switched off, and one in a macro may stand for many.
    print(f"  launches seen     {tally['launches']:,}; the text has {tally['chevrons']:,} <<<")
    print(f"  understood        {share(tally['launches_understood'], tally['launches'])}")
    print(f"  decided           {share(tally['launches_decided'], tally['launches'])}")
    print(f"  fully checked     {share(tally['launches_checked'], tally['launches'])}")
    wrong = tally["pedantic"] + tally["false"]
    print(f"  true findings     {share(tally['true'], tally['true'] + wrong)}")
    print(f"  wrong findings    {wrong * 10_000 / tally['lines']:.2f} per 10,000 lines")
    print(f"  limits            {tally['limits']}")
    print(f"  with no verdict   {tally['unjudged']}")
    print(f"  CPU time          {tally['cpu_seconds']:.1f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", help="default: all")
    parser.add_argument("--jobs", help="passed to cudalint")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    verdicts = read_verdicts()
    total = Counter()
    for project in fetch(arguments.projects):
        total += measure(project, verdicts, options)
    print_tally("all", total)
    return 1 if total["failed"] or total["unjudged"] else 0


if __name__ == "__main__":
    sys.exit(main())
