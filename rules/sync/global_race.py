"""Two threads of a launch use one element of global memory, with nothing to order them.

## What goes wrong

Of two updates such as `+=` or `max`, one is lost. Of two different stores, either may stay. A load
may come before or after another thread's store. `__syncthreads()` orders one block only.

Harmless, and not reported: stores of one value, flags, a stale load before an atomic, and what
follows an atomic, such as a ticket or a lock. A pitch that the caller passes is taken to keep the
rows apart. Loaded indices are taken to differ, unless there are more of them than elements, they
are bins that values fall into, or they are the columns of a sparse matrix.

A kernel with no launch in sight is reported if a single block of any size has the race.

## Example

```cuda
__global__ void add_up(const float *values, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) *total += values[i];
}
void run(float *values, float *total, int n) { add_up<<<(n + 255) / 256, 256>>>(values, total, n); }
```

Corrected:

```cuda
__global__ void add_up(const float *values, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, values[i]);
}
void run(float *values, float *total, int n) { add_up<<<(n + 255) / 256, 256>>>(values, total, n); }
```

## When to ignore it

If any order of the two accesses gives an acceptable result.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.conflict import Conflict, in_global_memory
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.collisions import values_differ
from cudalint.analysis.threads.updates import update_by
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context
from cudalint.diagnostics.races import conflicts, race
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import FALSE


def check(context: Context) -> Iterator[Finding]:
    for launch, conflict in conflicts(context, in_global_memory, in_shared_memory=False):
        yield race(context, launch, conflict, _words(launch, conflict))


def _words(launch: Launch, conflict: Conflict) -> tuple[str, str]:
    first, second, element = conflict.first, conflict.second, wording.element(launch, conflict)
    own, other = wording.own_thread(conflict.verdict.scenario), wording.other_thread(conflict)
    if first is second and (update := update_by(first)):
        return wording.lost_update(conflict, element), wording.cure_for_update(update)
    if first is second and values_differ(conflict.twin, first.value, first.value) is FALSE:
        message = f"{own} and {other} both write {element}, though their indices differ"
        return message, "Use each of the thread's indices, and a row's length as the pitch."
    if first is second:
        message = f"{own} and {other} store different values in {element}"
        return message, "Give each thread an element of its own, or let only one of them store."
    message = (
        f"{own} {wording.verb(second)} {element} at {wording.line_of(second, first)} "
        f"while {other} {wording.verb(first)} it at {wording.line_of(first, second)}"
    )
    if conflict.is_in_one_warp:
        return message, "Put `__syncwarp()` between the two: lanes of a warp are not in step."
    return message, "Write to a second buffer, or do the two steps in two launches."


RULE = Rule("global-race", "sync", Severity.WARNING, __doc__, check)
