"""The evaluator's two entry points: running host code, and running a kernel for a launch."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.program import Function, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, UNSIGNED, Type
from cudalint.symbolic.evaluate import (
    assignments,
    callables,
    calls,
    casts,
    construction,
    expressions,
    launching,
    loops,
    lost_statements,
    primitives,
    ptx,
    statements,
    variables,
)
from cudalint.symbolic.evaluate.events import Constants, Dim3, Trace
from cudalint.symbolic.evaluate.machine import Machine, OutOfSteps
from cudalint.symbolic.evaluate.set_up import SetUp, left_by, sizes_left
from cudalint.symbolic.evaluate.values import (
    NULL,
    ZEROS,
    Cells,
    Fresh,
    Pointer,
    Region,
    Space,
    Value,
    fresh,
)
from cudalint.symbolic.terms.term import BLOCK_INDEX, INPUT, THREAD_INDEX, Term

if TYPE_CHECKING:
    from cudalint.symbolic.evaluate.tensors.shapes import Lesson

_MAX_RERUNS = 2

Machine.VALUES.update(
    {
        ex.Const: expressions.const,
        ex.Text: expressions.text,
        ex.Var: expressions.read,
        ex.FunctionRef: expressions.function_ref,
        ex.This: expressions.this,
        ex.Member: expressions.read,
        ex.Index: expressions.read,
        ex.Deref: expressions.deref,
        ex.AddressOf: expressions.address_of,
        ex.Unary: expressions.unary,
        ex.Binary: expressions.binary,
        ex.Assign: assignments.assign,
        ex.Conditional: expressions.conditional,
        ex.Cast: casts.cast,
        ex.Call: calls.call,
        ex.Construct: construction.construct,
        ex.InitList: expressions.init_list,
        ex.Lambda: expressions.closure,
        ex.New: primitives.new,
        ex.Delete: primitives.delete,
        ex.Throw: expressions.throw,
        ex.BlockValue: expressions.block_value,
        ex.Launch: launching.launch,
        ex.Unknown: calls.unknown_value,
    }
)
Machine.PLACES.update(
    {
        **dict.fromkeys(Machine.VALUES, variables.temporary),
        ex.Text: expressions.text,
        ex.Var: variables.variable_place,
        ex.Member: expressions.member_place,
        ex.Index: expressions.index_place,
        ex.Deref: expressions.deref_place,
        ex.Assign: assignments.assign_place,
        ex.Conditional: expressions.conditional_place,
        ex.Cast: casts.cast_place,
        ex.Binary: expressions.binary_place,
        ex.Call: calls.call_place,
        ex.Construct: construction.construct_place,
        ex.Unknown: calls.unknown_place,
    }
)
Machine.STATEMENTS.update(
    {
        **dict.fromkeys(Machine.VALUES, statements.evaluate),
        st.Block: statements.block,
        st.Declare: statements.declare,
        st.If: statements.if_,
        st.Loop: loops.loop,
        st.Switch: statements.switch,
        st.Break: statements.break_,
        st.Continue: statements.continue_,
        st.Return: statements.return_,
        st.Goto: statements.goto,
        st.Label: statements.label,
        st.Asm: ptx.asm,
        st.Lost: lost_statements.lost,
    }
)


class Evaluator:
    """Runs the functions of one file. To a budget, `factor` steps count as one."""

    def __init__(self, kernel_steps: int, factor: int = 1) -> None:
        self._kernel_steps = kernel_steps
        self.factor = factor
        self._shared: dict[Hashable, Any] = {}
        self.steps = 0
        self.set_outside_main: Container[object] = ()
        self.is_lasting: Callable[[Variable], bool] = lambda _: False  # a global's first value

    def branch(self) -> Evaluator:
        """Return one that starts from the globals which this one has met, and counts anew."""
        other = Evaluator(self._kernel_steps, self.factor)
        other._shared = dict(self._shared)
        return other

    def run_entry(self, function: Function, max_steps: int, knows_globals: bool = True) -> Trace:
        """Run a host function with inputs for its parameters."""
        return self._with_lessons(partial(self._run_host, function, max_steps, knows_globals))

    def run_after(self, set_up: SetUp, function: Function, this: Type, max_steps: int) -> Trace:
        """Run an entry again, from what another one leaves."""
        run = partial(self._run_host, function, max_steps, False, set_up=set_up, this_type=this)
        return self._with_lessons(run)

    def _with_lessons(self, run: Callable[[dict[str, Lesson], set[Span]], Machine]) -> Trace:
        """Run again while there is news of callables or tensors. Only the last run is counted."""
        lost: set[Span] = set()
        m = run({}, lost)
        # Ex) a thread that never ends hides those that are started after it.
        while news := callables.lost_in(m) - lost:
            self.steps -= m.steps // self.factor
            m = run({}, lost := lost | news)
        for _ in range(_MAX_RERUNS):
            if not m.tensors or m.trace.gap:
                break
            from cudalint.symbolic.evaluate.tensors.lessons import learn

            if (lessons := learn(m.tensors, m.trace)) == m.lessons:
                break
            self.steps -= m.steps // self.factor
            m = run(lessons, lost)
        m.trace.left.update(_left_behind(m))
        m.trace.left.update(sizes_left(m))
        return m.trace

    def _run_host(
        self,
        function: Function,
        max_steps: int,
        knows_globals: bool,
        lessons: dict[str, Lesson],
        lost_callables: set[Span],
        set_up: SetUp | None = None,
        this_type: Type = UNKNOWN,
    ) -> Machine:
        m = Machine(self._shared, on_device=False, max_steps=max_steps, factor=self.factor)
        m.trace.is_of_main = function.name == "main"
        m.from_main = m.trace.is_of_main and knows_globals
        m.lessons, m.set_elsewhere = lessons, self.set_outside_main
        m.lost_before, m.is_lasting = lost_callables, self.is_lasting
        args = calls.inputs_for(function)
        this = None if this_type is UNKNOWN else fresh(INPUT, "this", this_type)
        if set_up:
            set_up.start(m, [*args, this] if this else args)
        result = self._run(m, function, this, args)
        m.trace.set_up = left_by(m, result, function.result)
        return m

    def run_kernel(
        self,
        kernel: Function,
        grid: Dim3,
        block: Dim3,
        args: list[Value],
        max_steps: int = 0,
        constants: Constants | None = None,
    ) -> Trace:
        max_steps = max_steps or self._kernel_steps
        m = Machine(self._shared, on_device=True, max_steps=max_steps, factor=self.factor)
        m.constants = constants or {}
        built_in = {
            "threadIdx": THREAD_INDEX,
            "blockIdx": BLOCK_INDEX,
            "blockDim": block,
            "gridDim": grid,
        }
        m.builtins = {name: _triple(name, sizes) for name, sizes in built_in.items()}
        self._run(m, kernel, None, args)
        return m.trace

    def _run(self, m: Machine, function: Function, this: Value | None, args: list[Value]) -> Value:
        m.trace.parameters = [each.name for each in function.params]
        result: Value = NULL
        try:
            result = calls.enter(m, None, function, this, args)
        except OutOfSteps:
            m.miss(f"`{function.name}` is too large to follow")
            m.cut_short(function)
        self.steps += m.steps // self.factor
        return result


def _left_behind(m: Machine) -> Iterator[tuple[str, Value]]:
    """Yield what was stored outside the run, under the name that another entry would load it by."""
    for region, held in m.memory.items():
        if isinstance(region.initial, Fresh) and isinstance(held, Cells):
            yield from ((region.initial.name_at(at), it) for at, (_, it) in held.cells.items())
        elif region.variable and isinstance(held, Term | Pointer):
            yield region.name, held


def _triple(name: str, sizes: tuple[Term, ...]) -> Pointer:
    size = UNSIGNED.size_bytes
    cells = Cells({index * size: (size, each) for index, each in enumerate(sizes)}, ZEROS)
    return Pointer(Region(name, Space.CONSTANT, UNKNOWN, cells))
