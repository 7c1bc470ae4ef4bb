"""What to read in place of each macro that nothing defines.

    MY_KERNEL void gain(float *MY_RESTRICT wave) { MY_TRACE  MY_UNROLL for (...

`gain` is launched, so the first is `__global__`. The third may do anything, and becomes a lost
statement. The other two change nothing that is checked, and are left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.project_files import File
from cudalint.frontend.recovery.macros import phrases, spellings, surplus
from cudalint.frontend.recovery.macros.phrases import Item, Phrase
from cudalint.frontend.recovery.macros.vocabulary import Role, Vocabulary
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

NO_TYPE = b"__no_such_type"  # clang evaluates no use of what is declared with it
_BOTH_SIDES = b"__host__ __device__"
_SPACES = (b"__global__", b"__device__")
_STORAGE = (b"__shared__", b"__device__", b"__constant__", b"__managed__")
_DEVICE_CODE = regex(rb"\b(?:threadIdx|blockIdx|__shared__|(?:__[a-z]|atomic[A-Z])\w*\s*\()")
# Only a word with another beside it, or with no operator after it, can be shown to be a macro.
_BESIDE_A_WORD = regex(rb"\s*(?:[\w(~{}*&]|\Z)")
_BLANKS = regex(rb"\s*")
_LINE_END = regex(rb"[ \t\r]*(?:\n|\Z)")


class Doubt(Enum):
    NONE = auto()
    STATEMENT = auto()  # it may do anything
    CONDITION = auto()  # it may decide whether, and how often, the next statement runs
    LAYOUT = auto()  # it may add to a record
    LAUNCH = auto()  # it may limit how a kernel is launched


class Reading(NamedTuple):
    """`meaning` replaces the bytes from `start` to `end`."""

    name: str
    file: File
    start: int
    end: int
    meaning: bytes
    doubt: Doubt


def find(translation: Translation, files: list[File]) -> list[Reading]:
    """Look in some files, and in the project's macros that are used where clang saw an error."""
    words = Vocabulary(translation)
    found: list[Reading] = []
    for file in files:
        code = translation.active_code(Span(file.source, 0, len(file.text)))
        found += _Reader(file, code, words).readings(file.words)
    for file, start, end in _bodies_at_errors(translation, words):
        body = file.code[start:end].replace(b"\\", b" ")
        parameters = scanning.words(file.code[file.code.rfind(b"define", 0, start) : start])
        if b"#" not in body:
            reader = _Reader(file, b" " * start + body + b" @", words)
            found += (
                reading
                for reading in reader.readings(scanning.words(body) - parameters)
                if reading.name.encode() not in parameters
            )
    return list({(it.file.path, it.start): it for it in found}.values())


def _bodies_at_errors(translation: Translation, words: Vocabulary) -> list[tuple[File, int, int]]:
    used = (scanning.IDENTIFIER.match(it.file.code, it.offset) for it in translation.errors)
    pending = [name[0] for name in used if name and name[0] in translation.macros]
    bodies = {}
    while pending:
        name = pending.pop()
        if name not in bodies and name in words.definitions:
            file, start, end = bodies[name] = words.definitions[name]
            pending += scanning.IDENTIFIER.findall(file.code, start, end)
    return list(bodies.values())


class _Reader:
    def __init__(self, file: File, code: bytes, words: Vocabulary) -> None:
        self._file, self._code, self._words = file, code, words

    @cached_property
    def _scopes(self) -> scopes.Scopes:
        return scopes.Scopes(self._code)

    def readings(self, names: set[bytes]) -> Iterator[Reading]:
        code = self._code
        suspects = sorted(filter(self._words.may_be_suspect, names))
        if not suspects:
            return
        end = 0
        for use in re.finditer(rb"(?:%b)\b" % b"|".join(suspects), code):
            is_new = use.start() >= end
            if is_new and self._may_be_macro(*use.span()) and self._words.is_suspect(use[0]):
                end = scopes.statement_end(code, use.start())
                for phrase in phrases.between(code, scopes.statement_start(code, use.start()), end):
                    if any(self._words.role(item) is Role.SUSPECT for item in phrase.items):
                        yield from self._in_phrase(phrase)

    def _may_be_macro(self, start: int, end: int) -> bool:
        at = scanning.skip_space_backwards(self._code, start)
        before = self._code[max(at - 1, 0) : at]
        return bool(_BESIDE_A_WORD.match(self._code, end)) or before.isalnum() or before in b"_)]"

    def _in_phrase(self, phrase: Phrase) -> Iterator[Reading]:
        scope = self._scopes.kind(phrase.items[0].start)
        while phrase.items and (leading := self._leading(phrase, scope)):
            yield leading
            phrase = phrase._replace(items=phrase.items[1:], before=b";")
        macros = surplus.of(phrase, self._words) or self._among_specifiers(phrase)
        rest = [item for item in phrase.items if item not in macros]
        names = [item for item in rest if self._words.role(item) in (Role.NAME, Role.SUSPECT)]
        is_function = scope is not scopes.Kind.FUNCTION and not phrase.is_in_parentheses
        if macros and is_function and names and names[-1].has_arguments:
            yield from self._of_function(macros, names[-1], rest, phrase)
            return
        for macro in macros:
            if phrase.before == b"]" and macro.has_arguments and phrase.after in (b"{", b"->"):
                meaning = _BOTH_SIDES if spellings.DEVICE.search(macro.text) else b""
                yield self._reading(macro, meaning, keeps_arguments=True)
            elif rest or phrase.before == b"]":
                yield self._of_variable(macro, rest, phrase, scope)
            else:
                yield self._of_statement(macro, phrase, scope)

    def _among_specifiers(self, phrase: Phrase) -> list[Item]:
        """Ex) `#define ENTRY MY_EXPORT __global__`, where `@` marks the end of the body."""
        is_heading = any(item.text in (*_SPACES, b"inline") for item in phrase.items)
        suspects = [item for item in phrase.items if self._words.role(item) is Role.SUSPECT]
        return suspects if is_heading and phrase.after == b"@" else []

    def _leading(self, phrase: Phrase, scope: scopes.Kind) -> Reading | None:
        """Read a phrase's first word, if it is a macro that makes a statement by itself."""
        first, *rest = phrase.items
        may_start = phrase.before in (*surplus.STATEMENT_ENDS, b")", b"else")
        if not may_start or phrase.is_in_parentheses or not self._words.is_suspect(first.text):
            return None
        if scope is scopes.Kind.RECORD and first.has_arguments and not rest:
            if phrase.after == b"{":  # Ex) `MY_FIELDS(Options) { ... }`, which defines a method
                return self._reading(first, b"void $f()", Doubt.LAYOUT)
            return self._reading(first, b"", Doubt.LAYOUT) if phrase.after == b";" else None
        if scope is not scopes.Kind.FUNCTION or self._is_qualifier(first):
            return None
        is_alone = self._ends_its_line(first)
        if not rest and phrase.after == b"{" and (first.has_arguments or is_alone):
            return self._reading(first, b"if($)", Doubt.CONDITION)
        if rest and (is_alone or (first.has_arguments and not rest[0].is_star)):
            return self._of_statement(first, phrase, scope)
        return None

    def _of_statement(self, macro: Item, phrase: Phrase, scope: scopes.Kind) -> Reading:
        if scope is not scopes.Kind.FUNCTION:
            is_member = scope is scopes.Kind.RECORD
            return self._reading(macro, b"", Doubt.LAYOUT if is_member else Doubt.NONE)
        if spellings.PRAGMA.search(self._code, macro.start, macro.end):
            return self._reading(macro, b"")
        roles = [self._words.role(item) for item in phrase.items]
        is_declaration = Role.BUILTIN_TYPE in roles or Role.QUALIFIER in roles[:2]
        governs = not is_declaration and self._governs_the_next(macro)
        if phrase.before in surplus.STATEMENT_ENDS and not governs:
            return self._reading(macro, b";", Doubt.STATEMENT)
        return self._reading(macro, b"if($)", Doubt.CONDITION)

    def _governs_the_next(self, macro: Item) -> bool:
        """Ex) `MY_EACH(i, n) sum += x[i];`, or the same with the statement indented below."""
        gap = _BLANKS.match(self._code, macro.end)
        if not gap or not macro.has_arguments or phrases.token_at(self._code, macro.end) == b"}":
            return False
        column = macro.start - self._code.rfind(b"\n", 0, macro.start)
        return b"\n" not in gap[0] or len(gap[0].rpartition(b"\n")[2]) >= column

    def _of_function(
        self, macros: list[Item], name: Item, rest: list[Item], phrase: Phrase
    ) -> Iterator[Reading]:
        written = {item.text for item in rest}
        heading = [it for it in macros if it.start < name.start and not it.has_arguments]
        space = b"" if written.intersection(_SPACES) else self._space(heading, name, rest, phrase)
        is_kernel = space.startswith(b"__global__") or b"__global__" in written
        for macro in macros:
            meaning = [
                it for it in spellings.keywords(macro.text) if it in (b"constexpr", b"static")
            ]
            meaning += [space] * (macro in heading[-1:])
            is_obscure = is_kernel and macro.has_arguments and not spellings.is_telling(macro.text)
            is_limit = is_obscure or spellings.LAUNCH_LIMIT.search(macro.text)
            doubt = Doubt.LAUNCH if is_limit else Doubt.NONE
            yield self._reading(macro, b" ".join(meaning).strip(), doubt)

    def _space(self, macros: list[Item], name: Item, rest: list[Item], phrase: Phrase) -> bytes:
        """Say where a function runs, by how it is used and what it does."""
        said = b" ".join(macro.text for macro in macros)
        types = [it.text for it in rest if self._words.role(it) is not Role.QUALIFIER][:-1]
        body = b""
        if phrase.after == b"{":
            opening = self._code.index(b"{", phrase.items[-1].end)
            body = self._code[opening : scanning.closing_bracket(self._code, opening)]
        is_device_code = bool(_DEVICE_CODE.search(body))
        if name.last_name in self._words.launched and types in ([], [b"void"]):
            return b"__global__" if types else b"__global__ void"
        if types == [b"void"] and is_device_code and spellings.KERNEL.search(said):
            return b"__global__"
        if b"<<<" in body:
            return b""
        is_used = name.last_name.lstrip(b"~") in self._words.used_on_device
        is_operator = name.last_name.startswith(b"operator") and not spellings.HARMLESS.search(said)
        on_device = is_device_code or is_used or is_operator or spellings.DEVICE.search(said)
        return _BOTH_SIDES if on_device else b""

    def _of_variable(
        self, macro: Item, rest: list[Item], phrase: Phrase, scope: scopes.Kind
    ) -> Reading:
        """Read a macro in the declaration of a variable, a parameter, a field or a record."""
        name = macro.text
        is_record = any(self._words.role(it) is Role.TAG and it.start < macro.start for it in rest)
        is_layout = is_record or (scope is scopes.Kind.RECORD and not phrase.is_in_parentheses)
        if spellings.ALIGNMENT.search(name) and macro.has_arguments:
            return self._reading(macro, b"__align__", keeps_arguments=True)
        if spellings.ALIGNMENT.search(name) and not is_layout:
            return self._reading(macro, b"__align__(16)")  # so that no access is misaligned
        keywords = spellings.keywords(name)
        if phrase.is_in_parentheses or any(it.is_star and it.start < macro.start for it in rest):
            return self._reading(macro, b" ".join({b"const", b"volatile"}.intersection(keywords)))
        is_defining = phrase.after in (b"{", b":") and not any(it.is_star for it in rest)
        if spellings.HARMLESS.search(name) or spellings.BRACKET.search(name):
            return self._reading(macro, b"")
        if keywords and not (is_record and is_defining):
            return self._reading(macro, b" ".join(keywords))
        if is_layout:
            return self._reading(macro, b"", Doubt.LAYOUT)
        if scope is scopes.Kind.NAMESPACE and spellings.DEVICE.search(name):
            return self._reading(macro, b"__device__")
        if self._may_be_storage(macro, rest, phrase):
            return self._reading(macro, NO_TYPE)
        if scope is scopes.Kind.FUNCTION and macro is phrase.items[0] and phrase.before != b"]":
            return self._reading(macro, b";", Doubt.STATEMENT)
        return self._reading(macro, b"")

    def _may_be_storage(self, macro: Item, rest: list[Item], phrase: Phrase) -> bool:
        """Ex) `MY_LOCAL float tile[256];` may be in shared memory."""
        if macro is not phrase.items[0] or len(rest) < 2 or self._ends_its_line(macro):
            return False
        declaration = self._code[macro.end : scopes.statement_end(self._code, macro.end)]
        is_settled = any(item.text in (*_STORAGE, b"typedef") for item in rest)
        return phrase.after in (b";", b"[", b",") and b"=" not in declaration and not is_settled

    def _is_qualifier(self, macro: Item) -> bool:
        is_alignment = spellings.ALIGNMENT.search(macro.text)
        return bool(is_alignment or (spellings.keywords(macro.text) and not macro.has_arguments))

    def _ends_its_line(self, item: Item) -> bool:
        return _LINE_END.match(self._code, item.end) is not None

    def _reading(
        self, macro: Item, meaning: bytes, doubt: Doubt = Doubt.NONE, keeps_arguments: bool = False
    ) -> Reading:
        end = macro.start + len(macro.text) if keeps_arguments else macro.end
        return Reading(macro.text.decode(), self._file, macro.start, end, meaning, doubt)
