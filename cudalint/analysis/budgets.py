"""How much work the analysis may do. Budgets count steps, never seconds, so results don't vary.

`--budget` multiplies the steps of the evaluator, and the effort that a question may take.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from cudalint.ir.spans import Span
from cudalint.symbolic.solve.methods import Allowance
from cudalint.symbolic.solve.solver import Memory
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import Term

# The evaluator, in steps.
HOST_STEPS = 150_000
KERNEL_STEPS = 30_000
# For the first run of a kernel, in any instantiation, until the file's kernels have taken this.
FIRST_KERNEL_STEPS = 70_000
# The first run of a kernel with each grid and block goes ahead until the file has taken this much.
FILE_STEPS = 1_200_000
# What host code that launches nothing gets, and further instantiations of a kernel with no launch.
SPARE_STEPS = 40_000
# All instantiations and calls of a kernel or launcher are run, if together they take no more.
STEPS_FOR_EACH_KERNEL = 8_000
STEPS_FOR_EACH_LAUNCHER = 12_000
# Other kernels are run again until they have taken this much: for the same launch written
# elsewhere, as in a dispatch on flags, and for further instantiations and repeats at one site.
STEPS_FOR_OTHER_SITES = 30_000
STEPS_FOR_REPEATS = 20_000
# Then the sites that are cheapest to finish are finished, if their kernel was read in full.
STEPS_FOR_FINISHING = 400_000
LAUNCHES_PER_SITE = 1_024
# What a report adds, for the stack and shared memory of each instantiation.
REPORT_STEPS = 300_000

# Callers in other files. Past any of these, a launcher keeps its free inputs.
CALLER_STEPS = 40_000
STEPS_FOR_CALLERS = 120_000
CALLS_PER_SITE = 32

# The solver, in effort.
PER_QUERY = Allowance(elimination=3_000, probes=12_000, shrinking=60_000, z3_steps=15_000)
QUESTION_EFFORT = 50_000
# A kernel that is hard at one launch is so at the others: past this much, a question gets only the
# least. Past the question's total for the file, each kernel gets what a few plain proofs take.
# Each question has a total of its own, or else those that are asked last would starve.
KERNEL_EFFORT = 50_000
LEAST_EFFORT = 1_500
FILE_EFFORT = 700_000
PLAIN_EFFORT = 16_000
# A kernel that was read in full, and has only known addresses, can get every answer.
CLEAR_EFFORT = 150_000
CLEAR_FILE_EFFORT = 3_000_000
_DISCOUNT = 4  # on a question that was answered within its budget
# Limits that are only counted, for each question.
COUNTING_EFFORT = 4_000
# Finding out when a confirmed fault shows, and which cause it has.
EXPLAINING_EFFORT = 150_000


class Ledger:
    """The effort that the questions about one part have taken, and the work that they share.

    The part has a `share` of each budget that is for a file, and `factor` times each budget.
    """

    def __init__(self, share: float = 1, factor: int = 1) -> None:
        self.share = share
        self._factor = factor
        self._by_kernel: Counter[tuple[str, str]] = Counter()
        self._totals: Counter[str] = Counter()
        shared = Memory({}, {}, {}, {}, {})
        self.memories: dict[str, Memory] = defaultdict(  # by GPU
            lambda: shared._replace(proofs={}, examples={}, checked={})
        )
        self.twins: dict[Term, Term] = {}  # another thread's copy of each position
        self.open: set[Hashable] = set()  # each site and question that has been given up on
        self.named: dict[Span, None] = {}  # the places that a reason gives only the line of
        self.counted: dict[Hashable, object] = {}  # the first launch of a call to have a limit
        self.explained: dict[Hashable, object] = {}  # the first launch of a site to have a fault

    @contextmanager
    def budget(self, kernel_name: str, question: str, is_clear: bool) -> Iterator[None]:
        key, start = (kernel_name, question), EFFORT.spent
        is_late = self._totals[question] > FILE_EFFORT * self.share
        allowed, most = (PLAIN_EFFORT,) * 2 if is_late else (QUESTION_EFFORT, KERNEL_EFFORT)
        allowed = LEAST_EFFORT if self._by_kernel[key] >= most else allowed
        has_room = self._totals[question] <= CLEAR_FILE_EFFORT * self.share
        if is_clear and has_room and self._by_kernel[key] < CLEAR_EFFORT:
            allowed = CLEAR_EFFORT
        with EFFORT.extra(allowed * self._factor):
            yield
            unspent = max(EFFORT.deadline - EFFORT.spent, 0) / self._factor
        # What a fault took to explain says nothing of how hard the kernel is.
        taken = int(allowed - unspent)
        self._by_kernel[key] += taken // _DISCOUNT if unspent else taken
        self._totals[question] += (EFFORT.spent - start) // self._factor
