"""Hold what cudalint says against a real GPU. Exits with 1 if anything disagrees.

By default it predicts for this computer's GPU and then runs. For a GPU elsewhere, use --predict
here, take this folder and the plan along, and use --run there.
"""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import hardware
import libraries
from plan import FOLDER, Check, Plan

_SHOWN_CHARACTERS = 1500


def predict(gpu_name: str, path: Path) -> bool:
    # Imported here, so that --run works where cudalint is not installed.
    from model_checks import model_checks
    from rule_checks import rule_checks

    from cudalint.gpu.catalogue import GpuError, find_gpu

    try:
        gpu = find_gpu(gpu_name)
    except GpuError as error:
        sys.exit(str(error))
    if gpu.sm_count is None:
        sys.exit(f"the replay needs a GPU of the catalogue, and {gpu.name} is none")
    checks, problems = rule_checks(gpu.name)
    checks += model_checks(gpu)
    Plan(gpu.name, gpu.arch.name, checks).save(path)
    for problem in problems:
        print(f"DISAGREES  {problem}")
    print(f"{len(checks)} checks for {gpu.name} are in {path}")
    return not problems


def run(plan: Plan, only: str) -> bool:
    checks = [check for check in plan.checks if re.search(only, f"{check.source} {check.name}")]
    if shutil.which("compute-sanitizer") is None:
        print(f"left out without compute-sanitizer: {sum(bool(it.tool) for it in checks)} checks")
        checks = [check for check in checks if not check.tool]
    for library, count in Counter(it.library for it in checks if it.library).items():
        if not libraries.is_installed(library):
            print(f"left out without {library}: {count} checks")
            checks = [check for check in checks if check.library != library]
    total, agreed = Counter(check.group for check in checks), Counter()
    with tempfile.TemporaryDirectory() as folder:
        programs = hardware.Programs(checks, plan.architecture, Path(folder))
        for check in checks:
            differences = list(_differences(check, programs.facts(check)))
            agreed[check.group] += not differences
            verdict = "DISAGREES" if differences else "ok"
            print(f"{verdict:9}  {check.group}: {check.name}", *differences, sep="\n    ")
    print(f"\n{hardware.card()}, CUDA {hardware.cuda_version()}; predicted for {plan.gpu}")
    for group, count in total.items():
        print(f"  {group:32}{agreed[group]:3} of {count}")
    return agreed == total


def _differences(check: Check, facts: dict[str, str]) -> Iterator[str]:
    for name, pattern in check.matches.items():
        if name not in facts or not re.fullmatch(pattern, facts[name], re.DOTALL):
            yield f"{name}: expected {pattern}, saw {facts.get(name, 'none')[:_SHOWN_CHARACTERS]}"
    for name, most in check.at_most.items():
        if name not in facts or int(facts[name]) > most:
            yield f"{name}: expected at most {most}, saw {facts.get(name, 'none')}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="replay", description=__doc__)
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--predict", metavar="GPU", help="only lint, and write the plan")
    stage.add_argument("--run", action="store_true", help="only build and run the plan")
    parser.add_argument("--plan", type=Path, default=FOLDER.parents[1] / "build/replay.json")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the checks that match")
    arguments = parser.parse_args()
    if arguments.predict:
        return 0 if predict(arguments.predict, arguments.plan) else 1
    if hardware.card() is None:
        print("skipped: nvidia-smi finds no GPU")
        return 0
    if shutil.which("nvcc") is None:
        print("skipped: nvcc is not on PATH")
        return 0
    is_predicted = arguments.run or predict("native", arguments.plan)
    if not arguments.plan.exists():
        sys.exit(f"there is no plan at {arguments.plan}; --predict writes one")
    return 0 if run(Plan.load(arguments.plan), arguments.only) and is_predicted else 1


if __name__ == "__main__":
    sys.exit(main())
