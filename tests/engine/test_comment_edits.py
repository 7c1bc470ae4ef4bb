"""An edit between statements needs no new analysis, and the cache never changes a result."""

import random
import time

import pytest

import cudalint

FILES = {
    "kernels.cuh": """\
#pragma once
__global__ void reverse(float *v) {
  __shared__ float tile[256];
  tile[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = tile[255 - threadIdx.x];
}
""",
    "scale.cu": """\
#include "kernels.cuh"
__global__ void scale(float *v,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= 2;
}
void run(float *v, int n) {
  scale<<<n / 256, 256>>>(v, n);
  reverse<<<1, 256>>>(v);
}
struct Shape {};
void other(float *v, Shape shape) {
  scale<<<shape.blocks, 256>>>(v, 64);
}
""",
    "main.cpp": """\
void run(float *v, int n);
int main() {
  float *v; cudaMalloc(&v, 1000 * sizeof(float)); run(v, 1000);
}
""",
}
FILLERS = [
    "\n",
    "  \n\n",
    "// volatile __CUDA_ARCH__ k<<<1, 1>>>(); it's \"\n",
    '/* a;\n#include "none.h"\n*/\n',
    "  // cudalint: ignore[missing-barrier]\n",
]


@pytest.fixture
def project(write, tmp_path, tmp_path_factory, monkeypatch):
    """Return the result for some texts, and the number of tasks that went to a worker."""
    monkeypatch.setenv("CUDALINT_CACHE_DIR", str(tmp_path_factory.mktemp("own-cache")))
    (tmp_path / ".git").mkdir()
    for name, text in FILES.items():
        write(name, text)

    def check(texts, is_saved=True, **options):
        if is_saved:
            for name, text in texts.items():
                write(name, text)
        else:
            options["texts"] = {str(tmp_path / name): text for name, text in texts.items()}
        time.sleep(0.02)  # a header saved just as the run starts is not trusted
        tasks = []
        result = cudalint.check(
            tmp_path, gpu=["t4"], workers=workers, progress=lambda *_: tasks.append(1), **options
        )
        assert not result.failed
        coverage = result.coverage
        return (result.findings, result.suppressed, coverage.launches, coverage.unchecked), tasks

    with cudalint.Workers() as workers:
        yield check


@pytest.mark.parametrize("is_saved", [True, False])
def test_lines_move_without_a_new_analysis(project, is_saved):
    (before, _, _, unchecked), _ = project(FILES, is_saved)
    assert [it.rule for it in before] == ["missing-barrier", "truncated-grid"]
    assert " line 5 " in before[0].message
    assert "scale.cu:13" in unchecked[0].reason
    edited = {name: "// Notes\n\n" + it.replace(";\n", "; // so\n") for name, it in FILES.items()}
    (after, _, _, unchecked), tasks = project(edited, is_saved)
    assert tasks == []
    assert [it.location.line - 2 for it in after] == [it.location.line for it in before]
    assert " line 7 " in after[0].message
    assert "scale.cu:15" in unchecked[0].reason


def test_a_reason_that_names_only_a_line_moves_too(project):
    header = FILES["kernels.cuh"].replace("  v[", '  asm volatile("bar.arrive 1, 64;");\n  v[')
    project({"kernels.cuh": header})
    (*_, unchecked), tasks = project({"kernels.cuh": "\n" * 30 + header})
    assert tasks == []
    assert any("line 35 may synchronise" in it.reason for it in unchecked)


def test_a_comment_that_asks_for_a_round_size_is_analysed(project):
    asked = FILES["scale.cu"].replace("void run", "// n must be a multiple of 256.\nvoid run")
    (before, *_), _ = project({"main.cpp": ""})
    (after, *_), _ = project({"scale.cu": asked})
    assert [it.rule for it in before] == ["missing-barrier", "truncated-grid"]
    assert [it.rule for it in after] == ["missing-barrier"]


def test_a_new_suppression_counts_without_a_new_analysis(project):
    project(FILES)
    excused = FILES["scale.cu"].replace("(v, n);", "(v, n);  // cudalint: ignore[truncated-grid]")
    (findings, suppressed, *_), tasks = project({"scale.cu": excused})
    assert ([it.rule for it in findings], suppressed, tasks) == (["missing-barrier"], 1, [])


@pytest.mark.parametrize("is_saved", [True, False])
def test_any_edits_give_what_no_cache_gives(project, is_saved):
    chance, texts, reused = random.Random(is_saved), dict(FILES), 0
    for _ in range(16):
        name = chance.choice(sorted(texts))
        lines = texts[name].splitlines(keepends=True)
        at, kind = chance.randrange(len(lines)), chance.random()
        if kind < 0.6:
            lines.insert(at, chance.choice(FILLERS))
        elif kind < 0.7:
            lines[at] = lines[at].replace("\n", "  // why\n")
        elif kind < 0.8:
            lines = FILES[name].splitlines(keepends=True)
        else:
            lines = [it.replace("1000", "1024").replace("n / 256", "n / 128") for it in lines]
        if "".join(lines[:at]).count("/*") == "".join(lines[:at]).count("*/"):
            texts[name] = "".join(lines)
        cached, tasks = project(texts, is_saved)
        assert cached == project(texts, is_saved, no_cache=True)[0]
        reused += not tasks
    assert 6 <= reused < 16


def test_a_header_that_a_macro_names_keeps_its_places(project):
    named = FILES["scale.cu"].replace(
        '#include "kernels.cuh"', '#define H "kernels.cuh"\n#include H'
    )
    (findings, *_), _ = project(
        {"scale.cu": named, "kernels.cuh": "// a\n\n" + FILES["kernels.cuh"]}
    )
    assert (findings[0].rule, *findings[0].location[1:3]) == ("missing-barrier", 7, 20)
