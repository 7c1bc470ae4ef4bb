"""Hold the estimated stack and shared bytes against ptxas, on the corpus files nvcc compiles.

Compiling takes many minutes, so nvcc's logs are kept in the corpus folder.
Exits with 1 if the low end of any frame is above what ptxas says.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measuring import cudalint, share
from projects import CORPUS, Project, fetch, library_headers, read

from cudalint.gpu.catalogue import find_gpu
from cudalint.gpu.nvcc import NvccError, compile_log, find_nvcc
from cudalint.sources.includes import IncludeFinder
from cudalint.sources.source import Source

# The other projects need PyTorch's headers throughout.
PROJECT_NAMES = ["lightgbm", "deepspeed", "ggml"]
GPU = "a100-40gb"
LOGS = CORPUS / "ptxas-logs"


def compiled_files(project: Project, compile_missing: bool) -> Iterator[tuple[Path, Path]]:
    """Each file that holds a launch and that nvcc compiles, with its log."""
    finder = IncludeFinder()
    for path in project.cuda_files():
        text = read(path)
        if path.suffix != ".cu" or not ("<<<" in text or "__global__" in text):
            continue
        log = LOGS / project.name / path.relative_to(project.root).with_suffix(".log")
        refusal = log.with_suffix(".failed")
        if compile_missing and not log.exists() and not refusal.exists():
            print(f"compiling {path.name}", file=sys.stderr)
            log.parent.mkdir(parents=True, exist_ok=True)
            dirs = (*finder.resolve(str(path), text).dirs, str(library_headers()))
            source = Source(str(path), text, dirs, project.defines)
            try:
                log.write_text(compile_log(source, [find_gpu(GPU).arch]))
            except NvccError as error:
                refusal.write_text(f"{error}\n")
        if log.exists():
            yield path, log


def kernels(project: Project, path: Path, *options: object) -> dict[tuple, dict]:
    report = cudalint("report", path, "--gpu", GPU, *project.options, *options, folder=project.root)
    return {(k["path"], k["line"], k["signature"]): k for k in report.json()["kernels"]}


def compare(project: Project, path: Path, log: Path, tally: Counter) -> None:
    estimates = kernels(project, path)
    for key, exact in kernels(project, path, "--ptxas-log", log).items():
        tally["kernels"] += 1
        if not exact["measured"] or key not in estimates:
            continue
        tally["measured"] += 1
        place = "{}:{} {}".format(*key)
        shared, exact_shared = estimates[key]["static_shared_bytes"], exact["static_shared_bytes"]
        low, exact_stack = estimates[key]["stack_bytes"]["low"], exact["stack_bytes"]["low"]
        tally["shared equal"] += shared == exact_shared
        tally["stack equal"] += low == exact_stack
        if shared != exact_shared:
            print(f"  {place}: {shared} shared bytes, ptxas says {exact_shared}")
        if low is not None and low > exact_stack:
            tally["stack above"] += 1
            print(f"  {place}: at least {low} stack bytes, ptxas says {exact_stack}")


def print_tally(name: str, tally: Counter) -> None:
    print(f"{name}: {tally['files']} files")
    print(f"  instantiations in the logs  {share(tally['measured'], tally['kernels'])}")
    print(f"  static shared bytes equal   {share(tally['shared equal'], tally['measured'])}")
    print(f"  low end of frame equal      {share(tally['stack equal'], tally['measured'])}")
    print(f"  low end of frame above      {tally['stack above']}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=PROJECT_NAMES)
    parser.add_argument("--no-compile", action="store_true", help="use only the logs at hand")
    arguments = parser.parse_args()
    try:
        find_nvcc()
    except NvccError:
        print("skipped: nvcc is not on PATH")
        return 0
    total = Counter()
    for project in fetch(arguments.projects):
        tally = Counter()
        for path, log in compiled_files(project, not arguments.no_compile):
            tally["files"] += 1
            compare(project, path, log, tally)
        print_tally(project.name, tally)
        total += tally
    print_tally("all", total)
    return 1 if total["stack above"] else 0


if __name__ == "__main__":
    sys.exit(main())
