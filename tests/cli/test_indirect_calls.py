"""A launch counts as checked only if the calls that lead to it from `main` were followed."""

import pytest

import cudalint

PROGRAM = """\
#include <future>
__global__ void fill(float *v, int n) {{ if (threadIdx.x < n) v[threadIdx.x] = 1; }}
void run(float *v, int n) {{ fill<<<1, 256>>>(v, n); }}
struct Layer {{ virtual void forward(float *v, int n) = 0; }};
Layer *load_layer();
void submit(void (*)(float *, int), float *, int);
void on_resize(std::function<void(int)>);
{declarations}
int main() {{
  float *v;
  cudaMalloc(&v, 100 * sizeof(float));
  {code}
}}
"""
DENSE = "struct Dense : Layer { void forward(float *v, int n) override { run(v, n); } };"
LOCKING = "std::mutex m; void locked(float *v) { std::lock_guard<std::mutex> l(m); run(v, 1); }"


def reasons(tmp_path, declarations, code):
    path = tmp_path / "a.cu"
    path.write_text(PROGRAM.format(declarations=declarations, code=code), encoding="utf-8")
    result = cudalint.check(path, gpu=["h100-sxm"])
    assert [it.rule for it in result.findings if str(it.severity) != "note"] == []
    return [it.reason for it in result.coverage.unchecked]


@pytest.mark.parametrize(
    ("declarations", "code", "named"),
    [
        ("", "submit(run, v, 200);", "`run`"),
        ("", "run(v, 100); submit(run, v, 200);", "`run`"),
        ("", "std::map<int, decltype(&run)> all{{1, run}}; run(v, 1); all[1](v, 200);", "`run`"),
        (DENSE, "load_layer()->forward(v, 200);", "`forward`"),
        (DENSE, "Dense().forward(v, 100); load_layer()->forward(v, 200);", "`forward`"),
        (LOCKING, "std::thread(locked, v).join();", "`locked`"),
        ("", "on_resize([](int n) { float *w; cudaMalloc(&w, 1024); run(w, n); });", "a lambda"),
    ],
)
def test_a_call_that_is_not_followed_is_told(tmp_path, declarations, code, named):
    assert any(f"may lead to {named}" in it for it in reasons(tmp_path, declarations, code))


@pytest.mark.parametrize(
    ("declarations", "code"),
    [
        ("", "std::thread(run, v, 100).join();"),
        ("", "std::async(run, v, 100).get();"),
        ("", "std::function<void(int)> f = std::bind(run, v, std::placeholders::_1); f(100);"),
        (DENSE, "Layer *layer = new Dense; layer->forward(v, 100);"),
    ],
)
def test_a_call_that_is_followed_leaves_nothing_open(tmp_path, declarations, code):
    assert reasons(tmp_path, declarations, code) == []
