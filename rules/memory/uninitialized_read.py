"""A kernel uses shared, local or newly allocated memory before anything wrote it.

## What goes wrong

Such memory holds what an earlier block or allocation left. That is often zero in a first run, so
the program passes its tests and fails later. The usual causes are sums and counters that are never
cleared, and a tile that the threads beyond the data leave unfilled.

New memory is that of `cudaMalloc` and of `torch::empty`. Any fill, library, earlier launch or
unseen code that may have written it keeps the rule quiet. So does a load whose value does not
reach global memory, and a launch on new memory whose results nobody fetches. A single copy counts
only as far as it goes, and so does a launch that stores one result for each block. Of two buffers
that a loop swaps, the one that starts empty keeps a border that the kernel skips.

## Example

```cuda
__global__ void add_up(const float *values, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, values[i]);
}
float *run(const float *values, int n) {
  float *total;
  cudaMalloc(&total, sizeof(float));
  add_up<<<(n + 255) / 256, 256>>>(values, total, n);
  return total;
}
```

Corrected:

```cuda
__global__ void add_up(const float *values, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, values[i]);
}
float *run(const float *values, int n) {
  float *total;
  cudaMalloc(&total, sizeof(float));
  cudaMemset(total, 0, sizeof(float));
  add_up<<<(n + 255) / 256, 256>>>(values, total, n);
  return total;
}
```

## When to ignore it

If that part of the result is thrown away.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.new_memory import unwritten_regions
from cudalint.analysis.program.partial_fills import partial_fills
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.types import RecordType
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Transfer
from cudalint.symbolic.evaluate.values import Fresh, Space
from cudalint.symbolic.terms.term import INPUT, ZERO

if TYPE_CHECKING:
    from cudalint.analysis.faults.unwritten import UnwrittenRead


def check(context: Context) -> Iterator[Finding]:
    yield from _of_unwritten_memory(context)
    yield from _of_short_fills(context)
    yield from _of_unset_borders(context)


def _of_unset_borders(context: Context) -> Iterator[Finding]:
    for view in (it for it in context.views() if any(each.in_turn for each in it.launch.buffers)):
        from cudalint.analysis.faults.borders import unset_border

        if found := unset_border(view):
            buffer, read, verdict = found
            element = (verdict.scenario.integer(read.offset) or 0) // read.size_bytes
            yield context.fault(
                view.launch,
                read.at.span,
                verdict,
                f"once the buffers are swapped, {wording.own_thread(verdict.scenario)} reads "
                f"element {element:,} of `{buffer.name}`, which no step writes",
                "Give both buffers their border before the first step.",
                [note(buffer.span, "allocated here")] if buffer.span else [],
            )


def _of_short_fills(context: Context) -> Iterator[Finding]:
    for view in (it for it in context.views() if partial_fills(it.launch)):
        from cudalint.analysis.faults.short_fills import short_fills

        for fill, read, use, verdict in short_fills(view):
            sizes = (fill.size, read.region.size or ZERO, read.offset)
            filled, whole, offset = (verdict.scenario.integer(it) or 0 for it in sizes)
            what = "copy" if isinstance(fill.event, Transfer) else "launch"
            yield context.fault(
                view.launch,
                fill.event.at.span,
                verdict,
                f"this {what} fills {filled:,} of the {whole:,} bytes of `{read.region.name}`, "
                f"and {wording.own_thread(verdict.scenario)} reads byte {offset:,}",
                "Fill all that the kernel reads, or let it read no further.",
                [note(read.at.span, "read here"), note(use.at.span, "the value is used here")],
            )


def _of_unwritten_memory(context: Context) -> Iterator[Finding]:
    for view in (it for it in context.views() if unwritten_regions(it.launch)):
        from cudalint.analysis.faults.unwritten import unwritten_reads

        for fault in unwritten_reads(view):
            region = fault.read.region
            made = "declared here" if region.variable else "allocated here"
            related = [note(region.span, made)] if region.span else []
            related.append(note(fault.use.access.at.span, "the value is used here"))
            finding = context.fault(
                view.launch,
                (fault.update or fault.read).at.span,
                fault.verdict,
                _message(view.launch, fault),
                _help(fault),
                related,
            )
            yield replace(finding, assumption=finding.assumption or _assumption(view.launch, fault))


def _assumption(launch: Launch, fault: UnwrittenRead) -> str:
    """Ex) each instantiation may read one variable at a place of its own, which is one finding.

    Its place in the kernel tells a variable from others of its name, whatever is edited elsewhere.
    """
    variable, body = fault.read.region.variable, launch.kernel and launch.kernel.body_span
    if fault.is_partly_written or not (variable and body and body.holds(variable.span)):
        return ""
    place = variable.span.start - body.start
    return f"`{variable.name}` at byte {place} of `{launch.event.kernel_name}` has a value"


def _message(launch: Launch, fault: UnwrittenRead) -> str:
    read, scenario = fault.read, fault.verdict.scenario
    if fault.is_only_raised:
        return (
            f"`{read.region.name}` is read before anything wrote it, unless the data has raised it"
        )
    if not fault.is_partly_written:
        done = "updated" if fault.update else "read"
        return f"`{launch.name_of(read.region)}` is {done} before anything wrote it"
    offset = (scenario.integer(read.offset) or 0) + fault.use.start
    thread, slot = wording.own_thread(scenario), wording.slot(read, offset)
    if isinstance(read.region.type, RecordType):
        slot = Fresh(INPUT, read.region.name, read.region.type).name_at(offset)
    if read.region.space is Space.LOCAL:
        return f"{thread} reads `{slot}` before it has set it"
    return f"{thread} reads `{slot}`, which no thread of its block has written"


def _help(fault: UnwrittenRead) -> str:
    region = fault.read.region
    if region.space is Space.LOCAL:
        return "Give it a value where it is declared."
    if fault.is_partly_written:
        return "Write every slot that is read, with a neutral value where there is no data."
    if region.is_shared:
        return "Set it at the start of the kernel, with a `__syncthreads()` before its first use."
    means = "`zeros`" if region.is_tensor else "`cudaMemset`"
    return f"Clear it with {means}, or copy its values in, before the launch."


RULE = Rule("uninitialized-read", "memory", Severity.WARNING, __doc__, check)
