"""A PyTorch operator launches on the current device, which need not be that of its tensors.

## What goes wrong

With a tensor on `cuda:1` while `cuda:0` is current, the kernel runs on the wrong GPU. It dies with
an illegal address, or runs slowly and unordered with the tensor's own stream.

It is a limit, and a warning where at least half of the file's operators set the device.

## Example

With `--warn-limits`:

```cuda
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>
__global__ void twice(float *v) { v[blockIdx.x] *= 2; }
void scale(torch::Tensor x) {
  TORCH_CHECK(x.is_contiguous());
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

If every caller sets the device first, or the program uses one GPU.
"""

from collections.abc import Iterator

from cudalint.analysis.host.operators import unguarded
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for lapse in unguarded(context):
        launch, tensor, example, _ = lapse
        yield context.fault(
            launch,
            launch.event.site,
            lapse.outcome,
            f"`{launch.event.kernel_name}` runs on the current device, "
            f"and `{tensor}` may be on another",
            "Start the operator with a `c10::cuda::CUDAGuard` for the tensor's device.",
            [note(example.at.span, "another operator sets the device")] if example else [],
        )


RULE = Rule(
    "missing-device-guard",
    "torch",
    Severity.WARNING,
    __doc__,
    check,
    reads_kernels=False,
    is_of_whole_file=True,
)
