"""Does a kernel with no launch in sight have a race, however it is launched?

    __global__ void mirror(float *v) {
      __shared__ float tile[256];
      tile[threadIdx.x] = v[threadIdx.x];
      v[threadIdx.x] = tile[255 - threadIdx.x];
    }

Its array allows blocks of up to 256 threads, and assumes that many. So it is run as one such block.
Where its constants leave several blocks open, the same two accesses must race in each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cudalint.analysis import budgets
from cudalint.analysis.callers import assumed_threads
from cudalint.analysis.faults.bounds import overruns
from cudalint.analysis.faults.conflict import Conflict
from cudalint.analysis.program.kernel import Kernel
from cudalint.analysis.program.launch import Entry, Launch, events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.program import Function
from cudalint.ir.types import UNSIGNED
from cudalint.symbolic.evaluate.calls import inputs_for
from cudalint.symbolic.evaluate.events import Barrier, Dim3, LaunchEvent, Moment, Scope, Trace
from cudalint.symbolic.evaluate.machine import UNSET
from cudalint.symbolic.terms.term import THREAD_INDEX, ZERO, constant

Shape = tuple[int, int]

_ROWS = ((256, 1), (64, 1), (128, 1), (512, 1), (1024, 1))
_PLANES = ((16, 16), (32, 8), (32, 4), (32, 2), (8, 8), (32, 32), (32, 16), (64, 4), (16, 4))
# Threads that collide in global memory may show that a block is meant to be this small.
_SMALL_ROWS = ((32, 1), (4, 1))
_SMALL_PLANES = ((32, 1), (8, 4), (2, 2))


def races_in_any_launch(
    target: Target, ask: Callable[[View], Conflict | None], in_shared_memory: bool
) -> Iterator[tuple[View, Conflict]]:
    """A header's kernels are left to the files that launch them."""
    file = target.file
    for kernel in file.unlaunched:
        is_spent = file.evaluator.steps > budgets.FILE_STEPS * file.ledger.share
        if kernel.function.span.file.path != file.path or is_spent:
            continue
        found: list[tuple[View, Conflict]] = []
        for shape in _shapes(kernel, in_shared_memory):
            view = _view(target, kernel.function, shape)
            conflict = ask(view)
            if conflict and not conflict.verdict.is_loud:
                conflict = None
            if not _is_allowed(view, must_fit=bool(found or conflict)):
                continue
            if not conflict or (found and _places(conflict) != _places(found[0][1])):
                break
            found.append((view, conflict))
        else:
            yield from found[:1]


def _places(conflict: Conflict) -> set[object]:
    return {conflict.first.at.span, conflict.second.at.span}


def _shapes(kernel: Kernel, in_shared_memory: bool) -> list[Shape]:
    any_launch = supposed_launch(kernel.function, (1, 1), kernel.trace)
    x, y, z = (index in any_launch.leaves_used for index in THREAD_INDEX)
    stores = any_launch.accesses if in_shared_memory else any_launch.global_accesses
    if (
        z
        or not x
        or not any(it.is_write and it.region.is_shared == in_shared_memory for it in stores)
    ):
        return []
    # Ex) a kernel whose only barrier is `__syncwarp()` is written for one warp.
    if in_shared_memory and {it.scope for it in events_of(kernel.trace, Barrier)} == {Scope.WARP}:
        return [(WARP_THREADS, 1)]
    most = kernel.function.attributes.max_threads
    assumed = [(it, 1) for it in [*assumed_threads(any_launch), most] if it and it <= _ROWS[-1][0]]
    shapes = list(_PLANES if y else assumed or _ROWS)
    if not in_shared_memory:
        shapes += _SMALL_PLANES if y else _SMALL_ROWS
    return [it for it in dict.fromkeys(shapes) if most is None or it[0] * it[1] <= most]


def _is_allowed(view: View, must_fit: bool) -> bool:
    """Ex) `assert(blockDim.x == 64)` leaves nothing to do, and `tile[64]` bounds the block."""
    if not view.launch.accesses:
        return False
    return not must_fit or not any(it.access.region.is_shared for it in overruns(view))


def _view(target: Target, kernel: Function, shape: Shape) -> View:
    key = (kernel, shape)
    if key not in target.known_views:
        sizes = _sizes((1, 1)), _sizes(shape)
        trace = target.file.evaluator.run_kernel(kernel, *sizes, inputs_for(kernel))
        target.known_views[key] = View(
            supposed_launch(kernel, shape, trace), target.gpu, target.options
        )
    return target.known_views[key]


def _sizes(shape: Shape) -> Dim3:
    return constant(shape[0], UNSIGNED), constant(shape[1], UNSIGNED), constant(1, UNSIGNED)


def supposed_launch(kernel: Function, block: Shape, trace: Trace | None) -> Launch:
    event = LaunchEvent(
        at=Moment(kernel.span, (), (), ()),
        site=kernel.span,
        kernel=kernel,
        kernel_name=kernel.name,
        grid=_sizes((1, 1)),
        block=_sizes(block),
        shared_bytes=constant(2**20),
        args=None,
        is_cooperative=True,
        cluster=None,
        opt_in=UNSET,
        heap_limit=UNSET,
        live_bytes=ZERO,
    )
    launch = Launch(event, Entry(Trace(), [], False), budgets.Ledger())
    launch.trace = trace
    return launch
