"""Wrap: does 32-bit arithmetic overflow on the way to an address, a guard or a loop's next round?

    image[blockIdx.x * pitch] = 1;    under    <<<200000, 1>>>(image, 32768)

The product is worked out again in a type that cannot wrap, and the solver finds a thread for which
that passes the end of the real type: block 131,072.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from cudalint.analysis.extents import GuardedIndex, guarded_indices
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, bare_input, events_of, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.guards import Guard
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.spans import Span
from cudalint.ir.types import LONG, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Allocation, LoopExit, Transfer
from cudalint.symbolic.evaluate.values import Pointer
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.arithmetic import convert, limits
from cudalint.symbolic.terms.conditions import Path, conjuncts, given_suitable_data
from cudalint.symbolic.terms.linear import summands, unwrapper
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    CHOSEN,
    COUNTER,
    DATA,
    INPUT,
    OPAQUE,
    PER_THREAD,
    SIZEOF,
    TARGET,
    WRAPPED,
    Term,
    constant,
    leaves_with,
    subterms,
)

_ARITHMETIC = ("+", "-", "*", "<<", "cast")
_MOST_DIVIDING_SHIFT = 6
_MOST_GUARDS = 4


class Kind(Enum):
    INDEX = auto()
    STEP = auto()
    NARROWED = auto()  # a 64-bit product that is kept in 32 bits
    COUNT = auto()  # a product of sizes, which a guard holds the index below
    SIZE = auto()  # a 64-bit size that the host keeps in 32 bits


class Overflow(NamedTuple):
    """`elements` is the size of the data at which it happens."""

    kind: Kind
    term: Term
    span: Span
    access: Access
    exact: int
    elements: int
    verdict: Verdict

    @property
    def wrapped(self) -> int:
        return int(convert(self.exact, self.term.type) or 0)


class _Candidate(NamedTuple):
    kind: Kind
    term: Term
    span: Span
    access: Access
    path: Path
    elements: Term | None = None


@question("wrap")
def overflow(view: View) -> Overflow | None:
    """Return the loudest overflow of a launch: one wrap spoils all that is computed from it."""
    found, asked = None, set()
    asker = _Asker(view)
    for candidate in _candidates(view.launch):
        if (candidate.term, candidate.elements) not in asked:
            asked.add((candidate.term, candidate.elements))
            found = asker.overflow(candidate, found) or found
        if found and found.verdict.is_loud:
            break
    return found


def suspects(launch: Launch) -> Iterator[tuple[Term, Span]]:
    """Yield all arithmetic that the question is put to, and where it is used."""
    return ((each.term, each.span) for each in _candidates(launch))


def _candidates(launch: Launch) -> Iterator[_Candidate]:
    guarded = guarded_indices(launch)
    for each in guarded:
        alike = [it.guard for it in guarded if it.guard.index is each.guard.index]
        failing = build.negate(each.guard.condition)
        is_an_exit = any(failing in it.at.path for it in events_of(launch.trace, LoopExit))
        yield from _at_guard(each, alike, is_an_exit)
    in_guards = {part for each in guarded for part in narrow_parts(each.guard.index)}
    in_address = cache(lambda offset: list(_in_address(launch, offset, in_guards)))
    for access in launch.global_accesses:
        for kind, term in in_address(access.offset):
            yield _Candidate(kind, term, access.at.span, access, access.at.path)
    for guard, accesses in guarded:
        for term in subterms([guard.bound]):
            wide = bare_input(term.args[0]) if term.op == "cast" and _is_narrow(term) else None
            if wide and wide.type.size_bytes == 8:
                yield _Candidate(Kind.SIZE, term, launch.event.site, accesses[0], ())
    for guard, accesses in guarded:
        for term in narrow_parts(guard.bound):
            if len(inputs_of([term])) > 1 and not term.traits & PER_THREAD:
                yield _Candidate(Kind.COUNT, term, launch.event.site, accesses[0], ())


def _in_address(launch: Launch, offset: Term, in_guards: set[Term]) -> Iterator[tuple[Kind, Term]]:
    for term in narrow_parts(offset):
        casts = (it for it in subterms([term]) if it.op == "cast")
        if narrowed := next((it for it in casts if _is_narrowed_product(launch, it)), None):
            yield Kind.NARROWED, narrowed
        elif term not in in_guards:
            yield Kind.INDEX, term


def _at_guard(guarded: GuardedIndex, alike: list[Guard], is_an_exit: bool) -> Iterator[_Candidate]:
    guard, access = guarded.guard, guarded.main_access
    path = guarded.accesses[0].at.path
    before = path[: path.index(guard.condition)]
    # Ex) a loop over `n / 8` vectors still covers `n` elements.
    bound = build.without_casts(guard.bound)
    elements = bound.args[0] if bound.op in ("/", ">>") and bound.args[1].value else guard.bound
    # Ex) `i < min(a.size, b.size)` says that there are two buffers, not that both are small.
    if bound.op == "min" and all(each.traits & INPUT for each in bound.args):
        elements = build.apply("max", bound.type, *bound.args)
    # Ex) one index serves an input of `n * width` elements, and a mask of `n * n`.
    for other in (it for it in alike[:_MOST_GUARDS] if it.bound is not guard.bound):
        elements = build.binary("max", LONG, elements, other.bound)
    for loop in (counter.source for counter in leaves_with(COUNTER, [guard.index])):
        for variable in loop.inductions if guard.condition in conjuncts(loop.test) else ():
            index = variable.value
            if _is_narrow(index) and build.cast(index, guard.index.type) is guard.index:
                following = build.cast(build.add(index, variable.step), index.type)
                path = (*before, guard.condition)
                if _is_caught(guard, index):
                    path += (build.compare("<", following, guard.bound),)
                yield _Candidate(Kind.STEP, following, loop.span, access, path, elements)
    for term in narrow_parts(guard.index):
        is_caught = _is_signed(term) and _is_caught(guard, build.without_casts(guard.index))
        # Ex) `for (;; ++k) { i = k * step + id; if (i >= n) break; }` has no round past its guard.
        ends_a_loop = any(
            is_an_exit or loop.rounds is None or guard.condition in subterms([loop.test])
            for loop in (counter.source for counter in leaves_with(COUNTER, [term]))
        )
        path = (*before, guard.condition) if is_caught or ends_a_loop else before
        yield _Candidate(Kind.INDEX, term, access.at.span, access, path, elements)


def _is_caught(guard: Guard, index: Term) -> bool:
    """Ex) an `int i` that wraps below zero passes `i < n`, unless `n` is a `size_t`."""
    return _is_signed(index) and not _is_signed(guard.index)


def _is_signed(term: Term) -> bool:
    return isinstance(term.type, IntType) and term.type.signed


def _is_narrow(term: Term) -> bool:
    return isinstance(term.type, IntType) and term.type.bits == 32


def narrow_parts(term: Term) -> list[Term]:
    """Return the outermost 32-bit sums and products that feed a term through arithmetic alone."""
    found: dict[Term, None] = {}
    pending, seen = [(term, False)], set()
    while pending:
        part, is_inside = pending.pop()
        # Ex) `(i * 2654435761u) >> 22`, `% slots` and `& mask` wrap on purpose.
        if part.op == ">>" and (part.args[1].integer or 32) > _MOST_DIVIDING_SHIFT:
            continue
        if (part, is_inside) in seen or part.op not in (*_ARITHMETIC, "fit", "/", ">>"):
            continue
        seen.add((part, is_inside))
        is_narrow = _is_narrow(part) and part.op in _ARITHMETIC
        if is_narrow and not is_inside and any(it.op in ("*", "<<") for it in subterms([part])):
            found[part] = None
        pending += [(arg, is_narrow) for arg in part.args]
    return list(found)


def _is_narrowed_product(launch: Launch, term: Term) -> bool:
    """Say whether the kernel multiplies two sizes in 64 bits and keeps only 32 of them.

    Ex) `int start = row * stride`, but not where only a `sizeof` has made the product wide.
    """
    origins = launch.trace.origins if launch.trace else {}
    if term.op != "cast" or term.args[0].type.size_bytes != 8 or term not in origins:
        return False
    return any(
        part.op == "*"
        and part.type.size_bytes == 8
        and part in origins
        and not part.traits & SIZEOF
        and part.traits & (PER_THREAD | DATA)
        and part.traits & (INPUT | DATA)
        for part, _ in summands(term.args[0])
    )


class _Asker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._exact = unwrapper(PER_THREAD | DATA | CHOSEN | TARGET)
        self._slope = cache(lambda offset, index: _slope(offset, index, view.telling))
        launch = view.launch
        # What the host computes fits its type, or the launch would be another fault's.
        # Ex) `y * w + x < w * h`: the bound would wrap before the index does.
        sizes = [*launch.grid, *(each.guard.bound for each in guarded_indices(launch))]
        self._fitting = tuple(
            build.compare("<=", part, constant(limits(part.type)[1]))
            for part in subterms(sizes)
            if isinstance(part.type, IntType) and _is_narrow(part) and part.op in ("+", "*", "cast")
            if not part.traits & ~(CHOSEN | TARGET | SIZEOF)
        )

    def overflow(self, candidate: _Candidate, earlier: Overflow | None) -> Overflow | None:
        view, term, access = self._view, candidate.term, candidate.access
        assert isinstance(term.type, IntType)
        exact, most = self._exact(term), limits(term.type)[1]
        path = tuple(
            self._exact(it) if it.traits & PER_THREAD else it
            for it in given_suitable_data(candidate.path)
        )
        given = path if candidate.kind is Kind.SIZE else path + self._fitting
        query = view.query((build.compare("<", constant(most), exact),), given, [exact])
        if candidate.kind is Kind.COUNT:
            # The grid is cut from the same product, and so is no number at all.
            checks = tuple(map(self._exact, view.launch.conditions))
            query = Query(query.conditions, checks, shown=(exact,))
        if candidate.kind is Kind.NARROWED and (row := _loaded_row(term)):
            # Ex) `int start = ids[i] * width`: a row that is loaded as 64 bits may be any row.
            size = access.region.size
            rows = (
                constant(most + 1)
                if size is None
                else build.binary("/", exact.type, size, constant(access.size_bytes))
            )
            conditions = (*query.conditions, build.compare("<=", exact, rows))
            query = query._replace(conditions=conditions, ends={**query.ends, row: rows})
        elif term.traits & (DATA | OPAQUE):
            return None  # no size comes of data
        need = [term, *view.launch.sizes_behind([term])]
        # Ex) a stride is an `int64_t` to be large, but a `size_t` from habit.
        wide = term.args[0].type if candidate.kind is Kind.NARROWED else None
        is_meant = isinstance(wide, IntType) and wide.signed
        signs = Sign.WRAPS | (Sign.MEANT if is_meant else Sign.NONE)
        signs |= Sign.BY_CHANCE if term.traits & DATA else Sign.NONE
        elements = candidate.elements and self._largest_buffer(candidate)
        enablers = [test for test in path if test.traits & PER_THREAD] + [elements or term]
        elements = elements and self._exact(elements)
        suspicion = Suspicion(query, need, (), signs, enablers, elements=elements)
        verdict = grade(view, suspicion, earlier and earlier.verdict)
        if verdict is None:
            return None
        value = verdict.scenario.integer(exact) or 0
        count = candidate.elements and verdict.scenario.integer(candidate.elements)
        return Overflow(*candidate[:4], value, count or value, verdict)

    def _largest_buffer(self, candidate: _Candidate) -> Term | None:
        """Ex) `v[row * 512l + lane]` under `row < rows` has 512 elements for each of the rows."""
        launch, most = self._view.launch, 1
        for guard, accesses in guarded_indices(launch):
            for access in accesses if candidate.access in accesses else ():
                core = build.without_casts(guard.index)
                step = self._slope(access.offset, core)
                most = max(
                    most, step // (access.region.type.size_bytes or min(access.size_bytes, 4))
                )
        return candidate.elements and build.multiply(candidate.elements, constant(most))


def _slope(offset: Term, index: Term, scenario: Scenario) -> int:
    """Return the mean bytes that an address moves as an index grows, if no input has a say."""
    zeros = dict.fromkeys(leaves_with(PER_THREAD, [offset]), 0)
    least = scenario.choosing(zeros | dict.fromkeys(leaves_with(INPUT, [offset]), 1))
    start, end = (least.choosing({index: value}).integer(offset) for value in (0, 1024))
    return 0 if start is None or end is None else (end - start) // 1024


def _loaded_row(term: Term) -> Term | None:
    loads = leaves_with(DATA | OPAQUE, [term])
    is_row = len(loads) == 1 and loads[0].traits & DATA and loads[0].type.size_bytes == 8
    return loads[0] if is_row and loads[0].source else None


def wrapped_extent(launch: Launch) -> Term | None:
    """Return a guard's bound that is constant, and lost its high bits on the way to the kernel."""
    bounds = [each.guard.bound for each in guarded_indices(launch)]
    wrapped = [bound for bound in bounds if bound.traits & WRAPPED and bound.op == "const"]
    if not wrapped:
        return None
    sized = [each for each in launch.host.events if isinstance(each, Allocation | Transfer)]
    if any(size.traits & WRAPPED for size in (*launch.grid, *(each.size for each in sized))):
        return None  # Ex) `cudaMalloc(&v, count)`: it is reported where the host uses it
    return wrapped[0]


def wrapped_argument(launch: Launch) -> tuple[str, Term] | None:
    """Return a stride or a pointer's offset that is constant, has wrapped, and is in an address."""
    if not any(it.offset.traits & WRAPPED for it in launch.global_accesses):
        return None
    parameters = launch.kernel.params if launch.kernel else []
    for parameter, (value, _) in zip(parameters, launch.event.args or (), strict=False):
        number = value.offset if isinstance(value, Pointer) else value
        # Ex) an unsigned seed may wrap on purpose.
        is_signed = isinstance(number, Term) and _is_signed(number)
        if (
            isinstance(number, Term)
            and is_signed
            and number.traits & WRAPPED
            and number.op == "const"
        ):
            return parameter.name, number
    return None
