"""A large array lives in local memory.

## What goes wrong

Registers cannot be indexed at run time. An array whose index the compiler cannot work out goes to
local memory, which is as slow as global memory once it no longer fits in the cache.

## Example

```cuda
__global__ void pick(float *out, int i, int j) {
  float table[512];
  table[i] = out[0];
  out[1] = table[j];
}
```

Corrected:

```cuda
__global__ void pick(float *out) {
  float table[512];
  table[3] = out[0];
  out[1] = table[3];
}
```

## When to ignore it

If the array has to be indexed that way and the kernel is fast enough.

## Settings

`bytes` (1024): the size above which an array is noted.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.resources.reservations import is_costly
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    least_bytes = context.thresholds["bytes"]
    for kernel in context.file.kernels:
        if not kernel.declares_more_than(least_bytes):
            continue
        # The reservation rules have more to say about the same arrays.
        frame_bytes = context.large_frame_bytes(kernel) or 0
        if all(is_costly(gpu, frame_bytes) for gpu in context.gpus):
            continue
        measured = context.measured(kernel.function)
        for array in kernel.frame.arrays:
            is_optimised_away = measured and measured.stack_bytes < array.size_bytes
            if array.size_bytes > least_bytes and array.region.span and not is_optimised_away:
                finding = context.finding(
                    array.region.span,
                    Outcome.IS_SLOW,
                    f"`{array.region.name}` takes {array.size_bytes:,} B of local memory in each "
                    f"thread; it can't live in registers because {array.reason}",
                    "Index it with constants or fully unrolled loops, or, if all threads hold the "
                    "same values, keep one copy in shared memory.",
                    related=[note(array.reason_span, "indexed here")],
                )
                # Ex) one scratch array, repeated in each variant of a kernel.
                yield replace(finding, cause=f"{array.region.name} {array.size_bytes}")


RULE = Rule("large-local-array", "stack", Severity.NOTE, __doc__, check, thresholds={"bytes": 1024})
