"""Time cudalint beside `nvcc -c`, clang-tidy and cppcheck, and check how it scales.

Figures are CPU seconds, child processes included, unless they say otherwise. cudalint's come from
several runs. A tool that is not on PATH is skipped.
"""

from __future__ import annotations

import argparse
import compileall
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import mean, median_low

from measuring import Run, cudalint, run
from projects import REPOSITORY, fetch, library_headers, read

from cudalint.sources.includes import IncludeFinder

CLEAN = REPOSITORY / "tests/cases/clean"
STD = "-std=c++17"
TIDY_CHECKS = "-*,clang-diagnostic-*,clang-analyzer-*"
KERNEL_NAME = r"__global__ (?:static )?void (?:__launch_bounds__\(.*?\)\s+)?(?!__)(\w+)\("
KERNEL = """
__global__ void scale_{0}(float *data, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= {0};
}}
void run_{0}(float *data, int n) {{ scale_{0}<<<(n + 255) / 256, 256>>>(data, n); }}
"""
LONG_KERNEL = """
__global__ void work(float *v, int n) {{
  __shared__ float tile[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  float sum = tile[t] = v[i];
  __syncthreads();
  {}
  v[i] = sum;
}}
void run(float *v, int blocks) {{ work<<<blocks, 256>>>(v, blocks * 256); }}
"""
STATEMENTS = {
    "updates of one element": "v[i] += {};",
    "planes of a buffer": "v[{} * n + i] = sum;",
    "loads from shared memory": "sum += tile[(t + {}) % 256];",
    "barriers": "__syncthreads(); tile[t] = sum + {}; __syncthreads(); sum += tile[255 - t];",
}


def lint(*arguments: object, folder: Path, cache: bool = False, repeats: int = 3) -> Run:
    runs = [cudalint(*arguments, folder=folder, cache=cache) for _ in range(repeats)]
    if failed := runs[0].json()["failed"]:
        sys.exit(f"cudalint failed on {failed[0]['path']}: {failed[0]['reason']}")
    typical = median_low(each.cpu_seconds for each in runs)
    return next(each for each in runs if each.cpu_seconds == typical)


def toolkit_flags() -> list[str]:
    """What clang needs to parse the real CUDA headers, as nvcc would find them."""
    plan = run(["nvcc", "--dryrun", "-c", "a.cu"], REPOSITORY).stderr
    top = re.search(r"TOP=(.*)", plan)[1]
    folders = [*re.findall(r'(?m)^#\$ SYSTEM_INCLUDES="-isystem" "(.*?)"', plan), library_headers()]
    parsing = ["-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"]
    return [*parsing, f"--cuda-path={top}", *(f"-isystem{folder}" for folder in folders)]


def rival_commands() -> dict[str, tuple[list[str], list[str]]]:
    """The words before and after the file's name, for each other tool."""
    if not shutil.which("nvcc"):
        print("  other tools: skipped, as nvcc and its headers are not on PATH")
        return {}
    commands = {"nvcc -c": (["nvcc", "-c", "-arch=sm_80", "-o", "a.o"], [STD])}
    if shutil.which("clang-tidy"):
        flags = ["--", STD, *toolkit_flags()]
        commands["clang-tidy"] = ["clang-tidy", f"--checks={TIDY_CHECKS}"], flags
    else:
        print("  clang-tidy: skipped, as it is not on PATH")
    if shutil.which("cppcheck"):
        commands["cppcheck"] = ["cppcheck", "--language=c++", "--enable=warning", "-q"], ["-" + STD]
    else:
        print("  cppcheck: skipped, as it is not on PATH")
    return commands


def in_turns(
    files: Sequence[Path], flags: Sequence[str], scratch: Path, seconds: Counter
) -> Iterator[Path]:
    """Add up each other tool's time, and stop after each file for cudalint to have its turn.

    A machine's speed drifts over minutes, and so it does for all alike.
    """
    commands, finder = rival_commands(), IncludeFinder()
    for path in files:
        includes = [f"-I{folder}" for folder in finder.resolve(str(path), read(path)).dirs]
        for tool, (before, after) in commands.items():
            done = run([*before, path, *after, *includes, *flags], scratch)
            seconds[tool] += done.cpu_seconds
            if done.status != 0:
                print(f"  {tool} gave errors on {path.name}, so its time may be too low")
        yield path


def print_ratios(name: str, seconds: float, others: Counter) -> None:
    ratios = [f"{tool} {time:.1f} s ({time / seconds:.1f}×)" for tool, time in others.items()]
    print(f"  {name}: " + "; ".join([f"cudalint {seconds:.2f} s", *ratios]))


def small_files(scratch: Path) -> None:
    files, others, each, at_once = sorted(CLEAN.glob("*.cu")), Counter(), [], []
    for path in in_turns(files, [], scratch, others):
        each.append(lint(path, folder=CLEAN, repeats=1).cpu_seconds)
        at_once.append(lint(".", folder=CLEAN, repeats=1).cpu_seconds)
    print_ratios(f"{len(files)} files, a process each", sum(each), others)
    print_ratios("the folder at once", mean(at_once), others)
    print(f"  the median file: {median_low(each) * 1000:.0f} ms")


def lightgbm(scratch: Path) -> None:
    (project,) = fetch(["lightgbm"])
    files = [path for path in project.cuda_files() if path.suffix == ".cu"]
    headers = [f"-I{library_headers()}"] if shutil.which("nvcc") else []
    others = Counter()
    turns = enumerate(in_turns(files, [*project.options, *headers], scratch, others))
    at_once = [
        lint(*files, *project.options, folder=project.root, repeats=1).cpu_seconds
        for number, _ in turns
        if number % 3 == 0
    ]
    print_ratios(f"{len(files)} files at once", mean(at_once), others)


def cache(scratch: Path) -> None:
    os.environ["CUDALINT_CACHE_DIR"] = str(scratch)
    for project in fetch([]):
        arguments = (project.part, *project.options)
        cold = cudalint(*arguments, folder=project.root, cache=True)
        warm = lint(*arguments, folder=project.root, cache=True)
        print(
            f"  {project.name}: cold {cold.cpu_seconds:.2f} s, warm {warm.cpu_seconds:.2f} s"
            f" ({warm.cpu_seconds / cold.cpu_seconds:.1%}); {sameness(cold, warm)};"
            f" the largest process took {cold.peak_megabytes:.0f} MB"
        )


def scaling(scratch: Path) -> None:
    for name, sizes in (("kernels", [(1, 50), (1, 500)]), ("files", [(30, 1), (300, 1)])):
        seconds = []
        for files, kernels in sizes:
            tree = scratch / f"{files}x{kernels}"
            for number in range(files):
                # Each has a header to be found, so that the search of the tree is timed too.
                (tree / f"part{number}/include").mkdir(parents=True)
                (tree / f"part{number}/include/part.h").write_text("#pragma once\n")
                code = "".join(KERNEL.format(number + index) for index in range(kernels))
                (tree / f"part{number}/part.cu").write_text(f'#include "part.h"\n{code}')
            seconds.append(lint(".", folder=tree).cpu_seconds)
        small, large = seconds
        print(f"  ten times the {name}: {small:.2f} s to {large:.2f} s ({large / small:.1f}×)")


def long_kernel(scratch: Path) -> None:
    """Generated and hand-unrolled kernels have accesses by the hundred."""
    for name, statement in STATEMENTS.items():
        seconds = []
        for count in (100, 1000):
            body = "".join(statement.format(number) + "\n" for number in range(count))
            (scratch / "long.cu").write_text(LONG_KERNEL.format(body))
            seconds.append(lint("long.cu", folder=scratch).cpu_seconds)
        small, large = seconds
        print(f"  ten times the {name}: {small:.2f} s to {large:.2f} s ({large / small:.1f}×)")


def long_file(scratch: Path) -> None:
    """Whole programs, each in a namespace of its own, make one file."""
    programs = [read(path) for path in sorted(CLEAN.glob("*.cu"))]
    includes = sorted({it for text in programs for it in re.findall(r"#include <.*\n", text)})
    for lines in (2_000, 20_000):
        text = "".join(includes)
        for number, program in enumerate(cycle(programs)):
            body = re.sub(r"#include.*", "", program).replace("int main(", "int start(")
            # Kernels of one name share their budgets.
            for kernel in re.findall(KERNEL_NAME, body):
                body = re.sub(rf"\b{kernel}\b", f"{kernel}_{number}", body)
            text += f"namespace part{number} {{\n{body}}}\n"
            text += "".join(f"#undef {it}\n" for it in re.findall(r"#define (\w+)", body))
            if text.count("\n") >= lines:
                break
        (scratch / "long.cu").write_text(text)
        done = lint("long.cu", folder=scratch)
        summary = done.json()["summary"]
        print(
            f"  {lines:,} lines: {done.cpu_seconds:.2f} s, {done.peak_megabytes:.0f} MB;"
            f" {summary['launches_checked']} of {summary['launches']} launches fully checked"
        )


def workers(_: Path) -> None:
    (project,) = fetch(["mmcv"])
    one, two = (lint(project.part, "--jobs", jobs, folder=project.root) for jobs in (1, 2))
    many = cudalint(project.part, "--jobs", 7, folder=project.root)
    print(
        f"  {project.name}, wall clock: one worker {one.wall_seconds:.2f} s, two"
        f" {two.wall_seconds:.2f} s ({one.wall_seconds / two.wall_seconds:.2f}×);"
        f" CPU {one.cpu_seconds:.2f} s and {two.cpu_seconds:.2f} s;"
        f" with 1, 2 and 7, {sameness(one, two, many)}"
    )


def sameness(*runs: Run) -> str:
    return "the same output" if len({each.stdout for each in runs}) == 1 else "DIFFERENT OUTPUT"


def main() -> None:
    every = (small_files, lightgbm, cache, scaling, long_kernel, long_file, workers)
    sections = {section.__name__.replace("_", "-"): section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="repeatable")
    chosen = parser.parse_args().only or sections
    # An installed package has its bytecode; a checkout may not.
    for package in ("cudalint", "rules"):
        compileall.compile_dir(REPOSITORY / package, quiet=2)
    for name in chosen:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            sections[name](Path(scratch).resolve())


if __name__ == "__main__":
    main()
