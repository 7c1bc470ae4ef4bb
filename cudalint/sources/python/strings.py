"""Python's ways of building a string. A part that is not known becomes a hole."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count

from cudalint.sources.python.text import HOLE, Text, concatenate
from cudalint.sources.python.values import Call, Unknown, Value
from cudalint.sources.source import Position

_PERCENT_FIELD = r"%(?:\(([^)]*)\))?([-#0 +]*\d{0,3}(?:\.\d{0,3})?)[hlL]?([diouxXeEfFgGcrsa%])"
_FORMAT_FIELD = r"\{\{|\}\}|\{([^{}!:]*)(![rsa])?(?::([^{}]*))?\}"
_TEMPLATE_FIELD = r"\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}"


def as_text(value: Value, position: Position, specification: str = "") -> Text:
    shown = _formatted(value, specification)
    return shown if isinstance(shown, Text) else Text.at(shown, position)


def percent(template: Text, operand: Value) -> Text:
    positional = iter(operand if type(operand) is tuple else (operand,))
    named = operand if isinstance(operand, Mapping) else {}

    def fill(field: re.Match[str]) -> Text | str:
        key, flags, conversion = field.groups()
        if conversion == "%":
            return "%"
        value = next(positional, None) if key is None else named.get(key)
        if isinstance(value, Text) and conversion == "s":
            return value
        try:
            return f"%{flags}{conversion}" % value if isinstance(value, int | float) else HOLE
        except (TypeError, ValueError, OverflowError):
            return HOLE

    return template.substitute(_PERCENT_FIELD, fill)


def substitute(template: Text, call: Call, is_safe: bool) -> Text:
    """string.Template's `substitute` and `safe_substitute`."""
    mapping = call.get(0, "", {})
    named = {**(mapping if isinstance(mapping, Mapping) else {}), **call.keywords}

    def fill(field: re.Match[str]) -> Text | str:
        name = field[1] or field[2]
        if name is None:
            return "$"
        if is_safe and name not in named and isinstance(mapping, Mapping):
            return template[field.start() : field.end()]
        return _formatted(named.get(name), "")

    return template.substitute(_TEMPLATE_FIELD, fill)


def call_method(text: Text, name: str, call: Call) -> Value:
    match name, call.arguments:
        case "format", _:
            return _format(text, call.arguments, call.keywords)
        case "format_map", (dict(named),):
            return _format(text, (), named)
        case "replace", (Text(old), new) if old:
            return text.substitute(re.escape(old), lambda _: _formatted(new, ""))
        case "join", (items,) if type(items) is tuple:
            return join(text, items, call.position)
        case "split", ():
            return tuple(
                text[word.start() : word.end()] for word in re.finditer(r"\S+", text.value)
            )
        case (("strip" | "lstrip" | "rstrip"), ()):
            start = 0 if name == "rstrip" else len(text.value) - len(text.value.lstrip())
            return text[start : None if name == "lstrip" else len(text.value.rstrip())]
    return Unknown()


def join(separator: Text, items: tuple[Value, ...], position: Position) -> Text:
    pieces = [piece for item in items for piece in (separator, as_text(item, position))]
    return concatenate(pieces[1:])


def _format(template: Text, positional: tuple[Value, ...], named: Mapping[str, Value]) -> Text:
    automatic = count()
    fields = {**{str(index): value for index, value in enumerate(positional)}, **named}

    def fill(field: re.Match[str]) -> Text | str:
        name, conversion, specification = field.groups()
        if name is None:
            return field[0][0]
        value = fields.get(name or str(next(automatic)))
        is_quoted = isinstance(value, Text) and conversion in ("!r", "!a")
        return HOLE if is_quoted else _formatted(value, specification or "")

    return template.substitute(_FORMAT_FIELD, fill)


def _formatted(value: Value, specification: str) -> Text | str:
    if isinstance(value, Text):
        return value  # A specification could only pad it.
    if not isinstance(value, int | float) or re.search(r"\d{4}", specification):
        return HOLE
    try:
        return format(value, specification)
    except (ValueError, OverflowError):
        return HOLE
