"""A block is larger than the kernel's `__launch_bounds__`.

## What goes wrong

The bound is a promise to the compiler, and the driver rejects a launch that breaks it by even one
thread. `cudaDeviceSynchronize` still returns success.

A block that follows the size of the data unchecked is a limit, which `--warn-limits` shows. So is
any block that depends on an input in a file that mentions `__CUDA_ARCH__`, since the host may
choose it by the same GPU as the bound.

## Example

```cuda
__global__ void __launch_bounds__(128) fill(float *out) { out[threadIdx.x] = 1; }
void run(float *out) { fill<<<1, 256>>>(out); }
```

Corrected:

```cuda
__global__ void __launch_bounds__(256) fill(float *out) { out[threadIdx.x] = 1; }
void run(float *out) { fill<<<1, 256>>>(out); }
```

## When to ignore it

If callers never pass such sizes. Stating their range in the settings says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.analysis.suspicions import Sign
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, checks_passed, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import constant


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch, kernel = view.launch, view.launch.kernel
        if kernel is None or not kernel.attributes.max_threads:
            continue
        bound = kernel.attributes.max_threads
        # Ex) a bound under `#if __CUDA_ARCH__`, and a block that the host chooses by the same GPU.
        may_follow_gpu = context.file.program.mentions_arch
        threads = limits.Quantity("threads", limits.volume(launch.block), constant(bound))
        breach = limits.breach(view, threads, Sign.ASSUMED if may_follow_gpu else Sign.NONE)
        # A block that no kernel could have is for block-too-large to report.
        if breach and breach.value <= context.gpu.arch.max_threads_per_block:
            yield context.fault(
                launch,
                launch.event.site,
                breach.verdict,
                f"the block has {breach.value:,} threads, and the `__launch_bounds__` "
                f"of `{kernel.signature}` allow {bound:,}; {wording.REJECTED}",
                "Use one constant for the block and for the bound.",
                [
                    note(kernel.attributes.bounds_span or kernel.span, "the bound"),
                    *checks_passed(launch, breach.verdict),
                ],
            )


RULE = Rule("launch-bounds-exceeded", "launch", Severity.ERROR, __doc__, check)
