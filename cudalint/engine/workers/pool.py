"""Running tasks in worker processes, which may crash or hang without harm."""

from __future__ import annotations

import contextlib
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue

from cudalint.engine.workers import cpu_limit, process, worker_loop
from cudalint.engine.workers.messages import Answer, Task
from cudalint.records import NamedTuple

_WAKE_SECONDS = 0.25  # Windows delivers Ctrl-C only between waits
# The limit is on CPU time. The clock only ends a worker that waits for good, as on a FIFO.
_CLOCK_FACTOR = 10
_ADVICE = "raise --time-limit to allow more"


class _Busy(NamedTuple):
    position: int
    deadline: float
    courier: threading.Thread


class Pool:
    """Workers start when first needed, and are kept until `close`. For one thread at a time.

    `heartbeat` is called several times a second during a run, and ends the run if it raises.
    """

    def __init__(self) -> None:
        self.heartbeat: Callable[[], None] = lambda: None
        self._idle: list[process.Process] = []
        self._busy: dict[process.Process, _Busy] = {}
        self._replies: SimpleQueue[tuple[process.Process, Answer | None]] = SimpleQueue()

    def run(self, tasks: Sequence[Task], jobs: int) -> Iterator[tuple[int, Answer]]:
        """Yield each task's position and answer, in the order of completion."""
        waiting = deque(sorted(range(len(tasks)), key=lambda i: _urgency(tasks[i])))
        jobs = min(jobs, len(tasks))
        reused = set(self._idle)
        if jobs - len(self._idle) > 1 and process.can_fork():
            worker_loop.preload(tasks[0])
        try:
            while waiting or self._busy:
                self.heartbeat()
                wanted = min(jobs - len(self._busy), len(waiting))
                while len(self._idle) < wanted:  # all at once: a courier thread rules out a fork
                    self._idle.append(process.start(fork=process.can_fork()))
                for _ in range(wanted):
                    position = waiting.popleft()
                    self._send(self._idle.pop(), position, tasks[position])
                yield from self._collect(tasks, waiting, reused)
        finally:
            for child in list(self._busy):
                self._stop(child)

    def close(self) -> None:
        while self._idle:
            self._stop(self._idle.pop())

    def _collect(
        self, tasks: Sequence[Task], waiting: deque[int], reused: set[process.Process]
    ) -> Iterator[tuple[int, Answer]]:
        child, busy = min(self._busy.items(), key=lambda item: item[1].deadline)
        remaining = busy.deadline - time.monotonic()
        try:
            child, answer = self._replies.get(timeout=min(max(remaining, 0), _WAKE_SECONDS))
        except Empty:
            if remaining <= 0:
                self._stop(child)
                seconds = _clock_seconds(tasks[busy.position])
                yield busy.position, f"it took over {seconds:g} s by the clock; {_ADVICE}"
            return
        if child not in self._busy:  # it was stopped for being late
            return
        busy = self._busy[child]
        if answer is None:
            status = self._stop(child)
            if child in reused and status != cpu_limit.EXIT_STATUS:
                waiting.append(busy.position)  # it may have died while idle
                return
            answer = _describe_death(status, tasks[busy.position])
        elif isinstance(answer, str):  # a failure may have left the process in a bad state
            self._stop(child)
        else:
            self._busy.pop(child).courier.join()
            self._idle.append(child)
            reused.add(child)
        yield busy.position, answer

    def _send(self, child: process.Process, position: int, task: Task) -> None:
        courier = threading.Thread(target=self._exchange, args=(child, task), daemon=True)
        self._busy[child] = _Busy(position, time.monotonic() + _clock_seconds(task), courier)
        courier.start()

    def _exchange(self, child: process.Process, task: Task) -> None:
        """Wait for one answer. A thread does this because Windows cannot select on pipes."""
        assert child.stdin and child.stdout
        answer = None
        try:
            with contextlib.suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                child.stdin.write(pickle.dumps(task))
                child.stdin.flush()
                answer = pickle.load(child.stdout)
        finally:
            self._replies.put((child, answer))

    def _stop(self, child: process.Process) -> int:
        with contextlib.suppress(OSError):
            child.kill()
        status = child.wait()
        busy = self._busy.pop(child, None)
        if busy and busy.courier.is_alive():
            busy.courier.join()
        for pipe in filter(None, (child.stdin, child.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
        return status


def _urgency(task: Task) -> list[tuple[int, str]]:
    """Longest first, so that no worker is left alone with a big file at the end.

    Tasks with the same callers follow each other, as a worker keeps its last task's parsed.
    """
    callers = task.job.callers.sources if task.job.callers else ()
    sizes = [(-len(it.text), it.path) for it in (*callers, task.job.source)]
    return [*sorted(sizes[:-1]), sizes[-1]]


def _clock_seconds(task: Task) -> float:
    return task.time_limit_seconds * _CLOCK_FACTOR


def _describe_death(status: int, task: Task) -> str:
    if status == cpu_limit.EXIT_STATUS:
        return f"it took over {task.time_limit_seconds:g} s of CPU time; {_ADVICE}"
    how = process.describe_exit(status)
    return f"the worker died ({how}): the parser crashed, ran out of memory or was killed"
