"""The block's size or its shared memory leaves much of each SM unused.

## What goes wrong

An SM holds whole blocks, and only so many. Blocks that are very small, or that don't divide its
threads, leave it with fewer warps to hide latency with. While the registers are unknown, the
occupancy given is an upper bound.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 31) / 32, 32>>>(out, n); }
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

If the kernel is tuned. Occupancy is a means, and many fast kernels have little of it.

## Settings

`occupancy` (0.7): the share of an SM's threads below which a launch is noted. Where shared memory
is the limit, half of it applies.
"""

from collections.abc import Iterator

from cudalint.analysis.resources.filling import Fill, fill
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.gpu.limits import WARP_THREADS
from cudalint.gpu.occupancy import occupancy
from cudalint.gpu.sizes import KIB, format_bytes, round_up
from cudalint.rule import Rule

_USUAL_BLOCKS = (64, 128, 256, 512, 1024)
_WORTHWHILE_GAIN = 1.25


def check(context: Context) -> Iterator[Finding]:
    gpu, least = context.gpu, context.thresholds["occupancy"]
    for view in context.views():
        figures, kernel = fill(context, view), view.launch.kernel
        if figures is None or not 0 < figures.occupancy.fraction < least:
            continue
        # Bounds that name a number of blocks show that the author has chosen.
        if kernel is None or kernel.attributes.min_blocks:
            continue
        blocks = figures.occupancy.blocks_per_sm
        # A grid that is resident all at once gains nothing from more room.
        if figures.grid_blocks and figures.grid_blocks <= blocks * (gpu.sm_count or 1):
            continue
        if better := _better(context, figures):
            at_most = "" if figures.registers else "at most "
            yield context.fault(
                view.launch,
                view.launch.event.site,
                Outcome.IS_SLOW,
                f"on an SM of {gpu.name}, {wording.count(blocks, 'block')} of "
                f"{wording.count(figures.block_threads, 'thread')} "
                f"{'fills' if blocks == 1 else 'fill'} {at_most}{_share(context, figures)} "
                f"({figures.occupancy.fraction:.0%}); {better}",
                "Use that value, and measure the kernel.",
                related=kernel_of(view.launch),
            )


def _share(context: Context, figures: Fill) -> str:
    """A partial warp takes the room of a whole one, so there it is warps that count."""
    blocks, room = figures.occupancy.blocks_per_sm, context.gpu.arch.max_threads_per_sm
    if figures.block_threads % WARP_THREADS == 0:
        return f"{blocks * figures.block_threads:,} of {room:,} threads"
    warps = blocks * round_up(figures.block_threads, WARP_THREADS) // WARP_THREADS
    return f"{warps} of {room // WARP_THREADS} warps"


def _better(context: Context, figures: Fill) -> str | None:
    arch, now = context.gpu.arch, figures.occupancy
    if "shared" in now.limited_by:
        # Kernels trade occupancy for shared memory on purpose, so only speak of the worst.
        if now.fraction >= context.thresholds["occupancy"] / 2:
            return None
        blocks = now.blocks_per_sm * 2
        budget = (arch.shared_per_sm // blocks - arch.reserved_shared_per_block) // KIB * KIB
        return (
            f"{format_bytes(budget)} of shared memory, not {figures.shared_bytes:,} B, "
            f"gives {blocks} blocks"
        )
    options = {
        threads: occupancy(arch, threads, figures.registers, 0, figures.shared_bytes, True)
        for threads in sorted(_USUAL_BLOCKS, key=lambda each: abs(each - figures.block_threads))
    }
    threads, best = max(options.items(), key=lambda option: option[1].fraction)
    if best.fraction < now.fraction * _WORTHWHILE_GAIN:
        return None
    return (
        f"{threads} threads give {wording.count(best.blocks_per_sm, 'block')} and "
        f"{best.fraction:.0%}"
    )


RULE = Rule(
    "low-occupancy", "occupancy", Severity.NOTE, __doc__, check, thresholds={"occupancy": 0.7}
)
