"""Each row of `examples/expected.csv`: the finding, and the figures that the user needs to hear."""

import csv
import re
import shlex
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ROWS = list(csv.DictReader((EXAMPLES / "expected.csv").read_text(encoding="utf-8").splitlines()))
HEARD = "what the user needs to hear"


def figures(text):
    return set(re.findall(r"(?<![\w-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-])", text))


def name(row):
    return f"{row['file']} {row['options']}"


@pytest.fixture
def run(cudalint):
    def run_row(row, *arguments):
        options = shlex.split(row["options"])
        return cudalint(*arguments, "--isolated", row["file"], *options, cwd=EXAMPLES)

    return run_row


@pytest.mark.parametrize("row", ROWS, ids=name)
def test_finding_and_its_figures(row, run):
    output = run(row, "check", "--format", "json").json
    assert output["failed"] == []
    found = [
        it for it in output["findings"] if it["severity"] != "note" or it["rule"] == row["rule"]
    ]
    expected = [(row["rule"], row["severity"], row["file"])] if row["rule"] else []
    assert [(it["rule"], it["severity"], it["path"]) for it in found] == expected
    for finding in found:
        assert figures(row[HEARD]) <= figures(finding["message"])


@pytest.mark.parametrize(
    "row", [it for it in ROWS if not it["rule"] and figures(it[HEARD])], ids=name
)
def test_report_has_the_figures_where_nothing_is_wrong(row, run):
    assert figures(row[HEARD]) <= figures(run(row, "report").stdout)
