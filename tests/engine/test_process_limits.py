"""Nothing is held against a default limit that another file of the program raises."""

import json

import pytest

KERNEL = """
#include "depth.h"
__device__ int depth(const int *parent, int node) {
  return node ? depth(parent, parent[node]) + depth(parent, node / 2) : 1;
}
__global__ void measure(const int *parent, int *out) { *out = depth(parent, parent[0]); }
void run(const int *parent, int *out) { measure<<<1, 1>>>(parent, out); }
"""
RUN = "void run(const int *parent, int *out);\n"
RAISE = "void prepare() { cudaDeviceSetLimit(cudaLimitStackSize, 65536); }\n"


@pytest.mark.parametrize(
    ("path", "text", "is_raised"),
    [
        ("src/tree/setup.cpp", '#include "depth.h"\n' + RAISE, True),
        ("src/app.cpp", RUN + RAISE + "void (*exported)(const int *, int *) = run;", True),
        ("src/tree/unrelated.cpp", RAISE, False),
        ("src/tree/setup.cpp", RUN + "// " + RAISE, False),
    ],
)
def test_another_file_sets_the_limit(cudalint, write, path, text, is_raised):
    write("CMakeLists.txt", "")
    write("src/tree/depth.cu", KERNEL)
    write("src/tree/depth.h", RUN)
    write(path, text)
    for named in ("src", "src/tree/depth.cu"):
        result = json.loads(cudalint(named, "--format=json").stdout)
        rules = [finding["rule"] for finding in result["findings"]]
        assert rules == ([] if is_raised else ["recursive-stack"])
        assert any(path in notice["message"] for notice in result["notices"]) == is_raised


HEAP = """
__global__ void hoard(float **v) { v[0] = (float *)malloc(64 << 20); }
void run(float **v) { hoard<<<1, 1>>>(v); }
"""
SHARED = """
__global__ void tiled(float **v) {}
void run(float **v) { tiled<<<1, 256, 96 * 1024>>>(v); }
"""
OPT_IN = "cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 * 1024);"
FRAME = """
__global__ void tiled(float **v) {{
  float table[{}];
  table[(int)v[0][0]] = 1;
  v[0][1] = table[(int)v[0][2]];
}}
void run(float **v) {{ tiled<<<1, 1>>>(v); }}
"""


@pytest.mark.parametrize(
    ("kernel", "call", "rule"),
    [
        (FRAME.format(10_000), "cudaDeviceSetLimit(cudaLimitStackSize, 65536);", None),
        (FRAME.format(10_000), "cudaDeviceSynchronize();", "stack-reservation"),
        (
            FRAME.format(100_000),
            "cudaDeviceSetLimit(cudaLimitStackSize, 65536);",
            "stack-reservation",
        ),
        (HEAP, "cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);", None),
        (HEAP, "cudaDeviceSetLimit(cudaLimitStackSize, 4096);", "device-heap-limit"),
        (SHARED, OPT_IN.format("tiled"), None),
        (SHARED, OPT_IN.format("other"), "shared-memory-limit"),
    ],
)
def test_a_frame_the_heap_and_an_opt_in(cudalint, write, kernel, call, rule):
    write("CMakeLists.txt", "")
    write("work.h", "__global__ void tiled(float **), other(float **);\nvoid run(float **v);\n")
    write("work.cu", f'#include "work.h"{kernel}')
    write("setup.cpp", f'#include "work.h"\nvoid prepare() {{ {call} }}\n')
    result = cudalint("work.cu", "--gpu=h100-sxm", "--format=json").json
    assert [it["rule"] for it in result["findings"] if it["severity"] != "note"] == [rule] * bool(
        rule
    )
    assert any("setup.cpp sets" in it["message"] for it in result["notices"]) == (rule is None)


def test_an_opt_in_by_a_pointer_that_the_kernels_file_hands_out(cudalint, write):
    write("CMakeLists.txt", "")
    write("work.h", "const void *entry();\nvoid run(float **v);\n")
    write("work.cu", f'#include "work.h"{SHARED}const void *entry() {{ return (void *)tiled; }}')
    write("setup.cpp", f'#include "work.h"\nvoid prepare() {{ {OPT_IN.format("entry()")} }}\n')
    result = cudalint("work.cu", "--gpu=h100-sxm", "--format=json").json
    assert [it for it in result["findings"] if it["severity"] != "note"] == []
    assert "setup.cpp sets" in result["notices"][0]["message"]
