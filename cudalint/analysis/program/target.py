"""A part of a file on one GPU."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cudalint.analysis.program.kernel import Kernel, static_shared_bytes
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.part import Part
from cudalint.analysis.program.view import Inquiry, Options, View
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.ir.program import Function
from cudalint.reports import Measurement
from cudalint.symbolic.evaluate.events import Event, Setting, Trace
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.term import Term

if TYPE_CHECKING:
    from cudalint.gpu.ptxas import PtxasLog


@dataclass(frozen=True)
class Target:
    """`gpus` are all targets of the run, of which `gpu` is the one being checked."""

    file: Part
    gpu: Gpu
    gpus: tuple[Gpu, ...]
    options: Options
    ptxas: PtxasLog | None
    # Shared by the targets of a file, since most launches are the same on all of them.
    known_views: dict[Hashable, View]

    @property
    def strict(self) -> bool:
        return self.options.strict

    def views(self) -> Iterator[View]:
        return map(self.view, self.file.checked)

    def view(self, launch: Launch) -> View:
        arch = self.gpu.arch
        limits = (arch.max_threads_per_block, arch.max_grid_x, arch.max_grid_z)
        key = (launch, self.gpu if launch.depends_on_target else limits, self.strict)
        if key not in self.known_views:
            self.known_views[key] = View(launch, self.gpu, self.options)
        return self.known_views[key]

    def inquiry(self, host: Trace | None = None) -> Inquiry:
        """Return the means to ask about the host's code, apart from any launch."""
        return Inquiry(self.gpu, self.options, self.file.ledger, host)

    def value(self, event: Event, term: Term) -> int | None:
        """Return a term's value on this GPU, if no input has a say and the event can happen."""
        value = self.inquiry().base.integer(term)
        return value if value is not None and self.happens(event) else None

    def happens(self, event: Event) -> bool:
        """Say whether some inputs lead to an event on the host. It may take no large ones.

        Ex) the 20th round of `for (w = 1; w < n; w *= 2)` is left to `reaching.level_of`.
        """
        if event.at.doublings:
            return False
        inquiry = self.inquiry()
        with inquiry.asking("limits"):
            way = inquiry.example(Query((), necessary(event.at.path)))
            return way is not None and not inquiry.is_closed(event.at.path)

    def settings(self, name: str) -> list[Setting]:
        """Return every call in the file that sets the stack, heap or shared-memory limit."""
        return [each for each in self.file.whole.settings if each.name == name]

    def measured(self, kernel: Function | None) -> Measurement | None:
        if self.ptxas is None or kernel is None or kernel.mangled_name is None:
            return None
        # For a GPU that runs an older architecture's PTX, the build has only that one's figures.
        return self.ptxas.lookup(kernel.mangled_name, self.gpu.compiled_for)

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
