"""A block is not a whole number of warps.

## What goes wrong

Threads run in warps of 32. The lanes that fill up a block's last warp take their share of the SM
and do nothing.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 99) / 100, 100>>>(out, n); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 127) / 128, 128>>>(out, n); }
```

## When to ignore it

If the block's shape follows the data, and the waste is measured not to matter.

## Settings

`idle` (0): the share of idle lanes above which a launch is noted.
"""

from collections.abc import Iterator

from cudalint.analysis.resources.filling import fill
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.gpu.limits import WARP_THREADS
from cudalint.gpu.sizes import round_up
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        figures = fill(context, view)
        # One thread per block is a choice, and a single block wastes next to nothing.
        if figures is None or figures.block_threads == 1 or figures.grid_blocks == 1:
            continue
        threads = figures.block_threads
        lanes = round_up(threads, WARP_THREADS)
        if lanes - threads > lanes * context.thresholds["idle"] and figures.occupancy.blocks_per_sm:
            yield context.fault(
                view.launch,
                view.launch.event.site,
                Outcome.IS_SLOW,
                f"a block of {threads:,} threads takes "
                f"{wording.count(lanes // WARP_THREADS, 'warp')}, "
                f"so {lanes - threads} of {lanes:,} lanes are idle; "
                f"{lanes:,} threads cost the same",
                f"Use a multiple of {WARP_THREADS}.",
                related=kernel_of(view.launch),
            )


RULE = Rule("partial-warp", "occupancy", Severity.NOTE, __doc__, check, thresholds={"idle": 0.0})
