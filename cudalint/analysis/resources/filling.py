"""How a launch fills an SM."""

from __future__ import annotations

from cudalint.analysis.faults.limits import volume
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.analysis.resources.shared_memory import may_exceed_the_default
from cudalint.gpu.occupancy import Occupancy, occupancy
from cudalint.records import NamedTuple


class Fill(NamedTuple):
    """The figures that occupancy depends on, for a launch whose block is constant."""

    block_threads: int
    grid_blocks: int | None
    shared_bytes: int
    registers: int | None
    occupancy: Occupancy


def fill(target: Target, view: View) -> Fill | None:
    """Dynamic shared memory of unknown size counts as none, so occupancy is an upper bound."""
    launch = view.launch
    threads = view.base.integer(volume(launch.block))
    if not threads:
        return None
    static = target.static_shared_bytes(launch)
    dynamic = view.base.integer(launch.event.shared_bytes) or 0
    measured = target.measured(launch.kernel)
    registers = measured.registers if measured else None
    opted_in = launch.event.opt_in.value != -1 or may_exceed_the_default(target, view)
    result = occupancy(target.gpu.arch, threads, registers, static, dynamic, opted_in)
    return Fill(
        threads, view.base.integer(volume(launch.grid)), static + dynamic, registers, result
    )
