"""The runtime or a kernel gets a pointer that is null, freed, or off by one `&`.

## What goes wrong

A call of the runtime returns an error and does nothing, and a kernel dies or spoils memory that
has been handed out again. The rule finds a use after `cudaFree`, a second `cudaFree` or one of an
address inside a buffer, a null buffer, a missing or extra `&`, and an allocation into a parameter
that is passed by value. An object that frees its buffer in its destructor, and has no copy
constructor, loses the buffer when it is passed by value to a kernel or a function.

## Example

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run() {
  float *v;
  cudaMalloc(&v, 256 * sizeof(float));
  cudaFree(v);
  fill<<<1, 256>>>(v);
}
```

Corrected:

```cuda
__global__ void fill(float *v) { v[threadIdx.x] = 1; }
void run() {
  float *v;
  cudaMalloc(&v, 256 * sizeof(float));
  fill<<<1, 256>>>(v);
  cudaFree(v);
}
```

## When to ignore it

If the call is a test of error handling.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.bad_pointers import Slip, bad_arguments, null_use
from cudalint.analysis.faults.lifetimes import stale_uses
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import host_wording
from cudalint.diagnostics.context import Context, called_from, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.host_calls import HostCall

_WORDS = {
    Slip.EXTRA_AMPERSAND: "`{call}` is given the address of the pointer `{name}`, not the buffer",
    Slip.MISSING_AMPERSAND: "`{call}` is given the pointer `{name}`, where its address is due",
    Slip.BY_VALUE: "`{call}` sets this function's copy of `{name}`, and not the caller's",
    Slip.NULL: "`{call}` is given `{name}`, which is null here",
    Slip.INSIDE: "`{call}` is given `{name}`, which is not the start of its buffer",
}
_HELPS = {
    Slip.EXTRA_AMPERSAND: "Drop the `&`.",
    Slip.MISSING_AMPERSAND: "Put `&` before the pointer.",
    Slip.BY_VALUE: "Take the pointer by reference, or return it.",
    Slip.NULL: "Allocate the buffer first.",
    Slip.INSIDE: "Keep the pointer that the allocation gave, and free that.",
}


def check(context: Context) -> Iterator[Finding]:
    for call, name, slip in bad_arguments(context):
        message = _WORDS[slip].format(call=call.name, name=name)
        yield context.host_fault(call, Outcome.FAILS, message, _HELPS[slip])
    for release, use, verdict in stale_uses(context):
        message = f"{host_wording.action(use)}, which has been freed"
        help = "Free it only after its last use."
        if isinstance(use.event, HostCall):
            message, help = f"`{use.region.name}` is freed a second time", "Free it once."
        related = [note(release.at.span, "freed here"), *host_wording.places(use)[1:]]
        related += called_from(release)[:1]
        yield context.host_fault(use.event, verdict, message, help, related)
    for view in context.views():
        if found := null_use(context, view):
            access, name, verdict = found
            event, verb = view.launch.event, "writes" if access.is_write else "reads"
            message = f"`{event.kernel_name}` {verb} `{name}`, which is null here, and dies"
            related = [note(access.at.span, "used here")]
            yield context.fault(
                view.launch, event.site, verdict, message, _HELPS[Slip.NULL], related
            )


RULE = Rule("invalid-pointer", "memory", Severity.ERROR, __doc__, check)
