"""The stubs are held against the real headers, wherever there is an nvcc.

A library's headers may be missing from a toolkit. `NVCC_APPEND_FLAGS=-I<folder>` adds them.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import stub_claims
from stub_claims import ENUM, PRELUDE, call_of, claims, declarations, translate

from cudalint.frontend.clang import kinds

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

USES = sorted(Path(__file__).parent.glob("*_uses.cu"))
CUB = [f"cub/block/block_{it}.cuh" for it in ("load", "store", "scan", "reduce")]
# Stubs, and the real headers that they stand for.
LIBRARIES = {
    "runtime": (
        "language.h runtime.h launching.h properties.h driver.h textures.h aligned_vectors.h"
        " vector_makers.h symbols.h rare_runtime.h memory_pools.h driver_properties.h",
        ["cuda.h", "cuda_profiler_api.h"],
    ),
    "numbers": (
        "device.h c_math.h rare_math.h intrinsics.h half.h half_functions.h atomics.h",
        ["cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h"],
    ),
    "rare numbers": (
        "half_conversions.h narrow_floats.h rare_intrinsics.h bessel.h",
        ["cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuda_fp6.h", "cuda_fp4.h"],
    ),
    "rare instructions": ("address_spaces.h rare_sync.h surfaces.h", []),
    "collectives": (
        "cooperative_groups.h wmma.h libcudacxx_sync.h cub.h cub_direct.h",
        ["cooperative_groups.h", "mma.h", "cuda/atomic", "cub/device/device_reduce.cuh", *CUB],
    ),
    "cufft": ("complex.h", ["cufft.h"]),
    "cublas": ("cublas.h", ["cublas_v2.h", "cublasLt.h"]),
    "curand": ("curand.h curand_rare.h", ["curand.h", "curand_kernel.h"]),
    "nccl": ("nccl.h", ["nccl.h"]),
}
# What may differ, and why. Anything else that a stub says has to be true.
EXCUSED = {
    r"min|max|abs": "there are overloads for the integers that a repair declares",
    r"cudaConfigureCall": "clang calls it for <<<...>>>",
    r"cudaThread\w+|cub::(Sum|Min|Max)|cudaDeviceProp::"
    r"(clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled)": (
        "CUDA 13 removed it, and older code uses it"
    ),
    r"sizeof (cudaDeviceProp|cudaFuncAttributes|cudaLaunchAttribute\w*|cooperative_groups::\w+)": (
        "it has only the members that matter, and so is too small"
    ),
    r"alignof CUtensorMap\w*": "CUDA 13 raised it from 64 bytes",
    r"cuda::atomic_thread_fence": "the stubs' `cuda::std` is `std`, so its types are spelled so",
    r"cub::Device\w+": "its header takes long to compile, and it is only a name for functions",
}
# The enumerations that the stubs decide by, and so have to know whole.
WHOLE = ("cudaLimit", "cudaMemcpyKind", "cudaFuncAttribute", "cudaFuncCache", "cudaSharedCarveout")


def nvcc(path, *options, arch="sm_90"):
    command = ["nvcc", f"-arch={arch}", "-std=c++17", "-w", *options, str(path)]
    return subprocess.run(command, capture_output=True, text=True, cwd=path.parent, timeout=600)


def refuted(statements, headers, folder, arch="sm_90"):
    """Return the constant expressions that are false or don't compile, each with the error."""
    path = folder / "claims.cu"
    lines = [f"#include <{header}>" for header in headers]
    lines += [PRELUDE, "__device__ void claims() {", "#line 1"]
    path.write_text("\n".join([*lines, *(f"static_assert({it});" for it in statements), "}"]))
    done = nvcc(path, "-ptx", "-Xcudafe", "--error_limit=10000", arch=arch)
    if missing := re.search(r"(\S+): No such file", done.stderr):
        pytest.skip(f"needs {missing[1]}")
    errors = re.findall(r"claims\.cu\((\d+)\): error: (.*)", done.stderr)
    assert errors or done.returncode == 0, done.stderr
    return {statements[int(line) - 1]: message for line, message in errors}


def errors_with_stubs(text, stubs=()):
    """cudalint ignores a static assertion that fails, so each is made an error of another kind."""
    holds = "#define static_assert(...) typedef __cudalint::only<(__VA_ARGS__), void> Holds\n"
    errors = translate(holds + text, stubs).errors
    return [(it.message, it.file.text[it.offset :].partition(b"\n")[0]) for it in errors]


def is_excused(subject):
    names = (subject, subject.removeprefix("sizeof ").removeprefix("alignof "))
    names += (subject.replace("alignof ", "sizeof "),)
    return any(re.fullmatch(pattern, name) for pattern in EXCUSED for name in names)


@pytest.fixture(scope="module")
def toolkit(tmp_path_factory):
    """The folder of the real headers, and the version of CUDA."""
    path = tmp_path_factory.mktemp("toolkit") / "empty.cu"
    path.write_text("#include <cuda.h>\nversion CUDA_VERSION\n")
    text = nvcc(path, "-E").stdout
    folder = re.search(r'"([^"]*)/cuda_runtime_api\.h"', text)[1]
    return os.path.normpath(folder), int(re.findall(r"^version\s.*?(\d{5})", text, re.M | re.S)[-1])


@pytest.fixture(scope="module")
def real(toolkit):
    """The declarations of the real C interfaces, as libclang reads them."""
    folder, _ = toolkit
    return stub_claims.real_declarations(folder, ["cuda_runtime_api.h", "cuda.h"])


@pytest.fixture
def cuda_13(toolkit):
    if toolkit[1] < 13000:
        pytest.skip("the stubs have names that came with CUDA 13")


@pytest.mark.usefixtures("cuda_13")
@pytest.mark.parametrize("library", LIBRARIES)
def test_enumerators_layouts_and_signatures_are_the_real_ones(library, tmp_path):
    stubs, headers = LIBRARIES[library]
    made = claims(stubs.split())
    assert len(made) > 10
    wrong = refuted(list(made), headers, tmp_path, arch="sm_100")
    assert {claim: why for claim, why in wrong.items() if not is_excused(made[claim])} == {}


def test_a_false_claim_is_noticed(tmp_path):
    statements = ["sizeof(float3) == 12", "alignof(float4) == 4", "cudaLimitOfNothing == 0"]
    assert list(refuted(statements, [], tmp_path)) == statements[1:]
    assert errors_with_stubs(f"static_assert({statements[0]});") == []
    assert errors_with_stubs(f"static_assert({statements[1]});") != []


@pytest.mark.parametrize("name", WHOLE)
def test_enumeration_is_whole(name, real):
    def enumerators(found):
        (enum,) = (it for each, it in found if each == name and it.kind == ENUM and it.children())
        return {it.name() for it in enum.children() if it.kind == kinds.ENUMERATOR}

    stubs = translate("", ["launching.h"])
    assert enumerators(real) <= enumerators(declarations(stubs.declarations))


def test_each_real_prototype_is_accepted(real):
    """A call that the C interface takes must not be an error in the stub of that function."""
    stubs = LIBRARIES["runtime"][0].split()
    known = translate("", stubs)
    names = {name for name, _ in declarations(known.declarations)}
    names |= {macro.decode() for macro in known.macros}
    calls = [
        call_of(name, function)
        for name, function in real
        if function.kind == kinds.FUNCTION and name in names
        if stub_claims.types_named_by(function) <= names
    ]
    assert len(calls) > 50
    text = PRELUDE + "".join(f"static_assert({call});\n" for call in calls)
    assert errors_with_stubs(text, stubs) == []


@pytest.mark.usefixtures("cuda_13")
@pytest.mark.parametrize("uses", USES, ids=lambda path: path.stem)
def test_uses_of_templates_compile_with_both(uses, tmp_path):
    done = nvcc(Path(shutil.copy(uses, tmp_path)), "-cuda")
    assert done.returncode == 0, done.stderr
    assert errors_with_stubs(uses.read_text(encoding="utf-8")) == []
