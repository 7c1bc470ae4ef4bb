"""Which entries and kernels of a file have to be checked together.

    void clear(float *v) { fill<<<4, 256>>>(v); }
    void step(float *v) { fill<<<4, 256>>>(v); scale<<<4, 256>>>(v); }
    void show(float *v) { print<<<1, 1>>>(v); }

One launch of an entry may do what another leaves undone, and the launches of a kernel share their
budgets. So `clear`, `step`, `fill` and `scale` are one group. `show` and `print` are another, and
nothing in the body of `print` bears on the first.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from cudalint.analysis.program.bodies import Bodies
from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.launch import Launch
from cudalint.ir.program import Function
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Trace

# Each group may overdraw its share by one run of a kernel, so this bounds a file's cost.
_MAX_GROUPS = 16


class Group(NamedTuple):
    """Some of what a `FileAnalysis` has under these names."""

    host_traces: list[Trace]
    launches: list[Launch]
    beside: list[Launch]
    unlaunched: list[Function]

    @property
    def kernel_names(self) -> list[str]:
        launched = (it.event.kernel_name for it in (*self.launches, *self.beside))
        return [*dict.fromkeys((*launched, *(it.name for it in self.unlaunched)))]

    def share_of(self, whole: Group) -> float:
        """Return the part of the file's budgets that is due: by its kernels, or by its launches."""
        by_kernels = len(self.kernel_names) / len(whole.kernel_names) if self.kernel_names else 1
        return max(by_kernels, len(self.launches) / max(len(whole.launches), 1))


def whole_of(file: FileAnalysis) -> Group:
    return Group(file.checked_traces, file.launches, file.beside, file.unlaunched)


def groups_of(file: FileAnalysis) -> list[Group]:
    whole = whole_of(file)
    if len(whole.kernel_names) < 2 or _launches_from_kernels(file):
        return [whole]
    launches = (*whole.launches, *whole.beside)
    leaders = _leaders((it.host, it.event.kernel_name) for it in launches)
    leaders |= {name: name for name in whole.kernel_names if name not in leaders}
    order = {leader: at for at, leader in enumerate(dict.fromkeys(leaders.values()))}
    groups = [Group([], [], [], []) for _ in range(min(len(order), _MAX_GROUPS))]
    home = {it: groups[order[leader] * len(groups) // len(order)] for it, leader in leaders.items()}
    for trace in whole.host_traces:
        home.get(trace, groups[0]).host_traces.append(trace)
    for launch in whole.launches:
        home[launch.host].launches.append(launch)
    for launch in whole.beside:
        home[launch.host].beside.append(launch)
    for kernel in whole.unlaunched:
        home[kernel.name].unlaunched.append(kernel)
    return groups


def _leaders(ties: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    """Return, for each end of a tie, one end that stands for all that are tied to it."""
    above: dict[Hashable, Hashable] = {}

    def leader(end: Hashable) -> Hashable:
        while above.setdefault(end, end) != end:
            above[end] = above[above[end]]
            end = above[end]
        return end

    for one, other in ties:
        first, second = leader(one), leader(other)
        above[first] = second
    return {end: leader(end) for end in above}


def _launches_from_kernels(file: FileAnalysis) -> bool:
    """Which kernels such a launch ties together shows only once they are run."""
    program = file.program
    made = {it.event.at.span for it in file.launches}
    others = [it.span for it in program.launch_sites if it.span not in made]
    on_device = [*program.kernels, *(it for it in program.functions if it.is_device)]
    return bool(others) and any(map(Bodies(on_device).around, others))
