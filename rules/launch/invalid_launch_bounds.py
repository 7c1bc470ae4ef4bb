"""`__launch_bounds__` asks for more than an SM holds.

## What goes wrong

When threads × blocks is above what an SM holds, ptxas warns and drops the number of blocks, so
the register budget that it was meant to set is gone. An SM holds 1,024, 1,536 or 2,048 threads,
depending on the architecture.

## Example

```cuda
__global__ void __launch_bounds__(1024, 4) fill(float *out) { out[threadIdx.x] = 1; }
```

Corrected:

```cuda
__global__ void __launch_bounds__(256, 4) fill(float *out) { out[threadIdx.x] = 1; }
```

## When to ignore it

If the file is never built for that architecture.
"""

from collections.abc import Iterator

from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    arch = context.gpu.arch
    for kernel in context.file.program.kernels:
        threads, blocks = kernel.attributes.max_threads, kernel.attributes.min_blocks or 1
        if not threads:
            continue
        # HIP's second number counts warps on an execution unit, not blocks.
        text = kernel.span.file.text
        blocks = 1 if b"hip_runtime" in text and b"cuda" not in text else blocks
        if threads * blocks > arch.max_threads_per_sm:
            asked = (
                f"{threads:,} threads × {wording.count(blocks, 'block')} = {threads * blocks:,} "
                "threads"
            )
            limit = arch.max_threads_per_sm
        elif blocks > arch.max_blocks_per_sm:
            asked, limit = f"{blocks} blocks", arch.max_blocks_per_sm
        else:
            continue
        ignored = "them" if threads > arch.max_threads_per_sm else "the number of blocks"
        yield context.finding(
            kernel.attributes.bounds_span or kernel.span,
            Outcome.CONTRADICTS_ITSELF,
            f"the bounds of `{kernel.signature}` ask for {asked} on an SM, and one of "
            f"{context.gpu.name} holds {limit:,}; ptxas ignores {ignored}",
            f"Declare the block's real size: at most {arch.max_threads_per_block:,} threads."
            if threads > arch.max_threads_per_sm
            else "Work the number of blocks out from `__CUDA_ARCH__`, or lower it.",
            related=[note(kernel.span, "the kernel")],
        )


RULE = Rule(
    "invalid-launch-bounds", "launch", Severity.WARNING, __doc__, check, is_of_whole_file=True
)
