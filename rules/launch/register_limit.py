"""A block needs more registers than an SM has.

## What goes wrong

An SM has 65,536 registers, so a kernel that uses more than 64 cannot run with 1,024 threads. The
launch fails with "too many resources requested". Source cannot show the number, so the rule needs
`--ptxas-log` or `--nvcc`.

## Example

With `--nvcc`:

```cuda
__global__ void moments(const double *in, double *out, int n) {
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
__global__ void moments(const double *in, double *out, int n) {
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

If the figures come from a build with other flags than the one that ships.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.gpu.limits import WARP_THREADS
from cudalint.gpu.occupancy import occupancy
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import constant


def check(context: Context) -> Iterator[Finding]:
    arch = context.gpu.arch
    for view in context.views():
        launch, measured = view.launch, context.measured(view.launch.kernel)
        if measured is None:
            continue
        sizes = range(WARP_THREADS, arch.max_threads_per_block + 1, WARP_THREADS)
        fitting = [
            each for each in sizes if occupancy(arch, each, measured.registers).blocks_per_sm
        ]
        most = max(fitting, default=0)
        breach = limits.breach(
            view, limits.Quantity("threads", limits.volume(launch.block), constant(most))
        )
        if breach and breach.value <= arch.max_threads_per_block:
            yield context.fault(
                launch,
                launch.event.site,
                breach.verdict,
                f"{breach.value:,} threads × {measured.registers} registers don't fit the "
                f"{arch.max_registers_per_block:,} that a block has on {context.gpu.name}; "
                f"{wording.REJECTED}",
                f"Use at most {most:,} threads, or declare the block size in `__launch_bounds__`.",
                kernel_of(launch),
            )


RULE = Rule("register-limit", "launch", Severity.ERROR, __doc__, check)
