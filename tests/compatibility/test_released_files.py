"""What users stored with a release, and programs written from its docs, work unchanged.

Each folder is named after the release that wrote its baselines. Never write them again. Since
then, findings in `src` have changed rule, line and message, and one line is decoded differently.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from programs import BIG_FRAME, FAULTY, RULE, launching

import cudalint as package


@pytest.fixture(params=["0.1.0"])
def project(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path, dirs_exist_ok=True)


@pytest.fixture
def programs(project):
    return re.findall(r"```python\n(.*?)```", (project / "api.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("options", "accepted"), [((), 3), (("--strict", "--baseline=baseline.strict.json"), 4)]
)
def test_settings_baselines_and_comments(cudalint, project, options, accepted):
    run = cudalint(*options)
    assert (run.returncode, run.stdout) == (0, "")
    assert "in 4 files for t4, lab-card" in run.stderr
    assert "Comments suppress 2 findings." in run.stderr
    assert f"Not shown: {accepted} findings already known." in run.stderr


def test_an_old_entry_excuses_only_one_finding(cudalint, project, write):
    text = (project / "src" / "accepted.cu").read_text("utf-8")
    copy = text[text.index("__global__ void clear") : text.index("__global__ void mirror")]
    write("src/accepted.cu", text + "namespace second {\n" + copy + "}\n")
    assert [rule for *_, rule in cudalint().found] == ["uncovered-elements"]


def test_the_programs_of_the_api(programs, write):
    usage, workers, _ = programs
    path = write("user/src/a.cu", FAULTY)
    write("user/src/b.cu", BIG_FRAME)
    write("user/cudalint.toml", "")
    script = write("user/script.py", usage + workers)
    done = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True)
    lines = done.stdout.decode().splitlines()
    assert f"{path} 4 error {RULE}" in lines, done.stderr
    assert lines[-3:] == ["fill 160000 6553600000", "256 []", f"2048 ['{RULE}']"]


def test_a_third_party_rule(cudalint, programs, project, write):
    write("site/house_rules.py", programs[2])
    write("site/house-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: house\nVersion: 1\n")
    entry = "[cudalint.rules]\nhouse-block-size = house_rules:RULE\n"
    write("site/house-1.dist-info/entry_points.txt", entry)
    write("a.cu", launching(512))
    run = cudalint("a.cu", env={"PYTHONPATH": str(project / "site")})
    assert run.found == [("a.cu", 4, "house-block-size")]


def test_an_old_entry_excuses_every_launch_until_it_is_written_again(cudalint, tmp_path, write):
    shutil.copytree(Path(__file__).with_name("0.1.0-launches"), tmp_path, dirs_exist_ok=True)
    run = cudalint("--baseline=baseline.json")
    assert (run.returncode, run.stdout) == (0, "")
    assert "Not shown: 4 findings already known." in run.stderr
    cudalint("--write-baseline=baseline.json")
    assert cudalint("--baseline=baseline.json").stdout == ""
    text = (tmp_path / "launches.cu").read_text()
    write("launches.cu", text + "void late(float *wave) { gain<<<1, 256>>>(wave, 7000); }\n")
    assert cudalint("--baseline=baseline.json").found == [("launches.cu", 3, "uncovered-elements")]


def test_a_helpers_call_still_stands_for_its_overrun_of_a_member(cudalint, tmp_path, write):
    shutil.copytree(Path(__file__).with_name("0.1.0-members"), tmp_path, dirs_exist_ok=True)
    assert cudalint().found == [("members.cu", 2, "missing-bounds-guard")]
    assert cudalint("--baseline=baseline.json").found == []
    text = (tmp_path / "members.cu").read_text()
    excused = "put(v, i);  // cudalint: ignore[missing-bounds-guard]"
    write("members.cu", text.replace("put(v, i);", excused))
    assert cudalint().found == []


@pytest.mark.parametrize(
    ("parameter", "size", "released_name"),
    [
        ("const int &n", "n", "n[0]"),
        ("const int *n", "*n", "n[0]"),
        ("const int (&sizes)[3]", "sizes[1]", "sizes[0][1]"),
        ("int *&sizes", "sizes[0]", "sizes[0][0]"),
        ("const Job &job", "job.count", "job->count[0]"),
        ("const Job &job", "job.shape.rows", "job->shape->rows"),
        ("const Job &job", "job.padded->rows", "job->padded->rows"),
        ("const std::vector<int> &sizes", "sizes[0]", "sizes->__items[0]"),
    ],
)
def test_a_range_under_the_name_that_the_release_printed(
    cudalint, write, parameter, size, released_name
):
    write(
        "a.cu",
        f"""#include <vector>
struct Shape {{ int rows; }};
struct Job {{ int &count; Shape &shape; Shape *padded; }};
__global__ void clear(float *v, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = 0;
}}
void run(float *v, {parameter}) {{ clear<<<{size} / 256, 256>>>(v, {size}); }}
""",
    )
    assert [rule for *_, rule in cudalint("a.cu").found] == ["truncated-grid"]
    write("cudalint.toml", f'[input-ranges]\n"{released_name}" = [512, 512]')
    assert cudalint("a.cu").found == []


def test_results_unpack_as_they_did(write):
    path = write("a.cu", "__global__ void k() {}\nvoid run() { k<<<1, 2048>>>(); }\n")
    findings, _, _, _, coverage, _ = package.check(path, isolated=True)
    assert [it.rule for it in findings] == ["block-too-large"]
    kernels, coverage = package.report(path, isolated=True)
    files, *_, gpus = coverage
    assert (kernels[0].name, files, gpus) == ("k", (str(path),), coverage.gpus)
