"""A guard admits the index just past the end.

## What goes wrong

With `i <= n`, or `if (i > n) return`, one thread handles element `n` of `n`. The rule speaks when
an allocation, the grid or the length of a row shows that the bound is a count.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 255) / 256, 256>>>(out, n); }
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

If the buffer has one element more, as a table of offsets does. Then size the grid for `n + 1`.
"""

from collections.abc import Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import OverrunCause
from cudalint.analysis.extents import Source
from cudalint.diagnostics import edits, origins, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        for overrun, _, guard, allocation in causes.overruns_by(view, OverrunCause.ONE_PAST):
            assert guard is not None
            access, test = overrun.access, origins.guard_source(launch.trace, guard)
            if overrun.extent.source is Source.MEMORY:
                what = wording.past_buffer(launch, overrun, allocation)
            else:
                what = (
                    f"a thread {wording.verb(access)} `{launch.name_of(access.region)}` at index "
                    f"{overrun.position:,} of {overrun.size:,}"
                )
            yield context.fault(
                launch,
                test.span if test else access.at.span,
                overrun.verdict,
                f"{what}: the guard admits its bound",
                "Indices end one before the count: use `i < n`, or `i >= n` in an early return.",
                [note(access.at.span, "used here")],
                edits.exclude_bound(test, guard, launch.trace),
            )


RULE = Rule("off-by-one-guard", "coverage", Severity.ERROR, __doc__, check)
