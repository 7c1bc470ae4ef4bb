"""Does a PyTorch operator keep PyTorch's conventions on its way to a launch?

    void scale(torch::Tensor x) { twice<<<blocks, 256>>>(x.data_ptr<float>(), x.numel()); }

The launch is on the default stream, and not on the current one. It is on the current device, which
need not be that of `x`. And `x` may be a view with gaps, which the kernel takes for dense.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile

from cudalint.analysis.program.launch import Launch, events_of, inputs_of, tensor_behind
from cudalint.analysis.program.target import Target
from cudalint.analysis.verdicts import Outcome
from cudalint.ir.describe import bare, describe
from cudalint.ir.expressions import Call, Const, This
from cudalint.ir.types import RecordType, Type
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Trace
from cudalint.symbolic.evaluate.host_calls import DATA_OF, Callee, HostCall
from cudalint.symbolic.evaluate.values import NULL, Contents, Pointer, Region, Value, pointers_in
from cudalint.symbolic.terms.term import Term

_SETS_DEVICE = regex(r"DeviceGuard|set_device|set_index|reset_device|cudaSetDevice")
_ASKS_DEVICE = ("current_device", "cudaGetDevice")
_MINDS_LAYOUT = regex(r".*contiguous|strides?|.*accessor.*|view|is_non_overlapping_and_dense")
_TAKES_VIEWS = regex(r"strides?|.*accessor.*")
_IS_BACKWARD = regex(r"backward|bwd", re.IGNORECASE)
_SAYS_SO = regex(r"check|assert|guard|device|contig|valid", re.IGNORECASE)


class Lapse(NamedTuple):
    """`example` is where another operator of the file does what this one does not."""

    launch: Launch
    tensor: str
    example: HostCall | None
    is_a_member: bool

    @property
    def outcome(self) -> Outcome:
        return Outcome.CONTRADICTS_ITSELF if self.example else Outcome.ASSUMES


def on_default_stream(target: Target) -> list[Launch]:
    launches = [it for it in target.file.launches if _is_default(target, it)]
    found = [it for it, _ in _with_data(target, launches)]
    found += (it for it in launches if it not in found and _shares_a_tensor(target, it))
    return [it for it in found if not _is_fenced(it.host)]


def _shares_a_tensor(target: Target, launch: Launch) -> bool:
    """Ex) an operator's second pass reads the scratch tensor of a first on the current stream."""
    tensors = {it for it in launch.buffers if it.is_tensor}
    others = (it for it in launch.entry.launches if isinstance(it.event.stream, Pointer))
    is_shared = any(tensors & it.buffers.keys() for it in others)
    return is_shared and not launch.host.is_of_main and target.happens(launch.event)


def copies_on_default_stream(target: Target) -> Iterator[HostCall]:
    """Ex) `cudaMemsetAsync(counts.data_ptr(), 0, bytes)`, before a launch on the current stream."""
    for trace in target.file.host_traces:
        calls = [it for it in events_of(trace, HostCall) if not it.is_rehearsed]
        data = {at.region for it in calls if it.name == DATA_OF for at in pointers_in(it.args[0])}
        for call in calls if data and not trace.is_of_main and not _is_fenced(trace) else ():
            written = call.source.args if isinstance(call.source, Call) else []
            is_queued = call.name in ("cudaMemsetAsync", "cudaMemcpyAsync")
            if is_queued and call.args[-1] is NULL and isinstance(bare(written[-1]), Const):
                ends = (at.region for it in call.args[:2] for at in pointers_in(it))
                if not data.isdisjoint(ends) and target.happens(call):
                    yield call


def _is_default(target: Target, launch: Launch) -> bool:
    stream = launch.event.stream
    if not isinstance(stream, Term) or stream.value != 0:
        return False
    if not launch.host.unread:
        return True
    # Ex) `void *stream = nullptr; CHECKED(get_stream(&stream));`, where that was not read.
    functions = target.file.graph.reachable(filter(None, [launch.entry.function]))
    written = (it for each in functions for it in target.file.graph.outline(each).launches)
    named = [it.stream for it in written if it.span == launch.event.at.span and it.stream]
    return all(isinstance(bare(it), Const) for it in named)


def _is_fenced(trace: Trace) -> bool:
    """Ex) `cudaDeviceSynchronize()` before and after the launch orders it with every stream."""
    waits = ("cudaDeviceSynchronize", "device_synchronize", "synchronize")
    return sum(it.name in waits for it in events_of(trace, HostCall)) > 1


def _with_data(target: Target, launches: list[Launch]) -> Iterator[tuple[Launch, list[HostCall]]]:
    """Yield each launch that gets an argument's data, with the calls that asked for those."""
    seen = set()
    asked = cache(_asked_for)
    for launch in launches:
        # Ex) the instantiations that a dispatch makes keep the conventions alike.
        way = (launch.host, launch.event.site, launch.event.at.callers[:1], launch.event.stream)
        if way in seen:
            continue
        calls = dict(it for buffer in launch.buffers for it in asked(launch.host).get(buffer, ()))
        given = [calls[number] for number in sorted(calls)]
        if given and not launch.host.is_of_main and target.happens(launch.event):
            seen.add(way)
            yield launch, given


def _asked_for(trace: Trace) -> dict[Region, list[tuple[int, HostCall]]]:
    """Return the first call that gave the data of each argument, with its number in the run."""
    found: dict[Region, dict[object, tuple[int, HostCall]]] = {}
    for number, call in enumerate(events_of(trace, HostCall)):
        if call.name == DATA_OF and _is_argument(trace, call):
            for pointer in pointers_in(call.args[0]):
                found.setdefault(pointer.region, {}).setdefault(call.receiver, (number, call))
    return {region: [*calls.values()] for region, calls in found.items()}


def _is_argument(trace: Trace, data: HostCall) -> bool:
    handle = data.receiver
    name = handle.region.name if isinstance(handle, Pointer) else "("
    return "(" not in name and re.split(r"\W", name)[0] in trace.parameters


def unguarded(target: Target) -> Iterator[Lapse]:
    def guard(launch: Launch, _: HostCall) -> HostCall | None:
        return next(filter(_minds_the_device, _before(launch)), None)

    return _lapses(target, guard)


def _minds_the_device(call: HostCall) -> bool:
    return bool(_SETS_DEVICE.match(call.name)) or call.name in _ASKS_DEVICE


def _is_of_a_view(call: HostCall, data: HostCall) -> bool:
    """Ex) `x.t().is_contiguous()` says as much of the memory of `x` as a test of `x` does."""
    if not isinstance(call.source, Call) or not isinstance(data.source, Call):
        return False
    view, tensor = (it.receiver and describe(it.receiver) for it in (call.source, data.source))
    return bool(view and tensor and view.startswith((f"{tensor}.", f"{tensor}[")))


def unchecked_layouts(target: Target) -> Iterator[Lapse]:
    def check(launch: Launch, data: HostCall) -> HostCall | None:
        # Ex) `for (auto &it : tensors) CHECK_INPUT(it);`, before `tensors[j].data_ptr()`
        is_listed = isinstance(data.source, Call) and "[" in describe(data.source)
        own = (
            it
            for it in _before(launch)
            if it.receiver == data.receiver
            or (is_listed and (it.at.loops or it.is_rehearsed))
            or (it.name == "is_contiguous" and _is_of_a_view(it, data))
        )
        return next((it for it in own if _MINDS_LAYOUT.fullmatch(it.name)), None)

    for lapse in _lapses(target, check):
        # Ex) a workspace whose shape nobody asks is so many bytes, which callers allocate whole.
        given = (it for arg in lapse.launch.event.args or () for it in _numbers_in(*arg))
        sizes = inputs_of([*lapse.launch.grid, *lapse.launch.block, *given])
        is_shaped = lapse.tensor in map(tensor_behind, sizes)
        # Ex) the tensor that an object keeps may have been made dense where it was stored.
        stands_out = (
            is_shaped and not lapse.is_a_member and not _was_checked_going_forward(target, lapse)
        )
        yield lapse if stands_out else lapse._replace(example=None)


def _was_checked_going_forward(target: Target, lapse: Lapse) -> bool:
    """Autograd hands a backward operator the very tensors that the forward one was given."""
    operator = lapse.launch.entry.function
    if operator is None or not _IS_BACKWARD.search(operator.name):
        return False
    calls = (it for trace in target.file.host_traces for it in events_of(trace, HostCall))
    checked = (it.receiver for it in calls if it.name == "is_contiguous")
    is_saved = "grad" not in lapse.tensor
    return is_saved and any(
        isinstance(it, Pointer) and it.region.name == lapse.tensor for it in checked
    )


def _numbers_in(value: Value, type: Type) -> Iterator[Term]:
    if isinstance(value, Contents) and isinstance(type, RecordType):
        for field in type.fields:
            yield from _numbers_in(value.read(field.offset_bytes, field.type), field.type)
    elif isinstance(value, Term):
        yield value


def _before(launch: Launch) -> Iterator[HostCall]:
    earlier = takewhile(lambda it: it is not launch.event, launch.host.events)
    return (it for it in earlier if isinstance(it, HostCall))


def _lapses(target: Target, care: Callable[[Launch, HostCall], HostCall | None]) -> Iterator[Lapse]:
    """An operator that takes no care at all stands out, if at least as many do."""
    careful: dict[object, HostCall] = {}
    careless: dict[object, tuple[Launch, HostCall]] = {}
    for launch, given in _with_data(target, target.file.launches):
        operator = launch.entry.function and launch.entry.function.origin
        for data in given if not _may_take_care(launch) else ():
            if call := care(launch, data):
                careful.setdefault(operator, call)
            else:
                careless.setdefault(operator, (launch, data))
    # Ex) a kernel that is given strides is meant for views, and says nothing of the others.
    examples = [it for it in careful.values() if not _TAKES_VIEWS.fullmatch(it.name)]
    # Ex) nor does one that sets each device in turn.
    examples = [it for it in examples if not it.at.loops]
    wholly_careless = careless.keys() - careful.keys()
    example = examples[0] if examples and len(examples) >= len(wholly_careless) else None
    for origin, (launch, data) in careless.items():
        tensor = data.source.receiver if isinstance(data.source, Call) else None
        name = describe(tensor) if tensor else "a tensor"
        is_a_member = tensor is not None and any(isinstance(it, This) for it in walk(tensor))
        yield Lapse(launch, name, None if origin in careful else example, is_a_member)


def _may_take_care(launch: Launch) -> bool:
    """Ex) `CHECK_INPUT(x)` or `DEVICE_GUARD(x)`, from a header that is absent."""
    unseen = (it for it in _before(launch) if it.callee is Callee.UNSEEN)
    return any(_SAYS_SO.search(it.at.span.text[:80]) for it in unseen)
