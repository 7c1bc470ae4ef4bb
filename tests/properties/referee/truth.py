"""What really goes wrong in a generated program, for some inputs."""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from referee.brute_force import ExtremeRun, Run, TooLarge
from referee.memory import Garbage

MOST_ELEMENTS = 250_000


class Truth:
    def __init__(self, program, inputs):
        self.program = program
        self.inputs = inputs
        self.sizes = program.fixed | inputs
        self.count = self._value(program.count)
        if self.count > MOST_ELEMENTS and not program.is_huge:
            raise TooLarge
        kind = ExtremeRun if program.is_huge else Run
        self.run = kind(program.text, inputs, tracks_values=program.is_about_memory)
        self.out, self.tile = self.run.buffers["out"], self.run.buffers["tile"]

    def _value(self, expression):
        return eval(expression.replace(" / ", " // "), dict(self.sizes))

    @cached_property
    def _stored_by_launch(self):
        indices = defaultdict(list)
        for index, (launch, *_), _ in self.out.stores:
            indices[launch].append(index)
        return [indices[launch + 1] for launch in range(self.run.launches)]

    @cached_property
    def gaps(self):
        """A launch with no blocks is rejected, which is another rule's matter."""
        if not self.run.launches or self.program.first is None:
            return set()
        written = set.intersection if self.program.has_passes else set.union
        meant = set(range(self._value(self.program.first), self.count))
        return meant - written(*map(set, self._stored_by_launch))

    @cached_property
    def repeats(self):
        """The elements that one launch writes twice."""
        lists = map(sorted, self._stored_by_launch)
        return {one for it in lists for one, other in pairwise(it) if one == other}

    @cached_property
    def overruns(self):
        return self.out.outside(self.count)

    @cached_property
    def past_tile(self):
        return self.tile.outside(self.tile.size)

    @property
    def shared_race(self):
        return any(any(it.conflicts()) for it in self.run.buffers.values() if it.is_shared)

    @property
    def global_race(self):
        return any(any(it.conflicts()) for it in self.run.buffers.values() if not it.is_shared)

    @property
    def stores_garbage(self):
        return any(isinstance(value, Garbage) for *_, value in self.out.stores)

    def loads_garbage(self, thread, block, slot):
        loads = self.tile.empty_loads
        return any((index, party[1], party[3]) == (slot, block, thread) for index, party in loads)

    @property
    def misaligned(self):
        """Each thread, with the byte at which it loads."""
        buffers = self.run.buffers.values()
        return {(party[3], 4 * index) for it in buffers for index, party in it.misaligned}

    def lacks_element(self, index):
        """It may count from a pointer that the kernel was given."""
        return any(offset + index in self.gaps for offset in self.run.offsets)

    def lacks_index(self, index):
        """An index of an axis is an element, a column, a row or a plane."""
        return index in self._gap_coordinates if self.program.axes else self.lacks_element(index)

    @cached_property
    def _gap_coordinates(self):
        coordinates, rest = set(), self.gaps
        for length in (self.sizes[name] for name in self.program.axes):
            coordinates |= {it % length for it in rest}
            rest = {it // length for it in rest}
        return coordinates

    def passes_the_end_at(self, index):
        is_an_axis_end = any(index == self.sizes[name] for name in self.program.axes)
        is_an_element = any(offset + index in self.overruns for offset in self.run.offsets)
        return is_an_element or (is_an_axis_end and bool(self.overruns))

    def races(self, one, slot, other):
        return any({one, other} == set(threads) for _, *threads in self.tile.conflicts(slot))

    def evident_faults(self):
        """Those that the text itself shows to be faults, and that must therefore be reported."""
        if self.program.is_huge:
            return ["wrap"] if self.run.wraps else []
        if self.program.is_about_memory:
            faults = {"garbage": self.stores_garbage, "misalignment": self.misaligned}
            return [name for name, is_present in faults.items() if is_present]
        faults = {
            "gap": self.program.states_extent and self.gaps,
            "overrun": (self.out.size or self.program.grid_states_extent) and self.overruns,
            "overrun of the tile": self.past_tile,
            "shared race": self.shared_race,
            "global race": self.global_race,
        }
        return [name for name, is_present in faults.items() if is_present]
