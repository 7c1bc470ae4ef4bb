"""A launch's shared memory against what it may have, and how the launch then fills an SM."""

from __future__ import annotations

from cudalint.analysis.faults.limits import volume
from cudalint.analysis.program.launch import Launch, follows_answer_of, inputs_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.gpu.occupancy import Occupancy, occupancy
from cudalint.records import NamedTuple
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import UNKNOWABLE, ZERO, Term, constant


class Fill(NamedTuple):
    """The figures that occupancy depends on, for a launch whose block is constant."""

    block_threads: int
    grid_blocks: int | None
    shared_bytes: int
    registers: int | None
    occupancy: Occupancy


def shared_need_and_limit(target: Target, view: View) -> tuple[Term, Term]:
    """Return the bytes that a block asks for, and the most that it may have."""
    event, arch = view.launch.event, target.gpu.arch
    static = constant(target.static_shared_bytes(view.launch))
    need = build.add(event.shared_bytes, static)
    most = constant(arch.shared_per_block_optin)
    if _may_have_opted_in(target, view) or _is_large_by_build(target, view):
        return need, most
    opted = build.add(event.opt_in, static)
    # An opt-in beyond the GPU's most fails, and leaves the default in force.
    is_granted = build.all_of(
        [build.compare("<=", ZERO, event.opt_in), build.compare("<=", opted, most)]
    )
    return need, build.select(is_granted, opted, constant(arch.shared_per_block))


def _is_large_by_build(target: Target, view: View) -> bool:
    """Ex) `__shared__ float tile[20000]` needs no opt-in in code for sm_90a."""
    static = target.static_shared_bytes(view.launch)
    return (
        target.gpu.arch.shared_per_block < static <= target.gpu.compiled_for.static_shared_per_block
    )


def _may_have_opted_in(target: Target, view: View) -> bool:
    """Say whether an opt-in that we cannot follow may have come before."""
    launch, opt_in = view.launch, view.launch.event.opt_in
    has_other_inputs = inputs_of([opt_in]) - inputs_of([launch.event.shared_bytes])
    if opt_in.traits & UNKNOWABLE or has_other_inputs:
        return True
    return launch.kernel is None or any(
        each.kernel is None or (each.kernel is launch.kernel and each not in launch.host.events)
        for each in target.settings("shared")
    )


def has_fallback(launch: Launch) -> bool:
    """Say whether another launch takes this one's place where an opt-in is refused."""
    return any(
        build.negate(test) in other.event.at.path
        for test in follows_answer_of(launch.event, "cudaFuncSetAttribute")
        for other in launch.entry.launches
    )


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
    opted_in = launch.event.opt_in.value != -1 or _may_have_opted_in(target, view)
    opted_in = opted_in or _is_large_by_build(target, view)
    result = occupancy(target.gpu.arch, threads, registers, static, dynamic, opted_in)
    return Fill(
        threads, view.base.integer(volume(launch.grid)), static + dynamic, registers, result
    )
