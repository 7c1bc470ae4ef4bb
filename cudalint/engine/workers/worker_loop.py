"""The life of a worker process: read a task, analyse it, write the answer."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
from dataclasses import replace
from importlib import import_module
from queue import SimpleQueue
from typing import IO, NoReturn

from cudalint.engine.errors import describe_bug, is_debugging
from cudalint.engine.registry import load_rule
from cudalint.engine.workers import cpu_limit
from cudalint.engine.workers.messages import Answer, Task

RECURSION_LIMIT = 20_000
STACK_BYTES = 255 << 20  # Windows refuses 256 MiB
OUT_OF_MEMORY = "it needs more memory than a worker may use; raise --memory-limit to allow more"


def preload(task: Task) -> None:
    """Import what the task needs, so that forked workers share the cost."""
    was_collecting = gc.isenabled()
    gc.disable()  # importing makes no garbage
    with contextlib.suppress(Exception):  # each worker meets the same error, and reports it
        import_module("cudalint.engine.workers.file_check")
        for name in task.job.rules:
            load_rule(name)
    if was_collecting:
        gc.enable()


def serve(task_descriptor: int, answer_descriptor: int) -> NoReturn:
    """Answer tasks until the pool goes away.

    The analysis has a thread of its own for the sake of a deep stack. That also leaves this thread
    free to notice a dead parent, even while the parser hangs.
    """
    try:
        gc.disable()
        gc.freeze()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        cpu_limit.prepare()
        tasks = os.fdopen(os.dup(task_descriptor), "rb")
        answers = os.fdopen(os.dup(answer_descriptor), "wb")
        _silence()
        sys.setrecursionlimit(RECURSION_LIMIT)
        threading.stack_size(STACK_BYTES)
        inbox: SimpleQueue[Task] = SimpleQueue()
        threading.Thread(target=_work, args=(inbox, answers), daemon=True).start()
        threading.stack_size(0)
        while True:
            inbox.put(pickle.load(tasks))
    finally:
        os._exit(0)


def _silence() -> None:
    """Keep clang's crash reports and stray prints away from the user's streams."""
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    if not is_debugging():
        os.dup2(null, 2)
    os.dup2(2, 1)
    os.close(null)


def _work(inbox: SimpleQueue[Task], answers: IO[bytes]) -> NoReturn:
    try:
        idle_bytes = _address_space_bytes()
        while True:
            task = inbox.get()
            _limit_memory(idle_bytes + task.memory_limit_bytes)
            with cpu_limit.limited_to(task.time_limit_seconds):
                answer = _answer(task)
            answers.write(answer)
            answers.flush()
            gc.collect(0)  # the collector is off, so the task's garbage is all in generation 0
    finally:
        os._exit(1)


# Python keeps frames in blocks of 16 KB, and maps and unmaps one whenever a recursion crosses an
# edge. A frame this large gets a block of twice its size, whose other half serves all calls below.
_work.__code__ = _work.__code__.replace(co_stacksize=1 << 19)


def _answer(task: Task) -> bytes:
    try:
        return pickle.dumps(_perform(task))
    except MemoryError:
        reason = OUT_OF_MEMORY
    except RecursionError:
        reason = "its code is nested too deeply"
    except Exception as error:
        reason = describe_bug(error)
    return pickle.dumps(reason)


def _perform(task: Task) -> Answer:
    from cudalint.engine.workers.file_check import analyse
    from cudalint.frontend.parser import ParseError
    from cudalint.symbolic.terms.term import forget_terms

    rules = tuple(
        rule.name
        for rule in map(load_rule, task.job.rules)
        if rule.check and (task.job.strict or not rule.strict_only or rule.name in task.opted_in)
    )
    try:
        return replace(analyse(replace(task.job, rules=rules), task.parts), parts=task.parts)
    except ParseError as error:
        return str(error)
    finally:
        forget_terms()  # or they would keep the file's program from the one collection


def _address_space_bytes() -> int:
    """What the process has mapped before any work: its stacks, and whatever a fork inherited."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as statm:
            return int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return STACK_BYTES


def _limit_memory(limit_bytes: int) -> None:
    if sys.platform != "linux":  # macOS has the call, but does not enforce it
        return
    import resource

    # The call fails above a hard limit, which then serves instead.
    for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, limit_bytes)):
        with contextlib.suppress(ValueError, OSError, OverflowError):
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
