"""Running a generated CUDA program in Python, thread by thread.

It reads the very text that cudalint reads, and shares no code with it. The text has one statement
a line, braces around every body, and arithmetic on small numbers that are never negative.
"""

import re
from collections import Counter, defaultdict, namedtuple
from itertools import product

Dim3 = namedtuple("Dim3", "x y z", defaults=(1, 1))

_SPELLINGS = {"&&": "and", r"\|\|": "or", " / ": " // ", r"sizeof\(float\)": "4"}
_STATEMENTS = {
    r"(?:__global__ void|static int|void) (\w+)\((.*)\) {": r"def \1(\2):",
    r"for \((\w+) = (.*); \1 < (.*); \1 \+= (.*)\) {": r"for \1 in range(\2, \3, \4):",
    r"for \((\w+) = (.*); \1 <= (.*); \1 \+= (.*)\) {": r"for \1 in range(\2, \3 + 1, \4):",
    r"for \((\w+) = (.*); \1 > 0; \1 >>= 1\) {": r"for \1 in halving(\2):",
    r"(if|while) \((.*)\) {": r"\1 \2:",
    r"cudaMalloc\(&(\w+), (.*)\);": r"\1 = run.allocate('\1', (\2) // 4)",
    r"__shared__ (\w+)\[(.*)\];": r"\1 = run.allocate('\1', \2)",
    r"__syncthreads\(\);": "yield",
    r"(\w+)<<<(\w+), (\w+)>>>\((.*)\);": r"run.launch(\1, \2, \3, \4)",
    r"\w+;(?<!return;)(?<!continue;)": "pass",
    r"(.*);": r"\1",
}
_TYPE = re.compile(r"\b(?:const )?(?:float \*|(?:float|int|unsigned|long|size_t|dim3) )")


def to_python(text):
    lines = []
    for line in text.splitlines():
        statement = line.strip()
        if statement in ("", "}"):
            continue
        head, parenthesis, rest = statement.partition("(")
        is_function = line == statement
        statement = (head if is_function else _TYPE.sub("", head)) + parenthesis
        statement += _TYPE.sub("", rest)
        for spelling, python in _SPELLINGS.items():
            statement = re.sub(spelling, python, statement)
        pattern = next(it for it in _STATEMENTS if re.fullmatch(it, statement))
        indent = line[: len(line) - len(line.lstrip())]
        lines.append(indent + re.fullmatch(pattern, statement).expand(_STATEMENTS[pattern]))
    return "\n".join(lines)


def halving(value):
    while value > 0:
        yield value
        value >>= 1


class Buffer:
    """Remembers who touched each element. `size` is None when no allocation is in sight."""

    def __init__(self, run):
        self.size = None
        self.writes = Counter()
        self.touched = set()
        self._run = run
        self._users = defaultdict(lambda: (set(), set()))  # writers and all, between two barriers

    def __getitem__(self, index):
        self.touched.add(index)
        self._users[index, self._run.phase][1].add(self._run.thread)
        return 0

    def __setitem__(self, index, _):
        self[index]
        self.writes[index] += 1
        self._users[index, self._run.phase][0].add(self._run.thread)

    def races(self):
        """Each element with a writer and another thread that no barrier keeps apart."""
        return {
            (index, writer, other)
            for (index, _), (writers, users) in self._users.items()
            for writer, other in product(writers, users)
            if writer != other
        }


class Run:
    """What the program's function `host` does for the given sizes."""

    def __init__(self, text, sizes):
        self.buffers = defaultdict(lambda: Buffer(self))
        self.phase = 0
        self.thread = None
        self.skips_a_barrier = False
        self._names = {"run": self, "dim3": Dim3, "halving": halving}
        exec(to_python(text), self._names)
        host = self._names["host"]
        parameters = host.__code__.co_varnames[: host.__code__.co_argcount]
        host(*(sizes[name] if name in sizes else self.buffers[name] for name in parameters))

    def allocate(self, name, size):
        self.buffers[name].size = size
        return self.buffers[name]

    def launch(self, kernel, grid, block, *arguments):
        grid, block = (it if isinstance(it, Dim3) else Dim3(it) for it in (grid, block))
        self._names.update(gridDim=grid, blockDim=block)
        for self._names["blockIdx"] in _points(grid):
            self._run_block(kernel, block, arguments)

    def _run_block(self, kernel, block, arguments):
        """A kernel with barriers is a generator, which each phase advances to the next one."""
        waiting = {}
        self.phase += 1
        for self.thread, self._names["threadIdx"] in enumerate(_points(block)):
            if steps := kernel(*arguments):
                waiting[self.thread] = self._names["threadIdx"], steps
        while waiting:
            barriers = set()
            for self.thread, (self._names["threadIdx"], steps) in list(waiting.items()):
                if next(steps, "finished"):
                    del waiting[self.thread]
                else:
                    barriers.add(steps.gi_frame.f_lineno)
            self.skips_a_barrier |= len(barriers) > 1
            self.phase += 1


def _points(shape):
    return (Dim3(x, y, z) for z, y, x in product(*map(range, reversed(shape))))
