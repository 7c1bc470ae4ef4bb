"""What the evaluator records: everything that a rule may ask about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from cudalint.ir.expressions import Expr
from cudalint.ir.program import Function, Origin, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, Type
from cudalint.records import NamedTuple, record
from cudalint.symbolic.evaluate.values import Pointer, Region, Value
from cudalint.symbolic.terms.build import substituter
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import TRUE, Number, Term, next_serial

if TYPE_CHECKING:
    from cudalint.symbolic.evaluate.set_up import SetUp

Constants = Mapping[tuple[Variable, int], Term]  # what `__constant__` variables hold, by offset
Dim3 = tuple[Term, Term, Term]

# The name of the unknown that a program gets when it asks.
PAGEABLE_ACCESS = "whether the GPU has `pageableMemoryAccess`"


class Direction(IntEnum):
    """As `__cudalint::direction` in the stubs."""

    HOST_TO_HOST = 0
    HOST_TO_DEVICE = 1
    DEVICE_TO_HOST = 2
    DEVICE_TO_DEVICE = 3
    INFERRED = 4
    PLAIN = 5


class Scope(IntEnum):
    """As `__cudalint::scope` in the stubs."""

    WARP = 0
    BLOCK = 1
    GRID = 2
    UNMODELLED = 3


class Induction(NamedTuple):
    """A variable that is `start + counter * step`, which is `value`, in each round."""

    name: str
    start: Term
    step: Term
    value: Term


class Carried(NamedTuple):
    """A variable that is `first` before a loop and `last` after it. A round makes `old` `new`."""

    first: Value | None
    old: Value | None
    new: Value | None
    last: Value | None
    name: str


class Summary:
    """A loop that was run once, for any value of its `counter`.

    `rounds` is the most rounds that its `test` allows. `sums` are the data that it adds up.
    """

    def __init__(self, span: Span, unroll: int | None) -> None:
        self.span = span
        self.unroll = unroll
        self.counter: Term
        self.test: Term
        self.rounds: Term | None = None
        self.inductions: list[Induction] = []
        self.sums: list[Term] = []
        self.carried: list[Carried] = []


class Moment(NamedTuple):
    """Where and when something happens. `callers` are the calls that led there, outermost first.

    `doublings` are the tests that let a loop like `for (w = 1; w < n; w *= 2)` get to a late round.
    `w` is a constant there, but it takes a large `n`.
    """

    span: Span
    path: Path
    loops: tuple[Summary, ...]
    callers: tuple[Span, ...]
    doublings: Path = ()


@record
class Event:
    at: Moment


@record
class Access(Event):
    """A load or a store. An address that escapes to unknown code counts as a store anywhere.

    The address must be a multiple of `align_bytes`. `loaded` is what a load gave. An atomic that
    `combines` its `operands` with the old value needs one, as an exchange does not.
    """

    region: Region
    offset: Term
    size_bytes: int
    is_write: bool
    value: Value | None = None
    is_atomic: bool = False
    accumulates: bool = False
    escapes: bool = False
    align_bytes: int = 1
    loaded: Value | None = None
    combines: bool = False
    operands: tuple[Value, ...] = ()


@record
class VariableUse(Event):
    """A load or a store of a thread's number or plain record that was declared with no value."""

    access: Access


@record
class Handover(Event):
    """Code that is not followed may have written this new memory. See `unwritten`."""

    memory: Region | Span


@record
class Barrier(Event):
    scope: Scope


@record
class LoopExit(Event):
    """A `return` or `break` that leaves the innermost `count` of the loops around it."""

    keyword: str
    count: int


@record
class Step(Event):
    """A variable that depends on the thread, advanced outside any loop."""

    name: str
    before: Term
    amount: Term
    is_read: bool = False


@record
class Recursion(Event):
    """A call of a function that is already running, to a depth that is not known."""

    function: Function


@record
class Allocation(Event):
    """`live_bytes` is the device memory certainly held afterwards, this allocation included."""

    region: Region
    size: Term
    element_bytes: int | None
    live_bytes: Term
    call: Expr | None
    leaking_rounds: int = 1  # of the loop around it, if no round frees it


@record
class Release(Event):
    region: Region


@record
class Transfer(Event):
    """A copy or a fill; an unknown end is None. `pointers` are those among the copied bytes."""

    target: Pointer | None
    source: Pointer | None
    size: Term
    direction: Direction
    element_bytes: int | None
    call: Expr | None
    is_fill: bool
    pointers: dict[int, Pointer]


@record
class StackUse(Event):
    """The declaration of an array or record, on the host or on the device."""

    region: Region
    function: str


@record
class Setting(Event):
    """`name` is "stack" or "heap" for a limit, and "shared" or "cluster" for an opt-in."""

    name: str
    value: Term
    live_bytes: Term
    kernel: Function | None = None


@record
class LaunchCheck(Event):
    pass


@record
class CommaDim3(Event):
    kept: str


@record
class LaunchEvent(Event):
    """`site` is the launch, or the call that hands the kernel to a wrapper.

    The opt-in and the heap's limit are in bytes, and negative where the program has not set them.
    """

    site: Span
    kernel: Function | None
    kernel_name: str
    grid: Dim3
    block: Dim3
    shared_bytes: Term
    args: list[tuple[Value, Type]] | None
    is_cooperative: bool
    cluster: Dim3 | None
    opt_in: Term
    heap_limit: Term
    live_bytes: Term
    returns_status: bool = False  # made by a call such as cudaLaunchKernel
    is_wrapper: bool = False  # the kernel is a parameter of the entry
    stream: Value | None = None  # null for the default stream; None if it is not known
    irregular: Mapping[Term, Term] = MappingProxyType({})  # unknown values, with their stand-ins
    running: tuple[Function, ...] = ()  # the project's functions on the way to the launch
    constants: Constants = MappingProxyType({})


@dataclass(eq=False)
class Trace:
    """The events of one run, in order. `gap` says why some may be missing.

    `skipped` names a call that was not followed, and `unread` holds the code on the way that did
    not parse. What they may have done is in the events.

    `origins` maps comparisons, divisions and products to the source that first computed them.
    """

    events: list[Event] = field(default_factory=list)
    origins: dict[Term, Expr] = field(default_factory=dict)
    serial: int = field(default_factory=next_serial)  # terms below it were there before the run
    is_of_main: bool = False
    # The arguments of each call of an `extern "C"` function, the entry's own included.
    exported_calls: dict[Function, list[list[Value]]] = field(default_factory=dict)
    gap: str | None = None
    skipped: str | None = None
    unread: dict[Span, str] = field(default_factory=dict)  # and what its value is called
    stand_ins: dict[Term, Span] = field(default_factory=dict)  # inputs for what such code computed
    irregular: dict[Term, Term] = field(default_factory=dict)  # inputs for other unknown values
    given_by: dict[Term, Span] = field(default_factory=dict)  # unread code behind some of those
    asked_about: dict[Term, list[Region]] = field(default_factory=dict)  # by unseen calls' results
    asked_with: dict[Term, tuple[Term, ...]] = field(default_factory=dict)  # and their numbers
    # The inputs that a function with no body in sight makes of numbers alone, with its name.
    computed_by: dict[Term, str] = field(default_factory=dict)
    cut_short: dict[Origin, Span] = field(default_factory=dict)  # bodies not run for every call
    # The names of the functions that unseen code got, and of virtual calls that were not followed.
    called_unseen: set[str] = field(default_factory=set)
    lost_calls: set[int] = field(default_factory=set)  # by pointers: their numbers of arguments
    made_up: set[Value | Region] = field(default_factory=set)  # what unseen code gives lambdas
    is_of_kernel: bool = False
    # On the device: the first place of each library function that is called, and of each PTX text.
    intrinsics: dict[str, Span] = field(default_factory=dict)
    assembly: dict[str, Span] = field(default_factory=dict)
    by_kind: dict[type, list[Any]] = field(default_factory=dict)  # filled in as they are asked for
    parameters: list[str] = field(default_factory=list)
    globals: dict[Term, Variable] = field(default_factory=dict)  # the inputs that stand for those
    left: dict[str, Value] = field(default_factory=dict)  # in members and globals, by name
    set_up: SetUp | None = None
    this_type: Type = UNKNOWN  # if the entry is a method, and uses its object
    # All new memory of the host's, with the path on which it was last handed over.
    blank: dict[Region | Span, Path | None] = field(default_factory=dict)
    handed: set[Region | Span | None] = field(default_factory=set)  # None stands for any
    unset: dict[Region, list[Moment]] = field(default_factory=dict)  # variables, and their stores
    divided: dict[tuple[int, int], None] = field(default_factory=dict)  # constants, with a rest
    required: set[Term] = field(default_factory=set)  # or else the program aborts, or throws
    compared: set[tuple[Number, Number]] = field(default_factory=set)  # constants, lesser first
    doubled_to: set[Term] = field(default_factory=set)  # the sizes that bound a doubling or halving

    def with_assertions_met(self) -> Callable[[Term], Term]:
        """Return a function that takes the required tests to hold."""
        return substituter(dict.fromkeys(self.required, TRUE)) if self.required else lambda it: it
