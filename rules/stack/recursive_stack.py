"""Device code recurses to an unknown depth on the default stack.

## What goes wrong

The driver grows the stack for a kernel's frame, but not for recursion. The default of 1,024 bytes
lasts some 15 to 25 small frames; beyond that the kernel dies with an illegal address.

The rule is silent when constants keep the recursion shallow and its arrays within that stack, when
the compiler turns it into a loop, and when the file raises `cudaLimitStackSize`.

## Example

```cuda
__device__ int weigh(const int2 *tree, int at) {
  return at < 0 ? 0 : 1 + weigh(tree, tree[at].x) + weigh(tree, tree[at].y);
}
__global__ void count(const int2 *tree, int *out) { *out = weigh(tree, 0); }
void run(const int2 *tree, int *out) { count<<<1, 1>>>(tree, out); }
```

Corrected:

```cuda
__device__ int weigh(const int2 *tree, int at) {
  return at < 0 ? 0 : 1 + weigh(tree, tree[at].x) + weigh(tree, tree[at].y);
}
__global__ void count(const int2 *tree, int *out) { *out = weigh(tree, 0); }
void run(const int2 *tree, int *out) {
  cudaDeviceSetLimit(cudaLimitStackSize, 8 * 1024);
  count<<<1, 1>>>(tree, out);
}
```

## When to ignore it

If the data keeps the recursion shallow, or a library out of sight raises the limit. Where another
file of the program sets it, there is a notice in place of the finding.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.resources.recursion import becomes_loop
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import DEFAULT_STACK, Finding, Severity
from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.ir.program import Function
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Recursion


def check(context: Context) -> Iterator[Finding]:
    # A limit that is not a constant may be large enough.
    limits = (setting.value.integer for setting in context.settings("stack"))
    if any(not limit or limit > DEFAULT_STACK_BYTES for limit in limits):
        return
    for kernel in context.file.kernels:
        first_calls: dict[Function, Recursion] = {}
        for trace in [kernel.any_trace, *kernel.launch_traces[1:]]:
            for call in events_of(trace, Recursion):
                first_calls.setdefault(call.function, call)
        for function, call in first_calls.items():
            if not becomes_loop(function, context.file.graph):
                faults = context.kernel_faults(
                    [it for it in context.file.launches_of(kernel) if _may_recurse(it, function)],
                    call.at.span,
                    Outcome.MAY_FAIL,
                    f"`{function.name}` recurses to a depth that isn't shown to fit the default "
                    f"stack of {DEFAULT_STACK_BYTES:,} B; "
                    "past it the kernel dies with an illegal address",
                    "Use a loop with a stack of your own, "
                    "or raise cudaLimitStackSize before the launch.",
                    related=[note(function.span, "defined here")],
                )
                yield from (replace(it, cause=DEFAULT_STACK) for it in faults)


def _may_recurse(launch: Launch, function: Function) -> bool:
    calls = events_of(launch.trace, Recursion)
    return launch.trace is None or any(call.function is function for call in calls)


RULE = Rule("recursive-stack", "stack", Severity.WARNING, __doc__, check)
