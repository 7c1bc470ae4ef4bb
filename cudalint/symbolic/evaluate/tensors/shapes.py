"""What the rank, the sizes and the number of elements of one tensor have to do with each other.

    auto y = torch::empty({n, 4});     a listed shape: `y.numel()` is `n * 4`
    void run(torch::Tensor x)          an open shape: each size is an input once it is asked for

The count of an open shape is an input too, unless a lesson names sizes that are factors of it.
"""

from __future__ import annotations

from collections.abc import Sequence

from cudalint.ir.types import LONG, IntType, Type
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.values import Fresh, Pointer, Region, Space, Value
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.term import INPUT, ONE, UNKNOWABLE, Term, constant, leaf

SIZE_BYTES = 8
_RANKS_OF_IMAGES = (4, 5)  # which may be laid out with their channels last


class Lesson(NamedTuple):
    """What an earlier run of the same code found out about a tensor from outside."""

    rank: int | None = None
    factors: tuple[int, ...] = ()  # the axes whose sizes its count is made of
    shaped_like: str | None = None
    element_bytes: int | None = None


class Shape:
    """`name` is what the code called the tensor last. Inputs are named after it."""

    def __init__(self, name: str, rank: int | None = None, factors: Sequence[int] = ()) -> None:
        self.name = name
        self.rank = leaf(INPUT, LONG, f"{name}.dim()") if rank is None else constant(rank)
        self.sizes: dict[Term, Term] = {}  # by axis
        self.method = "size"
        self.factors = factors
        self.is_counted = False  # the code itself has asked for the count
        self.count: Term | None = None
        self.viewed: tuple[Path, Term] | None = None  # where a view has shown what the count is
        self.sizes_list = SizeList(self)
        self.list = Pointer(Region(f"{name}.sizes()", Space.CONSTANT, initial=self.sizes_list))

    @classmethod
    def listed(cls, name: str, sizes: Sequence[Term]) -> Shape:
        shape = cls(name, len(sizes))
        shape.sizes = {constant(axis): size for axis, size in enumerate(sizes)}
        return shape

    def with_size(self, name: str, axis: Term, size: Term) -> Shape:
        """A size that is not known, as of a list of any length joined up, is a new input."""
        axis = self.axis(axis)
        if axis.integer is None or size.traits & UNKNOWABLE:
            return Shape(name)
        shape, is_from_the_end = Shape(name, factors=(axis.integer,)), axis.integer < 0
        self.all_sizes()
        # Ex) with the rank unknown, axis -1 may be axis 0.
        kept = (it for it in self.sizes if it.integer is not None)
        others = {it: self.sizes[it] for it in kept if ((it.integer or 0) < 0) == is_from_the_end}
        shape.rank, shape.sizes = self.rank, others | {axis: size}
        return shape

    def axis(self, axis: Term) -> Term:
        """Return one spelling for an axis. Ex) `x.dim() - 1` and `-1`, or `1` if the rank is 2."""
        from_end = build.without_casts(axis)
        if from_end.op == "-" and build.without_casts(from_end.args[0]) is self.rank:
            back = from_end.args[1].integer
            axis = axis if back is None else constant(-back)
        if axis.integer is None:
            return build.without_casts(axis)
        return constant(axis.integer + (self.rank.integer or 0) * (axis.integer < 0))

    def size(self, axis: Term) -> Term:
        axis = self.axis(axis)
        if axis not in self.sizes:
            shown = "..." if axis.integer is None else axis.integer
            self.sizes[axis] = leaf(INPUT, LONG, f"{self.name}.{self.method}({shown})")
            if axis.integer is not None:
                self.sizes_list.add_factor(self.sizes[axis])
        return self.sizes[axis]

    def all_sizes(self) -> list[Term] | None:
        rank = self.rank.integer
        return None if rank is None else [self.size(constant(axis)) for axis in range(rank)]

    def elements(self, path: Path = ()) -> Term:
        if self.viewed and all(test in path for test in self.viewed[0]):
            return self.viewed[1]
        if self.count is None:
            sizes = self.all_sizes()
            if sizes is None:
                sizes = [self.size(constant(axis)) for axis in self.factors]
                rest = "".join(f" / {size.name}" for size in sizes)
                sizes.insert(0, leaf(INPUT, LONG, f"{self.name}.numel(){rest}"))
            self.count = product_of(sizes)
            self.sizes_list.add_factor(self.count)
        return self.count

    def strides(self, is_dense: bool) -> Shape:
        """Return the strides, as another list with a number for each axis."""
        is_row_by_row = is_dense and self.rank.value not in _RANKS_OF_IMAGES
        sizes = self.all_sizes() if is_row_by_row else None
        if sizes is not None:
            after = [product_of(sizes[axis + 1 :]) for axis in range(len(sizes))]
            return Shape.listed(self.name, after)
        strides = Shape(self.name)
        strides.rank, strides.method = self.rank, "stride"
        return strides


class SizeList(Fresh):
    """What `sizes()` points at."""

    __slots__ = ("shape",)

    def __init__(self, shape: Shape) -> None:
        super().__init__(INPUT, f"{shape.name}.sizes()", LONG, is_pointed_at=True)
        self.shape = shape

    def add_factor(self, term: Term) -> None:
        """A loop's product over the list is taken to be a multiple of these."""
        self.made[term.serial, LONG] = term

    def scalar(self, offset: int, type: Type) -> Value:
        if not isinstance(type, IntType):
            return super().scalar(offset, type)
        return build.cast(self.shape.size(constant(offset // SIZE_BYTES)), type)


def exact_quotient(count: Term, divisor: Term) -> tuple[Term, Term]:
    """Cancel the factors that two products share. Ex) `(a * b * c, b * 4)` gives `(a * c, 4)`."""
    above, below = _factors(count), []
    for factor in _factors(divisor):
        if factor in above:
            above.remove(factor)
        else:
            below.append(factor)
    return product_of(above), product_of(below)


def _factors(term: Term) -> list[Term]:
    term = build.without_casts(term)
    if term.op == "*":
        return [factor for arg in term.args for factor in _factors(arg)]
    return [] if term is ONE else [term]
