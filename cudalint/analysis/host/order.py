"""Which work on the GPU may still be running when other work starts, or when the host goes on?

    fill<<<..., first>>>(v);
    cudaEventRecord(filled, first);
    cudaStreamWaitEvent(second, filled);
    scale<<<..., second>>>(v);

Each stream, each event and the host has a clock, which says how much of every stream's work has
ended for it. Waiting merges clocks, so `scale` starts with a clock that has `fill` in it.

The legacy default stream waits for all streams but the non-blocking ones, and they for it. Whatever
may wait for something unknown, or only under a test, is taken to wait for everything.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator
from itertools import groupby

from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import (
    Access,
    Direction,
    Event,
    LaunchEvent,
    Summary,
    Trace,
    Transfer,
)
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall, NewHandle
from cudalint.symbolic.evaluate.values import NULL, Pointer, Region, Space, Value
from cudalint.symbolic.terms.term import Term, leaves, varies_with

Clock = dict[Hashable, int]

_NON_BLOCKING = 1  # cudaStreamNonBlocking
_LEGACY_NUMBERS = (0, 1)  # null, and cudaStreamLegacy
_MOST_PENDING = 48
_WAITS_FOR_NOTHING = (
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaGetError",
    "cudaStreamCreate",
    "cudaEventCreate",
    "cudaEventDestroy",
    "cudaEventElapsedTime",
    "cudaLaunch",
    "cudaMemPrefetchAsync",
    "cudaMemset",
    "cudaMemcpy",
    "cudaFuncSet",
    "cudaOccupancy",
    "mem",
    "free",
    "fwrite",
    "delete",
)


class Work(NamedTuple):
    """A launch or a copy. `stream` is None for the host's own, and null for the default stream."""

    event: Event
    stream: Value | None
    clock: Clock
    next_round: Summary | None = None  # the loop in whose following round it is

    def ends_before(self, clock: Clock) -> bool:
        return clock.get(self.stream, 0) >= self.clock[self.stream]


class Timeline:
    """`polling` are the launches whose kernels wait for something through memory."""

    def __init__(self, trace: Trace, polling: Container[Event] = ()) -> None:
        self._trace = trace
        self._polling = polling
        self._flags: dict[Region, int | None] = {}  # of the handles that are made in sight
        self._host: Clock = {}
        self._streams: dict[Value, Clock] = {}
        self._events: dict[Value, Clock] = {}
        self._has_lost_a_record = False
        self.pending: list[Work] = []

    def __iter__(self) -> Iterator[tuple[Work, Work]]:
        """Yield each piece of work with a later one, or a use by the host, that it may overlap."""
        call = None
        for event, next_round in _with_two_rounds(self._trace.events):
            work = None
            if isinstance(event, NewHandle):
                self._flags[event.region] = event.flags
            elif isinstance(event, HostCall):
                call = event
                self._follow(event)
            elif event in self._polling or (isinstance(event, Access) and is_a_poll(event)):
                self._wait_for_all()
            elif isinstance(event, LaunchEvent):
                work = self._start(event, event.stream or Pointer(Region("", Space.UNKNOWN)))
            elif isinstance(event, Access) or _is_plain_copy(event):
                work = Work(event, None, self._host)
            elif isinstance(event, Transfer) and call and call.source is event.call:
                work = self._start(event, _stream_of(call))
            elif isinstance(event, Transfer):
                self._wait_for_all()
            if work:
                work = work._replace(next_round=next_round)
                earlier = [it for it in self.pending if not it.ends_before(work.clock)]
                yield from ((it, work) for it in earlier if self._may_overlap(it, work))
                self._add(work, call)

    def is_known(self, stream: Value | None) -> bool:
        return stream is NULL or (isinstance(stream, Pointer) and stream.region in self._flags)

    def is_non_blocking(self, stream: Value | None) -> bool:
        flags = self._flags.get(stream.region) if isinstance(stream, Pointer) else None
        return bool(flags and flags & _NON_BLOCKING)

    def _may_overlap(self, first: Work, second: Work) -> bool:
        """Two streams from outside may be one."""
        return second.stream is None or (
            self.is_known(first.stream) and self.is_known(second.stream)
        )

    def _start(self, event: Event, stream: Value) -> Work:
        stream = _canonical(stream)
        clock = self._next_on(stream)
        clock[stream] = clock.get(stream, 0) + 1
        return Work(event, stream, dict(clock))

    def _next_on(self, stream: Value) -> Clock:
        """Return the stream's clock, once it has all that its next piece of work waits for."""
        clock = self._streams.setdefault(stream, {})
        _merge(clock, self._host)
        for other, its_clock in self._streams.items():
            is_blocked = NULL in (stream, other) and not any(
                map(self.is_non_blocking, (stream, other))
            )
            if is_blocked or not (self.is_known(stream) and self.is_known(other)):
                _merge(clock, its_clock)
        return clock

    def _add(self, work: Work, call: HostCall | None) -> None:
        if work.stream is None:
            return
        self.pending = [*self.pending[-_MOST_PENDING:], work]
        if isinstance(work.event, Transfer) and call and _returns_when_done(call, work.event):
            self._wait_for(work.clock)

    def _follow(self, call: HostCall) -> None:
        name, args = call.name, [_canonical(it) for it in call.args]
        if call.callee is not Callee.RUNTIME:
            self._wait_for_all()
        elif name == "cudaEventRecord" and args:
            self._has_lost_a_record |= not self.is_known(args[0])
            clock = self._next_on(args[1] if args[1:] else NULL)
            _merge(self._events.setdefault(args[0], {}), clock)
        elif name == "cudaStreamWaitEvent" and args[1:] and self._is_followed(args[0], args[1]):
            _merge(self._next_on(args[0]), self._events.get(args[1], {}))
        elif name in ("cudaEventSynchronize", "cudaEventQuery") and self._is_followed(NULL, *args):
            self._wait_for(self._events.get(args[0], {}))
        elif name in ("cudaStreamSynchronize", "cudaStreamQuery") and args:
            self._wait_for(self._next_on(args[0]))
        elif name.startswith("cudaMem") and (call.is_rehearsed or "2D" in name):
            self._wait_for_all()  # it leaves no copy to follow
        elif not name.startswith(_WAITS_FOR_NOTHING):
            self._wait_for_all()

    def _is_followed(self, *handles: Value) -> bool:
        return (
            not self._has_lost_a_record and len(handles) == 2 and all(map(self.is_known, handles))
        )

    def _wait_for(self, clock: Clock) -> None:
        self._host = dict(self._host)
        _merge(self._host, clock)
        self.pending = [it for it in self.pending if not it.ends_before(self._host)]

    def _wait_for_all(self) -> None:
        for clock in self._streams.values() if self.pending else ():
            self._wait_for(clock)


def is_a_poll(load: Access) -> bool:
    """Ex) `while (*flag == 0) {}`"""
    loop = load.at.loops[-1] if load.at.loops and not load.is_write else None
    if loop is None or loop.rounds is not None or varies_with(load.offset, loop.counter):
        return False
    return load.loaded in leaves(loop.test)


def _with_two_rounds(events: list[Event]) -> Iterator[tuple[Event, Summary | None]]:
    """Go through each outermost loop twice, as one round's work may meet that of the next."""
    made = {it.source for it in events if isinstance(it, HostCall) and not it.is_rehearsed} - {None}
    events = [
        it
        for it in events
        if not (isinstance(it, HostCall) and it.is_rehearsed and it.source in made)
    ]
    for loops, group in groupby(events, lambda it: it.at.loops[:1]):
        body = list(group)
        yield from ((it, None) for it in body)
        yield from ((it, loop) for loop in loops for it in body)


def _merge(clock: Clock, other: Clock) -> None:
    for stream, count in other.items():
        if count > clock.get(stream, 0):
            clock[stream] = count


def _canonical(stream: Value) -> Value:
    return NULL if isinstance(stream, Term) and stream.value in _LEGACY_NUMBERS else stream


def _is_plain_copy(event: Event) -> bool:
    return isinstance(event, Transfer) and event.direction is Direction.PLAIN


def _stream_of(copy: HostCall) -> Value:
    return copy.args[-1] if copy.name.endswith("Async") else NULL


def _returns_when_done(call: HostCall, copy: Transfer) -> bool:
    """An asynchronous copy to pageable memory does, and a fill of device memory never does."""
    space = copy.target.region.space if copy.target else Space.UNKNOWN
    if copy.is_fill:
        return space is Space.MANAGED and call.name == "cudaMemset"
    is_to_device = copy.direction in (Direction.HOST_TO_DEVICE, Direction.DEVICE_TO_DEVICE)
    is_queued = is_to_device or space in (Space.DEVICE, Space.MANAGED)
    return not (call.name.endswith("Async") and is_queued)
