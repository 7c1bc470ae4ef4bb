"""Whole numbers that the host copies to `__constant__` variables, where no kernel can change them.

    cudaMemcpyToSymbol(grid, &host_grid, sizeof(Grid));
    relax<<<host_grid.cells / 256, 256>>>(v);            the kernel tests `i < grid.cells`

The host's run keeps a note of each number, and a launch takes those that are known with it, as if
they were arguments. All else in such a variable is data.
"""

from __future__ import annotations

from itertools import islice

from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import IntType, layout_bytes
from cudalint.symbolic.evaluate.events import Constants
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.members import scalars_in
from cudalint.symbolic.evaluate.memory import is_tracked, load, moved
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, Value, fresh, pointers_in
from cudalint.symbolic.terms.term import DATA, UNKNOWABLE, Term, constant, leaf

_MAX_SCALARS = 128  # of a record; more make a table


def note_copy(m: Machine, target: Value, source: Value | None, size: Term, span: Span) -> None:
    for region, offset in pointers_in(target) if m.alive else ():
        if (variable := region.variable) and variable.is_in_constant_memory:
            start = offset.integer if isinstance(target, Pointer) else None
            for at, type in _whole_numbers(variable):
                number: Value = leaf(DATA, type, variable.name)
                if start is not None and size.integer is not None:
                    if at + type.size_bytes <= start or start + size.integer <= at:
                        continue
                    is_whole = start <= at <= start + size.integer - type.size_bytes
                    if is_whole and isinstance(source, Pointer) and is_tracked(m, source.region):
                        number = load(m, moved(source, constant(at - start)), type, span)
                m.memory[_note(m, variable, at, type)] = number


def forget(m: Machine) -> None:
    """Each GPU has such variables of its own."""
    for note in m.constant_notes.values() if m.alive else ():
        m.memory[note] = fresh(DATA, note.name, note.type)


def at_a_launch(m: Machine) -> Constants:
    """Code that did not parse may have copied something else to the variables that it names."""
    if m.may_be_captured:
        return {}
    variables = {variable for variable, _ in m.constant_notes}
    doubted = {it for it in variables if any(it.name in span.text for span in m.trace.unread)}
    return {
        (variable, at): number
        for (variable, at), note in m.constant_notes.items()
        if isinstance(number := m.memory.get(note), Term) and not number.traits & UNKNOWABLE
        if variable not in doubted
    }


def _whole_numbers(variable: Variable) -> list[tuple[int, IntType]]:
    whole = [range(layout_bytes(variable.type))]
    scalars = list(islice(scalars_in(variable.type, whole), _MAX_SCALARS + 1))
    is_small = len(scalars) <= _MAX_SCALARS and variable.type.size_bytes
    return [(at, type) for at, type in scalars if isinstance(type, IntType) and is_small]


def _note(m: Machine, variable: Variable, at: int, type: IntType) -> Region:
    if (variable, at) not in m.constant_notes:
        unset = leaf(DATA, type, variable.name)
        m.constant_notes[variable, at] = Region(variable.name, Space.CONSTANT, type, unset)
    return m.constant_notes[variable, at]
