"""Which function calls which, read off the tree without running anything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.naming import may_be_a_wrapper
from cudalint.ir.program import Function, Origin, Program, Storage, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import Field, ReferenceType
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple

# A host function with an array this large is worth running even if it never touches the GPU.
_LARGE_ARRAY_BYTES = 256 * 1024
_SAMPLES = 3


class Outline(NamedTuple):
    """What a function's body mentions."""

    calls: list[ex.Call]
    callees: list[Function]
    addressed: list[Function]
    variables: list[Variable]
    changed: set[Variable | Field]
    launches: list[ex.Launch]
    handovers: list[Handover]
    matters_on_host: bool
    makes_a_launch: bool


class Handover(NamedTuple):
    """A call that gives a kernel to a function whose body is not in sight."""

    span: Span
    kernel: Function
    wrapper: str


class CallGraph:
    def __init__(self) -> None:
        self._outlines: dict[Function, Outline] = {}
        self.addressed: set[Function] = set()  # by the host functions that `entries` has read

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

    def entries(self, program: Program) -> dict[Function, bool]:
        """Return the host functions that matter and may be called from out of sight.

        Each comes with whether it leads to a launch.
        A template counts as one function here, so that most instantiations need not be read.
        """
        hosts = [each for each in program.functions if not each.is_device and not each.is_lambda]
        reached = self._reachable_samples(samples(hosts))
        callers: dict[Origin, list[Origin]] = {}
        addressed: set[Function] = set()
        for function in reached:
            addressed.update(self.outline(function).addressed)
            for callee in self.outline(function).callees:
                if callee.origin != function.origin:
                    callers.setdefault(callee.origin, []).append(function.origin)
        # Ex) `time_it(launch, n)` in a program, which may call `launch` in sight
        users = {origin: list(found) for origin, found in callers.items()}
        is_a_program = any(each.name == "main" for each in hosts)
        for function in reached:
            for other in self.outline(function).addressed:
                if is_a_program or not (other.is_exported or other.is_kernel):
                    users.setdefault(other.origin, []).append(function.origin)
        self.addressed = addressed
        outlines = [(each.origin, self.outline(each)) for each in reached]
        mattering = _with_callers({at for at, each in outlines if each.matters_on_host}, users)
        launching = _with_callers({at for at, each in outlines if each.makes_a_launch}, users)
        return {
            each: each.origin in launching
            for each in hosts
            if each.origin in mattering
            and (each.origin not in callers or each in addressed or each.is_extern_c)
        }

    def taking_address_of(self, function: Function) -> list[Function]:
        """Return those of the functions that were read so far."""
        return [it for it, outline in self._outlines.items() if function in outline.addressed]

    def has_read(self, span: Span) -> bool:
        """Say whether the parser made out the code at a place, in the functions read so far."""
        bodies = [it.body for it in self._outlines if it.body and it.body.span.overlaps(span)]
        return bool(bodies) and not any(
            isinstance(node, st.Lost | ex.Unknown) and node.span.overlaps(span)
            for node in walk(bodies[0])
        )

    def handovers(self) -> Iterator[Handover]:
        """Yield those of the functions that were read so far."""
        return (each for outline in self._outlines.values() for each in outline.handovers)

    def changed_beyond(self, roots: list[Function]) -> set[Variable | Field]:
        """Return what the functions read so far set, if the roots do not lead to them by name.

        Ex) a thread's function, an override, or the constructor of a global object.
        """
        called = {it.origin for it in self._reachable_samples(roots)}
        others = (outline for it, outline in self._outlines.items() if it.origin not in called)
        changed = (it for outline in others for it in outline.changed)
        return {getattr(it, "same_as", None) or it for it in changed}

    def uncalled_setters(self, names: set[str]) -> list[Function]:
        """Return the host functions read so far that set a member or a global of such a name."""
        called = {it for outline in self._outlines.values() for it in outline.callees}
        return [
            function
            for function, outline in self._outlines.items()
            if not function.is_device and not function.is_lambda and function not in called
            if any(it.name in names and not _is_local(it) for it in outline.changed)
        ]

    def may_change(self, variable: Variable) -> bool:
        """Say whether a function that was read so far sets a global, or hands out its place."""
        return any(variable in outline.changed for outline in self._outlines.values())

    def _reachable_samples(self, roots: list[Function]) -> list[Function]:
        found = dict.fromkeys(roots)
        read = Counter(each.origin for each in roots)
        pending = list(found)
        while pending:
            for callee in self.outline(pending.pop()).callees:
                if callee not in found and not callee.is_device and read[callee.origin] < _SAMPLES:
                    read[callee.origin] += 1
                    found[callee] = None
                    pending.append(callee)
        return list(found)


def _is_local(changed: Variable | Field) -> bool:
    return isinstance(changed, Variable) and changed.storage is not Storage.STATIC


def _handovers(node: object) -> Iterator[Handover]:
    match node:
        case ex.Unknown(callee=str(wrapper), parts=args):
            pass
        case ex.Call(callee=ex.FunctionRef(function=callee), args=args) if (
            not callee.is_stub and not callee.has_body
        ):
            wrapper = callee.name
        case _:
            return
    if not may_be_a_wrapper(wrapper):
        return
    for arg in map(bare, args):
        named = bare(arg.operand) if isinstance(arg, ex.AddressOf) else arg
        if isinstance(named, ex.FunctionRef) and named.function.is_kernel:
            yield Handover(node.span, named.function, wrapper)


def _with_callers(functions: set[Origin], callers: dict[Origin, list[Origin]]) -> set[Origin]:
    pending = list(functions)
    while pending:
        for caller in callers.get(pending.pop(), ()):
            if caller not in functions:
                functions.add(caller)
                pending.append(caller)
    return functions


def samples(functions: Iterable[Function]) -> list[Function]:
    """Return the functions, with only the first few instantiations of each template."""
    seen: Counter[Origin] = Counter()
    kept = []
    for function in functions:
        seen[function.origin] += 1
        if seen[function.origin] <= _SAMPLES:
            kept.append(function)
    return kept


def _outline(function: Function) -> Outline:
    calls: list[ex.Call] = []
    launches: list[ex.Launch] = []
    named: dict[ex.Expr, Function] = {}
    callees: dict[Function, None] = {}
    variables: list[Variable] = []
    places: list[ex.Expr] = []
    matters = function.name == "main"
    for node in walk(function.body) if function.body else ():
        if isinstance(node, ex.FunctionRef):
            named[node] = node.function
        elif isinstance(node, ex.Call):
            calls.append(node)
            places += _given_by_reference(node)
            places += _changed_receiver(node)
        elif isinstance(node, ex.Assign | ex.AddressOf):
            places.append(node.target if isinstance(node, ex.Assign) else node.operand)
        elif isinstance(node, ex.Unknown):
            places += node.parts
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
    names_a_kernel = function.body and any(each.is_kernel for each in named.values())
    nodes = walk(function.body) if function.body and names_a_kernel else ()
    handovers = [each for node in nodes for each in _handovers(node)]
    is_launcher = bool(launches or handovers) or any(
        each.name.startswith("cudaLaunch") or (each.is_stub and "GpuLaunchKernel" in each.name)
        for each in callees
    )
    matters |= is_launcher or any(
        each.is_stub and each.name.startswith(("cuda", "cuCtx")) for each in callees
    )
    own = [each for each in callees if not each.is_stub]
    addressed = list(named.values())
    changed: set[Variable | Field] = {it.variable for it in places if isinstance(it, ex.Var)}
    members = [it for it in places if isinstance(it, ex.Member)]
    changed.update(it.field for it in members)
    changed.update(it.base.variable for it in members if isinstance(it.base, ex.Var))
    return Outline(
        calls, own, addressed, variables, changed, launches, handovers, matters, is_launcher
    )


def _changed_receiver(call: ex.Call) -> list[ex.Expr]:
    is_const = isinstance(call.callee, ex.FunctionRef) and call.callee.function.is_const
    return [call.receiver] if call.receiver and not is_const else []


def _given_by_reference(call: ex.Call) -> Iterator[ex.Expr]:
    for index, arg in enumerate(call.args):
        if isinstance(arg, ex.Var) and arg.variable.init and not arg.variable.is_const:
            params = call.callee.function.params if isinstance(call.callee, ex.FunctionRef) else []
            if any(isinstance(it.type, ReferenceType) for it in params[index : index + 1]):
                yield arg
