"""A kernel of floats computes in double, because of how a constant is written.

## What goes wrong

`0.1` is a double, so `x * 0.1` converts `x`, multiplies in double, and converts back. GPUs for
graphics and inference do that at a 32nd or a 64th of the rate of floats, and the others at half.
So does `pow(x, 2)`, whose integer makes both arguments double.

## Example

With `--select speed`:

```cuda
__global__ void damp(float *v) { v[threadIdx.x] = v[threadIdx.x] * 0.9 + 0.1; }
void run(float *v) { damp<<<1, 256>>>(v); }
```

Corrected:

```cuda
__global__ void damp(float *v) { v[threadIdx.x] = v[threadIdx.x] * 0.9f + 0.1f; }
void run(float *v) { damp<<<1, 256>>>(v); }
```

## When to ignore it

If the last bits matter: the cure changes the rounding. A cast to `double` says that it is meant,
and is not noted. Nor is what the compiler does in float by itself, such as `x * 0.5`.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.speed.doubles import Island, islands
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.gpu.requests import double_slowdown
from cudalint.ir.describe import describe
from cudalint.ir.expressions import Call
from cudalint.rule import Rule

_LONGEST_QUOTE = 24


def check(context: Context) -> Iterator[Finding]:
    slowdown = double_slowdown(context.gpu.arch)
    rate = f"at 1/{slowdown} of the rate of floats" if slowdown else "more slowly than floats"
    for kernel in context.file.kernels:
        function = kernel.function
        launches = context.file.launches_of(kernel)
        for island in islands(function, context.file.graph):
            culprit, help = _culprit_and_cure(island)
            message = (
                f"{culprit} turns {wording.count(island.operations, 'operation')} on floats "
                f"into double, which {context.gpu.name} runs {rate}"
            )
            related = [note(function.span, f"in the kernel `{function.name}`")]
            home = island.function.span
            for finding in context.kernel_faults(
                launches, island.span, Outcome.IS_SLOW, message, help, related
            ):
                yield replace(finding, cause=f"{home.file.path} {home.start} {help}")


def _culprit_and_cure(island: Island) -> tuple[str, str]:
    culprit = island.culprit
    if isinstance(culprit, Call):
        name = describe(culprit.callee)
        return f"an integer argument of `{name}`", "Give the function only floats, as in `2.0f`."
    text = culprit.span.text
    is_short = len(text) <= _LONGEST_QUOTE and "\n" not in text
    return (
        f"`{text}`" if is_short else "a constant",
        "Write each constant as a float: with the suffix `f`, or in a cast.",
    )


RULE = Rule("accidental-double", "speed", Severity.NOTE, __doc__, check)
