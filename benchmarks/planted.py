"""Plant one-line faults in a copy of the corpus, and print the share that cudalint finds.

A fault is found when the file gets an error or a warning that it did not have before.
Only code outside any doubtful #if is used, and only kernels launched with <<< from a .cu file.
"""

from __future__ import annotations

import argparse
import inspect
import random
import shutil
import sys
import tempfile
from collections import Counter
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from faults import KINDS
from measuring import cudalint, errors_and_warnings, share
from projects import Project, fetch, read
from source_text import Span, launched_kernels

from cudalint.sources.decoding import decode_for_editing

# Anything smaller may be a header, whatever its suffix.
MAX_COPIED_BYTES = 1024 * 1024


class Fault(NamedTuple):
    kind: str
    project: Project
    unit: Path
    span: Span
    replacement: str

    def planted_in(self, text: str) -> str:
        end = self.span.start + len(self.span.text)
        return text[: self.span.start] + self.replacement + text[end:]

    def diff(self) -> str:
        text = read(self.span.path)
        line = text.count("\n", 0, self.span.start)
        before, after = (code.split("\n")[line].strip() for code in (text, self.planted_in(text)))
        path = self.span.path.relative_to(self.project.root)
        return f"{self.kind}: {self.project.name} {path}:{line + 1}\n- {before}\n+ {after}"


def choose(projects: list[Project], per_kind: int, seed: int) -> list[Fault]:
    """Take from the projects in turn, so that the largest does not supply them all."""
    kernels = {project: list(launched_kernels(project)) for project in projects}
    chosen = []
    for kind in KINDS:
        pools = []
        for project in projects:
            faults = {
                span: Fault(
                    kind.__name__.replace("_", "-"), project, kernel.unit, span, replacement
                )
                for kernel in kernels[project]
                for span, replacement in kind(kernel)
                if "\n" not in span.text
            }
            pools.append(random.Random(seed).sample(list(faults.values()), len(faults)))
        chosen += [fault for fault in chain(*zip_longest(*pools)) if fault][:per_kind]
    return chosen


class Workshop:
    """Copies of the projects, in which one fault at a time is planted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unchanged = cache(self._findings)

    def new_rules(self, fault: Fault, *options: str) -> set[str]:
        before = self._unchanged(fault.project, fault.unit, *options)
        path = self._copy(fault.project) / fault.span.path.relative_to(fault.project.root)
        original = path.read_bytes()
        decoded = decode_for_editing(original)
        path.write_bytes(decoded.encode(fault.planted_in(decoded.text)))
        after = self._findings(fault.project, fault.unit, *options)
        path.write_bytes(original)
        return {rule for rule, _, _ in after - before}

    def _findings(self, project: Project, unit: Path, *options: str) -> set[tuple[str, str, int]]:
        name = unit.relative_to(project.root)
        result = cudalint(name, *project.options, *options, folder=self._copy(project)).json()
        for failure in result["failed"]:
            print(f"failed: {failure['path']}: {failure['reason']}", file=sys.stderr)
        return {(f["rule"], f["path"], f["line"]) for f in errors_and_warnings(result)}

    def _copy(self, project: Project) -> Path:
        copy = self._folder / project.folder
        if not copy.exists():
            for path in project.root.rglob("*"):
                if path.is_file() and path.stat().st_size < MAX_COPIED_BYTES:
                    target = copy / path.relative_to(project.root)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, target)
        return copy


def plant(faults: list[Fault], show_misses: bool) -> None:
    planted, by_default, by_strict = Counter(), Counter(), Counter()
    rules: dict[str, Counter] = {fault.kind: Counter() for fault in faults}
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(Path(folder).resolve())
        for fault in faults:
            found = workshop.new_rules(fault)
            strictly = found or workshop.new_rules(fault, "--strict")
            for row in (fault.kind, fault.project.name, "all"):
                planted[row] += 1
                by_default[row] += bool(found)
                by_strict[row] += bool(strictly)
            rules[fault.kind].update(rule if found else f"{rule} (strict)" for rule in strictly)
            if show_misses and not found:
                print(f"{'found only with --strict' if strictly else 'missed'}: {fault.diff()}")
    print(f"{'':22}{'by default':22}{'with --strict':22}by rule")
    for row in (*rules, *sorted({fault.project.name for fault in faults}), "all"):
        shares = (f"{share(count[row], planted[row]):22}" for count in (by_default, by_strict))
        by_rule = ", ".join(f"{rule} {n}" for rule, n in rules.get(row, Counter()).most_common())
        print(f"{row:22}{''.join(shares)}{by_rule}".rstrip())


def main() -> None:
    kinds = {kind.__name__.replace("_", "-"): inspect.getdoc(kind) for kind in KINDS}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n\n".join(f"{name}\n{explanation}" for name, explanation in kinds.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("projects", nargs="*", help="default: all")
    parser.add_argument("--kind", action="append", choices=kinds, metavar="KIND")
    parser.add_argument("--per-kind", type=int, default=13, metavar="N")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="show the faults that are missed")
    parser.add_argument("--list", action="store_true", help="show the faults, and lint nothing")
    arguments = parser.parse_args()
    faults = choose(fetch(arguments.projects), arguments.per_kind, arguments.seed)
    faults = [fault for fault in faults if fault.kind in (arguments.kind or kinds)]
    if arguments.list:
        print("\n".join(fault.diff() for fault in faults))
    else:
        plant(faults, arguments.misses)


if __name__ == "__main__":
    main()
