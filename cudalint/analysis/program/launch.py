"""A launch joined with its kernel."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, wraps
from typing import Any, TypeVar

from cudalint.analysis.budgets import Ledger
from cudalint.ir.naming import as_code, without_stub_fields
from cudalint.ir.program import Function
from cudalint.ir.types import PointerType
from cudalint.symbolic.evaluate.events import (
    Access,
    Allocation,
    Barrier,
    Event,
    LaunchEvent,
    Scope,
    Summary,
    Trace,
)
from cudalint.symbolic.evaluate.values import Region, Space, named_pointers
from cudalint.symbolic.solve.query import Unknown
from cudalint.symbolic.terms.build import all_of, any_of, compare, substituter, truth, without_casts
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary
from cudalint.symbolic.terms.divisibility import exact_divisions, of_powers_of_two
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    INPUT,
    MARKS,
    OPAQUE,
    PER_THREAD,
    TARGET,
    THREAD_INDEX,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    subterms,
)

EventType = TypeVar("EventType", bound=Event)
Fact = TypeVar("Fact")

POSITIONS = THREAD_INDEX + BLOCK_INDEX
ENDLESS = constant(2**40)  # the rounds of a loop that only its body ends
_GLOBAL_SPACES = (Space.DEVICE, Space.MANAGED, Space.UNKNOWN)


def events_of(trace: Trace | None, kind: type[EventType]) -> list[EventType]:
    if trace is None:
        return []
    if kind not in trace.by_kind:
        trace.by_kind[kind] = [event for event in trace.events if isinstance(event, kind)]
    found: list[EventType] = trace.by_kind[kind]
    return found


def is_clear(trace: Trace) -> bool:
    """Say whether a kernel was read in full, and has only addresses that are known."""
    if trace.gap or trace.skipped or trace.unread:
        return False
    return not any(it.offset.traits & UNKNOWABLE for it in events_of(trace, Access))


def inputs_of(terms: Iterable[Term]) -> set[Term]:
    return set(leaves_with(INPUT, terms))


def bare_input(term: Term) -> Term | None:
    """Return the input that a term is, but for conversions."""
    term = without_casts(term)
    return term if term.op == "leaf" and term.traits & INPUT else None


def tensor_behind(size: Term) -> str | None:
    """Name the tensor that an input is an extent of. Ex) `x`, for `rows = x.size(0)`."""
    asked = re.match(r"(.+?)\.(?:size\([^)]|numel\()", size.source or size.name)
    return asked[1] if asked else None


def may_be_refused(event: Event, *sizes: Term) -> bool:
    """Ex) `if (fits(count))`, with no body in sight, may refuse just the sizes of a fault."""
    unread = leaves_with(UNKNOWABLE, event.at.path)
    return any(inputs_of(it.args) & inputs_of(sizes) for it in unread)


def follows_answer_of(event: Event, function: str) -> list[Term]:
    """Return the conditions on the way to an event that test what a runtime function answered."""
    return [
        condition
        for condition in event.at.path
        if any(each.source == function for each in leaves_with(OPAQUE, [condition]))
    ]


class Entry:
    """What the launches of one run have in common. `function` is None for that of a kernel."""

    def __init__(
        self,
        trace: Trace,
        all_traces: list[Trace],
        tests_the_architecture: bool,
        function: Function | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.function = function
        self.tests_the_architecture = tests_the_architecture
        self.trace = trace
        self.all_traces = all_traces  # of the file's entries
        ledger = ledger or Ledger()
        self.launches = [Launch(it, self, ledger) for it in events_of(trace, LaunchEvent)]
        self.unchanged_globals: dict[Term, int] = {}  # the inputs for them, and their first values

    def copied(self, ledger: Ledger) -> dict[Launch, Launch]:
        """Return a copy of each launch, of which nothing has been found out yet."""
        copy = Entry(
            self.trace, self.all_traces, self.tests_the_architecture, self.function, ledger
        )
        copy.unchanged_globals = self.unchanged_globals
        for old, new in zip(self.launches, copy.launches, strict=True):
            new.is_passed_over = old.is_passed_over
        return dict(zip(self.launches, copy.launches, strict=True))

    @cached_property
    def as_called(self) -> Path:
        """Return that the inputs are what a call from `main` passes, if there is one.

        An `extern "C"` launcher is run on its own too, as only then its grid shows an extent.
        Ex) `fill(arena, 1000)`, where surplus threads stay inside the arena, but spoil it.
        """
        function = self.function
        mains = [each for each in self.all_traces if each.is_of_main and not each.gap]
        if function is None or function not in self.trace.exported_calls:
            return ()
        inputs = self.trace.exported_calls[function][0]
        calls = [args for each in mains for args in each.exported_calls.get(function, ())]
        ways = [
            all_of(
                compare("==", own, passed)
                for own, passed in zip(inputs, args, strict=False)
                if isinstance(own, Term) and isinstance(passed, Term) and passed.integer is not None
            )
            for args in calls
        ]
        return conjuncts(any_of(ways)) if ways else ()


class Launch:
    """`trace` is the kernel's run for this launch; None if it has no body or was not followed."""

    def __init__(self, event: LaunchEvent, entry: Entry, ledger: Ledger) -> None:
        self.event = event
        self.site = (event.site, event.kernel_name)
        self.ledger = ledger
        self.entry = entry
        self.host = entry.trace
        self.unanswered: dict[tuple[str, Unknown], None] = {}  # each question, and why
        self.kernel: Function | None = event.kernel
        self.grid = event.grid
        self.block = event.block
        self.trace: Trace | None = None
        self.is_passed_over = False  # its function's callers are in sight, and none gets to it
        self.facts: dict[Hashable, Any] = {}  # that hold on every GPU

    @cached_property
    def accesses(self) -> list[Access]:
        return events_of(self.trace, Access)

    @cached_property
    def is_clear(self) -> bool:
        return self.trace is not None and is_clear(self.trace)

    @cached_property
    def global_accesses(self) -> list[Access]:
        return [each for each in self.accesses if each.region.space in _GLOBAL_SPACES]

    @cached_property
    def buffers(self) -> dict[Region, str]:
        """The regions that the arguments point into, with the kernel's names for them."""
        params = self.kernel.params if self.kernel else []
        names: dict[Region, str] = {}
        for index, (value, type) in enumerate(self.event.args or ()):
            name = params[index].name if index < len(params) else ""
            for path, pointer in named_pointers(value, type, name):
                names.setdefault(pointer.region, without_stub_fields(path) or pointer.region.name)
        return names

    @cached_property
    def leaves_used(self) -> set[Term]:
        """All that the kernel's conditions, addresses and stored values depend on."""
        events = self.trace.events if self.trace else []
        terms = [term for event in events for term in event.at.path]
        for access in self.accesses:
            terms += [each for each in (access.offset, access.value) if isinstance(each, Term)]
        for child in events_of(self.trace, LaunchEvent):
            numbers = [getattr(value, "offset", value) for value, _ in child.args or ()]
            terms += [each for each in (*child.grid, *numbers) if isinstance(each, Term)]
        return {each for each in subterms(terms, into_leaves=True) if each.op == "leaf"}

    @cached_property
    def conditions(self) -> Path:
        """What holds at the launch, and keeps the kernel's addresses from dividing by zero."""
        parts = subterms(dict.fromkeys(each.offset for each in self.accesses), into_leaves=True)
        divisors = dict.fromkeys(each.args[1] for each in parts if each.op in ("/", "%"))
        quotients = [each for each in divisors if without_casts(each).op in ("/", ">>")]
        # A kernel's launch happens if any thread makes it.
        path = (each for each in self.event.at.path if not each.traits & PER_THREAD)
        own = necessary(map(self.with_stand_ins, path))
        own += (*exact_divisions(own, self.grid), *of_powers_of_two(own, self.grid))
        own += self.entry.as_called
        return (*own, *(truth(each) for each in quotients if each.traits & ~MARKS == INPUT))

    def with_stand_ins(self, term: Term) -> Term:
        """Return a term of the host's as the grid and the arguments have it."""
        is_affected = self.event.irregular and term.traits & UNKNOWABLE
        return substituter(self.event.irregular)(term) if is_affected else term

    def irregular_in(self, terms: Iterable[Term]) -> list[Term]:
        """Return the host's unknown values whose stand-ins are in the terms."""
        behind = self.host.irregular
        return [behind[it] for it in leaves_with(INPUT, terms) if it in behind] if behind else []

    @cached_property
    def loops(self) -> list[Summary]:
        """The kernel's loops, outer ones first."""
        events = self.trace.events if self.trace else []
        return list(dict.fromkeys(loop for event in events for loop in event.at.loops))

    @cached_property
    def ends(self) -> dict[Term, Term]:
        """Where each index and counter ends, with the most significant index first."""
        ends = dict(zip(POSITIONS[::-1], (*self.block, *self.grid)[::-1], strict=True))
        return ends | {loop.counter: loop.rounds or ENDLESS for loop in self.loops}

    @cached_property
    def arguments(self) -> list[Term]:
        """The numbers that the kernel is given."""
        given = [value for value, _ in self.event.args or () if isinstance(value, Term)]
        return [*given, *self.event.constants.values()]

    @cached_property
    def ignored_axes(self) -> list[Term]:
        """The block indices that the kernel never uses, though the grid may extend along them."""
        unused = [index for index in BLOCK_INDEX if index not in self.leaves_used]
        return [index for index in unused if self.ends[index].value != 1]

    @cached_property
    def has_unseen_code(self) -> bool:
        """Whether code that we cannot see, such as inline PTX, may ask where a thread is."""
        barriers = events_of(self.trace, Barrier)
        is_unmodelled = any(each.scope is Scope.UNMODELLED for each in barriers)
        return is_unmodelled or any(each.traits & OPAQUE for each in self.leaves_used)

    def element_bytes(self, region: Region) -> int | None:
        """Return the size of the elements that a buffer was allocated, or else declared, with."""
        own = (each for each in events_of(self.host, Allocation) if each.region is region)
        return next((each.element_bytes for each in own), region.type.size_bytes)

    def declared_bytes(self, region: Region) -> int | None:
        """Return the size of the elements that the kernel's parameter has for a buffer."""
        for parameter in self.kernel.params if self.kernel else ():
            if parameter.name == self.buffers.get(region) and isinstance(
                parameter.type, PointerType
            ):
                return parameter.type.target.size_bytes
        return None

    def name_of(self, region: Region) -> str:
        return self.buffers.get(region) or as_code(region.name)

    @cached_property
    def depends_on_target(self) -> bool:
        event = self.event
        terms = [*self.grid, *self.block, event.shared_bytes, event.opt_in, *event.at.path]
        terms += [term for each in self.accesses for term in (each.offset, *each.at.path)]
        return any(term.traits & TARGET for term in terms)

    @property
    def varies_by_thread(self) -> bool:
        """A child kernel's own thread indices could not be told from those of its parent."""
        numbers = [getattr(value, "offset", value) for value, _ in self.event.args or ()]
        sizes = (*self.grid, *self.block, *numbers)
        return any(getattr(each, "traits", 0) & PER_THREAD for each in sizes)

    def sizes_behind(self, terms: Sequence[Term]) -> list[Term]:
        """Return the dimensions that bound the thread and block indices in the terms."""
        used = leaves_with(PER_THREAD, terms)
        pairs = zip(POSITIONS, (*self.block, *self.grid), strict=True)
        return [size for index, size in pairs if index in used]


def once_for_a_launch(find: Callable[[Launch], Fact]) -> Callable[[Launch], Fact]:
    @wraps(find)
    def recall(launch: Launch) -> Fact:
        if find not in launch.facts:
            launch.facts[find] = find(launch)
        fact: Fact = launch.facts[find]
        return fact

    return recall
