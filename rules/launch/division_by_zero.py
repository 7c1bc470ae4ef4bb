"""The host divides by zero on its way to a launch.

## What goes wrong

The process dies with SIGFPE. It is an error with the sizes in the source, and a warning where the
code tests for an empty input only after it has divided by it. A quotient that rounds down to 0 for
large sizes, and is then divided by, is a limit. So is a tensor's extent, in an operator that allows
for another tensor's being empty. So is its last dimension, where the later test allows for no rows,
as in `rows * x.size(-1) == 0`. Any other empty input needs `--strict`.

## Example

```cuda
__global__ void fill(float *v) { v[blockIdx.x] = 1; }
void run(float *v, int count, int length) {
  int rows = count / length;
  if (length == 0) return;
  fill<<<rows, 1>>>(v);
}
```

Corrected:

```cuda
__global__ void fill(float *v) { v[blockIdx.x] = 1; }
void run(float *v, int count, int length) {
  if (length == 0) return;
  int rows = count / length;
  fill<<<rows, 1>>>(v);
}
```

## When to ignore it

If callers never pass such sizes.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.divisions import divisions_by_zero
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for division, level, later_test in divisions_by_zero(context):
        name = division.source.right.span.text
        message = f"the divisor `{name}` is 0, and the program dies"
        help = "Keep the divisor at 1 or more, or refuse such sizes before the division."
        if isinstance(level, Outcome):
            message = f"this divides by `{name}`, which is 0 for an empty tensor"
        if later_test:
            message = f"this divides by `{name}` before the test that allows for its being 0"
            help = "Move the test before the division."
        yield context.host_fault(division, level, message, help)


RULE = Rule(
    "division-by-zero",
    "launch",
    Severity.ERROR,
    __doc__,
    check,
    reads_kernels=False,
    is_of_whole_file=True,
)
