"""The evaluator's state: one path and one memory, which branches copy and joins merge."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from cudalint.ir.expressions import Call, Construct, Expr
from cudalint.ir.program import Function, Variable
from cudalint.ir.spans import Span
from cudalint.ir.statements import Stmt
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Constants, Event, Moment, Step, Summary, Trace
from cudalint.symbolic.evaluate.values import Fresh, Region, Space, Value, choose
from cudalint.symbolic.terms.build import negate
from cudalint.symbolic.terms.conditions import Path, conjuncts, decided_by, join_paths
from cudalint.symbolic.terms.term import FALSE, TRUE, Term, constant, next_serial

if TYPE_CHECKING:
    from cudalint.symbolic.evaluate.loop_effects import Cell
    from cudalint.symbolic.evaluate.tensors.shapes import Lesson
    from cudalint.symbolic.evaluate.tensors.table import Table

Memory = dict[Region, Value]
Result = TypeVar("Result", bound="Value | None")

UNSET = constant(-1)


class OutOfSteps(Exception):
    """The run has used up its budget."""


class State(NamedTuple):
    path: Path
    memory: Memory


class Kept(NamedTuple):
    """A callable that the library keeps. Those of one `kind` have the same signature."""

    site: Span
    kind: Value


class Thread(NamedTuple):
    """A thread of the host, with what the machine had when it was started."""

    site: Span
    waits: int
    allocations: list[Region]


class Jumps:
    """The states that have left a loop or a switch early, and wait to rejoin."""

    def __init__(self, is_loop: bool, summary: Summary | None = None) -> None:
        self.is_loop = is_loop
        self.summary = summary
        self.breaks: list[State] = []
        self.continues: list[State] = []


class Frame:
    """A running call. `call` is the user's call that led here: for a stub, the outermost."""

    def __init__(
        self, function: Function | None, call: Expr | None, callers: tuple[Span, ...], loops: int
    ) -> None:
        self.function = function
        self.serial = next_serial()
        self.is_stub = function is not None and function.is_stub
        self.call = call
        self.callers = callers
        self.loops_outside = loops
        self.args: list[Value] = []
        self.entry_path: Path = ()
        self.bindings: dict[Variable, Value] = {}
        self.this: Value | None = None
        self.jumps: list[Jumps] = []
        self.returns: list[tuple[State, Value | None]] = []
        self.gotos: dict[str, list[State]] = {}
        self.labels: set[str] = set()


class Machine:
    """One run, of a host entry or of a kernel.

    `shared` is common to all runs over one file; it keeps global variables and GPU properties.
    """

    # How to evaluate each kind of node. `evaluator` fills these in.
    VALUES: ClassVar[dict[type, Callable[[Machine, Any], Value]]] = {}
    PLACES: ClassVar[dict[type, Callable[[Machine, Any], Value]]] = {}
    STATEMENTS: ClassVar[dict[type, Callable[[Machine, Any], None]]] = {}

    def __init__(
        self, shared: dict[Hashable, Any], on_device: bool, max_steps: int, factor: int = 1
    ) -> None:
        self.shared = shared
        self.on_device = on_device
        self.factor = factor  # of each budget in steps
        self.max_steps = max_steps * factor
        self.steps = 0
        self.trace = Trace(is_of_kernel=on_device)
        self.from_main = False
        self.set_elsewhere: Container[object] = ()  # as by a thread, or before `main` starts
        self.is_lasting: Callable[[Variable], bool] = lambda _: False  # a global's first value
        self.builtins: dict[str, Value] = {}
        self.constants: Constants = {}  # on the device
        self.constant_notes: dict[tuple[Variable, int], Region] = {}  # on the host
        self.may_be_captured = False  # a launch, by a graph that makes it at other times

        self.path: Path = ()
        self.memory: Memory = {}
        self.alive = True
        self.aborts = 0

        self.frame = Frame(None, None, (), 0)
        self.frames = [self.frame]
        self.scope: list[Region] = []
        self.undestroyed: dict[Region, Path] = {}  # objects, each with the way to its declaration
        self.temporaries: list[tuple[Region, Construct]] = []  # of the statements that are running
        self.youngest_array: Region | None = None

        self.loops: tuple[Summary, ...] = ()
        self.round_serial = 0  # regions with a higher serial were made in the current round
        self.unrolled_rounds = 1
        self.doublings: Path = ()  # see `Moment`
        self.unrolled: dict[tuple[Stmt, int], int] = {}  # the rounds, within so many of outer loops
        self.changed_by: dict[Stmt, dict[Cell, Value]] = {}  # what rehearsals have found
        self.is_rehearsing = False
        self.events_seen = 0  # those of rehearsals too
        self.varying_loads = 0  # of integers from a tracked array, at an index that isn't constant

        # On the host: inputs that a call gave, and those that a loop takes from arrays.
        self.answers: dict[Term, None] = {}
        self.elements: dict[Term, Fresh] = {}
        self.products: dict[Term, Fresh] = {}  # of such elements
        self.checked_arrays: set[Fresh] = set()  # whose elements a loop has restricted
        self.filled_members: set[tuple[Region, range | None]] = set()  # arrays, in outside objects
        # Inputs, and opaque values, that a library gives whose header is absent.
        self.unseen_members: set[Term] = set()
        self.changed_objects: set[Value] = set()  # from outside, of types that are not declared
        self.unseen_results: dict[Term, Span] = {}

        # Callables that the library keeps or starts, by the places that make them: see `callables`.
        self.kept: dict[Region, Kept] = {}
        self.recalled: set[Span] = set()
        self.threads: list[Thread] = []  # that have not ended
        self.waits = 0  # calls that may wait for another thread
        self.lost: set[Span] = set()
        self.lost_before: Container[Span] = ()  # in an earlier run

        self.notes: dict[Hashable, Region] = {}
        self.results: dict[Hashable, Value] = {}  # of loads and calls that repeat
        self.tensors: Table | None = None  # made when the first is met
        self.lessons: dict[str, Lesson] = {}  # about them, from an earlier run
        self.stores: dict[Region, int] = {}
        self.unread: dict[Region, Step] = {}
        self.allocations: list[Region] = []
        self.freed: set[Region] = set()  # on some path
        self.blind_releases = 0  # of pointers that could be any allocation
        self.uses_heap = False  # on the device
        self.not_entered: set[Function] = set()
        self.only_rehearsed: dict[Function, int] = {}  # some of those, with the steps of a call

    def value(self, expr: Expr) -> Value:
        self.steps += 1
        return self.VALUES[type(expr)](self, expr)

    def place(self, expr: Expr) -> Value:
        """Return the address of an expression; a plain value is put in a temporary first."""
        self.steps += 1
        return self.PLACES[type(expr)](self, expr)

    def run(self, statement: Stmt | Expr) -> None:
        if self.steps > self.max_steps:
            raise OutOfSteps
        self.steps += 1
        self.STATEMENTS[type(statement)](self, statement)

    def moment(self, span: Span) -> Moment:
        frame = self.frame
        if frame.is_stub and frame.call:
            span = frame.call.span
        return Moment(span, self.path, self.loops, frame.callers, self.doublings)

    @property
    def users_call(self) -> Call | None:
        """The user's call of the stub that is running."""
        call = self.frame.call
        return call if self.frame.is_stub and isinstance(call, Call) else None

    def record(self, event: Event) -> None:
        self.events_seen += 1
        if self.alive and not self.is_rehearsing:
            self.trace.events.append(event)

    def miss(self, why: str) -> None:
        """Note that events may be missing from the trace."""
        self.trace.gap = self.trace.gap or why

    def cut_short(self, function: Function) -> None:
        """Note that some runs of a function's text, or the ends of some, are missing."""
        if function.body:
            self.trace.cut_short[function.origin] = function.body.span

    def note_comparison(self, sides: list[Value]) -> None:
        """Remember two constants that were compared, since the lesser may be a cap on the other."""
        values = [each.value for each in sides if isinstance(each, Term) and each.value]
        if len(values) == 2 and values[0] != values[1]:
            self.trace.compared.add((min(values), max(values)))

    def note(self, key: Hashable, initial: Term = UNSET) -> Region:
        """Return a cell for something that the program sets, which merges like a variable."""
        if key not in self.notes:
            self.notes[key] = Region("a setting", Space.CONSTANT, initial.type, initial)
        return self.notes[key]

    def assume(self, condition: Term) -> None:
        """Go on only where a condition holds. The rest aborts, so it holds for the callers too."""
        condition = decided_by(self.path, condition)
        if condition is FALSE:
            self.abort()
        elif condition is not TRUE:
            self.aborts += 1
            self.path += conjuncts(condition)
            self.trace.required.update(conjuncts(condition))

    def abort(self) -> None:
        self.aborts += 1
        self.leave()

    def leave(self) -> State | None:
        """Take the current state away. Nothing runs until another is resumed."""
        state = State(self.path, self.memory) if self.alive else None
        self.alive, self.memory = False, {}
        return state

    def resume(self, state: State) -> None:
        self.path, self.memory = state
        self.alive = True

    def join(self, state: State | None) -> Term | None:
        """Merge a state into the current one; return the test for it if both are alive."""
        if state is None:
            return None
        if not self.alive:
            self.resume(state)
            return None
        self.path, test = join_paths(state.path, self.path)
        if state.memory != self.memory:
            _merge(test, state.memory, self.memory)
        return test

    def join_all(self, states: Iterable[State]) -> None:
        # The last to leave differs least from the current state, so the paths simplify best.
        for state in reversed(list(states)):
            self.join(state)

    def branch(
        self, test: Term, then: Callable[[], Result], otherwise: Callable[[], Result]
    ) -> Value | Result:
        """Run both sides of a test, and merge their states and their results."""
        test = decided_by(self.path, test)
        if test.value is not None or not self.alive:
            return then() if test.value else otherwise()
        path, memory = self.path, self.memory
        self.resume(State(path + conjuncts(test), dict(memory)))
        aborts = self.aborts
        first = then()
        after_then = self.leave()
        if after_then is None and self.aborts > aborts:
            self.trace.required.update(conjuncts(negate(test)))
        aborts = self.aborts
        self.resume(State(path + conjuncts(negate(test)), memory))
        second = otherwise()
        if not self.alive and self.aborts > aborts:
            self.trace.required.update(conjuncts(test))
        if after_then is None:
            return second
        if self.join(after_then) is None or first is None or second is None:
            return first
        return choose(test, first, second)


def _merge(test: Term, then: Memory, merged: Memory) -> None:
    """A variable that only one side has initialised keeps that side's value."""
    for region, value in merged.items():
        if region not in then and region.initial is not None:
            merged[region] = choose(test, region.initial, value)
    for region, value in then.items():
        other = merged.get(region, region.initial)
        if other is not value:
            merged[region] = value if other is None else choose(test, value, other)
