"""What a caller that is out of sight would pass, as far as a launch and its kernel show it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import cycle

from cudalint.analysis.extents import guarded_indices
from cudalint.analysis.program.launch import (
    Launch,
    bare_input,
    events_of,
    inputs_of,
    once_for_a_launch,
)
from cudalint.analysis.program.view import Inquiry
from cudalint.analysis.threads.guards import division_in
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import ArrayType
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.collective_events import BlockCall
from cudalint.symbolic.evaluate.events import Trace
from cudalint.symbolic.evaluate.unseen_checks import MAY_GO_ON
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms.build import COMPARISONS, compare, negate, without_casts
from cudalint.symbolic.terms.conditions import Path, necessary, settled
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.linear import slope, steps, summands
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    CHOSEN,
    FALSE,
    INPUT,
    OPAQUE,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    TRUE,
    ZERO,
    Term,
    constant,
    divisions,
    leaves_with,
    subterms,
)

# Sizes of data, for one or two dimensions and for more; then parameters such as a radius.
_FEW_SIZES = (1000, 750)
_MANY_SIZES = (100, 75, 50, 30, 20, 10)
_PARAMETERS = (8, 6, 12, 5, 3, 7)
_BLOCK_THREADS = (256, 128)
_BLOCK_ROWS = (4, 2)
_PLANAR_BLOCK = (16, 16, 1)
_SOLID_BLOCKS = [(8, 8, 4), (8, 4, 2), (4, 4, 4)]
_MAX_BLOCK_THREADS = 1024
_ANY_COUNTS = (1000, 4096)  # one that leaves a block partly filled, and one that does not
_MOST_DEFAULTS = 4
_VECTOR_BYTES = (4, 8, 16, 32)
_MOST_AXIS = 3
_ROUNDS = regex(r"(?i)round|align|pad|pow|multiple|divis|gcd")


def usual_sizes(launch: Launch | None, inputs: Sequence[Term]) -> dict[Term, int]:
    """Return values that look like use: above 1, unlike each other, and no multiples of a block."""
    of_data = _sizes_of_data(launch) if launch else set(inputs)
    sizes = cycle(_FEW_SIZES if len(of_data.intersection(inputs)) <= 2 else _MANY_SIZES)
    parameters = cycle(_PARAMETERS)
    usual = {each: next(sizes if each in of_data else parameters) for each in inputs}
    usual |= {each: 1 for each in inputs if each.type.size_bytes == 1}
    return usual | usual_blocks(launch, inputs)[0]


def _sizes_of_data(launch: Launch) -> set[Term]:
    bounds = [each.guard.bound for each in guarded_indices(launch)]
    whole = [bound for bound in bounds if len(summands(bound)) == 1]
    return inputs_of([*launch.grid, *launch.block, *whole])


def counts(inquiry: Inquiry, query: Query, inputs: Sequence[Term]) -> list[Term]:
    """Leave out flags and modes, and the sizes that the code's own checks hold at 0 or 1.

    Ex) `if (mode == 1)`, or `assert(stride < 2)`.
    """
    tests = [it for it in subterms([*query.conditions, *query.given]) if it.op == "=="]
    modes = {bare_input(it.args[0]) for it in tests if it.args[1].value in (0, 1)}
    bounds = inquiry.solver.bounds(tuple(it for it in query.given if not it.traits & PER_THREAD))
    return [
        it for it in inputs if it not in modes and it.type.size_bytes > 1 and bounds.of(it)[1] > 1
    ]


def tested_flags(launch: Launch | None) -> set[Term]:
    """The code itself says what goes with a flag that it tests on the way to a launch.

    Ex) `is_half` in `bytes = n * (is_half ? 2 : 4); if (is_half) fill<float><<<...>>>(v, n);`
    """
    flags = inputs_of(filter(_is_a_flag, launch.conditions if launch else ()))
    return {it for it in flags if it.type.size_bytes == 1}


def _is_a_flag(test: Term) -> bool:
    if test.op == "not" or _tests_for_zero(test):
        test = test.args[0]
    return bare_input(test) is not None


def nonzero_pitches(query: Query, modes: Collection[Term]) -> Path:
    """Ex) `groups` in `out[row * groups + group]` is not 0, though `groups == 1` is a mode."""
    parts = subterms(query.conditions) if modes else []
    products = (it for it in parts if it.op == "*" and it.traits & PER_THREAD)
    factors = {bare_input(factor) for it in products for factor in it.args}
    return tuple(compare("<", ZERO, it) for it in modes if it in factors and it.type.size_bytes > 1)


def without_divisors(inputs: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
    """Ex) `x.numel() / points` batches are no more realistic for there being few points."""
    divisors = inputs_of(it.args[1] for it in subterms(terms) if it.op == "/")
    return [it for it in inputs if it not in divisors] or list(inputs)


def free_dimension(size: Term) -> Term | None:
    """Return the input that a dimension is, where it is given at all.

    Ex) `threads`, in `is_tuned ? threads : 512`.
    """
    tests: list[Term] = []
    arms, pending = set(), [size]
    while pending and len(tests) <= _MOST_DEFAULTS:
        part = without_casts(pending.pop())
        if part.op == "select":
            # Ex) `threads == 0 ? 36 : threads` only puts a default in the place of none.
            tests.append(TRUE if _tests_for_zero(part.args[0]) else part.args[0])
            pending += part.args[1:]
        elif part.value is None:
            arms.add(part)
    is_plain = len(arms) == 1 and not pending and not inputs_of(arms) & inputs_of(tests)
    return bare_input(arms.pop()) if is_plain else None


def _tests_for_zero(test: Term) -> bool:
    return test.op in ("==", "!=") and test.args[1].value == 0


def argument_count(host: Trace | None, terms: Sequence[Term]) -> list[Term]:
    """Return `argc`, if the terms have it."""
    names = host.parameters[:1] if host and host.is_of_main else []
    return [each for each in leaves_with(INPUT, terms) if each.name in names]


def defaults(inquiry: Inquiry, terms: Sequence[Term]) -> dict[Term, int]:
    """Return the command line with no arguments, if that leaves no input in the terms."""
    bare = dict.fromkeys(argument_count(inquiry.host, terms), 1)
    live = live_inputs(terms, inquiry.base.choosing(bare))
    left = leaves_with(INPUT, (it for it in live if it.op == "leaf"))
    return bare if left == list(bare) else {}


def may_follow_the_gpu(launch: Launch | None, inputs: Sequence[Term]) -> bool:
    """Ex) `<<<1, is_new_gpu ? 192 : 128>>>`, for a kernel whose constants test `__CUDA_ARCH__`."""
    if launch is None or not launch.entry.tests_the_architecture:
        return False
    return all(each.type.size_bytes == 1 for each in inputs) and bool(inputs_of(launch.block))


def takes_a_square(terms: Iterable[Term]) -> bool:
    """Ex) `int side = sqrt(count);`, but not `ceil(sqrt(count))`, nor `sqrt(count / 256)`"""
    converted = (it.args[0] for it in subterms(terms) if it.op == "cast")
    squares = (it.args[0] for it in converted if it.op == "sqrt")
    return any(bare_input(it.args[0] if it.op == "cast" else it) for it in squares)


def choices_by_gpu(launch: Launch | None, inputs: Sequence[Term]) -> list[Term]:
    """Return the numbers that only choose between shapes, where kernels test `__CUDA_ARCH__`.

    Ex) `tile = device.generation >= 7 ? 64 : 32`, for a kernel whose own tile follows the GPU.
    """
    if launch is None or not launch.entry.tests_the_architecture:
        return []
    shape = [*launch.grid, *launch.block, launch.event.shared_bytes]
    tests = subterms(it.args[0] for it in subterms(shape) if it.op == "select")
    in_tests = inputs_of(filter(_compares_with_a_version, tests))
    as_values: set[Term] = set()
    pending = [*shape, *launch.arguments]
    while pending:
        if (term := pending.pop()) not in as_values and term.traits & INPUT:
            as_values.add(term)
            pending += term.args[1:] if term.op == "select" else term.args
    return [it for it in inputs if it in in_tests - as_values and it.type.size_bytes > 1]


def _compares_with_a_version(test: Term) -> bool:
    return test.op in COMPARISONS and any((it.integer or 0) > 1 for it in test.args)


def usual_blocks(launch: Launch | None, free: Collection[Term]) -> list[dict[Term, int]]:
    """Return values for the inputs that are dimensions of the block, and of nothing else in sight.

    A block is whole warps, and may be whatever the kernel's constants assume.
    """
    leaves = [free_dimension(size) for size in launch.block] if launch else []
    if launch is None or not any(leaf in free for leaf in leaves):
        return [{}]
    x, y, z = leaves
    if x is None:
        shapes = [(0, rows, 1 if y else rows) for rows in _BLOCK_ROWS]
    elif x is y:
        shapes = [_PLANAR_BLOCK]
    else:
        rows = (launch.block[1].integer or 1) * (launch.block[2].integer or 1)
        usual = [max(threads // rows, 1) for threads in _BLOCK_THREADS]
        assumed = [it for it in assumed_threads(launch) if it * rows <= _MAX_BLOCK_THREADS]
        shapes = [(threads, 1, 1) for threads in dict.fromkeys(usual + assumed)]
        shapes += [_PLANAR_BLOCK] if y else []
        shapes += _SOLID_BLOCKS if y and z and THREAD_INDEX[2] in launch.leaves_used else []
    # Ex) `argc > 1 ? atoi(argv[1]) : 512` works with 512, if with anything.
    written = [
        next((it.integer for it in size.args if it.integer), 1)
        for size in map(without_casts, launch.block)
    ]
    shapes += [(written[0], written[1], written[2])] if max(written) > 1 and x else []
    return [
        {leaf: size for leaf, size in zip(leaves, shape, strict=True) if leaf} for shape in shapes
    ]


def assumed_threads(launch: Launch) -> list[int]:
    """Ex) `for (i = threadIdx.x; i < n; i += 256)`, or `__shared__ float sums[256]`."""
    inductions = [each for loop in launch.loops for each in loop.inductions]
    strides = [each.step.integer for each in inductions if each.start.traits & THREAD]
    tiles = [
        each.region.type
        for each in launch.accesses
        if each.region.space is Space.SHARED and not any(it.traits & THREAD for it in each.at.path)
        if slope(each.offset, THREAD_INDEX[0]) not in (None, ZERO)
    ]
    lengths = [tile.count for tile in tiles if isinstance(tile, ArrayType)]
    compiled = [each.shape[0].integer for each in events_of(launch.trace, BlockCall)]
    return sorted(
        {it for it in strides + lengths + compiled if it and it > 0 and it % WARP_THREADS == 0}
    )


@once_for_a_launch
def unused_axes(launch: Launch) -> dict[Term, int]:
    """A dimension that is up to the caller is 1 if the kernel never asks for its index.

    Ex) `<<<blocks, 256>>>` for a kernel without `blockIdx`. Nor does `if (threadIdx.x == 0)` ask,
    where no address has the index.
    """
    if launch.trace is None:
        return {}
    offsets = dict.fromkeys(each.offset for each in launch.accesses)
    in_addresses = set(subterms(offsets, into_leaves=True))
    is_serial = in_addresses.isdisjoint(THREAD_INDEX)
    unused = [it for it in THREAD_INDEX if is_serial or it not in launch.leaves_used]
    used = in_addresses if is_serial else launch.leaves_used
    # Ex) `dim3(blocks, planes)`, for a kernel that takes its plane from `blockIdx.z`
    is_crossed = any(it in in_addresses and launch.ends[it].value == 1 for it in BLOCK_INDEX[1:])
    unused += [it for it in BLOCK_INDEX[: 1 if is_crossed else 3] if it not in used]
    leaves = [bare_input(launch.ends[index]) for index in unused]
    return {leaf: 1 for leaf in leaves if leaf and leaf not in launch.leaves_used}


def shapes_only(launch: Launch | None, inputs: Sequence[Term]) -> bool:
    """Say whether the inputs are parameters of the launch itself, rather than sizes of the data."""
    if launch is None:
        return False
    own = {bare_input(it) for it in (*launch.block, launch.event.shared_bytes, launch.grid[0])}
    if all(map(bare_input, launch.grid)):
        own |= inputs_of(launch.grid)
    return own.difference(inputs_of(launch.arguments)).issuperset(inputs)


def has_free_grid(launch: Launch | None, inputs: Sequence[Term]) -> bool:
    """Say whether the grid is a `dim3` that the caller fills in.

    Ex) `void run(dim3 grid)`, where no size says how far the indices go.
    """
    return bool(launch and all(map(bare_input, launch.grid)) and inputs_of(launch.grid) & {*inputs})


def is_shared_out(launch: Launch | None, elements: Term) -> bool:
    """Ex) `n / blocks` elements say nothing of how many `blocks` a caller would ask for."""
    grid = set(filter(None, map(bare_input, launch.grid))) if launch else set()
    return not grid.isdisjoint(inputs_of(it.args[1] for it in divisions([elements])))


def whole_vectors(launch: Launch | None, inputs: Sequence[Term]) -> Path:
    """Return the conditions that the sizes of the data are multiples of the vectors loaded."""
    if launch is None:
        return ()
    lanes = 1
    for access in launch.global_accesses:
        element_bytes = launch.element_bytes(access.region) or launch.declared_bytes(access.region)
        if element_bytes and access.size_bytes in _VECTOR_BYTES:
            lanes = max(lanes, access.size_bytes // element_bytes)
    sizes = [each for each in inputs if each.type.size_bytes > 1] if lanes > 1 else []
    return tuple(is_multiple(it, constant(lanes)) for it in sizes if it not in with_a_tail(launch))


@once_for_a_launch
def with_a_tail(launch: Launch) -> set[Term]:
    """Return the sizes of which the kernel does what is left after whole vectors, one at a time.

    Ex) `n`, in `for (i = n / 4 * 4 + threadIdx.x; i < n; i += blockDim.x) out[i] = in[i];`
    """
    widths = {it.region: it.size_bytes for it in launch.global_accesses if it.align_bytes > 4}
    found = set()
    for access in (it for it in launch.global_accesses if it.offset.traits & INPUT):
        lanes = widths.get(access.region, 0) // access.size_bytes
        for part in divisions([steps(access.offset)[1]]) if lanes > 1 else ():
            if part.args[1].value == lanes and (size := bare_input(part.args[0])):
                found.add(size)
    return found


def odd_widths(launch: Launch | None, need: Sequence[Term], room: Sequence[Term]) -> Path:
    """Ex) a filter has a halo of `width / 2` on each side, and of `width - 1` in all."""
    halves = [it for it in divisions(need) - divisions(room) if it.args[1].value == 2]
    widths = {bare_input(it.args[0]) for it in halves if it.op == "/"}
    shaping = inputs_of([*launch.grid, *launch.block]) if launch else widths
    own = (it for it in leaves_with(INPUT, room) if it in widths - shaping)
    return tuple(negate(is_multiple(it, constant(2))) for it in own)


def whole_shares_of_a_tile(launch: Launch | None) -> Path:
    """A size that divides the data into blocks is a tile's size, and threads share it evenly.

    Ex) `<<<n / tile, tile / 2>>>`
    """
    if launch is None:
        return ()
    tiles = {without_casts(it.args[1]) for it in subterms(launch.grid) if it.op == "/"}
    shares = (it.args for it in map(without_casts, launch.block) if it.op == "/")
    return tuple(
        is_multiple(tile, share)
        for tile, share in shares
        if share.integer and without_casts(tile) in tiles and inputs_of([tile])
    )


def unread_checks(inquiry: Inquiry, inputs: Sequence[Term]) -> Path:
    """Return the host's unknown tests of these inputs, as conditions that admit nothing.

    Ex) `if (is_supported(n))`, where the function has no body in sight.
    """
    launch = inquiry.launch

    def guess(test: Term) -> Term:
        if inquiry.options.strict and test.name == MAY_GO_ON:
            return TRUE
        return TRUE if set(subterms([test], into_leaves=True)).isdisjoint(inputs) else FALSE

    if launch and not launch.host.stand_ins.keys().isdisjoint(inputs):
        return (FALSE,)  # Ex) `<<<div_up(n, 256), 256>>>`, where nothing declares `div_up`
    path = launch.event.at.path if launch else ()
    if launch and not inquiry.options.strict and _is_ruled_by_an_answer(launch, inputs):
        return (FALSE,)
    unknown = [it for it in path if it.traits & OPAQUE and not it.traits & PER_THREAD]
    return necessary(settled(unknown, guess, OPAQUE))


def _is_ruled_by_an_answer(launch: Launch, inputs: Sequence[Term]) -> bool:
    """Ex) `if (status_of(n) != 0) return;`, where the function has no body in sight."""
    asked_with = launch.host.asked_with
    tested = leaves_with(INPUT, launch.event.at.path) if asked_with else []
    answers = (it for it in tested if it in asked_with and it not in inputs)
    return not inputs_of(number for it in answers for number in asked_with[it]).isdisjoint(inputs)


def rounded_elsewhere(launch: Launch | None, inputs: Sequence[Term]) -> str | None:
    """Name a function with no body in sight whose result is among the inputs, and is not just any.

    Ex) `padded(n)`, or `multiple_of(n, 256)`, but not `count_of(level)`
    """
    for size in inputs if launch and launch.host.computed_by else ():
        if launch and (name := launch.host.computed_by.get(size)):
            numbers = launch.host.asked_with.get(size, ())
            has_a_unit = len(numbers) > 1 and any((it.integer or 0) > _MOST_AXIS for it in numbers)
            if has_a_unit or _ROUNDS.search(name):
                return name
    return None


def races_for_any_count(inquiry: Inquiry, query: Query, terms: Sequence[Term]) -> bool:
    """Say whether a race takes no more of an unknown count than that it fills some blocks.

    Ex) `<<<(count + 127) / 128, 128>>>` shows that there may be many, wherever `count` comes from.
    """
    launch = inquiry.launch
    if launch is None or inquiry.question != "conflict":
        return False
    unknown = [it for it in leaves_with(INPUT, terms) if launch.irregular_in([it])]
    cuts = filter(None, map(division_in, launch.grid))
    is_cut = {*unknown} <= inputs_of(it.extent for it in cuts if it.unit.integer)
    return is_cut and all(
        inquiry.example(query.fixing(dict.fromkeys(unknown, count))) for count in _ANY_COUNTS
    )


def live_inputs(terms: Iterable[Term], scenario: Scenario) -> set[Term]:
    """Leave out the inputs on the side of a choice that is not taken.

    Ex) `atoi(argv[1])`, in `argc > 1 ? atoi(argv[1]) : 512` with no arguments.
    """
    live: set[Term] = set()
    pending = list(terms)
    while pending:
        term = pending.pop()
        if term not in live and term.traits & CHOSEN:
            live.add(term)
            pending += _deciding(term, scenario)
    return live


def _deciding(term: Term, scenario: Scenario) -> Sequence[Term]:
    test = scenario.value(term.args[0]) if term.op in ("select", "and") else None
    if term.op == "and":
        return term.args[:1] if test == 0 else term.args
    return term.args if test is None else (term.args[0], term.args[1 if test else 2])


def warp_sizes(launch: Launch | None, inputs: Sequence[Term]) -> dict[Term, int]:
    """An input that the block is divided by, to size its shared memory, is the size of a warp.

    Ex) `<<<rows, threads, threads / device.lanes * sizeof(float)>>>`
    """
    if launch is None:
        return {}
    threads = without_casts(launch.block[0])
    quotients = [it for it in subterms([launch.event.shared_bytes]) if it.op == "/"]
    divisors = [bare_input(it.args[1]) for it in quotients if without_casts(it.args[0]) is threads]
    return {each: WARP_THREADS for each in inputs if each in divisors}
