"""A thread's index doesn't match the shape of the launch.

## What goes wrong

The index ignores the block, scales it by the wrong number, or takes its axes the other way round
than the grid. Part of the data is never reached, often only for sizes that aren't square.

The rule also reports an axis of the grid that the kernel never uses, and rows that are laid as far
apart as another axis is long, as in `y * height + x` or a matrix product's `a[row * n + k]`.
It reports a pointer that a stride loop moves by each element's offset too, as in `boxes += i * 4`,
and `y * width + x` in a buffer of `cudaMallocPitch` that is copied with its pitch.

## Example

```cuda
__global__ void fill(float *out, int width, int height) {
  int x = threadIdx.x, y = threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 1;
}
void run(float *out) { fill<<<dim3(30, 17), dim3(16, 16)>>>(out, 480, 270); }
```

Corrected:

```cuda
__global__ void fill(float *out, int width, int height) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 1;
}
void run(float *out) { fill<<<dim3(30, 17), dim3(16, 16)>>>(out, 480, 270); }
```

## When to ignore it

If the two extents are always equal.
"""

from collections.abc import Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import GapCause, OverrunCause
from cudalint.analysis.faults.conflict import Conflict, in_global_memory
from cudalint.analysis.faults.drift import drifts
from cudalint.analysis.faults.pitched_copies import IgnoredPitch, ignored_pitch
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.diagnostics import origins, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Related, Severity
from cudalint.ir.spans import Span
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import Term

_WORDS = {
    GapCause.AXES_CROSSED: (
        "the grid's axes are exchanged",
        "Size each axis of the grid from the extent that its index is checked against.",
    ),
    GapCause.BLOCKS_APART: (
        "the index doesn't give each element a thread of its own",
        "Multiply the block's index by the number of elements that one block handles.",
    ),
}


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        own = causes.gaps_by(view, GapCause.AXIS_IGNORED, *_WORDS)
        for gap, cause in own:
            reason, help = _WORDS.get(cause) or (
                "the index ignores the grid",
                _add_the_block(launch.ignored_axes),
            )
            message = f"{wording.missed(launch, gap)}: {reason}"
            span = wording.gap_span(launch, gap)
            related = _computed_at(launch, gap.extent.index, span)
            yield context.fault(launch, span, gap.verdict, message, help, related)
        for overrun, _, column, _ in causes.overruns_by(view, OverrunCause.SHORT_ROW):
            access, pitch = overrun.access, overrun.extent.size
            message = (
                f"{wording.own_thread(overrun.verdict.scenario)} reads column "
                f"{overrun.position:,} of `{launch.name_of(access.region)}`, whose rows lie "
                f"{overrun.size:,} apart"
            )
            length = f"`{column.bound.name}`" if column else "the length of a row"
            help = f"Multiply the row by {length}, not by `{pitch.name}`."
            yield context.fault(launch, access.at.span, overrun.verdict, message, help)
        for drift in drifts(view):
            message = (
                f"`{drift.name}` keeps what each round of the stride loop adds to it, so from "
                f"index {drift.index:,} on, `{launch.name_of(drift.access.region)}` is accessed "
                "in the wrong place"
            )
            help = "Add the element's offset to a copy that the loop's body declares."
            related = [note(drift.loop.span, "the loop comes round again")]
            yield context.fault(launch, drift.access.at.span, drift.verdict, message, help, related)
        if dense := ignored_pitch(view):
            yield _with_another_pitch(context, launch, dense)
        # A gap says more than the collision that comes with it.
        if not any(gap.verdict.is_loud for gap, _ in own) and (conflict := in_global_memory(view)):
            yield from _collision(context, view, conflict)


def _with_another_pitch(context: Context, launch: Launch, found: IgnoredPitch) -> Finding:
    side, access, verdict = found
    width, pitch = (verdict.scenario.integer(it) or 0 for it in (side.width, side.pitch))
    message = (
        f"the kernel takes the rows of `{launch.name_of(side.region)}` to lie {width:,} B apart, "
        f"and a copy {pitch:,} B"
    )
    help = "Give the kernel the pitch, and multiply the row by that."
    related = [note(side.call.at.span, "copied here")]
    return context.fault(launch, access.at.span, verdict, message, help, related)


def _computed_at(launch: Launch, index: Term, use: Span) -> list[Related]:
    source = origins.arithmetic_source(launch, index)
    is_apart = source and not source.span.overlaps(use)
    return [note(source.span, "the index is computed here")] if source and is_apart else []


def _collision(context: Context, view: View, conflict: Conflict) -> Iterator[Finding]:
    launch, write, verdict = view.launch, conflict.second, conflict.verdict
    name = launch.name_of(write.region)
    if index := causes.ignored_axis(view, conflict):
        message = (
            f"the kernel never uses `{index.name}`, so its "
            f"{verdict.scenario.integer(launch.ends[index]):,} blocks along that axis all write "
            f"the same elements of `{name}`"
        )
        yield context.fault(launch, write.at.span, verdict, message, _add_the_block([index]))
    elif rows := causes.short_rows(view, conflict):
        message = (
            f"the rows of `{name}` have {rows.length:,} elements and lie {rows.apart:,} apart, "
            "so they overwrite one another"
        )
        help = "Multiply the row by the length of a row."
        yield context.fault(launch, write.at.span, verdict, message, help)


def _add_the_block(ignored: list[Term]) -> str:
    axes = (index.name[-1] for index in ignored)
    sums = " and ".join(f"`blockIdx.{it} * blockDim.{it} + threadIdx.{it}`" for it in axes)
    return f"Add the block's offset to the index: {sums}."


RULE = Rule("wrong-global-index", "coverage", Severity.ERROR, __doc__, check)
