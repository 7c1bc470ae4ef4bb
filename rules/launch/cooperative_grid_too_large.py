"""A cooperative launch has more blocks than can be resident.

## What goes wrong

All blocks of a cooperative launch must run at once, or it is refused. While the registers are
unknown the limit used here is an upper bound, so the real one may be lower still.

## Example

```cuda
__global__ void relax(float *out) { out[blockIdx.x] = 1; }
void run(float *out) {
  void *args[] = {&out};
  cudaLaunchCooperativeKernel((void *)relax, 4096, 256, args, 0, 0);
}
```

Corrected:

```cuda
__global__ void relax(float *out) { out[blockIdx.x] = 1; }
void run(float *out) {
  void *args[] = {&out};
  cudaLaunchCooperativeKernel((void *)relax, 32, 256, args, 0, 0);
}
```

## When to ignore it

If the program falls back to another launch when this one is refused.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.analysis.resources.filling import fill
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import constant


def check(context: Context) -> Iterator[Finding]:
    gpu = context.gpu
    for view in context.views():
        launch = view.launch
        figures = fill(context, view) if launch.event.is_cooperative else None
        # With no room for even one block, another rule names the reason.
        if figures is None or gpu.sm_count is None or not figures.occupancy.blocks_per_sm:
            continue
        per_sm = figures.occupancy.blocks_per_sm
        most = constant(per_sm * gpu.sm_count)
        if breach := limits.breach(
            view, limits.Quantity("blocks", limits.volume(launch.grid), most)
        ):
            yield context.fault(
                launch,
                launch.event.site,
                breach.verdict,
                f"the cooperative grid has {breach.value:,} blocks, and {gpu.name} holds "
                f"at most {gpu.sm_count} SMs × {per_sm} = {most.value:,}; the launch is refused",
                "Launch as many blocks for each SM as "
                "cudaOccupancyMaxActiveBlocksPerMultiprocessor gives, and loop over the rest.",
                kernel_of(launch),
            )


RULE = Rule("cooperative-grid-too-large", "launch", Severity.ERROR, __doc__, check)
