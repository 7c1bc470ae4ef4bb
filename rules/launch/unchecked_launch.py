"""Nothing checks whether a launch was accepted.

## What goes wrong

A rejected launch shows only in `cudaGetLastError` or `cudaPeekAtLastError`;
`cudaDeviceSynchronize` returns success. The rule runs with `--strict`, or when it is selected by
name.

## Example

With `--select unchecked-launch`:

```cuda
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
bool run(float *out) {
  fill<<<1, 64>>>(out);
  return cudaDeviceSynchronize() == cudaSuccess;
}
```

Corrected:

```cuda
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
bool run(float *out) {
  fill<<<1, 64>>>(out);
  return cudaGetLastError() == cudaSuccess;
}
```

## When to ignore it

If a caller in another file checks.
"""

from collections.abc import Iterator

from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Event, LaunchCheck, LaunchEvent


def check(context: Context) -> Iterator[Finding]:
    for trace in context.file.host_traces:
        later_checks: list[LaunchCheck] = []
        for event in reversed(trace.events):
            if isinstance(event, LaunchCheck):
                later_checks.append(event)
            # A launch by a runtime call returns its own error.
            if not isinstance(event, LaunchEvent) or event.returns_status or trace.gap:
                continue
            if not any(_can_follow(each, event) for each in later_checks):
                yield context.finding(
                    event.site,
                    Outcome.MAY_FAIL,
                    f"no cudaGetLastError follows this launch of `{event.kernel_name}`, "
                    "so it would go unnoticed if it were rejected",
                    "Check cudaGetLastError() after the launch.",
                )


def _can_follow(later: Event, earlier: Event) -> bool:
    return not any(each.negation in earlier.at.path for each in later.at.path)


RULE = Rule("unchecked-launch", "launch", Severity.WARNING, __doc__, check, strict_only=True)
