"""A kernel's stack frame makes the driver reserve much of the GPU's memory.

## What goes wrong

The driver reserves the frame for every thread that the GPU could hold, whatever the launch: frame
× SMs × threads per SM. The memory stays reserved after the kernel ends. A bigger card has more
SMs, so it can fail where a small one ran.

It is an error when the reservation is above the memory available, and a warning when it takes a
large share. If the program raises `cudaLimitStackSize` that far itself, a smaller frame would save
nothing, and [stack-size-limit](#stack-size-limit) speaks of the cost. Where another file of the
program sets that limit, a notice takes the warning's place.

## Example

```cuda
__global__ void pick(float *out, int i, int j) {
  float table[40000];
  table[i] = out[0];
  out[1] = table[j];
}
```

Corrected:

```cuda
__global__ void pick(float *out, float *table, int i, int j) {
  table[i] = out[0];
  out[1] = table[j];
}
```

## When to ignore it

If the memory is there to spare on every GPU that the code runs on.

## Settings

`share` (0.1): the part of the available memory above which a reservation is a warning.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.resources.reservations import COSTLY_SHARE
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.diagnostics.stack_wording import frame_phrase, frame_places, threads_phrase
from cudalint.findings import UNASKED_FRAME, Finding, Severity
from cudalint.gpu.sizes import format_bytes
from cudalint.gpu.stack import frame_ceiling_bytes, largest_stack_bytes, reserved_bytes
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    gpu = context.gpu
    limits = (context.value(it, it.value) or 0 for it in context.settings("stack"))
    asked_bytes = max((it for it in limits if it <= largest_stack_bytes(gpu)), default=0)
    for kernel in context.file.kernels:
        frame_bytes = context.large_frame_bytes(kernel)
        # Above the ceiling nothing is reserved: local-memory-limit speaks of that.
        if not frame_bytes or frame_bytes > frame_ceiling_bytes(gpu):
            continue
        reserved, available = reserved_bytes(gpu, frame_bytes), gpu.available_bytes
        if not reserved or not available or reserved <= available * context.thresholds["share"]:
            continue
        fails = reserved > available
        if not fails and frame_bytes <= asked_bytes:
            continue
        outcome = "the launch fails" if fails else "it fits only if that much is free"
        span, others = frame_places(kernel)
        faults = context.kernel_faults(
            context.file.launches_of(kernel),
            span,
            Outcome.FAILS if fails else Outcome.MAY_FAIL,
            f"{frame_phrase(context, kernel, frame_bytes)}, so the driver reserves "
            f"{frame_bytes:,} B × {threads_phrase(gpu)} = {format_bytes(reserved)} of the "
            f"{format_bytes(available)} on {gpu.name}, whatever the grid; {outcome}",
            "Move the arrays to a buffer from cudaMalloc, sized for the threads that you launch.",
            related=others,
        )
        yield from (it if fails else replace(it, cause=UNASKED_FRAME) for it in faults)


RULE = Rule(
    "stack-reservation", "stack", Severity.ERROR, __doc__, check, thresholds={"share": COSTLY_SHARE}
)
