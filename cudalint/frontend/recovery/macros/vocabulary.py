"""What is known of the words in a translation unit that clang could not parse."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cache, cached_property

from cudalint.frontend.clang import queries
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.project_files import File
from cudalint.frontend.recovery.macros.phrases import Item
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

_MACRO_LIKE = regex(rb"[A-Z_][A-Z\d_]{2,}|__\w+__|(?:\w+_)?(?:restrict|inline|unroll)_*")
_BUILTIN_TYPE = regex(
    rb"void|bool|char|short|int|long|float|double|signed|unsigned|auto|decltype|__int128"
)
_QUALIFIER = regex(
    rb"const|volatile|static|extern|inline|constexpr|consteval|constinit|register|mutable|friend"
    rb"|virtual|explicit|typedef|thread_local|noexcept|override|final|alignas|_Pragma|typename"
    rb"|__(?:restrict|attribute|inline|volatile|const|extension|typeof)(?:__)?"
)
_TAGS = (b"struct", b"class", b"union", b"enum")
_NOT_FOUND = regex(r"unknown type name '(\w+)'")
_DEFINITION = regex(rb"\s*(\w+)(\([^)]*\))?")
_DECLARED_TYPE = (
    rb"\b(?:struct|class|union|enum|typename|namespace)\s+(?:[A-Z_\d]+(?:\([^()]*\))?\s+)?%b\s*"
    rb"(?:final\s*)?[{:;,>=]|\busing\s+%b\s*=|\btypedef\b[^;]*\b%b\s*[;\[]|\}\s*%b\s*;"
)
_DECLARED_VALUE = rb"\b(?:int|unsigned|long|bool|float|double|auto|\w+_t)\s+%b\s*[=,>;)\[]"
_LAUNCHED_BY_CALL = regex(
    rb"\b(?:[cC]uda|Gpu)Launch\w*Kernel\w*\s*\([^;]*?(\w+)\s*(?:<[^;()]*>\s*)?[,)]"
)


class Role(Enum):
    STAR = auto()
    BUILTIN_TYPE = auto()
    TAG = auto()
    QUALIFIER = auto()
    NAME = auto()
    SUSPECT = auto()  # a name that may be a macro


class Vocabulary:
    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self._role = cache(self._role_of)
        self.is_type = cache(self._is_type)

    def role(self, item: Item) -> Role:
        return Role.STAR if item.is_star else self._role(item.text)

    def is_suspect(self, word: bytes) -> bool:
        return self.may_be_suspect(word) and self._role(word) is Role.SUSPECT

    def may_be_suspect(self, word: bytes) -> bool:
        """Answer without searching for a declaration."""
        if word in self._translation.macros:
            return word in self.definitions and self._role(word) is Role.SUSPECT
        return word in self._not_found or _MACRO_LIKE.fullmatch(word) is not None

    def _role_of(self, word: bytes, depth: int = 0) -> Role:
        if _BUILTIN_TYPE.fullmatch(word):
            return Role.BUILTIN_TYPE
        if word in _TAGS:
            return Role.TAG
        if _QUALIFIER.fullmatch(word):
            return Role.QUALIFIER
        if word in self._translation.macros:
            return self._role_of_macro(word, depth)
        may_be = word in self._not_found or _MACRO_LIKE.fullmatch(word)
        return Role.SUSPECT if may_be and not self._is_declared(word) else Role.NAME

    def _role_of_macro(self, name: bytes, depth: int) -> Role:
        """A macro counts as what it stands for if that is one word, and otherwise not at all."""
        if name not in self.definitions:
            return Role.QUALIFIER if name.startswith((b"__", b"CUDART")) else Role.NAME
        file, start, end = self.definitions[name]
        words = file.code[start:end].split()
        if len(words) != 1 or file.code[start - 1 : start] == b")" or depth > 8:
            return Role.QUALIFIER
        return Role.QUALIFIER if b"(" in words[0] else self._role_of(words[0], depth + 1)

    @cached_property
    def definitions(self) -> dict[bytes, tuple[File, int, int]]:
        """Where the body of each of the project's macros is."""
        found = {}
        for file in self._translation.files:
            for line in file.directives:
                head = line[1] == b"define" and _DEFINITION.match(file.code, *line.span(2))
                if head and self._translation.is_active(file, head.end()):
                    found[head[1]] = file, head.end(), line.end()
        return found

    @cached_property
    def _not_found(self) -> set[bytes]:
        named = (_NOT_FOUND.match(error.message) for error in self._translation.errors)
        return {name[1].encode() for name in named if name}

    def _is_declared(self, word: bytes) -> bool:
        if word in self._not_found:
            return self.is_type(word) and _MACRO_LIKE.fullmatch(word) is None
        return self.is_type(word) or self._occurs(_DECLARED_VALUE, word) or word in self._in_stubs

    def _is_type(self, word: bytes) -> bool:
        return self._occurs(_DECLARED_TYPE, word)

    def _occurs(self, pattern: bytes, word: bytes) -> bool:
        """Search the statements that hold a word, with a mark in its place."""
        marked = re.compile(pattern.replace(b"%b", b"Q@"))
        use = re.compile(re.escape(word) + rb"\b")
        for file in self._translation.files:
            for found in use.finditer(file.code) if word in file.words else ():
                start = max(scopes.statement_start(file.code, found.start()) - 1, 0)
                before = file.code[max(start, found.start() - 200) : found.start()]
                if marked.search(before + b"Q@" + file.code[found.end() : found.end() + 16]):
                    return True
        return False

    @cached_property
    def _in_stubs(self) -> set[bytes]:
        declarations = self._translation.declarations
        own = (it for it in declarations if queries.in_system_header(queries.location(it)))
        return {declaration.name().encode() for declaration in own}

    @cached_property
    def launched(self) -> set[bytes]:
        files = self._translation.files
        names = {launch.kernel_name for file in files for launch in file.launches}
        found = {name.rpartition(":")[2].encode() for name in names}
        for file in files:
            for call in _LAUNCHED_BY_CALL.finditer(file.code):
                end = scopes.statement_end(file.code, call.start())
                found.update(
                    scanning.IDENTIFIER.findall(file.code[call.start() : end].split(b",")[0])
                )
        return found

    @cached_property
    def used_on_device(self) -> set[bytes]:
        """The words in the bodies of kernels, and of functions that are marked `__device__`."""
        marks = [b"__global__", b"__device__", *map(re.escape, filter(None, self.launched))]
        heading = re.compile(rb"(?:%b)\b[^;{}]*\{" % b"|".join(marks))
        found: set[bytes] = set()
        for file in self._translation.files:
            for match in heading.finditer(file.code):
                end = scanning.closing_bracket(file.code, match.end() - 1)
                found |= scanning.words(file.code[match.end() : end])
        return found
