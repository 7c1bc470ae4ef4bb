"""A kernel uses clusters, an intrinsic or PTX that the target lacks, or is empty there.

## What goes wrong

nvcc or ptxas refuses the file for that architecture. A kernel whose whole body is under
`#if __CUDA_ARCH__` compiles, and then does nothing.

A feature such as `wgmma` is taken to be there on the right capability, with or without the suffix.

## Example

With `--gpu t4`:

```cuda
__global__ void total(unsigned *v) {
  v[0] = __reduce_add_sync(~0u, v[threadIdx.x]);
}
void run(unsigned *v) { total<<<1, 32>>>(v); }
```

Corrected:

```cuda
__global__ void total(unsigned *v) {
#if __CUDA_ARCH__ >= 800
  v[32] = __reduce_add_sync(~0u, v[threadIdx.x]);
#else
  atomicAdd(&v[32], v[threadIdx.x]);
#endif
}
void run(unsigned *v) { total<<<1, 32>>>(v); }
```

## When to ignore it

If the build compiles this file only for newer architectures. A compilation database says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.features import emptied, lacks
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    arch = context.gpu.compiled_for.name
    for span, name, feature in lacks(context):
        yield context.finding(
            span,
            Outcome.FAILS,
            f"`{name}` needs {feature}, so the file does not compile for {arch}",
            "Put it under a test of `__CUDA_ARCH__`, with another way for older GPUs.",
        )
    for launch in emptied(context):
        yield context.fault(
            launch,
            launch.event.site,
            Outcome.MAY_FAIL,
            f"the body of `{launch.event.kernel_name}` is empty for {arch}, so it does nothing",
            "Give it an `#else` that does the work, or that calls `__trap()`.",
            kernel_of(launch),
        )


RULE = Rule("unsupported-feature", "launch", Severity.ERROR, __doc__, check, needs_own_parse=True)
