"""A count of elements is given where bytes are due.

## What goes wrong

`cudaMalloc`, `cudaMemcpy` and `cudaMemset` count bytes. Given a count of elements, they succeed
on a fraction of the data. The rule speaks when a size with no `sizeof` in it equals the number of
elements that the same buffer is allocated, copied or processed with, or that one beside it is
allocated with. The width of `cudaMemcpy2D` counts bytes too.

## Example

```cuda
void upload(const float *values, int count) {
  float *device;
  cudaMalloc(&device, count * sizeof(float));
  cudaMemcpy(device, values, count, cudaMemcpyHostToDevice);
}
```

Corrected:

```cuda
void upload(const float *values, int count) {
  float *device;
  cudaMalloc(&device, count * sizeof(float));
  cudaMemcpy(device, values, count * sizeof(float), cudaMemcpyHostToDevice);
}
```

## When to ignore it

If just that many bytes are meant.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.pitched_copies import narrow_copies
from cudalint.analysis.faults.unscaled_sizes import unscaled_sizes
from cudalint.diagnostics import edits, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.describe import describe
from cudalint.ir.expressions import Call
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Allocation


def check(context: Context) -> Iterator[Finding]:
    for event, element_bytes, count, verdict, evidence, role in unscaled_sizes(context):
        is_allocation = isinstance(event, Allocation)
        action = "allocates" if is_allocation else "covers"
        is_to_a_peer = isinstance(event.call, Call) and "Peer" in describe(event.call.callee)
        size_index = 1 if is_allocation else 4 if is_to_a_peer else 2
        yield context.host_fault(
            event,
            verdict,
            f"this {action} {count:,} B, but {wording.count(count, 'element')} of {element_bytes} B"
            f" {'takes' if count == 1 else 'take'} {count * element_bytes:,} B",
            "Multiply the count by the size of an element.",
            related=[note(evidence, f"this {role}")],
            fix=edits.scale_by_sizeof(event.call, size_index, element_bytes),
        )
    for call, element_bytes, count, verdict in narrow_copies(context):
        yield context.host_fault(
            call,
            verdict,
            f"this covers {count:,} B of each row, but {wording.count(count, 'element')} of "
            f"{element_bytes} B {'takes' if count == 1 else 'take'} {count * element_bytes:,} B",
            "Multiply the count by the size of an element.",
        )


RULE = Rule("size-in-elements", "memory", Severity.ERROR, __doc__, check)
