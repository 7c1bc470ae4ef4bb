"""A shared, local or `__constant__` array is indexed outside its bounds.

## What goes wrong

The access lands in a neighbouring array, or kills the kernel. Usually the block has grown and the
array hasn't. An index that follows an input is a warning if the code checks that input too loosely.
If nothing checks it, that is a limit, which `--warn-limits` shows. A variable that is indexed
through a cast pointer, as in `((float *)&quad)[k]`, counts as an array. Arrays that the same
threads or loop overrun, under the same tests, are one finding.

## Example

```cuda
__global__ void mirror(float *data) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
void run(float *data) { mirror<<<1, 256>>>(data); }
```

Corrected:

```cuda
__global__ void mirror(float *data) {
  __shared__ float tile[256];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
void run(float *data) { mirror<<<1, 256>>>(data); }
```

## When to ignore it

If callers never pass such sizes. Checking that in the launcher says so.
"""

from collections.abc import Hashable, Iterator

from cudalint.analysis import causes
from cudalint.analysis.causes import OverrunCause
from cudalint.analysis.faults.bounds import Overrun
from cudalint.analysis.program.launch import Launch
from cudalint.diagnostics import origins, wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.ir.types import RecordType
from cudalint.regexes import regex
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms.term import PER_THREAD, leaves_with

_LITERAL_INDEX = regex(r"\[\s*\d+\s*\]$")


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        by_cure: dict[Hashable, list[Overrun]] = {}
        for overrun, *_ in causes.overruns_by(view, OverrunCause.ARRAY):
            by_cure.setdefault(_cure(context, view.launch, overrun), []).append(overrun)
        for overrun, *others in by_cure.values():
            yield _finding(context, view.launch, overrun, [it.access for it in others])


def _cure(context: Context, launch: Launch, overrun: Overrun) -> Hashable:
    """Ex) `for (k = 0; k <= 8; ++k) sums[k] += terms[k];` has one bound to mend."""
    access = overrun.access
    driver: Hashable = frozenset(leaves_with(PER_THREAD, [access.offset]))
    # A loop that was run round by round has left constants.
    if not driver and not _LITERAL_INDEX.search(access.at.span.text):
        driver = origins.loop_around(launch, context.file.graph, access.at.span)
    return driver or access.region, access.at.path, overrun.position < 0, overrun.verdict.level


def _finding(context: Context, launch: Launch, overrun: Overrun, others: list[Access]) -> Finding:
    access, region = overrun.access, overrun.access.region
    thread = f"{wording.own_thread(overrun.verdict.scenario)} {wording.verb(access)}"
    kind = "record" if isinstance(region.type, RecordType) else "array"
    where = f"{wording.outside_array(overrun)} the {kind} declared as `{wording.declared(region)}`"
    help = "Size the array from the same constant as the block or the loop, or guard the index."
    if region.size is None:
        where = f"{access.size_bytes} bytes at byte {overrun.position:,} of "
        where += f"`{region.name}`, which has {overrun.size:,}"
        help = "Keep the cast pointer's index, and its type, within the variable."
    related = [note(region.span, "declared here")] if region.span else []
    if others:
        where += "; the kernel likewise overruns " + ", ".join(
            f"`{it.region.name}`" for it in others
        )
        related += [note(it.at.span, f"`{it.region.name}` is overrun here") for it in others]
    cure = wording.cure_below_zero(overrun) or help
    return context.fault(
        launch, access.at.span, overrun.verdict, f"{thread} {where}", cure, related
    )


RULE = Rule("array-out-of-bounds", "coverage", Severity.ERROR, __doc__, check)
