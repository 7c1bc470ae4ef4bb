"""The grid comes from a division that rounds down.

## What goes wrong

`n / 256` drops the last, partly filled block, and `ceil(n / 256)` does too, because the integers
are divided first. A kernel with a guard shows that it expects such sizes. Without a guard the
size may be known to divide, so that is a limit, which `--warn-limits` shows.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<n / 256, 256>>>(out, n); }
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

If the size always divides. Checking that in the launcher says so.
"""

from collections.abc import Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import GapCause
from cudalint.diagnostics import edits, origins, wording
from cudalint.diagnostics.context import Context, kernel_of, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        for gap, _ in causes.gaps_by(view, GapCause.ROUNDED_DOWN):
            sizes = launch.sizes_behind([gap.extent.index])
            division = origins.division_source(launch, sizes[::-1])
            related = [note(division.span, "rounded down here")] if division else []
            if gap.extent.guard:
                help, fix = (
                    "Round the division up: `(n + block - 1) / block`.",
                    edits.round_up(division),
                )
                related.append(note(wording.gap_span(launch, gap), "the guard admits the rest"))
            else:
                help, fix = "Check that the size divides, or round up and add a guard.", None
                related += kernel_of(launch)
            message = f"{wording.missed(launch, gap)}: the launch's size is rounded down"
            yield context.fault(launch, launch.event.site, gap.verdict, message, help, related, fix)


RULE = Rule("truncated-grid", "coverage", Severity.ERROR, __doc__, check)
