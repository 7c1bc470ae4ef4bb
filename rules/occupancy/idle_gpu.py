"""A looping kernel's fixed grid leaves most SMs idle.

## What goes wrong

A block runs on one SM. A kernel that strides over its data gives the right result with any grid,
but with fewer blocks than SMs the rest of the GPU waits.

## Example

```cuda
__global__ void fill(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    out[i] = 1;
}
void run(float *out, int n) { fill<<<4, 256>>>(out, n); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    out[i] = 1;
}
void run(float *out, int n) { fill<<<1024, 256>>>(out, n); }
```

## When to ignore it

If the data is always small, or other streams are meant to use the rest of the GPU.

## Settings

`share` (0.5): the part of the SMs below which a grid is noted.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.resources.filling import fill
from cudalint.analysis.threads.strides import has_work_for_more_blocks
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    sm_count = context.gpu.sm_count
    if not sm_count:
        return
    for view in context.views():
        figures = fill(context, view)
        if not figures or not figures.grid_blocks or not figures.occupancy.blocks_per_sm:
            continue
        is_few = figures.grid_blocks < sm_count * context.thresholds["share"]
        if is_few and has_work_for_more_blocks(view):
            finding = context.fault(
                view.launch,
                view.launch.event.site,
                Outcome.IS_SLOW,
                f"a fixed grid of {wording.count(figures.grid_blocks, 'block')} leaves "
                f"{sm_count - figures.grid_blocks} of the {sm_count} SMs of {context.gpu.name} "
                f"idle; {sm_count * figures.occupancy.blocks_per_sm:,} blocks would fill it",
                "Size the grid from the data, or from the device's number of SMs.",
                related=kernel_of(view.launch),
            )
            yield replace(finding, cause=f"{figures.grid_blocks} blocks")


RULE = Rule("idle-gpu", "occupancy", Severity.NOTE, __doc__, check, thresholds={"share": 0.5})
