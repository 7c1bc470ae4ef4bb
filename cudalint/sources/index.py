"""The index of a tree's text: which files include a file, and which mention a name.

Nothing is preprocessed or parsed, so an answer may hold too many files, but not too few.
Each file has an entry, which a later run can use for as long as the file is unchanged.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

from cudalint.sources.discovery import SOURCE_SUFFIXES, discover
from cudalint.sources.file_kinds import is_header, searchable_text
from cudalint.sources.includes import included_names
from cudalint.sources.project import is_foreign_folder, is_shared_folder

# By path, the file's stamp and one fact about it, as text.
Table = dict[str, tuple[str, str]]

_MAX_ENTRIES_WITHOUT_IGNORES = 30_000
_MAX_NAMES_SEARCHED = 16  # for more, splitting a file into words is quicker than searching it
_MAX_KEPT_BYTES = 32 << 20  # each worker that is forked inherits them
_CLOCK_TICK_NANOSECONDS = 10_000_000  # file times lag the clock by up to a kernel tick
_WORD_BYTES = bytes(it if bytes([it]).isalnum() or it == ord("_") else 32 for it in range(256))


class Store:
    """Where an index keeps its tables between runs. This one keeps nothing."""

    keeps = False

    def load_table(self, key: str) -> Table:
        return {}

    def store_table(self, key: str, table: Table) -> None:
        pass


class ProjectIndex:
    """Serves one run. `unsaved` has the text to take in place of the disk's."""

    def __init__(self, root: str, store: Store) -> None:
        self._root = root
        self._store = store
        self._is_file = cache(os.path.isfile)
        self._kept: dict[str, bytes] = {}
        self._kept_bytes = 0

    def including(self, paths: Iterable[str], unsaved: Mapping[str, bytes]) -> set[str]:
        """The files that may include one of `paths`, directly or through other headers."""
        pending = list(paths)
        if not self._store.keeps and not self._may_be_included(pending, unsaved):
            return set()
        edited = _by_file_name({path: _includes(text) for path, text in unsaved.items()})
        found: set[str] = set()
        while pending:
            header = pending.pop()
            key = os.path.basename(header).lower()
            saved = [it for it in self._directives.get(key, ()) if it[0] not in unsaved]
            for path, directive in (*saved, *edited.get(key, ())):
                if path not in found and self._may_mean(directive, path, header):
                    found.add(path)
                    pending.append(path)
        return found

    def mentioning(
        self, names: Collection[str], unsaved: Mapping[str, bytes]
    ) -> dict[str, set[str]]:
        """Which of `names` each file has as a word, be it in code, a comment or a string."""
        wanted = {name.encode() for name in names}
        if not wanted:
            return {}
        # Without a store, a few names are found sooner in the text than the table is made.
        if self._store.keeps or len(wanted) > _MAX_NAMES_SEARCHED or "_words" in vars(self):
            present = self._by_hashes(wanted)
        else:
            present = {path: _among(wanted, self._text(path)) for path in self.paths}
        present |= {path: _among(wanted, text) for path, text in unsaved.items()}
        return {path: set(map(bytes.decode, held)) for path, held in present.items() if held}

    def _by_hashes(self, wanted: set[bytes]) -> dict[str, set[bytes]]:
        by_hash: dict[int, list[bytes]] = {}
        for name, key in zip(wanted, _hashes(wanted), strict=True):
            by_hash.setdefault(key, []).append(name)
        keys = set(by_hash)
        found = {}
        for path, held in self._words.items():
            if names := [name for key in keys.intersection(held) for name in by_hash[key]]:
                text = self._text(path)
                found[path] = {name for name in names if name in text}
        return found

    def _text(self, path: str) -> bytes:
        text = self._kept.get(path)
        if text is None:
            text = searchable_text(path)
            if self._kept_bytes + len(text) <= _MAX_KEPT_BYTES:
                self._kept[path] = text
                self._kept_bytes += len(text)
        return text

    def _may_be_included(self, paths: list[str], unsaved: Mapping[str, bytes]) -> bool:
        """A short cut past reading all directives, since nothing includes most source files."""
        if len(paths) > _MAX_NAMES_SEARCHED or any(map(is_header, paths)):
            return True
        endings = [os.fsencode(os.path.basename(it) + end) for it in paths for end in '">']
        texts = chain(map(self._text, self.paths), unsaved.values())
        return any(ending in text for text in texts for ending in endings)

    def _may_mean(self, directive: str, includer: str, header: str) -> bool:
        is_quoted, name = directive[0] == '"', directive[1:]
        beside = os.path.normpath(os.path.join(os.path.dirname(includer), name))
        if beside == header:
            return True
        if is_quoted and self._is_file(beside):
            return os.path.samefile(beside, header) if self._is_file(header) else False
        tail = os.path.normpath(name).split(f"..{os.sep}")[-1]
        return header.lower().endswith(os.path.join(os.sep, tail).lower())

    @cached_property
    def paths(self) -> list[str]:
        return _indexed_files(self._root)

    @cached_property
    def _directives(self) -> dict[str, list[tuple[str, str]]]:
        return _by_file_name(self._table(_includes))

    @cached_property
    def _words(self) -> dict[str, Iterable[int]]:
        from binascii import a2b_base64

        table = self._table(_word_hashes)
        return {path: memoryview(a2b_base64(it)).cast("I") for path, it in table.items()}

    @cached_property
    def _stamps(self) -> dict[str, str]:
        """Empty for a file so fresh that a further change might leave its times as they are."""
        settled = time.time_ns() - _CLOCK_TICK_NANOSECONDS
        stamps = dict.fromkeys(self.paths, "")
        for path in self.paths if self._store.keeps else ():
            with suppress(OSError):
                status = os.stat(path)
                if max(status.st_ctime_ns, status.st_mtime_ns) < settled:
                    stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return stamps

    def _table(self, fact: Callable[[bytes], str]) -> dict[str, str]:
        key = f"{fact.__name__} {self._root}"
        old, new = self._store.load_table(key), {}
        for path, stamp in self._stamps.items():
            is_current = stamp and path in old and old[path][0] == stamp
            new[path] = old[path] if is_current else (stamp, fact(self._text(path)))
        if new != old:
            self._store.store_table(key, new)
        return {path: value for path, (_, value) in new.items()}


def words(text: bytes) -> set[bytes]:
    return set(text.translate(_WORD_BYTES).split())


def _among(names: set[bytes], text: bytes) -> set[bytes]:
    if len(names) <= _MAX_NAMES_SEARCHED and not any(name in text for name in names):
        return set()
    return names & words(text)


def _hashes(names: Iterable[bytes]) -> Iterable[int]:
    from binascii import crc32

    return map(crc32, names)


def _word_hashes(text: bytes) -> str:
    """Four bytes for each name. Numbers are left out, as tables of data have millions."""
    from array import array
    from binascii import b2a_base64

    hashes = array("I", _hashes(word for word in words(text) if word[0] > ord("9")))
    return b2a_base64(hashes, newline=False).decode()


def _includes(text: bytes) -> str:
    """A line for each directive: its opening quote or bracket, and the name."""
    names = included_names(text.decode(errors="replace"))
    return "\n".join(('"' if is_quoted else "<") + name for name, is_quoted in names)


def _by_file_name(includes: Mapping[str, str]) -> dict[str, list[tuple[str, str]]]:
    """Each includer and its directive, under the last part of the name that it includes."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path, directives in includes.items():
        for directive in filter(None, directives.split("\n")):
            key = directive[1:].rpartition("/")[2].lower()
            found.setdefault(key, []).append((path, directive))
    return found


def _indexed_files(root: str) -> list[str]:
    """Matching git's ignore patterns costs ten times the listing, so it is kept for trees that
    are large, as with a data set. Elsewhere it is better to see generated headers too."""
    files, pending, entries = [], [root], 0
    goes_down = not is_shared_folder(root)
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                entries += 1
                if entries > _MAX_ENTRIES_WITHOUT_IGNORES and goes_down:
                    return list(discover([root], also=_AnyIndexed()).files)
                if not entry.is_dir(follow_symlinks=False):
                    if entry.name.lower().endswith(SOURCE_SUFFIXES):
                        files.append(entry.path)
                elif goes_down and not is_foreign_folder(entry.path):
                    pending.append(entry.path)
    return files


class _AnyIndexed:
    def __contains__(self, path: object) -> bool:
        return str(path).lower().endswith(SOURCE_SUFFIXES)
