"""What was not checked of a launch, why, and what would cure it.

    trace::enter(i);        // from a header that was not found
    out[slot[i]] = v[i];

The call may do anything, so it leaves every question about the kernel open: the cure is `-I`. And
the bounds of `out` depend on data, which has no cure but a check at run time.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis import budgets
from cudalint.analysis.grading import UNREAD_CHECK
from cudalint.analysis.program.callgraph import Handover
from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.indirect_calls import unfollowed_caller
from cudalint.analysis.program.launch import Launch, events_of, inputs_of
from cudalint.ir.naming import is_phrase
from cudalint.ir.obstacles import Obstacle
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.reports import QUESTIONS
from cudalint.symbolic.evaluate.events import Allocation
from cudalint.symbolic.evaluate.values import Fresh, Region, Space
from cudalint.symbolic.solve.query import NOT_SEARCHED, Unknown, depends_on
from cudalint.symbolic.terms.term import DATA, INPUT, OPAQUE, leaves_with

_OF_THE_KERNEL = tuple(each for each in QUESTIONS if each != "limits")
_OF_THE_SHAPE = ("bounds", "coverage", "conflict", "limits")

_AT_RUN_TIME = "Check it at run time, as with compute-sanitizer."
_RAISE = "Allow more work, as with --budget 10."
_RAISE_OR_NARROW = "Allow more work, as with --budget 10, or state sizes under `input-ranges`."
_STATE_RANGES = "State the sizes that occur under `input-ranges`, which narrows the search."
_BUDGET = "a budget ran out"


class Open(NamedTuple):
    """Questions that an obstacle leaves open, and whether the launch counts for less by it."""

    questions: tuple[str, ...]
    obstacle: Obstacle
    is_understood: bool = True
    is_decided: bool = True


def left_open(file: FileAnalysis, launch: Launch) -> Iterator[Open]:
    """Ask after the rules have run. The obstacle that costs most comes first."""
    if obstacle := _to_understanding(file, launch):
        yield Open(QUESTIONS, obstacle, is_understood=False, is_decided=False)
        return
    if handover := file.handovers.get(launch.event.at.span):
        yield Open(QUESTIONS, unseen_wrapper(handover), is_decided=False)
        return
    if obstacle := _to_other_calls(file, launch):
        yield Open(QUESTIONS, obstacle, is_decided=False)
    for size in leaves_with(INPUT, [*launch.grid, *launch.block]):
        if span := launch.host.stand_ins.get(size):
            yield Open(_OF_THE_SHAPE, file.program.explain(span), is_decided=False)
    for part, sizes in (("grid", launch.grid), ("block", launch.block)):
        # Only a size that the kernel is given too ties the launch to its data.
        given = launch.irregular_in(launch.arguments)
        for value in [it for it in launch.irregular_in(sizes) if it not in given][:1]:
            obstacle = _behind(file, launch, depends_on(value, f"the {part}"))
            yield Open(_OF_THE_SHAPE, obstacle, is_decided=False)
    if launch.event.args is None and launch.kernel and launch.kernel.params:
        yield Open(_OF_THE_KERNEL, file.program.explain(launch.event.at.span))
    if obstacle := _to_following(launch):
        yield Open(_OF_THE_KERNEL, obstacle, is_decided=False)
    if launch.trace is None:
        return
    for span in launch.trace.unread:
        yield Open(_OF_THE_KERNEL, file.program.explain(span), is_decided=False)
    for access in launch.accesses:
        is_decided = not access.is_write or access.region.is_shared
        # The questions tell of any other access that they cannot place.
        is_lost = access.escapes or not is_decided
        if is_lost and access.region.space not in (Space.LOCAL, Space.CONSTANT):
            name = launch.name_of(access.region)
            for value in leaves_with(OPAQUE, [access.offset])[:1]:
                why = depends_on(value, f"an index of `{name}`")
                obstacle = _out_of_sight(name) if access.escapes else _behind(file, launch, why)
                if not (access.escapes and launch.trace.unread):
                    yield Open(("bounds", "conflict"), obstacle, is_decided=is_decided)
    if obstacle := _to_its_caller(file, launch):
        yield Open(_OF_THE_SHAPE, obstacle)
    if obstacle := _to_placing(file, launch):
        yield Open(("bounds",), obstacle)
    for question, why in launch.unanswered:
        if question in QUESTIONS:
            is_decided = question != "coverage" and not why.is_budget
            yield Open((question,), _behind(file, launch, why), is_decided=is_decided)


def why_not_reached(file: FileAnalysis, site: Span) -> Obstacle:
    """Say why no run of host code made a launch that is written."""
    if file.cut_short_around(site) or file.evaluator.steps >= budgets.FILE_STEPS:
        return Obstacle(_BUDGET, "the budget ran out before the launch was reached", _RAISE)
    if not file.graph.has_read(site):
        return file.program.explain(site)
    return Obstacle(
        "a launch is never reached",
        "no instantiation or call in sight leads to the launch",
        "Lint it together with a file that does.",
    )


def unseen_wrapper(handover: Handover) -> Obstacle:
    return Obstacle(
        f"the body of `{handover.wrapper}` is not in sight",
        f"it is launched by `{handover.wrapper}`, whose body is not in sight",
        f"Add the folder of the header that defines `{handover.wrapper}` with -I.",
    )


def _to_understanding(file: FileAnalysis, launch: Launch) -> Obstacle | None:
    name, span = launch.event.kernel_name, launch.event.at.span
    if launch.kernel is None and any(map(span.overlaps, launch.host.unread)):
        return file.program.explain(span)
    if launch.kernel is None or not launch.kernel.has_body:
        return Obstacle(
            "a kernel's body is not in sight",
            f"the body of `{name}` is not in sight",
            "Launch it by name, and keep its definition in the project.",
        )
    for part, sizes in (("grid", launch.grid), ("block", launch.block)):
        for value in leaves_with(OPAQUE, sizes):
            return _behind(file, launch, depends_on(value, f"the {part}"))
    return None


def _to_other_calls(file: FileAnalysis, launch: Launch) -> Obstacle | None:
    if name := file.cut_short_around(launch.event.at.span, *launch.event.at.callers):
        where = "a lambda or functor" if name == "operator()" else f"`{name}`"
        reason = f"the budget ran out before all instantiations and calls in {where} were followed"
        return Obstacle(_BUDGET, reason, _RAISE)
    if launch.event.site in file.crowded:
        reason = "it is launched in more ways than the budget allows to follow"
        return Obstacle(_BUDGET, reason, "Spread the instantiations and calls over several files.")
    return None


def _to_following(launch: Launch) -> Obstacle | None:
    trace = launch.trace
    if trace is None and launch.varies_by_thread:
        reason = "its sizes or arguments differ between the threads that launch it"
        return Obstacle("a construct is not modelled", reason, _AT_RUN_TIME)
    if trace is None:
        signature = launch.kernel.signature if launch.kernel else launch.event.kernel_name
        reason = f"the file's budget ran out before this run of `{signature}` was followed"
        return Obstacle(_BUDGET, reason, _RAISE)
    if trace.gap or trace.skipped:
        reason = trace.gap or f"`{trace.skipped}` is too large to follow"
        return Obstacle("a kernel is too intricate to follow", reason, _AT_RUN_TIME)
    return None


def _to_its_caller(file: FileAnalysis, launch: Launch) -> Obstacle | None:
    function = unfollowed_caller(file, launch)
    if function is None:
        return None
    where = "a lambda or functor" if function.name == "operator()" else f"`{function.name}`"
    reason = f"a call that may lead to {where} was not followed, so what it passes is not known"
    return Obstacle("a call through a pointer or an object was not followed", reason, _AT_RUN_TIME)


def _to_placing(file: FileAnalysis, launch: Launch) -> Obstacle | None:
    """Ex) `rows[0][i]`, where `rows[0]` may be a buffer whose size the host shows.

    To `main` no buffer is from outside, so each has a size somewhere.
    """
    regions, host = dict.fromkeys(it.region for it in launch.accesses), launch.host
    lost = next((it for it in regions if _is_lost(it, host.is_of_main)), None)
    are_all_found = all(it.region in regions for it in events_of(host, Allocation))
    if lost is None or (are_all_found and not host.is_of_main):
        return None
    for span, name in host.unread.items():
        if lost.name.startswith(name) or launch.event.at.span.holds(span):
            return file.program.explain(span)
    name = launch.name_of(lost)
    buffer = "a buffer" if is_phrase(name) else f"a buffer behind `{name}`"
    reason = f"{buffer} could not be traced to an allocation in sight"
    return Obstacle("a pointer could not be followed", reason, _AT_RUN_TIME)


def _is_lost(region: Region, is_in_main: bool) -> bool:
    """A buffer from outside has no size either, but nothing in sight could have given it one."""
    held = region.initial
    is_unplaced = region.space is Space.UNKNOWN and region.size is None
    return is_unplaced and isinstance(held, Fresh) and (held.trait != INPUT or is_in_main)


def _out_of_sight(name: str) -> Obstacle:
    reason = f"`{name}` is handed to assembly, or to a function whose body is not in sight"
    return Obstacle("a buffer is handed to code that is not in sight", reason, _AT_RUN_TIME)


def _behind(file: FileAnalysis, launch: Launch, why: Unknown) -> Obstacle:
    """Return the obstacle behind an answer: unread code first, as the user can mend that."""
    unread = {**launch.host.unread, **(launch.trace.unread if launch.trace else {})}
    value = why.value
    if value in launch.host.given_by:
        return file.program.explain(launch.host.given_by[value])
    # Ex) of two undeclared calls, the one to blame is that which tests the launch's sizes.
    tests = leaves_with(OPAQUE, launch.event.at.path) if why is UNREAD_CHECK else []
    for lost in [value] if value else [it for it in tests if inputs_of(it.args)]:
        for span, name in unread.items():
            if lost.name.startswith(name):
                return file.program.explain(span)
    if why is UNREAD_CHECK and launch.host.unread:
        return file.program.explain(next(iter(launch.host.unread)))
    if why.is_budget:
        return Obstacle(_BUDGET, why.reason, _RAISE_OR_NARROW)
    if why is NOT_SEARCHED:
        return Obstacle("neither a failing size nor a proof was found", why.reason, _STATE_RANGES)
    if value is None:
        return Obstacle("a construct is not modelled", why.reason, _AT_RUN_TIME)
    if value.traits & DATA:
        return Obstacle("the answer depends on data", why.reason, _AT_RUN_TIME)
    return Obstacle("a value could not be followed", why.reason, _AT_RUN_TIME)
