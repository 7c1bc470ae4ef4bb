"""A stride never loops: `if` stands for `while`, or a `return` ends the loop.

## What goes wrong

Each thread handles one element and stops, so everything beyond the first pass is left undone. The
kernel returns success, and tests with small inputs pass.

A `return` in a stride loop is reported if it is unconditional, or if its condition differs from
element to element. One that ends a search, reports an error, or would hold in all later rounds
too is not. A loop gets one finding, which points at its other such exits.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = 1;
    i += blockDim.x * gridDim.x;
  }
}
void run(float *out) { fill<<<128, 128>>>(out, 33792); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) {
    out[i] = 1;
    i += blockDim.x * gridDim.x;
  }
}
void run(float *out) { fill<<<128, 128>>>(out, 33792); }
```

## When to ignore it

If the grid always covers the data. Then remove the stride.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.stride_loops import DeadStep, dead_steps, early_exits
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import Guard
from cudalint.analysis.threads.strides import is_grid_wide, unused_steps
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import edits, origins, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.expressions import Binary, Expr
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Trace


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        yield from (_step(context, view, each) for each in dead_steps(view))
        for exit, left_at, dropped, verdict, others in early_exits(view):
            yield context.fault(
                view.launch,
                exit.at.span,
                verdict,
                f"this `{exit.keyword}` ends the stride loop: "
                f"the thread that leaves at index {left_at:,} never gets to index {dropped:,}",
                "Use `continue` to go on to the thread's next element, "
                "with the step in the head of a `for`.",
                [note(it.at.span, f"so does this `{it.keyword}`") for it in others],
                stands_for=[it.at.span for it in others],
            )
    for kernel in context.file.unlaunched:
        for step, guard in unused_steps(kernel.trace):
            if is_grid_wide(step):
                message = (
                    f"the stride added to `{step.name}` is never used, "
                    "so each thread does one element"
                )
                help = _help(kernel.trace, guard)
                yield context.finding(step.at.span, Outcome.CONTRADICTS_ITSELF, message, help)


def _step(context: Context, view: View, dead: DeadStep) -> Finding:
    launch, (step, guard, gap) = view.launch, dead
    test = origins.guard_source(launch.trace, guard)
    message = f"the stride added to `{step.name}` is never used"
    if gap:
        message = f"{wording.missed(launch, gap)}: {message}"
    elif step.amount.integer is None:
        message += ": this is right only while the grid covers the data"
    else:
        message += f": this is right only while {_bound_name(test)} <= {step.amount.integer:,}"
    return context.fault(
        launch,
        test.span if test else step.at.span,
        gap.verdict if gap else Outcome.CONTRADICTS_ITSELF,
        message,
        _help(launch.trace, guard),
        [note(step.at.span, "the stride")],
        edits.if_to_while(launch, context.file.graph, guard, step.at.span),
    )


def _help(trace: Trace | None, guard: Guard) -> str:
    if origins.is_early_exit(trace, guard):
        return "Replace the early exit with a `while` loop around the work and the step."
    return "Use `while` instead of `if`."


def _bound_name(test: Expr | None) -> str:
    is_written_out = isinstance(test, Binary) and test.op == "<" and test.right.span != test.span
    return test.right.span.text if is_written_out and isinstance(test, Binary) else "the extent"


RULE = Rule("dead-stride", "coverage", Severity.ERROR, __doc__, check)
