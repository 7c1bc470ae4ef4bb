"""One-line faults, and the places where each really is a fault.

Every kind takes a kernel with one of its launches, and yields text to replace and what to put
there. Its docstring says which places do not count, and why.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from source_text import LaunchedKernel, Span, arguments, closing

Edits = Iterator[tuple[Span, str]]

_SUM_ROUNDING = r"\+\s*(?:([\w.]+)\s*-\s*1|\d+)\s*(?=\)\s*/\s*(?(1)\1\b|\d))"
_CALL_ROUNDING = r"(?i)\b[\w:]*(?:div_?up|ceil_?div)\w*\s*\("
_THREAD_INDEX = r"\b(\w+)\s*=\s*((?=[^;]*blockIdx\.x)(?=[^;]*threadIdx\.x)[^;/%]*\*[^;/%]*);"
_FOR = r"for\s*\(([^;]*?\b(\w+)\s*=[^;,]*);\s*\2\s*<\s*([^;<=&|]+);\s*\2\s*\+=([^;{]*)\)"


class StrideLoop(NamedTuple):
    """A `for` header, or the use of a macro that expands to one, and the loop's body."""

    header: Span
    start: str
    counter: str
    bound: str
    step: str
    body: str

    def rewritten(self, comparison: str = "<", step: str | None = None) -> tuple[Span, str]:
        test = f"{self.counter} {comparison} {self.bound}"
        return self.header, f"for ({self.start}; {test}; {self.counter} += {step or self.step})"


def drop_rounding(kernel: LaunchedKernel) -> Edits:
    """The grid rounds down. Not where the kernel strides, or the sizes are checked to divide."""
    if any(_guards(kernel)):
        yield from _roundings(kernel)


def loop_to_if(kernel: LaunchedKernel) -> Edits:
    """A stride loop runs once. Only where the grid is capped with `min`, or where a block
    strides over a bound that is a parameter and does not set its size; elsewhere one round may
    be all there is."""
    for loop in _stride_loops(kernel):
        if _must_repeat(kernel, loop) and not re.search(r"\b(break|continue)\b", loop.body):
            yield loop.header, f"if ({loop.start}; {loop.counter} < {loop.bound})"


def off_by_one(kernel: LaunchedKernel) -> Edits:
    """`<` becomes `<=`, in the only guard on a thread's index or in a stride loop. Not in a
    loop whose body tests the counter again."""
    for guard, index, comparison, bound in _guards(kernel):
        yield guard, f"{index} {'<=' if comparison == '<' else '>'} {bound}"
    for loop in _stride_loops(kernel):
        if not re.search(rf"\b{loop.counter}\s*(<|>=)", loop.body):
            yield loop.rewritten(comparison="<=")


def drop_guard(kernel: LaunchedKernel) -> Edits:
    """The only guard on a thread's index goes. Only under a rounded-up grid, which has surplus
    threads, and not where the sizes are checked to divide."""
    for guard, _, comparison, _ in _guards(kernel):
        yield guard, "true" if comparison == "<" else "false"


def wrong_stride(kernel: LaunchedKernel) -> Edits:
    """The step is doubled, in a loop that must repeat; or it loses `gridDim.x`, in a loop that
    adds atomically. Elsewhere a second visit changes nothing."""
    for loop in _stride_loops(kernel):
        if "gridDim.x" in loop.step and "atomicAdd" in loop.body:
            yield loop.rewritten(step="blockDim.x")
        elif _must_repeat(kernel, loop):
            yield loop.rewritten(step=f"2 * ({loop.step})")


def wrong_axis(kernel: LaunchedKernel) -> Edits:
    """A guarded thread index takes `.y` for `.x`. Not in a kernel that uses that y already."""
    guarded = {index for _, index, _, _ in _guards(kernel)}
    for definition in re.finditer(_THREAD_INDEX, kernel.body.text):
        for name in ("blockIdx", "threadIdx"):
            if definition[1] in guarded and f"{name}.y" not in kernel.body.text:
                yield (
                    kernel.body.group(definition, 2),
                    definition[2].replace(f"{name}.x", f"{name}.y"),
                )


def larger_block(kernel: LaunchedKernel) -> Edits:
    """The block gets 2,048 threads, which no GPU allows: in its variable, if it has one."""
    block = kernel.configuration[1]
    literals = [part for part in _definitions(kernel, block) if part.text.strip().isdecimal()]
    yield (literals[0] if len(literals) == 1 and block.text.isidentifier() else block), "2048"


def larger_shared_array(kernel: LaunchedKernel) -> Edits:
    """A static shared array grows past any GPU's limit. Not one that is never used."""
    pattern = r"(?m)^(?!.*extern).*__shared__[^;\[]*\b(\w+)\s*\[([^\]]+)\]"
    for array in re.finditer(pattern, kernel.body.text):
        if re.search(rf"\b{array[1]}\b", kernel.body.text[array.end() :]):
            yield kernel.body.group(array, 2), f"({array[2]}) + 250000"


def larger_local_array(kernel: LaunchedKernel) -> Edits:
    """A local array grows past the 512 KiB ceiling. Only one indexed by a loop that runs up to
    a parameter: the compiler keeps just the used elements of any that it can unroll."""
    text = kernel.body.text
    loops = re.findall(r"for\s*\([^;]*;\s*(\w+)\s*<\s*(\w+)\s*;", text)
    counters = {counter for counter, _ in loops}
    counters -= {counter for counter, bound in loops if not _is_parameter(kernel, bound)}
    for array in re.finditer(r"(?m)^\s*(?!return)\w+\s+(\w+)\s*\[([^\]]+)\]\s*;", text):
        if counters & set(re.findall(rf"\b{array[1]}\[(\w+)\]", text[array.end() :])):
            yield kernel.body.group(array, 2), f"({array[2]}) + 600000"


def drop_sizeof(kernel: LaunchedKernel) -> Edits:
    """A launch's shared bytes, or a copy, fill or allocation before it, counts elements. Not
    for a type of one byte."""
    spans = []
    if len(kernel.configuration) > 2 and re.search(r"extern\s+__shared__", kernel.body.text):
        spans += [kernel.configuration[2], *_definitions(kernel, kernel.configuration[2])]
    for call in re.finditer(r"\bcuda(Mem(cpy|set)|Malloc)(Async)?\s*\(", kernel.launcher.text):
        spans.append(
            kernel.launcher.part(call.end(), closing(kernel.launcher.text, call.end() - 1))
        )
    size = r"sizeof\s*\((?![^()]*(?:char|int8|bool))[^()]*\)"
    for span in spans:
        for factor in re.finditer(rf"\s*\*\s*{size}|{size}\s*\*\s*", span.text):
            yield span.group(factor), ""


KINDS = (
    drop_rounding,
    loop_to_if,
    off_by_one,
    drop_guard,
    wrong_stride,
    wrong_axis,
    larger_block,
    larger_shared_array,
    larger_local_array,
    drop_sizeof,
)


def _definitions(kernel: LaunchedKernel, expression: Span, depth: int = 2) -> Iterator[Span]:
    """The last value that the launcher gives each variable in an expression, and so on."""
    for name in dict.fromkeys(re.findall(r"[A-Za-z_]\w*", expression.text)) if depth else ():
        pattern = rf"\b{name}\s*=(?!=)\s*([^;]*);|\bdim3\s+{name}\s*\(([^;]*)\);"
        before = kernel.launcher.part(0, expression.start - kernel.launcher.start)
        if definitions := list(re.finditer(pattern, before.text)):
            value = before.group(definitions[-1], definitions[-1].lastindex)
            yield value
            yield from _definitions(kernel, value, depth - 1)


def _grid_x(kernel: LaunchedKernel) -> list[Span]:
    """The expressions behind the first dimension of the grid."""
    first = arguments(kernel.configuration[0])[0]
    found = [first]
    for _ in range(2):
        found += [arguments(value)[0] for span in found for value in _definitions(kernel, span, 1)]
    return list(dict.fromkeys(found))


def _roundings(kernel: LaunchedKernel) -> Edits:
    for span in _grid_x(kernel):
        if addend := re.search(_SUM_ROUNDING, span.text):
            yield span.group(addend), ""
        elif call := re.search(_CALL_ROUNDING, span.text):
            end = closing(span.text, call.end() - 1)
            operands = [f"({operand.text})" for operand in arguments(span.part(call.end(), end))]
            yield span.part(call.start(), end + 1), f"({' / '.join(operands)})"


def _guards(kernel: LaunchedKernel) -> Iterator[tuple[Span, str, str, str]]:
    """The sole test of a thread's index, in a kernel with no stride and a grid that rounds up."""
    text = kernel.body.text
    is_checked = re.search(r"%[^;]*==\s*0", kernel.launcher.text)
    if is_checked or "gridDim" in text or any(_stride_loops(kernel)) or not any(_roundings(kernel)):
        return
    for definition in re.finditer(_THREAD_INDEX, text):
        index = definition[1]
        tests = list(re.finditer(rf"(?<![\w.] )\b({index})\s*(<|>=)\s*(\w[\w.* ]*\w|\w)", text))
        is_guard = len(tests) == 1 and re.search(r"(if\s*\(|\|\||&&)\s*$", text[: tests[0].start()])
        if is_guard and re.match(r"\s*(\)|\|\||&&)", text[tests[0].end() :]):
            yield kernel.body.group(tests[0]), *tests[0].groups()


def _stride_loops(kernel: LaunchedKernel) -> Iterator[StrideLoop]:
    body = kernel.body
    for statement in re.finditer(r"\b(for|[A-Z][A-Z_0-9]+)\s*\(", body.text):
        end = closing(body.text, statement.end() - 1)
        brace = re.compile(r"\s*\{").match(body.text, end + 1)
        if brace is None:
            continue
        header = body.part(statement.start(), end + 1)
        text = header.text
        if statement[1] != "for":
            text = _expansion(kernel, statement[1], arguments(body.part(statement.end(), end)))
        loop = re.fullmatch(_FOR, " ".join(text.split()))
        if loop and "threadIdx.x" in loop[1] and "blockDim.x" in loop[4]:
            inside = body.text[brace.end() : closing(body.text, brace.end() - 1)]
            yield StrideLoop(header, *(part.strip() for part in loop.groups()), inside)


def _expansion(kernel: LaunchedKernel, macro: str, values: list[Span]) -> str:
    definition = re.search(rf"#define {macro}\(([^)]*)\)((?:.*\\\r?\n)*.*)", kernel.context)
    if definition is None:
        return ""
    names = dict(zip(re.findall(r"\w+", definition[1]), (v.text for v in values), strict=False))
    return re.sub(r"\w+|\\", lambda word: names.get(word[0], word[0].strip("\\")), definition[2])


def _must_repeat(kernel: LaunchedKernel, loop: StrideLoop) -> bool:
    if "gridDim" not in loop.step:
        bound = loop.bound.strip("()")
        block = kernel.configuration[1]
        threads = " ".join(span.text for span in (block, *_definitions(kernel, block)))
        follows_bound = (
            re.search(rf"\b{re.escape(bound)}\b", threads) and "min" not in threads.lower()
        )
        return _is_parameter(kernel, bound) and not follows_bound
    grid = " ".join(span.text for span in _grid_x(kernel))
    for helper in re.findall(r"(\w+)\s*\(", grid):
        if body := re.search(rf"\bint {helper}\([^;{{]*\{{([^}}]*)", kernel.context):
            grid += body[1]
    return re.search(r"\bmin\s*\(", grid) is not None


def _is_parameter(kernel: LaunchedKernel, name: str) -> bool:
    return name in re.findall(r"(\w+)\s*(?:,|$)", kernel.parameters.strip())
