"""Checking values for `Settings`, the same way wherever they come from."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cudalint.engine import registry
from cudalint.engine.errors import unknown
from cudalint.engine.settings.keys import FAILING_LEVELS, LARGEST_INPUT, LINT_FORMATS
from cudalint.findings import Severity
from cudalint.gpu.catalogue import Gpu, custom_gpu
from cudalint.gpu.sizes import parse_size
from cudalint.sources.patterns import Patterns

_STANDARDS = ("c++03", "c++11", "c++14", "c++17", "c++20", "c++23")
_LARGEST_FACTOR = 1000
_NAME = r"[A-Za-z_]\w*"


def validate(key: str, value: object, folder: str) -> Any:
    """Convert the value of one key. Its paths are relative to `folder`.

    Raises ValueError or UsageError, with a message that leaves naming the key to the caller.
    """
    if key in _WITH_FOLDER:
        return _WITH_FOLDER[key](value, folder)
    return _PLAIN[key](value)


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"expected a string that is not empty, not {value!r}")
    return value


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _names(value: object) -> tuple[str, ...]:
    names = (name.strip() for text in _texts(value) for name in text.split(","))
    return tuple(filter(None, names))


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a table, not {value!r}")
    return {_text(key): item for key, item in value.items()}


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _choice(value: object, choices: Sequence[str]) -> str:
    if (text := _text(value)) not in choices:
        raise ValueError(f"{unknown('value', text, choices)} ({', '.join(choices)})")
    return text


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 2**63:
        raise ValueError(f"expected a number that is not negative, not {value!r}")
    return value


def _seconds(value: object) -> float:
    if _number(value) == 0:
        raise ValueError("expected a number above zero")
    return float(_number(value))


def _percent(value: object) -> float:
    text = str(value).removesuffix("%")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) or float(text) > 100:
        raise ValueError(f"expected a percentage from 0 to 100, not {value!r}")
    return float(text)


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"expected a whole number above zero, not {value!r}")
    return value


def _factor(value: object) -> int:
    if _count(value) > _LARGEST_FACTOR:
        raise ValueError(f"expected a factor of at most {_LARGEST_FACTOR}, not {value!r}")
    return _count(value)


def _size(value: object) -> int:
    if (size_bytes := parse_size(str(value))) == 0:
        raise ValueError("expected a size above zero")
    return size_bytes


def _rules(value: object) -> tuple[str, ...]:
    registry.expand(_names(value))
    return _names(value)


def _matching(pattern: str, what: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {what}, not {text!r}")
    return texts


def _severities(value: object) -> dict[str, Severity]:
    levels = [str(severity) for severity in Severity]
    # Families come first, so that a rule's own entry wins.
    entries = sorted(_table(value).items(), key=lambda entry: entry[0] in registry.families())
    return {
        rule: Severity[_choice(level, levels).upper()]
        for name, level in entries
        for rule in registry.expand([name])
    }


def _thresholds(value: object) -> dict[str, dict[str, float]]:
    thresholds: dict[str, dict[str, float]] = {}
    for rule, table in _table(value).items():
        known = {name.replace("_", "-"): name for name in registry.load_rule(rule).thresholds}
        for spelling, number in _table(table).items():
            if not known:
                raise ValueError(f"{rule} has no thresholds")
            if (name := known.get(spelling.replace("_", "-"))) is None:
                raise ValueError(f"{rule}: {unknown('threshold', spelling, known)}")
            amount = parse_size(number) if isinstance(number, str) else _number(number)
            thresholds.setdefault(rule, {})[name] = amount
    return thresholds


def _input_ranges(value: object) -> dict[str, tuple[int, int]]:
    ranges = {}
    for name, ends in _table(value).items():
        match ends:
            case [int(low), int(high)] if -LARGEST_INPUT <= low <= high <= LARGEST_INPUT:
                ranges[name] = (low, high)
            case _:
                raise ValueError(f"{name}: expected [lowest, highest], not {ends!r}")
    return ranges


def _custom_gpus(value: object) -> tuple[Gpu, ...]:
    return tuple(custom_gpu(name, _table(table)) for name, table in _table(value).items())


def _path(value: object, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(_text(value))))


def _paths(value: object, folder: str) -> tuple[str, ...]:
    return tuple(_path(text, folder) for text in _texts(value))


def _per_file_ignores(value: object, folder: str) -> tuple[tuple[Patterns, frozenset[str]], ...]:
    return tuple(
        (Patterns(folder, (glob,)), frozenset(registry.expand(_names(rules))))
        for glob, rules in _table(value).items()
    )


_PLAIN: dict[str, Callable[[object], object]] = {
    "gpu": _names,
    "custom-gpus": _custom_gpus,
    "available-memory": _size,
    "select": _rules,
    "extend-select": _rules,
    "ignore": _rules,
    "strict": _switch,
    "warn-limits": _switch,
    "severity": _severities,
    "thresholds": _thresholds,
    "define": lambda value: _matching(
        rf"{_NAME}(\([\w ,.]*\))?(=[^\r\n]*)?", "NAME or NAME=value", _texts(value)
    ),
    "std": lambda value: _choice(_text(value).replace("gnu++", "c++"), _STANDARDS),
    "assert-macros": lambda value: _matching(_NAME, "a macro's name", _names(value)),
    "input-ranges": _input_ranges,
    "budget": _factor,
    "time-limit": _seconds,
    "memory-limit": _size,
    "format": lambda value: _choice(value, LINT_FORMATS),
    "fail-on": lambda value: _choice(value, FAILING_LEVELS),
    "require-checked": _percent,
    "verbose": _switch,
    "jobs": _count,
    "no-cache": _switch,
}
_WITH_FOLDER: dict[str, Callable[[object, str], object]] = {
    "per-file-ignores": _per_file_ignores,
    "exclude": lambda value, folder: (Patterns(folder, _texts(value)),),
    "baseline": _path,
    "include": _paths,
    "build-dir": _path,
    "ptxas-log": _paths,
}
KEYS = (*_PLAIN, *_WITH_FOLDER)
