"""A pointer is used on the side that its memory is not on.

## What goes wrong

A kernel that follows a pointer to ordinary host memory dies with an illegal address. Host code
that follows a pointer from `cudaMalloc` crashes. A `cudaMemcpy` whose direction is the reverse of
its pointers copies nothing. Managed, pinned and registered memory is fine on both sides.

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

If the code only runs where the GPU can reach all host memory, as with HMM or on Grace Hopper.
"""

from collections.abc import Iterator

from cudalint.analysis import wording
from cudalint.analysis.context import Context, called_from, launched_at, note
from cudalint.analysis.launch import View
from cudalint.findings import Finding, Related, Severity
from cudalint.rule import Rule
from cudalint.symbolic.events import Access, Direction, Transfer
from cudalint.symbolic.values import Region, Space

_HELP = "Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged."
# The spaces of the target and the source that contradict each direction.
_REVERSED = {
    Direction.HOST_TO_DEVICE: (Space.HOST, Space.DEVICE),
    Direction.DEVICE_TO_HOST: (Space.DEVICE, Space.HOST),
}


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        yield from _in_kernel(context, view)
    for trace in context.file.host_traces:
        for event in trace.events:
            if isinstance(event, Access | Transfer) and (finding := _on_host(context, event)):
                yield finding


def _in_kernel(context: Context, view: View) -> Iterator[Finding]:
    launch, reported = view.launch, set()
    for access in launch.accesses:
        region = access.region
        # Unseen code may only compare or store the address.
        if region.space is not Space.HOST or access.escapes or region in reported:
            continue
        if region in launch.buffers and (witness := view.reaching(access)):
            reported.add(region)
            yield context.finding(
                launch.event.site,
                Severity.ERROR,
                f"`{launch.event.kernel_name}` {wording.verb(access)} `{launch.name_of(region)}`, "
                "which is host memory; the kernel dies with an illegal address",
                _HELP,
                witness,
                [note(access.at.span, "used here"), *_origin(region), *launched_at(launch)],
            )


def _on_host(context: Context, event: Access | Transfer) -> Finding | None:
    if isinstance(event, Access):
        regions, help = [event.region], _HELP
        message = (
            f"the host {wording.verb(event)} `{event.region.name}`, which is device memory, "
            "and crashes"
        )
    else:
        regions = [end.region for end in (event.target, event.source) if end]
        help = "Exchange the two pointers, or change the direction."
        message = (
            "the direction of this copy is the reverse of its pointers; it fails and copies nothing"
        )
        if event.direction is Direction.PLAIN:
            regions = [each for each in regions if each.space is Space.DEVICE]
            message, help = "the C library is given device memory, and crashes", _HELP
        elif tuple(each.space for each in regions) != _REVERSED.get(event.direction):
            return None
    # The host has a shadow of each `__device__` variable, which it may touch without a crash.
    if not regions or any(each.variable and each.space is Space.DEVICE for each in regions):
        return None
    if not context.happens(event):
        return None
    related = [place for region in regions for place in _origin(region)]
    return context.finding(
        event.at.span, Severity.ERROR, message, help, None, related + called_from(event)
    )


def _origin(region: Region) -> list[Related]:
    return [note(region.span, f"{region.space.value} memory from here")] if region.span else []


RULE = Rule("wrong-memory-space", "memory", Severity.ERROR, __doc__, check)
