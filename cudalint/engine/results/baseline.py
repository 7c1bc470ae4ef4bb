"""The file of findings that a project has accepted."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cudalint.engine.atomic_write import write_atomically
from cudalint.engine.errors import UsageError
from cudalint.engine.paths import display_path, portable_path
from cudalint.engine.results.acceptance import pair
from cudalint.engine.results.entries import Call, Described, Describer, Entry, Line, Site, digest
from cudalint.engine.results.occurrences import Occurrence
from cudalint.engine.texts import Texts
from cudalint.findings import Finding

FORMAT_VERSION = 1


def fingerprints(findings: Iterable[Finding], texts: Texts, folder: str) -> list[str]:
    """A name for each finding that is unique, and stays the same when its line moves."""
    seen: Counter[Line] = Counter()
    names = []
    for line in map(Describer(texts, folder).line, findings):
        seen[line] += 1
        names.append(digest(json.dumps([*line, seen[line]]))[:32])
    return names


def read(path: str) -> list[Entry]:
    name = display_path(path)
    if not os.path.isfile(path):
        raise UsageError(f"baseline {name}: no such file; --write-baseline makes one")
    try:
        with open(path, "rb") as file:
            document = json.load(file)
        if (version := document["version"]) != FORMAT_VERSION:
            raise UsageError(
                f"baseline {name} has format version {version!r}; "
                f"this cudalint reads version {FORMAT_VERSION}"
            )
        return list(map(_read_entry, document["accepted"]))
    except OSError as error:
        raise UsageError(f"baseline {name}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"baseline {name} is not valid JSON: {error}") from None
    except (KeyError, TypeError):
        raise UsageError(f"{name} is not a cudalint baseline") from None


def _read_entry(item: Any) -> Entry:
    path, rule, text, context = (_text(item[key]) for key in ("path", "rule", "text", "context"))
    site = _read_site(item["site"]) if "site" in item else None
    return Entry(path, rule, text, context, _text(item.get("statement", "")), site)


def _read_site(item: Any) -> Site:
    calls = tuple(
        Call(
            via=tuple((_text(step["path"]), _text(step["code"])) for step in call["via"]),
            faults=tuple(map(_text, call["faults"])),
        )
        for call in item["calls"]
    )
    return Site(_text(item["path"]), _text(item["code"]), _text(item["context"]), calls)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def write(
    path: str, occurrences: Iterable[Occurrence], texts: Texts, analysed: Iterable[str]
) -> None:
    """Record `occurrences`. What is recorded of files that exist and were not `analysed` stays."""
    folder = os.path.dirname(path)
    renewed = {portable_path(file, folder) for file in analysed}

    def exists(file: str) -> bool:
        return os.path.exists(os.path.join(folder, file))

    # Reading first also keeps `--write-baseline kernel.cu` from destroying the kernel.
    old = read(path) if os.path.isfile(path) and os.path.getsize(path) else []
    old = [entry for entry in old if exists(entry.path)]
    kept = list(_started_from(old, lambda file: file not in renewed and exists(file)))
    entries = _joined(kept, Describer(texts, folder).describe(occurrences))
    items = [_written(it) for it in sorted(entries, key=lambda it: (it[:5], it.site or ()))]
    document = {"version": FORMAT_VERSION, "accepted": items}
    try:
        write_atomically(path, f"{json.dumps(document, indent=2)}\n".encode())
    except OSError as error:
        raise UsageError(f"cannot write {display_path(path)}: {error.strerror}") from None


def _started_from(entries: Iterable[Entry], is_chosen: Callable[[str], bool]) -> Iterator[Entry]:
    """Only the file in which a route starts, at its outermost call, shows that it is gone."""
    for entry in entries:
        if (site := entry.site) is None:
            if is_chosen(entry.path):
                yield entry
            continue
        calls = [it for it in site.calls if is_chosen(it.via[-1][0] if it.via else site.path)]
        if calls:
            yield entry._replace(site=site._replace(calls=tuple(calls)))


def _joined(kept: list[Entry], today: list[Described]) -> list[Entry]:
    pairs = pair(today, kept)
    entries = [*kept, *(item.entry for own, item in enumerate(today) if own not in pairs)]
    for own, other in pairs.items():
        entry, earlier = today[own].entry, kept[other].site
        if entry.site and earlier:
            routes = {call.via for call in entry.site.calls}
            calls = (*entry.site.calls, *(it for it in earlier.calls if it.via not in routes))
            entries[other] = entry._replace(site=entry.site._replace(calls=calls))
    return entries


def _written(entry: Entry) -> dict[str, object]:
    item = entry._asdict()
    if site := entry.site:
        calls = [
            {"via": [{"path": path, "code": code} for path, code in via], "faults": faults}
            for via, faults in sorted(site.calls)
        ]
        item["site"] = site._asdict() | {"calls": calls}
    return {key: value for key, value in item.items() if value or key == "text"}
