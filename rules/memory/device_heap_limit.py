"""A kernel's `malloc` or `new` asks for more than the device heap holds.

## What goes wrong

The device heap is 8 MiB unless the program raises it, however much memory the GPU has. Once it is
full, `malloc` returns null, and a kernel that doesn't check dies with an illegal address. Memory
that a kernel frees again counts only for the threads that run at the same time.

The allocator's overhead fills the heap sooner than the sum of the sizes, so the rule may miss a
heap that is only just too small.

## Example

```cuda
__global__ void grow(float **rows) {
  rows[blockIdx.x * blockDim.x + threadIdx.x] = (float *)malloc(4096);
}
void run(float **rows) {
  grow<<<16, 256>>>(rows);
}
```

Corrected:

```cuda
__global__ void grow(float **rows) {
  rows[blockIdx.x * blockDim.x + threadIdx.x] = (float *)malloc(4096);
}
void run(float **rows) {
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
  grow<<<16, 256>>>(rows);
}
```

## When to ignore it

If code outside the project raises the limit, or the kernel is meant to allocate until the heap is
full. Where another file of the program sets the limit, a notice says so in the finding's place.
"""

from collections.abc import Iterator
from dataclasses import replace

from cudalint.analysis.resources.heap import exhaustions
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context
from cudalint.findings import DEFAULT_HEAP, Finding, Severity
from cudalint.gpu.limits import LEAST_HEAP_ALLOCATION_BYTES
from cudalint.gpu.sizes import format_bytes
from cudalint.rule import Rule


def check(context: Context) -> Iterator[Finding]:
    settings = context.settings("heap")
    for view in context.views():
        launch = view.launch
        # Another entry may have raised the limit before this one is called.
        if any(each not in launch.host.events for each in settings):
            continue
        for allocation, is_freed, demand, verdict in exhaustions(view, context.gpu.sm_count):
            count, each_bytes, heap_bytes = demand
            total_bytes = count * max(each_bytes, LEAST_HEAP_ALLOCATION_BYTES)
            is_padded = total_bytes > count * each_bytes
            padded = f" (at least {LEAST_HEAP_ALLOCATION_BYTES} B each)" if is_padded else ""
            at_once = " at once" if is_freed else ""
            finding = context.fault(
                launch,
                allocation.at.span,
                verdict,
                f"{wording.count(count, 'allocation')} of {each_bytes:,} B{at_once} take "
                f"{format_bytes(total_bytes)}{padded}, and the device heap holds "
                f"{format_bytes(heap_bytes)}; some get null",
                "Allocate on the host, or raise cudaLimitMallocHeapSize before the first launch.",
            )
            yield finding if settings else replace(finding, cause=DEFAULT_HEAP)


RULE = Rule("device-heap-limit", "memory", Severity.ERROR, __doc__, check)
