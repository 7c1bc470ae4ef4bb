"""Limits: does a number of the launch pass what the GPU allows?

    work<<<dim3(1, min(rows, 65536)), 32>>>()

Each quantity is compared with its limit, under the host's own checks. Here the solver finds
rows = 65,536, and the cap shows that the code meant to respect the limit.
"""

from __future__ import annotations

from cudalint.analysis.grading import UNREAD_CHECK, grade, realistic
from cudalint.analysis.program.fallbacks import is_one_of_a_sweep
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.view import Inquiry, View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.guards import division_in
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import LONG, IntType
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Dim3, Event
from cudalint.symbolic.solve.query import Query, Unknown, depends_on
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.arithmetic import limits
from cudalint.symbolic.terms.conditions import Path, necessary
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.term import (
    DIVIDED,
    FALSE,
    INPUT,
    OPAQUE,
    PER_THREAD,
    TARGET,
    UNKNOWABLE,
    WRAPPED,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
)

_ANSWERS_OF_A_KERNEL = regex(r"\bcudaFuncGetAttributes|\bcudaOccupancy|^resident_blocks$")
_NAMES_A_LIMIT = regex(r"(?i)max\w*(?:thread|block|grid|smem|shared)")
_UNJUDGED = UNKNOWABLE | PER_THREAD | WRAPPED


class Quantity(NamedTuple):
    """`name` is "x", "y" or "z" for a dimension, and otherwise what is counted."""

    name: str
    value: Term
    limit: Term


class Breach(NamedTuple):
    name: str
    value: int
    limit: int
    verdict: Verdict


def volume(sizes: Dim3) -> Term:
    return product_of(sizes)


def block_quantities(view: View) -> list[Quantity]:
    arch, block = view.arch, view.launch.block
    return [
        Quantity("threads", volume(block), constant(arch.max_threads_per_block)),
        Quantity("z", block[2], constant(arch.max_block_z)),
    ]


def grid_quantities(view: View) -> list[Quantity]:
    most = (view.arch.max_grid_x, view.arch.max_grid_y, view.arch.max_grid_z)
    return list(map(Quantity, "xyz", view.launch.grid, map(constant, most)))


def breach(view: View, quantity: Quantity, signs: Sign = Sign.NONE) -> Breach | None:
    if (quantity, signs) not in view.facts:
        query = exceeding(view, quantity)
        with view.asking("limits", quantity.name):
            view.facts[quantity, signs] = query and _breach(view, quantity, query, signs)
    found: Breach | None = view.facts[quantity, signs]
    return found


def exceeding(view: View, quantity: Quantity) -> Query | None:
    _, value, limit = quantity
    if (value.traits | limit.traits) & _UNJUDGED:
        return None
    is_over = build.compare("<", limit, value)
    return (
        None
        if is_over is FALSE
        else Query((is_over,), view.launch.conditions, shown=(value, limit))
    )


def _breach(view: View, quantity: Quantity, query: Query, signs: Sign) -> Breach | None:
    name, value, limit = quantity
    signs |= Sign.MEANT if _is_guarded_wrongly(view, quantity) else Sign.NONE
    assumed: Path = ()
    if not signs and _has_a_checked_sibling(view.launch, quantity):
        division = division_in(value)
        # Ex) blocks of `min(rows, 128 / columns)` rows may have a single one.
        is_adapted = division is not None and bool(inputs_of([division.unit]))
        signs, assumed = Sign.MEANT, () if is_adapted else realistic(value)
    suspicion = Suspicion(query, [value], signs=signs, assumed=assumed, bounded=(value, limit))
    verdict = grade(view, suspicion)
    if verdict is None:
        return None
    if value not in view.launch.grid and _is_made_only_if_it_fits(view.launch):
        view.give_up(Unknown("the launch is made only if the runtime says that the kernel fits"))
        return None
    if _is_looked_up_first(view.launch, value):
        view.give_up(UNREAD_CHECK)
        return None
    if bound := _bound_out_of_sight(view.launch, value):
        view.give_up(depends_on(bound, "whether the launch is made"))
        return None
    if is_one_of_a_sweep(view.launch):
        view.give_up(Unknown("a loop tries several shapes, and may pass over one that is refused"))
        return None
    scenario = verdict.scenario
    return Breach(name, scenario.integer(value) or 0, scenario.integer(limit) or 0, verdict)


def _is_made_only_if_it_fits(launch: Launch) -> bool:
    """Ex) `if (threads <= attributes.maxThreadsPerBlock)`, or a test of the occupancy."""
    tests = (it for it in launch.event.at.path if it not in launch.host.required)
    return any(_ANSWERS_OF_A_KERNEL.search(it.name) for it in leaves_with(OPAQUE | TARGET, tests))


def _is_looked_up_first(launch: Launch, value: Term) -> bool:
    """Ex) `if (supported.count(threads))`, in the round of a loop that has 2,048."""
    tests = (it for it in launch.event.at.path if it not in launch.host.required)
    answers = leaves_with(OPAQUE | INPUT, tests)
    asked = {it.integer for test in answers for it in launch.host.asked_with.get(test, test.args)}
    return not asked.isdisjoint(_fixed_amounts(launch, value))


def _fixed_amounts(launch: Launch, value: Term) -> set[int]:
    """The host knows a block's dynamic shared memory, but seldom its static part."""
    is_of_shape = value in launch.grid or value is volume(launch.block) or value in launch.block
    amounts = [value] if is_of_shape else [value, launch.event.shared_bytes]
    return {it.integer for it in amounts if it.integer and value.integer}


def _bound_out_of_sight(launch: Launch, value: Term) -> Term | None:
    """Return an unknown number that a size is held to, and that may be the GPU's limit.

    Ex) `if (bytes <= most_shared())`, for a constant `bytes`, or `min(2048, max_threads())`
    """
    amounts, event = _fixed_amounts(launch, value), launch.event
    tests = (it for it in subterms(event.at.path) if it.op in ("<", "<="))
    bounds = [it.args[1] for it in tests if it.args[0].integer in amounts]
    used = inputs_of([*launch.grid, *launch.block, *launch.arguments])
    unused = [it for it in leaves_with(INPUT | OPAQUE, bounds) if it not in used]
    capped = build.without_casts(value)
    caps = leaves_with(INPUT, capped.args if capped.op == "min" else ())
    return next(iter([*unused, *(it for it in caps if _NAMES_A_LIMIT.search(it.name))]), None)


def _is_guarded_wrongly(view: View, quantity: Quantity) -> bool:
    """Say whether the code tries to respect the limit, however far off it is."""
    launch, value = view.launch, build.without_casts(quantity.value)
    # Ex) `dim3(min(w, 1024), min(h, 1024))`: each factor is capped at the limit of their product.
    if quantity.name == "threads":
        open_sizes = [build.without_casts(each) for each in launch.block if inputs_of([each])]
        caps = [[arg.value for arg in size.args] if size.op == "min" else [] for size in open_sizes]
        return len(caps) > 1 and all(quantity.limit.value in each for each in caps)
    if quantity.name not in ("y", "z") or quantity.value not in launch.grid:
        return False
    # Ex) `min(rows, maxGridSize[0])`: y is held to the limit of x.
    if value.op == "min" and not all(inputs_of([arg]) for arg in value.args):
        return True
    return any(_is_checked(value, *sides, quantity.value) for sides in _upper_bounds(launch))


def _upper_bounds(launch: Launch) -> list[tuple[Term, Term]]:
    return [(it.args[0], it.args[1]) for it in launch.conditions if it.op in ("<", "<=")]


def _has_a_checked_sibling(launch: Launch, quantity: Quantity) -> bool:
    """Ex) `if (grid.z > 65535) ...`, with nothing of the kind for y."""
    if quantity.name not in ("y", "z") or quantity.value not in launch.grid:
        return False
    sibling = build.without_casts(launch.grid[1 if quantity.name == "z" else 2])
    return any(
        build.without_casts(checked) is sibling
        and abs((bound.integer or 0) - (quantity.limit.integer or 0)) <= 1
        for checked, bound in _upper_bounds(launch)
    )


def _is_checked(value: Term, checked: Term, bound: Term, dimension: Term) -> bool:
    """Ex) `if (count > UINT_MAX) abort();` only protects a cast, and says nothing of the grid."""
    casts = [part.type for part in subterms([dimension]) if part.op == "cast"]
    ends = {
        limits(type)[1] + past for type in casts if isinstance(type, IntType) for past in (0, 1)
    }
    return (
        build.without_casts(checked) is value and not inputs_of([bound]) and bound.value not in ends
    )


def _loudest(breaches: list[Breach | None]) -> Breach | None:
    return max(filter(None, breaches), key=lambda each: each.verdict.level, default=None)


def block_breach(view: View) -> Breach | None:
    signs = Sign.MEANT if is_swapped(view) else Sign.NONE
    return _loudest([breach(view, each, signs) for each in block_quantities(view)])


def grid_breach(view: View) -> Breach | None:
    x, *others = grid_quantities(view)
    # Ex) `<<<count, 32>>>`: two billion blocks are beyond any memory, unless the size is wrong.
    is_x_telling = view.arch.max_grid_x < 2**31 - 1 or not inputs_of([x.value])
    return _loudest([breach(view, each) for each in [x] * is_x_telling + others])


def is_swapped(view: View) -> bool:
    """Say whether the grid looks like a block, and the block is some size divided by it."""
    launch = view.launch
    threads = view.base.integer(volume(launch.grid))
    if threads is None or not 1 < threads <= view.arch.max_threads_per_block:
        return False
    if any(size.traits & DIVIDED for size in launch.grid):
        return False
    for grid_size, block_size in zip(launch.grid, launch.block, strict=True):
        division = division_in(block_size)
        if division and view.base.integer(division.unit) == grid_size.value:
            return True
        if block_size.value is not None and block_size.traits & DIVIDED:
            return threads % 32 == 0
    return False


@question("limits")
def empty_dimension(view: View) -> tuple[str, Verdict] | None:
    """Return a dimension that can be zero, named like "grid.x"."""
    launch, found = view.launch, None
    for part, sizes in (("grid", launch.grid), ("block", launch.block)):
        for axis, size in zip("xyz", sizes, strict=True):
            is_open = not size.value and not size.traits & _UNJUDGED
            if is_open and (verdict := grade(view, _is_empty(view, size), found and found[1])):
                found = f"{part}.{axis}", verdict
    return found


def _is_empty(view: View, size: Term) -> Suspicion:
    query = Query((build.compare("==", size, ZERO),), view.launch.conditions)
    division = division_in(size)
    if division is None or division.rounding != "down":
        return Suspicion(query, [size], signs=Sign.NO_DATA)
    # Ex) `rows / 4 / groups` is zero for data that is small, but not empty.
    few = {it: max((division.unit.integer or 0) - 1, 2) for it in inputs_of([division.extent])}
    return Suspicion(query._replace(usual=few if len(few) == 1 else {}), [size])


def broken_cluster(view: View, size: Term, unit: Term) -> Verdict | None:
    """Find sizes for which a dimension of the grid is no multiple of the cluster's."""
    # Ex) `clusterDim.x = cluster`: an input may be tied to the grid by the caller.
    if inputs_of([unit]) or (size.traits | unit.traits) & _UNJUDGED:
        return None
    has_rest = build.compare("!=", build.binary("%", LONG, size, unit), ZERO)
    division = division_in(size)
    # Ex) `(n + 63) / 64` is rounded up to blocks, but not to clusters.
    signs = Sign.MEANT if division and division.rounding == "up" else Sign.NONE
    with view.asking("limits"):
        query = Query((has_rest,), view.launch.conditions, shown=(size, unit))
        return grade(view, Suspicion(query, [size], signs=signs))


def host_breach(inquiry: Inquiry, event: Event, value: Term, most: int) -> Verdict | None:
    """Find inputs that lead to an event on the host with a value above a limit."""
    query = Query((build.compare("<", constant(most), value),), necessary(event.at.path))
    with inquiry.asking("limits"):
        return grade(inquiry, Suspicion(query, [value], bounded=(value, constant(most))))
