"""A launch seen on one GPU, and the way that questions about it are put to the solver."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property, wraps
from itertools import cycle
from typing import Any, TypeVar

from cudalint.analysis import budgets
from cudalint.analysis.program.launch import POSITIONS, Launch, bare_input
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.occupancy import best_block_threads, occupancy
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Trace
from cudalint.symbolic.solve.query import (
    Answer,
    Impossible,
    Method,
    Query,
    Range,
    Unknown,
    Witness,
)
from cudalint.symbolic.solve.solver import Solver
from cudalint.symbolic.terms.build import compare
from cudalint.symbolic.terms.conditions import Path, necessary, settled
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.scenario import Scenario, TargetLookup
from cudalint.symbolic.terms.term import (
    CHOSEN,
    FALSE,
    INPUT,
    PER_THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
)

Fact = TypeVar("Fact")

# Primes, so that no coefficient equals another by chance.
_TELLING_SIZES = (1031, 1033, 1039, 1049, 1051, 1061, 1063, 1069, 1087, 1091, 1093, 1097)
_TELLING_BLOCKS = (64, 4, 2)


class Options(NamedTuple):
    """What the user asked to hear, and the ranges that they stated for inputs, by name."""

    strict: bool
    warn_limits: bool
    ranges: Mapping[str, Range]


class Inquiry:
    """Asks the solver, on behalf of one question at a time."""

    launch: Launch | None = None

    def __init__(
        self, gpu: Gpu, options: Options, ledger: budgets.Ledger, host: Trace | None
    ) -> None:
        self.host = host
        self._memory = ledger.memories[gpu.name]
        self.gpu = gpu
        self.options = options
        self.base = Scenario({}, _target_lookup(gpu))
        self._solvers: dict[str, Solver] = {}
        self.question = self._part = ""
        self.doubts = 0  # how often a question has been given up on
        self._counted: Counter[str] = Counter()

    @contextmanager
    def asking(self, question: str, part: str = "") -> Iterator[None]:
        """Each part of a question has a budget of its own."""
        outer, outer_part = self.question, self._part
        self.question, self._part = question, part
        launch = self.launch
        if launch is None:
            budget = EFFORT.extra(budgets.QUESTION_EFFORT)
        else:
            budget = launch.ledger.budget(
                launch.event.kernel_name, question + part, launch.is_clear
            )
        with budget:
            yield
        if outer != question:
            self._solvers.pop(question, None)  # with the answers that it holds
        self.question, self._part = outer, outer_part

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Limits that nobody asked to see share a small budget."""
        start = EFFORT.spent
        with EFFORT.extra(budgets.COUNTING_EFFORT - self._counted[self.question]):
            yield
        self._counted[self.question] += EFFORT.spent - start

    def count(self) -> None:
        """Note a limit that is only counted."""
        if self.launch:
            self.launch.ledger.counted.setdefault(self._counting_key(self.launch), self.launch)

    def is_counted(self) -> bool:
        """The instantiations of one call merge into one limit, so the first speaks for all."""
        if self.launch is None:
            return False
        first = self.launch.ledger.counted.get(self._counting_key(self.launch), self.launch)
        return first is not self.launch

    def _counting_key(self, launch: Launch) -> Hashable:
        return launch.site, launch.event.at.callers[:1], self.question, self._part, self.gpu.name

    @cached_property
    def premises(self) -> Path:
        """What every query about a launch takes as given."""
        return ()

    @property
    def solver(self) -> Solver:
        if self.question not in self._solvers:
            self._solvers[self.question] = Solver(
                self.base, self.options.ranges, budgets.PER_QUERY, self._memory
            )
        return self._solvers[self.question]

    def find(self, query: Query) -> Answer:
        return self.solver.find(query)

    def rules_out(self, query: Query) -> bool:
        return isinstance(self.find(query._replace(wants_witness=False)), Impossible)

    def is_closed(self, path: Path) -> bool:
        """Say whether tests of unknown values contradict each other. No witness heeds those.

        Ex) `if (n > 1000) return; if (n > 2000) ...`, whatever `n` is
        """
        uniform = [it for it in path if not it.traits & PER_THREAD]
        unknown = tuple(it for it in uniform if it.traits & UNKNOWABLE)
        query = Query(unknown, necessary(uniform), methods=Method.PROOF)
        with EFFORT.extra(budgets.PLAIN_EFFORT):
            return bool(unknown) and self.rules_out(query)

    def example(self, query: Query) -> Scenario | None:
        answer = self.find(query)
        return answer.scenario if isinstance(answer, Witness) else None

    def give_up(self, why: Unknown) -> None:
        """Record that the question was not answered in full, so that the user is told."""
        self.doubts += 1
        if self.launch:
            self.launch.unanswered[self.question, why] = None
            self.launch.ledger.open.add((self.launch.site, self.question))

    def is_futile(self, query: Query, unknowable: int = UNKNOWABLE) -> bool:
        """A query that rests on unknown values has no witness, and a proof is of no more use
        once the question has been given up on, for any instantiation at this site.
        """
        if not self.launch or (self.launch.site, self.question) not in self.launch.ledger.open:
            return False

        def is_unknown(term: Term) -> bool:
            return any(each not in query.ends for each in leaves_with(unknowable, [term]))

        conditions = (*query.conditions, *query.given)
        return any(map(is_unknown, query.shown)) or FALSE in settled(
            conditions, lambda test: FALSE if is_unknown(test) else test, unknowable
        )

    def is_first_at_its_site(self, fault: Hashable) -> bool:
        """The instantiations at one site merge into the finding of the first."""
        if self.launch is None:
            return True
        key = (self.launch.site, self.question, fault)
        return self.launch.ledger.explained.setdefault(key, self.launch) is self.launch


class View(Inquiry):
    """A launch on one GPU, or on all GPUs that make no difference to it."""

    launch: Launch

    def __init__(self, launch: Launch, gpu: Gpu, options: Options) -> None:
        super().__init__(gpu, options, launch.ledger, launch.host)
        self.launch = launch
        self.arch = arch = gpu.arch
        self.facts: dict[Hashable, Any] = {}
        most = [arch.max_block_x, arch.max_block_y, arch.max_block_z]
        most += [arch.max_grid_x, arch.max_grid_y, arch.max_grid_z]
        self._most = dict(zip(POSITIONS, most, strict=True))

    def query(self, conditions: Path, given: Path = (), shown: Iterable[Term] = ()) -> Query:
        """Ask about the threads of this launch, at sizes for which it is made and accepted."""
        given = (*self.premises, *given)
        return Query(conditions, given, self.launch.ends, tuple(shown), ranges=self._ranges)

    @cached_property
    def premises(self) -> Path:
        return (*self.launch.conditions, *self.accepted)

    @cached_property
    def accepted(self) -> Path:
        """The conditions under which the GPU accepts the grid and the block."""
        ends = self.launch.ends
        most_threads = constant(self.arch.max_threads_per_block)
        conditions = [compare("<", ZERO, ends[index]) for index in POSITIONS]
        conditions += [compare("<=", ends[it], constant(most)) for it, most in self._most.items()]
        return necessary([*conditions, compare("<=", product_of(self.launch.block), most_threads)])

    @cached_property
    def _ranges(self) -> dict[Term, Range]:
        return {index: (0, most - 1) for index, most in self._most.items()}

    @cached_property
    def telling(self) -> Scenario:
        """Sizes at which the coefficients of an index can be told apart and put in order."""
        launch = self.launch
        inputs = leaves_with(CHOSEN, [*launch.grid, *launch.block, *launch.leaves_used])
        sizes = cycle(_TELLING_SIZES)
        values = {
            it: next(sizes) if it.traits & INPUT and it.type.size_bytes > 1 else 1 for it in inputs
        }
        for size, value in zip(launch.block, _TELLING_BLOCKS, strict=True):
            if (leaf := bare_input(size)) is not None:
                values[leaf] = value
        return self.base.choosing(values)

    @cached_property
    def telling_as_launched(self) -> Scenario:
        """The same, but with the sizes that would keep this launch from being made put right."""
        telling = self.telling
        unmet = [it for it in self.launch.conditions if telling.value(it) == 0]
        if not unmet:
            return telling
        sizes = leaves_with(CHOSEN, unmet)
        fixed = {it: value for it, value in telling.chosen.items() if it not in sizes}
        query = Query((), self.launch.conditions, shown=tuple(sizes), fixed=fixed)
        example = self.example(
            query._replace(usual={it: telling.chosen.get(it, 1) for it in sizes})
        )
        return telling.choosing(example.chosen) if example else telling


def question(name: str) -> Callable[[Callable[[View], Fact]], Callable[[View], Fact]]:
    """Answer once for each view, within a budget. What stays unknown is booked under the name."""

    def decorate(ask: Callable[[View], Fact]) -> Callable[[View], Fact]:
        @wraps(ask)
        def answer(view: View) -> Fact:
            if ask not in view.facts:
                with view.asking(name, ask.__name__):
                    view.facts[ask] = ask(view)
            fact: Fact = view.facts[ask]
            return fact

        return answer

    return decorate


@cache
def _target_lookup(gpu: Gpu) -> TargetLookup:
    """Answer the program's queries. Registers are unknown, so occupancy is the most possible."""

    def look_up(query: Term, scenario: Scenario) -> int | None:
        if not query.args:
            value = getattr(gpu, query.name, None) or getattr(gpu.arch, query.name, None)
            return value if isinstance(value, int) else None
        first, second = (scenario.integer(arg) for arg in query.args)
        if first is None or second is None:
            return None
        if query.name == "resident_blocks":
            return occupancy(gpu.arch, max(first, 1), None, 0, second, True).blocks_per_sm
        limit = min(filter(None, (second, query.source)), default=0)  # the kernel's launch bound
        return best_block_threads(gpu.arch, None, first, limit)

    return look_up
