"""Which function calls which, read off the tree without running anything."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.program import Function, Program, Variable
from cudalint.ir.walk import walk

# A host function with an array this large is worth running even if it never touches the GPU.
_LARGE_ARRAY_BYTES = 256 * 1024


class Outline(NamedTuple):
    """What a function's body mentions."""

    calls: list[ex.Call]
    callees: list[Function]
    addressed: list[Function]
    variables: list[Variable]
    launches: list[ex.Launch]
    matters_on_host: bool


class CallGraph:
    def __init__(self) -> None:
        self._outlines: dict[Function, Outline] = {}

    def outline(self, function: Function) -> Outline:
        if function not in self._outlines:
            self._outlines[function] = _outline(function)
        return self._outlines[function]

    def reachable(self, roots: Iterable[Function]) -> list[Function]:
        """Return the roots and the user's functions that they call, directly or not."""
        found = dict.fromkeys(roots)
        pending = list(found)
        while pending:
            for callee in self.outline(pending.pop()).callees:
                if callee not in found:
                    found[callee] = None
                    pending.append(callee)
        return list(found)

    def entries(self, program: Program) -> list[Function]:
        """Return the host functions that may be called from out of sight, and that matter."""
        hosts = [each for each in program.functions if not each.is_device and not each.is_lambda]
        reached = self.reachable(hosts)
        callers: dict[Function, list[Function]] = {}
        addressed: set[Function] = set()
        for function in reached:
            addressed.update(self.outline(function).addressed)
            for callee in self.outline(function).callees:
                if callee is not function:
                    callers.setdefault(callee, []).append(function)
        mattering = {each for each in reached if self.outline(each).matters_on_host}
        pending = list(mattering)
        while pending:
            for caller in callers.get(pending.pop(), ()):
                if caller not in mattering:
                    mattering.add(caller)
                    pending.append(caller)
        return [
            each
            for each in hosts
            if each in mattering and (each not in callers or each in addressed or each.is_extern_c)
        ]


def _outline(function: Function) -> Outline:
    calls: list[ex.Call] = []
    launches: list[ex.Launch] = []
    named: dict[ex.Expr, Function] = {}
    callees: dict[Function, None] = {}
    variables: list[Variable] = []
    matters = False
    for node in walk(function.body) if function.body else ():
        if isinstance(node, ex.FunctionRef):
            named[node] = node.function
        elif isinstance(node, ex.Call):
            calls.append(node)
        elif isinstance(node, st.Declare):
            variables.append(node.variable)
            size = node.variable.type.size_bytes or 0
            matters |= node.length is not None or size >= _LARGE_ARRAY_BYTES
        elif isinstance(node, ex.Launch):
            launches.append(node)
        elif isinstance(node, ex.Construct) and node.constructor:
            callees[node.constructor] = None
        elif isinstance(node, ex.Lambda) and node.function:
            callees[node.function] = None
    for call in calls:
        if callee := named.pop(bare(call.callee), None):
            callees[callee] = None
    matters |= bool(launches) or any(
        each.is_stub and each.name.startswith("cuda") for each in callees
    )
    own = [each for each in callees if not each.is_stub]
    return Outline(calls, own, list(named.values()), variables, launches, matters)
