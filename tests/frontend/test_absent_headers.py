"""Stubs stand in for the CUDA samples' headers only where those are absent."""

import re

import pytest
from stub_claims import translate

import cudalint

TOO_MANY = 5000  # threads, so that the launch has a finding which gives the number


def value_of(expression, head, folder):
    path = folder / "a.cu"
    launch = f"idle<<<1, {TOO_MANY} + ({expression})>>>();"
    path.write_text(f"{head}\n__global__ void idle() {{}}\nint main() {{ {launch} }}\n")
    findings = cudalint.check(path, gpu=["h100-sxm"], isolated=True).findings
    (message,) = (it.message for it in findings if it.rule == "block-too-large")
    return int(re.search(r"has (\d),(\d+)", message).expand(r"\1\2")) - TOO_MANY


@pytest.mark.parametrize(
    ("header", "expression", "value"),
    [
        ("helper_math.h", "(10 - make_int3(make_int2(1, 2), 3) * 2).z", 4),
        ("helper_math.h", "make_int4(make_int3(7)).w + make_uint2(make_uint3(1, 2, 3)).y", 2),
        ("helper_math.h", "dot(make_int2(2, 3), -make_int2(-4))", 20),
        ("helper_math.h", "clamp(make_int2(1, 9), 2, 5).y + clamp(1, 2, 5)", 7),
        ("helper_math.h", "min(make_int2(1, 9), abs(make_int2(-4))).y", 4),
        ("../common/helper_math.h", "int(cross(float3{1, 2, 3}, float3{6, 5, 4}).y)", 14),
        ("helper_cuda.h", "MAX(1, 2) + _ConvertSMVer2Cores(8, 0)", 66),
        ("helper_cuda.h", 'checkCmdLineFlag(1, nullptr, "n")', 0),
        ("sys/param.h", "MIN(3, 4) * MAX(3, 4)", 12),
    ],
)
def test_an_absent_header(header, expression, value, tmp_path):
    assert value_of(expression, f'#include "{header}"', tmp_path) == value


def test_a_copy_in_the_project_is_all_that_is_read(tmp_path):
    (tmp_path / "helper_math.h").write_text("const int length = 3;\n")
    assert value_of("length", '#include "helper_math.h"', tmp_path) == 3


@pytest.mark.parametrize(
    ("head", "expression"),
    [
        ("#ifndef MIN\n#define MIN(a, b) 9\n#endif\n#include <sys/param.h>", "MIN(1, MAX(2, 3))"),
        ("int MAX(int, int) { return 9; }", "MAX(1, 2)"),
        ("#include <helper_math.h>\nint dot(int2, int2) { return 9; }", "dot(int2{}, int2{})"),
    ],
)
def test_a_projects_own_definition_wins(head, expression, tmp_path):
    assert value_of(expression, head, tmp_path) == 9


def test_arithmetic_on_floats_parses():
    code = """#include <helper_math.h>
        __device__ float f(float3 a, float4 b) {
          a += normalize(reflect(a, make_float3(b))) / 2 - lerp(a, -a, 0.5f) * 1.0;
          a /= fminf(fabs(a), fmaxf(floorf(a), fracf(a))) + smoothstep(a, a, fmodf(a, a));
          return length(clamp(a, 0.f, 1.f)) + make_float3(threadIdx).x + fminf(1, fabs(2.f));
        }"""
    assert translate(code).errors == []
