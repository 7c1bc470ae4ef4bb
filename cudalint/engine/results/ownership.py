"""Which kernel a finding is about. A kernel, with all its instantiations, is known by its place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

from cudalint.engine.results.repeats import merge_repeats
from cudalint.findings import Finding, Location
from cudalint.reports import KernelReport


class Owners:
    def __init__(self, kernels: Iterable[KernelReport]) -> None:
        self._bodies: dict[str, dict[Location, Location]] = {}
        self._launched: dict[Location, set[Location]] = {}
        for kernel in kernels:
            body = kernel.body or kernel.location
            whole = kernel.location._replace(end_line=body.end_line, end_column=body.end_column)
            self._bodies.setdefault(whole.path, {})[whole] = kernel.location
            for launch in kernel.launches:
                self._launched.setdefault(launch.location, set()).add(kernel.location)

    def of(self, finding: Finding) -> set[Location]:
        """Return the kernel that it lies in, or else those that it leads to or is launched with."""
        if own := self._around(finding.location):
            return own
        launched = {it for site in finding.launches for it in self._launched.get(site, ())}
        return launched.union(*(self._around(note.location) for note in finding.related))

    def by_kernel(self, findings: Iterable[Finding]) -> dict[Location, tuple[Finding, ...]]:
        """A note that stands for several places is divided among their kernels."""
        grouped: dict[Location, list[Finding]] = {}
        for finding in _unmerged(findings):
            for kernel in sorted(self.of(finding)):
                grouped.setdefault(kernel, []).append(finding)
        return {kernel: merge_repeats(own) for kernel, own in grouped.items()}

    def belonging_to(
        self, findings: Iterable[Finding], kernels: Set[Location]
    ) -> tuple[Finding, ...]:
        return merge_repeats(it for it in _unmerged(findings) if self.of(it) & kernels)

    def _around(self, place: Location) -> set[Location]:
        bodies = self._bodies.get(place.path, {})
        return {kernel for body, kernel in bodies.items() if body.holds(place)}


def _unmerged(findings: Iterable[Finding]) -> Iterator[Finding]:
    for finding in findings:
        others = {launch for it in finding.repeats for launch in it.launches}
        own = tuple(it for it in finding.launches if it not in others or it in finding.route)
        yield replace(finding, launches=own, repeats=())
        yield from finding.repeats
