"""Calls that a program expects may fail, since it has something else to try then."""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import describe
from cudalint.ir.program import Program
from cudalint.ir.spans import Span
from cudalint.ir.walk import walk
from cudalint.regexes import regex

_STATUS = regex(r"\b(?:cuda|hip)(?:Success|GetLastError|PeekAtLastError)\b")
_IS_SUCCESS = regex(r"==\s*(?:cuda|hip)Success\b|\b(?:cuda|hip)Success\s*==")
_NEAR_BYTES = 80  # from a call to the test of its status


def is_a_try(program: Program, call: Span) -> bool:
    """Say whether a call is repeated until it succeeds, or made another way under an `if`."""
    for function in program.functions:
        if function.body and _holds(function.body.span, call):
            nodes = list(walk(function.body))
            own = next((each for each in nodes if _is_call_at(each, call)), None)
            return isinstance(own, ex.Call) and any(_tries_again(each, own) for each in nodes)
    return False


def is_one_of_a_sweep(launch: Launch) -> bool:
    """Say whether a loop tries several shapes, and passes over those that the runtime refuses.

    Ex) `for (int t : {512, 1024, 2048}) { run<<<n / t, t>>>(); if (cudaGetLastError()) continue; }`
    """
    event = launch.event
    peers = (it.event for it in launch.entry.launches if it.event.at.span == event.at.span)
    body = event.running[-1].body if event.running else None
    nodes = walk(body) if body else ()
    loops = (it for it in nodes if isinstance(it, st.Loop) and _holds(it.span, event.at.span))
    inside = [it for loop in loops for it in walk(loop.body)]
    if any(_ends_on_success(it, event.at.span) for it in inside):
        return True
    has_several = len({(it.grid, it.block, it.shared_bytes) for it in peers}) > 1
    return has_several and any(map(_passes_over_a_refusal, inside))


def _passes_over_a_refusal(node: object) -> bool:
    if not isinstance(node, st.If) or not _STATUS.search(node.condition.span.text):
        return False
    return any(isinstance(it, st.Break | st.Continue) for it in walk(node.then))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.file is inner.file and outer.start <= inner.start and inner.end <= outer.end


def _is_call_at(node: object, span: Span) -> bool:
    return isinstance(node, ex.Call) and node.span == span and bool(node.args)


def _tries_again(node: object, call: ex.Call) -> bool:
    if isinstance(node, st.Loop):
        is_its_test = node.condition is not None and call in walk(node.condition)
        inside = [*walk(node.body)] if _holds(node.span, call.span) else []
        is_tested = any(_ends_on_success(it, call.span) or _skips(it, call) for it in inside)
        return is_its_test or is_tested
    if not isinstance(node, st.If) or node.then.span.start < call.span.end:
        return False
    # A second allocation of the same pointer, in a branch that comes after the first.
    return any(
        isinstance(each, ex.Call)
        and describe(each.callee).startswith(("cudaMalloc", "cudaHostAlloc", "cudaDeviceSetLimit"))
        and describe(each.args[0]) == describe(call.args[0])
        for each in walk(node.then)
    )


def _skips(node: object, call: ex.Call) -> bool:
    """Ex) `if (cudaMalloc(&v, bytes) != cudaSuccess) continue;`, in a sweep over sizes"""
    is_near = isinstance(node, st.If) and 0 <= node.condition.span.end - call.span.end < _NEAR_BYTES
    return is_near and _passes_over_a_refusal(node)


def _ends_on_success(node: object, call: Span) -> bool:
    """Ex) `if (cudaMalloc(&pool, bytes) == cudaSuccess) break;`, where a loop halves `bytes`"""
    if not isinstance(node, st.If) or node.condition.span.end < call.end:
        return False
    leaves_the_loop = any(isinstance(it, st.Break | st.Return) for it in walk(node.then))
    return leaves_the_loop and bool(_IS_SUCCESS.search(node.condition.span.text))
