"""Python passes a number or an array whose type is not that of the kernel's parameter.

## What goes wrong

CuPy and PyCUDA pack each argument by its own type, and the kernel reads those bytes as another. A
Python `float` is passed as a double, and an array is `float64` unless it says otherwise. No error
is raised, and the values are garbage.

## Example

```python
import cupy as cp

source = 'extern "C" __global__ void scale(float *v, float by) { v[threadIdx.x] *= by; }'
scale = cp.RawKernel(source, "scale")
prices = cp.ones(256, dtype=cp.float32)
scale((1,), (256,), (prices, 0.5))
```

Corrected:

```python
import cupy as cp

source = 'extern "C" __global__ void scale(float *v, float by) { v[threadIdx.x] *= by; }'
scale = cp.RawKernel(source, "scale")
prices = cp.ones(256, dtype=cp.float32)
scale((1,), (256,), (prices, cp.float32(0.5)))
```

## When to ignore it

If the kernel is meant to read the bits as another type.
"""

from collections.abc import Iterator

from cudalint.analysis.host.python_arguments import arguments_of
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.types import FloatType, IntType, Type
from cudalint.rule import Rule

_OF_PYTHON = {"int": "a Python int", "float": "a Python float, which is a double"}


def check(context: Context) -> Iterator[Finding]:
    for launch in context.file.launches:
        wrong = next((it for it in arguments_of(launch) if it.has_another_type), None)
        if wrong is None:
            continue
        # PyCUDA refuses Python's own numbers with an exception.
        if wrong.dtype in _OF_PYTHON and wrong.library == "pycuda" and not wrong.is_array:
            continue
        if not context.happens(launch.event):
            continue
        given = (
            f"an array of {wrong.dtype}"
            if wrong.is_array
            else _OF_PYTHON.get(wrong.dtype, f"a {wrong.dtype}")
        )
        dtype = _dtype(wrong.wanted)
        help = f"Pass it as `numpy.{dtype}(...)`."
        if wrong.is_array:
            help = f"Make the array with `dtype=numpy.{dtype}`."
        yield context.fault(
            launch,
            launch.event.site,
            Outcome.FAILS,
            f"`{wrong.parameter.name}` is given {given}, and the kernel reads it as {dtype}",
            help,
            [note(wrong.parameter.span, "declared here")],
        )


def _dtype(type: Type) -> str:
    sign = "u" if isinstance(type, IntType) and not type.signed else ""
    return f"{'float' if isinstance(type, FloatType) else sign + 'int'}{8 * (type.size_bytes or 0)}"


RULE = Rule("argument-type", "python", Severity.ERROR, __doc__, check, reads_kernels=False)
