"""A build's architectures are read as the build means them: as GPUs, as floors, with a suffix."""

import json
import re
import shutil
import subprocess

import pytest

from cudalint.gpu.catalogue import find_architecture

CMAKE = "--generate-code=arch=compute_{0},code=[compute_{0},sm_{0}]"
EXACT = "-gencode arch=compute_{0},code=sm_{0}"

STAGE = """\
__global__ void stage(float *rows) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = rows[threadIdx.x];
  __syncthreads();
  rows[threadIdx.x] = tile[0];
}
void run(float *rows) {
  cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, KIB * 1024);
  stage<<<1, 256, KIB * 1024>>>(rows);
}
"""
BODY_UNDER = """\
__global__ void water(float *soil, int plots) {
#if %s
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < plots) soil[i] += 0.5f;
#endif
}
void irrigate(float *soil, int plots) { water<<<plots / 256, 256>>>(soil, plots); }
"""


@pytest.fixture
def built(cudalint, write, tmp_path):
    def lint(text, flags, *arguments):
        write("a.cu", text)
        entry = {"directory": str(tmp_path), "file": "a.cu", "command": f"nvcc {flags} -c a.cu"}
        write("compile_commands.json", json.dumps([entry]))
        return cudalint("a.cu", "--format=concise", *arguments)

    return lint


def rules(run):
    return [rule for _, _, rule in run.found]


@pytest.mark.parametrize(
    ("flags", "kib", "fails"),
    [
        (CMAKE.format(75), 96, False),
        (CMAKE.format(52), 96, False),
        (f"{CMAKE.format(75)} {CMAKE.format(80)}", 96, False),
        ("-arch=sm_75", 96, False),
        (CMAKE.format(103), 200, False),
        (CMAKE.format(110), 200, False),
        (CMAKE.format(75), 300, True),
        (CMAKE.format(120), 200, True),
        (CMAKE.format(121), 200, True),
        (EXACT.format(75), 96, True),
        (f"{EXACT.format(75)} {CMAKE.format(90)}", 96, True),
        ("-arch=sm_120a", 200, True),
    ],
)
def test_ptx_makes_an_architecture_a_floor(flags, kib, fails, built):
    assert rules(built(STAGE, f"{flags} -DKIB={kib}")) == ["shared-memory-limit"] * fails


def test_what_only_the_floor_has_is_counted(built):
    run = built(STAGE, f"{CMAKE.format(75)} -DKIB=96")
    assert "1 more finding: try --gpu sm_75" in run.stderr
    assert "were skipped" not in run.stderr


def test_a_fault_of_every_target_is_not_blamed_on_one(built):
    run = built(STAGE, f"{CMAKE.format(80)} {EXACT.format('90a')} -DKIB=300")
    assert "(also on sm_90a, a100-40gb, rtx-4090, h100-sxm)" in run.stdout


def test_a_floor_keeps_the_checks_that_need_a_whole_gpu(built):
    text = "void run() { void *all; cudaMalloc(&all, 500ull << 30); }"
    assert rules(built(text, CMAKE.format(75))) == ["device-memory-limit"]


@pytest.mark.parametrize(("test", "is_built"), [("< 800", True), (">= 800", False)])
def test_later_gpus_run_the_code_of_the_floor(test, is_built, built):
    run = built(BODY_UNDER % f"__CUDA_ARCH__ {test}", CMAKE.format(75))
    assert rules(run) == ["truncated-grid" if is_built else "unsupported-feature"]


@pytest.mark.parametrize(
    ("test", "flags", "gpus", "is_built"),
    [
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "", "sm_90a", True),
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "", "sm_90", False),
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "", "sm_90,sm_90a,sm_100a", True),
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "-arch=sm_90a", "", True),
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "-arch=sm_90a", "h100-sxm", True),
        ("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "-arch=sm_90a", "b200", False),
        ("__CUDA_ARCH_HAS_FEATURE__(SM100_ALL)", "", "sm_100a", True),
        ("__CUDA_HAS_ARCH_SPECIFIC(100)", "", "sm_100f", False),
        ("__CUDA_HAS_ARCH_FAMILY_SPECIFIC(100)", "", "sm_103f", True),
        ("__CUDA_ARCH_FAMILY_SPECIFIC__ == 1000", "-arch=sm_100f", "b300", True),
    ],
)
def test_a_suffix_brings_its_macros(test, flags, gpus, is_built, built):
    run = built(BODY_UNDER % test, flags, *(["--gpu", gpus] if gpus else []))
    assert rules(run) == ["truncated-grid"] * is_built


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("name", ["sm_90", "sm_90a", "sm_100a", "sm_100f", "sm_120a", "sm_121f"])
def test_a_suffix_means_what_it_does_to_nvcc(name, write, tmp_path):
    def nvcc(*arguments):
        command = ["nvcc", f"-arch={name}", "-cubin", "a.cu", "-DKIB=1", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    write("a.cu", STAGE.replace("extern __shared__ float tile[]", "__shared__ float tile[99999]"))
    if "Unsupported gpu architecture" in (steps := nvcc("-dryrun")):
        pytest.skip("this nvcc is too old")
    arch = find_architecture(name)
    assert set(re.findall(r"-D(__CUDA_ARCH_[FS][\w=]+)", steps)) == set(arch.macros)
    assert f"{arch.static_shared_per_block:#x} max" in nvcc()
