"""A block needs more shared memory than it may have.

## What goes wrong

Static and dynamic shared memory together may be 48 KiB. More needs an opt-in with
`cudaFuncSetAttribute`, up to a most that depends on the GPU. Past the limit the launch is
rejected, while `cudaDeviceSynchronize` still returns success. A check that forgets the kernel's
static part is a warning. A size that grows with an unchecked input is a limit, which
`--warn-limits` shows.

The opt-in is only for dynamic memory: a kernel with more than 48 KiB of static arrays does not
compile, unless it is built for a target with the suffix `a`, such as `sm_90a`.

## Example

```cuda
__global__ void stage(float *out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[0];
}
void run(float *out) {
  stage<<<1, 256, 64 * 1024>>>(out);
}
```

Corrected:

```cuda
__global__ void stage(float *out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[0];
}
void run(float *out) {
  cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * 1024);
  stage<<<1, 256, 64 * 1024>>>(out);
}
```

## When to ignore it

If another file opts the kernel in without naming it. Where one names it, a notice takes the
finding's place. If the kernel is only built for a target such as `sm_90a`, say so with
`--gpu sm_90a`.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.faults import limits
from cudalint.analysis.program.kernel import shared_arrays
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.resources.shared_memory import has_fallback, shared_need_and_limit
from cudalint.analysis.verdicts import Verdict
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, checks_passed, kernel_of, note
from cudalint.findings import NO_OPT_IN, Finding, Related, Severity
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import constant

_OPT_IN = "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        if finding := _static_part(context, view) or _whole(context, view):
            yield finding


def _static_part(context: Context, view: View) -> Finding | None:
    launch, limit = view.launch, context.gpu.compiled_for.static_shared_per_block
    static = context.static_shared_bytes(launch)
    # The compiler has figures only for a kernel that it took.
    if static <= limit or context.measured(launch.kernel):
        return None
    breach = limits.breach(view, limits.Quantity("bytes", constant(static), constant(limit)))
    return breach and context.fault(
        launch,
        launch.event.site,
        breach.verdict,
        f"the block needs {static:,} B of static shared memory, and {context.gpu.name} allows "
        f"{limit:,} B, with or without an opt-in; the kernel does not compile",
        "Declare the memory `extern __shared__`, give its size to the launch, "
        f"and before that call {_OPT_IN}."
        if _fits_every_target(context, static)
        else "Use smaller tiles.",
        _places(launch, breach.verdict),
    )


def _whole(context: Context, view: View) -> Finding | None:
    launch, arch, gpu = view.launch, context.gpu.arch, context.gpu.name
    breach = limits.breach(view, limits.Quantity("bytes", *shared_need_and_limit(context, view)))
    if breach is None or has_fallback(launch):
        return None
    need, limit = breach.value, breach.limit
    static = context.static_shared_bytes(launch)
    parts = f" ({static:,} B static + {need - static:,} B dynamic)" if 0 < static < need else ""
    if need > arch.shared_per_block_optin:
        allowed = f"{gpu} allows at most {arch.shared_per_block_optin:,} B"
    elif limit == arch.shared_per_block:
        allowed = f"{gpu} allows {limit:,} B without an opt-in"
    else:
        allowed = f"the kernel's own opt-in allows {limit:,} B"
    if breach.verdict.sizes:
        help = "Refuse sizes whose static and dynamic parts together are above the limit."
    elif _fits_every_target(context, need):
        help = f"Before the launch, call {_OPT_IN} for all of its dynamic part."
    else:
        help = "Use smaller tiles, or ask the device for its limit and choose by that."
    finding = context.fault(
        launch,
        launch.event.site,
        breach.verdict,
        f"the block needs {need:,} B of shared memory{parts}, and {allowed}; {wording.REJECTED}",
        help,
        _places(launch, breach.verdict),
    )
    lacks_opt_in = limit == arch.shared_per_block and need <= arch.shared_per_block_optin
    return replace(finding, cause=NO_OPT_IN) if lacks_opt_in else finding


def _fits_every_target(context: Context, size_bytes: int) -> bool:
    return all(size_bytes <= gpu.arch.shared_per_block_optin for gpu in context.gpus)


def _places(launch: Launch, verdict: Verdict) -> list[Related]:
    spans = [region.span for region in shared_arrays(launch.trace) if region.span]
    arrays = [note(span, "static shared memory") for span in spans[:3]]
    return [*checks_passed(launch, verdict), *arrays, *kernel_of(launch)]


RULE = Rule("shared-memory-limit", "launch", Severity.ERROR, __doc__, check)
