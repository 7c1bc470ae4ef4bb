"""The compiler spills registers to local memory.

## What goes wrong

A kernel that needs more registers than it may have keeps the rest in local memory, and slows
down. Source cannot show this, so the rule needs `--ptxas-log` or `--nvcc`.

## Example

With `--nvcc`:

```cuda
__global__ void __launch_bounds__(1024) moments(const double *in, double *out, int n) {
  double sum[49] = {};
  for (int row = 0; row < n; ++row, in += 14)
#pragma unroll
    for (int k = 0; k < 49; ++k) sum[k] += in[threadIdx.x + k / 7] * in[threadIdx.x + 7 + k % 7];
#pragma unroll
  for (int k = 0; k < 49; ++k) out[threadIdx.x * 49 + k] = sum[k];
}
void run(const double *in, double *out, int n) { moments<<<1, 1024>>>(in, out, n); }
```

Corrected:

```cuda
__global__ void __launch_bounds__(256) moments(const double *in, double *out, int n) {
  double sum[49] = {};
  for (int row = 0; row < n; ++row, in += 14)
#pragma unroll
    for (int k = 0; k < 49; ++k) sum[k] += in[threadIdx.x + k / 7] * in[threadIdx.x + 7 + k % 7];
#pragma unroll
  for (int k = 0; k < 49; ++k) out[threadIdx.x * 49 + k] = sum[k];
}
void run(const double *in, double *out, int n) { moments<<<1, 256>>>(in, out, n); }
```

## When to ignore it

If the higher occupancy that the register cap buys is measured to be worth more.

## Settings

`bytes` (0): the spill stores above which a kernel is noted.
"""

from collections.abc import Iterator

from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for kernel in context.file.program.kernels:
        measured = context.measured(kernel)
        if measured and measured.spill_store_bytes > context.thresholds["bytes"]:
            yield context.finding(
                kernel.span,
                Outcome.IS_SLOW,
                f"`{kernel.signature}` spills at {measured.registers} registers on "
                f"{context.gpu.name}: "
                f"{measured.spill_store_bytes:,} B of stores and {measured.spill_load_bytes:,} B "
                "of loads",
                "Allow more registers with looser `__launch_bounds__`, or keep fewer values live.",
            )


RULE = Rule(
    "register-spill",
    "stack",
    Severity.NOTE,
    __doc__,
    check,
    thresholds={"bytes": 0},
    is_of_whole_file=True,
)
