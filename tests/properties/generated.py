"""Small random programs, assembled from right parts with a few swapped for wrong ones."""

from dataclasses import dataclass, field

GLOBAL_INDICES = (
    "blockIdx.{a} * blockDim.{a} + threadIdx.{a}",
    "threadIdx.{a} + blockDim.{a} * blockIdx.{a}",
    "blockIdx.{a} * {block} + threadIdx.{a}",
)
ROUNDED_UP = (
    "({n} + {per} - 1) / {per}",
    "({n} - 1) / {per} + 1",
    "{n} / {per} + ({n} % {per} != 0)",
    "{n} / {per} + 1",
    "blocks_for({n}, {per})",
)
HELPER = "static int blocks_for(int n, int per) {\n    return (n + per - 1) / per;\n}\n"


@dataclass
class Program:
    """`out` has the product of the sizes as elements. Sizes that are not `fixed` are inputs."""

    text: str
    sizes: tuple[str, ...]
    fixed: dict[str, int] = field(default_factory=dict)
    states_extent: bool = True  # by a guard or a loop's bound


class Chooser:
    def __init__(self, chance):
        self.any = chance.choice
        self._chance = chance

    def mostly(self, right, *wrong):
        """One of the right parts, or now and then a wrong one."""
        return self.any(wrong if self._chance.random() < 0.16 else right)

    def sizes(self, names, unit):
        """Constant sizes for half of the programs, often just beside a multiple of `unit`."""
        if self.any((True, False)):
            return {}
        offsets = (0, 0, 1, -1, self._chance.randrange(unit))
        return {name: unit * self._chance.randint(1, 6) + self.any(offsets) for name in names}

    def grid(self, n, per):
        rounded = self.any(ROUNDED_UP)
        wrong = ("{n} / {per}", "3", f"min({rounded}, 4)", "({n} - 1) / (2 * {per}) + 1")
        return self.mostly([rounded], *wrong).format(n=n, per=per)

    def index(self, axis, block):
        wrong = (
            "threadIdx.{a}",
            "blockIdx.{a} * 2 * blockDim.{a} + threadIdx.{a}",
            "blockIdx.{a} + threadIdx.{a}",
        )
        return self.mostly(GLOBAL_INDICES, *wrong).format(a=axis, block=block)

    def guarded(self, pairs, statement):
        """Whether there is a guard, and the statement behind it."""
        below = [self.mostly((f"{i} < {n}", f"{n} > {i}"), f"{i} <= {n}") for i, n in pairs]
        above = [self.mostly((f"{i} >= {n}", f"{n} <= {i}"), f"{i} > {n}") for i, n in pairs]
        inside = block(f"if ({' && '.join(below)})", statement)
        after = [*block(f"if ({' || '.join(above)})", "return;"), statement]
        lines = self.mostly((inside, after), [statement])
        return len(lines) > 1, lines

    def store(self, index):
        return f"out[{index}] {self.any(('=', '+='))} 1;"


def block(head, *body):
    lines = [line for part in body for line in ([part] if isinstance(part, str) else part)]
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def assemble(choose, kernel, grid, threads, sizes, fixed, states_extent=True):
    allocates = choose.any((True, False))
    parameters = [f"int {name}" for name in sizes]
    inputs = ([] if allocates else ["float *out"]) + ([] if fixed else parameters)
    allocation = ["float *out;", f"cudaMalloc(&out, {' * '.join(sizes)} * sizeof(float));"]
    lines = block(f"__global__ void kernel(float *out, {', '.join(parameters)})", *kernel)
    lines += block(
        f"void host({', '.join(inputs)})",
        [f"const int {name} = {value};" for name, value in fixed.items()],
        allocation if allocates else [],
        f"dim3 grid = {grid};",
        f"dim3 block = {threads};",
        f"kernel<<<grid, block>>>(out, {', '.join(sizes)});",
    )
    text = "\n".join(lines) + "\n"
    if "blocks_for" in text:
        text = HELPER + text
    return Program(text, sizes, fixed, states_extent)


def one_each(choose):
    threads = choose.any((32, 48, 64))
    has_guard, body = choose.guarded([("i", "n")], choose.store("i"))
    kernel = [
        f"{choose.any(('int', 'unsigned', 'size_t'))} i = {choose.index('x', threads)};",
        body,
    ]
    fixed = choose.sizes("n", threads)
    return assemble(choose, kernel, choose.grid("n", threads), threads, ("n",), fixed, has_guard)


def strided(choose):
    threads = choose.any((32, 64))
    start = choose.index("x", threads)
    right = ("blockDim.x * gridDim.x", f"gridDim.x * {threads}")
    step = choose.mostly(right, "blockDim.x", "gridDim.x", "2 * blockDim.x * gridDim.x", "96")
    test = choose.mostly(["i < n"], "i <= n")
    body = [choose.store("i")]
    if step in right and test == "i < n":  # or other threads might make up for the one that leaves
        body += choose.mostly([[]], ["return;"])
    loops = (
        block(f"for (int i = {start}; {test}; i += {step})", body),
        [f"int i = {start};", *block(f"while ({test})", body, f"i += {step};")],
    )
    once = [f"int i = {start};", *block(f"if ({test})", body[0], f"i += {step};")]
    rounded = choose.any(ROUNDED_UP).format(n="n", per=threads)
    grid = choose.any(("1", "3", rounded, f"min({rounded}, 2)"))
    fixed = choose.sizes("n", threads)
    return assemble(choose, [choose.mostly(loops, once)], grid, threads, ("n",), fixed)


def several_each(choose):
    threads, items = choose.any((32, 64)), choose.any((3, 4))
    rounds = choose.mostly([items], items - 1, items + 1)
    index = choose.any(
        (
            f"(blockIdx.x * blockDim.x + threadIdx.x) * {items} + k",
            f"blockIdx.x * blockDim.x * {items} + k * blockDim.x + threadIdx.x",
            "blockIdx.x * blockDim.x + threadIdx.x + k * blockDim.x * gridDim.x",
        )
    )
    has_guard, body = choose.guarded([("i", "n")], choose.store("i"))
    kernel = block(f"for (int k = 0; k < {rounds}; k += 1)", f"int i = {index};", body)
    grid = choose.grid("n", choose.mostly([threads * items], threads, threads * (items + 1)))
    fixed = choose.sizes("n", threads * items)
    return assemble(choose, [kernel], grid, threads, ("n",), fixed, has_guard)


def planar(choose):
    across, down = choose.any(((8, 4), (8, 8), (4, 8)))
    has_guard, body = choose.guarded([("x", "w"), ("y", "h")], choose.store("y * w + x"))
    kernel = [f"int x = {choose.index('x', across)};", f"int y = {choose.index('y', down)};", body]
    first, second = choose.mostly(["wh"], "hw")
    grid = f"dim3({choose.grid(first, across)}, {choose.grid(second, down)})"
    threads, fixed = f"dim3({across}, {down})", choose.sizes("wh", 8)
    return assemble(choose, kernel, grid, threads, ("w", "h"), fixed, has_guard)


def block_per_row(choose):
    step = choose.mostly(("blockDim.x", "32"), "16", "64")
    test = choose.mostly(["x < w"], "x <= w")
    row = block(f"for (int x = threadIdx.x; {test}; x += {step})", choose.store("y * w + x"))
    looping = block("for (int y = blockIdx.x; y < h; y += gridDim.x)", row)
    kernel = choose.any((looping, ["int y = blockIdx.x;", *block("if (y < h)", row)]))
    grid = choose.mostly(["h"], "min(h, 5)", "4")
    return assemble(choose, [kernel], grid, 32, ("w", "h"), choose.sizes("wh", 12))


def tiled(choose):
    """A block fills a shared array and then reads what other threads wrote."""
    threads = choose.any((64, 96, 128))

    def barrier():
        skipped = block(f"if (t < {threads // 2})", "__syncthreads();")
        return choose.mostly([["__syncthreads();"]], [], [], skipped)

    fill = ["tile[t] = out[t];", *barrier()]
    others = ("blockDim.x - 1 - t", "(t + 1) % blockDim.x", "(t + 32) % blockDim.x", "t / 2", "t")
    read = f"sum += tile[{choose.mostly(others, 't + 1', 'blockDim.x - t', '2 * t')}];"
    halve = block("if (t < s)", "tile[t] += tile[t + s];")
    uses = (
        [*fill, read, "__syncthreads();"],
        block(f"for (int k = 0; k < {choose.any(('3', '40'))}; k += 1)", fill, read, barrier()),
        [*fill, *block("for (int s = blockDim.x / 2; s > 0; s >>= 1)", halve, barrier())],
    )
    kernel = [
        f"__shared__ float tile[{choose.mostly((threads, 2 * threads), threads - 1, 32)}];",
        "int t = threadIdx.x;",
        "float sum = 0;",
        choose.any(uses),
        "out[t] = sum + tile[t];",
    ]
    return assemble(choose, kernel, 1, threads, ("n",), {"n": threads}, states_extent=False)


SHAPES = (one_each, strided, several_each, planar, block_per_row, tiled)
