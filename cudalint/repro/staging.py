"""A launch with a witness's numbers: its shape, its arguments and the buffers behind them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.ir.program import Function
from cudalint.ir.types import BOOL, FloatType, IntType, PointerType
from cudalint.repro import plan
from cudalint.repro.buffers import buffer_for
from cudalint.repro.parameters import Parameter, Part, parameters_of, terms_in
from cudalint.repro.refusal import Refusal
from cudalint.repro.witness import Sizes
from cudalint.symbolic.evaluate.events import Allocation, Dim3
from cudalint.symbolic.evaluate.values import Choice, Pointer, Region, Space
from cudalint.symbolic.terms.arithmetic import convert
from cudalint.symbolic.terms.term import Term

_NULL = plan.Number(0, "uintptr_t")
_TEXTURE_CALLS = ("tex", "surf")
_TOKEN_BYTES = 256


class Stage:
    """Unless the launch `is_accepted`, its kernel is not expected to run, and needs no data."""

    def __init__(
        self, target: Target, view: View, witness: Mapping[Term, int], is_accepted: bool
    ) -> None:
        self.launch = launch = view.launch
        self.kernel = _kernel(view)
        self.buffers: dict[Region, plan.Buffer] = {}
        self.target, self._is_accepted = target, is_accepted
        event, parameters = launch.event, parameters_of(launch, self.kernel)
        terms = [*event.grid, *event.block, *(event.cluster or ()), event.shared_bytes]
        terms += [event.opt_in, event.heap_limit]
        terms += [term for it in parameters for part in it.parts for term in terms_in(part.value)]
        self.sizes = Sizes(view, witness, terms, is_accepted)
        self._arguments = tuple(map(self._argument, parameters))
        if is_accepted:
            self._check_that_it_can_run()

    def call(self) -> plan.Call:
        event = self.launch.event
        is_supposed = event.site == self.kernel.span
        opt_in, heap = (self.sizes.scenario.integer(it) for it in (event.opt_in, event.heap_limit))
        return plan.Call(
            grid=self.shape(event.grid, "the grid"),
            block=self.shape(event.block, "the block"),
            shared_bytes=self._shared_bytes(is_supposed),
            arguments=self._arguments,
            buffers=tuple(self.buffers.values()),
            is_cooperative=event.is_cooperative and not is_supposed,
            cluster=event.cluster and self.shape(event.cluster, "the cluster"),
            allows_large_clusters=bool(self.target.settings("cluster")),
            opt_in_bytes=opt_in if opt_in is not None and opt_in >= 0 else None,
            heap_bytes=heap if heap is not None and heap >= 0 else None,
        )

    def shape(self, sizes: Dim3, what: str) -> plan.Triple:
        return tuple(self.sizes.known(each, what) for each in sizes)

    def buffer(self, region: Region) -> plan.Buffer:
        if region not in self.buffers:
            name = self.launch.name_of(region)
            raise Refusal(f"`{name}` is no argument of the kernel, so it cannot be watched")
        return self.buffers[region]

    def spot(self, region: Region, offset_bytes: int, size_bytes: int) -> plan.Spot:
        """The buffer grows to hold an element that no thread gets to."""
        buffer = self.buffer(region)
        if offset_bytes < 0:
            raise Refusal(f"the element to watch lies before the start of `{buffer.name}`")
        if offset_bytes + size_bytes > buffer.size_bytes:
            size = offset_bytes + size_bytes
            self.buffers[region] = replace(buffer, size_bytes=size, is_allocated=False)
        return plan.Spot(buffer.name, offset_bytes, size_bytes)

    def _shared_bytes(self, is_supposed: bool) -> int:
        if not is_supposed:
            return self.sizes.known(self.launch.event.shared_bytes, "the shared memory's size")
        dynamic = [it for it in self.launch.accesses if it.region.space is Space.DYNAMIC_SHARED]
        ends = [self.sizes.span(it, self.sizes.exact)[1] + it.size_bytes for it in dynamic]
        return max(ends, default=0)

    def _argument(self, parameter: Parameter) -> plan.Argument:
        members = [plan.Member(it.name, it.offset_bytes, self._value(it)) for it in parameter.parts]
        if parameter.record_bytes is None:
            return plan.Argument(parameter.name, members[0].value)
        return plan.Argument(parameter.name, plan.Record(parameter.record_bytes, tuple(members)))

    def _value(self, part: Part) -> plan.Number | plan.Address:
        value, type, what = part.value, part.type, f"`{part.name}`"
        while isinstance(value, Choice):
            value = value.then if self.sizes.value(value.test, what) else value.otherwise
        if isinstance(value, Term) and not isinstance(type, PointerType):
            number = self.sizes.value(value, what)
            converted = convert(number, type)
            return plan.Number(number if converted is None else converted, _spelled(type))
        if isinstance(value, Pointer) and isinstance(type, PointerType):
            if value.region not in self.buffers:
                self.buffers[value.region] = self._new_buffer(value.region, part.name, type)
            offset = int(self.sizes.value(value.offset, what))
            return plan.Address(self.buffers[value.region].name, offset)
        if not self._is_accepted or (isinstance(value, Term) and value.value == 0):
            return _NULL
        raise Refusal(f"the parameter {what} points at a function, or at what cudalint cannot see")

    def _new_buffer(self, region: Region, name: str, type: PointerType) -> plan.Buffer:
        name = name or f"argument {len(self.buffers) + 1}"
        if not self._is_accepted:
            return plan.Buffer(name, "INT8", 1, _TOKEN_BYTES, 0, is_allocated=False)
        return buffer_for(self.sizes, region, name, type.target)

    def _check_that_it_can_run(self) -> None:
        launch = self.launch
        own = {it.region for it in events_of(launch.trace, Allocation)}
        for region in (it.region for it in launch.global_accesses if not it.escapes):
            if region not in self.buffers and region not in own and region.variable is None:
                name = launch.name_of(region)
                raise Refusal(f"the kernel reaches `{name}` by a pointer that is no argument")
        for variable, _ in launch.event.constants:
            if any(it.region.variable is variable for it in launch.accesses):
                raise Refusal(f"the kernel needs what the host has copied to `{variable.name}`")
        for name in launch.trace.intrinsics if launch.trace else ():
            if name.startswith(_TEXTURE_CALLS):
                raise Refusal(f"the kernel calls `{name}`, and so needs a texture or a surface")


def _kernel(view: View) -> Function:
    kernel = view.launch.kernel
    if kernel is None or kernel.body is None:
        raise Refusal(f"the definition of `{view.launch.event.kernel_name}` is not in sight")
    if kernel.is_uninstantiated:
        raise Refusal(f"which instantiation of `{kernel.name}` is launched is not known")
    if kernel.attributes.has_block_size:
        raise Refusal(f"`{kernel.name}` has a `__block_size__`, which changes what a launch means")
    return kernel


def _spelled(type: IntType | FloatType) -> str:
    if isinstance(type, FloatType):
        return {4: "float", 8: "double"}.get(type.size_bytes, "int16_t")
    return "bool" if type == BOOL else f"{'' if type.signed else 'u'}int{min(type.bits, 64)}_t"
