"""A loop's stride is not the number of threads that share the loop.

## What goes wrong

With a longer stride, elements are skipped. With a shorter one they are visited twice, which is
reported only where it changes the result: in an update in place, an atomic addition or a sum.

## Example

```cuda
__global__ void fill(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x)
    out[i] += 1;
}
void run(float *out, int n) { fill<<<64, 256>>>(out, n); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    out[i] += 1;
}
void run(float *out, int n) { fill<<<64, 256>>>(out, n); }
```

## When to ignore it

If only every so many elements are meant.
"""

from collections.abc import Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import GapCause
from cudalint.analysis.faults.stride_loops import repeats
from cudalint.diagnostics import origins, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule

_HELP = "Step by the number of threads in the index, such as `blockDim.x * gridDim.x`."


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        for gap, _ in causes.gaps_by(view, GapCause.STRIDE_TOO_LONG):
            message = (
                f"{wording.missed(launch, gap)}: the loop's stride and its threads don't match"
            )
            yield context.fault(launch, wording.gap_span(launch, gap), gap.verdict, message, _HELP)
        for loop, element, step, span, verdict in repeats(view):
            yield context.fault(
                launch,
                loop.span,
                verdict,
                f"index {element:,} is counted twice: the stride is {step:,}, "
                f"and the threads span {span:,} indices",
                _HELP,
                [note(it, "the step") for it in origins.steps_of(launch, context.file.graph, loop)],
            )


RULE = Rule("wrong-stride", "coverage", Severity.ERROR, __doc__, check)
