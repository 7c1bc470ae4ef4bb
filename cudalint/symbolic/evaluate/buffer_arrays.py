"""Arrays on the host that a loop of unknown length fills with buffers of one size.

    for (int g = 0; g < gpus; ++g) cudaMalloc(&parts[g], bytes);
    for (int g = 0; g < gpus; ++g) scale<<<4, 256>>>(parts[g]);

Which buffer `parts[g]` is stays unknown, but it has that many bytes, if the array held no others
before. Any other write to the array replaces these contents, or hides them.
"""

from __future__ import annotations

from cudalint.ir.types import PointerType, Type
from cudalint.symbolic.evaluate.tables import take_their_size
from cudalint.symbolic.evaluate.values import ZEROS, Contents, Fresh, Pointer, Region, Space, Value
from cudalint.symbolic.terms.term import OPAQUE, Term, leaves


class Buffers(Fresh):
    """Buffers like the `latest`, which is at the offset `at`, among what was there `before`."""

    __slots__ = ("at", "before", "latest")

    def __init__(self, name: str, latest: Pointer, at: Term | None, before: Contents) -> None:
        super().__init__(OPAQUE, name)
        self.latest = latest
        self.at = at
        self.before = before

    def scalar(self, offset: int, type: Type) -> Value:
        return self.sized(super().scalar(offset, type), type)

    def sized(self, element: Value, type: Type) -> Value:
        is_unset = self.before is ZEROS or (isinstance(self.before, Fresh) and self.before.is_unset)
        if is_unset and isinstance(type, PointerType):
            take_their_size(element, [self.latest])
        return element


def with_buffer(array: Region, held: Value | None, at: Term | None, value: Value) -> Buffers | None:
    """Return what an array holds after a store at a varying offset, if that is of a buffer."""
    if array.space is not Space.HOST or not isinstance(held, Contents):
        return None
    if not isinstance(value, Pointer) or not take_their_size(None, [value]):
        return None
    is_alike = isinstance(held, Buffers) and take_their_size(None, [value, held.latest])
    before = held.before if is_alike and isinstance(held, Buffers) else held
    return Buffers(f"`{array.name}`, written at a varying index", value, at, before)


def after_loop(
    array: Region, first: Value | None, old: Value | None, new: Buffers, serial: int
) -> Buffers | None:
    """Return how an array ends that starts as `first`, if a round makes `new` of `old`."""
    size = new.latest.region.size
    is_fixed = size is not None and all(it.serial < serial for it in leaves(size))
    return with_buffer(array, first, None, new.latest) if is_fixed and new.before is old else None
