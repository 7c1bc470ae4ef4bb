"""Starting a run from the members and globals that the function which allocates them leaves.

    Solver::Solver(int n) : count(n), blocks(n / 256) { cudaMalloc(&v, n * sizeof(float)); }
    void Solver::step() { scale<<<blocks, 256>>>(v, count); }

To `step` by itself, `count` and `blocks` are two inputs, and `v` has no size. After the constructor
they are tied. What `v` holds stays unknown, as other functions may have run in between.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from itertools import chain, islice

from cudalint.ir.types import Field, IntType, PointerType, RecordType, Type
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Allocation
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import (
    Choice,
    Contents,
    Fresh,
    Pointer,
    Region,
    Space,
    Value,
)
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, decided_by
from cudalint.symbolic.terms.term import INPUT, MARKS, TARGET, ZERO, Term, leaves, opaque, subterms

LOOSE = "a member that may have changed since its buffers were allocated"
_MAX_FIELDS = 256


class Member(NamedTuple):
    """A scalar in an object of some type, with the fields that hold it, the innermost last."""

    owner: RecordType
    offset: int
    way: tuple[Field, ...]

    @property
    def field(self) -> Field:
        return self.way[-1]

    @property
    def is_further_axis(self) -> bool:
        """Ex) `grid.y`, which `dim3(blocks)` sets to 1"""
        is_of_dim3 = any(getattr(it.type, "name", "") == "dim3" for it in self.way[-2:-1])
        return is_of_dim3 and self.field.offset_bytes > 0


Slot = Member | Region  # a region is a global


def identity_of(type: Type) -> Hashable:
    """Each translation unit has an object of its own for one record."""
    if not isinstance(type, RecordType):
        return type
    return type.name, tuple((it.name, it.offset_bytes) for it in type.fields)


def _is_among(slot: Slot, changed: Container[object]) -> bool:
    return any(it in changed for it in (slot.way if isinstance(slot, Member) else [slot.variable]))


class SetUp(NamedTuple):
    """What one run leaves for later ones, and the conditions under which it does.

    The `loose` numbers may have changed since, so the buffers need not fit them any more.
    """

    buffers: dict[Slot, Pointer]
    numbers: dict[Slot, Term]
    loose: list[Slot]
    path: Path

    def loosened(self, changed: Container[object]) -> SetUp:
        """Ex) `threads = 256` does not last if `tune()` sets it. A parameter may be anything."""
        computed = (slot for slot, it in self.numbers.items() if not _is_given(it))
        changing = (it for it in computed if _is_among(it, changed))
        return self._replace(loose=[*self.loose, *changing])

    def start(self, m: Machine, objects: list[Value]) -> None:
        """Fill in the globals, and the members of those objects whose type is there just once."""
        contents = [it for it in map(_outside_object, objects) if it]
        types = [identity_of(it.type) for it in contents]
        own = {type: it for type, it in zip(types, contents, strict=True) if types.count(type) == 1}

        def unset(slot: Slot) -> Value | None:
            if isinstance(slot, Region):
                return slot.initial
            whole = own.get(identity_of(slot.owner))
            return whole and whole.scalar(slot.offset, slot.field.type)

        # A witness names a size by the member that holds it.
        names: dict[Term, Term] = {}
        for slot, number in self.numbers.items():
            if _is_given(number) and isinstance(held := unset(slot), Term):
                given = build.without_casts(number)
                names.setdefault(given, build.cast(held, given.type))
        renamed = build.substituter(names)
        values: dict[Slot, Value] = {slot: renamed(it) for slot, it in self.numbers.items()}
        values |= {it: opaque(self.numbers[it].type, LOOSE) for it in self.loose}
        regions: dict[Region, Region] = {}
        for slot, (allocated, offset) in self.buffers.items():
            if isinstance(outside := unset(slot), Pointer):
                region = regions.setdefault(allocated, _like(outside.region, allocated, renamed))
                values[slot] = Pointer(region, renamed(offset))
        for slot, value in values.items():
            if isinstance(slot, Region):
                m.memory[slot] = value
            elif whole := own.get(identity_of(slot.owner)):
                whole.set(slot.offset, slot.field.type, value)
        m.path = conjuncts(build.all_of(map(renamed, self.path)))


def _like(outside: Region, allocated: Region, renamed: Callable[[Term], Term]) -> Region:
    region = Region(outside.name, allocated.space, outside.type, outside.initial)
    region.size, region.span = allocated.size and renamed(allocated.size), allocated.span
    region.is_present, region.is_set_up = outside.is_present, True
    return region


def _is_given(number: Term) -> bool:
    return build.without_casts(number).op == "leaf" and number.traits == INPUT


def _outside_object(value: Value) -> Fresh | None:
    held = value.region.initial if isinstance(value, Pointer) else value
    if isinstance(held, Fresh) and held.trait == INPUT and isinstance(held.type, RecordType):
        return held
    return None


def left_by(m: Machine, result: Value, result_type: Type) -> SetUp | None:
    """Return what a finished run has set up, if that includes memory for the GPU."""
    made = [it.at for it in m.trace.events if isinstance(it, Allocation) and not it.at.loops]
    if not made or m.trace.gap or m.trace.is_of_main or not m.alive:
        return None
    # Ex) `if (clear(v) != 0) return -1;` between two allocations is passed, unlike `if (has_bias)`.
    passed = (it for it in made[-1].path if all(each in m.answers for each in leaves(it)))
    left = SetUp({}, {}, [], tuple(dict.fromkeys((*made[0].path, *passed, *m.path))))
    for slot, either in _slots(m, _taken(left.path, result), result_type):
        value = _taken(left.path, either)
        if isinstance(value, Pointer) and _is_known_buffer(value):
            left.buffers[slot] = value
        elif isinstance(value, Term) and isinstance(_type_of(slot), IntType):
            left.numbers[slot] = value
            # Ex) `count = 0` and `is_managed = false` are there to be changed.
            is_lasting = isinstance(slot, Member) and slot.is_further_axis
            is_a_start = value.value in (-1, 0, 1) and not is_lasting
            if is_a_start or not _is_known(value) or _may_be_unset(m, value):
                left.loose.append(slot)
    return left if left.buffers else None


def sizes_left(m: Machine) -> Iterator[tuple[str, Term]]:
    """Yield the sizes that a run has stored in objects from outside, by the names of those inputs.

    Ex) `width`, and `impl->width` after `impl = new Impl; impl->width = padded;`
    """
    for region, held in [*m.memory.items()]:
        if outside := _outside_object(Pointer(region)):
            yield from _sizes_in(m, outside, held, is_nested=False)


def _sizes_in(
    m: Machine, outside: Fresh, held: Value | None, is_nested: bool
) -> Iterator[tuple[str, Term]]:
    type = outside.type
    if not isinstance(type, RecordType) or not isinstance(held, Contents) or held is outside:
        return
    for member in islice(_members(type, type, 0), _MAX_FIELDS):
        old, new = (it.read(member.offset, member.field.type) for it in (outside, held))
        if isinstance(new, Term) and new is not old and new.traits & INPUT:
            yield outside.name_at(member.offset), new
        elif isinstance(new, Pointer) and not is_nested and (inner := _outside_object(old)):
            yield from _sizes_in(m, inner, m.memory.get(new.region), is_nested=True)


def _type_of(slot: Slot) -> Type:
    return slot.field.type if isinstance(slot, Member) else slot.type


def _may_be_unset(m: Machine, number: Term) -> bool:
    """Ex) `if (has_bias) bias_rows = rows;` leaves the old value on one side."""
    arms = {
        build.without_casts(arm)
        for it in subterms([number])
        if it.op == "select"
        for arm in it.args[1:]
    }
    members = (it.initial.made.values() for it in m.memory if isinstance(it.initial, Fresh))
    return not arms.isdisjoint([*m.trace.globals, *chain(*members)]) if arms else False


def _is_known(number: Term) -> bool:
    return not number.traits & ~(INPUT | TARGET | MARKS)


def _is_known_buffer(pointer: Pointer) -> bool:
    region = pointer.region
    is_for_the_gpu = region.is_made_here and region.space in (Space.DEVICE, Space.MANAGED)
    size = region.size or ZERO
    return is_for_the_gpu and size.value != 0 and _is_known(size) and _is_known(pointer.offset)


def _taken(path: Path, value: Value) -> Value:
    """Ex) after `if (n < 1) return -1;`, a member is either what it was or what it is set to."""
    while isinstance(value, Choice) or (isinstance(value, Term) and value.op == "select"):
        test, then, otherwise = value[:3] if isinstance(value, Choice) else value.args
        if (side := decided_by(path, test).value) is None:
            break
        value = then if side else otherwise
    return value


def _slots(m: Machine, result: Value, result_type: Type) -> Iterator[tuple[Slot, Value]]:
    objects: list[tuple[Type, Value | None]] = [(result_type, result)]
    if isinstance(result, Pointer) and isinstance(result_type, PointerType):
        objects = [(result_type.target, m.memory.get(result.region))]
    for region, held in m.memory.items():
        if region.variable is None and _outside_object(Pointer(region)):
            objects.append((region.type, held))
        elif region.variable and not isinstance(held, Contents):
            yield region, held
    types = [type for type, _ in objects]
    for type, contents in objects:
        is_alone = types.count(type) == 1
        if is_alone and isinstance(type, RecordType) and isinstance(contents, Contents):
            members = list(islice(_members(type, type, 0), _MAX_FIELDS + 1))
            # With only some of its members, an object's buffers might not fit the rest.
            for member in members if len(members) <= _MAX_FIELDS else ():
                yield member, contents.read(member.offset, member.field.type)


def _members(
    owner: RecordType, part: RecordType, start: int, way: tuple[Field, ...] = ()
) -> Iterator[Member]:
    for field in () if part.is_union else part.fields:
        if isinstance(field.type, RecordType):
            yield from _members(owner, field.type, start + field.offset_bytes, (*way, field))
        elif isinstance(field.type, IntType | PointerType):
            yield Member(owner, start + field.offset_bytes, (*way, field))
