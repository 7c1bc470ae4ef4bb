"""The rules about convergence, against a run of every thread of generated programs.

Each part of a program is written twice: as CUDA, and as the Python that the run executes.
"""

from collections.abc import Callable
from typing import NamedTuple

import pytest
from lockstep import SPOILT, STRAY, Fault, Shuffle, Sync, run_block
from seeds import chances

SIZES = (33, 64, 65, 77, 96, 100, 127, 128, 130, 200)
OPTIONS = ("--format=json", "--no-cache", "--warn-limits", "--gpu=h100-sxm")


class Program(NamedTuple):
    """`thread(t, block, n, shared)` makes one thread. `n` is None where it is up to the caller."""

    body: str
    threads: int
    n: int | None
    thread: Callable
    covers_n: bool = True

    @property
    def sizes(self):
        return [self.n] if self.n else SIZES

    def text(self):
        n = self.n or "n"
        grid = f"({n} + {self.threads - 1}) / {self.threads}" if self.covers_n else 1
        return f"""#include <cub/cub.cuh>
__global__ void kernel(const int *v, int *out, const int *length, int n) {{
  __shared__ int slots[1024];
  int t = threadIdx.x, lane = t % 32, i = blockIdx.x * blockDim.x + t;
{self.body}
}}
void run(int *v, int *out, int *length, int n) {{
  kernel<<<{grid}, {self.threads}>>>(v, out, length, {n});
}}
"""

    def fails(self, n):
        try:
            for block in range(-(-n // self.threads) if self.covers_n else 1):
                shared = {}
                run_block([self.thread(t, block, n, shared) for t in range(self.threads)])
        except Fault:
            return True
        return False


def expression(text):
    """For the parts that read alike in both languages, on numbers from 0 up."""
    code = compile(text.replace("/", "//").replace("&&", "and"), "<part>", "eval")
    return lambda **names: eval(code, {"true": True, "min": min}, names)


def shuffles(chance):
    threads = chance.choice([32, 64, 64, 96, 128, 48, 40])
    guard = chance.choice(
        ["i < n"] * 4
        + ["true", "i / 32 < n / 32", "i / 8 < n / 8", "t < 16", "t < 32", "lane < 24"]
    )
    name, source = chance.choice(
        [
            ("down", lambda lane, d: lane + d if lane + d < 32 else lane),
            ("up", lambda lane, d: lane - d if lane >= d else lane),
            ("xor", lambda lane, d: lane ^ d),
        ]
    )
    first = chance.choice([16, 16, 4, 1])
    step = chance.choice(["x += y", "x = min(x, y)", "x = y < x ? y : x", "x *= y"])
    takes = chance.choice(["true", "true", "i + d < n", "lane + d < 16"])
    stores = chance.choice(["lane == 0", "t % 8 == 0", "true"])
    returns, ends_in_barrier = chance.random() < 0.5, chance.random() < 0.3
    body = f"""  {f"if (!({guard})) return;" if returns else f"if ({guard})"} {{
    int x = v[i];
    for (int d = {first}; d > 0; d /= 2) {{
      int y = __shfl_{name}_sync(~0u, x, d);
      if ({takes}) {step};
    }}
    if ({stores}) out[i] = x;
  }}
  {"__syncthreads();" * ends_in_barrier}"""
    passes, does_take, does_store = map(expression, (guard, takes, stores))

    def thread(t, block, n, shared):
        names = {"t": t, "lane": t % 32, "i": block * threads + t, "n": n}
        if passes(**names):
            x, d = 1, first
            while d:
                y = yield Shuffle(x, source(t % 32, d))
                if does_take(d=d, **names) and (y is SPOILT or (y is STRAY and "+" not in step)):
                    x = SPOILT
                d //= 2
            if does_store(**names) and x is SPOILT:
                raise Fault("stores a spoilt value")
        elif returns:
            return
        if ends_in_barrier:
            yield Sync("last")

    n = chance.choice(SIZES) if chance.random() < 0.6 or threads % 32 else None
    return Program(body, threads, n, thread)


def partial_masks(chance):
    """Some lanes take a minimum among themselves, under a mask that may name others."""
    threads = chance.choice([32, 64, 96])
    groups = {
        "lane < 16": 0xFFFF,
        "lane < 8": 0xFF,
        "lane >= 16": 0xFFFF0000,
        "lane % 2 == 0": 0x55555555,
        "t < 16": 0xFFFF,
        "t < 32": 0xFFFFFFFF,
    }
    guard = chance.choice(list(groups))
    mask = chance.choice([groups[guard], chance.choice([0xFFFFFFFF, *groups.values()])])
    distance = chance.choice([1, 2, 2, 4, 8, 16])
    returns, ends_in_barrier = chance.random() < 0.3, chance.random() < 0.5
    body = f"""  {f"if (!({guard})) return;" if returns else f"if ({guard})"} {{
    int x = v[i];
    out[i] = min(x, __shfl_xor_sync({mask:#x}u, x, {distance}));
  }}
  {"__syncthreads();" * ends_in_barrier}"""
    passes = expression(guard)

    def thread(t, block, n, shared):
        if passes(t=t, lane=t % 32):
            if (yield Shuffle(1, t % 32 ^ distance, mask)) is STRAY:
                raise Fault("stores a spoilt value")
        elif returns:
            return
        if ends_in_barrier:
            yield Sync("last")

    return Program(body, threads, 1, thread, covers_n=False)


def skipped_barriers(chance):
    """Some threads leave, or go round the barrier, and may have filled their slots before."""
    threads = chance.choice([64, 128])
    guard = chance.choice(
        ["i < n"] * 4 + ["i - t < n", "i / 32 < n / 32", "t < 32", "lane < 16", "t % 2 == 0"]
    )
    slot = chance.choice(["t", "0", f"{threads - 1} - t", "t / 2", f"(t + 1) % {threads}"])
    reads = chance.choice(["true", "true", "t == 0", f"i - t + {slot} < n"])
    returns, all_fill, ends_in_barrier = (chance.random() < it for it in (0.5, 0.3, 0.4))
    body = f"""  {"slots[t] = v[t];" * all_fill}
  {f"if (!({guard})) return;" if returns else f"if ({guard})"} {{
    {"slots[t] = v[i];" * (not all_fill)}
    __syncthreads();
    if ({reads}) out[i] = slots[{slot}];
  }}
  {"__syncthreads();" * ends_in_barrier}"""
    passes, at, does_read = map(expression, (guard, slot, reads))

    def thread(t, block, n, shared):
        names = {"t": t, "lane": t % 32, "i": block * threads + t, "n": n}
        shared[t] = all_fill or passes(**names)
        if passes(**names):
            yield Sync("filled")
            if does_read(**names) and not shared[at(t=t)]:
                raise Fault("reads a slot that was skipped")
        elif returns:
            return
        if ends_in_barrier:
            yield Sync("last")

    return Program(body, threads, chance.choice(SIZES) if chance.random() < 0.5 else None, thread)


def uneven_loops(chance):
    threads = chance.choice([32, 64])
    bound = chance.choice(["n", "*length", f"n / {threads} * {threads}"])
    test = chance.choice([f"k < {bound}", f"k < {bound}", f"k - t < {bound}"])
    slot = chance.choice(["t", "0", f"{threads - 1} - t", "t / 2", f"(t + 1) % {threads}"])
    reads = chance.choice(["true", "t == 0", f"k - t + {slot} < {bound}"])
    clears, ends_in_barrier = chance.random() < 0.3, chance.random() < 0.3
    body = f"""  int sum = 0;
  {"slots[t] = 0;" * clears}
  for (int k = t; {test}; k += {threads}) {{
    slots[t] = v[k];
    __syncthreads();
    if ({reads}) sum += slots[{slot}];
    __syncthreads();
  }}
  {"__syncthreads();" * ends_in_barrier}
  out[t] = sum;"""
    goes_on, at, does_read = (expression(it.replace("*length", "n")) for it in (test, slot, reads))

    def thread(t, block, n, shared):
        shared[t] = 0 if clears else None  # the round for which the slot is right
        k = t
        while goes_on(k=k, t=t, n=n):
            shared[t] = k // threads
            yield Sync("filled")
            if does_read(k=k, t=t, n=n) and shared[at(t=t)] != k // threads:
                raise Fault("reads a slot that was skipped")
            yield Sync("read")
            k += threads
        if ends_in_barrier:
            yield Sync("last")

    n = chance.choice(SIZES) if chance.random() < 0.5 and "length" not in bound else None
    return Program(body, threads, n, thread, covers_n=False)


def halvings(chance):
    threads = chance.choice([32, 48, 64, 96, 100, 128, 192, 256])
    start = chance.choice([threads // 2, threads // 2, 32, 64, 128])
    test = chance.choice(["t < s", "t < s", f"t < s && t + s < {threads}"])
    last = chance.choice([1, 3]) if threads % 3 == 0 else 1
    rest = chance.choice([1, last])
    step = chance.choice(["slots[t] += slots[t + s]", "slots[t] = max(slots[t], slots[t + s])"])
    body = f"""  slots[t] = v[t];
  for (int s = {"blockDim.x / 2" if start == threads // 2 else start}; s > 0; s /= 2) {{
    __syncthreads();
    if (s >= {last} && {test}) {step};
  }}
  __syncthreads();
  if (t == 0) *out = {" + ".join(f"slots[{it}]" for it in range(rest))};"""
    folds = expression(test)

    def thread(t, block, n, shared):
        shared[t], s = {t}, start
        while s:
            yield Sync("step")
            if s >= last and folds(t=t, s=s):
                shared[t] = shared[t] | shared.get(t + s, {STRAY})
            s //= 2
        yield Sync("last")
        if t == 0 and set().union(*(shared[it] for it in range(rest))) != set(range(threads)):
            raise Fault("misses a slot, or takes in another")

    return Program(body, threads, 1, thread, covers_n=False)


def library_sums(chance):
    threads, made_for = (chance.choice([32, 64, 128, 256]) for _ in range(2))
    count = chance.choice([None, None, 32, 64, 100, threads])
    body = f"""  using Reduce = cub::BlockReduce<int, {made_for}>;
  __shared__ Reduce::TempStorage storage;
  int sum = Reduce(storage).Sum(v[t]{f", {count}" if count else ""});
  if (t == 0) *out = sum;"""

    def thread(t, block, n, shared):
        if t // 32 >= made_for // 32:
            raise Fault("writes past the storage")
        shared[t // 32] = True
        yield Sync("in the library")
        valid = min(count or made_for, made_for)
        if t == 0 and not all(first // 32 in shared for first in range(0, valid, 32)):
            raise Fault("reads a slot that no warp wrote")

    return Program(body, threads, 1, thread, covers_n=False)


@pytest.mark.parametrize(
    ("rule", "make", "count"),
    [
        ("warp-mask", shuffles, 60),
        ("warp-mask", partial_masks, 40),
        ("divergent-barrier", skipped_barriers, 40),
        ("divergent-barrier", uneven_loops, 40),
        ("collective-shape", halvings, 30),
        ("collective-shape", library_sums, 16),
    ],
)
def test_findings_are_real_and_silences_are_right(rule, make, count, cudalint, write):
    programs = {f"{n}.cu": make(it) for n, it in enumerate(chances(make.__name__, count))}
    for name, program in programs.items():
        write(name, program.text())
    document = cudalint(*OPTIONS, f"--select={rule}").json
    assert document["failed"] == []
    found = {it["path"] for it in document["findings"]}
    listed = {it["path"] for it in document["unchecked"] if "convergence" in it["questions"]}
    disagreements = []
    for finding in document["findings"]:
        program, witness = programs[finding["path"]], finding["witness"]
        if not any(map(program.fails, [witness["n"]] if "n" in witness else program.sizes)):
            disagreements.append(f"false: {finding['message']}\n{program.text()}")
    for name, program in programs.items():
        if name not in found | listed and any(map(program.fails, program.sizes)):
            disagreements.append(f"missed:\n{program.text()}")
    if disagreements:
        pytest.fail("\n".join(disagreements), pytrace=False)
    assert len(programs) / 6 < len(found) < len(programs) * 5 / 6
    assert len(listed - found) < len(programs) / 6
