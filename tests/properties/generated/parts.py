"""The parts that shapes share, each in its right and its wrong spellings."""

from typing import NamedTuple

from generated.program import block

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
    "blocks_by_cases({n}, {per})",
)
# Blocks along each axis: one, equal, and each axis in turn the longest.
_BLOCKS = ((1, 1, 1), (3, 3, 3), (7, 2, 3), (2, 7, 3), (3, 2, 7))
_RAGGED = (1, -1, 2)


class Sizes(NamedTuple):
    """Constants and one trial with no inputs, or no constants and several trials."""

    fixed: dict
    trials: list


class Chooser:
    """`slips` is the chance that a part is wrong."""

    def __init__(self, chance):
        self.any = chance.choice
        self.slips = 0.16
        self._chance = chance

    def whether(self):
        return self.any((True, False))

    def mostly(self, right, *wrong):
        """One of the right parts, or now and then a wrong one."""
        return self.any(wrong if self._chance.random() < self.slips else right)

    def sizes(self, names, unit):
        """Constants for half of the programs, often just beside a multiple of `unit`."""
        if self.whether():
            offsets = (0, 0, 1, -1, self._chance.randrange(unit))
            values = (unit * self._chance.randint(1, 6) + self.any(offsets) for _ in names)
            return Sizes(dict(zip(names, values, strict=True)), [{}])
        return self.inputs(names, unit)

    def inputs(self, names, unit):
        """Trials of whole and of ragged multiples of `unit`."""
        trials = [
            {name: unit * blocks[axis] + offsets[axis] for axis, name in enumerate(names)}
            for blocks in _BLOCKS
            for offsets in ((0, 0, 0), _RAGGED)
        ]
        return Sizes({}, trials)

    def among(self, trials):
        """One of these as constants for half of the programs, and all as inputs for the rest."""
        return Sizes(self.any(trials), [{}]) if self.whether() else Sizes({}, trials)

    def rounded_up(self, n, per):
        return self.any(ROUNDED_UP).format(n=n, per=per)

    def grid(self, n, per):
        rounded = self.rounded_up(n, per)
        wrong = (f"{n} / {per}", "3", f"min({rounded}, 4)", f"({n} - 1) / (2 * {per}) + 1")
        return self.mostly([rounded], *wrong)

    def right_index(self, axis, block):
        return self.any(GLOBAL_INDICES).format(a=axis, block=block)

    def index(self, axis, block):
        wrong = (
            f"threadIdx.{axis}",
            f"blockIdx.{axis} * 2 * blockDim.{axis} + threadIdx.{axis}",
            f"blockIdx.{axis} + threadIdx.{axis}",
        )
        return self.mostly([self.right_index(axis, block)], *wrong)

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
