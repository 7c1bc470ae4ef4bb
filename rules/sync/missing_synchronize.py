"""The host uses a result, or ends, before the GPU has done the work.

## What goes wrong

A launch and an asynchronous copy only queue their work. Managed or pinned memory that the host
reads straight afterwards still holds what it held before, and what it writes may reach work that
was queued earlier. A kernel's `printf` is lost if `main` ends before anything has waited.

`cudaMemcpy` waits, and so does a copy to pageable memory. A call of unseen code is taken to.

## Example

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
float first() {
  float *v;
  cudaMallocManaged(&v, 256 * sizeof(float));
  fill<<<1, 256>>>(v);
  return v[0];
}
```

Corrected:

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
float first() {
  float *v;
  cudaMallocManaged(&v, 256 * sizeof(float));
  fill<<<1, 256>>>(v);
  cudaDeviceSynchronize();
  return v[0];
}
```

## When to ignore it

If the program is always run with `CUDA_LAUNCH_BLOCKING=1`.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.streams import overlaps, unflushed
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import host_wording
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for first, second, verdict, _ in overlaps(context, with_the_host=True):
        yield context.host_fault(
            second.event,
            verdict,
            f"{host_wording.action(second)} while {host_wording.still(first)}",
            "Wait first, with `cudaStreamSynchronize` or `cudaDeviceSynchronize`.",
            host_wording.places(first),
        )
    for launch in unflushed(context):
        yield context.fault(
            launch,
            launch.event.site,
            Outcome.MAY_FAIL,
            f"`main` ends without waiting for `{launch.event.kernel_name}`, whose output is lost",
            "Call `cudaDeviceSynchronize` before `main` returns.",
        )


RULE = Rule("missing-synchronize", "sync", Severity.WARNING, __doc__, check)
