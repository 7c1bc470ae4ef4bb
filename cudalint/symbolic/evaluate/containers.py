"""What the standard containers and algorithms give on the host, where their stubs have no body.

    void run(const std::map<std::string, int> &options) {
      std::map<std::string, int> presets{{"small", 1024}};
      options.at("rows");
      presets.at("small");

The first is an input, as the caller has filled `options`. The second is opaque: the program has
filled `presets`, in a way that is not followed.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from cudalint.ir.program import Function
from cudalint.ir.types import BOOL, SIZE
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Fresh, Pointer, Value, as_number
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import INPUT, Term, constant, leaves_with, opaque

# What these declare draws on its first argument alone.
_STUBS = ("std_containers.h", "std_algorithm.h")
_CHECKS = ("all_of", "any_of", "none_of", "find_if", "count_if", "__cudalint::search")
_LOOKUPS = ("find", "count", "__cudalint::search")
_ESCAPE = regex(r"\\(?:[0-7]{1,3}|.)")


def draws_on_its_first(function: Function) -> bool:
    return function.is_stub and os.path.basename(function.span.file.path) in _STUBS


def looks_up(function: Function) -> bool:
    """Ex) `allowed.count(n)` is a test of `n`, and no size of its own."""
    return draws_on_its_first(function) and function.name in _LOOKUPS


def note_check(m: Machine, function: Function, first: Value) -> None:
    """Ex) after `assert(std::all_of(sizes.begin(), sizes.end(), is_even))`, no size is free."""
    if function.name in _CHECKS and isinstance(first, Pointer):
        held = m.memory.get(first.region, first.region.initial)
        if isinstance(held, Fresh):
            m.checked_arrays.add(held)


def checks_of_elements(m: Machine, sizes: Sequence[Term]) -> Path:
    """Ex) a loop that has checked each element of `shape` may refuse some values of `shape[0]`."""
    arrays = m.checked_arrays
    elements = {it for array in arrays for it in array.made.values() if isinstance(it, Term)}
    checked = tuple(it for it in leaves_with(INPUT, sizes) if it in elements) if elements else ()
    if not checked:
        return ()
    test = m.results.setdefault(("checked", checked), opaque(BOOL, "a check of each", checked))
    return (as_number(test),)


def length_of_literal(m: Machine, text: Value) -> Term | None:
    """Return what `strlen` gives. A literal's region has its spelling for a name."""
    if not isinstance(text, Pointer) or m.shared.get(("text", text.region.name)) != text:
        return None
    return constant(len(_ESCAPE.sub("?", text.region.name.partition("\\000")[0])), SIZE)
