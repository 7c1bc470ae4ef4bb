"""Python passes a transposed or sliced view, which the kernel takes for dense.

## What goes wrong

A kernel gets only the address of an array's first element. It sees the memory of a transpose in
the original order, and the gaps of a slice as elements.

## Example

```python
import cupy as cp

source = 'extern "C" __global__ void scale(float *v, float by) { v[threadIdx.x] *= by; }'
scale = cp.RawKernel(source, "scale")
prices = cp.ones((16, 16), dtype=cp.float32)
scale((1,), (256,), (prices.T, cp.float32(2)))
```

Corrected:

```python
import cupy as cp

source = 'extern "C" __global__ void scale(float *v, float by) { v[threadIdx.x] *= by; }'
scale = cp.RawKernel(source, "scale")
prices = cp.ones((16, 16), dtype=cp.float32)
scale((1,), (256,), (cp.ascontiguousarray(prices.T), cp.float32(2)))
```

## When to ignore it

If the kernel is written for that layout, or the order of the elements makes no difference.
"""

from collections.abc import Iterator

from cudalint.analysis.host.python_arguments import arguments_of
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    for launch in context.file.launches:
        strided = next((it for it in arguments_of(launch) if it.is_strided), None)
        if strided and context.happens(launch.event):
            yield context.fault(
                launch,
                launch.event.site,
                Outcome.CONTRADICTS_ITSELF,
                f"`{strided.parameter.name}` is given a transposed or sliced view, "
                "and the kernel sees the memory behind it",
                "Pass `ascontiguousarray` of it, and copy it back if the kernel writes it.",
                [note(strided.parameter.span, "declared here")],
            )


RULE = Rule("strided-argument", "python", Severity.WARNING, __doc__, check, reads_kernels=False)
