"""cudalint's verdicts on generated programs, against running every thread."""

import math
import re
from collections import defaultdict

import pytest
from brute_force import Run
from generated import SHAPES, Chooser
from seeds import chances

# Brute force cannot reach the sizes at which an index wraps.
OPTIONS = ("--strict", "--select=coverage,sync", "--ignore=index-overflow", "--gpu=t4")


class Truth:
    """What really goes wrong in a program, for some sizes."""

    def __init__(self, program, sizes):
        self.sizes = sizes
        self.run = Run(program.text, sizes)
        self.out, self.tile = self.run.buffers["out"], self.run.buffers["tile"]
        count = math.prod(sizes.values())
        # A launch with no blocks is rejected, which is another rule's matter.
        self.gaps = set(range(count)) - set(self.out.writes) if self.run.phase else set()
        self.overruns = {index for index in self.out.touched if index >= count}
        self.repeats = {index for index, times in self.out.writes.items() if times > 1}
        self.past_tile = {index for index in self.tile.touched if index >= self.tile.size}

    def bears_out(self, message):
        """Check the very element or threads that a message names."""
        for pattern, holds in CLAIMS.items():
            if match := re.search(pattern, message):
                return holds(self, *(int(it.replace(",", "")) for it in match.groups()))
        raise AssertionError(f"no check for this message: {message}")

    def lacks(self, index):
        """An index of an axis is an element, a column or a row."""
        width = self.sizes.get("w")
        return any(index in (divmod(gap, width) if width else [gap]) for gap in self.gaps)

    def races(self, one, slot, other):
        return bool({(slot, one, other), (slot, other, one)} & self.tile.races())

    def has_fault_of(self, rule):
        """Repeats don't count: with one block, a stride of `gridDim.x` is any plain loop."""
        return bool(self.overruns if rule.endswith("-guard") else self.gaps)


N = r"(\d[\d,]*)"
CLAIMS = {
    f"element {N} of `out` (?:is never|gets no)": lambda it, index: it.lacks(index),
    f"{N} of {N} elements of `out` are never .* from {N} on": lambda it, count, end, first: (
        count == end - first and all(map(it.lacks, range(first, end)))
    ),
    f"indices {N} to {N} get no": lambda it, first, last: all(
        map(it.lacks, range(first, last + 1))
    ),
    f"index {N} gets no": Truth.lacks,
    f"never gets to index {N}": Truth.lacks,
    f"element {N} of `out`, which holds {N}": lambda it, index, size: (
        index in it.overruns and size == it.out.size
    ),
    f"a surplus thread .* element {N} of": lambda it, index: index in it.overruns,
    f"`out` at index {N} of {N}": lambda it, index, size: (
        index == size and size in it.sizes.values() and bool(it.overruns)
    ),
    f"index {N} is counted twice": lambda it, index: index in it.repeats,
    rf"`tile\[{N}\]`, past the end": lambda it, index: index in it.past_tile,
    rf"thread {N} \w+ `tile\[{N}\]` .* while thread {N}": Truth.races,
    "barrier": lambda it: it.run.skips_a_barrier,
}


def objections(program, findings):
    """Yield each way in which the findings disagree with what the program does."""
    for finding in findings:
        if "never used: this is right only while" in finding["message"]:
            continue  # it claims no failure
        witness = finding["witness"]
        sizes = dict.fromkeys(program.sizes, 1) | program.fixed | witness
        if not Truth(program, sizes).bears_out(finding["message"]):
            yield f"false: {finding['message']}"
        below = {name: value - 1 for name, value in witness.items() if value > 1}
        if (
            below
            and len(findings) == 1
            and Truth(program, sizes | below).has_fault_of(finding["rule"])
        ):
            yield f"not the smallest: {finding['message']}"
    if program.fixed and not findings:
        truth = Truth(program, program.fixed)
        faults = {
            "gap": program.states_extent and truth.gaps,
            "overrun": truth.out.size and truth.overruns,
            "overrun of the tile": truth.past_tile,
            "race": truth.tile.races(),
        }
        yield from (f"missed: {name}" for name, present in faults.items() if present)


@pytest.mark.parametrize("shape", SHAPES)
def test_findings_are_true_and_faults_are_found(cudalint, write, shape):
    programs = {
        f"{number}.cu": shape(Chooser(chance))
        for number, chance in enumerate(chances(shape.__name__, 30))
    }
    for name, program in programs.items():
        write(name, program.text)
    document = cudalint("--format=json", "--no-cache", *OPTIONS).json
    assert document["failed"] == []
    assert document["summary"]["launches_understood"] == len(programs)
    findings = defaultdict(list)
    for finding in document["findings"]:
        findings[finding["path"]].append(finding)
    assert 0 < len(findings) < len(programs)
    disagreements = [
        f"{name}: {objection}\n{program.text}"
        for name, program in programs.items()
        for objection in objections(program, findings[name])
    ]
    assert not disagreements, "\n".join(disagreements)
