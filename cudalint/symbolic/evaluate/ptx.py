"""Inline PTX. A single load, store, copy or barrier is followed; of the rest, nothing is known."""

from __future__ import annotations

import re

from cudalint.ir import statements as st
from cudalint.ir.types import UNKNOWN, UNSIGNED, FloatType, PointerType
from cudalint.symbolic.evaluate.async_copies import (
    Commit,
    Wait,
    address_of,
    addressed,
    copy,
    pointer_for,
)
from cudalint.symbolic.evaluate.events import Access, Barrier, Scope
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import is_tracked, store
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import NULL, Pointer, Value, fresh
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.term import DATA, OPAQUE, THREAD_INDEX, TRUE, Term, constant

_SYNCHRONISING = r"\b(bar|barrier|mbarrier|cp\.async|griddepcontrol)\b"
_OF_SHARED_MEMORY = r"\.shared\b|\b(ld|st)matrix\b|\bwgmma\.mma|\bcp\.async\b"
_ENDING = r"^\s*(trap|exit)\s*;"
_TRANSFER = (
    r"\b(?P<kind>ld|st)\.(?:global|shared)[\w.:]*?(?:\.v(?P<lanes>[248]))?"
    r"\.[usbf](?P<bits>8|16|32|64)\b[^;\[]*\[%(?P<address>\d+)\]"
)
_MATRICES = (
    r"\b(?P<kind>ld|st)matrix(?=\S*\.m8n8)\S*\.x(?P<count>[124])[^;\[]*\[%(?P<address>\d+)\]"
)
_COPY = (
    r"\bcp\.async\.c[ag]\.shared\S*\s*\[%(?P<target>\d+)\],\s*\[%(?P<source>\d+)\],"
    r"\s*(?P<size>%?\d+)\s*(?P<rest>[^;]*);"
)
_WAITS = r"(\s*cp\.async\.(commit_group|wait_all|wait_group\s+%?\d+)\s*;)+\s*"
_BLOCK_BARRIER = r"\s*(bar|barrier)(\.cta)?\.sync(\.aligned)?\s+0\s*;\s*"
_TO_SHARED = r"[^\[]*\bcvta\.to\.shared\.u64\s+(\w+),\s*%1;\s*cvt\.u32\.u64\s+%0,\s*\1;\W*"
_PREDICATE = r"setp\.ne\.\w+\s+\w+,\s*%(\d+),\s*0\s*;"
_ROW_BYTES, _ROWS = 16, 8  # of a matrix, each of whose rows one lane names


def asm(m: Machine, statement: st.Asm) -> None:
    inputs = [m.value(operand) for operand in statement.inputs]
    text = re.sub(r"\\[nt]", " ", statement.text)
    if m.on_device and m.alive:
        m.trace.assembly.setdefault(text, statement.span)
    instruction = _Instruction(m, statement, text, inputs)
    if (
        m.on_device
        and re.fullmatch(_TO_SHARED, text)
        and len(inputs) == len(statement.outputs) == 1
    ):
        return instruction.give_address()
    is_followed = m.on_device and instruction.follow()
    if not is_followed:
        instruction.hand_over()
    sources = tuple(each for each in inputs if isinstance(each, Term))
    for operand in statement.outputs:
        if isinstance(operand.type, PointerType):
            escape(m, m.value(operand), operand.type, statement.span)
        trait = DATA if is_followed or isinstance(operand.type, FloatType) else OPAQUE
        offsets = tuple(each.offset for each in inputs if isinstance(each, Pointer))
        result = fresh(trait, "the result of inline PTX", operand.type, sources + offsets)
        store(m, m.place(operand), result, operand.type, statement.span)
    ending = re.match(_ENDING, text)
    if ending and ending[1] == "trap":
        m.abort()
    elif ending:  # `exit` ends this thread alone.
        m.leave()
    elif not is_followed and (re.search(_SYNCHRONISING, text) or not text):
        m.record(Barrier(m.moment(statement.span), Scope.UNMODELLED))


class _Instruction:
    def __init__(self, m: Machine, statement: st.Asm, text: str, inputs: list[Value]) -> None:
        self._m = m
        self._statement = statement
        self._span = statement.span
        self._text = text
        # Operands are numbered through the outputs, then the inputs.
        self._operands = dict(enumerate(inputs, len(statement.outputs)))

    def give_address(self) -> None:
        m, (output,) = self._m, self._statement.outputs
        address = build.cast(address_of(m, self._operands[1], self._span), UNSIGNED)
        store(m, m.place(output), address, output.type, self._span)

    def hand_over(self) -> None:
        """A number may be the address of any shared memory that has been given one."""
        for operand, value in zip(self._statement.inputs, self._operands.values(), strict=True):
            escape(self._m, value, operand.type, self._span)
        if re.search(_OF_SHARED_MEMORY, self._text):
            for region in addressed(self._m):
                escape(self._m, Pointer(region), UNKNOWN, self._span)

    def follow(self) -> bool:
        """Record what the text does, if it does one thing that is modelled."""
        text, addresses = self._text, self._text.count("[")
        if re.fullmatch(_BLOCK_BARRIER, text):
            self._m.record(Barrier(self._m.moment(self._span), Scope.BLOCK))
            return True
        if re.fullmatch(_WAITS, text):
            return self._wait()
        if not addresses or (condition := self._condition()) is None:
            return False
        if addresses == 2 and (written := re.search(_COPY, text)):
            return text.count("cp.async") == 1 and self._copy(written, condition)
        if addresses > 1 or re.search(_SYNCHRONISING, text):
            return False
        if transfer := re.search(_TRANSFER, text):
            size_bytes = int(transfer["lanes"] or 1) * int(transfer["bits"]) // 8
            return self._access(transfer, size_bytes, condition)
        if matrices := re.search(_MATRICES, text):
            lane = build.binary("%", UNSIGNED, THREAD_INDEX[0], constant(4 * _ROWS))
            names_a_row = build.compare("<", lane, constant(int(matrices["count"]) * _ROWS))
            self._m.record(Barrier(self._m.moment(self._span), Scope.WARP))
            is_followed = self._access(
                matrices, _ROW_BYTES, TRUE if matrices["count"] == "4" else names_a_row
            )
            self._m.record(Barrier(self._m.moment(self._span), Scope.WARP))
            return is_followed
        return False

    def _condition(self) -> Term | None:
        if "@" not in self._text:
            return TRUE
        setting = None if "@!" in self._text else re.search(_PREDICATE, self._text)
        flag = setting and self._operands.get(int(setting[1]))
        return build.truth(flag) if isinstance(flag, Term) else None

    def _pointer(self, number: str) -> Pointer | None:
        place = self._operands.get(int(number), NULL)
        if isinstance(place, Term):
            place = pointer_for(place)
        return (
            place if isinstance(place, Pointer) and not is_tracked(self._m, place.region) else None
        )

    def _number(self, written: str) -> int | None:
        if not written.startswith("%"):
            return int(written)
        operand = self._operands.get(int(written[1:]))
        return operand.integer if isinstance(operand, Term) else None

    def _access(self, written: re.Match[str], size_bytes: int, condition: Term) -> bool:
        m, place, is_write = self._m, self._pointer(written["address"]), written["kind"] == "st"
        if place is None:
            return False
        m.stores[place.region] = m.stores.get(place.region, 0) + is_write

        def record() -> None:
            at = m.moment(self._span)
            m.record(Access(at, *place, size_bytes, is_write, align_bytes=size_bytes))

        m.branch(condition, record, lambda: None)
        return True

    def _copy(self, written: re.Match[str], condition: Term) -> bool:
        m, target, size = self._m, self._pointer(written["target"]), self._number(written["size"])
        if target is None or size is None:
            return False
        source = self._operands.get(int(written["source"]), NULL)
        # A further operand may say that fewer bytes are read, and the rest are zeros.
        read = re.fullmatch(r",\s*(%?\d+)\s*", written["rest"])
        if written["rest"] and not (read and self._number(read[1]) == size):
            escape(m, source, PointerType(UNKNOWN, to_const=True), self._span)
            source = NULL
        m.branch(condition, lambda: copy(m, self._span, target, source, size, size), lambda: None)
        return True

    def _wait(self) -> bool:
        at = self._m.moment(self._span)
        for name, pending in re.findall(r"async\.(\w+)\s*(%?\d+)?", self._text):
            if name != "wait_group":
                self._m.record(Commit(at))
            if name != "commit_group":
                self._m.record(Wait(at, self._number(pending or "0")))
        return True
