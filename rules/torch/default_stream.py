"""A PyTorch operator launches on the default stream, and not on PyTorch's current one.

## What goes wrong

PyTorch's other streams don't wait for the default one. Under `torch.cuda.stream(...)` the kernel
races with the operators before and after it, and a CUDA graph fails to capture it.

A file gets one finding, which points at its other such launches and copies. Where four files or
more have one, it is the project's habit, and a single finding lists them all.

A launch written with `hipLaunchKernelGGL` has an unknown stream, and is not reported.

## Example

```cuda
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>
__global__ void twice(float *v) { v[blockIdx.x] *= 2; }
void scale(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  TORCH_CHECK(x.is_contiguous());
  twice<<<x.numel(), 1>>>(x.data_ptr<float>());
}
```

Corrected:

```cuda
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>
__global__ void twice(float *v) { v[blockIdx.x] *= 2; }
void scale(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  TORCH_CHECK(x.is_contiguous());
  twice<<<x.numel(), 1, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
}
```

## When to ignore it

If the operator is never called on another stream, nor captured in a graph.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.host.operators import copies_on_default_stream, on_default_stream
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import HABIT, Finding, Severity
from cudalint.rule import Rule

_MOST_SHOWN = 3


def check(context: Context) -> Iterator[Finding]:
    work = {it.event.at.span: it.event.kernel_name for it in on_default_stream(context)}
    work |= {it.at.span: it.name for it in copies_on_default_stream(context)}
    if work:
        first, *others = work
        more = f" (and {wording.count(len(others), 'other call')})" * bool(others)
        finding = context.finding(
            first,
            Outcome.MAY_FAIL,
            f"`{work[first]}`{more} runs on the default stream, "
            "which races with PyTorch's work whenever another stream is current",
            "Launch on `at::cuda::getCurrentCUDAStream()`.",
            related=[note(it, "so does this") for it in others[:_MOST_SHOWN]],
        )
        yield replace(finding, cause=HABIT)


RULE = Rule(
    "default-stream",
    "torch",
    Severity.WARNING,
    __doc__,
    check,
    reads_kernels=False,
    is_of_whole_file=True,
)
