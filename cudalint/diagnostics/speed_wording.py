"""Phrases that the rules about memory requests share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.speed.layouts import lane_distance
from cudalint.analysis.speed.traffic import Site, traffic
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, called_from, lead_in
from cudalint.findings import Finding
from cudalint.symbolic.terms.term import INPUT


def known_sites(context: Context, in_shared_memory: bool) -> Iterator[tuple[View, Site]]:
    for view in context.views():
        for site in traffic(view):
            if site.requests and site.access.region.is_shared == in_shared_memory:
                yield view, site


def amount(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")


def subject(launch: Launch, site: Site) -> str:
    kind = "store to" if site.access.is_write else "load from"
    return f"a warp's {kind} `{launch.name_of(site.access.region)}`"


def supposed_values(site: Site) -> dict[str, int]:
    return {it.name: value for it, value in site.supposed.items() if it.traits & INPUT}


def slow_access(context: Context, launch: Launch, site: Site, claim: str, help: str) -> Finding:
    """The slow accesses of one kernel to one buffer, with one cure, become one note."""
    access, values = site.access, supposed_values(site)
    distance = lane_distance(site)
    message = lead_in(values) + claim
    message += ", if all lanes take part" if site.is_by_data else ""
    message += f"; neighbouring lanes are {distance:,} B apart" if distance else ""
    finding = context.fault(
        launch, access.at.span, Outcome.IS_SLOW, message, help, called_from(access)
    )
    kernel = launch.kernel.span if launch.kernel else launch.event.site
    cause = f"{kernel.file.path} {kernel.start} {launch.name_of(access.region)} {help}"
    return replace(finding, witness=values, cause=cause)
