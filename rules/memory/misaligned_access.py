"""A load, store or atomic is made at an address that its type's alignment does not divide.

## What goes wrong

The GPU has no unaligned accesses. The kernel dies with "misaligned address", and takes the context
with it. A `float4` needs 16 bytes and a `double` 8, but a `float3` only 4 and a packed struct 1.
The usual causes are a cast into packed bytes, a padded row that is read in vectors, and dynamic
shared memory that is carved up with the narrow type first.

A size that the caller passes is taken to be a multiple of the vector. A fault that needs another
size is a limit, which `--warn-limits` shows. Code that tests the address itself is trusted.
A local array with only constant indices becomes registers, so only `--strict` reports it.

## Example

```cuda
__global__ void first_four(const float *in, float4 *out) {
  __shared__ __align__(16) float tile[32][33];
  for (int row = 0; row < 32; ++row) tile[row][threadIdx.x] = in[row * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<float4 *>(tile[threadIdx.x]);
}
void run(const float *in, float4 *out) { first_four<<<1, 32>>>(in, out); }
```

Corrected:

```cuda
__global__ void first_four(const float *in, float4 *out) {
  __shared__ __align__(16) float tile[32][36];
  for (int row = 0; row < 32; ++row) tile[row][threadIdx.x] = in[row * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<float4 *>(tile[threadIdx.x]);
}
void run(const float *in, float4 *out) { first_four<<<1, 32>>>(in, out); }
```

## When to ignore it

If callers never pass such sizes. Checking that in the launcher says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.alignment import Misalignment, misalignments
from cudalint.analysis.program.launch import Launch
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.types import ArrayType
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.values import Space


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        for fault in misalignments(view):
            access, region = fault.access, fault.access.region
            made = "declared here" if region.variable else "allocated here"
            yield context.fault(
                view.launch,
                access.at.span,
                fault.verdict,
                _message(view.launch, fault),
                _help(fault),
                [note(region.span, made)] if region.span else [],
            )


def _message(launch: Launch, fault: Misalignment) -> str:
    access, scenario = fault.access, fault.verdict.scenario
    at_first = {it: 0 for it in launch.ends if it not in scenario.chosen}
    name, offset = launch.name_of(access.region), scenario.choosing(at_first).integer(access.offset)
    where = f"at byte {offset:,} of `{name}`" if offset is not None else f"of `{name}`"
    off = (
        "" if offset is not None else f", and is {wording.count(fault.bytes_off, 'byte')} past one"
    )
    verb = "updates" if access.is_atomic else wording.verb(access)
    return (
        f"{wording.own_thread(scenario)} {verb} {access.size_bytes} bytes {where}, "
        f"but the address must be a multiple of {access.align_bytes}{off}"
    )


def _help(fault: Misalignment) -> str:
    region, need = fault.access.region, fault.access.align_bytes
    row = region.type.element if isinstance(region.type, ArrayType) else None
    if isinstance(row, ArrayType) and (row.size_bytes or 0) % need:
        return f"A row takes {row.size_bytes:,} bytes: pad it to a multiple of {need}."
    if fault.verdict.level.is_limit:
        return "Check that the size keeps the address aligned, or use narrower accesses otherwise."
    if region.space is Space.DYNAMIC_SHARED:
        return f"Put the widest type first, or round each part's start up to {need} bytes."
    return f"Keep the offset a multiple of {need} bytes, or copy the bytes with `memcpy`."


RULE = Rule("misaligned-access", "memory", Severity.ERROR, __doc__, check)
