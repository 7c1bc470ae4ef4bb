"""A copy or a fill runs past one of its buffers, or has a size or value that was not meant.

## What goes wrong

Past device memory, the call usually returns an error and does nothing. Past host memory, it reads
or overwrites whatever lies there. The rule also finds `sizeof` of a pointer for the size of its
buffer, `sizeof(float)` for each of its doubles, and `cudaMemset` with swapped arguments or with a
float, of which it takes one byte.

## Example

```cuda
void clear(int n) {
  float *v;
  cudaMalloc(&v, n * sizeof(float));
  cudaMemset(v, 0, n * sizeof(double));
}
```

Corrected:

```cuda
void clear(int n) {
  float *v;
  cudaMalloc(&v, n * sizeof(float));
  cudaMemset(v, 0, n * sizeof(float));
}
```

## When to ignore it

If callers never pass such sizes. Checking that before the call says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.copies import Slip, copy_overruns, slips
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.naming import is_phrase
from cudalint.rule import Rule

_WORDS = {
    Slip.SIZE_OF_POINTER: "`sizeof({0})` is the pointer's size, so this covers only 8 B",
    Slip.SWAPPED: "this fills 0 B: `{0}` stands where the value is due",
    Slip.FLOAT_VALUE: "`cudaMemset` sets each byte, so no element becomes {0}",
    Slip.SIZE_OF_ANOTHER_TYPE: "`{0}` is less than an element, so this covers only a part",
}
_HELPS = {
    Slip.SIZE_OF_POINTER: "Give the number of elements times the size of one.",
    Slip.SWAPPED: "Give the value first, and then the size.",
    Slip.FLOAT_VALUE: "Fill the buffer with a kernel, or with `thrust::fill`.",
    Slip.SIZE_OF_ANOTHER_TYPE: "Take the size of the buffer's own element.",
}


def check(context: Context) -> Iterator[Finding]:
    for event, region, is_write, end, size, verdict in copy_overruns(context):
        name = "its buffer" if is_phrase(region.name) else f"`{region.name}`"
        yield context.host_fault(
            event,
            verdict,
            f"this {'writes' if is_write else 'reads'} up to byte {end:,} of {name}, "
            f"which holds {size:,} B",
            "Work out the sizes of the buffer and of the copy from one count and one type.",
            [note(region.span, "the buffer")] if region.span else [],
        )
    for copy, slip, text in slips(context):
        message = _WORDS[slip].format(text)
        yield context.host_fault(copy, Outcome.CONTRADICTS_ITSELF, message, _HELPS[slip])


RULE = Rule("copy-overrun", "memory", Severity.ERROR, __doc__, check, reads_kernels=False)
