"""cudalint's verdicts on generated programs, against running every thread."""

import math
import re
from collections import defaultdict

import pytest
from brute_force import Run
from generated import SHAPES, Chooser, Program
from seeds import chances

# Brute force cannot reach the sizes at which an index wraps.
OPTIONS = ("--strict", "--select=coverage,sync", "--ignore=index-overflow", "--gpu=t4")
MOST_ELEMENTS = 100_000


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

    def passes_the_end_at(self, index):
        is_an_axis_end = len(self.sizes) > 1 and index in self.sizes.values()
        return index in self.overruns or (is_an_axis_end and bool(self.overruns))

    def races(self, one, slot, other):
        return bool({(slot, one, other), (slot, other, one)} & self.tile.races())

    def fails_as(self, finding):
        if re.search("counted twice|all write the same", finding["message"]):
            return bool(self.repeats)
        return bool(self.overruns if finding["rule"].endswith("-guard") else self.gaps)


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
    f"a surplus thread .* element {N} of": Truth.passes_the_end_at,
    f"`out` at index {N} of {N}": lambda it, index, size: (
        index == size and size in it.sizes.values() and bool(it.overruns)
    ),
    f"index {N} is counted twice": lambda it, index: index in it.repeats,
    rf"`tile\[{N}\]`, outside the array": lambda it, index: index in it.past_tile,
    rf"thread {N} \w+ `tile\[{N}\]` .* while thread {N}": Truth.races,
    f"its {N} blocks along that axis all write": lambda it, blocks: (
        min(it.out.writes.values()) >= blocks
    ),
    "its dimension is capped": lambda it: bool(it.gaps),
    "barrier": lambda it: it.run.skips_a_barrier,
}


def objections(program, findings):
    """Yield each way in which the findings disagree with what the program does."""
    for finding in findings:
        if "never used: this is right only while" in finding["message"]:
            continue  # it claims no failure
        message, witness = finding["message"], finding["witness"]
        if math.prod(witness.values()) > MOST_ELEMENTS:
            yield f"too large to run: {message}"
            continue
        # A witness leaves out the other axis's size. One element or one block of it must do.
        choices = (dict.fromkeys(program.sizes, it) | program.fixed | witness for it in (1, 8))
        sizes = next((it for it in choices if Truth(program, it).bears_out(message)), None)
        below = {name: value - 1 for name, value in witness.items() if value > 1}
        if sizes is None:
            yield f"false: {message}"
        elif below and len(findings) == 1 and Truth(program, sizes | below).fails_as(finding):
            yield f"not the smallest: {message}"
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


ROUNDED_DOWN = """\
__global__ void kernel(float *out, int n) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}
void host(float *out, int n) {
    dim3 grid = n / 32;
    dim3 block = 32;
    kernel<<<grid, block>>>(out, n);
}
"""


@pytest.mark.parametrize(
    ("n", "element", "expected"),
    [(33, 32, []), (33, 31, ["false"]), (32, 32, ["false"]), (34, 32, ["not the smallest"])],
)
def test_the_referee_objects_to_a_wrong_finding(n, element, expected):
    message = f"element {element} of `out` is never written"
    finding = {"rule": "truncated-grid", "message": message, "witness": {"n": n}}
    raised = objections(Program(ROUNDED_DOWN, ("n",)), [finding])
    assert [it.partition(":")[0] for it in raised] == expected
