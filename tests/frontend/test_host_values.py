"""The sizes that cudalint works out of host code, against what a compiled program prints."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import cudalint

CASES = Path(__file__).with_name("host_values.cpp").read_text(encoding="utf-8")
NAMES = re.findall(r"^int ((?:exact|maybe)_\w+)\(\)", CASES, re.MULTILINE)
TOO_MANY = 5000  # threads, so that each launch has a finding which gives the number


def with_main(head, statement):
    calls = "".join(statement.format(name) + "\n" for name in NAMES)
    return f"{CASES}{head}\nint main() {{\n{calls}}}\n"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    if not (compiler := shutil.which("c++")):
        pytest.skip("it takes a C++ compiler")
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "a.cpp").write_text(with_main("#include <cstdio>", 'printf("%d\\n", {}());'))
    subprocess.run([compiler, "-std=c++17", "-w", "a.cpp", "-o", "a"], cwd=folder, check=True)
    return dict(zip(NAMES, map(int, subprocess.check_output([folder / "a"]).split()), strict=True))


@pytest.fixture(scope="module")
def linted(tmp_path_factory):
    path = tmp_path_factory.mktemp("linted") / "a.cu"
    text = with_main("__global__ void idle() {}", f"idle<<<1, {TOO_MANY} + {{}}()>>>();")
    path.write_text(text, encoding="utf-8")
    result, lines = cudalint.check(path, gpu=["h100-sxm"]), text.splitlines()

    def name_at(location):
        return re.search(r"(\w+)\(\)>>>", lines[location.line - 1])[1]

    told = dict.fromkeys(name_at(it.location) for it in result.coverage.unchecked)
    return told | {
        name_at(it.location): int(re.search(r"has (\d),(\d+)", it.message).expand(r"\1\2"))
        - TOO_MANY
        for it in result.findings
        if it.rule == "block-too-large"
    }


@pytest.mark.parametrize("name", NAMES)
def test_a_size_is_right_or_the_user_is_told(compiled, linted, name):
    assert linted[name] in ([compiled[name]] if "exact" in name else [compiled[name], None])
