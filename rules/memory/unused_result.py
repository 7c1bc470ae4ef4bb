"""What a kernel computes is never fetched.

## What goes wrong

The host goes on with the values that it had before. The rule speaks where a copy to the device or
one of the input stands in the place of the copy back, and where `main` fetches nothing and yet goes
on to use its own copy of a buffer that the kernel wrote. A program that only times a kernel is left
alone.

## Example

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run(float *result) {
  float *v;
  cudaMalloc(&v, 1024);
  fill<<<1, 256>>>(v);
  cudaMemcpy(v, result, 1024, cudaMemcpyHostToDevice);
  cudaFree(v);
}
```

Corrected:

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run(float *result) {
  float *v;
  cudaMalloc(&v, 1024);
  fill<<<1, 256>>>(v);
  cudaMemcpy(result, v, 1024, cudaMemcpyDeviceToHost);
  cudaFree(v);
}
```

## When to ignore it

If the kernel is run only to be profiled.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.results import unused_results
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for launch, region, upload in unused_results(context):
        result = f"what `{launch.event.kernel_name}` writes to `{region.name}`"
        message = f"{result} is never copied back"
        help = "Copy it to the host with `cudaMemcpyDeviceToHost`."
        if upload:
            message = f"{result} is overwritten by a copy to the device, and never copied back"
        span = upload.at.span if upload else launch.event.site
        yield context.fault(launch, span, Outcome.CONTRADICTS_ITSELF, message, help)


RULE = Rule("unused-result", "memory", Severity.WARNING, __doc__, check)
