"""A kernel's stack frame is above the most that one thread can have.

## What goes wrong

A thread has at most 512 KiB of local memory. nvcc compiles a larger frame without a word, and
every launch of the kernel is then rejected.

## Example

```cuda
__global__ void pick(float *out, int i, int j) {
  float table[140000];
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

If `-Xptxas -v` shows a smaller frame. Pass its output with `--ptxas-log`, and that figure is
used.
"""

from collections.abc import Iterator

from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context
from cudalint.diagnostics.stack_wording import frame_phrase, frame_places
from cudalint.findings import Finding, Severity
from cudalint.gpu.sizes import format_bytes
from cudalint.gpu.stack import frame_ceiling_bytes
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    gpu = context.gpu
    for kernel in context.file.kernels:
        frame_bytes = context.large_frame_bytes(kernel)
        if frame_bytes and frame_bytes > frame_ceiling_bytes(gpu):
            span, others = frame_places(kernel)
            yield from context.kernel_faults(
                context.file.launches_of(kernel),
                span,
                Outcome.FAILS,
                f"{frame_phrase(context, kernel, frame_bytes)}, above the "
                f"{format_bytes(gpu.arch.local_per_thread)} ceiling of {gpu.name}; "
                f"{wording.REJECTED}",
                "Keep the data in a buffer from cudaMalloc, or refer to it instead of copying it.",
                related=others,
            )


RULE = Rule("local-memory-limit", "stack", Severity.ERROR, __doc__, check)
