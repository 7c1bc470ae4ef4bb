"""C's arithmetic on concrete numbers. None stands for a result that C leaves undefined."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from cudalint.ir.types import IntType
from cudalint.symbolic.terms.term import Number, NumberType

# Wide enough that nothing wraps in it.
EXACT = IntType(512, True)


@cache
def limits(type: IntType) -> tuple[int, int]:
    if type.signed:
        return -(1 << type.bits - 1), (1 << type.bits - 1) - 1
    return 0, (1 << type.bits) - 1


def convert(value: Number, type: NumberType) -> Number | None:
    """Convert as a cast does: integers wrap, and floats round to their precision."""
    if not isinstance(type, IntType):
        try:
            rounded = float(value)
            if type.size_bytes == 4:
                rounded = struct.unpack("f", struct.pack("f", rounded))[0]
        except OverflowError:
            return None
        return rounded if math.isfinite(rounded) and type.size_bytes >= 4 else None
    if type.bits == 1:
        return int(value != 0)
    low, high = limits(type)
    if isinstance(value, float):
        return int(value) if low - 1 < value < high + 1 else None
    return value if low <= value <= high else (value - low) % (high - low + 1) + low


def divide(a: Any, b: Any) -> Any:
    """Divide, with integers rounding toward zero."""
    if isinstance(a, float):
        return a / b
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _round(value: float) -> float:
    return math.copysign(math.floor(abs(value) + 0.5), value)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": lambda a, b: a - divide(a, b) * b,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "not": operator.not_,
    "min": min,
    "max": max,
    "cast": lambda value: value,
    "fit": lambda value: value,
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "round": _round,
    "trunc": math.trunc,
    "sqrt": math.sqrt,
    "log": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "exp2": lambda value: 2.0**value,
    "pow": math.pow,
    "clz": lambda value: 32 - (value & 0xFFFFFFFF).bit_length(),
}


def exact_result(op: str, type: NumberType, args: Sequence[Any]) -> Number | None:
    """Return the result before it is fitted to its type."""
    if op in ("<<", ">>") and not (isinstance(type, IntType) and 0 <= args[1] < type.bits):
        return None
    try:
        result: Number = OPERATIONS[op](*args)
    except (ArithmeticError, ValueError, TypeError):
        return None
    return result


def compute(op: str, type: NumberType, args: Sequence[Number]) -> Number | None:
    result = exact_result(op, type, args)
    # "fit" is a conversion known not to wrap: that of a loop's variable while the loop runs.
    return result if result is None or op == "fit" else convert(result, type)


def overflows(op: str, type: NumberType, exact: Number) -> bool:
    """Say whether a result loses high bits. A small negative number made unsigned does not."""
    if not isinstance(type, IntType) or type.bits == 1 or isinstance(exact, float):
        return False
    # Ex) a `size_t` plus an `int` of -2
    if op not in ("+", "-", "*", "<<", "cast") or (op == "+" and type.bits == 64):
        return False
    return exact > limits(type)[1] or exact < -(1 << type.bits - 1)
