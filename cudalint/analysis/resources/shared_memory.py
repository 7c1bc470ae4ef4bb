"""A launch's shared memory against what it may have."""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, events_of, follows_answer_of, inputs_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.symbolic.evaluate.host_calls import HostCall
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import UNKNOWABLE, ZERO, Term, constant


def shared_need_and_limit(target: Target, view: View) -> tuple[Term, Term]:
    """Return the bytes that a block asks for, and the most that it may have."""
    event, arch = view.launch.event, target.gpu.arch
    static = constant(target.static_shared_bytes(view.launch))
    need = build.add(event.shared_bytes, static)
    most = constant(arch.shared_per_block_optin)
    if may_exceed_the_default(target, view):
        return need, most
    opted = build.add(event.opt_in, static)
    # An opt-in beyond the GPU's most fails, and leaves the default in force.
    is_granted = build.all_of(
        [build.compare("<=", ZERO, event.opt_in), build.compare("<=", opted, most)]
    )
    return need, build.select(is_granted, opted, constant(arch.shared_per_block))


def may_exceed_the_default(target: Target, view: View) -> bool:
    """Say whether a block may have all that the GPU allows, though no opt-in shows it."""
    return _may_have_opted_in(target, view) or _is_large_by_build(target, view)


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
    kernel = launch.kernel
    return kernel is None or any(
        each.kernel is None
        or (each.kernel is kernel and each not in launch.host.events)
        # Ex) the parser lost which instantiation is launched.
        or (kernel.is_uninstantiated and each.kernel.name == kernel.name)
        for each in target.settings("shared")
    )


def has_fallback(launch: Launch) -> bool:
    """Say whether the host goes on where an opt-in is refused: it clears the error, or launches."""
    clearing = (it for it in events_of(launch.host, HostCall) if it.name == "cudaGetLastError")
    instead = [*clearing, *(it.event for it in launch.entry.launches)]
    tests = follows_answer_of(launch.event, "cudaFuncSetAttribute")
    refused = [build.negate(it) for it in tests if it not in launch.host.required]
    return any(test in it.at.path for test in refused for it in instead)
