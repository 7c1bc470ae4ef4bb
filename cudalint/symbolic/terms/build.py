"""Constructors of terms. They fold constants and simplify what is plainly equal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from cudalint.ir.types import BOOL, LONG, IntType
from cudalint.symbolic.terms.arithmetic import convert, exact_result, limits, overflows
from cudalint.symbolic.terms.term import (
    DATA,
    DIVIDED,
    FALSE,
    INPUT,
    MARKS,
    THREAD,
    TRUE,
    WRAPPED,
    ZERO,
    NumberType,
    Term,
    constant,
    leaf,
    node,
    opaque,
)
from cudalint.symbolic.terms.undoing import UNDOING

# Deeper terms become opaque, which bounds the cost of everything done with them.
MAX_DEPTH = 160

COMPARISONS = ("<", "<=", "==", "!=")
_MOST_NESTED_FLAGS = 4


def apply(op: str, type: NumberType, *args: Term) -> Term:
    """Apply an operation of `arithmetic.OPERATIONS`."""
    marks = 0
    for arg in args:
        if arg.value is None:
            term = node(op, type, args)
            return term if term.depth <= MAX_DEPTH else opaque(type, "a very long expression")
        marks |= arg.traits
    exact = exact_result(op, type, [arg.value for arg in args])
    value = None if exact is None else convert(exact, type)
    if exact is None or value is None:
        return opaque(type, "undefined arithmetic")
    if type == BOOL:
        return TRUE if value else FALSE
    if op in ("/", ">>"):
        marks |= DIVIDED
    elif op in ("%", "&"):  # Ex) `(seed * 1664525 + 1) % 16` wraps on purpose.
        marks &= ~WRAPPED
    elif value != exact and overflows(op, type, exact):
        marks |= WRAPPED
    return constant(value, type, marks & MARKS)


def cast(term: Term, type: NumberType) -> Term:
    source = term.type
    if source == type:
        return term
    if type == BOOL:
        return truth(term)
    if term.op in ("cast", "fit") and isinstance(type, IntType) and isinstance(source, IntType):
        inner = term.args[0]
        keeps_value = isinstance(inner.type, IntType) and holds(source, inner.type)
        if keeps_value or (term.op == "fit" and type == inner.type):
            return cast(inner, type)
    return apply("cast", type, term)


def holds(wide: IntType, narrow: IntType) -> bool:
    """Say whether every value of `narrow` is one of `wide`."""
    return limits(wide)[0] <= limits(narrow)[0] and limits(narrow)[1] <= limits(wide)[1]


def binary(op: str, type: NumberType, left: Term, right: Term) -> Term:
    """Apply an arithmetic operator, converting the operands to `type` first."""
    left = cast(left, type)
    right = right if op in ("<<", ">>") else cast(right, type)
    if (left.value is None) != (right.value is None) and isinstance(type, IntType):
        if op in ("+", "*") and left.value is not None:
            left, right = right, left
        if right.value == 0 and op in ("+", "-", "<<", ">>", "|", "^"):
            return left
        if right.value == 0 and op in ("*", "&"):
            return right
        if right.value == 1 and op in ("*", "/") and not right.traits:
            return left
    elif left is right and op == "-" and isinstance(type, IntType):
        return constant(0, type)
    elif op == "/" and type == LONG and left.op == "*" and right.traits == INPUT:
        # Ex) `x.numel() / x.size(-1)`, where the count is made of that size.
        for factor, other in (left.args, left.args[::-1]):
            if factor is without_casts(right):
                return other
    return apply(op, type, left, right)


def add(left: Term, right: Term) -> Term:
    return binary("+", LONG, left, right)


def subtract(left: Term, right: Term) -> Term:
    return binary("-", LONG, left, right)


def multiply(left: Term, right: Term) -> Term:
    return binary("*", LONG, left, right)


def total(terms: Iterable[Term]) -> Term:
    result = ZERO
    for term in terms:
        result = add(result, term)
    return result


def compare(op: str, left: Term, right: Term) -> Term:
    """Compare by value, whatever the two types are."""
    if op in (">", ">="):
        op, left, right = op.replace(">", "<"), right, left
    if isinstance(left.type, IntType):
        if left is right:
            return TRUE if op in ("<=", "==") else FALSE
        # Ex) `if (i < n) i += step;` and then `i < n` again: that holds only after the step.
        if left.op == "select" and op in ("<", "<="):
            test, then, otherwise = left.args
            if otherwise.traits & THREAD and test is compare(op, otherwise, right):
                return all_of([test, compare(op, then, right)])
        if op in ("==", "!="):
            if left.value is not None:
                left, right = right, left
            if right.value is not None and (_is_choice_of_constants(left) or _pads_data(left)):
                test, then, otherwise = left.args
                return select(test, compare(op, then, right), compare(op, otherwise, right))
            if right.value == 0 and left.op == "cast" and left.args[0].type == BOOL:
                return left.args[0] if op == "!=" else negate(left.args[0])
    # Ex) `(i < n ? v[i] : 0.f) > 0.f` holds only where `i < n` does.
    elif right.value is not None and _has_a_filler(left):
        return select(left.args[0], *(compare(op, it, right) for it in left.args[1:]))
    elif left.value is not None and _has_a_filler(right):
        return select(right.args[0], *(compare(op, left, it) for it in right.args[1:]))
    return apply(op, BOOL, left, right)


def _has_a_filler(term: Term) -> bool:
    is_by_position = term.op == "select" and term.args[0].traits & (THREAD | DATA) == THREAD
    return is_by_position and any(it.value is not None for it in term.args[1:])


def _pads_data(term: Term) -> bool:
    """Ex) `i < n ? labels[i] : 0`"""
    return _has_a_filler(term) and bool(term.traits & DATA)


def _is_choice_of_constants(term: Term) -> bool:
    if term.op != "select" or term.depth >= 24:
        return False
    return term.args[1].value is not None or _is_flag(term, _MOST_NESTED_FLAGS)


def _is_flag(term: Term, depth: int) -> bool:
    """Ex) `go = 0; if (a) { if (b) go = x < y; }`"""
    if term.op == "select":
        return depth > 0 and all(_is_flag(it, depth - 1) for it in term.args[1:])
    return term.value is not None or (term.op == "cast" and term.args[0].type == BOOL)


def truth(term: Term) -> Term:
    if term.type == BOOL:
        return term if term.value is None else (TRUE if term.value else FALSE)
    return compare("!=", term, constant(0 if isinstance(term.type, IntType) else 0.0, term.type))


def negate(term: Term) -> Term:
    """Negate a condition, pushing the negation inside `and` and `or`."""
    if term.value is not None:
        return FALSE if term.value else TRUE
    if term.negation is None:
        if term.op in ("and", "or"):
            opposite = _connect("or" if term.op == "and" else "and", map(negate, term.args))
        elif term.op in ("<", "<="):
            opposite = node("<=" if term.op == "<" else "<", BOOL, term.args[::-1])
        elif term.op in ("==", "!="):
            opposite = node("!=" if term.op == "==" else "==", BOOL, term.args)
        else:
            opposite = node("not", BOOL, (term,))
        _note_negation(term, opposite)
        if opposite.value is None:
            _note_negation(opposite, term)
        return opposite
    return term.negation


def _note_negation(term: Term, opposite: Term) -> None:
    if term.serial < UNDOING.first_serial:
        UNDOING.restore_later(term, "negation")
    term.negation = opposite


def all_of(terms: Iterable[Term]) -> Term:
    return _connect("and", terms)


def any_of(terms: Iterable[Term]) -> Term:
    return _connect("or", terms)


def _connect(op: str, terms: Iterable[Term]) -> Term:
    neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    parts: dict[Term, None] = {}
    for term in terms:
        for part in term.args if term.op == op else (term,):
            if part is decisive or part.negation in parts:
                return decisive
            if part is not neutral:
                parts[part] = None
    if len(parts) <= 1:
        return next(iter(parts), neutral)
    joined = node(op, BOOL, tuple(parts))
    return joined if joined.depth <= MAX_DEPTH else opaque(BOOL, "a very long condition")


def select(test: Term, then: Term, otherwise: Term) -> Term:
    if test.value is not None:
        return then if test.value else otherwise
    # One form for `flag ? a : b` and `!flag ? b : a`.
    if test.op == "not" or (test.op == "==" and test.args[1].value == 0):
        return select(negate(test), cast(otherwise, then.type), then)
    if then.op == "select" and then.args[0] is test:
        then = then.args[1]
    if otherwise.op == "select" and otherwise.args[0] is test:
        otherwise = otherwise.args[2]
    type = then.type
    otherwise = cast(otherwise, type)
    if then is otherwise or (then.value is not None and then.value == otherwise.value):
        return then
    if type == BOOL:
        if then.value is not None:
            return any_of([test, otherwise]) if then.value else all_of([negate(test), otherwise])
        if otherwise.value is not None:
            return any_of([negate(test), then]) if otherwise.value else all_of([test, then])
        return any_of([all_of([test, then]), all_of([negate(test), otherwise])])
    if test.op in ("<", "<="):
        lesser, greater = test.args
        for op, first, second in (("min", then, otherwise), ("max", otherwise, then)):
            if _same(lesser, first) and _same(greater, second):
                return apply(op, type, then, otherwise)
            is_converted = lesser.type == greater.type != type and first.op in ("cast", "const")
            if (
                is_converted
                and _same(cast(lesser, type), first)
                and _same(cast(greater, type), second)
            ):
                return cast(apply(op, lesser.type, lesser, greater), type)
    chosen = node("select", type, (test, then, otherwise))
    return chosen if chosen.depth <= MAX_DEPTH else opaque(type, "very many branches")


def _same(compared: Term, chosen: Term) -> bool:
    return compared is chosen or (compared.value is not None and compared.value == chosen.value)


def rebuild(term: Term, args: list[Term]) -> Term:
    """Return the same operation on other arguments."""
    if term.op == "and":
        return all_of(args)
    if term.op == "or":
        return any_of(args)
    if term.op == "select":
        return select(*args)
    if term.op == "not":
        return negate(args[0])
    if term.op in COMPARISONS:
        return compare(term.op, *args)
    if term.op in ("+", "-", "*"):
        return binary(term.op, term.type, *args)
    return apply(term.op, term.type, *args)


def substituter(replacements: Mapping[Term, Term]) -> Callable[[Term], Term]:
    """Return a function that replaces leaves. Data from another address is other data."""
    return partial(_substituted, dict(replacements))


def _substituted(done: dict[Term, Term], term: Term) -> Term:
    result = done.get(term)
    if result is None:
        if not term.args:
            return term
        args = [done.get(arg) or _substituted(done, arg) for arg in term.args]
        if tuple(args) == term.args:
            result = term
        elif term.op == "leaf":
            result = leaf(term.traits, term.type, term.name, tuple(args), term.source)
        else:
            result = rebuild(term, args)
        done[term] = result
    return result


def without_casts(term: Term) -> Term:
    """Look through conversions between integers of 32 bits and more."""
    while term.op == "cast" and is_wide(term.type) and is_wide(term.args[0].type):
        term = term.args[0]
    return term


def is_wide(type: NumberType) -> bool:
    return isinstance(type, IntType) and type.bits >= 32
