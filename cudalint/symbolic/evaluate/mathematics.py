"""The library functions that are computed, because sizes are worked out with them."""

from __future__ import annotations

import math
from collections.abc import Callable

from cudalint.ir.types import LONG, FloatType, IntType, Type
from cudalint.symbolic.evaluate.values import Value, number_type
from cudalint.symbolic.terms.arithmetic import convert
from cudalint.symbolic.terms.build import apply, binary, cast
from cudalint.symbolic.terms.term import Number, NumberType, Term, constant

_OF_FLOATS = ("ceil", "floor", "round", "trunc", "sqrt", "log", "log2", "log10", "exp2", "pow")
_OPERATIONS = {
    **{name + suffix: name for name in _OF_FLOATS for suffix in ("", "f")},
    **dict.fromkeys(("min", "fmin", "fminf", "umin", "llmin", "ullmin"), "min"),
    **dict.fromkeys(("max", "fmax", "fmaxf", "umax", "llmax", "ullmax"), "max"),
    **dict.fromkeys(("abs", "labs", "llabs", "fabs", "fabsf"), "abs"),
    **dict.fromkeys(("__mul24", "__umul24"), "*"),
    **dict.fromkeys(("__clz", "__builtin_clz"), "clz"),
}
_OF_TWO = ("min", "max", "pow", "*")
_ROUNDING_TO_INTEGERS = ("lround", "lroundf", "llround", "llroundf")
# Of anything but constants, these give an input or nothing that is known.
_OF_CONSTANTS: dict[str, Callable[..., Number]] = {
    **dict.fromkeys(("rint", "rintf", "lrint", "lrintf", "nearbyint", "nearbyintf"), round),
    **dict.fromkeys(("fmod", "fmodf"), math.fmod),
    **dict.fromkeys(("exp", "expf"), math.exp),
    **dict.fromkeys(("__popc", "__builtin_popcount", "__builtin_popcountll"), int.bit_count),
    **dict.fromkeys(("__ffs", "__builtin_ffs"), lambda bits: (bits & -bits).bit_length()),
    **dict.fromkeys(("__builtin_ctz", "__builtin_ctzll"), lambda it: (it & -it).bit_length() - 1),
}


def computed(name: str, args: list[Value], result: Type) -> Term | None:
    """Return the result of a well-known function of numbers, or None if this isn't one."""
    op = _OPERATIONS.get(name)
    numbers = [arg for arg in args if isinstance(arg, Term)]
    if len(numbers) == len(args) and isinstance(result, IntType | FloatType):
        if name in _ROUNDING_TO_INTEGERS and len(numbers) == 1:
            return cast(apply("round", numbers[0].type, numbers[0]), result)
        if name in ("fmod", "fmodf") and (rest := _whole_remainder(numbers)):
            return cast(rest, result)
        if name in _OF_CONSTANTS:
            return _folded(_OF_CONSTANTS[name], numbers, result)
    if op is None or not len(args) == len(numbers) == (2 if op in _OF_TWO else 1):
        return None
    if not isinstance(result, FloatType if op in _OF_FLOATS else IntType | FloatType):
        return None
    type = number_type(result)
    if op == "*":
        return binary(op, type, *numbers)
    return apply(op, type, *(cast(number, type) for number in numbers))


def _whole_remainder(numbers: list[Term]) -> Term | None:
    """Ex) `fmod(n, 128.0)` is `n % 128`."""
    real, unit = numbers[0], numbers[-1].value
    whole = real.args[0] if real.op == "cast" else real
    if isinstance(whole.type, IntType) and unit and 1 <= unit < 2**31 and unit == int(unit):
        return binary("%", LONG, whole, constant(int(unit)))
    return None


def _folded(function: Callable[..., Number], numbers: list[Term], type: NumberType) -> Term | None:
    try:
        value = convert(function(*(it.value for it in numbers)), type)
    except (ArithmeticError, TypeError, ValueError):  # as for an argument that is no constant
        return None
    return None if value is None else constant(value, type)
