"""A limit holds for a whole process, so another file of the program may raise it."""

from __future__ import annotations

from cudalint.engine.callers.project_calls import ProjectCalls
from cudalint.engine.paths import display_path
from cudalint.engine.workers.messages import Outcome
from cudalint.findings import DEFAULT_HEAP, DEFAULT_STACK, NO_OPT_IN, UNASKED_FRAME, Finding
from cudalint.sources.discovery import is_python
from cudalint.sources.mentions import Mentions
from cudalint.sources.scanning import mask, words

_STACK_LIMIT = ("cudaLimitStackSize", "CU_LIMIT_STACK_SIZE", "hipLimitStackSize")
# By a finding's cause: what goes unchecked, what is set, and the names that set it.
_LIMITS = {
    DEFAULT_STACK: ("recursion", "the stack limit", _STACK_LIMIT),
    UNASKED_FRAME: ("stack reservation", "the stack limit", _STACK_LIMIT),
    DEFAULT_HEAP: (
        "use of the heap",
        "the heap limit",
        ("cudaLimitMallocHeapSize", "CU_LIMIT_MALLOC_HEAP_SIZE"),
    ),
    NO_OPT_IN: (
        "shared memory",
        "the kernel's limit",
        ("cudaFuncAttributeMaxDynamicSharedMemorySize",),
    ),
}
_SETTERS = {b"cudaDeviceSetLimit", b"cuCtxSetLimit", b"hipDeviceSetLimit", b"cudaFuncSetAttribute"}


def why_not_judged(
    finding: Finding, outcome: Outcome, path: str, calls: ProjectCalls
) -> str | None:
    """Name the nearest other file of the same program that sets the finding's limit."""
    unchecked, limit, names = _LIMITS[finding.cause]
    launched = (it for it in outcome.launches if it.location in finding.launches)
    # An opt-in is for one kernel.
    kernels = {it.kernel.encode() for it in launched if finding.cause == NO_OPT_IN}
    handles = kernels | _handing_out(kernels, calls.mentions(path))
    for name in names:
        for other in calls.mentioning(name, path):
            used = set() if other == path or is_python(other) else words(mask(calls.text(other)))
            is_meant = name.encode() in used and (not kernels or used & handles)
            if is_meant and used & _SETTERS and _is_linked(path, other, calls):
                return f"its {unchecked} was not checked, as {display_path(other)} sets {limit}"
    return None


def _handing_out(kernels: set[bytes], own: Mentions) -> set[bytes]:
    """Ex) `entry`, for `const void *entry() { return (const void *)kernel; }`"""
    uses = (use for it in kernels for use in own.uses(it.decode()))
    returning = (it for it in uses if b"return" in own.code[: it.offset].rpartition(b";")[2])
    return {it.holder.name.encode() for it in returning if it.holder}


def _is_linked(path: str, other: str, calls: ProjectCalls) -> bool:
    """Two files of one program have one `main` at most, and a header or a call in common."""
    own, others = calls.mentions(path), calls.mentions(other)
    if "main" in own.defined and "main" in others.defined:
        return False
    shared = {*calls.project.headers(path)} & {*calls.project.headers(other)}
    declared = (others.declared - others.defined.keys()) & own.defined.keys()
    return bool(shared) or any(calls.uses(other, name) for name in declared)
