"""Whether a call's text shows values of its own, or only hands on what its function was given.

    scale(v, n);  scale(v.data(), 3 * v.size(0));        hand on, if `v` and `n` are parameters
    scale(v, 1000);  scale(v, n / BLOCK);                 a size of its own
    float *v = alloc(n); scale(v, n);                     a buffer of its own

What is only handed on is as free in the caller as in the launcher, so that parsing the caller
could find nothing new.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from cudalint.sources.mentions import Definition, Use, without_angles

_WITHOUT_SIZE = rb"""(?x)
    \b\w+_cast\b | \( \s* (?:const\s+)? [\w:]+ (?:\s+const)? \s* \*+ \s* \)     # a cast
  | (?:\.|->) \s* [A-Za-z_]\w* \s* (?:\(\s*-?\d?\s*\))? | \[ [^][]* \]          # .size(0), [1]
  | \b (?:\w+::)* \w*[sS]tream\w* (?:\(\s*\))? | \b \d+\.\d* (?:e-?\d+)? f?
  | \b (?:nullptr|NULL|true|false|this|const|unsigned|int|long|\w+_t|float|double) \b
"""
# Ex) `4`, `n / 256`, `n * BLOCK` or `dim3(n)`, but not `3 * n` or `rows / parts`
_OWN_SIZE = rb"\A\s*[2-9]\s*\Z|<<|\b(?:[1-9]\d|0x|dim3\b|[A-Z][A-Z0-9_]+\b(?!\s*[(:])|k[A-Z])"
# Ex) `cudaMalloc(&v, bytes)`, `v = at::empty({n})` or `v.resize(n)`
_TARGET = rb"&\s*(\w+)|\b(\w+)\s*(?:=|\.(?:resize|assign|reset)\b)"
# Ex) not `new Tree(depth)`, which is an object and no buffer
_ALLOCATION = rb"""(?x)
    [aA]lloc\w* \s* [(<] | \b(?:new|make_unique)\b [^;(]* \[
  | \b(?:resize|assign) \s* \( | ::(?:empty|zeros|ones|full)\w* \s* \(
"""
# Ex) `float row[256];`, `std::vector<float> row(n);` or `dim3 grid{rows};`
_SIZED = rb"""(?x)
    \w [\s*]+ (?<!return\ ) (\w+) \s* \[ [^][=]* \] \s* [;={\[]
  | (?:\b\w*(?:[vV]ector|[aA]rray|[bB]uffer)\s*<[^;(){}]*>|\b\w*Buffer|\bdim3) \s+ (\w+) \s* [({]
"""
# Ex) `fits(n)` or `sizes.round()`, but not `fill(v, n)`
_SHORT_CALL = rb"(?:\b(\w+)(?:\.|->))?\b(\w+)\s*\(([^(),;]*)\)"
_MAIN = rb"int\s+main\s*\("
_ASSIGNMENT = rb"\b(\w+)(?:\.\w+)*\s*[-+*/]?=(?!=)(.*)"
_DECLARATION = rb"\w(?:\s+|\s*[*&]+\s*|>+\s*[*&]?\s*)(\w+)\s*(?=[=;:(\[{])"


class _Variables:
    """What the text of a function's body says of them."""

    def __init__(self, body: bytes) -> None:
        self.values: dict[bytes, list[bytes]] = {}
        self.local = set(re.findall(_DECLARATION, body))
        self.made_here = set(map(b"".join, re.findall(_SIZED, body)))
        for statement in re.split(rb"[;{}]", body):
            if assignment := re.search(_ASSIGNMENT, statement, re.DOTALL):
                self.values.setdefault(assignment[1], []).append(assignment[2])
            if re.search(_ALLOCATION, statement):
                self.made_here.update(map(b"".join, re.findall(_TARGET, statement)))

    def behind(self, arguments: bytes) -> Iterator[bytes]:
        """Each argument, and each value that the body gives to a variable in one."""
        pending = without_angles(arguments).split(b",")
        seen: set[bytes] = set()
        while pending:
            value = re.sub(_WITHOUT_SIZE, b" ", pending.pop())
            yield value
            for name in _variables_in(value) - seen:
                seen.add(name)
                pending += map(without_angles, self.values.get(name, ()))


def has_own_values(code: bytes, use: Use) -> bool:
    holder = use.holder
    if holder is None or holder.name == "main":
        return holder is not None
    # Ex) `Backend cuda = {open, scale, close};` is no function, and makes no call.
    if not holder.name and use.arguments is None:
        return False
    # Ex) `main` makes the object, whose constructor allocates the members that are handed on.
    if holder.is_method and re.search(_MAIN, code):
        return True
    variables = _variables_of(code, holder)
    # Ex) `time_it(scale, v, 1000)`, but not `m.def("scale", &scale)`
    rest = code[use.offset : code.find(b";", use.offset)].partition(b",")[2]
    values = list(variables.behind(rest if use.arguments is None else use.arguments))
    names = {name for value in values for name in _variables_in(value)}
    has_global = not holder.is_method and names - variables.local - _variables_in(holder.parameters)
    has_size = any(re.search(_OWN_SIZE, value) for value in values)
    return bool(has_size or has_global or names & variables.made_here)


def helpers_behind(code: bytes, use: Use) -> set[str]:
    """Ex) `padded` and `allocate`, for `v = allocate(n); scale(v, padded(n));`"""
    if use.holder is None or use.arguments is None:
        return set()
    values = _variables_of(code, use.holder).behind(use.arguments)
    return {name.decode() for value in values for name in re.findall(rb"\b(\w+)\s*\(", value)}


def checks_behind(code: bytes, use: Use) -> set[str]:
    """Ex) `fits` and `pad`, for `pad(n); if (fits(n)) scale(v, n);`"""
    if use.holder is None or use.arguments is None:
        return set()
    values = _variables_of(code, use.holder).behind(use.arguments)
    given = {name for value in values for name in _variables_in(value)}
    calls = re.findall(_SHORT_CALL, code[use.holder.start : use.offset])
    return {
        name.decode()
        for receiver, name, arguments in calls
        if (named := _variables_in(arguments or receiver)) and named <= given
    }


def hands_on(code: bytes, use: Use) -> bool:
    """Whether the callers of the function that holds a use have a say in it."""
    holder = use.holder
    if holder is None or holder.name in ("", "main"):
        return False
    return holder.is_method or passes_parameters(code, use)


def passes_parameters(code: bytes, use: Use) -> bool:
    """Ex) not `void Layer::run() { scale(v_, n_); }`, whose members another call has set"""
    holder = use.holder
    if holder is None or holder.is_internal or use.arguments is None:
        return True
    values = _variables_of(code, holder).behind(use.arguments)
    parameters = _variables_in(holder.parameters)
    return any(parameters & _variables_in(value) for value in values)


@lru_cache(maxsize=64)
def _variables_of(code: bytes, function: Definition) -> _Variables:
    return _Variables(code[function.start : function.end])


def _variables_in(value: bytes) -> set[bytes]:
    return set(re.findall(rb"\b[A-Za-z_]\w*\b(?!\s*(?:\(|::))", value))
