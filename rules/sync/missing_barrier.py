"""Two threads use one slot of shared memory with no barrier between them.

## What goes wrong

Warps run at their own pace, so a read may come before the write that it needs, or a fast warp may
overwrite a tile that a slow one is still reading. The result is right on most runs.

Lanes of one warp are not in step either: the compiler may load a neighbour's slot before the
neighbour has stored it, and the result is then wrong on every run. With `volatile` or a fence in
the function, or where a lane only overwrites what another reads, they are left to `--strict`.

An asynchronous copy is a store until its own thread has waited for it, and to other threads until a
barrier after that wait.

A block whose size is up to the caller is reported if every usual size has the race, and a kernel
with no launch in sight if every block that its constants allow has. A call of unseen code counts
as a barrier. If only some threads get there, the accesses between the block's barriers on either
side of it are not checked.

## Example

```cuda
__global__ void mirror(float *data) {
  __shared__ float tile[256];
  tile[threadIdx.x] = data[threadIdx.x];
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

If any order of the two accesses gives an acceptable result.
"""

from collections.abc import Iterator
from itertools import chain

from cudalint.analysis.faults.conflict import (
    Conflict,
    cured_together,
    further_in_shared_memory,
    in_shared_memory,
)
from cudalint.analysis.threads.updates import update_by
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context
from cudalint.diagnostics.races import conflicts, race
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.async_copies import Copy


def check(context: Context) -> Iterator[Finding]:
    first = conflicts(context, in_shared_memory, in_shared_memory=True)
    further = (
        (view.launch, it) for view in context.views() for it in further_in_shared_memory(view)
    )
    for launch, conflict in chain(first, further):
        others = (each.at.span for each in cured_together(launch, conflict))
        yield race(context, launch, conflict, _words(conflict), others)


def _words(conflict: Conflict) -> tuple[str, str]:
    first, second, scenario = conflict.first, conflict.second, conflict.verdict.scenario
    own, other = wording.own_thread(scenario), wording.other_thread(conflict)
    slot = wording.slot(second, wording.meeting_offset(conflict))
    if first is second and not conflict.is_next_round:
        if update := update_by(first):
            element = f"{'a slot of ' * conflict.is_by_data}`{slot}`"
            return wording.lost_update(conflict, element), wording.cure_for_update(update)
        message = f"{own} and {other} store different values in `{slot}`"
        return message, "Give each thread a slot of its own, or let only one of them store."
    if isinstance(first, Copy) and not second.is_write:
        message = (
            f"{own} reads `{slot}` at {wording.line_of(second, first)} while the asynchronous copy "
            f"that {other} starts at {wording.line_of(first, second)} may be under way"
        )
        return message, "Commit the copy, wait for its batch, and only then call `__syncthreads()`."
    when = "in the loop's next round, " if conflict.is_next_round else ""
    where = "at the end of the loop's body" if conflict.is_next_round else "between the two"
    barrier = "`__syncwarp()`" if conflict.is_in_one_warp else "`__syncthreads()`"
    message = (
        f"{when}{own} {wording.verb(second)} `{slot}` at {wording.line_of(second, first)} "
        f"while {other} {wording.verb(first)} it at {wording.line_of(first, second)}"
    )
    if when or not _is_one_statement(conflict):
        return message, f"Put {barrier} {where}, where every thread reaches it."
    # Ex) no barrier can split `total += v[i]`, but one can split `tile[i] += tile[i - 1]`.
    if first.offset is second.offset:
        return message, "Update the slot atomically."
    return message, f"Read into a local variable, put {barrier} after that, and then write."


def _is_one_statement(conflict: Conflict) -> bool:
    one, other = sorted((conflict.first.at, conflict.second.at), key=lambda at: at.span.start)
    if one.span.file is not other.span.file or one.callers != other.callers:
        return False
    return b";" not in one.span.file.text[one.span.start : other.span.start]


RULE = Rule("missing-barrier", "sync", Severity.WARNING, __doc__, check)
