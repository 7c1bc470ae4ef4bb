"""A thread uses the result of a reduction that only the first thread has.

## What goes wrong

A reduction with `__shfl_down_sync` leaves the total in the first lane, and parts of it in the
others. So does CUB's `WarpReduce`, and its `BlockReduce` has a result only in thread 0. Where the
warps' sums are read under `threadIdx.x < warps`, only the first warp gets the total. Other threads
that go on with what they have give wrong results, with no error.

The rule is silent where each thread only stores its part in an element of its own.

## Example

```cuda
__global__ void normalise(float *v) {
  float x = v[threadIdx.x], sum = x;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  v[threadIdx.x] = x / sum;
}
void run(float *v) { normalise<<<1, 32>>>(v); }
```

Corrected:

```cuda
__global__ void normalise(float *v) {
  float x = v[threadIdx.x], sum = x;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  v[threadIdx.x] = x / __shfl_sync(0xffffffff, sum, 0);
}
void run(float *v) { normalise<<<1, 32>>>(v); }
```

## When to ignore it

If nothing reads what the other threads store.
"""

from collections.abc import Iterator

from cudalint.analysis.program.launch import events_of
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, called_from, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.collective_events import FirstOnly, WarpCall


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        trace = view.launch.trace
        if not events_of(trace, WarpCall) and not events_of(trace, FirstOnly):
            continue
        from cudalint.analysis.faults.partial_results import partial_use

        if found := partial_use(view):
            reduction, store, verdict = found
            thread = wording.own_thread(verdict.scenario)
            yield context.fault(
                view.launch,
                store.at.span,
                verdict,
                f"{thread} writes `{view.launch.name_of(store.region)}` with the result of a "
                f"reduction, which only {reduction.holder} has",
                "Hand the result to the others, by `__shfl_sync` or through shared memory, "
                "or let the first thread alone store it.",
                [note(reduction.event.at.span, "the reduction"), *called_from(reduction.event)],
            )


RULE = Rule("partial-result", "sync", Severity.WARNING, __doc__, check)
