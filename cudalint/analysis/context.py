"""What a rule gets: one file on one GPU, and the means to word a finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cudalint.analysis.file import FileAnalysis
from cudalint.analysis.kernel import Kernel, static_shared_bytes
from cudalint.analysis.launch import Launch, Level, View, events_of, inputs_of, target_lookup
from cudalint.findings import Finding, Fix, Location, Related, Severity
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.reports import Measurement
from cudalint.symbolic.build import negate
from cudalint.symbolic.events import Event, Setting
from cudalint.symbolic.scenario import Scenario
from cudalint.symbolic.terms import Term
from cudalint.symbolic.witness import Search, Witness

if TYPE_CHECKING:
    from cudalint.gpu.ptxas import PtxasLog

_MAX_CALLERS_SHOWN = 3
_MAX_INPUTS_SHOWN = 4
_MAX_CHECKS_SHOWN = 2


def locate(span: Span) -> Location:
    return Location(span.file.path, *span.file.position(span.start), *span.file.position(span.end))


@dataclass(frozen=True)
class Context:
    """`gpus` are all targets of the run, of which `gpu` is the one being checked."""

    file: FileAnalysis
    gpu: Gpu
    gpus: tuple[Gpu, ...]
    strict: bool
    ranges: Mapping[str, tuple[int, int]]
    ptxas: PtxasLog | None
    rule: str = ""
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def views(self) -> Iterator[View]:
        return map(self.view, self.file.launches)

    def view(self, launch: Launch) -> View:
        arch = self.gpu.arch
        limits = (arch.max_threads_per_block, arch.max_grid_x, arch.max_grid_z)
        key = (self.gpu if launch.depends_on_target else limits, self.strict)
        if key not in launch.views:
            launch.views[key] = View(launch, self.gpu, self.strict, self.ranges)
        return launch.views[key]

    def search(self, event: Event, sizes: Iterable[Term] = ()) -> Search:
        """Return the inputs for which something on the host happens."""
        return Search(
            Scenario({}, target_lookup(self.gpu)), self.ranges, event.at.path, list(sizes)
        )

    def value(self, event: Event, term: Term) -> int | None:
        """Return a term's value on this GPU, if no input has a say and the event can happen."""
        value = Scenario({}, target_lookup(self.gpu)).integer(term)
        return value if value is not None and self.happens(event) else None

    def happens(self, event: Event) -> bool:
        """Say whether some inputs lead to an event on the host."""
        return next(self.search(event).samples(), None) is not None

    def settings(self, name: str) -> list[Setting]:
        """Return every call in the file that sets the stack, heap or shared-memory limit."""
        found = (each for trace in self.file.host_traces for each in events_of(trace, Setting))
        return [each for each in found if each.name == name]

    def measured(self, kernel: Function | None) -> Measurement | None:
        if self.ptxas is None or kernel is None or kernel.mangled_name is None:
            return None
        return self.ptxas.lookup(kernel.mangled_name, self.gpu.arch)

    def large_frame_bytes(self, kernel: Kernel) -> int | None:
        """Return the least that a kernel's frame takes, if that is more than the default stack."""
        if measured := self.measured(kernel.function):
            size = measured.stack_bytes
        else:
            size = kernel.frame.size_bytes if kernel.declares_more_than(DEFAULT_STACK_BYTES) else 0
        return size if size > DEFAULT_STACK_BYTES else None

    def static_shared_bytes(self, launch: Launch) -> int:
        """Return the least static shared memory that the launched kernel has."""
        if measured := self.measured(launch.kernel):
            return measured.static_shared_bytes
        return static_shared_bytes(launch.trace) or 0

    def fits(self, size_bytes: int) -> bool:
        return self.gpu.memory_bytes is None or size_bytes <= self.gpu.memory_bytes

    def finding(
        self,
        span: Span,
        level: Level | Severity,
        message: str,
        help: str,
        witness: Witness | None = None,
        related: Iterable[Related] = (),
        fix: Fix | None = None,
    ) -> Finding:
        """Make a finding. With a witness, the message is led in by "with n = 257, "."""
        if isinstance(level, Level):
            level = Severity.ERROR if level is Level.CERTAIN else Severity.WARNING
        values = witness.values() if witness else {}
        location = locate(span)
        others = {each.location: each for each in related if each.location[:3] != location[:3]}
        message = _lead_in(values) + message
        gpus, places = (self.gpu.name,), tuple(others.values())
        return Finding(self.rule, level, location, message, help, gpus, values, places, fix)


def _lead_in(values: dict[str, int]) -> str:
    if not values:
        return ""
    largest = sorted(values, key=lambda name: -values[name])[:_MAX_INPUTS_SHOWN]
    parts = [f"{name} = {value:,}" for name, value in values.items() if name in largest]
    listed = parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
    return f"with {listed}, "


def note(span: Span, message: str) -> Related:
    return Related(locate(span), message)


def called_from(event: Event) -> list[Related]:
    return [note(span, "called from here") for span in event.at.callers[::-1][:_MAX_CALLERS_SHOWN]]


def launched_at(launch: Launch) -> list[Related]:
    """Return the launch, the wrapper that it goes through, and the calls that lead to it."""
    event = launch.event
    places = [note(event.site, "launched here")]
    if event.site != event.at.span:
        places.append(note(event.at.span, "through this launch"))
    return places + [each for each in called_from(event) if each.location != places[0].location]


def launches_of(context: Context, kernel: Kernel) -> list[Related]:
    return [note(each.event.site, "launched here") for each in context.file.launches_of(kernel)[:3]]


def kernel_of(launch: Launch) -> list[Related]:
    """Return what a finding at a launch refers to: the calls that lead to it, and the kernel."""
    kernel = launch.kernel
    defined = [note(kernel.span, f"`{kernel.name}` is defined here")] if kernel else []
    return launched_at(launch) + defined


def checks_passed(launch: Launch, witness: Witness) -> list[Related]:
    """Return the host's upper bounds on a witness's inputs, which let it through."""
    origins, found = launch.host.origins, []
    for test in launch.event.at.path:
        source = origins.get(test) or origins.get(negate(test))
        capped = inputs_of(test.args[:1]) if test.op in ("<", "<=") else set()
        if source and capped and capped <= set(witness.inputs):
            found.append(note(source.span, "this check lets it through"))
    return found[-_MAX_CHECKS_SHOWN:]
