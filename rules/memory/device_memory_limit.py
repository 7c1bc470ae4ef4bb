"""Live allocations and the stack reservation are above the GPU's memory.

## What goes wrong

The allocation or launch that doesn't fit fails. A program that doesn't check goes on with a null
pointer or with nothing computed. Only sizes written in the source count, and managed memory
doesn't, since it may exceed the GPU's. What a loop of known length never frees is added up.

The rule is silent after a test of `cudaMemGetInfo`'s answer, and where the same function retries
the allocation, makes it another way, or passes over the round of a loop in which it fails.

## Example

```cuda
int main() {
  size_t cells = 2000ul * 2000 * 2000;
  double *now, *next;
  cudaMalloc(&now, cells * sizeof(double));
  cudaMalloc(&next, cells * sizeof(double));
}
```

Corrected:

```cuda
int main() {
  size_t cells = 500ul * 500 * 500;
  double *now, *next;
  cudaMalloc(&now, cells * sizeof(double));
  cudaMalloc(&next, cells * sizeof(double));
}
```

## When to ignore it

If a caller falls back to a smaller size when the allocation fails.
"""

from collections.abc import Iterator

from cudalint.analysis.program.fallbacks import is_a_try
from cudalint.analysis.program.launch import follows_answer_of
from cudalint.analysis.reaching import level_of
from cudalint.analysis.resources.reservations import memory_use
from cudalint.analysis.verdicts import Level
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.gpu.sizes import format_bytes
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Allocation, Setting


def check(context: Context) -> Iterator[Finding]:
    available = context.gpu.available_bytes
    for trace in context.file.host_traces if available else ():
        said: list[Level] = []
        for event, live, stack in memory_use(context, trace):
            # A stack that is too large by itself is for the stack rules to report.
            if not available or live + stack <= available or stack > available:
                continue
            # Code that asks how much memory is free knows better than we do.
            if follows_answer_of(event, "cudaMemGetInfo"):
                continue
            level = level_of(context, trace, event)
            if not level or any(level.level <= it for it in said):
                continue
            if is_a_try(context.file.program, event.at.span):
                continue
            rounds = event.leaking_rounds if isinstance(event, Allocation) else 1
            when = f"after the loop's {rounds:,} rounds, " if rounds > 1 else ""
            with_stack = f" and the stack reservation {format_bytes(stack)}" if stack else ""
            what = "allocation" if isinstance(event, Allocation) else "launch"
            what = "call" if isinstance(event, Setting) else what
            yield context.host_fault(
                event,
                level,
                f"{when}live allocations take {format_bytes(live)}{with_stack}, of the "
                f"{format_bytes(available)} on {context.gpu.name}; this {what} fails",
                "Work in smaller pieces, or free what is no longer needed first.",
            )
            said.append(level.level)
            if not event.at.doublings:
                break


RULE = Rule("device-memory-limit", "memory", Severity.ERROR, __doc__, check, reads_kernels=False)
