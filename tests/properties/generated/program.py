"""A generated program: its text, and what it means to do."""

import re
from dataclasses import dataclass, field

HELPERS = {
    "blocks_for": "(n + per - 1) / per",
    "blocks_by_cases": "n % per == 0 ? n / per : n / per + 1",
}


@dataclass
class Program:
    """`count` and `first` are expressions in the sizes, which are `fixed` or else inputs."""

    text: str
    trials: list  # inputs at which to look for faults
    fixed: dict = field(default_factory=dict)
    count: str = "n"  # of the elements of `out`
    first: str | None = "0"  # each element from here on is to be written; None if not all are
    axes: tuple = ()  # the sizes of a plane or volume, fastest first
    states_extent: bool = True  # by a guard or a loop's bound
    grid_states_extent: bool = False  # it is rounded up from the sizes, so no allocation is needed
    has_passes: bool = False  # each launch is to write every element
    is_huge: bool = False  # it is about sizes near 2³¹
    is_about_memory: bool = False  # its values and its alignment, and nothing else

    @property
    def inputs(self):
        return list(self.trials[0])


def block(head, *body):
    lines = [line for part in body for line in ([part] if isinstance(part, str) else part)]
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def kernel(sizes, *body, name="kernel", pointers="float *out"):
    parameters = ", ".join([pointers, *(f"int {it}" for it in sizes)])
    return block(f"__global__ void {name}({parameters})", *body)


def launch(grid, threads, *arguments):
    return [
        f"dim3 grid = {grid};",
        f"dim3 block = {threads};",
        f"kernel<<<grid, block>>>({', '.join(arguments)});",
    ]


def assemble(
    kernels, host, sizes, allocates, size_type="int", element="float", asks_for="", **meaning
):
    """If the host `allocates` `out`, it `asks_for` its count of elements, in any spelling."""
    fixed, trials = sizes
    count = asks_for or meaning.get("count", Program.count)
    allocation = [f"{element} *out;", f"cudaMalloc(&out, ({count}) * sizeof({element}));"]
    others = [it for it in ("source", "spare") if re.search(rf"\b{it}\b", " ".join(host))]
    pointers = [f"{element} *{it}" for it in ([] if allocates else ["out"]) + others]
    lines = kernels + block(
        f"void host({', '.join(pointers + [f'{size_type} {it}' for it in trials[0]])})",
        [f"const {size_type} {name} = {value};" for name, value in fixed.items()],
        allocation if allocates else [],
        host,
    )
    for name, value in HELPERS.items():
        if any(name in line for line in host):
            lines = block(f"static int {name}(int n, int per)", f"return {value};") + lines
    return Program("\n".join(lines) + "\n", trials, fixed, **meaning)
