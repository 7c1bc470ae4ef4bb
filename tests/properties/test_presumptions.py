"""Races behind tests that cudalint can only presume, against running every thread on many data."""

import pytest
from generated.parts import Chooser
from generated.uniform_tests import KINDS
from referee.truth import Truth
from seeds import chances

PER_KIND = 24
OPTIONS = ("--format=json", "--no-cache", "--select=missing-barrier", "--gpu=h100-sxm")


def has_race(program):
    return any(Truth(program, inputs).shared_race for inputs in program.trials)


@pytest.mark.parametrize("kind", KINDS)
def test_a_finding_has_a_race_and_a_race_is_found_or_listed(cudalint, write, kind):
    programs = {
        f"{number}.cu": kind(Chooser(chance))
        for number, chance in enumerate(chances(kind.__name__, PER_KIND))
    }
    for name, program in programs.items():
        write(name, program.text)
    document = cudalint(*OPTIONS).json
    assert document["failed"] == []
    found = {it["path"] for it in document["findings"]}
    listed = {it["path"] for it in document["unchecked"] if "conflict" in it["questions"]}
    racing = {name for name, program in programs.items() if has_race(program)}
    disagreements = [
        f"{objection}: {name}\n{programs[name].text}"
        for objection, names in (("false", found - racing), ("missed", racing - found - listed))
        for name in sorted(names)
    ]
    if disagreements:
        pytest.fail("\n".join(disagreements), pytrace=False)
    assert len(racing) < len(programs)
    # Listing every kernel would pass the rest.
    assert len(found) > len(racing) / 6
