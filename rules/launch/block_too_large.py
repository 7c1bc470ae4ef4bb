"""A block has more threads than the GPU allows.

## What goes wrong

A block has at most 1,024 threads, and at most 64 along z. A larger launch is rejected: the kernel
never runs, and `cudaDeviceSynchronize` still returns success. A size that the code checks or caps
too loosely is a warning. One that follows the size of the data unchecked is a limit, which
`--warn-limits` shows. A parameter that only sets the block needs `--strict`.

## Example

```cuda
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
void run(float *out) { fill<<<1, dim3(32, 33)>>>(out); }
```

Corrected:

```cuda
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
void run(float *out) { fill<<<1, dim3(32, 32)>>>(out); }
```

## When to ignore it

If callers never pass such sizes. Stating their range in the settings says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import (
    Context,
    checks_passed,
    kernel_of,
)
from cudalint.diagnostics.formulas import of_sizes
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        if breach := limits.block_breach(view):
            launch, (name, value, limit, verdict) = view.launch, breach
            sizes = wording.shape(launch.block, verdict.scenario)
            amount = f"{sizes} = {value:,}" if "×" in sizes else sizes
            amount = f"{amount} threads" if name == "threads" else f"{value:,} threads along z"
            finding = context.fault(
                launch,
                launch.event.site,
                verdict,
                f"the block has {amount}, and {context.gpu.name} allows {limit:,}; "
                f"{wording.REJECTED}",
                "Use a fixed block, such as 256 threads, and put the rest of the work in the grid.",
                [*checks_passed(launch, verdict), *kernel_of(launch)],
            )
            yield of_sizes(finding, view, launch.block)


RULE = Rule("block-too-large", "launch", Severity.ERROR, __doc__, check)
