"""A pointer is used on the side that its memory is not on.

## What goes wrong

A kernel that follows a pointer to ordinary host memory dies with an illegal address. Host code
that follows a pointer from `cudaMalloc` crashes. A `cudaMemcpy` whose direction is the reverse of
its pointers copies nothing. Managed, pinned and registered memory is fine on both sides.

A host pointer also reaches a kernel inside a struct that is copied as it stands, and as the name of
a `__device__` variable that is given as an argument. The rule also finds device memory that is
given to `memcpy`, or to Thrust as a raw pointer with no policy; a `cudaArray` or the name of a
`__device__` variable in `cudaMemcpy`; and `&` before the symbol in `cudaMemcpyToSymbol`.

Some systems let kernels reach all host memory. A kernel's use of it is not reported on a GPU such
as `gh200`, nor where the program goes on only if the device has `pageableMemoryAccess`.

## Example

```cuda
__global__ void clear(float *values) { values[threadIdx.x] = 0; }
void run() {
  float *values = new float[64];
  clear<<<1, 64>>>(values);
}
```

Corrected:

```cuda
__global__ void clear(float *values) { values[threadIdx.x] = 0; }
void run() {
  float *values;
  cudaMalloc(&values, 64 * sizeof(float));
  clear<<<1, 64>>>(values);
}
```

## When to ignore it

If the code only runs on Linux with HMM, and does not test for it. A custom GPU with
`pageable-access = true` says so for the whole project.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.handles import (
    Handle,
    may_be_told_apart,
    misplaced_handles,
    on_the_wrong_side,
)
from cudalint.analysis.faults.host_pointers import (
    Route,
    host_pointers,
    is_reached,
    reaches_host_memory,
)
from cudalint.analysis.program.view import View
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Related, Severity
from cudalint.ir.naming import is_phrase
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Access, Direction, Trace, Transfer
from cudalint.symbolic.evaluate.values import Region, Space

_DIES = "the kernel dies with an illegal address"
_WRONG_COPY = "the variable on the device is not touched"
_HELP = "Use a copy made with cudaMemcpy, or allocate the data with cudaMallocManaged."
_HELP_BY_ROUTE = {
    Route.ARGUMENT: _HELP,
    Route.SHADOW: "Name the variable in the kernel, or get its address with cudaGetSymbolAddress.",
    Route.COPY: "Copy what the pointer points to as well, and pass on that copy's address.",
}
_WORDS_BY_HANDLE = {
    Handle.ARRAY: "`{call}` takes linear memory, and fails on the cudaArray `{name}`",
    Handle.SYMBOL: "`{call}` takes the variable `{name}` itself, and fails on its address",
    Handle.SHADOW: "`{call}` is given the host's shadow of `{name}`, and fails",
    Handle.RAW_POINTER: "`thrust::{call}` takes the raw pointer `{name}` for the host, and crashes",
}
_HELP_BY_HANDLE = {
    Handle.ARRAY: "Use `cudaMemcpy2DToArray` or `cudaMemcpy2DFromArray`.",
    Handle.SYMBOL: "Drop the `&`.",
    Handle.SHADOW: "Use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`.",
    Handle.RAW_POINTER: "Pass `thrust::device` as the first argument.",
}


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        yield from _in_kernel(context, view)
    named = set()
    for call, name, handle in misplaced_handles(context):
        named.add(call.at.span)
        message = _WORDS_BY_HANDLE[handle].format(call=call.name, name=name)
        yield context.host_fault(call, Outcome.FAILS, message, _HELP_BY_HANDLE[handle])
    for trace in context.file.host_traces:
        events = (it for it in trace.events if isinstance(it, Access | Transfer))
        yield from filter(
            None, (_on_host(context, trace, it) for it in events if it.at.span not in named)
        )


def _in_kernel(context: Context, view: View) -> Iterator[Finding]:
    launch, reported = view.launch, set()
    for access, origin, route, copy in host_pointers(launch):
        is_pageable = context.gpu.pageable_access or reaches_host_memory(view, access)
        # A shadow can be reached too, but it is not the variable.
        if is_pageable and route is not Route.SHADOW:
            continue
        if origin not in reported and (verdict := is_reached(view, access)):
            reported.add(origin)
            name = launch.name_of(origin)
            what = f"`{name}`, which" if not copy else "a buffer that"
            harm = _WRONG_COPY if is_pageable else _DIES
            copied = [note(copy.at.span, "only the pointer gets there")] if copy else []
            yield context.fault(
                launch,
                launch.event.site,
                verdict,
                f"`{launch.event.kernel_name}` {wording.verb(access)} {what} {route.value}; {harm}",
                _HELP_BY_ROUTE[route],
                [note(access.at.span, "used here"), *copied, *_origin(origin)],
            )


def _on_host(context: Context, trace: Trace, event: Access | Transfer) -> Finding | None:
    regions = on_the_wrong_side(event)
    if any(may_be_told_apart(trace, event, it) for it in regions):
        return None
    if not regions or not context.happens(event):
        return None
    if isinstance(event, Access):
        name = event.region.name
        what = "device memory" if is_phrase(name) else f"`{name}`, which is device memory"
        message, help = f"the host {wording.verb(event)} {what}, and crashes", _HELP
    else:
        message, help = _words_for_a_copy(event.direction, regions)
        message += _spaces_of(regions)
    related = [place for region in regions for place in _origin(region)]
    return context.host_fault(event, Outcome.FAILS, message, help, related)


def _words_for_a_copy(direction: Direction, regions: list[Region]) -> tuple[str, str]:
    if direction is Direction.PLAIN:
        return (
            "the C library is given device memory, and crashes",
            "Use cudaMemcpy or cudaMemset instead.",
        )
    is_all_on_host = all(it.space is not Space.DEVICE for it in regions)
    if direction is Direction.DEVICE_TO_DEVICE or is_all_on_host:
        return (
            "this call takes host memory for device memory, and fails",
            "Give it memory from cudaMalloc, or use the call and direction for host memory.",
        )
    return (
        "the direction of this copy is the reverse of its pointers; it fails and copies nothing",
        "Exchange the two pointers, or change the direction.",
    )


def _spaces_of(regions: list[Region]) -> str:
    known = (it for it in regions if it.space in (Space.HOST, Space.DEVICE))
    named = [f"`{it.name}` is {it.space.value} memory" for it in known if not is_phrase(it.name)]
    return f" ({', '.join(named)})" if named else ""


def _origin(region: Region) -> list[Related]:
    return [note(region.span, f"{region.space.value} memory from here")] if region.span else []


RULE = Rule("wrong-memory-space", "memory", Severity.ERROR, __doc__, check)
