"""What a run shows of its tensors too late, so that it is worth running again.

    int n = x.numel();
    TORCH_CHECK(x.size(-1) % 256 == 0);
    fill<<<n / 256, 256>>>(...);

In the first run `n` and `x.size(-1)` are separate inputs. The launch depends on both, so in the
second `n` is `x.size(-1)` times a further input, and the solver sees that it divides by 256.
"""

from __future__ import annotations

from cudalint.symbolic.evaluate.events import LaunchEvent, Trace
from cudalint.symbolic.evaluate.tensors.scalar_types import equals_of, fixed_by
from cudalint.symbolic.evaluate.tensors.shapes import Lesson, Shape
from cudalint.symbolic.evaluate.tensors.table import Table
from cudalint.symbolic.terms.build import COMPARISONS, without_casts
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import INPUT, Term, leaves_with

_MAX_RANK = 8
_SMALL_SIZE = 32


def learn(table: Table, trace: Trace) -> dict[str, Lesson]:
    """Return the lessons that the run was given, and its own."""
    launches = [each for each in trace.events if isinstance(each, LaunchEvent)]
    paths = list(dict.fromkeys(each.at.path for each in launches))
    sizes = [it for each in launches for it in (*each.grid, *each.block, each.shared_bytes)]
    deciding = _deciding(sizes, tuple(dict.fromkeys(test for path in paths for test in path)))
    # Two tensors with one spelling could not be told apart in the next run.
    shapes = {name: found[0] for name, found in table.open_shapes.items() if len(found) == 1}
    lessons = dict(table.lessons)
    for name, shape in shapes.items() if launches else ():
        old = lessons.get(name, Lesson())
        new = Lesson(
            old.rank or _rank(shape, paths),
            tuple(dict.fromkeys(old.factors + _factors(shape, deciding))),
            old.shaped_like,
            old.element_bytes or _element_bytes(table, table.open_types.get(name), paths),
        )
        if new != old:
            lessons[name] = new
    _merge_equal_shapes(table, shapes, paths, lessons)
    return lessons


def _deciding(sizes: list[Term], tests: Path) -> set[Term]:
    """Return the inputs that size a launch, or of which a test says something that matters."""
    telling = [test for test in tests if not _is_loose(test)]
    return {it for own in leaves_with(INPUT, sizes + telling) for it in equals_of(tests, own)}


def _is_loose(test: Term) -> bool:
    """Ex) `x.size(0) > 0` or `x.size(0) == y.size(0)`, which leave the count as free as it was."""
    sides = [without_casts(side) for side in test.args]
    if test.op not in COMPARISONS or any(side.op not in ("leaf", "const") for side in sides):
        return False
    is_at_least = test.op in ("<", "<=") and (sides[0].integer or 0) > _SMALL_SIZE
    return not is_at_least and (test.op != "==" or sides[1].value is None)


def _rank(shape: Shape, paths: list[Path]) -> int | None:
    """A rank matters if it says what the count is, or which axis is the last."""
    are_from_front = all(axis.integer is not None and axis.integer >= 0 for axis in shape.sizes)
    if shape.rank.value is not None or not shape.sizes or (are_from_front and not shape.count):
        return None
    ranks = {fixed_by(path, shape.rank) for path in paths}
    rank = ranks.pop() if len(ranks) == 1 else None
    return rank if rank and rank <= _MAX_RANK else None


def _factors(shape: Shape, deciding: set[Term]) -> tuple[int, ...]:
    if not shape.is_counted or shape.rank.value is not None:
        return ()
    axes = (axis.integer for axis, size in shape.sizes.items() if size in deciding)
    return tuple(axis for axis in axes if axis is not None)


def _element_bytes(table: Table, type: Term | None, paths: list[Path]) -> int | None:
    """Ex) `n * x.element_size()` shared bytes, worked out before a dispatch on the type of `x`."""
    if type is None or type not in table.type_bytes:
        return None
    checked = {table.known_bytes(path, type) for path in paths}
    # A launch with no check on its path is of whatever type the code takes the tensor to have.
    sizes = (checked - {None}) | table.used_as[type] if type in table.used_as else checked
    return sizes.pop() if len(sizes) == 1 else None


def _merge_equal_shapes(
    table: Table, shapes: dict[str, Shape], paths: list[Path], lessons: dict[str, Lesson]
) -> None:
    """Ex) `TORCH_CHECK(x.sizes() == y.sizes())` makes the two shapes one."""
    names = {shape: name for name, shape in shapes.items()}

    def first_of(name: str) -> str:
        while like := lessons.setdefault(name, Lesson()).shaped_like:
            name = like
        return name

    for pair, are_equal in table.comparisons.items():
        if paths and all(are_equal in path for path in paths) and {*pair} <= names.keys():
            one, other = (first_of(names[shape]) for shape in pair)
            if one != other:
                lessons[other] = lessons[other]._replace(shaped_like=one)
    for name, own in list(lessons.items()):
        first = lessons[first_of(name)]
        factors = tuple(dict.fromkeys(first.factors + own.factors))
        lessons[first_of(name)] = first._replace(rank=first.rank or own.rank, factors=factors)
