"""What a rule gets: one file on one GPU, and the means to word a finding."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.verdicts import Outcome, Verdict
from cudalint.findings import Alias, Finding, Fix, Location, Related, Severity
from cudalint.ir.spans import Span
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Event, LaunchEvent
from cudalint.symbolic.solve.triggers import Above
from cudalint.symbolic.terms.build import negate
from cudalint.symbolic.terms.term import subterms

_MAX_CALLERS_SHOWN = 3
_MAX_INPUTS_SHOWN = 4
_MAX_CHECKS_SHOWN = 2


def locate(span: Span) -> Location:
    return Location(span.file.path, *span.file.position(span.start), *span.file.position(span.end))


@dataclass(frozen=True)
class Context(Target):
    rule: str = ""
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def finding(
        self,
        span: Span,
        level: Verdict | Outcome | Severity,
        message: str,
        help: str,
        witness: Mapping[str, int] | None = None,
        related: Iterable[Related] = (),
        fix: Fix | None = None,
    ) -> Finding:
        """Make a finding. With a witness, the message is led in by "with n = 1,000, "."""
        values = dict(witness or {})
        if isinstance(level, Verdict):
            values, message = level.values() | values, message + _trigger(level)
        severity = level if isinstance(level, Severity) else level.level.severity
        is_limit = not isinstance(level, Severity) and level.level.is_limit
        location = locate(span)
        others = {each.location: each for each in related if each.location[:3] != location[:3]}
        message = lead_in(values) + message
        gpus, places = (self.gpu.name,), tuple(others.values())
        finding = Finding(
            self.rule, severity, location, message, help, gpus, values, places, fix, is_limit
        )
        question = level.question if isinstance(level, Verdict) else ""
        return replace(finding, assumption=_assumption(level), question=question)

    def fault(
        self,
        launch: Launch,
        span: Span,
        level: Verdict | Outcome,
        message: str,
        help: str,
        related: Iterable[Related] = (),
        fix: Fix | None = None,
        stands_for: Iterable[Span] = (),
    ) -> Finding:
        """Make a finding about one launch, which is among its related places.

        A comment or a baseline for one of the places that it `stands_for` excuses it too.
        """
        places = [*related, *launched_at(launch)]
        finding = self.finding(span, level, message, help, None, places, fix)
        aliases = tuple(Alias(self.rule, locate(each)) for each in dict.fromkeys(stands_for))
        route, figures = _route_to(launch.event), _figures(launch, places)
        return replace(finding, launches=route[:1], aliases=aliases, route=route, figures=figures)

    def host_fault(
        self,
        event: Event,
        level: Verdict | Outcome,
        message: str,
        help: str,
        related: Iterable[Related] = (),
        fix: Fix | None = None,
    ) -> Finding:
        """Make a finding about something that the host does, on one way of getting there."""
        places = [*related, *called_from(event)]
        finding = self.finding(event.at.span, level, message, help, None, places, fix)
        return replace(finding, route=_route_to(event), figures=finding.message)

    def kernel_faults(
        self,
        launches: Iterable[Launch],
        span: Span,
        level: Outcome,
        message: str,
        help: str,
        related: Sequence[Related] = (),
    ) -> list[Finding]:
        """Make a finding for each launch of a faulty kernel, or just one if none is in sight."""
        faults = [self.fault(launch, span, level, message, help, related) for launch in launches]
        return faults or [self.finding(span, level, message, help, None, related)]


def _assumption(level: Verdict | Outcome | Severity) -> str:
    """Name the sizes that a fault takes, if ordinary inputs do not reach it."""
    if isinstance(level, Severity) or not level.level.is_beyond_ordinary:
        return ""
    names = sorted(it.name for it in level.sizes) if isinstance(level, Verdict) else []
    return ", ".join(names) or "no size"


def _route_to(event: Event) -> tuple[Location, ...]:
    """What lies between the call that hands a kernel to a wrapper and the launch is left out."""
    site = event.site if isinstance(event, LaunchEvent) else event.at.span
    callers = list(takewhile(lambda call: call != site, event.at.callers))
    return tuple(map(locate, (site, *reversed(callers))))


def _figures(launch: Launch, related: list[Related]) -> str:
    """Inputs go without their names, and a buffer counts only if the finding points at it."""
    shown = {note.location for note in related}
    sizes = [*launch.grid, *launch.block, launch.event.shared_bytes]
    sizes += [it for it in launch.arguments if isinstance(it.type, IntType)]
    sizes += [it.size for it in launch.buffers if it.size and it.span and locate(it.span) in shown]
    outlines = [sorted(str(part.value or part.op) for part in subterms([it])) for it in sizes]
    return f"{launch.kernel and launch.kernel.signature} {outlines}"


def _trigger(verdict: Verdict) -> str:
    trigger = verdict.trigger
    if trigger is None:
        return ""
    if isinstance(trigger, Above):
        what = f"above {trigger.most:,}"
    elif trigger.is_above_unit:
        what = f"above {trigger.unit:,} and not a multiple of it"
    else:
        what = f"not a multiple of {trigger.unit:,}"
    return f"; this happens whenever {_brief(trigger.size.name)} is {what}"


def _brief(name: str) -> str:
    """Ex) `plan(columns, rows, tile_width, tile_height).blocks.x` is `plan(...).blocks.x`."""
    return re.sub(r"\((.{25,})\)", "(...)", name) if name.count("(") == 1 else name


def lead_in(values: dict[str, int]) -> str:
    if not values:
        return ""
    # Beside the sizes that the command line gives, their number says nothing.
    values = {name: it for name, it in values.items() if name != "argc"} or values
    largest = sorted(values, key=lambda name: -values[name])[:_MAX_INPUTS_SHOWN]
    parts = [f"{_brief(name)} = {value:,}" for name, value in values.items() if name in largest]
    listed = parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
    return f"with {listed}, "


def note(span: Span, message: str) -> Related:
    return Related(locate(span), message)


def called_from(event: Event) -> list[Related]:
    return [note(span, "called from here") for span in event.at.callers[::-1][:_MAX_CALLERS_SHOWN]]


def launched_at(launch: Launch) -> list[Related]:
    """Return the launch, the wrapper that it goes through, and the calls that lead to it."""
    event = launch.event
    places = [note(event.site, f"launched here{_instantiation(launch)}")]
    if event.site != event.at.span:
        places.append(note(event.at.span, "through this launch"))
    return places + [each for each in called_from(event) if each.location != places[0].location]


def _instantiation(launch: Launch) -> str:
    """Ex) of `scale<scalar_t>` in a dispatch, only `scale<double>` may fail."""
    kernel, others = launch.kernel, launch.entry.launches
    is_one_of_several = any(it.site == launch.site and it.kernel is not kernel for it in others)
    return f", as `{kernel.signature}`" if kernel and is_one_of_several else ""


def kernel_of(launch: Launch) -> list[Related]:
    """Return what a finding at a launch refers to: the calls that lead to it, and the kernel."""
    kernel = launch.kernel
    defined = [note(kernel.span, f"`{kernel.name}` is defined here")] if kernel else []
    return launched_at(launch) + defined


def checks_passed(launch: Launch, verdict: Verdict) -> list[Related]:
    """Return the host's upper bounds on a witness's inputs, which let it through."""
    origins, found = launch.host.origins, []
    for test in launch.event.at.path:
        source = origins.get(test) or origins.get(negate(test))
        capped = inputs_of(test.args[:1]) if test.op in ("<", "<=") else set()
        if source and capped and capped <= set(verdict.sizes):
            found.append(note(source.span, "this check lets it through"))
    return found[-_MAX_CHECKS_SHOWN:]
