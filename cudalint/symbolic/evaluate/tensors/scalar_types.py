"""Which element types the checks on a path leave a tensor.

    TORCH_CHECK(x.scalar_type() == at::kHalf || x.scalar_type() == at::kBFloat16);

Each type is put in the place of `x.scalar_type()`. All but these two make the check false.
"""

from __future__ import annotations

from cudalint.ir.types import LONG
from cudalint.symbolic.terms.build import negate, substituter, without_casts
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.term import FALSE, Term, constant, leaves

# The values of c10::ScalarType in `stubs/torch_types.h`, by the bytes of an element.
_TYPES = {
    1: (0, 1, 11, 12, 13, 16, 17, 23, 24, 25, 26, 44, 45),
    2: (2, 5, 15, 27),
    4: (3, 6, 8, 14, 28),
    8: (4, 7, 9, 29),
    16: (10,),
}
ELEMENT_BYTES = {type: size_bytes for size_bytes, types in _TYPES.items() for type in types}
FLOAT = 6


def allowed(path: Path, type: Term, size_bytes: Term | None) -> list[int]:
    """`size_bytes` is what stands for the size of this type, if anything does."""
    type = without_casts(type)
    if type.integer is not None:
        return [type.integer]
    same = equals_of(path, type)
    involved = {*(it for each in same for it in leaves(each)), size_bytes}
    tests = [test for test in path if not involved.isdisjoint(leaves(test))]

    def is_allowed(candidate: int) -> bool:
        values = {each: constant(candidate, each.type) for each in same}
        if size_bytes and size_bytes.value is None:
            values[size_bytes] = constant(ELEMENT_BYTES[candidate], LONG)
        # Ex) `if (is_packed) TORCH_CHECK(...)`, and later `if (is_packed)` again
        left = (it for test in map(substituter(values), tests) for it in conjuncts(test))
        return not any(it is FALSE or negate(it) in path for it in left)

    candidates = _TYPES[size_bytes.integer] if size_bytes and size_bytes.integer else ELEMENT_BYTES
    return [each for each in candidates if not tests or is_allowed(each)]


def equals_of(path: Path, term: Term) -> list[Term]:
    """Return a term, and the others that are not constant and that the path makes equal to it."""
    pairs = [[*map(without_casts, test.args)] for test in path if test.op == "=="]
    found = [term]
    for known in found:
        found += [
            side for pair in pairs if known in pair for side in pair
            if side.value is None and side not in found
        ]  # fmt: skip
    return found


def fixed_by(path: Path, term: Term) -> int | None:
    """Return the value of a term that is constant, or that the path has compared with one."""
    if term.value is not None:
        return term.integer
    same = equals_of(path, without_casts(term))
    sides = (test.args for test in path if test.op == "==" and test.args[1].value is not None)
    return next((value.integer for side, value in sides if without_casts(side) in same), None)
