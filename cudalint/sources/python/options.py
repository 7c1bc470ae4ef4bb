"""Compiler options, and what becomes of the text's conditionals when some are not known.

    #ifndef ROWS
    #define ROWS 64
    #endif

An option that is built at run time may be `-DROWS=256`, so the default is taken out, and `ROWS`
is as unknown as any name that nothing declares. Statements under such a test become a branch on
an unknown condition.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from cudalint.sources.python.text import CUDA_COMMENT, HOLE, Text, concatenate
from cudalint.sources.python.values import Value

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)((?:[^\n\\]|\\.)*)", re.MULTILINE | re.DOTALL)
_BRANCHING = r"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)(?:[^\n\\]|\\\n?)*"
_MAY_NAME_A_MACRO = re.compile(rf"\s*(?:-[DU]\s*\w*|--(?:un)?define-macro[ =]\w*|-*){HOLE}")
_DEFINED = re.compile(r"(?:-[DU]\s*|--(?:un)?define-macro[ =])(\w+)")
_GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+\1[ \t]*\n")
# Names with a leading underscore, and versions, are the compiler's to define.
_TESTED = re.compile(r"\b(?!defined\b|CUDA\w*_VERSION\b)[A-Za-z]\w*")
_CONSTANT = re.compile(r"#\s*define\s+\w+(?![\w(])")


def applied(text: Text, options: Value) -> tuple[Text, tuple[str, ...]]:
    """Return the text as far as the options settle it, and those options that are known."""
    words = options if type(options) is tuple else () if options is None else (options,)
    known = tuple(
        word.value
        for word in words
        if isinstance(word, Text) and not _MAY_NAME_A_MACRO.match(word.value)
    )
    if len(known) == len(words):
        return text, known
    code = CUDA_COMMENT.sub(lambda comment: re.sub(r".", " ", comment[0]), text.value)
    pieces, done = [], 0
    for start, end in sorted(_open_conditionals(code, set(_DEFINED.findall(" ".join(known))))):
        if start < done:
            continue
        if _is_in_function(code, start) and _holds_statements(code[start:end]):
            pieces += [text[done:start], text[start:end].substitute(_BRANCHING, _as_branch)]
            done = end
        elif (replacement := _stand_in(code[start:end])) is not None:
            pieces += [text[done:start], Text.at(replacement, text.positions[start])]
            done = end
    return concatenate([*pieces, text[done:]]), known


def _open_conditionals(code: str, settled: set[str]) -> Iterator[tuple[int, int]]:
    """Yield the extent of each `#if` ... `#endif` that tests a macro which an option may set."""
    running: list[tuple[int, bool]] = []
    for directive in _DIRECTIVE.finditer(code):
        kind, rest = directive.groups()
        is_open = not settled.issuperset(_TESTED.findall(rest))
        if kind.startswith("if"):
            is_guard = bool(_GUARD.match(code, directive.start()))
            running.append((directive.start(), is_open and not is_guard))
        elif kind.startswith("elif") and running:
            running[-1] = running[-1][0], running[-1][1] or is_open
        elif kind == "endif" and running:
            start, was_open = running.pop()
            if was_open:
                yield start, directive.end()
        elif kind == "define" and not any(was_open for _, was_open in running):
            settled.update(re.findall(r"\w+", rest)[:1])


def _is_in_function(code: str, offset: int) -> bool:
    after_parameters: list[bool] = []
    for brace in re.finditer(r"(\)\s*(?:const\s*)?)?\{|\}", code[:offset]):
        if brace[0] == "}":
            del after_parameters[-1:]
        else:
            after_parameters.append(bool(brace[1]))
    return any(after_parameters)


def _holds_statements(conditional: str) -> bool:
    branches = [it.strip() for it in re.split(_BRANCHING, conditional)[::2]]
    are_whole = all(_is_balanced(it) and it[-1:] in ("", ";", "}") for it in branches)
    return are_whole and any(branches) and not _CONSTANT.search(conditional)


def _as_branch(directive: re.Match[str]) -> str:
    test = f"if ({HOLE}) {{"
    return {"if": test, "elif": f"}} else {test}", "else": "} else {", "endif": "}"}[directive[1]]


def _is_balanced(code: str) -> bool:
    return code.count("{") == code.count("}") and code.count("(") == code.count(")")


def _stand_in(conditional: str) -> str | None:
    """Return what takes the place of a conditional, or None if it has to stay."""
    code = _DIRECTIVE.sub("", conditional)
    if not code.strip():
        # Ex) `#ifndef MAX` around `#define MAX(a, b)` is a fallback, and not a setting.
        return "" if _CONSTANT.search(conditional) else None
    return HOLE if _is_balanced(code) and "__global__" not in code else None
