"""Sizes in parentheses are read as the comma operator, not as a `dim3`.

## What goes wrong

`(16, 16)` is the single number 16, so the launch has one dimension instead of two, and most of
the work is never done.

## Example

```cuda
__global__ void fill(float *out) { out[threadIdx.y * 16 + threadIdx.x] = 1; }
void run(float *out) {
  dim3 block = (16, 16);
  fill<<<1, block>>>(out);
}
```

Corrected:

```cuda
__global__ void fill(float *out) { out[threadIdx.y * 16 + threadIdx.x] = 1; }
void run(float *out) {
  dim3 block(16, 16);
  fill<<<1, block>>>(out);
}
```

## When to ignore it

There is no reason to: where one number is meant, write only that.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.program.launch import events_of
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import edits
from cudalint.diagnostics.context import Context, locate
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import CommaDim3, LaunchEvent, Trace


def check(context: Context) -> Iterator[Finding]:
    for trace in context.file.host_traces:
        for comma in events_of(trace, CommaDim3):
            finding = context.finding(
                comma.at.span,
                Outcome.CONTRADICTS_ITSELF,
                f"this is the comma operator, so the `dim3` is ({comma.kept}, 1, 1)",
                "Write `dim3(x, y)`.",
                fix=edits.construct_dim3(comma.at.span),
            )
            yield replace(finding, launches=tuple(locate(it.site) for it in _users(trace, comma)))


def _users(trace: Trace, comma: CommaDim3) -> Iterator[LaunchEvent]:
    """Yield the later launches whose grid or block may be what the comma left."""
    for event in trace.events[trace.events.index(comma) :]:
        if isinstance(event, LaunchEvent) and any(
            y.value == z.value == 1 and (not comma.kept.isdigit() or x.value == int(comma.kept))
            for x, y, z in (event.grid, event.block)
        ):
            yield event


RULE = Rule("comma-dim3", "launch", Severity.WARNING, __doc__, check, reads_kernels=False)
