"""Arrays on the host's stack are larger than the stack.

## What goes wrong

A thread's stack is 8 MiB on Linux and macOS, and 1 MiB on Windows. A function whose arrays don't
fit crashes as it is entered, before any CUDA call, which makes the fault look like one of the
GPU. An array whose length is an unchecked input needs `--strict`, unless inputs whose product is at
most 2¹⁸ overflow the stack: that is a limit, which `--warn-limits` shows.

## Example

```cuda
void upload(float *device) {
  float values[4 << 20] = {};
  cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
}
```

Corrected:

```cuda
void upload(float *device) {
  static float values[4 << 20];
  cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
}
```

## When to ignore it

If the program always runs with a larger stack.

## Settings

`stack-bytes` (8388608): the size of the host's stack.
"""

from collections.abc import Iterator

from cudalint.analysis.faults import limits
from cudalint.analysis.program.launch import events_of
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.gpu.limits import HOST_STACK_BYTES
from cudalint.gpu.sizes import format_bytes
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import StackUse
from cudalint.symbolic.evaluate.memory import has_made_up_size
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import UNKNOWABLE


def check(context: Context) -> Iterator[Finding]:
    for trace in context.file.host_traces:
        findings = [_overflow(context, use) for use in events_of(trace, StackUse)]
        # The last array of a function brings the total that the user needs to hear.
        yield from [each for each in findings if each][-1:]


def _overflow(context: Context, use: StackUse) -> Finding | None:
    limit = int(context.thresholds["stack-bytes"])
    arrays = [each for each in use.region.live() if each.size and not each.size.traits & UNKNOWABLE]
    arrays = [each for each in arrays if not has_made_up_size(each.type)]
    total = build.total(each.size for each in arrays if each.size)
    if total.integer and total.integer <= limit:
        return None
    # A small array in a callee adds nothing to what its caller is already told.
    own_bytes = use.region.size and use.region.size.integer
    if use.region not in arrays or (own_bytes and own_bytes < limit // 16):
        return None
    verdict = limits.host_breach(context.inquiry(), use, total, limit)
    return verdict and context.host_fault(
        use,
        verdict,
        f"{format_bytes(verdict.scenario.integer(total) or 0)} of arrays are on the stack of "
        f"`{use.function}`, which holds {format_bytes(limit)}; the program crashes",
        "Use std::vector or malloc."
        if total.value is None
        else "Use std::vector or malloc, or make the arrays static.",
        related=[note(each.span, "also on the stack") for each in arrays if each.span],
    )


RULE = Rule(
    "host-stack-array",
    "memory",
    Severity.ERROR,
    __doc__,
    check,
    thresholds={"stack-bytes": HOST_STACK_BYTES},
)
