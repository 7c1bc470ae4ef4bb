"""Baselines and --since."""

import json

import pytest
from programs import CLEAN, FAULTY, KERNEL, LAUNCH_LINE, RULE, SINGLE_PASS, launching

import cudalint as package

WRITE = ("--write-baseline", "base.json")
USE = ("--baseline", "base.json")
COPY = "void earlier(float *data) {\n    fill<<<1, 2048>>>(data);\n}\n"


def recorded(tmp_path):
    return [it["path"] for it in json.loads((tmp_path / "base.json").read_text())["accepted"]]


def test_a_baseline_survives_moved_lines_and_another_working_folder(cudalint, write, tmp_path):
    write("src/a.cu", FAULTY)
    assert cudalint(*WRITE).returncode == 0
    assert recorded(tmp_path) == ["src/a.cu"]
    write("src/a.cu", "// new\n\n" + FAULTY.replace("    ", "\t").replace("\n", "\r\n"))
    run = cudalint(*USE)
    assert (run.returncode, run.stdout) == (0, "")
    assert "1 finding already known" in run.stderr
    write("cudalint.toml", 'baseline = "base.json"')
    assert cudalint(cwd=tmp_path / "src").returncode == 0


def test_an_edited_line_or_another_file_is_new(cudalint, write):
    write("a.cu", FAULTY)
    cudalint(*WRITE)
    write("a.cu", launching(4096))
    write("b.cu", FAULTY)
    assert cudalint(*USE).found == [("a.cu", LAUNCH_LINE, RULE), ("b.cu", LAUNCH_LINE, RULE)]


def test_of_two_identical_lines_the_new_one_is_reported(cudalint, write):
    write("a.cu", launching(2048, KERNEL + "\n\n"))
    cudalint(*WRITE)
    write("a.cu", launching(2048, KERNEL + COPY + "\n\n"))
    assert cudalint(*USE).found == [("a.cu", 3, RULE)]


def test_writing_again_keeps_what_was_not_analysed(cudalint, write, tmp_path):
    for name in "abcd":
        write(f"{name}.cu", FAULTY)
    write("cudalint.toml", 'baseline = "base.json"')
    cudalint(*WRITE)
    write("a.cu", CLEAN)
    write("b.cu", bytes(range(256)))
    (tmp_path / "d.cu").unlink()
    assert cudalint(*WRITE, "a.cu", "b.cu").returncode == 2
    assert recorded(tmp_path) == ["b.cu", "c.cu"]


def test_a_file_that_is_no_baseline_is_not_overwritten(cudalint, write):
    path = write("a.cu", FAULTY)
    assert cudalint("--write-baseline", "a.cu").returncode == 2
    assert path.read_text() == FAULTY


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        ("{", "not valid JSON"),
        ("[]", "not a cudalint baseline"),
        ('{"version": 1, "accepted": [{"path": []}]}', "not a cudalint baseline"),
        ('{"version": 2}', "format version 2"),
    ],
)
def test_a_bad_baseline_is_an_error(cudalint, write, content, message):
    write("a.cu", CLEAN)
    if content:
        write("base.json", content)
    run = cudalint(*USE)
    assert run.returncode == 2
    assert message in run.stderr


@pytest.fixture
def committed(git, write):
    write("old.cu", FAULTY)
    write("src/size.h", "#define SIZE 256\n")
    write("src/a.cu", launching("SIZE", f'#include "size.h"\n{KERNEL}'))
    git("init")
    git("add", ".")
    git("commit", "-m", "first")


def test_a_missing_baseline_is_refused_before_any_analysis(write, tmp_path):
    write("a.cu", FAULTY)
    done = []
    with pytest.raises(package.UsageError, match="--write-baseline makes one"):
        package.check(
            tmp_path,
            baseline=tmp_path / "b.json",
            no_cache=True,
            progress=lambda *it: done.append(it),
        )
    assert done == []


def test_since_passes_over_old_findings_that_moved(cudalint, write, git, committed):
    git("mv", "old.cu", "renamed.cu")
    write("renamed.cu", ("// moved\n" + FAULTY).replace("\n", "\r\n"))
    run = cudalint("--since", "HEAD")
    assert (run.returncode, run.stdout) == (0, "")


def test_since_reports_new_files_and_unsaved_text(cudalint, write, committed):
    write("new.cu", FAULTY)
    assert cudalint("--since=HEAD").found == [("new.cu", LAUNCH_LINE, RULE)]
    unsaved = cudalint("--since=HEAD", "--stdin-filename=old.cu", stdin=FAULTY + COPY)
    assert unsaved.found == [("old.cu", 7, RULE)]


def test_since_sees_a_header_break_an_unchanged_file(cudalint, write, git, committed, tmp_path):
    write("src/size.h", "#define SIZE 2048\n")
    git("commit", "-am", "second")
    assert cudalint("--since=HEAD~1", cwd=tmp_path / "src").found == [("a.cu", 5, RULE)]
    assert cudalint("--since=HEAD").found == []


@pytest.mark.parametrize("revision", ["nope", "--output=x"])
def test_since_needs_a_revision(cudalint, committed, revision):
    run = cudalint(f"--since={revision}")
    assert run.returncode == 2
    assert f"'{revision}'" in run.stderr


def test_since_needs_a_repository(cudalint):
    run = cudalint("--since=HEAD")
    assert run.returncode == 2
    assert "not in a git repository" in run.stderr


def test_since_takes_a_generated_header_as_unchanged(cudalint, write, git, committed):
    git("rm", "--cached", "src/size.h")
    git("commit", "-m", "generate it")
    write("src/size.h", "#define SIZE 2048\n")
    assert cudalint("--since=HEAD").found == []


def test_since_sees_a_change_in_the_file_that_defines_a_kernel(cudalint, write, git):
    kernel, host = SINGLE_PASS.split("void run")
    write("a.cu", f"__global__ void twice(float *data);\nvoid run{host}")
    write("b.cu", kernel.replace("if (", "while ("))
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    write("b.cu", kernel)
    assert cudalint("--since=HEAD", "a.cu").found == [("b.cu", 3, "dead-stride")]
