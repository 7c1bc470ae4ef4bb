"""The lines that ptxas and nvlink print under `-v`, read out of a build's whole output."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.gpu.mangling import canonical_symbol
from cudalint.records import NamedTuple
from cudalint.reports import Measurement

Capability = tuple[int, int]
UNNAMED = (0, 0)

_ARCHITECTURE = r"sm_(\d{1,2})(\d)[a-z]?\b"
_ENTRY = re.compile(rf"Compiling entry function '([^']+)'(?: for '{_ARCHITECTURE}')?")
_PROPERTIES = re.compile(r"ptxas.*Function properties for ([\w$.]+)")
_FRAME = re.compile(
    r"\b(\d{1,18}) bytes stack frame, (\d{1,18}) bytes spill stores, (\d{1,18}) bytes spill loads"
)
_USED = re.compile(r"Used (\d{1,9}) registers")
# Old releases print a sum: "24+16 bytes smem".
_AMOUNT = re.compile(r"\b(\d{1,18})(?:\+(\d{1,18}))? bytes (smem|lmem|cumulative stack size)")
_LINKED_ENTRY = re.compile(r"Function properties for '([^']+)'")
_LINKED_USED = re.compile(r"used (\d{1,9}) registers.*?\b(\d{1,18}) stack, (\d{1,18}) bytes smem")
_LINKED_TARGET = re.compile(rf"\(target: {_ARCHITECTURE}")
_MSBUILD_JOB = re.compile(r"\s*(\d+)>")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass
class _Unit:
    """One run of ptxas. Given a whole program, it adds each callee's frame to its kernels."""

    largest_callee_bytes: int = 0
    has_totals: bool = False

    @property
    def may_be_partial(self) -> bool:
        return self.largest_callee_bytes > DEFAULT_STACK_BYTES and not self.has_totals


class Record(NamedTuple):
    """Figures from a `unit` of ptxas, or else from nvlink, which may name no architecture."""

    symbol: str
    capability: Capability
    figures: Measurement
    unit: _Unit | None

    @property
    def key(self) -> tuple[str, Capability]:
        return canonical_symbol(self.symbol), self.capability


def read_records(text: str) -> list[Record]:
    jobs: dict[str, _Job] = {}
    records = []
    # A log that was copied from a web page has no-break spaces.
    for line in _COLOUR.sub("", text).replace("\xa0", " ").splitlines():
        number = _MSBUILD_JOB.match(line)
        job = jobs.setdefault(number[1] if number else "", _Job())
        read = job.read_nvlink if "nvlink info" in line else job.read_ptxas
        if record := read(line):
            records.append(record)
    return records


def architectures_in(text: str) -> set[Capability]:
    return {_capability(*found) for found in re.findall(_ARCHITECTURE, text)}


def _capability(major: str, minor: str) -> Capability:
    return int(major), int(minor)


@dataclass
class _Job:
    """One stream of lines, which parallel compilers may share.

    The lines with the figures name no kernel. They are believed only while a single kernel,
    or a single function, is waiting for them.
    """

    unit: _Unit = field(default_factory=_Unit)
    entry: tuple[str, Capability] | None = None
    frame: tuple[int, int, int] = (0, 0, 0)
    open_entries: int = 0
    awaiting_frames: list[str] = field(default_factory=list)
    linked_entry: str | None = None
    open_linked_entries: int = 0

    def read_ptxas(self, line: str) -> Record | None:
        if entry := _ENTRY.search(line):
            self.open_entries += 1
            is_clear = self.open_entries == 1 and entry[2] is not None
            self.entry = (entry[1], _capability(entry[2], entry[3])) if is_clear else None
            self.frame = (0, 0, 0)
        elif properties := _PROPERTIES.search(line):
            self.awaiting_frames.append(properties[1])
        elif (frame := _FRAME.search(line)) and self.awaiting_frames:
            if self.entry and self.entry[0] in self.awaiting_frames:
                self.frame = (int(frame[1]), int(frame[2]), int(frame[3]))
                if len(self.awaiting_frames) > 1:
                    self.entry = None
            elif not self.open_entries:
                self.unit.largest_callee_bytes = max(self.unit.largest_callee_bytes, int(frame[1]))
            self.awaiting_frames.pop()
        elif (used := _USED.search(line)) and self.open_entries:
            self.open_entries -= 1
            self.unit.has_totals |= "cumulative stack size" in line
            finished, self.entry = self.entry, None
            if finished and finished[0] not in self.awaiting_frames:
                return Record(*finished, self._measurement(int(used[1]), line), self.unit)
        elif "bytes gmem" in line:  # each run's first line
            self.unit = _Unit()
        return None

    def read_nvlink(self, line: str) -> Record | None:
        if entry := _LINKED_ENTRY.search(line):
            self.open_linked_entries += 1
            self.linked_entry = entry[1] if self.open_linked_entries == 1 else None
        elif (used := _LINKED_USED.search(line)) and self.open_linked_entries:
            self.open_linked_entries -= 1
            symbol, self.linked_entry = self.linked_entry, None
            if symbol:
                target = _LINKED_TARGET.search(line)
                figures = Measurement(int(used[1]), int(used[2]), int(used[3]), 0, 0)
                capability = _capability(*target.groups()) if target else UNNAMED
                return Record(symbol, capability, figures, None)
        return None

    def _measurement(self, registers: int, line: str) -> Measurement:
        amounts = {kind: int(own) + int(extra or 0) for own, extra, kind in _AMOUNT.findall(line)}
        shared_bytes = amounts.pop("smem", 0)
        frame_bytes, store_bytes, load_bytes = self.frame
        stack_bytes = max([frame_bytes, *amounts.values()])
        return Measurement(registers, stack_bytes, shared_bytes, store_bytes, load_bytes)
