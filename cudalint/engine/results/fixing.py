"""Applying the fixes that findings carry: in memory until nothing is left, then on disk once.

The edited text is linted again, and a fix is kept only if its finding is gone and the code parses
as well as before. Fixes are tried together, and in halves where that doesn't show which is bad.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from cudalint.engine.atomic_write import write_atomically
from cudalint.engine.results.drafts import Draft, Originals, Range, Splice, moved
from cudalint.engine.results.kinship import are_kin
from cudalint.engine.results.records import Change, CheckResult, Failure, FixResult, Notice
from cudalint.engine.results.repeats import apart, merge_repeats
from cudalint.engine.texts import read_bytes
from cudalint.findings import Finding
from cudalint.records import NamedTuple
from cudalint.sources.decoding import decode_for_editing
from cudalint.sources.source import SourceError

_Check = Callable[[Mapping[str, str]], CheckResult]
_MAX_ROUNDS = 10
_BREAKS = "the code would not compile"
_STAYS = "the finding would stay"


class _Candidate(NamedTuple):
    """`at` is the finding's place, unless that lies in a file that we cannot edit."""

    finding: Finding
    at: Range | None
    splices: set[Splice]


class _Trial(NamedTuple):
    """The outcome of applying some candidates to the draft of a round."""

    candidates: list[_Candidate]
    draft: Draft
    result: CheckResult

    @property
    def splices(self) -> set[Splice]:
        return {splice for it in self.candidates for splice in it.splices}


def repair(check: _Check, unsaved: Mapping[str, str], unsafe: bool) -> FixResult:
    """Work out the changes. Nothing is written."""
    result = _unmerged(check(unsaved))
    repairs = _Repairs(lambda draft: _unmerged(check({**unsaved, **draft.edited})), unsafe)
    state = _Trial([], Draft(Originals(unsaved, result.coverage.files), {}), result)
    fixed = 0
    for _ in range(_MAX_ROUNDS):
        if not (candidates := repairs.candidates(state)):
            break
        state = repairs.run_round(state, candidates)
        fixed += len(state.candidates)
    return FixResult(state.draft.changes(), fixed, repairs.with_notices(state))


def _unmerged(result: CheckResult) -> CheckResult:
    """Each place of a merged limit has a fix of its own."""
    return result._replace(findings=apart(result.findings))


class _Repairs:
    def __init__(self, relint: Callable[[Draft], CheckResult], unsafe: bool) -> None:
        self._relint = relint
        self._unsafe = unsafe
        self._dropped: dict[frozenset[Splice], str] = {}  # the reason for each fix

    def candidates(self, state: _Trial) -> list[_Candidate]:
        """A fix that touches another waits for a later round: their order would be a guess."""
        chosen: list[_Candidate] = []
        taken: set[Splice] = set()
        for finding in filter(self._is_asked_for, state.result.findings):
            splices = state.draft.splices(finding)
            collides = any(it.range.touches(at) for it in splices - taken for at, _ in taken)
            if splices and not collides and frozenset(splices) not in self._dropped:
                chosen.append(_Candidate(finding, _range_of(finding, state.draft), splices))
                taken |= splices
        return chosen

    def run_round(self, start: _Trial, candidates: list[_Candidate]) -> _Trial:
        good = start = start._replace(candidates=[])
        pending = [candidates]
        while pending:
            batch = pending.pop()
            trial = start._replace(candidates=good.candidates + batch)
            draft = start.draft.with_splices(trial.splices)
            trial = trial._replace(draft=draft, result=self._relint(draft))
            if _parses_worse(trial.result, good.result):
                if len(batch) == 1:
                    self._drop(batch, _BREAKS)
                else:
                    pending += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            elif idle := [
                it for it in batch if self._stays(it, trial) or _changes_rule(it, start, trial)
            ]:
                self._drop(idle, _STAYS)
                if rest := [it for it in batch if it not in idle]:
                    pending.append(rest)
            else:
                good = trial
        self._dropped = {
            frozenset(it._replace(range=moved(it.range, good.splices)) for it in fix): reason
            for fix, reason in self._dropped.items()
        }
        return good

    def with_notices(self, state: _Trial) -> CheckResult:
        """Take the dropped fixes off their findings, and say why."""
        findings, notices = [], list(state.result.coverage.notices)
        for finding in state.result.findings:
            reason = self._dropped.get(frozenset(state.draft.splices(finding)))
            findings.append(replace(finding, fix=None) if reason else finding)
            if reason:
                path, line = finding.location[:2]
                message = f"the fix for {finding.rule} at line {line} was dropped, as {reason}"
                notices.append(Notice(path, message))
        coverage = state.result.coverage._replace(notices=tuple(notices))
        return state.result._replace(findings=merge_repeats(findings), coverage=coverage)

    def _is_asked_for(self, finding: Finding) -> bool:
        return finding.fix is not None and (self._unsafe or finding.fix.is_safe)

    def _drop(self, candidates: Iterable[_Candidate], reason: str) -> None:
        self._dropped |= {frozenset(it.splices): reason for it in candidates}

    def _stays(self, candidate: _Candidate, trial: _Trial) -> bool:
        """Ex) a grid that is rounded down along x and y has a second fix for the second axis."""
        old = candidate.finding
        for new in trial.result.findings:
            if (new.rule, new.location.path) != (old.rule, old.location.path):
                continue
            splices = trial.splices
            at = _range_of(new, trial.draft)
            if at and candidate.at:
                is_same = at.touches(moved(candidate.at, splices))
            else:
                is_same = new.location == old.location
            written = [moved(it.range, splices) for it in candidate.splices]
            further = trial.draft.splices(new) if self._is_asked_for(new) else set()
            if is_same and all(any(map(it.range.touches, written)) for it in further):
                return True
        return False


def _changes_rule(candidate: _Candidate, before: _Trial, after: _Trial) -> bool:
    """Ex) a grid that is rounded up and is still too small goes on as `uncovered-elements`."""
    old = candidate.finding

    def kin(trial: _Trial) -> int:
        lines = {launch[:2] for launch in old.launches}
        return sum(
            it.rule != old.rule and are_kin(it.rule, old.rule)
            for it in trial.result.findings
            if lines.intersection(launch[:2] for launch in it.launches)
        )

    return kin(after) > kin(before)


def _range_of(finding: Finding, draft: Draft) -> Range | None:
    try:
        return draft.range(finding.location)
    except SourceError:
        return None


def _parses_worse(after: CheckResult, before: CheckResult) -> bool:
    allowed = dict(before.parse_errors)
    has_more_errors = any(errors > allowed.get(path, errors) for path, errors in after.parse_errors)
    return has_more_errors or not dict(after.failed).keys() <= dict(before.failed).keys()


def save_all(result: FixResult, check: _Check, unsaved: Mapping[str, str]) -> FixResult:
    """Write the changes. A file that cannot be written keeps its findings, and counts as failed."""
    attempts = [_save(it) for it in result.changes if it.path not in unsaved]
    failed = [failure for failure in attempts if failure]
    if not failed:
        return result
    changes = tuple(it for it in result.changes if it.path not in dict(failed))
    remaining = check({**unsaved, **{change.path: change.after for change in changes}})
    all_failed = tuple(sorted({*remaining.failed, *failed}))
    coverage = remaining.coverage._replace(
        failed=all_failed, notices=result.remaining.coverage.notices
    )
    lost = max(len(remaining.findings) - len(result.remaining.findings), 0)
    return FixResult(changes, max(result.fixed - lost, 0), remaining._replace(coverage=coverage))


def _save(change: Change) -> Failure | None:
    """Write one change, in the file's own encoding."""
    try:
        decoded = decode_for_editing(read_bytes(change.path))
        if decoded.text != change.before:
            return Failure(change.path, "it was not fixed, as it changed in the meantime")
        if not os.access(change.path, os.W_OK) or not os.stat(change.path).st_mode & 0o222:
            return Failure(change.path, "it was not fixed, as it is read-only")
        write_atomically(change.path, decoded.encode(change.after))
    except (SourceError, UnicodeError, OSError) as error:
        return Failure(change.path, f"it was not fixed: {getattr(error, 'strerror', error)}")
    return None
