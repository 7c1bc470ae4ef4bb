"""The tally of a file's launches, and the list of what was not checked."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.part import Part
from cudalint.analysis.unchecked import Open, left_open, unseen_wrapper, why_not_reached
from cudalint.diagnostics.context import locate
from cudalint.findings import Location
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.reports import QUESTIONS, LaunchStatus, Unchecked

_Site = tuple[Location, str]  # and the kernel's name


class Tally(NamedTuple):
    """`launched` holds the kernels that have a launch in this file."""

    launches: tuple[LaunchStatus, ...]
    unchecked: tuple[Unchecked, ...]
    launched: tuple[Location, ...]


def of_launches(part: Part) -> tuple[tuple[LaunchStatus, ...], tuple[Unchecked, ...]]:
    """A site counts for as little as the least of its instantiations and calls."""
    file = part.whole
    written = dict.fromkeys(site.span for site in file.program.launch_sites)
    resolved = {it.event.at.span for it in (*file.launches, *part.from_kernels) if it.kernel}
    sites: dict[_Site, list[list[Open]]] = {}
    for launch in part.launches:
        event, own = launch.event, launch.event.at.span
        # A wrapper is counted where it is given a kernel.
        if launch.kernel or not (own in resolved or event.is_wrapper):
            span = _as_written(own, written) if event.site == own else event.site
            runs = sites.setdefault((locate(span), event.kernel_name), [])
            runs.append(list(left_open(file, launch)))
    statuses = tuple(_status(site, runs) for site, runs in sites.items())
    return statuses, tuple(it for site, runs in sites.items() for it in _entries(site, runs))


def of_the_rest(file: FileAnalysis, from_kernels: list[Launch]) -> Tally:
    """Tell of the launches that no run makes, the kernels with none, and what was not read."""
    launches = [*file.launches, *from_kernels]
    written = {site.span: site.kernel_name for site in file.program.launch_sites}
    followed = {each.event.at.span for each in launches}
    reached = {_as_written(span, written) for span in followed}
    missed = {
        (locate(span), name): why_not_reached(file, span)
        for span, name in written.items()
        if span not in reached
    }
    launched = dict.fromkeys(each.kernel.span for each in launches if each.kernel)
    for span, handover in file.handovers.items():
        launched[handover.kernel.span] = None
        if span not in followed:
            missed[locate(span), handover.kernel.name] = unseen_wrapper(handover)
    statuses = [
        LaunchStatus(name, at, False, False, it.reason) for (at, name), it in missed.items()
    ]
    unchecked = [_unreached(at, name, obstacle) for (at, name), obstacle in missed.items()]
    for span, name in dict.fromkeys(each.origin for each in file.program.kernels):
        if span not in launched:
            unchecked.append(_unreached(locate(span), name, _no_launch(name)))
    unchecked += [_unreached(locate(span), None, why) for span, why in file.program.unread]
    return Tally(tuple(statuses), tuple(unchecked), tuple(map(locate, launched)))


def _as_written(launch: Span, written: Collection[Span]) -> Span:
    """A launch whose kernel is a macro's argument starts later than the macro's use."""
    return launch if launch in written else next(filter(launch.overlaps, written), launch)


def _status(site: _Site, runs: list[list[Open]]) -> LaunchStatus:
    is_understood = any(all(each.is_understood for each in run) for run in runs)
    undecided = [each.obstacle.reason for run in runs for each in run if not each.is_decided]
    return LaunchStatus(site[1], site[0], is_understood, not undecided, next(iter(undecided), None))


def _entries(site: _Site, runs: list[list[Open]]) -> Iterator[Unchecked]:
    by_cause: dict[str, list[Open]] = {}
    for run in runs:
        for each in run:
            by_cause.setdefault(each.obstacle.cause, []).append(each)
    for opens in by_cause.values():
        questions = tuple(it for it in QUESTIONS if any(it in each.questions for each in opens))
        yield Unchecked(*site, questions, *opens[0].obstacle)


def _unreached(location: Location, kernel: str | None, obstacle: Obstacle) -> Unchecked:
    return Unchecked(location, kernel, QUESTIONS, *obstacle, is_unreached=True)


def _no_launch(name: str) -> Obstacle:
    return Obstacle(
        "a kernel has no launch in sight",
        f"no launch of `{name}` is in sight",
        "Lint it together with a file that launches it with <<<...>>> or cudaLaunchKernel.",
    )
