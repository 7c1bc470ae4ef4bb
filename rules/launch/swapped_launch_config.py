"""The grid and the block are exchanged.

## What goes wrong

The grid comes first in `<<<grid, block>>>`. The other way round, a launch works for small inputs
and is rejected once the number of blocks passes 1,024.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<256, (n + 255) / 256>>>(out, n); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 255) / 256, 256>>>(out, n); }
```

## When to ignore it

If the number of blocks really is fixed, and callers keep the block small.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import (
    Context,
    kernel_of,
)
from cudalint.diagnostics.formulas import of_sizes
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        if limits.is_swapped(view) and (breach := limits.block_breach(view)):
            launch, scenario = view.launch, breach.verdict.scenario
            grid, block = (wording.shape(each, scenario) for each in (launch.grid, launch.block))
            finding = context.fault(
                launch,
                launch.event.site,
                breach.verdict,
                f"grid and block look exchanged: {grid} blocks of {block} threads, where "
                f"{context.gpu.name} allows {breach.limit:,}; {wording.REJECTED}",
                "Put the number of blocks first: <<<grid, block>>>.",
                kernel_of(launch),
            )
            yield of_sizes(finding, view, (*launch.grid, *launch.block))


RULE = Rule("swapped-launch-config", "launch", Severity.ERROR, __doc__, check)
