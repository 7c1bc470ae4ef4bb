"""Outcomes, and the CUDA lifted out of Python files, kept between runs.

They live in the user's cache folder and never in the linted tree, where a stranger could plant
one. An entry that is missing, damaged or out of date is just a miss.
"""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

import cudalint
from cudalint.digests import DIGEST_LENGTH, digest
from cudalint.engine import registry
from cudalint.engine.atomic_write import write_atomically
from cudalint.engine.cache import codec
from cudalint.engine.cache.inputs import Disk, Inputs, without_texts
from cudalint.engine.cache.recent import Recent
from cudalint.engine.cache.renumbering import renumbered, reversibly_renumbered
from cudalint.engine.workers.messages import KeptParts, Outcome, Task
from cudalint.sources.python.pieces import Lifted

_DAY_SECONDS = 86_400
_KEPT_DAYS = 30
_OLDER_PARTS = 2  # for each of the latest
_CLOCK_TICK_SECONDS = 0.01  # file times lag the clock by up to a kernel tick
_SUFFIXES = (".outcome", ".parts", ".lifted", ".index")


def cache_folder() -> str:
    if chosen := os.environ.get("CUDALINT_CACHE_DIR"):
        return chosen
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        base = "~/Library/Caches"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return os.path.join(os.path.expanduser(base), "cudalint")


class Cache:
    """The cache as one run sees it: each header is looked at once.

    With `recent`, new entries go there, and the folder is only read.
    """

    def __init__(self, recent: Recent | None = None) -> None:
        self._recent = recent
        self._folder = cache_folder()
        self._started = time.time() - _CLOCK_TICK_SECONDS
        self._disk = Disk()
        self._has_written = False

    def load(self, task: Task) -> Outcome | None:
        inputs = Inputs(task, self._disk)
        match self._read(_name(inputs.key, ".outcome")):
            case state, layout, Outcome() as outcome if state == inputs.state(outcome):
                if layout is None:
                    return renumbered(outcome, inputs.line, outcome.files_read)
                return outcome if layout == inputs.layout(outcome) else None
        return None

    def store(self, task: Task, outcome: Outcome) -> None:
        """Lines are stored by rank, or else with the one layout in which they hold."""
        inputs = Inputs(task, self._disk)
        with contextlib.suppress(OSError):
            state, ranked = inputs.state(outcome), _by_rank(outcome, inputs)
            entry = (state, None, ranked) if ranked else (state, inputs.layout(outcome), outcome)
            # A header saved during the run may not be the one that the parser read.
            headers = [*inputs.headers(outcome), *filter(self._disk.exists, outcome.files_missing)]
            if not any(self._started <= os.stat(path).st_ctime <= time.time() for path in headers):
                self._write(_name(inputs.key, ".outcome"), entry)

    def load_parts(self, task: Task) -> dict[str, Outcome]:
        """Return those of the last runs of a task, whatever its texts were. Their keys say that."""
        parts = self._read(_name(without_texts(task), ".parts"))
        return parts if isinstance(parts, dict) else {}

    def store_parts(self, task: Task, parts: KeptParts) -> None:
        """Some older ones stay, for an edit that is taken back, or the other side of --since."""
        older = [it for it in parts.earlier.items() if it[0] not in parts.latest]
        kept = dict([*parts.latest.items(), *older[: _OLDER_PARTS * len(parts.latest)]])
        if parts.latest:
            with contextlib.suppress(OSError):
                self._write(_name(without_texts(task), ".parts"), kept)

    def load_lifted(self, path: str, text: str) -> Lifted | None:
        lifted = self._read(_name((path, text), ".lifted"))
        return lifted if isinstance(lifted, Lifted) else None

    def store_lifted(self, path: str, text: str, lifted: Lifted) -> None:
        with contextlib.suppress(OSError):
            self._write(_name((path, text), ".lifted"), lifted)

    def _read(self, name: str) -> object:
        if self._recent and (kept := self._recent.get(name)):
            return codec.decode(kept)
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            with open(os.path.join(self._folder, name), "rb") as file:
                checksum, payload = file.read(DIGEST_LENGTH), file.read()
            if checksum == digest(name.encode() + payload).encode():
                return codec.decode(payload)
        return None

    def _write(self, name: str, value: object) -> None:
        payload = codec.encode(value)
        if self._recent:
            self._recent.put(name, payload)
            return
        if not self._has_written:
            self._has_written = True
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._prune()
        entry = digest(name.encode() + payload).encode() + payload
        write_atomically(os.path.join(self._folder, name), entry, durable=False)

    def _prune(self) -> None:
        """Delete old entries, at most once a day."""
        stamp = os.path.join(self._folder, "last-pruned")
        if os.path.exists(stamp) and os.stat(stamp).st_mtime > self._started - _DAY_SECONDS:
            return
        write_atomically(stamp, b"", durable=False)
        oldest = self._started - _KEPT_DAYS * _DAY_SECONDS
        for entry in os.scandir(self._folder):
            if entry.name.endswith(_SUFFIXES) and entry.stat().st_mtime < oldest:
                os.unlink(entry)


def _by_rank(outcome: Outcome, inputs: Inputs) -> Outcome | None:
    if registry.third_party():  # their rules may put a line into words in any way
        return None
    return reversibly_renumbered(outcome, inputs.rank, inputs.line, outcome.files_read)


def _name(key: object, suffix: str) -> str:
    return digest((_code_digest() + repr(key)).encode(errors="surrogatepass")) + suffix


@cache
def _code_digest() -> str:
    """Stand for all code that shapes an outcome. A version number misses editable installs."""
    plugins = [rule.check.__module__ for rule in registry.third_party().values() if rule.check]
    roots = {cudalint.__path__[0], registry.built_in_folder()}
    for module in ("clang", *plugins):
        if spec := find_spec(module.partition(".")[0]):
            roots.update(spec.submodule_search_locations or filter(None, [spec.origin]))
    stamps = sorted(stamp for root in roots for stamp in _stamps(root))
    return digest(ascii((cudalint.__version__, sys.version, stamps)).encode())


def _stamps(path: str) -> Iterator[tuple[str, int, int]]:
    with contextlib.suppress(OSError):
        if os.path.isdir(path):
            for entry in os.scandir(path):
                if entry.name != "__pycache__":
                    yield from _stamps(entry.path)
        else:
            status = os.stat(path)
            yield path, status.st_size, status.st_mtime_ns
