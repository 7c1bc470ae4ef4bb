"""Which inputs count, and how loud a fault is. No question or rule decides a level.

Nearly every launch fails for some size. So a question hands over a *suspicion*, and this module
asks the solver for a witness among ever less likely inputs. The first that is found sets the level:

    if (i < n) out[i] = 0;    under  <<<4, 256>>>(out, 2000)   error: the sizes are in the source
                              under  <<<n / 256, 256>>>        warning: n = 1,000 is ordinary
                              under  <<<4, 256>>>              limit: nothing checks n
                              under  <<<blocks, 256>>>         nothing: the caller ties them
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import takewhile

from cudalint.analysis import budgets, callers, invariants, remarks, witnesses
from cudalint.analysis.program.launch import inputs_of
from cudalint.analysis.program.view import Inquiry
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.ties import free_inputs
from cudalint.analysis.verdicts import Level, Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.solve.query import (
    OUT_OF_BUDGET,
    Answer,
    Impossible,
    Method,
    Query,
    Unknown,
    Witness,
    depends_on,
)
from cudalint.symbolic.terms.build import compare, multiply
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.term import (
    CHOSEN,
    FALSE,
    INPUT,
    ROUND,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    subterms,
)

# Ordinary inputs: the most for each, and for the elements of the data that they describe.
ORDINARY_INPUT = 2**28
_ORDINARY_ELEMENTS = 2**30
_ORDINARY_ELEMENTS_FOR_A_WRAP = 2**26
_EXACT_IN_FLOAT = 2**24
_LEAST_ORDINARY = 32  # a fault that no size from here on has is degenerate
# Realistic inputs: the most for their product against a limit, and for each factor of a wrap.
_REALISTIC_PRODUCT = 2**18
_REALISTIC_FACTOR = 2**20
_MOST_RAISED_ALONE = 4
# A check that keeps a size within this many times its limit was meant to respect it.
_NEAR_MISS_FACTOR = 8

UNREAD_CHECK = Unknown("a check before the launch could not be read")


def grade(inquiry: Inquiry, suspicion: Suspicion, above: Verdict | None = None) -> Verdict | None:
    """Return the loudest verdict that has a witness, if it is louder than `above`."""
    if inquiry.is_futile(suspicion.query):
        return None
    suspicion = _with_doublings(inquiry, suspicion)
    sizes = [*suspicion.need, *suspicion.room]
    is_tied = _may_be_tied(inquiry, suspicion)
    if is_tied:
        if doubt := _of_a_stand_in(inquiry, sizes) or _of_a_helper(inquiry, suspicion):
            inquiry.give_up(doubt)
        # Whatever else may tie the sizes, a program has to work with its own defaults.
        if not callers.defaults(inquiry, sizes):
            return None
    if _is_impossible(inquiry, suspicion.query, Method.NONE):
        return None
    least = Level.STRICT if inquiry.options.strict else Level.LIMIT
    grader = _Grader(inquiry, suspicion)
    tried = grader.attempts(least)
    tried = takewhile(lambda it: it.level is Level.ERROR, tried) if is_tied else tried
    attempts = [it._replace(level=min(it.level, _loudest(suspicion))) for it in tried]
    attempts = [
        it for it in attempts if it.level >= least and not (above and it.level <= above.level)
    ]
    # One proof for all inputs saves asking about each class. Limits and wraps seldom have one.
    is_unlikely = (
        any(it.level is not Level.LIMIT for it in attempts[:1])
        and Sign.WRAPS not in suspicion.signs
    )
    if is_unlikely and _is_impossible(inquiry, suspicion.query, Method.PROOF):
        return None
    return next(filter(None, (grader.verdict(each, is_unlikely) for each in attempts)), None)


def _with_doublings(inquiry: Inquiry, suspicion: Suspicion) -> Suspicion:
    """Ex) in `for (w = 32; w < n; w *= 2)`, a block of `w` threads needs as much as `n` says."""
    launch = inquiry.launch
    doublings = (*suspicion.doublings, *(launch.event.at.doublings if launch else ()))
    if not doublings:
        return suspicion
    if inputs_of([*suspicion.need, *suspicion.room]):
        return suspicion._replace(doublings=doublings)
    known = [it for it in doublings if not it.traits & UNKNOWABLE]
    return suspicion._replace(need=[*suspicion.need, *known], bounded=None, doublings=doublings)


def _is_impossible(inquiry: Inquiry, query: Query, methods: Method) -> bool:
    return isinstance(inquiry.find(query._replace(methods=query.methods & methods)), Impossible)


def _of_a_stand_in(inquiry: Inquiry, terms: Iterable[Term]) -> Unknown | None:
    lost = inquiry.launch.irregular_in(terms) if inquiry.launch else []
    return depends_on(lost[0]) if lost else None


def _of_a_helper(inquiry: Inquiry, suspicion: Suspicion) -> Unknown | None:
    """Ex) `<<<div_up(n, 256), 256>>>`: no caller ties the two, but a body that is not in sight."""
    launch = inquiry.launch
    helpers = launch.host.computed_by if launch else {}
    sizes = inputs_of(suspicion.need) ^ inputs_of(suspicion.room)
    for size in leaves_with(INPUT, launch.grid) if launch and helpers else ():
        if size in sizes and size in helpers:
            return Unknown(f"the grid comes from `{helpers[size]}`, whose body is not in sight")
    return None


def _loudest(suspicion: Suspicion) -> Level:
    if suspicion.signs & (Sign.IN_ONE_WARP | Sign.IN_REGISTERS):
        return Level.STRICT
    return Level.WARNING if Sign.BY_CHANCE in suspicion.signs else Level.ERROR


def _may_be_tied(inquiry: Inquiry, suspicion: Suspicion) -> bool:
    """Inputs that arrive separately may be tied by a caller that is out of sight.

    Ex) `fill<<<blocks, 256>>>(v, count)`, where both are parameters.
    """
    room = inputs_of(suspicion.room)
    # Ex) `v + batch * n`, for each `batch <= batches` on the host, goes as far as `batches` says.
    counts = inputs_of(it.source.test for it in leaves_with(ROUND, suspicion.need))
    need = inputs_of(suspicion.need) | (counts & room)
    if not room or Sign.ANY_LAUNCH in suspicion.signs:
        return False
    if Sign.MEANT in suspicion.signs:
        return not (need <= room or room <= need)
    launch = inquiry.launch
    shaping = (inputs_of(launch.block) if launch else set()) | callers.tested_flags(launch)
    if need <= room <= need | shaping:
        return False
    need, room = free_inputs(launch, need), free_inputs(launch, room)
    return not need <= room <= need | free_inputs(launch, shaping)


class _Attempt(NamedTuple):
    level: Level
    query: Query
    in_any_block: bool = False


def _each_alone(query: Query, inputs: Sequence[Term]) -> Iterator[_Attempt]:
    """Ex) `batches * cameras / 3` blocks: one size may reach a limit, with the others least."""
    least = {it: low for it, (low, _) in query.ranges.items() if low}
    for size in [it for it in inputs if it in least][:_MOST_RAISED_ALONE] if len(least) > 1 else ():
        yield _Attempt(Level.LIMIT, query.fixing({it: least[it] for it in least if it is not size}))


class _Grader:
    def __init__(self, inquiry: Inquiry, suspicion: Suspicion) -> None:
        self._inquiry = inquiry
        self._launch = launch = inquiry.launch
        self._suspicion = suspicion
        terms = [*suspicion.need, *suspicion.room, *suspicion.enablers]
        # A round of a loop on the host is as large as the loop's bound lets it be.
        rounds = [it for it in leaves_with(ROUND, terms) if it not in suspicion.query.ends]
        self._terms = terms = terms + [each.source.test for each in rounds]
        self._has_open_loop = any(each.source.test.traits & UNKNOWABLE for each in rounds)
        self._sizes = [it for it in leaves_with(CHOSEN, terms) if it not in suspicion.query.ends]
        self._inputs = [size for size in self._sizes if size.traits & INPUT]
        # A check that could not be read may refuse just these inputs.
        self._unread_checks = callers.unread_checks(inquiry, self._inputs)
        checks = () if FALSE in self._unread_checks else self._unread_checks
        self._query = suspicion.query._replace(
            given=(*suspicion.query.given, *checks),
            usual={**callers.usual_sizes(launch, self._inputs), **suspicion.query.usual},
            shown=(*suspicion.query.shown, *self._sizes),
        )

    def attempts(self, least: Level) -> Iterator[_Attempt]:
        """Yield the query for each class of inputs, loudest first."""
        signs, suspicion = self._suspicion.signs, self._suspicion
        if not self._inputs:
            yield _Attempt(Level.ERROR, self._query)
            return
        # Ex) `if (warm_up) launch(side);`, where `main` passes false, is tried with no other side.
        if self._launch and self._launch.is_passed_over and least is not Level.STRICT:
            self._inquiry.give_up(Unknown("no caller in sight makes this launch"))
            return
        # Ex) `int threads = argc > 1 ? atoi(argv[1]) : 512;` has a size written in the source.
        if defaults := callers.defaults(self._inquiry, self._terms):
            yield _Attempt(Level.ERROR, self._query.fixing(defaults))
        is_stated = all(self._is_stated(size) for size in self._inputs)
        if is_stated:
            yield _Attempt(Level.WARNING, self._query)
        elif Sign.WRAPS in signs:
            yield from self._wraps()
        elif (
            Sign.ASSUMED in signs
            or callers.may_follow_the_gpu(self._launch, self._inputs)
            or callers.takes_a_square(self._terms)
        ):
            yield _Attempt(Level.LIMIT, self._plausible(ORDINARY_INPUT), in_any_block=True)
        elif (
            signs & (Sign.MEANT | Sign.ANY_LAUNCH)
            or inputs_of(suspicion.room)
            or (not inputs_of(suspicion.need) and Sign.NO_DATA not in signs)
        ):
            yield from self._mismatches()
        elif Sign.NO_DATA not in signs:
            yield from self._capacities()
        if least is Level.STRICT:
            yield _Attempt(Level.STRICT, self._plausible(2**44))
            yield _Attempt(Level.STRICT, self._query)

    def _is_stated(self, size: Term) -> bool:
        ranges = self._inquiry.options.ranges
        return size.name in ranges or size.source in ranges

    def _mismatches(self) -> Iterator[_Attempt]:
        """The code follows the inputs, or means to, and yet they don't fit."""
        suspicion = self._suspicion
        in_floats = Sign.IN_FLOATS in suspicion.signs
        plain = self._plausible(ORDINARY_INPUT, self._at_most(_ORDINARY_ELEMENTS))
        # Ex) `float4` loads of `n / 4` vectors: a caller passes a multiple of four.
        usual = callers.whole_vectors(self._launch, self._inputs)
        usual += callers.odd_widths(self._launch, suspicion.need, suspicion.room)
        usual += callers.whole_shares_of_a_tile(self._launch)
        usual += self._at_most(_EXACT_IN_FLOAT) if in_floats else ()
        usual += suspicion.assumed + invariants.as_initialised(self._launch, self._inputs)
        usual += remarks.as_stated(self._launch, self._inputs)
        yield _Attempt(Level.WARNING, plain._replace(given=plain.given + usual), in_any_block=True)
        if usual:
            yield _Attempt(Level.LIMIT, plain, in_any_block=True)

    def _capacities(self) -> Iterator[_Attempt]:
        """The room is fixed, so that a large enough input always outgrows it."""
        if self._is_checked_too_loosely():
            yield _Attempt(Level.WARNING, self._plausible(ORDINARY_INPUT))
        # Ex) `void run(int threads)`: its caller knows which block the kernel takes.
        elif not callers.shapes_only(self._launch, self._inputs):
            factors = callers.without_divisors(self._inputs, self._suspicion.need)
            modest = compare("<=", product_of(factors), constant(_REALISTIC_PRODUCT))
            yield _Attempt(Level.LIMIT, self._plausible(_REALISTIC_PRODUCT, (modest,)))
            yield from _each_alone(self._plausible(_REALISTIC_PRODUCT), factors)

    def _is_checked_too_loosely(self) -> bool:
        """Ex) `assert(k <= 64)` before a kernel with `float best[32]`."""
        bounded = self._suspicion.bounded
        if bounded is None or any(size.type.size_bytes < 4 for size in self._inputs):
            return False
        has_cap = any(it.op in ("min", "select", "%", "&") for it in subterms(bounded[:1]))
        checks = self._launch.conditions if self._launch else self._query.given
        if not has_cap and inputs_of(checks).isdisjoint(self._inputs):
            return False
        far = compare("<", multiply(bounded[1], constant(_NEAR_MISS_FACTOR)), bounded[0])
        return self._inquiry.rules_out(Query((far,), checks, usual=self._query.usual))

    def _wraps(self) -> Iterator[_Attempt]:
        """Code is free to be limited to 32-bit sizes, but not to wrap on data far smaller."""
        suspicion = self._suspicion
        # Ex) `int start = row * stride`, with a 64-bit stride.
        if Sign.MEANT in suspicion.signs:
            yield _Attempt(Level.WARNING, self._plausible(_REALISTIC_FACTOR))
            yield _Attempt(Level.LIMIT, self._plausible(ORDINARY_INPUT))
        elif self._follows_the_data():
            for level, most in (
                (Level.WARNING, _ORDINARY_ELEMENTS_FOR_A_WRAP),
                (Level.LIMIT, _ORDINARY_ELEMENTS),
            ):
                yield _Attempt(level, self._plausible(ORDINARY_INPUT, self._at_most(most)), True)
        if not callers.has_free_grid(self._launch, self._inputs):
            yield _Attempt(Level.LIMIT, self._plausible(_REALISTIC_FACTOR), in_any_block=True)

    def _follows_the_data(self) -> bool:
        elements = self._suspicion.elements
        if not elements or callers.is_shared_out(self._launch, elements):
            return False
        return inputs_of(self._suspicion.need) <= inputs_of([elements])

    def _at_most(self, most_elements: int) -> Path:
        elements = self._suspicion.elements
        return (compare("<=", elements, constant(most_elements)),) if elements else ()

    def _plausible(self, most: int, conditions: Path = ()) -> Query:
        """Restrict the query to sizes above 1, but for flags and what the code holds at 0 or 1."""
        query = self._query
        ranges = dict.fromkeys(self._inputs, (0, most))
        ranges |= dict.fromkeys(self._counts, (2, most))
        modes = [it for it in self._inputs if it not in self._counts]
        conditions += callers.nonzero_pitches(query, modes)
        restricted = query._replace(
            given=query.given + conditions, ranges={**query.ranges, **ranges}
        )
        restricted = restricted.fixing(callers.warp_sizes(self._launch, self._inputs))
        launch = self._launch
        return restricted.fixing(callers.unused_axes(launch) if launch and query.ends else {})

    @cached_property
    def _counts(self) -> list[Term]:
        return callers.counts(self._inquiry, self._query, self._inputs)

    def _find_in_any_block(self, query: Query) -> Answer:
        """A block that is up to the caller is one that works, if any usual one does."""
        free = set(self._inquiry.solver.problem(query).sizes)
        answers: list[Answer] = []
        for block in callers.usual_blocks(self._launch, free):
            if not block or self._inquiry.example(Query((), self._launch_checks(), fixed=block)):
                # A fault that one block has is rare, and worth a budget of its own to confirm.
                is_likely = bool(answers) and Method.Z3 in query.methods
                with EFFORT.extra(budgets.QUESTION_EFFORT) if is_likely else nullcontext():
                    answers.append(self._inquiry.find(query.fixing(block)))
                if not isinstance(answers[-1], Witness):
                    return answers[-1]
        return answers[0] if answers else self._inquiry.find(query)

    def _with_ordinary_sizes(self, query: Query, witness: Witness) -> Witness | None:
        """Raise a witness's small sizes, one after the other. Return None if the fault needs one.

        Ex) a filter of radius 10 that reads before the start only of an image under 21 rows.
        """
        # Ex) `rows == 0 ? 0 : columns` must not leave out the size that is raised.
        modes = [it for it in self._inputs if query.ranges.get(it, (1, 1))[0] == 0]
        query = query.fixing({it: witness.scenario.chosen[it] for it in modes})
        left = [it for it in self._inputs if query.ranges.get(it, (0, 0))[0]]
        while small := [it for it in left if witness.scenario.chosen[it] < _LEAST_ORDINARY]:
            left.remove(size := small[0])
            _, high = query.ranges[size]
            larger = query._replace(ranges={**query.ranges, size: (_LEAST_ORDINARY, high)})
            answer = self._inquiry.find(larger)
            # A size that the search had no need to lower counts as ordinary, short of a proof.
            is_usual = witness.scenario.chosen[size] == query.usual.get(size)
            if is_usual and not isinstance(answer, Impossible):
                continue
            if isinstance(answer, Witness):
                query, witness = larger, answer
                continue
            launched = self._inquiry.find(larger._replace(conditions=(), objection=None))
            if isinstance(launched, Witness) or launched is OUT_OF_BUDGET:
                if isinstance(answer, Unknown):
                    self._inquiry.give_up(answer)
                return None
        return witness

    def _launch_checks(self) -> Path:
        return self._launch.conditions if self._launch else ()

    def verdict(self, attempt: _Attempt, has_no_proof: bool) -> Verdict | None:
        level, query, in_any_block = attempt
        is_shown = level is not Level.LIMIT or self._inquiry.options.warn_limits
        find = self._find_in_any_block if in_any_block else self._inquiry.find
        if not is_shown and self._inquiry.is_counted():
            return None
        if level is Level.LIMIT:
            # Most launches have a limit, and raising the sizes finds it. It isn't worth z3.
            with self._inquiry.counting() if not is_shown else nullcontext():
                answer = find(query._replace(methods=Method.PROBES))
            if (
                is_shown
                and isinstance(answer, Unknown)
                and _is_impossible(self._inquiry, query, Method.PROOF)
            ):
                return None
        else:
            is_same = has_no_proof and query.given == self._suspicion.query.given
            answer = find(
                query._replace(methods=query.methods & ~Method.PROOF) if is_same else query
            )
        if isinstance(answer, Impossible) and is_shown and self._unread_checks:
            unchecked = tuple(it for it in query.given if it not in self._unread_checks)
            is_refused = isinstance(find(query._replace(given=unchecked)), Witness)
            answer = UNREAD_CHECK if is_refused else answer
        if isinstance(answer, Unknown) and is_shown:
            self._inquiry.give_up(answer)
        if not isinstance(answer, Witness):
            return None
        if is_shown and self._launch and self._inquiry.is_closed(self._launch.event.at.path):
            return None
        may_be_degenerate = not self._suspicion.signs & (Sign.WRAPS | Sign.NOT_DEGENERATE)
        if in_any_block and level is Level.WARNING and may_be_degenerate:
            # A witness is rare, and worth a budget of its own to judge.
            with EFFORT.extra(budgets.EXPLAINING_EFFORT):
                ordinary = self._with_ordinary_sizes(query, answer)
            if ordinary is None:
                return None
            answer = ordinary
        if is_shown and level.is_beyond_ordinary and self._inquiry.is_first_at_its_site("sizes"):
            answer = witnesses.most_modest(query, answer, self._inputs, find)
        return self._verdict(level, query, answer, is_shown)

    def _verdict(
        self, level: Level, query: Query, witness: Witness, is_shown: bool
    ) -> Verdict | None:
        if doubt := self._doubt(query, witness):
            if is_shown:  # as for any limit that the search leaves open
                self._inquiry.give_up(doubt)
            return None
        if not is_shown:
            self._inquiry.count()
        trigger = None
        live = callers.live_inputs(self._terms, witness.scenario)
        sizes = tuple(it for it in self._sizes if it in live and it not in query.fixed)
        has_one_size = len(sizes) == 1 and sizes[0].traits & INPUT
        if is_shown and has_one_size and self._inquiry.is_first_at_its_site(level):
            witness, trigger = witnesses.with_trigger(self._inquiry, self._query, witness, sizes[0])
        idle, question = frozenset(self._sizes) - live, self._inquiry.question
        return Verdict(level, witness.scenario, sizes, self._query, trigger, idle, question)

    def _doubt(self, query: Query, witness: Witness) -> Unknown | None:
        """Return why the program may never get to a witness's sizes."""
        tests = (it for it in self._suspicion.query.given if it not in self._inquiry.premises)
        terms = [*self._terms, *query.conditions, *tests]
        doubt = _of_a_stand_in(self._inquiry, terms)
        if doubt and not callers.races_for_any_count(self._inquiry, query, terms):
            return doubt
        if FALSE in self._unread_checks:
            return UNREAD_CHECK
        for bound in leaves_with(UNKNOWABLE, self._suspicion.doublings)[:1]:
            return depends_on(bound, "how often a loop runs")
        helper = callers.rounded_elsewhere(self._launch, self._inputs)
        if helper and self._inquiry.question != "conflict":
            return Unknown(f"a size comes from `{helper}`, whose body is not in sight")
        for choice in callers.choices_by_gpu(self._launch, self._inputs)[:1]:
            return Unknown(f"`{choice.name}` chooses the launch's shape, and may follow the GPU")
        rounds = (it for it in self._sizes if it.traits & ROUND)
        if self._has_open_loop and any(witness.scenario.chosen[it] for it in rounds):
            return Unknown("how often the host's loop runs is not known")
        return None


def realistic(size: Term) -> Path:
    """Ex) an image is not 500,000 rows high, though `rows / 8` blocks along y would then fail."""
    return tuple(
        compare("<=", it, constant(_REALISTIC_PRODUCT)) for it in leaves_with(INPUT, [size])
    )
