"""What libclang shows only in a declaration's printed form: unroll counts, PTX and alignment."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.ir.statements import UNROLL_FULLY
from cudalint.regexes import regex

_PRAGMA = regex(r"#pragma (nounroll|unroll|clang loop)(.*)")
_ASM = regex(r'\basm (?:volatile |inline |goto )*\("((?:[^"\\]|\\.)*)"')
_ALIGNMENT = regex(r"\b(?:aligned|alignas|_Alignas) ?\((.*?)\)(?:\)\)|[ ;]|$)")
_PRODUCT = regex(r"\w+(?:[*/]\w+)*")


def _product(text: str, value_of: Callable[[str], int | None]) -> int | None:
    """Evaluate numbers and named constants joined by `*` and `/`."""
    text = text.strip("( )").replace(" ", "")
    if not _PRODUCT.fullmatch(text):
        return None
    result = 1
    for operator, factor in re.findall(r"([*/]?)(\w+)", text):
        digits = factor.rstrip("uUlL")
        value = int(digits) if digits.isdigit() else value_of(factor)
        if not value:
            return None
        result = result // value if operator == "/" else result * value
    return result


def alignment_bytes(variable: Cursor) -> int | None:
    written = _ALIGNMENT.search(variable.printed(with_body=False))
    return _product(written[1], lambda _: None) if written else None


class PrintedBody:
    """Pairs the statements of a function with what is printed for them, by their order."""

    def __init__(self, function: Cursor) -> None:
        self._text = function.printed(with_body=True)
        self._nodes = function.descendants()

    @cached_property
    def _pragmas(self) -> dict[int, tuple[str, str]]:
        loops = [n.stmt for n in self._nodes if n.kind == kinds.UNEXPOSED_STMT and hinted_loop(n)]
        pragmas = _PRAGMA.findall(self._text)
        return dict(zip(loops, pragmas, strict=True)) if len(loops) == len(pragmas) else {}

    @cached_property
    def _templates(self) -> dict[int, str]:
        statements = [node.stmt for node in self._nodes if node.kind == kinds.ASM]
        texts = _ASM.findall(self._text)
        return dict(zip(statements, texts, strict=True)) if len(texts) == len(statements) else {}

    def unroll(self, hinted: Cursor) -> int | None:
        pragma, argument = self._pragmas.get(hinted.stmt, ("unroll", ""))
        if pragma == "clang loop":
            return None  # nvcc ignores it
        if pragma == "nounroll" or "(disable)" in argument:
            return 1
        return _product(argument, self._constant) or UNROLL_FULLY

    def _constant(self, name: str) -> int | None:
        for node in self._nodes if name != "enable" else ():
            if node.kind in (kinds.NAME, kinds.VARIABLE) and node.name() == name:
                is_const = queries.is_const(queries.type_of(node))
                value = node.evaluate() if is_const else None
                return value if isinstance(value, int) else None
        return None

    def asm_text(self, statement: Cursor) -> str | None:
        text = self._templates.get(statement.stmt)
        return text and text.replace("\\n", "\n").replace("\\t", "\t")


def hinted_loop(statement: Cursor) -> Cursor | None:
    """Return the loop that a statement with attributes wraps."""
    children = statement.children()
    return children[-1] if children and children[-1].kind in kinds.LOOPS else None
