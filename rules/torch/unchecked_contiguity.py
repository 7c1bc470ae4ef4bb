"""A kernel takes a tensor for dense, and nothing checks that it is.

## What goes wrong

A transpose or a slice shares the memory of its tensor, with other strides. A kernel that gets only
`data_ptr` then reads and writes the wrong elements, and no error says so.

It is a limit, and a warning where at least half of the file's operators check their tensors.
In a backward operator it stays a limit for a tensor that another operator checks by the same name,
unless that is a gradient.

## Example

With `--warn-limits`:

```cuda
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>
__global__ void twice(float *v) { v[blockIdx.x] *= 2; }
void scale(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  twice<<<x.numel(), 1, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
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

If every caller passes contiguous tensors.
"""

from collections.abc import Iterator

from cudalint.analysis.host.operators import unchecked_layouts
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for lapse in unchecked_layouts(context):
        launch, tensor, example, _ = lapse
        yield context.fault(
            launch,
            launch.event.site,
            lapse.outcome,
            f"`{launch.event.kernel_name}` takes `{tensor}` for dense, "
            "and it may be a view with other strides",
            "Check `is_contiguous()`, or pass the tensor's strides to the kernel.",
            [note(example.at.span, "another operator minds the layout")] if example else [],
        )


RULE = Rule(
    "unchecked-contiguity",
    "torch",
    Severity.WARNING,
    __doc__,
    check,
    reads_kernels=False,
    is_of_whole_file=True,
)
