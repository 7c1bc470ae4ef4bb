"""Cache entries that are kept in memory only, as for each state of a text that is being typed."""

from __future__ import annotations

import threading

_MAX_BYTES = 64 << 20


class Recent:
    """The entries that were used last. Threads may share it."""

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, name: str) -> bytes | None:
        with self._lock:
            if name in self._entries:
                self._entries[name] = self._entries.pop(name)
            return self._entries.get(name)

    def put(self, name: str, payload: bytes) -> None:
        with self._lock:
            self._bytes += len(payload) - len(self._entries.pop(name, b""))
            self._entries[name] = payload
            while self._bytes > _MAX_BYTES:
                self._bytes -= len(self._entries.pop(next(iter(self._entries))))
