"""Turn a generated CUDA program into Python.

The text has one statement a line, and braces around every body. A kernel with barriers becomes a
generator, which yields at each.
"""

import re
from functools import cache

_INTEGER = r"(?:const )?(int|unsigned|long|size_t)"
_SPELLINGS = {
    "&&": "and",
    r"\|\|": "or",
    "!(?!=)": "not ",
    r"\btrue\b": "True",
    r"\bfalse\b": "False",
    " / ": " // ",
    r"sizeof\(float\)": "size_t(4)",
    r"sizeof\(char\)": "size_t(1)",
}
_FUNCTION = re.compile(r"(__global__ void|static int|void) (\w+)\((.*)\) {")
_LOOP = rf"for \({_INTEGER} (\w+) = (.*); \2 %s (.*); \2 \+= (.*)\) {{"
_WITH_WIDTHS = {
    _LOOP % "<": r"for \2 in first_and_last(\1, \3, \4, \5):",
    rf"{_INTEGER} (\w+) = (.*);": r"\2 = \1(\3)",
}
_STATEMENTS = {
    _LOOP % "<": r"for \2 in range(\3, \4, \5):",
    _LOOP % "<=": r"for \2 in range(\3, \4 + 1, \5):",
    r"for \(int (\w+) = (.*); \1 > 0; \1 >>= 1\) {": r"for \1 in halving(\2):",
    r"(if|while) \((.*)\) {": r"\1 \2:",
    "else {": "else:",
    r"return (.*) \? (.*) : (.*);": r"return \2 if \1 else \3",
    r"cudaMalloc\(&(\w+), (.*)\);": r"\1 = run.allocate('\1', (\2) // \1_bytes)",
    r"float \*(\w+);": r"\1_bytes = 4",
    r"char \*(\w+);": r"\1_bytes = 1",
    r"__shared__ float (\w+)\[(.*)\];": r"\1 = run.allocate('\1', \2, is_shared=True)",
    r"float (\w+)\[(\d+)\];": r"\1 = run.local(\2)",
    r"cudaMemset\((\w+), 0, .*\);": r"run.clear(\1)",
    r"float(\d) (\w+) = \*\(float\1 \*\)&(\w+)\[(.*)\];": r"\2 = \3.load_vector(\4, \1)",
    r"__syncthreads\(\);": "yield",
    r"atomicAdd\(&(\w+)\[(.*)\], (.*)\);": r"\1.add_atomically(\2, \3)",
    r"(\w+)<<<(.*)>>>\((.*)\);": r"run.launch(\1, \2, \3)",
    rf"(?:{_INTEGER}|bool|float|dim3) (\w+ = .*);": r"\2",
    r"(.*);": r"\1",
}


@cache
def compiled(text, kernels_have_widths):
    """Host code always computes in C's types. That would slow kernels down tenfold."""
    return compile("\n".join(_lines(text, kernels_have_widths)), "<generated>", "exec")


def _lines(text, kernels_have_widths):
    for line in text.splitlines():
        statement = line.strip()
        if function := _FUNCTION.fullmatch(line):
            kind, name, parameters = function.groups()
            has_widths = kernels_have_widths or kind != "__global__ void"
            table = (*(_WITH_WIDTHS.items() if has_widths else ()), *_STATEMENTS.items())
            names = re.findall(r"(\w+)(?:,|$)", parameters)
            yield f"def {name}({', '.join(names)}):"
            for type, name in re.findall(rf"{_INTEGER} (\w+)", parameters) if has_widths else ():
                yield f"    {name} = {type}({name})"
        elif statement not in ("", "}"):
            for spelling, python in _SPELLINGS.items():
                statement = re.sub(spelling, python, statement)
            match, python = next(
                (match, python) for it, python in table if (match := re.fullmatch(it, statement))
            )
            yield line[: len(line) - len(line.lstrip())] + match.expand(python)
