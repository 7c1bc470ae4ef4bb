"""A grid has more blocks along an axis than the GPU allows.

## What goes wrong

A grid has at most 65,535 blocks along y and z, and on GPUs before compute capability 3.0 along x
too. A larger launch is rejected, while `cudaDeviceSynchronize` still returns success. A size that
the code checks or caps too loosely is a warning. An unchecked one, such as a number of rows, is a
limit, which `--warn-limits` shows. It needs `--strict` if only inputs whose product is above 2¹⁸
reach it, or if the whole `dim3` is a parameter.

## Example

```cuda
__global__ void fill(float *out) { out[blockIdx.y * 32 + threadIdx.x] = 1; }
void run(float *out) { fill<<<dim3(1, 100000), 32>>>(out); }
```

Corrected:

```cuda
__global__ void fill(float *out) { out[blockIdx.x * 32 + threadIdx.x] = 1; }
void run(float *out) { fill<<<100000, 32>>>(out); }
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
        if breach := limits.grid_breach(view):
            launch, (axis, value, limit, verdict) = view.launch, breach
            finding = context.fault(
                launch,
                launch.event.site,
                verdict,
                f"the grid has {value:,} blocks along {axis}, and {context.gpu.name} "
                f"allows {limit:,}; {wording.REJECTED}",
                "Cap the grid, and loop over the rest."
                if axis == "x"
                else "Put the large axis on x, or cap the grid and loop over the rest.",
                [*checks_passed(launch, verdict), *kernel_of(launch)],
            )
            yield of_sizes(finding, view, launch.grid)


RULE = Rule("grid-too-large", "launch", Severity.ERROR, __doc__, check, reads_kernels=False)
