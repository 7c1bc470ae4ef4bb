"""Findings as JSON, for scripts."""

from __future__ import annotations

import json
from collections.abc import Iterable

from cudalint.engine.paths import display_path
from cudalint.engine.results.records import CheckResult, Coverage, Failure
from cudalint.findings import Finding, Fix, Location
from cudalint.output.text import Style

FORMAT_VERSION = 1


def render(result: CheckResult, _: Style) -> str:
    coverage = result.coverage
    return dump(
        {
            "version": FORMAT_VERSION,
            "findings": list(map(finding_fields, result.findings)),
            "failed": failures(coverage.failed),
            **not_checked(coverage),
            "summary": {
                "files": len(coverage.files),
                "kernels": coverage.kernels,
                "launches": len(coverage.launches),
                "launches_understood": sum(launch.understood for launch in coverage.launches),
                "launches_decided": sum(launch.decided for launch in coverage.launches),
                "launches_checked": coverage.launches_checked,
                "gpus": [gpu.name for gpu in coverage.gpus],
                "limits": len(result.limits),
                "hidden": len(result.hidden),
                "suppressed": result.suppressed,
                "accepted": result.accepted,
            },
        }
    )


def dump(document: object) -> str:
    """Pure ASCII, so that it passes through any terminal or pipe unharmed."""
    return json.dumps(document, indent=2) + "\n"


def failures(failed: Iterable[Failure]) -> list[dict[str, str]]:
    return [{"path": display_path(path), "reason": reason} for path, reason in failed]


def not_checked(coverage: Coverage) -> dict[str, object]:
    return {
        "notices": [
            {"path": display_path(path), "message": message} for path, message in coverage.notices
        ],
        "unchecked": [
            {
                "path": display_path(entry.location.path),
                "line": entry.location.line,
                "kernel": entry.kernel,
                "questions": entry.questions,
                "reason": entry.reason,
                "help": entry.help,
            }
            for entry in coverage.unchecked
        ],
    }


def finding_fields(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "is_limit": finding.is_limit,
        **_place(finding.location),
        "message": finding.message,
        "help": finding.help,
        "gpus": finding.gpus,
        "witness": finding.witness,
        "related": [
            {**_place(note.location), "message": note.message} for note in finding.all_related
        ],
        "fix": _fix(finding.fix) if finding.fix else None,
    }


def _fix(fix: Fix) -> dict[str, object]:
    edits = [{**_place(edit.location), "replacement": edit.replacement} for edit in fix.edits]
    return {"title": fix.title, "safe": fix.is_safe, "edits": edits}


def _place(location: Location) -> dict[str, object]:
    return location._asdict() | {"path": display_path(location.path)}
