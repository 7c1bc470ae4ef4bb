"""The state that lowering shares: per translation unit, and per function body."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from cudalint.frontend.clang import kinds
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.printed import PrintedBody
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.launch_sites import Site
from cudalint.frontend.lowering.declarations import Declarations, outermost_function
from cudalint.frontend.lowering.name_lookup import Members
from cudalint.frontend.lowering.types import Types
from cudalint.frontend.recovery.damage import Damage
from cudalint.frontend.recovery.trust import Trust
from cudalint.ir.expressions import Expr, Unknown
from cudalint.ir.program import Function, Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, Type

# Each level takes a few Python frames, here and in whatever walks the tree later.
_MAX_DEPTH = 120


class Unit:
    def __init__(
        self,
        translation: Translation,
        damage: Damage,
        sites: list[Site],
        find_elsewhere: Callable[[Function], Function | None],
    ) -> None:
        self.translation = translation
        self.damage = damage
        self.sites = sites
        self.find_elsewhere = find_elsewhere
        self.span = translation.span
        self.trust = Trust(translation, damage)
        self.types = Types(self)
        self.members = Members(translation)
        self.declarations = Declarations(self)

    def scope(self, owner: Cursor, this: Type = UNKNOWN) -> Scope:
        return Scope(self, owner, this)


class Scope:
    """The function body or initialiser being lowered."""

    def __init__(self, unit: Unit, owner: Cursor, this: Type) -> None:
        self.unit = unit
        self.owner = owner
        self.this = this  # the record that `this` points at
        self.depth = 0.0
        self.unknowns = 0
        self.unsized: Span | None = None  # the first use of an integer of unknown width
        self.differences: set[Variable] = set()  # such integers that start as `a - b`
        self.shown_errors: set[int] = set()  # offsets of those that the tree accounts for

    @cached_property
    def printed(self) -> PrintedBody:
        return PrintedBody(self.owner)

    @cached_property
    def outermost_span(self) -> Span:
        """The span of the function, or for a lambda, of the function around it."""
        return self.unit.span(outermost_function(self.owner) or self.owner)

    @cached_property
    def is_on_device(self) -> bool:
        """Say whether only a GPU runs the function."""
        present = {it.kind for it in (outermost_function(self.owner) or self.owner).attributes()}
        return kinds.HOST not in present and not present.isdisjoint((kinds.DEVICE, kinds.GLOBAL))

    def is_too_deep(self) -> bool:
        return self.depth >= _MAX_DEPTH

    def unknown(
        self, type: Type, span: Span, parts: list[Expr] | None = None, callee: str | None = None
    ) -> Unknown:
        self.unknowns += 1
        return Unknown(type, span, parts or [], callee)

    def take_errors(self, span: Span) -> list[int]:
        """Return the errors in a span that nothing accounts for yet, and account for them."""
        if not self.unit.damage:
            return []
        errors = [at for at in self.unit.damage.within(span) if at not in self.shown_errors]
        self.shown_errors.update(errors)
        return errors
