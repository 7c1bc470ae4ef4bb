"""Some threads of a block skip a barrier that the others need them at.

## What goes wrong

A thread that has finished holds no barrier up, so an early return is harmless in itself. The rule
speaks when the skipping threads go on to another barrier, which is undefined and can hang, or
when the others read a shared slot that those threads would have filled. A loop that starts at the
thread's own index does the same in its last round. Whole warps may each have their own barrier.

## Example

```cuda
__global__ void pairs(const float *in, float *out, int n) {
  __shared__ float tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  if (i < n) out[i] = tile[255 - threadIdx.x];
}
void run(float *in, float *out, int n) { pairs<<<(n + 255) / 256, 256>>>(in, out, n); }
```

Corrected:

```cuda
__global__ void pairs(const float *in, float *out, int n) {
  __shared__ float tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (i < n) out[i] = tile[255 - threadIdx.x];
}
void run(float *in, float *out, int n) { pairs<<<(n + 255) / 256, 256>>>(in, out, n); }
```

## When to ignore it

If the size always fills whole blocks. Checking that in the launcher says so.
"""

from collections.abc import Iterator

from cudalint.analysis.faults.convergence import divergence
from cudalint.analysis.threads.two_threads import place
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.findings import Finding, Severity
from cudalint.rule import Rule
from cudalint.symbolic.evaluate.events import Barrier


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        if found := divergence(view):
            barrier, twin, harm, verdict, needs_data = found
            scenario = verdict.scenario
            skips, block = map(wording.coordinates, twin.place(scenario))
            waits = wording.coordinates(place(scenario)[0])
            if isinstance(harm, Barrier):
                outcome = "and goes on to another"
                related = note(harm.at.span, f"thread {skips} waits here instead")
            else:
                slot = wording.slot(harm.write, scenario.integer(twin(harm.write.offset)))
                outcome = (
                    f"and never writes `{slot}`, which thread {waits} reads at "
                    f"{wording.line_of(harm.read, barrier)}"
                )
                related = note(harm.read.at.span, "read here")
            is_by_data = needs_data and not verdict.sizes
            when = "with some of the values that are loaded, " if is_by_data else ""
            yield context.fault(
                view.launch,
                barrier.at.span,
                verdict,
                f"{when}thread {skips} of block {block} skips this barrier, "
                f"at which thread {waits} waits, {outcome}",
                "Let every thread reach the barrier: guard the accesses instead, "
                "and store a neutral value.",
                [related],
            )


RULE = Rule("divergent-barrier", "sync", Severity.WARNING, __doc__, check)
