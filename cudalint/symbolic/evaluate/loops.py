"""Running loops: short ones round by round, the others once for any value of a counter."""

from __future__ import annotations

from collections.abc import Set

from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.symbolic.evaluate.loop_rehearsal import LoopRun, run_body, run_test
from cudalint.symbolic.evaluate.loop_summary import summarise
from cudalint.symbolic.evaluate.machine import Jumps, Machine, State
from cudalint.symbolic.evaluate.statements import breakable
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.term import DATA, FALSE, TRUE, Term, leaves

_EARLY_ROUNDS = 2  # that any ordinary size leads to
_MANY_ROUNDS = 20  # Ex) `bit < 31` is not meant to be reached, if `1 << bit` has to stay below `n`


def loop(m: Machine, statement: st.Loop) -> None:
    if statement.tests_first:
        _run_tested(m, statement)
        return
    with breakable(m, Jumps(is_loop=True)) as jumps:
        run_body(m, statement, jumps)
        is_once = isinstance(statement.condition, ex.Const) and not statement.condition.value
        if m.alive and not is_once:
            _run_tested(m, statement)


def _run_tested(m: Machine, statement: st.Loop) -> None:
    run = LoopRun(m, statement)
    if run.first_test is FALSE:
        run_test(m, statement)
        return
    # Ex) `for (k = 0; k < 4; ++k)` needs no rehearsal each time that an outer loop leads to it.
    key = (statement, m.unrolled_rounds)
    if run.first_test is TRUE and (rounds := m.unrolled.pop(key, None)):
        _unroll(run, rounds, may_go_on=True)
        m.unrolled[key] = rounds
        return
    run.rehearse()
    rounds = run.rounds_to_unroll()
    if rounds is None:
        summarise(run)
        return
    if m.on_device and run.summary.rounds and run.is_exact:
        m.unrolled[key] = rounds
    is_a_doubling = run.motion.geometric_rounds or rounds >= _MANY_ROUNDS
    bounds = run.open_bounds() if is_a_doubling else set()
    m.trace.doubled_to |= bounds if run.motion.geometric_rounds and run.has_events else set()
    _unroll(run, rounds, bounds=bounds)


def _unroll(
    run: LoopRun, rounds: int, may_go_on: bool = False, bounds: Set[Term] = frozenset()
) -> None:
    m, statement = run.m, run.statement
    outer_rounds, outer_doublings = m.unrolled_rounds, m.doublings
    m.unrolled_rounds *= max(rounds, 1)
    with breakable(m, Jumps(is_loop=True)) as jumps:
        for at in range(rounds):
            test = run_test(m, statement)
            if test is FALSE or not m.alive:
                break
            if test is not TRUE:
                jumps.breaks.append(State(m.path + conjuncts(build.negate(test)), dict(m.memory)))
                m.path += conjuncts(test)
            if at >= _EARLY_ROUNDS:
                m.doublings = outer_doublings + _last_open_test(run, bounds)
            run_body(m, statement, jumps)
        else:
            if may_go_on and m.alive:
                m.unrolled_rounds = outer_rounds
                _run_tested(m, statement)
            elif m.alive and run.test_has_events:
                run_test(m, statement)
            else:
                run.make_last_test()
    m.unrolled_rounds, m.doublings = outer_rounds, outer_doublings


def _last_open_test(run: LoopRun, bounds: Set[Term]) -> Path:
    """On the host, data may end a doubling too, as in `if (is_done) break;`."""
    ending = DATA if run.motion.geometric_rounds and not run.m.on_device else 0
    passed = run.m.path[len(run.entry.path) :] if bounds or ending else ()
    return tuple(it for it in passed if it.traits & ending or bounds & {*leaves(it)})[-1:]
