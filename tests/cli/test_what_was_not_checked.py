"""What was not analysed never looks clean: each place is listed, with its reason and its cure."""

import re

import pytest
from programs import CLEAN, FAULTY, KERNEL, launching

GATHER = """\
__global__ void gather(float *out, const float *in, const int *at) {
    out[threadIdx.x] = in[at[threadIdx.x]];
}
void pick(float *out, float *in, int *at) { gather<<<1, 64>>>(out, in, at); }
"""
DECLARED = launching(256, "__global__ void fill(float *data);\n")
WRAPPED = f"""{KERNEL}
void start(void (*kernel)(float *), int threads, float *data);
void run(float *data) {{ start(fill, 2048, data); }}
"""
HANDED_ON = """\
__device__ void elsewhere(float *data);
__global__ void fill(float *data) { elsewhere(data); }
void run(float *data) { fill<<<1, 64>>>(data); }
"""
REFUSED = """\
template <int Width> __global__ void fill(float *data) {
    static_assert(Width == 64, "two warps");
}
void run(float *data) { fill<32><<<1, 32>>>(data); }
"""
NEVER_REACHED = f"""{KERNEL}
void run(float *data) {{ fill<<<1, 64>>>(data); }}
void never(float *data) {{ if (false) fill<<<1, 2048>>>(data); }}
"""
FETCHED = """\
__global__ void clear(float *data, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) data[i] = 0;
}
void run(float *data, const int *counted) {
    int n;
    cudaMemcpy(&n, counted, sizeof n, cudaMemcpyDeviceToHost);
    clear<<<n / 64, 64>>>(data, n);
}
"""
THROUGH_A_TABLE = """\
__global__ void clear(float **rows) { rows[0][threadIdx.x] = 0; }
void run(float **rows, float *own) {
    cudaMalloc(&own, 100 * sizeof(float));
    cudaMemcpy(rows, &own, sizeof own, cudaMemcpyHostToDevice);
    clear<<<1, 256>>>(rows);
}
"""
UNKNOWN_END = """\
__global__ void clear(float *data, const int *count, int n) {{
    int i = blockIdx.x * 64 + threadIdx.x;
    {} data[i] = 0;
}}
void run(float *data, const int *count) {{ clear<<<4, 64>>>(data, count, {}); }}
"""
IN_MAIN = """\
float *view(float *);
__global__ void clear(float *data) {{ data[threadIdx.x] = 0; }}
int main() {{ float *v; {}; clear<<<1, 256>>>({}); }}
"""


def lint(cudalint, *arguments):
    return cudalint("--format=json", *arguments).json


def test_a_checked_launch_leaves_nothing_to_say(cudalint, write):
    write("a.cu", CLEAN)
    write("b.cu", FAULTY.replace("fill", "flood"))
    result = lint(cudalint)
    assert (result["unchecked"], result["summary"]["launches_checked"]) == ([], 2)
    assert "2 fully checked: 100%" in (summary := cudalint().stderr)
    assert "Not checked" not in summary


def test_a_table_from_outside_leaves_no_size_to_compare(cudalint, write):
    write("a.cu", THROUGH_A_TABLE.replace("cudaMalloc(&own, 100 * sizeof(float));", ""))
    assert lint(cudalint)["unchecked"] == []


def test_a_loop_with_a_stride_is_checked_for_an_unknown_end(cudalint, write):
    write("a.cu", UNKNOWN_END.format("for (; i < n; i += 256)", "COUNT"))
    assert lint(cudalint)["unchecked"] == []


def test_a_fetched_count_is_checked_for_every_value(cudalint, write):
    write("a.cu", FETCHED.replace("n / 64", "(n + 63) / 64"))
    result = lint(cudalint)
    assert (result["unchecked"], result["summary"]["launches_checked"]) == ([], 1)


@pytest.mark.parametrize(
    ("program", "line", "kernel", "question", "reason"),
    [
        (GATHER, 4, "gather", "bounds", "an index of `in` depends on the data in `at`"),
        (FETCHED, 8, "clear", "coverage", "it depends on the data in `n`"),
        (THROUGH_A_TABLE, 5, "clear", "bounds", "could not be traced to an allocation"),
        (UNKNOWN_END.format("if (i < n)", "COUNT"), 5, "clear", "coverage", "`COUNT`"),
        (UNKNOWN_END.format("if (i < *count)", 0), 5, "clear", "coverage", "the data in `count`"),
        (UNKNOWN_END.format("if (i < n)", "(size<n_t<2>>)(4)"), 5, "clear", "bounds", "`n_t`"),
        (IN_MAIN.format("cudaMalloc(&v, COUNT * 4)", "v"), 3, "clear", "bounds", "`COUNT`"),
        (IN_MAIN.format("cudaMalloc(&v, 4096)", "v + FIRST"), 3, "clear", "bounds", "`FIRST`"),
        (IN_MAIN.format("cudaMalloc(&v, 4)", "view(v)"), 3, "clear", "bounds", "not be traced"),
        (IN_MAIN.format("Pool<float> p(4)", "p.data()"), 3, "clear", "bounds", "not declared"),
        (DECLARED, 4, "fill", "coverage", "the body of `fill` is not in sight"),
        (KERNEL, 1, "fill", "limits", "no launch of `fill` is in sight"),
        (WRAPPED, 4, "fill", "limits", "launched by `start`, whose body is not in sight"),
        (HANDED_ON, 3, "fill", "bounds", "`data` is handed to"),
        (REFUSED, 4, "fill", "bounds", '`static_assert(Width == 64, "two warps")` fails'),
        (NEVER_REACHED, 4, "fill", "limits", "no instantiation or call in sight leads"),
    ],
)
def test_each_place_is_listed(cudalint, write, program, line, kernel, question, reason):
    write("a.cu", program)
    result = lint(cudalint)
    (entry,) = result["unchecked"]
    assert (entry["path"], entry["line"], entry["kernel"]) == ("a.cu", line, kernel)
    assert question in entry["questions"] and reason in entry["reason"] and entry["help"]
    summary = result["summary"]
    assert summary["launches_checked"] == max(summary["launches"] - 1, 0)


LOOKUP = """\
__global__ void look_up(float *out, const float *table, const int *at, int n) {{
    int k = at[threadIdx.x];
    {};
}}
void run(float *out, float *table, int *at, int n) {{ {}; look_up<<<1, 64>>>(out, table, at, n); }}
"""
OF_N, OF_256 = (f"cudaMalloc(&table, {it}); cudaMemset(table, 0, {it})" for it in ("n * 4", 1024))
HASH = "unsigned h = k; for (int i = 0; i < n; ++i) h = h * 31 + i; out[threadIdx.x] = table[{}]"


@pytest.mark.parametrize(
    ("statement", "allocation", "is_checked"),
    [
        ("if (k >= 0 && k < n) out[threadIdx.x] = table[k]", "", True),
        ("if ((unsigned)k < n) out[threadIdx.x] = table[k * 4 + 1]", "", True),
        ("out[threadIdx.x] = table[min(max(k, 0), n - 1)]", "", True),
        ("out[threadIdx.x] = table[k < 0 ? 0 : k >= n ? n - 1 : k]", "", True),
        ("for (int j = max(k, 0); j < min(k + 3, n); ++j) out[threadIdx.x] += table[j]", "", True),
        ("if (k < n) out[threadIdx.x] = table[k + blockDim.x * blockIdx.x]", "", False),
        ("if (k >= 0 && k <= n) out[threadIdx.x] = table[k]", "", False),
        ("if (k >= 0 && k < at[64]) out[threadIdx.x] = table[k]", "", False),
        ("out[threadIdx.x] = table[k % n]", "", False),
        ("out[threadIdx.x] = table[k]", OF_N, False),
        ("if (k >= 0 && k < n) out[threadIdx.x] = table[k]", OF_N, True),
        ("out[threadIdx.x] = table[k & 255]", OF_256, True),
        ("out[threadIdx.x] = table[k & 511]", OF_256, False),
        ("if (k < 256) out[threadIdx.x] = table[k]", OF_256, False),
        (HASH.format("h % 256"), OF_256, True),
        (HASH.format("h"), OF_256, False),
    ],
)
def test_an_index_that_is_looked_up(cudalint, write, statement, allocation, is_checked):
    write("a.cu", LOOKUP.format(statement, allocation))
    result = lint(cudalint, "--gpu=h100-sxm")
    assert result["summary"]["launches_checked"] == is_checked
    assert [it["questions"] for it in result["unchecked"]] == [["bounds"]] * (not is_checked)


HARD_PROOFS = {
    "window-that-is-staged-if-it-fits": """\
__device__ int source_of(int at, float scale) { return (int)floorf((at + 0.5f) * scale - 0.5f); }
__device__ int extent(int first, int count, float scale, int from, int to) {
    int start = source_of(first, scale) - 4;
    int end = source_of(min(first + count - 1, to - 1), scale) + 4;
    if (start < 0) start = 0;
    if (end >= from) end = from - 1;
    return end - start + 1;
}
__global__ void shrink(const float *in, float *out, int2 from, int2 to, float scale) {
    __shared__ float window[16][40];
    int tx = threadIdx.x, ty = threadIdx.y;
    int width = extent(blockIdx.x * blockDim.x, blockDim.x, scale, from.x, to.x);
    int height = extent(blockIdx.y * blockDim.y, blockDim.y, scale, from.y, to.y);
    if (width <= 40 && height <= 16) {
        for (int y = ty; y < height; y += blockDim.y)
            for (int x = tx; x < width; x += blockDim.x)
                window[y][x] = in[y * from.x + x];
        __syncthreads();
        if (tx < width && ty < height) atomicAdd(out, window[ty][tx]);
    }
}
void run(const float *in, float *out, int2 from, int2 to, float scale) {
    shrink<<<dim3((to.x + 31) / 32, (to.y + 7) / 8), dim3(32, 8)>>>(in, out, from, to, scale);
}
""",
    "swizzled-tile": """\
__global__ void stage(const float4 *in, float4 *out) {
    __shared__ float4 tile[16][2];
    int t = threadIdx.x, row = t / 2;
    tile[row][(t % 2 ^ row / 4) % 2] = in[blockIdx.x * 32 + t];
    __syncthreads();
    out[blockIdx.x * 32 + t] = tile[t % 16][t / 16];
}
void run(const float4 *in, float4 *out, int tiles) { stage<<<tiles, 32>>>(in, out); }
""",
    "whole-tiles": """\
__global__ void clear(float *c, int m, int n) {
    int t = threadIdx.y * 32 + threadIdx.x;
    c[(blockIdx.y * 32 + t / 32) * n + blockIdx.x * 32 + t % 32] += 1;
}
void run(float *c, int m, int n) {
    clear<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 32)>>>(c, m, n);
}
""",
    "warps-counted-in-floats": """\
__global__ void total(float *out, const float *in) {
    __shared__ float sums[32];
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = in[threadIdx.x];
    __syncthreads();
    atomicAdd(out, threadIdx.x < blockDim.x / 32.f ? sums[threadIdx.x % 32] : 0);
}
void run(float *out, float *in, int n) { total<<<1, min(1024, (n + 31) / 32 * 32)>>>(out, in); }
""",
    "rows-with-a-border": """\
__global__ void clear(float *v, int w, int h) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < w && y < h) v[(y + 1) * (w + 2) + x + 1] += 1;
}
void run(float *v, int w, int h) {
    clear<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(v, w, h);
}
""",
    "padded-planes": """\
__global__ void clear(float *v, int w, int h, int pad) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int rows = h + 2 * pad, columns = w + 2 * pad;
    if (x < columns && y < rows) v[(blockIdx.z * rows + y) * columns + x] += 1;
}
void run(float *v, int planes, int w, int h, int pad) {
    dim3 grid((w + 2 * pad + 15) / 16, (h + 2 * pad + 15) / 16, planes);
    clear<<<grid, dim3(16, 16)>>>(v, w, h, pad);
}
""",
    "clamped-load": """\
__global__ void twice(float *out, const float *in, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    float own = in[min(i, n - 1)];
    if (i < n) out[i] = 2 * own;
}
void run(float *out, float *in, int n) { twice<<<(n + 255) / 256, 256>>>(out, in, n); }
""",
    "half-warps": """\
__global__ void pairs(float *v) {
    v[threadIdx.x] += __shfl_xor_sync(0xffff << (threadIdx.x & 16), v[threadIdx.x], 1);
}
void run(float *v) { pairs<<<1, 256>>>(v); }
""",
    "unsigned-stencil": """\
__global__ void smooth(float *out, const float *in, unsigned w, unsigned h) {
    unsigned x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
        out[y * w + x] = in[(y - 1) * w + x] + in[(y + 1) * w + x];
}
void run(float *out, unsigned w, unsigned h) {
    float *in;
    cudaMalloc(&in, sizeof(float) * w * h);
    cudaMemset(in, 0, sizeof(float) * w * h);
    smooth<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(out, in, w, h);
}
""",
}


@pytest.mark.parametrize("name", HARD_PROOFS)
def test_a_usual_idiom_has_a_proof(cudalint, write, name):
    write("a.cu", HARD_PROOFS[name])
    result = lint(cudalint, "--gpu=h100-sxm")
    assert (result["unchecked"], result["summary"]["launches_checked"]) == ([], 1)
    assert all(it["severity"] == "note" for it in result["findings"])


@pytest.mark.parametrize(
    ("index", "listed"), [("min(i, n - 1) + 1", 1), ("3 * min(i, n - 1) + 1", 0)]
)
def test_a_clamp_covers_only_its_own_element(cudalint, write, index, listed):
    write("a.cu", HARD_PROOFS["clamped-load"].replace("min(i, n - 1)", index))
    assert len(lint(cudalint, "--gpu=h100-sxm")["unchecked"]) == listed


def test_a_function_that_is_switched_off_names_its_macro(cudalint, write):
    helper = (
        "#ifdef WITH_PACKING\ntemplate <class T> __device__ T packed(T x) { return x; }\n#endif\n"
    )
    kernel = "__global__ void fill(float *data) { data[threadIdx.x] = packed(1.f); }\n"
    write("a.cu", launching(256, f"#include <stdio.h>\n{helper}{kernel}"))
    (entry,) = lint(cudalint)["unchecked"]
    assert "`packed` is switched off because the macro `WITH_PACKING`" in entry["reason"]


def test_of_two_unread_calls_the_one_that_checks_a_size_is_named(cudalint, write):
    write(
        "a.cu",
        """\
__global__ void scale(float *v, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) v[i] *= 2;
}
void run(float *v, int n) {
    warm_up();
    if (is_supported(n)) scale<<<n / 256, 256>>>(v, n);
}
""",
    )
    (entry,) = lint(cudalint)["unchecked"]
    assert "`is_supported`" in entry["reason"]


def test_a_test_of_alignment_hands_no_buffer_on(cudalint, write):
    kernel = "__global__ void fill(float *data) { if ((size_t)data % 16) data[threadIdx.x] = 0; }\n"
    write("a.cu", launching(256, kernel))
    assert lint(cudalint)["unchecked"] == []


def test_the_summary_gives_the_costliest_cause_first(cudalint, write):
    write("a.cu", KERNEL)
    write("b.cu", GATHER + GATHER.replace("gather", "again").replace("pick", "take"))
    write("c.cu", CLEAN.replace("fill", "flood"))
    lines = cudalint().stderr.splitlines()
    assert "3 of 3 launches understood, 1 fully checked: 33%" in lines[0]
    assert lines[2].startswith("  2 places: the answer depends on data. ")
    assert lines[3].startswith("  1 place: a kernel has no launch in sight. ")
    assert re.search(r"b\.cu:4:\d+: note: `gather` not checked for bounds: ", cudalint("-v").stderr)


def test_a_run_that_understood_nothing_does_not_say_no_findings(cudalint, write):
    write("a.cu", DECLARED)
    run = cudalint()
    assert run.returncode == 0 and run.stderr.startswith("No launch was analysed in 1 file")


def test_a_kernel_that_another_file_launches_is_not_listed(cudalint, write):
    write("fill.cuh", KERNEL)
    write("idle.cu", '#include "fill.cuh"\n')
    write("busy.cu", launching(256, '#include "fill.cuh"\n'))
    assert lint(cudalint)["unchecked"] == []


def test_only_the_questions_of_the_selected_rules_count(cudalint, write):
    write("a.cu", GATHER)
    assert lint(cudalint, "--select=block-too-large")["unchecked"] == []


def test_a_warm_cache_says_the_same(cudalint, write):
    write("a.cu", GATHER)
    assert lint(cudalint) == lint(cudalint) == lint(cudalint, "--no-cache")


def test_lines_in_python_are_those_of_the_python_file(cudalint, write):
    write("a.py", f'import cupy\n\n\nfill = cupy.RawKernel("""\n{KERNEL}""", "fill")\n')
    assert [(it["path"], it["line"]) for it in lint(cudalint)["unchecked"]] == [("a.py", 5)]


@pytest.mark.parametrize("name", ["github", "gitlab"])
def test_annotations_have_one_entry_for_each_cause(cudalint, write, name):
    write("a.cu", GATHER + GATHER.replace("gather", "again").replace("pick", "take"))
    output = cudalint("--format", name).stdout
    assert output.count("not checked for bounds") == 1 and "1 other place" in output


@pytest.mark.parametrize(("percent", "status"), [("0", 0), ("50", 0), ("50.5", 1), ("100%", 1)])
def test_require_checked(cudalint, write, percent, status):
    write("a.cu", CLEAN + GATHER)
    run = cudalint("--require-checked", percent)
    assert run.returncode == status
    assert ("50% of the launches were fully checked" in run.stderr) == bool(status)


def test_require_checked_as_a_key_fails_kernels_with_no_launch(cudalint, write):
    write("cudalint.toml", "require-checked = 1\n")
    write("a.cu", KERNEL)
    assert cudalint().returncode == 1
    assert cudalint("--exit-zero").returncode == 0


@pytest.mark.parametrize("percent", ["101", "-1", "most", "nan"])
def test_require_checked_takes_a_percentage(cudalint, percent):
    run = cudalint(f"--require-checked={percent}")
    assert run.returncode == 2 and "from 0 to 100" in run.stderr


NUMBA = """\
import numba
from numba import cuda

@cuda.jit(device=True)
def twice(x):
    return 2 * x

@cuda.jit
def scale(data):
    data[cuda.grid(1)] = twice(data[cuda.grid(1)])

@numba.cuda.jit("void(float32[:])")
def clear(data):
    data[cuda.grid(1)] = 0
"""


def test_numba_kernels_are_listed(cudalint, write):
    write("kernels.py", NUMBA)
    for _ in ("cold", "cached"):
        listed = [(it["kernel"], it["line"]) for it in lint(cudalint)["unchecked"]]
        assert listed == [("scale", 8), ("clear", 12)]
    assert "No launch was analysed" in cudalint().stderr


def test_hip_sources_are_listed_unless_excluded(cudalint, write):
    write("port/fill.hip", FAULTY)
    [entry] = lint(cudalint)["unchecked"]
    assert (entry["path"], entry["kernel"]) == ("port/fill.hip", None)
    assert "HIP sources are not read" in cudalint().stderr
    write("cudalint.toml", 'exclude = ["port/"]\n')
    assert lint(cudalint)["unchecked"] == []


def test_a_shape_that_a_sweep_may_pass_over(cudalint, write):
    body = "idle<<<1, threads>>>(); if (cudaGetLastError() != cudaSuccess) continue;"
    sweep = f"void sweep() {{ for (int threads : {{512, 2048}}) {{ {body} }} }}\n"
    write("a.cu", "#include <vector>\n__global__ void idle() {}\n" + sweep)
    result = cudalint("--format=json").json
    assert result["findings"] == []
    assert [it["questions"] for it in result["unchecked"]] == [["limits"]]
