"""A buffer is released by a function that does not go with its allocator.

## What goes wrong

`free` and `delete` crash on memory from the CUDA runtime. `cudaFree` and `cudaFreeHost` return an
error for memory that is not theirs, and the buffer leaks.

## Example

```cuda
void run() {
  float *staging;
  cudaMallocHost(&staging, 1024);
  free(staging);
}
```

Corrected:

```cuda
void run() {
  float *staging;
  cudaMallocHost(&staging, 1024);
  cudaFreeHost(staging);
}
```

## When to ignore it

If the program replaces `free` or `operator delete` with one that tells the kinds apart.
"""

import re
from collections.abc import Iterator

from cudalint.analysis.faults.lifetimes import FREED_BY, mismatches
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule

_CALL_OR_MACRO = r"(?:alloc|memalign)\w*\s*\(|^[A-Z][A-Z_\d]+\b|^$"


def check(context: Context) -> Iterator[Finding]:
    for release, region, allocator in mismatches(context):
        harm = "returns an error and frees nothing" if "cuda" in release.name else "crashes"
        yield context.host_fault(
            release,
            Outcome.FAILS,
            f"`{release.name}` is given memory from {allocator}, and {harm}",
            _help(allocator, region.span.text if region.span else ""),
            [note(region.span, "allocated here")] if region.span else [],
        )


def _help(allocator: str, allocation: str) -> str:
    release = FREED_BY[allocator][0]
    if release == "free" and (new := re.match(r"(?:::)?new\b[^({[]*(\[)?", allocation)):
        release = "delete[]" if new[1] else "delete"
    elif release == "free" and not re.search(_CALL_OR_MACRO, allocation):
        return "Remove the call: the container releases its memory itself."
    return f"Release it with `{release}`."


RULE = Rule("mismatched-free", "memory", Severity.ERROR, __doc__, check, reads_kernels=False)
