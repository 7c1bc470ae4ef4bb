"""Starting and stopping one worker process."""

from __future__ import annotations

import gc
import os
import signal
import sys
from typing import IO, Protocol

from cudalint.engine.errors import is_debugging
from cudalint.engine.workers import worker_loop

# The worker gets our import path in place of its own, which would start with the working folder:
# that may be a stranger's tree.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from cudalint.engine.workers.worker_loop import serve; serve(0, 1)"
)
_MAX_FORKED_BYTES = 128 << 20


class Process(Protocol):
    """The part of `subprocess.Popen` that the pool uses."""

    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


def can_fork() -> bool:
    """Forking is safe on Linux, in a process with one thread, native ones included.

    It pays only while this process is small: a worker would start with all that it holds of a tree.
    """
    if sys.platform != "linux":
        return False
    try:
        with open("/proc/self/statm", "rb") as statm:
            resident_bytes = int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return resident_bytes <= _MAX_FORKED_BYTES and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def start(*, fork: bool) -> Process:
    if sys.platform == "linux" and fork:
        return _Fork()
    import subprocess

    return subprocess.Popen(
        [sys.executable, "-c", _BOOT, *filter(None, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if is_debugging() else subprocess.DEVNULL,
    )


def describe_exit(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return f"exit status {status}"


if sys.platform == "linux":

    class _Fork:
        """A copy of this process, which saves starting an interpreter and importing again."""

        def __init__(self) -> None:
            task_reader, task_writer = os.pipe()
            answer_reader, answer_writer = os.pipe()
            self._pid = os.fork()
            if self._pid == 0:
                try:
                    # A copy of any worker's pipe would keep that worker from seeing us die.
                    gc.disable()
                    low, high = sorted((task_reader, answer_writer))
                    os.closerange(3, low)
                    os.closerange(low + 1, high)
                    os.closerange(high + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)
                    worker_loop.serve(task_reader, answer_writer)
                finally:
                    os._exit(1)
            os.close(task_reader)
            os.close(answer_writer)
            self.stdin: IO[bytes] = os.fdopen(task_writer, "wb")
            self.stdout: IO[bytes] = os.fdopen(answer_reader, "rb")

        def kill(self) -> None:
            os.kill(self._pid, signal.SIGKILL)

        def wait(self) -> int:
            try:
                return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            except ChildProcessError:  # whoever started us has SIGCHLD ignored
                return 0
