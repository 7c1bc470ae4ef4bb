"""Symbolic numbers. Equal terms are one object, so `is` compares them.

Nothing may iterate over a set of terms: its order would differ from run to run.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from operator import attrgetter
from typing import Any, final

from cudalint.ir.types import BOOL, LONG, SIZE, UNSIGNED, FloatType, IntType
from cudalint.symbolic.terms.undoing import UNDOING

Number = int | float
NumberType = IntType | FloatType

# What a term depends on. The address of a data leaf and the sources of an opaque one don't count.
INPUT = 1  # chosen by a witness
TARGET = 2  # a property of the GPU
THREAD = 4
BLOCK = 8
COUNTER = 16  # the round of a loop in a kernel
ROUND = 32  # the round of a loop on the host
DATA = 64  # loaded from device memory
OPAQUE = 128
# How a term came about. Constants keep these marks when they are folded.
SIZEOF = 256
DIVIDED = 512
WRAPPED = 1024

PER_THREAD = THREAD | BLOCK | COUNTER
CHOSEN = INPUT | ROUND
UNKNOWABLE = DATA | OPAQUE
MARKS = SIZEOF | DIVIDED | WRAPPED


@final
class Term:
    """An operation on `args`, a constant with a `value`, or a leaf.

    A leaf's `args` are what it is known to vary with, and its `source` is what it stands for.
    `mask` has a bit for each leaf in the term, so terms whose masks don't meet are independent.
    """

    __slots__ = (
        "args",
        "depth",
        "integer",
        "known_divisions",
        "known_leaves",
        "known_products",
        "mask",
        "name",
        "negation",
        "op",
        "serial",
        "source",
        "traits",
        "type",
        "value",
    )

    def __init__(self, op: str, type: NumberType, args: tuple[Term, ...], traits: int) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.traits = traits
        self.serial = next(_serials)
        self.depth = 0
        self.mask = 0
        self.value: Number | None = None
        self.integer: int | None = None  # the value, if it is a whole number
        self.name = ""
        self.source: Any = None
        self.negation: Term | None = None
        self.known_divisions: tuple[Term, ...] | None = None
        self.known_leaves: tuple[Term, ...] | None = None
        self.known_products: Mapping[tuple[Term, ...], int] | None = None

    def __repr__(self) -> str:
        if self.op == "const":
            return str(self.value)
        if self.op == "leaf":
            return self.name
        return f"{self.op}({', '.join(map(repr, self.args))})"


_SHARED_BITS = 113
BY_AGE = attrgetter("serial")

_serials = count()
_leaf_numbers = count()
_interned: dict[Hashable, Term] = {}


def next_serial() -> int:
    """Return a number above the serial of every term made so far."""
    return next(_serials)


def constant(value: Number, type: NumberType = LONG, marks: int = 0) -> Term:
    key = (value, type, marks)
    term = _interned.get(key)
    if term is None:
        term = _interned[key] = Term("const", type, (), marks)
        term.value = value
        term.integer = value if isinstance(value, int) else None
    return term


def node(op: str, type: NumberType, args: tuple[Term, ...]) -> Term:
    """Return the operation as it stands. `build` has the constructors that simplify."""
    key = (op, type, args)
    term = _interned.get(key)
    if term is None:
        traits = depth = mask = 0
        for arg in args:
            traits |= arg.traits
            mask |= arg.mask
            if arg.depth > depth:
                depth = arg.depth
        term = _interned[key] = Term(op, type, args, traits)
        term.depth, term.mask = depth + 1, mask
    return term


def leaf(
    trait: int, type: NumberType, name: str, args: tuple[Term, ...] = (), source: object = None
) -> Term:
    """Return a new leaf, unlike any other."""
    term = Term("leaf", type, args, trait)
    term.name = name
    term.source = source
    # The six indices of a thread keep their bits; later leaves share the others in turn.
    number = next(_leaf_numbers)
    term.mask = 1 << (number if number < 6 else 6 + number % _SHARED_BITS)
    for arg in args if trait == TARGET else ():
        term.mask |= arg.mask
    return term


def opaque(type: NumberType, why: str, sources: tuple[Term, ...] = ()) -> Term:
    return leaf(OPAQUE, type, why, sources)


def leaves(term: Term) -> tuple[Term, ...]:
    """Return the leaves of a term, without looking into any of them."""
    found = term.known_leaves
    if found is None:
        if term.op == "leaf":
            return (term,)
        parts = [leaves(arg) for arg in term.args if arg.value is None]
        # Most terms have one part that varies, and share its tuple.
        found = parts[0] if len(parts) == 1 else tuple(dict.fromkeys(chain(*parts)))
        term.known_leaves = found
    return found


def leaves_with(traits: int, terms: Iterable[Term]) -> list[Term]:
    """Return the leaves that have one of the traits, oldest first."""
    found = {
        each
        for term in terms
        if term.traits & traits
        for each in leaves(term)
        if each.traits & traits
    }
    return sorted(found, key=BY_AGE)


def subterms(terms: Iterable[Term], into_leaves: bool = False) -> list[Term]:
    """Return every distinct part of the terms, in a stable order."""
    found: dict[Term, None] = {}
    pending = list(terms)
    while pending:
        term = pending.pop()
        if term not in found:
            found[term] = None
            if term.depth or into_leaves:
                pending += term.args
    return list(found)


def divisions(terms: Iterable[Term]) -> set[Term]:
    """Return the quotients and remainders in the terms."""
    found: set[Term] = set()
    for term in terms:
        if term.known_divisions is None:
            own = [term] if term.op in ("/", "%") else []
            term.known_divisions = (*own, *divisions(term.args)) if term.op != "leaf" else ()
        found.update(term.known_divisions)
    return found


def varies_with(term: Term, variable: Term) -> bool:
    """Say whether the variable occurs in the term, or in an address that it was loaded from."""
    return variable in subterms([term], into_leaves=True)


TRUE = constant(1, BOOL)
FALSE = constant(0, BOOL)
ZERO = constant(0)
ONE = constant(1)
NULL_ADDRESS = constant(0, SIZE)
THREAD_INDEX = tuple(leaf(THREAD, UNSIGNED, f"threadIdx.{axis}") for axis in "xyz")
BLOCK_INDEX = tuple(leaf(BLOCK, UNSIGNED, f"blockIdx.{axis}") for axis in "xyz")

_permanent = dict(_interned)


@contextmanager
def separate_terms() -> Iterator[None]:
    """Make terms that share nothing with the file's, and leave no trace among them."""
    global _interned, _leaf_numbers
    outer = _interned, _leaf_numbers
    _interned, _leaf_numbers = dict(_permanent), count()
    try:
        yield
    finally:
        _interned, _leaf_numbers = outer


@contextmanager
def passing_terms() -> Iterator[None]:
    """Make terms from those that there are, and then leave all as it was.

    The order in which terms were made decides on the order of factors, and so on a search's effort.
    """
    global _leaf_numbers
    kept, number, UNDOING.first_serial = len(_interned), next(_leaf_numbers), next_serial()
    _leaf_numbers = count(number)
    try:
        yield
    finally:
        UNDOING.undo()
        _leaf_numbers = count(number)
        while len(_interned) > kept:
            _interned.popitem()


def forget_terms() -> None:
    """Drop the terms of a finished file, so that they affect neither memory nor the next file."""
    global _leaf_numbers
    _leaf_numbers = count(6)
    _interned.clear()
    _interned.update(_permanent)
