"""Exact figures for kernels, read from the `-Xptxas -v` lines of a build log."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field

from cudalint.gpu.catalogue import Architecture
from cudalint.gpu.mangling import canonical_symbol
from cudalint.reports import Measurement

_Capability = tuple[int, int]

_ENTRY = re.compile(r"Compiling entry function '([^']+)'(?: for 'sm_(\d{1,2})(\d)[a-z]?')?")
_PROPERTIES = re.compile(r"ptxas.*Function properties for ([\w$.]+)")
_FRAME = re.compile(
    r"\b(\d{1,18}) bytes stack frame, (\d{1,18}) bytes spill stores, (\d{1,18}) bytes spill loads"
)
_USED = re.compile(r"Used (\d{1,9}) registers")
# Old releases print a sum: "24+16 bytes smem".
_AMOUNT = re.compile(r"\b(\d{1,18})(?:\+(\d{1,18}))? bytes (smem|lmem|cumulative stack size)")
_MSBUILD_JOB = re.compile(r"\s*(\d+)>")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class PtxasLog:
    """The kernels of one or more builds. One that was given two sets of figures has none."""

    def __init__(self, text: str) -> None:
        self._kernels: dict[str, dict[_Capability, Measurement | None]] = {}
        jobs: dict[str, _Job] = {}
        for line in _COLOUR.sub("", text).splitlines():
            number = _MSBUILD_JOB.match(line)
            job = jobs.setdefault(number[1] if number else "", _Job())
            if finished := job.read(line):
                self._add(*finished)
        figures = sorted((name, sorted(known.items())) for name, known in self._kernels.items())
        self.digest = hashlib.sha256(repr(figures).encode()).hexdigest()

    def __len__(self) -> int:
        """The number of kernels with figures for some architecture."""
        return sum(any(known.values()) for known in self._kernels.values())

    def __repr__(self) -> str:
        return f"PtxasLog({self.digest})"

    def lookup(self, mangled_name: str, arch: Architecture) -> Measurement | None:
        """The figures of the cubin that the driver would load on `arch`, if the log has one."""
        known = self._kernels.get(canonical_symbol(mangled_name), {})
        runnable = [
            built for built in known if (arch.major, 0) <= built <= (arch.major, arch.minor)
        ]
        return known[max(runnable)] if runnable else None

    def _add(self, symbol: str, capability: _Capability, figures: Measurement) -> None:
        known = self._kernels.setdefault(canonical_symbol(symbol), {})
        if known.setdefault(capability, figures) != figures:
            known[capability] = None


@dataclass
class _Job:
    """One stream of lines, which parallel compilers may share.

    The lines with the figures name no kernel. They are believed only while a single kernel,
    or a single function, is waiting for them.
    """

    entry: tuple[str, _Capability] | None = None
    frame: tuple[int, int, int] = (0, 0, 0)
    open_entries: int = 0
    awaiting_frames: list[str] = field(default_factory=list)

    def read(self, line: str) -> tuple[str, _Capability, Measurement] | None:
        if entry := _ENTRY.search(line):
            self.open_entries += 1
            is_clear = self.open_entries == 1 and entry[2] is not None
            self.entry = (entry[1], (int(entry[2]), int(entry[3]))) if is_clear else None
            self.frame = (0, 0, 0)
        elif properties := _PROPERTIES.search(line):
            self.awaiting_frames.append(properties[1])
        elif (frame := _FRAME.search(line)) and self.awaiting_frames:
            if self.entry and self.entry[0] in self.awaiting_frames:
                self.frame = (int(frame[1]), int(frame[2]), int(frame[3]))
                if len(self.awaiting_frames) > 1:
                    self.entry = None
            self.awaiting_frames.pop()
        elif (used := _USED.search(line)) and self.open_entries:
            self.open_entries -= 1
            finished, self.entry = self.entry, None
            if finished and finished[0] not in self.awaiting_frames:
                return *finished, self._measurement(int(used[1]), line)
        return None

    def _measurement(self, registers: int, line: str) -> Measurement:
        amounts = {kind: int(own) + int(extra or 0) for own, extra, kind in _AMOUNT.findall(line)}
        shared_bytes = amounts.pop("smem", 0)
        frame_bytes, store_bytes, load_bytes = self.frame
        stack_bytes = max([frame_bytes, *amounts.values()])
        return Measurement(registers, stack_bytes, shared_bytes, store_bytes, load_bytes)
