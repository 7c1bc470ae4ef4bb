"""Which stub headers a source needs. Each header names its own triggers in its first comment."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from functools import cache

from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.system_headers import is_always_present

STUB_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "stubs")
PRELUDE = os.path.join(STUB_FOLDER, "prelude.h")
REPAIRS = os.path.join(STUB_FOLDER, "unknown names")  # the header that repairs make up
_HEADING = regex(r"^// (Mentioned as|Replaces|Stands in for):(.*(?:\n//   .*)*)", re.MULTILINE)


class Library(NamedTuple):
    path: str
    mentions: frozenset[bytes]
    prefixes: tuple[bytes, ...]
    headers: tuple[frozenset[bytes], ...]  # the words of each mention such as `paddle/extension`
    replaces: tuple[str, ...]
    stands_in_for: tuple[str, ...]

    def is_mentioned_in(self, words: set[bytes], spaced: bytes) -> bool:
        return (
            not self.mentions.isdisjoint(words)
            or any(prefix in spaced for prefix in self.prefixes)
            or any(header <= words for header in self.headers)
        )


@cache
def _libraries() -> list[Library]:
    libraries = []
    for name in sorted(os.listdir(STUB_FOLDER)):
        path = os.path.join(STUB_FOLDER, name)
        with open(path, "rb", buffering=0) as header:
            comment = "\n".join(header.read(2048).partition(b"#pragma")[0].decode().splitlines())
        lists = {key: value.replace("//", "").split() for key, value in _HEADING.findall(comment)}
        mentions = frozenset(word.encode() for word in lists.get("Mentioned as", ()))
        prefixes = tuple(b" " + word[:-1] for word in mentions if word.endswith(b"*"))
        headers = tuple(frozenset(word.split(b"/")) for word in mentions if b"/" in word)
        replaces = tuple(lists.get("Replaces", ()))
        stands_in_for = tuple(lists.get("Stands in for", ()))
        libraries.append(Library(path, mentions, prefixes, headers, replaces, stands_in_for))
    return libraries


def mentioned_in(words: set[bytes]) -> set[str]:
    """Return the paths of the stubs that text with these words needs."""
    spaced = b" " + b" ".join(words)
    return {
        library.path
        for library in _libraries()
        if not library.stands_in_for and library.is_mentioned_in(words, spaced)
    }


def standing_in_for(
    absent: Collection[str], found: Collection[str], files: Collection[tuple[set[bytes], bytes]]
) -> set[str]:
    """Return the paths of the stubs for absent headers, given the words and code of each file."""
    return {
        library.path
        for library in _libraries()
        # Ex) one branch of an `#if` includes "helper_math.h", and another "common/helper_math.h".
        if any(_is_among(it, absent) and not _is_among(it, found) for it in library.stands_in_for)
        if not library.mentions or _is_used_and_not_defined(library, files)
    }


def _is_among(header: str, paths: Collection[str]) -> bool:
    return any(f"/{path}".replace(os.sep, "/").endswith(f"/{header}") for path in paths)


def _is_used_and_not_defined(library: Library, files: Collection[tuple[set[bytes], bytes]]) -> bool:
    """Ex) a project's `#ifndef MAX` has to find that no stub has defined the macro."""
    users = [
        code for words, code in files if library.is_mentioned_in(words, b" ".join((b"", *words)))
    ]
    definition = re.compile(
        rb"#[ \t]*define[ \t]+(?:%b)\b" % b"|".join(map(re.escape, library.mentions))
    )
    return bool(users) and not any(map(definition.search, users))


@cache
def is_replaced(include: str) -> bool:
    """Tell whether stubs stand in for this header, so that the real one must not be read."""
    if include.startswith("cuda/"):  # Ex) a project's own "cuda/helpers.h" is read
        return is_always_present(include)
    return any(
        include.startswith(name) if name.endswith("/") else include == name
        for library in _libraries()
        for name in library.replaces
    )
