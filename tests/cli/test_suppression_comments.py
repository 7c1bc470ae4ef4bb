"""`cudalint: ignore` comments, and `unused-suppression`."""

import pytest
from programs import (
    BIG_FRAME,
    CLEAN,
    FAULTY,
    IN_PYTHON,
    KERNEL,
    RULE,
    SINGLE_PASS,
    STALE,
    launching,
)

import cudalint as package

IGNORE = f"cudalint: ignore[{RULE}]"
UNUSED = "unused-suppression"


def above_the_launch(text, program=FAULTY):
    return program.replace("    fill<<<", f"    {text}\n    fill<<<")


@pytest.fixture(scope="module")
def workers():
    with package.Workers() as shared:
        yield shared


@pytest.fixture
def check(workers, write):
    def findings(text, name="a.cu", **options):
        result = package.check(write(name, text), workers=workers, **options)
        assert not result.failed
        return result.findings

    return findings


@pytest.mark.parametrize(
    "text",
    [
        launching(2048, comment=f"  // {IGNORE} a reason"),
        launching(2048, comment=f"  /* {IGNORE} */"),
        launching(2048, comment="//cudalint:ignore[launch]"),
        launching(2048, comment=f"  // NOLINT {IGNORE}"),
        above_the_launch(f"// {IGNORE}"),
        above_the_launch(f"// {IGNORE} a reason that\n    // goes on"),
        above_the_launch(f"/* {IGNORE} a reason that\n    goes on */"),
        above_the_launch(f"// {IGNORE}").replace("\n", "\r\n"),
        FAULTY + f"// cudalint: ignore-file[{RULE}]",
    ],
)
def test_a_comment_hides_its_finding(check, text):
    assert check(text) == ()


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (above_the_launch(f"// {IGNORE}\n"), {RULE, UNUSED}),
        (above_the_launch(f"int other = 0;  // {IGNORE}"), {RULE, UNUSED}),
        (above_the_launch("// cudalint: ignore[dead-stride]"), {RULE, UNUSED}),
        (above_the_launch("// cudalint: ignore"), {RULE, UNUSED}),
        (launching(2048, comment=f' const char *s = "// {IGNORE}";'), {RULE}),
    ],
)
def test_a_comment_hides_nothing_else(check, text, rules):
    assert {finding.rule for finding in check(text)} == rules


def test_a_comment_counts_at_a_related_location(check):
    (finding,) = check(SINGLE_PASS)
    lines = SINGLE_PASS.splitlines()
    assert finding.related[0].location.line != finding.location.line
    lines[finding.related[0].location.line - 1] += f"  // cudalint: ignore[{finding.rule}]"
    assert check("\n".join(lines)) == ()


def test_comments_in_python(check):
    assert check(IN_PYTHON.replace("(1, 1))", f"(1, 1))  # {IGNORE}"), "job.py") == ()
    assert check(IN_PYTHON.replace("fill(data,", f"# {IGNORE}\nfill(data,"), "job.py") == ()


def test_an_unused_comment_is_reported_with_the_names_that_are_idle(check):
    (finding,) = check(launching(2048, comment=f"  // cudalint: ignore[{RULE}, dead-stride]"))
    assert (finding.rule, finding.location.line, finding.fix) == (UNUSED, 4, None)
    assert "`dead-stride` hides nothing" in finding.message


def test_a_misspelt_rule_gets_the_nearest_match(check):
    (finding,) = check(above_the_launch("// cudalint: ignore[dead-strde]", CLEAN))
    assert "did you mean 'dead-stride'" in finding.message


def test_an_include_guard_does_not_excuse_a_comment(check):
    (finding,) = check(f"#ifndef A_H\n#define A_H\n{STALE}#endif\n")
    assert finding.rule == UNUSED


def test_an_unused_family_is_reported(check):
    (finding,) = check(above_the_launch("// cudalint: ignore[coverage]", CLEAN))
    assert finding.rule == UNUSED


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (STALE, {"ignore": [RULE]}),
        (STALE, {"ignore": [UNUSED]}),
        (STALE.replace(RULE, f"{RULE}, {UNUSED}"), {}),
        (STALE.replace(RULE, "unchecked-launch"), {}),
        (STALE.replace(RULE, "register-limit"), {}),
        (f"{KERNEL}#ifdef BIG\n// {IGNORE}\n#endif\n", {}),
        (
            "// cudalint: ignore-file[stack-reservation]\n" + BIG_FRAME.replace("20000", "2000"),
            {"select": ["stack-reservation", UNUSED]},
        ),
    ],
)
def test_a_comment_that_may_serve_another_run_is_left_alone(check, text, options):
    assert check(text, **options) == ()


def test_a_header_is_judged_only_with_all_its_includers(cudalint, write):
    write("k.cuh", f"// cudalint: ignore-file[{RULE}]\n" + launching("SIZE"))
    write("a.cu", '#define SIZE 256\n#include "k.cuh"\n')
    assert cudalint("a.cu", "k.cuh").found == []
    assert cudalint().found == [("k.cuh", 1, UNUSED)]
    write("b.cu", '#define SIZE 2048\n#include "k.cuh"\n')
    run = cudalint()
    assert run.found == []
    assert "Comments suppress 1 finding" in run.stderr
