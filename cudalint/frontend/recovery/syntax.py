"""Whether a file is broken by its own syntax, so that no compiler would take it.

Most of clang's "expected ..." come of a name that it doesn't know, and prove nothing.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from cudalint.frontend.clang.translation import Error, Translation
from cudalint.frontend.project_files import File
from cudalint.frontend.recovery.macros.readings import Reading
from cudalint.frontend.recovery.macros.vocabulary import Vocabulary
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

_UNFINISHED = regex(r"unterminated (?:conditional|/\*)|#(?:endif|else|elif) without #if")
_PUNCTUATION = regex(r"expected (?:';'|'[)\]]'$|expression$)")
_LINE_END = regex(rb"[ \t\r]*[\n}]")
_PAIRS = {b"(": b")", b"[": b"]", b"{": b"}"}
# nvcc lets a comma be missing between PTX's operands, and clang needs `template` more often.
_LENIENT = regex(rb"\b(?:asm|__asm_*)\b|(?:\.|->|::)\s*\w+\s*<[^<]|>\s*::")


def fault(translation: Translation, macros: list[Reading], unknown: Collection[str]) -> str | None:
    """Describe the first fault. `macros` and the `unknown` names are those already repaired."""
    for file in dict.fromkeys(error.file for error in translation.errors if not error.file.is_stub):
        checker = _Checker(translation, file, [it for it in macros if it.file is file], unknown)
        if found := checker.unfinished() or checker.unbalanced() or checker.unpunctuated():
            offset, what = found
            line, _ = file.source.position(offset)
            place = f"line {line}" + (
                "" if file is translation.project.main else f" of {file.path}"
            )
            return f"it has a syntax error ({place}: {what})"
    return None


class _Checker:
    def __init__(
        self, translation: Translation, file: File, macros: list[Reading], unknown: Collection[str]
    ) -> None:
        self._translation, self._file, self._macros = translation, file, macros
        self._errors = [error for error in translation.errors if error.file is file]
        self._unknown = {part.encode() for name in unknown for part in name.split("::")}
        self._words = Vocabulary(translation)
        self._code = translation.active_code(Span(file.source, 0, len(file.text)))

    def unfinished(self) -> tuple[int, str] | None:
        return next(
            ((e.offset, e.message) for e in self._errors if _UNFINISHED.match(e.message)), None
        )

    def unbalanced(self) -> tuple[int, str] | None:
        code = self._code
        if _is_balanced(code) or self._may_hide_brackets():
            return None
        unclosed: list[re.Match[bytes]] = []
        outdented: list[re.Match[bytes]] = []  # closed by a brace that seems meant for an outer one
        for bracket in re.finditer(rb"[()\[\]{}]", code):
            if bracket[0] in _PAIRS:
                unclosed.append(bracket)
            elif not unclosed or (bracket[0] != b"}" and unclosed[-1][0] == b"{"):
                return bracket.start(), f"this `{bracket[0].decode()}` closes nothing"
            elif _PAIRS[unclosed[-1][0]] == bracket[0]:
                opening = unclosed.pop()
                if bracket[0] == b"}" and _is_outdented(code, opening.start(), bracket.start()):
                    outdented.append(opening)
            else:
                break
        later = [it for it in outdented if it.start() > unclosed[-1].start()]
        culprit = later[0] if later and unclosed[-1][0] == b"{" else unclosed[-1]
        return culprit.start(), f"this `{culprit[0].decode()}` is never closed"

    def _may_hide_brackets(self) -> bool:
        """A macro, a header or code that is switched off may hold the other half of a pair."""
        translation, file = self._translation, self._file
        for macro in self._macros:
            following = self._code[macro.end : macro.end + 200].lstrip(b" \t\r")
            if macro.meaning in (b";", b"if($)") or following[:1] in (b"\n", b""):
                return True
        # Ex) `MY_BEGIN_TEST(name); ... }`
        for statement in re.finditer(rb"(?:\A|[;{}])\s*(\w+)", self._code):
            if statement[1].isupper() and self._words.is_suspect(statement[1]):
                return True
        pieces = [
            span.file.text[span.start : span.end]
            for span in translation.skipped.get(file.source, ())
        ]
        pieces += [it.code[start:end] for it, start, end in self._words.definitions.values()]
        pieces += [
            translation.active_code(Span(other.source, 0, len(other.text)))
            for other in translation.files
            if other is not file
        ]
        return not all(_is_balanced(scanning.mask(piece)) for piece in pieces)

    def unpunctuated(self) -> tuple[int, str] | None:
        """After any error but a missing name, clang may have lost its place."""
        errors = self._translation.errors
        first = next((it for it in errors if not _only_names_a_missing_thing(it)), None)
        if first and first.file is self._file and _PUNCTUATION.match(first.message):
            is_excused = self._has_excuse(first, follows_missing_names=first is not errors[0])
            return None if is_excused else (first.offset, first.message)
        return None

    def _has_excuse(self, error: Error, *, follows_missing_names: bool) -> bool:
        code, translation = self._code, self._translation
        start = scopes.statement_start(code, max(error.offset - 1, 0))
        end = scopes.statement_end(code, error.offset)
        words = scanning.words(code[start:end])
        is_line_end = _LINE_END.match(code, error.offset) is not None
        lacks_names = follows_missing_names or bool(self._unknown)
        may_mislead = lacks_names or translation.project.source.origins or self._macros
        if may_mislead and not (error.message.startswith("expected ';'") and is_line_end):
            return True
        others = (it for it in self._errors if not _PUNCTUATION.match(it.message))
        return (
            any(start <= it.offset <= error.offset for it in others)
            or any(start <= macro.start <= end for macro in self._macros)
            or not words.isdisjoint(self._unknown)
            or any(self._words.is_suspect(word) or self._is_doubtful_macro(word) for word in words)
            or (not is_line_end and not words.isdisjoint(self._words.definitions))
            or _LENIENT.search(code, start, end) is not None
            or b"#" in self._file.code[start : error.offset].lstrip()
            or (lacks_names and b"<" in code[start:end].replace(b"<<<", b""))
        )

    def _is_doubtful_macro(self, word: bytes) -> bool:
        """Ex) A stub's macro may need a `;` that the real one brings itself."""
        is_stubbed = word in self._translation.macros and word not in self._words.definitions
        return is_stubbed and not word.startswith(b"__") and word.isupper()


def _only_names_a_missing_thing(error: Error) -> bool:
    return error.message.startswith(("use of undeclared", "unknown type name", "no member named"))


def _is_outdented(code: bytes, opening: int, closing: int) -> bool:
    """Compare the indentation of a `}` with that of the line on which its statement starts."""
    heading = code[scopes.statement_start(code, opening) : opening]
    lines = (
        code[code.rfind(b"\n", 0, at) + 1 : at + 1]
        for at in (opening - len(heading.lstrip()), closing)
    )
    first, last = (len(line) - len(line.lstrip()) for line in lines)
    return last < first


def _is_balanced(code: bytes) -> bool:
    return all(code.count(opener) == code.count(closer) for opener, closer in _PAIRS.items())
