"""The checks of the rules: lint each case with and without its fault, and plan runs from that."""

from __future__ import annotations

import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from claims import claim_of, trigger_of
from linting import cudalint, has_nvcc
from plan import FOLDER, Check, write_python_case

_PASSES = {"exit": "0"}


class Disagreement(Exception):
    """cudalint does not say of a case what the case was written to show."""


def rule_checks(gpu: str) -> tuple[list[Check], list[str]]:
    """Return the checks, and a line for each case that gives none."""
    checks, problems = [], []
    for options, cases in _cases_by_options(gpu).items():
        faulty, corrected = (_findings(gpu, cases, it, *options) for it in (True, False))
        for case in cases:
            try:
                finding = _only_finding(case, faulty[case.name], corrected[case.name])
                checks += list(_checks(case, finding))
            except Disagreement as reason:
                problems.append(f"{case.stem}: {reason}")
    return checks, problems


def _cases_by_options(gpu: str) -> dict[tuple[str, ...], list[Path]]:
    groups = defaultdict(list)
    for case in sorted([*FOLDER.glob("cases/*.cu"), *FOLDER.glob("cases/*.py")]):
        options, gpus = _header(case, "options"), _header(case, "only for")
        if gpus and gpu not in gpus:
            print(f"left out on {gpu}: {case.stem}", file=sys.stderr)
        elif "--nvcc" in options and not has_nvcc():
            print(f"left out without nvcc: {case.stem}", file=sys.stderr)
        else:
            groups[options].append(case)
    return groups


def _header(case: Path, key: str) -> tuple[str, ...]:
    found = re.search(rf"^(?://|#) {key}: (.*)", case.read_text(encoding="utf-8"), re.MULTILINE)
    return tuple(found[1].split()) if found else ()


def _findings(gpu: str, cases: list[Path], is_faulty: bool, *options: str) -> dict[str, list[dict]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(_to_lint(case, is_faulty, Path(folder))) for case in cases]
        findings = cudalint("check", gpu, *options, f"-DFAULT={is_faulty:d}", *paths)["findings"]
    by_file = defaultdict(list)
    for finding in findings:
        if finding["severity"] != "note":
            by_file[Path(finding["path"]).name].append(finding)
    return by_file


def _to_lint(case: Path, is_faulty: bool, folder: Path) -> Path:
    if case.suffix != ".py":
        return case
    write_python_case(case, is_faulty, folder / case.name)
    return folder / case.name


def _only_finding(case: Path, faulty: list[dict], corrected: list[dict]) -> dict:
    if corrected:
        raise Disagreement(f"the corrected program gets: {corrected[0]['message']}")
    rules = [finding["rule"] for finding in faulty]
    if rules != [case.name.partition(".")[0]]:
        raise Disagreement(f"the faulty program gets {', '.join(rules) or 'no finding'}")
    return faulty[0]


def _checks(case: Path, finding: dict) -> Iterator[Check]:
    claim, witness = claim_of(finding["message"]), finding["witness"]
    if claim is None:
        raise Disagreement(f"claims.py has no phrase of: {finding['message']}")
    inputs = re.findall(r"(\w+) = atoi\(argv", case.read_text(encoding="utf-8"))
    if sorted(inputs) != sorted(witness):
        raise Disagreement(f"the inputs are {inputs}, and the witness is {witness}")
    source, library = f"cases/{case.name}", next(iter(_header(case, "needs")), None)

    def check(group: str, is_faulty: bool, values: dict[str, int], facts: dict[str, str]) -> Check:
        name = " ".join([case.stem, *(f"{it}={values[it]}" for it in inputs)])
        arguments = [values[it] for it in inputs]
        return Check(group, name, source, is_faulty, arguments, claim.tool, facts, library=library)

    yield check("faulty program fails as said", True, witness, {"exit": "1", **claim.facts})
    yield check("corrected program passes", False, witness, {**_PASSES, "ptxas": ""})
    if claim.has_exact_trigger and (trigger := trigger_of(finding["message"], witness)):
        name, passing = trigger
        yield check("passes outside the trigger", True, witness | {name: passing}, _PASSES)
        yield check("fails just inside it", True, witness | {name: passing + 1}, {"exit": "[^0].*"})
