"""Does a kernel use something that the target lacks, or is there nothing left of it there?

    total = __reduce_add_sync(~0u, own);        for a T4, which is sm_75

The file is parsed with the target's `__CUDA_ARCH__`, so code under a test of that is not seen.
Nor is code that no run of the kernel gets to.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from cudalint.analysis.program.kernel import Kernel
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.target import Target
from cudalint.gpu.features import CLUSTERS, INSTRUCTIONS, INTRINSICS, Feature
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.symbolic.terms.term import INPUT, TARGET, UNKNOWABLE


class Lack(NamedTuple):
    span: Span
    name: str
    feature: Feature


def lacks(target: Target) -> Iterator[Lack]:
    """Yield the first use of each feature. A template that nothing uses is not compiled."""
    found: dict[str, Lack] = {}
    for kernel in target.file.kernels:
        for lack in _uses(kernel) if not kernel.function.is_uninstantiated else ():
            if lack.feature.is_lacked_by(target.gpu.compiled_for):
                found.setdefault(lack.name, lack)
    return iter(found.values())


def _uses(kernel: Kernel) -> Iterator[Lack]:
    if kernel.function.attributes.cluster:
        yield Lack(kernel.function.span, "__cluster_dims__", CLUSTERS)
    traces = kernel.launch_traces or ([kernel.trace] if kernel.trace else [])
    for trace in dict.fromkeys(traces):
        for name, span in trace.intrinsics.items():
            own = (it for start, it in INTRINSICS.items() if name.startswith(start))
            yield from (Lack(span, name, it) for it in own)
        for text, span in trace.assembly.items():
            for pattern, feature in INSTRUCTIONS.items():
                if used := re.search(rf"(?<![\w.])(?:{pattern})", text):
                    yield Lack(span, used[0], feature)
                    break


def emptied(target: Target) -> Iterator[Launch]:
    """Yield the launches whose kernel has no body here, unless the host may choose by the GPU."""
    for launch in target.file.launches:
        is_chosen = any(it.traits & (TARGET | INPUT | UNKNOWABLE) for it in launch.event.at.path)
        if not is_chosen and _is_switched_off(launch.kernel):
            yield launch


def _is_switched_off(kernel: Function | None) -> bool:
    if not kernel or not kernel.body_span or "__CUDA_ARCH__" not in kernel.body_span.text:
        return False
    return kernel.body is not None and not kernel.body.body
