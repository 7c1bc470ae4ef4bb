"""A grid is not a whole number of clusters, or a cluster is too large.

## What goes wrong

Each dimension of the grid must be a multiple of the cluster's, or the launch is rejected. A grid
that is rounded up to blocks but not to clusters is a warning; one that the caller passes needs
`--strict`. More than 8 blocks in a cluster need `cudaFuncAttributeNonPortableClusterSizeAllowed`,
and a third launch bound is the most that the kernel allows.

## Example

```cuda
__global__ void __cluster_dims__(4, 1, 1) fill(float *out) { out[blockIdx.x] = 1; }
void run(float *out) { fill<<<6, 32>>>(out); }
```

Corrected:

```cuda
__global__ void __cluster_dims__(4, 1, 1) fill(float *out) { out[blockIdx.x] = 1; }
void run(float *out) { fill<<<8, 32>>>(out); }
```

## When to ignore it

If callers only pass sizes that give whole clusters.
"""

import math
from collections.abc import Iterator, Sequence

from cudalint.analysis.faults import limits
from cudalint.analysis.program.view import View
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, kernel_of
from cudalint.findings import Finding, Severity
from cudalint.gpu.limits import PORTABLE_CLUSTER_BLOCKS
from cudalint.rule import Rule
from cudalint.symbolic.terms.term import Term, constant


def check(context: Context) -> Iterator[Finding]:
    for view in context.views():
        launch = view.launch
        declared = launch.kernel and launch.kernel.attributes.cluster
        cluster = launch.event.cluster or [constant(each) for each in declared or ()]
        if finding := _too_large(context, view, cluster):
            yield finding
            continue
        for axis, size, unit in zip("xyz", launch.grid, cluster, strict=False):
            if finding := _remainder(context, view, axis, size, unit):
                yield finding
                break


def _too_large(context: Context, view: View, cluster: Sequence[Term]) -> Finding | None:
    launch, blocks = view.launch, math.prod(each.integer or 1 for each in cluster)
    bound = launch.kernel.attributes.max_cluster_blocks if launch.kernel else None
    if bound and blocks > bound:
        limit = f"the kernel's `__launch_bounds__` allow {bound}"
        help = "Use smaller clusters, or raise the third launch bound."
    elif blocks > PORTABLE_CLUSTER_BLOCKS and not context.settings("cluster"):
        limit = f"{PORTABLE_CLUSTER_BLOCKS} is the most without an opt-in"
        help = "Use smaller clusters, or set cudaFuncAttributeNonPortableClusterSizeAllowed."
    else:
        return None
    if not context.happens(launch.event):
        return None
    return context.fault(
        launch,
        launch.event.site,
        Outcome.FAILS,
        f"a cluster has {blocks:,} blocks, and {limit}; {wording.REJECTED}",
        help,
        related=kernel_of(launch),
    )


def _remainder(context: Context, view: View, axis: str, size: Term, unit: Term) -> Finding | None:
    verdict = limits.broken_cluster(view, size, unit)
    if verdict is None:
        return None
    blocks, per_cluster = (verdict.scenario.integer(each) or 0 for each in (size, unit))
    return context.fault(
        view.launch,
        view.launch.event.site,
        verdict,
        f"the grid has {wording.count(blocks, 'block')} along {axis}, "
        f"which is no multiple of the cluster's {per_cluster}; {wording.REJECTED}",
        "Round the grid up to whole clusters, and let the surplus blocks skip the work.",
        kernel_of(view.launch),
    )


RULE = Rule("cluster-shape", "launch", Severity.ERROR, __doc__, check)
