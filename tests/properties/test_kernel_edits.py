"""An edit in one kernel leaves the others' results to be recalled, and that changes no result."""

import re
from pathlib import Path

import pytest
from seeds import chances

import cudalint
from cudalint.engine.cache.store import Cache

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("[cms]*/*.cu"))
OPENING = r"__global__[^;{}]*\{"
STATEMENTS = [
    " __syncthreads();",
    "\n  if (threadIdx.x > 31) return;\n",
    "\n  float spare[4];\n  // a note\n\n  spare[threadIdx.x] = 1;",
    " half_typed(",
    " unheard_of(threadIdx.x);",
    "\n#define blockDim gridDim\n",
]
THREE_KERNELS = """\
__global__ void fill(float *v) {
  v[threadIdx.x] = 0;
}
__global__ void reverse(float *v) {
  __shared__ float tile[256];
  tile[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = tile[255 - threadIdx.x];
}
__global__ void scale(float *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= 2;
}
void clear(float *v) { fill<<<1, 256>>>(v); }
void turn(float *v) { reverse<<<1, 256>>>(v); }
void step(float *v, int n) { scale<<<n / 256, 256>>>(v, n); }
"""


@pytest.fixture
def check(write, tmp_path_factory, monkeypatch):
    """Return the result for a text, and the number of its parts that were recalled."""
    monkeypatch.setenv("CUDALINT_CACHE_DIR", str(tmp_path_factory.mktemp("own-cache")))
    store, recalled = Cache.store_parts, []

    def noting(cache, task, parts):
        recalled.extend(parts.latest.keys() & parts.earlier.keys())
        store(cache, task, parts)

    def result_of(text, **options):
        recalled.clear()
        path = write("kernels.cu", text)
        result = cudalint.check(path, isolated=True, warn_limits=True, workers=workers, **options)
        coverage = result.coverage
        return (result.findings, result.failed, coverage.launches, coverage.unchecked), len(
            recalled
        )

    monkeypatch.setattr(Cache, "store_parts", noting)
    with cudalint.Workers() as workers:
        yield result_of


def test_findings_of_other_kernels_move_with_their_lines(check):
    check(THREE_KERNELS)
    (findings, *_), recalled = check(THREE_KERNELS.replace("= 0;", "= 0;\n  __syncthreads();"))
    assert recalled == 2
    places = [(it.rule, it.location.line) for it in findings]
    assert places == [("missing-barrier", 8), ("truncated-grid", 16)]
    assert " line 7" in findings[0].message


def test_a_mended_kernel_loses_its_finding(check):
    check(THREE_KERNELS)
    (findings, *_), recalled = check(
        THREE_KERNELS.replace(".x];\n  v", ".x]; __syncthreads();\n  v")
    )
    assert ([it.rule for it in findings], recalled) == (["truncated-grid"], 2)


def test_kernels_of_one_launcher_are_checked_together(check):
    """The second launch does the elements that the first leaves out, until it is edited."""
    text = THREE_KERNELS.replace("(v, n); }", "(v, n); fill<<<1, 256>>>(v + n / 256 * 256); }")
    (before, *_), _ = check(text)
    (after, *_), recalled = check(text.replace("v[threadIdx.x] = 0;", ""))
    assert "truncated-grid" in {it.rule for it in after} - {it.rule for it in before}
    assert recalled == 1


@pytest.mark.parametrize("chance", chances("kernel edits", 3))
def test_any_edits_give_what_no_cache_gives(check, chance):
    texts = [it.read_text(encoding="utf-8") for it in FIXTURES]
    text = chance.choice([it for it in texts if len(re.findall(OPENING, it)) > 2])
    check(text)
    for _ in range(4):
        at = chance.choice([it.end() for it in re.finditer(OPENING, text)])
        edited = text[:at] + chance.choice(STATEMENTS) + text[at:]
        result, _ = check(edited)
        assert result == check(edited, no_cache=True)[0]
        text = text if result[1] else edited
