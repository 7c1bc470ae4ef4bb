"""Running analyses side by side, off the event loop, and dropping those that nobody waits for.

Quick documents and slow ones queue apart, so that a small file never waits behind a large one.
"""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cudalint import Workers
from cudalint.engine.cache.recent import Recent

_Result = TypeVar("_Result")

_PLACES_IN_EACH_QUEUE = 2
_MAX_THREADS = 6
_MAX_IDLE_WORKERS = 2
# A document is quick if its last analysis took less, or before the first, if it is shorter.
_QUICK_SECONDS = 2.0
_QUICK_CHARACTERS = 20_000
# Dropping an analysis ends its process. One that is nearly done costs less than starting another.
_GRACE_SECONDS = 0.5


class _Dropped(Exception):
    pass


class Analysts:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_MAX_THREADS)
        self._quick = asyncio.Semaphore(_PLACES_IN_EACH_QUEUE)
        self._slow = asyncio.Semaphore(_PLACES_IN_EACH_QUEUE)
        self._seconds: dict[str, float] = {}
        self._idle: list[Workers] = []
        self._recent = Recent()
        self._lock = threading.Lock()
        self._is_closed = False

    async def run(self, analyse: Callable[..., _Result], path: str, characters: int) -> _Result:
        """Call `analyse` with `workers`. Cancelling the call ends the analysis."""
        seconds = self._seconds.get(path)
        is_quick = characters < _QUICK_CHARACTERS if seconds is None else seconds < _QUICK_SECONDS
        is_dropped = threading.Event()
        future = None
        try:
            async with self._quick if is_quick else self._slow:
                work = self._threads.submit(self._work, analyse, path, is_dropped)
                future = asyncio.wrap_future(work)
                # One that turns out to be slow gives its place up, and goes on.
                await asyncio.wait([future], timeout=_QUICK_SECONDS if is_quick else None)
            return await future
        finally:
            is_dropped.set()
            if future:
                future.cancel()

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(cancel_futures=True)
        while self._idle:
            self._idle.pop().close()

    def _work(
        self, analyse: Callable[..., _Result], path: str, is_dropped: threading.Event
    ) -> _Result:
        start = time.monotonic()

        def heartbeat() -> None:
            is_late = time.monotonic() - start > _GRACE_SECONDS
            if self._is_closed or (is_dropped.is_set() and is_late):
                raise _Dropped

        with self._lock:
            workers = self._idle.pop() if self._idle else Workers()
        workers.recent = self._recent
        workers.pool().heartbeat = heartbeat
        try:
            return analyse(workers=workers)
        finally:
            seconds = time.monotonic() - start
            if not is_dropped.is_set() or seconds > self._seconds.get(path, _QUICK_SECONDS):
                self._seconds[path] = seconds
            with self._lock:
                self._idle.append(workers)
                spare = self._idle.pop(0) if len(self._idle) > _MAX_IDLE_WORKERS else None
            if spare:
                spare.close()
