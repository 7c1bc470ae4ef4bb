"""Names for values and buffers, as the user would write them.

A value is named by the way to it, which may lead through the fields of a stub:

    batch->shape.__items[1]   is shown as   batch->shape[1]
    rows.__count                            rows.size()
"""

from __future__ import annotations

import re

# By the stub's field: what stands in its place. Any other is left out.
_ACCESSORS = {
    "__count": "size()",
    "__is_set": "has_value()",
    "__ticks": "count()",
    "__value": "value()",
}
_INDEXED_ACCESSORS = {"__sizes": "size", "__strides": "stride"}
_STUB_FIELD = r"(\.|->)(__[a-z_]+)\b(?:\[(\d+)\])?"


def without_stub_fields(path: str) -> str:
    if "__" not in path:
        return path
    path = re.sub(r"([\w.]+)->__items\b", r"(*\1)", path)
    path = re.sub(r"(\.|->)__(\d)\b", r"\1get<\2>()", path)
    return re.sub(_STUB_FIELD, _accessor, path)


def _accessor(match: re.Match[str]) -> str:
    link, field, index = match.groups()
    if index and field in _INDEXED_ACCESSORS:
        return f"{link}{_INDEXED_ACCESSORS[field]}({index})"
    shown = link + _ACCESSORS[field] if field in _ACCESSORS else ""
    return f"{shown}[{index}]" if index else shown


def quoted_in(phrase: str) -> str | None:
    """Ex) `n`, for "`n`, which changes in a loop"."""
    return phrase.partition("`")[2].partition("`")[0] or None


def is_phrase(name: str) -> bool:
    """An unknown value is named by a phrase that says why, such as "the result of `find`"."""
    return re.match(r"`|[a-z]+ [a-z`]", name) is not None


def as_code(name: str) -> str:
    """Return what to call a buffer whose name may be a phrase.

    Ex) "`heap`, which changes in a loop" gives "heap", and "an element of `rows`" "rows[...]".
    """
    quoted = re.search(r"`([^`]+)`", name)
    if quoted is None:
        return name
    if name.startswith("an element of"):
        return f"{quoted[1]}[...]"
    return f"{quoted[1]}(...)" if name.startswith(("the result of", "what ")) else quoted[1]


def may_be_a_wrapper(function: str) -> bool:
    """Ex) `cudaFuncSetCacheConfig(kernel, ...)` takes a kernel, and doesn't launch it."""
    return bool(function) and not re.match(r"(?:cuda|hip)(?:Func|Occupancy)", function)
