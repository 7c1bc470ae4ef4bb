"""Surplus threads run past the end of the data.

## What goes wrong

A grid that is rounded up has more threads than elements. Without a guard they read and write
whatever lies behind the buffer, which seldom crashes and often belongs to another array. The end
of the data is that of its allocation, which may be in a constructor, or else the size that the grid
was rounded up from. A guard on the wrong size counts as none, and so does one that either axis
passes, and a count that the kernel is given and never looks at, where `main` takes the grid from a
separate setting. A negative index, as at the edge of a stencil, is reported too.

## Example

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 255) / 256, 256>>>(out, n); }
```

Corrected:

```cuda
__global__ void fill(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
void run(float *out, int n) { fill<<<(n + 255) / 256, 256>>>(out, n); }
```

## When to ignore it

If every caller pads the buffer to whole blocks, or passes a pointer past a border.
"""

from collections.abc import Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import NamedOverrun, OverrunCause
from cudalint.analysis.extents import Source
from cudalint.analysis.faults.bounds import Overrun
from cudalint.analysis.implied_extents import ignored_count, tests_this_edge
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.guards import joins_axes
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.terms.build import multiply
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import BLOCK, constant, leaves_with


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        groups: list[list[NamedOverrun]] = []
        overruns = causes.overruns_by(view, OverrunCause.NO_GUARD)
        for named in sorted(overruns, key=lambda it: not it.overrun.verdict.is_loud):
            if own := next((it for it in groups if _have_one_cure(it[0], named)), None):
                own.append(named)
            else:
                groups.append([named])
        for (overrun, _, _, allocation), *others in groups:
            if overrun.extent.source is Source.START:
                yield _before_the_start(context, launch, overrun)
                continue
            if overrun.extent.source is not Source.MEMORY:
                yield _past_the_grids_size(context, launch, overrun)
                continue
            allocated = overrun.access.region.span
            count = ignored_count(launch, overrun.extent.size)
            accesses = [overrun.access, *(it.overrun.access for it in others)]
            # Where a constructor's allocation is not seen, the finding is at a helper's call.
            calls = (call for it in accesses if it.region.is_set_up for call in it.at.callers[:1])
            yield context.fault(
                launch,
                overrun.access.at.span,
                overrun.verdict,
                wording.past_buffer(launch, overrun, allocation),
                wording.cure_below_zero(overrun)
                or (count and f"The kernel never uses `{count}`: skip the threads beyond it.")
                or "Guard the index against the size, and allocate all that the guard admits.",
                [note(allocated, "allocated here")] if allocated else [],
                stands_for=(*(it.at.span for it in accesses[1:]), *calls),
            )


def _have_one_cure(one: NamedOverrun, other: NamedOverrun) -> bool:
    """One guard mends the buffers of one length that are overrun alike, or under the same tests."""
    (position, size), (other_position, other_size) = (
        each.overrun.in_elements() for each in (one, other)
    )
    is_under_same_tests = one.overrun.access.at.path == other.overrun.access.at.path
    is_at_same_end = (position < 0) == (other_position < 0)
    return size == other_size and (
        position == other_position or (is_under_same_tests and is_at_same_end)
    )


def _before_the_start(context: Context, launch: Launch, overrun: Overrun) -> Finding:
    access, (element, _) = overrun.access, overrun.in_elements()
    thread = wording.own_thread(overrun.verdict.scenario)
    return context.fault(
        launch,
        access.at.callers[0] if access.at.callers else access.at.span,
        overrun.verdict,
        f"{thread} {wording.verb(access)} element {element:,} of `{launch.name_of(access.region)}`",
        "Skip the access where the index is below 0.",
        [note(access.at.span, "used here")],
    )


def _past_the_grids_size(context: Context, launch: Launch, overrun: Overrun) -> Finding:
    access = overrun.access
    if overrun.extent.wrong_guard:
        flaw = "the guard tests another size"
        help = "Test the index against the size that the grid is cut from."
    elif any(map(joins_axes, access.at.path)):
        flaw = "the guard passes if either axis is inside"
        help = "Skip the threads that are beyond the size on any axis."
    elif _is_guarded_elsewhere(launch, overrun):
        flaw = "this is outside the guard"
        help = "Move the access under the kernel's test of the index."
    else:
        flaw = "nothing guards the index"
        help = "Pass the size to the kernel, and skip the threads beyond it."
    return context.fault(
        launch,
        # A helper that loads and stores is not where the guard belongs.
        access.at.callers[0] if access.at.callers else access.at.span,
        overrun.verdict,
        f"a surplus thread {wording.verb(access)} {_place(launch, overrun)}: "
        f"the grid is rounded up from {overrun.size:,}, and {flaw}",
        help,
        [note(access.at.span, "used here")],
    )


def _is_guarded_elsewhere(launch: Launch, overrun: Overrun) -> bool:
    """Ex) `int kind = kinds[i]; if (i < n) out[i] = table[kind];`"""
    axes = leaves_with(BLOCK, [overrun.extent.index])
    return not overrun.extent.guard and any(
        tests_this_edge(launch, axis, overrun.extent.size) for axis in axes
    )


def _place(launch: Launch, overrun: Overrun) -> str:
    """Ex) in `out[row * width + column]`, the index that is past its end counts rows."""
    access, name = overrun.access, launch.name_of(overrun.access.region)
    sizes = filter(None, (access.size_bytes, launch.element_bytes(access.region)))
    addresses = (multiply(overrun.extent.index, constant(it)) for it in sizes)
    if products(access.offset) in map(products, addresses):
        return f"element {overrun.position:,} of `{name}`"
    return f"`{name}` with its index at {overrun.position:,}"


RULE = Rule("missing-bounds-guard", "coverage", Severity.ERROR, __doc__, check)
