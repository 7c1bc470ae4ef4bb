"""The wording of what differs between two revisions, shared by all formats of the report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from cudalint.engine.results.records import ReportResult
from cudalint.findings import Location
from cudalint.output import figures
from cudalint.output.text import count
from cudalint.records import NamedTuple
from cudalint.reports import Difference, KernelChange

WORSE = "worse"

_VALUES_SHOWN = 3
# Each figure's label, how a number is written, and what stands where a kernel has none.
_WORDINGS: dict[str, tuple[str, Callable[[float], str], str]] = {
    "stack_bytes": ("stack per thread", lambda it: figures.size(int(it)), "-"),
    "static_shared_bytes": ("static shared memory", lambda it: figures.size(int(it)), "-"),
    "dynamic_shared_bytes": ("dynamic shared memory", lambda it: figures.size(int(it)), "-"),
    "grid": ("grid", str, "-"),
    "block": ("block", str, "-"),
    "occupancy": (
        "occupancy on {}",
        lambda it: figures.percent(it) if it else "cannot launch",
        "-",
    ),
    "limit": ("most for `{}`", lambda it: f"{it:,}", "none known"),
    "sector_factor": ("sectors for `{}`", lambda it: f"{figures.amount(it)}× the least", "-"),
    "bank_ways": (
        "bank conflicts in `{}`",
        lambda it: f"{figures.amount(it)}-way" if it > 1 else "none",
        "-",
    ),
}


class Row(NamedTuple):
    figure: str
    before: str
    after: str
    trend: str


class Changed(NamedTuple):
    """The instantiations of a kernel that changed in the same way."""

    signatures: tuple[str, ...]
    location: Location
    trend: str
    rows: tuple[Row, ...]


def headline(result: ReportResult, revision: str | None = None) -> str:
    since = f"since {revision or result.since}"
    kernels: dict[tuple[Location, str], str] = {}
    for change in result.changes:  # the worst of a kernel's instantiations comes first
        kernels.setdefault((change.kernel.location, change.kernel.name), change.trend)
    if not kernels:
        return f"No kernel's figures have changed {since}."
    trends = Counter(kernels.values())
    details = ", ".join(f"{number:,} {trend}" for trend, number in trends.items())
    return f"{count(len(kernels), 'kernel')} changed {since}: {details}."


def entries(result: ReportResult) -> list[Changed]:
    alike: dict[Hashable, list[KernelChange]] = {}
    for change in result.changes:
        alike.setdefault((change.kernel.location, change.trend, _rows(change)), []).append(change)
    return [
        Changed(
            tuple(it.kernel.signature for it in (first, *others)),
            first.kernel.location,
            first.trend,
            _rows(first),
        )
        for first, *others in alike.values()
    ]


def _rows(change: KernelChange) -> tuple[Row, ...]:
    """GPUs whose occupancy changed alike share a row."""
    subjects: dict[Difference, list[str]] = {}
    for difference in change.differences:
        key = difference._replace(subject="") if difference.figure == "occupancy" else difference
        subjects.setdefault(key, []).append(difference.subject)
    rows = [_row(difference, ", ".join(names)) for difference, names in subjects.items()]
    before, after = change.before, change.after
    if before and after and before.signature != after.signature:
        rows.insert(0, Row("instantiation", before.signature, after.signature, ""))
    return tuple(rows)


def _row(difference: Difference, subject: str) -> Row:
    label, written, absent = _WORDINGS[difference.figure]

    def side(values: tuple[float | str | None, ...]) -> str:
        texts = [it if isinstance(it, str) else "?" if it is None else written(it) for it in values]
        more = "; ..." if texts[_VALUES_SHOWN:] else ""
        return "; ".join(texts[:_VALUES_SHOWN]) + more or absent

    trend = "" if difference.trend == "changed" else difference.trend
    return Row(label.format(subject), side(difference.before), side(difference.after), trend)
