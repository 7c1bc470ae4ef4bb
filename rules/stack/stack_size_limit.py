"""A stack size given to `cudaDeviceSetLimit` cannot be granted, or costs much memory.

## What goes wrong

The limit is per thread, and the driver reserves it for every thread that the GPU could hold, even
for `<<<1, 1>>>`. A call that asks for too much fails and leaves the old limit in force. One that
is granted but takes a large share of the memory is a note.

## Example

```cuda
void prepare() { cudaDeviceSetLimit(cudaLimitStackSize, 1024 * 1024); }
```

Corrected:

```cuda
void prepare() { cudaDeviceSetLimit(cudaLimitStackSize, 8 * 1024); }
```

## When to ignore it

If the program tries smaller sizes when the call fails.

## Settings

`share` (0.1): the part of the available memory above which a granted stack is noted.
"""

from collections.abc import Iterator

from cudalint.analysis.program.fallbacks import is_a_try
from cudalint.analysis.resources.reservations import COSTLY_SHARE
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.diagnostics.stack_wording import threads_phrase
from cudalint.findings import Finding, Severity
from cudalint.gpu.sizes import format_bytes
from cudalint.gpu.stack import largest_stack_bytes, reserved_bytes
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    gpu = context.gpu
    for setting in context.settings("stack"):
        size = context.value(setting, setting.value)
        if size is None or is_a_try(context.file.program, setting.at.span):
            continue
        reserved, most = reserved_bytes(gpu, size), largest_stack_bytes(gpu)
        cost = f"a stack of {format_bytes(size)} for each thread"
        if reserved:
            cost += (
                f" takes {threads_phrase(gpu)} × {format_bytes(size)} = {format_bytes(reserved)}"
                " even for <<<1,1>>>"
            )
        if size > most:
            kind = Outcome.FAILS
            outcome = (
                f"the call fails, as at most about {format_bytes(most)} can be granted on "
                f"{gpu.name}"
            )
        elif (
            reserved
            and gpu.available_bytes
            and reserved > gpu.available_bytes * context.thresholds["share"]
        ):
            kind = Outcome.IS_SLOW
            outcome = f"{gpu.name} has {format_bytes(gpu.available_bytes)}"
        else:
            continue
        yield context.host_fault(
            setting,
            kind,
            f"{cost}; {outcome}",
            "Ask for what the deepest call chain needs, and keep large data in a buffer.",
        )


RULE = Rule(
    "stack-size-limit",
    "stack",
    Severity.ERROR,
    __doc__,
    check,
    thresholds={"share": COSTLY_SHARE},
    is_of_whole_file=True,
)
