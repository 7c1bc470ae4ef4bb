"""Work on two streams uses one buffer, with nothing to order the two.

## What goes wrong

Streams run independently, so a kernel may start before the copy that feeds it has ended. The
result is right on most runs. The default stream waits for other streams, unless they were created
with `cudaStreamNonBlocking`, as those of PyTorch and CuPy are.

Only streams that are created in sight are compared, and that of a launch written with
`hipLaunchKernelGGL` is unknown. A call of unseen code counts as a wait for all.

## Example

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run(float *v, float *pinned) {
  cudaStream_t work, copies;
  cudaStreamCreate(&work), cudaStreamCreate(&copies);
  fill<<<1, 256, 0, work>>>(v);
  cudaMemcpyAsync(pinned, v, 1024, cudaMemcpyDeviceToHost, copies);
}
```

Corrected:

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run(float *v, float *pinned) {
  cudaStream_t work, copies;
  cudaStreamCreate(&work), cudaStreamCreate(&copies);
  fill<<<1, 256, 0, work>>>(v);
  cudaStreamSynchronize(work);
  cudaMemcpyAsync(pinned, v, 1024, cudaMemcpyDeviceToHost, copies);
}
```

## When to ignore it

If any order of the two gives an acceptable result.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.streams import overlaps
from cudalint.diagnostics import host_wording
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for first, second, verdict, is_with_default in overlaps(context, with_the_host=False):
        why = "; a non-blocking stream and the default one don't wait for each other"
        yield context.host_fault(
            second.event,
            verdict,
            f"{host_wording.action(second)} while, on another stream, {host_wording.still(first)}"
            + why * is_with_default,
            "Use one stream for both, or let the second wait for an event after the first.",
            host_wording.places(first, second),
        )


RULE = Rule("stream-race", "sync", Severity.WARNING, __doc__, check)
