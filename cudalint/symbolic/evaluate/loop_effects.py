"""What one round of a loop changes, and how."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.program import Variable
from cudalint.ir.types import LONG, ArrayType, IntType, RecordType, layout_bytes
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate import members
from cudalint.symbolic.evaluate.machine import Machine, Memory
from cudalint.symbolic.evaluate.memory import is_tracked
from cudalint.symbolic.evaluate.unwritten import is_lost
from cudalint.symbolic.evaluate.values import (
    Cells,
    Contents,
    Pointer,
    Region,
    Space,
    Value,
    as_cells,
    type_of,
)
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.arithmetic import convert
from cudalint.symbolic.terms.conditions import conjuncts
from cudalint.symbolic.terms.linear import slope
from cudalint.symbolic.terms.term import (
    ONE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
)

_MAX_CELLS_OF_A_RECORD = 32


class Cell(NamedTuple):
    """A scalar inside a record, or with no offset, a whole region."""

    region: Region
    offset: int | None = None

    @property
    def name(self) -> str:
        region, offset = self
        return region.name if offset is None else members.name_at(region, offset)

    def get(self, memory: Memory, like: Value | None = None) -> Value | None:
        held = memory.get(self.region, self.region.initial)
        if self.offset is None or not isinstance(held, Contents):
            return held
        written = as_cells(held).cells.get(self.offset)
        return written[1] if written else like and held.scalar(self.offset, type_of(like))

    def put(self, memory: Memory, value: Value) -> None:
        held = memory.get(self.region, self.region.initial)
        if self.offset is None or not isinstance(held, Contents):
            memory[self.region] = value
        else:
            old, size = as_cells(held), type_of(value).size_bytes or 8
            memory[self.region] = Cells({**old.cells, self.offset: (size, value)}, old.under)


def assigned_cells(m: Machine, loop: st.Loop) -> dict[Cell, Value | None]:
    """Return the variables that a loop plainly assigns. It saves rounds of finding them out."""
    if loop not in m.shared:
        targets = [_root(node.target) for node in walk(loop) if isinstance(node, ex.Assign)]
        m.shared[loop] = list(dict.fromkeys(filter(None, targets)))
    cells: dict[Cell, Value | None] = {}
    for variable in m.shared[loop]:
        place = m.frame.bindings.get(variable)
        region = place.region if isinstance(place, Pointer) else None
        if region and region.variable is variable and region in m.memory and is_tracked(m, region):
            cells[Cell(region)] = None
    return cells


def _root(target: ex.Expr) -> Variable | None:
    while isinstance(target, ex.Index) and isinstance(bare(target.base).type, ArrayType):
        target = bare(target.base)
    return target.variable if isinstance(target, ex.Var) else None


def changed_cells(before: Memory, after: Memory, serial: int) -> Iterator[tuple[Cell, Value]]:
    """Yield the cells that differ, with their new values, leaving out what was made since."""
    for region, new in after.items():
        old = before.get(region, region.initial)
        # Ex) `*slots[k] = 0` goes through another unknown pointer in each rehearsal.
        is_new = region.serial > serial and (region.is_made_here or is_lost(region))
        if old is new or old == new or is_new:
            continue
        changes = None
        if isinstance(old, Contents) and isinstance(new, Contents):
            changes = _changed_members(region, old, new)
        if changes is None or len(changes) > _MAX_CELLS_OF_A_RECORD:
            yield Cell(region), new
        else:
            yield from ((Cell(region, offset), value) for offset, value in changes.items())


def _changed_members(region: Region, old: Contents, new: Contents) -> dict[int, Value] | None:
    was, type = as_cells(old), region.type
    if isinstance(new, Cells) and new.under is was.under and not isinstance(type, ArrayType):
        return {at: cell[1] for at, cell in new.cells.items() if was.cells.get(at) != cell}
    is_an_object = isinstance(type, RecordType) and region.space is not Space.LOCAL
    found = members.written_since(old, new) if is_an_object else None
    if found is None or found[1] or any(it.stop > layout_bytes(type) for it in found[0]):
        return None
    scalars = islice(members.scalars_in(type, found[0]), _MAX_CELLS_OF_A_RECORD + 1)
    return {offset: new.scalar(offset, own) for offset, own in scalars}


def increment(new: Term, old: Term) -> Term | None:
    """Return what was added to `old` to give `new`, or None if `new` came about otherwise."""
    if new is old:
        return ZERO
    if new.op in ("cast", "fit") and (build.is_wide(new.type) or new.type == old.type):
        return increment(new.args[0], old) if isinstance(new.args[0].type, IntType) else None
    if new.op not in ("+", "-"):
        return None
    left, right = new.args
    if new.op == "+" and old in leaves(right):
        left, right = right, left
    inner = None if old in leaves(right) else increment(left, old)
    if inner is None or not isinstance(new.type, IntType):
        return inner and right
    if right.integer is not None:
        # `i += -1` counts down even if `i` is unsigned.
        right = constant(convert(right.integer, IntType(new.type.bits, True)) or 0)
    return build.binary(new.op, LONG, inner, right)


def is_invariant(term: Term, serial: int) -> bool:
    return not term.traits & UNKNOWABLE or all(
        each.serial < serial for each in leaves(term) if each.traits & UNKNOWABLE
    )


def ordered(test: Term, counter: Term) -> Term:
    """Turn `i != n` into `i < n` where `i` counts up to `n`, and likewise downward."""
    parts = []
    for part in map(_in_whole_numbers, conjuncts(test)):
        growth = _growth(part, counter) if part.op == "!=" else None
        if growth is not None and growth.value:
            part = build.compare("<" if growth.value > 0 else ">", *part.args)
        parts.append(_down_to_zero(part, counter))
    return build.all_of(parts)


def _down_to_zero(test: Term, counter: Term) -> Term:
    """Ex) `for (unsigned i = n - 1; i < n; --i)` ends where `i` would go below 0."""
    index = build.without_casts(test.args[0]) if test.op in ("<", "<=") else None
    if index is None or index.op != "fit" or counter in leaves(test.args[1]):
        return test
    step = slope(index, counter)
    if not isinstance(index.type, IntType) or index.type.signed or not step:
        return test
    if (step.integer or 0) >= 0:
        return test
    at_first = build.substituter({counter: ZERO})(test)
    return build.all_of([at_first, build.compare("<=", ZERO, index.args[0])])


def _in_whole_numbers(test: Term) -> Term:
    """Ex) `tile < ceilf(width / 32.f)` compares two floats that are whole."""
    if test.op != "<" or test.args[0].op != "cast" or isinstance(test.args[0].type, IntType):
        return test
    (count,), bound = test.args[0].args, test.args[1]
    if not isinstance(count.type, IntType) or bound.op not in ("ceil", "floor"):
        return test
    return build.compare("<", count, build.cast(bound, LONG))


def rounds_allowed(test: Term, counter: Term) -> tuple[Term | None, bool]:
    """Return the most rounds that a loop's test allows, and whether that is their exact number."""
    at_first = build.substituter({counter: ZERO})
    counts = []
    for part in conjuncts(test):
        growth = _growth(part, counter) if part.op in ("<", "<=") else None
        if growth is None or (growth.value is not None and growth.value <= 0):
            continue
        left, right = (build.cast(at_first(side), LONG) for side in part.args)
        room = build.add(build.subtract(right, left), ONE if part.op == "<=" else ZERO)
        count = build.binary("/", LONG, build.add(room, build.subtract(growth, ONE)), growth)
        counts.append(build.apply("max", LONG, count, ZERO))
    if not counts:
        return None, False
    least = counts[0]
    for count in counts[1:]:
        least = build.apply("min", LONG, least, count)
    return least, len(counts) == len(conjuncts(test))


def _growth(comparison: Term, counter: Term) -> Term | None:
    """Return how much the left side gains on the right in each round."""
    if not all(isinstance(side.type, IntType) for side in comparison.args):
        return None
    left, right = (slope(side, counter) for side in comparison.args)
    return None if left is None or right is None else build.subtract(left, right)


def rounds_to_a_multiple(test: Term, counter: Term) -> Term | None:
    """Ex) `while (n % 256 != 0) ++n;`"""
    rest = build.without_casts(test.args[0]) if test.op == "!=" else None
    if rest is None or rest.op != "%" or test.args[1].value != 0:
        return None
    dividend, unit = rest.args
    if slope(dividend, counter) is not ONE or counter in leaves(unit) or test.traits & UNKNOWABLE:
        return None
    first = build.substituter({counter: ZERO})(rest)
    return build.binary("%", LONG, build.subtract(unit, first), unit)
