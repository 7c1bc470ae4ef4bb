"""A parsed Python program, and where its nodes and string literals lie in the user's file."""

from __future__ import annotations

import ast
import re
import warnings
from collections import Counter

from cudalint.sources.python.text import Text
from cudalint.sources.source import Position

MUTATORS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "update", "resize"}
)

_OPENING = re.compile(r"""#.*|([A-Za-z]*)('''|\"\"\"|'|")""")
_ESCAPE = re.compile(r"""\\([\\'"abfnrtv\n]|[0-7]{1,3}|x..|u.{4}|U.{8}|N\{[^}]*\})""")


def parse(code: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # CUDA in strings is full of invalid escapes.
        return ast.parse(code)


class Program:
    def __init__(self, code: Text) -> None:
        self._code = code
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", code.value))]
        self.tree = parse(code.value)
        self.called_names: set[str] = set()
        # These may change in a function whose time of running is not known.
        self.volatile_names: set[str] = set()
        stores: Counter[str] = Counter()
        for node in ast.walk(self.tree):
            match node:
                case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                    self.called_names.add(name)
                case ast.Global(names) | ast.Nonlocal(names):
                    self.volatile_names.update(names)
                case ast.Attribute(attr=name, ctx=ast.Store()):
                    stores[name] += 1
                case ast.ClassDef(body=body):
                    fields = [item for item in body if isinstance(item, ast.Assign | ast.AnnAssign)]
                    stores.update(name for item in fields for name in changed_names(item))
        self.volatile_attributes = {name for name, count in stores.items() if count > 1}

    def position(self, node: ast.expr) -> Position:
        return self._code.positions[self._offset(node.lineno, node.col_offset)]

    def end(self, node: ast.expr) -> Position:
        """Where the last character is."""
        return self._code.positions[max(self._end_offset(node) - 1, 0)]

    def literal(self, node: ast.expr, value: str) -> Text:
        """Place a string literal. For an f-string, `value` is all that lies outside its fields."""
        start = self._offset(node.lineno, node.col_offset)
        written = self._code[start : self._end_offset(node)]
        offsets = _character_offsets(written.value)
        if len(offsets) != len(value):
            # Before Python 3.12, nodes inside the fields of an f-string have no true position.
            return Text.at(value, self.position(node))
        return Text(value, tuple(written.positions[offset] for offset in offsets))

    def _end_offset(self, node: ast.expr) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def _offset(self, line: int, byte_column: int) -> int:
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        before = self._code.value[start : start + byte_column].encode()[:byte_column]
        return min(start + len(before.decode(errors="ignore")), len(self._code.value) - 1)


def changed_names(tree: ast.AST) -> set[str]:
    """The variables that a statement may rebind, or whose list or dict it may alter."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), ctx=ast.Store()):
                names.add(name)
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in MUTATORS:
                names.add(name)
    return names


def _character_offsets(written: str) -> list[int]:
    """Where each character of the value of adjacent string literals is written."""
    offsets = []
    at = 0
    while opening := _OPENING.search(written, at):
        at = opening.end()
        if opening[2] is None:
            continue  # A comment between two literals.
        prefix, quote = opening[1].lower(), opening[2]
        while at < len(written) and not written.startswith(quote, at):
            if escape := _ESCAPE.match(written, at):
                if "r" in prefix:
                    offsets += [at, at + 1]
                elif escape[1] != "\n":
                    offsets.append(at)
                at = at + 2 if "r" in prefix else escape.end()
            elif "f" in prefix and written[at : at + 2] in ("{{", "}}"):
                offsets.append(at)
                at += 2
            elif "f" in prefix and written[at] == "{":
                at = _end_of_field(written, at)
            else:
                offsets.append(at)
                at += 1
        at += len(quote)
    return offsets


def _end_of_field(written: str, start: int) -> int:
    depth = 0
    for at in range(start, len(written)):
        depth += (written[at] == "{") - (written[at] == "}")
        if depth == 0:
            return at + 1
    return len(written)
