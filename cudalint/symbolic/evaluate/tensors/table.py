"""The tensors of one run of host code, by their handles."""

from __future__ import annotations

from cudalint.ir.types import INT, LONG, UNKNOWN, PointerType, Type
from cudalint.records import record
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.tensors import scalar_types
from cudalint.symbolic.evaluate.tensors.shapes import Lesson, Shape
from cudalint.symbolic.evaluate.tensors.storage import Storage
from cudalint.symbolic.evaluate.values import Choice, Pointer, Region, Space, Value, pointers_in
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.term import INPUT, Term, constant, leaf

_HANDLE = PointerType(UNKNOWN)


@record
class Tensor:
    """`is_dense` says that it was laid out in sight, and no axes were exchanged since."""

    shape: Shape
    type: Term
    device: Term
    storage: Storage
    is_dense: bool = False
    strides: Shape | None = None  # as many inputs as there are axes, made when asked for


class Table:
    """Lessons go by the entry's own spelling of a tensor, since no term outlives a run."""

    def __init__(self, lessons: dict[str, Lesson]) -> None:
        self.lessons = lessons
        self.tensors: dict[Value, Tensor] = {}
        self.open_shapes: dict[str, list[Shape]] = {}
        self.open_types: dict[str, Term] = {}
        self.comparisons: dict[tuple[Shape, Shape], Term] = {}
        self.type_bytes: dict[Term, Term] = {}
        self.used_as: dict[Term, set[int]] = {}  # the bytes that the code takes each type to have
        self._replacements: dict[Value, Region] = {}  # notes, which merge like variables
        self._taught_shapes: dict[str, Shape] = {}

    def add(self, name: str, tensor: Tensor) -> Pointer:
        handle = Pointer(Region(name, Space.UNKNOWN))
        self.tensors[handle] = tensor
        return handle

    def find(self, handle: Value, name: str) -> Tensor:
        """A handle that was not made here is that of a tensor from outside."""
        if handle not in self.tensors:
            spelling = handle.region.name if isinstance(handle, Pointer) else name
            type = leaf(INPUT, INT, f"{name}.scalar_type()")
            device = leaf(INPUT, INT, f"{name}.device()")
            tensor = Tensor(self.open_shape(spelling, name), type, device, Storage())
            if size_bytes := self.lessons.get(spelling, Lesson()).element_bytes:
                self.type_bytes[type] = constant(size_bytes)
            self.open_types[spelling] = type
            self.tensors[handle] = tensor
        return self.tensors[handle]

    def open_shape(self, spelling: str, name: str) -> Shape:
        """Return a shape whose sizes are inputs."""
        shape = self._taught_shape(spelling, name)
        self.open_shapes.setdefault(spelling, []).append(shape)
        return shape

    def _taught_shape(self, spelling: str, name: str) -> Shape:
        if spelling not in self.lessons:
            return Shape(name)
        while like := self.lessons[spelling].shaped_like:
            spelling = like
        lesson = self.lessons[spelling]
        return self._taught_shapes.setdefault(spelling, Shape(name, lesson.rank, lesson.factors))

    def latest(self, m: Machine, handle: Value) -> Value:
        """Return the handle of what a tensor has become, by `resize_` for instance."""
        note = self._replacements.get(handle)
        return m.memory.get(note, handle) if note else handle

    def replace(self, m: Machine, handle: Value, other: Value) -> None:
        if isinstance(handle, Choice):
            m.branch(
                handle.test,
                lambda: self.replace(m, handle.then, other),
                lambda: self.replace(m, handle.otherwise, other),
            )
        elif m.alive:
            note = Region("a tensor", Space.CONSTANT, _HANDLE, handle)
            m.memory[self._replacements.setdefault(handle, note)] = other

    def forget(self, m: Machine, name: str, value: Value, type: Type) -> None:
        """Ex) `y.unknown_method_()` may resize or move a tensor that was made in sight."""
        for handle in pointers_in(value, type):
            if handle in self.tensors and self.tensors[handle].storage.shape:
                self.replace(m, handle, Pointer(Region(name, Space.UNKNOWN)))

    def allowed_types(self, path: Path, type: Term) -> list[int]:
        size_bytes = self.type_bytes.get(without_casts(type))
        return scalar_types.allowed(path, type, size_bytes)

    def has_no_type_for(self, path: Path) -> bool:
        """Ex) `if (x.dtype() == kFloat)`, after `TORCH_CHECK(x.itemsize() == 2)`"""
        return any(not self.allowed_types(path, type) for type in self.type_bytes)

    def known_bytes(self, path: Path, type: Term) -> int | None:
        sizes = {scalar_types.ELEMENT_BYTES.get(each) for each in self.allowed_types(path, type)}
        return sizes.pop() if len(sizes) == 1 else None

    def element_bytes(self, path: Path, type: Term, name: str) -> Term:
        if size_bytes := self.known_bytes(path, type):
            return constant(size_bytes)
        return self.type_bytes.setdefault(without_casts(type), leaf(INPUT, LONG, name))

    def note_use(self, type: Term, size_bytes: int) -> None:
        self.used_as.setdefault(without_casts(type), set()).add(size_bytes)
