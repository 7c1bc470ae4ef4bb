"""`report`, `gpu` and `explain`, and exact figures from ptxas."""

import re
import shutil

import pytest
from programs import BIG_FRAME, CLEAN, IN_PYTHON, KERNEL, launching

PTXAS_LOG = """\
ptxas info    : Compiling entry function '_Z4fillPf' for 'sm_75'
ptxas info    : Function properties for _Z4fillPf
    64 bytes stack frame, 24 bytes spill stores, 16 bytes spill loads
ptxas info    : Used 128 registers, 360 bytes cmem[0]
"""


def test_report_as_json(cudalint, write):
    write("a.cu", BIG_FRAME)
    run = cudalint("report", "--gpu", "gt-650m", "--format", "json")
    (kernel,) = run.json["kernels"]
    (launch,) = kernel["launches"]
    assert (run.returncode, kernel["name"], kernel["path"], kernel["line"]) == (
        0,
        "fill",
        "a.cu",
        1,
    )
    assert kernel["stack_bytes"] == {"low": 160_000, "high": 160_000}
    assert kernel["reserved_bytes"] == {"gt-650m": 655_360_000}
    assert (launch["line"], launch["grid"], launch["block"]) == (6, [750, 1, 1], [256, 1, 1])
    assert launch["targets"]["gt-650m"] == {
        "blocks_per_sm": 8,
        "occupancy": 1.0,
        "limited_by": ["warps"],
        "resident_threads": 4096,
        "waves": 47,
        "is_upper_bound": True,
    }


def test_report_as_text(cudalint, write):
    write("a.cu", BIG_FRAME)
    text = cudalint("report", "--gpu", "gt-650m").stdout
    assert "stack per thread 160,000 B, static shared 0 B (estimated)" in text
    assert "625 MiB of 2 GiB (31%)" in text
    assert re.search(r"gt-650m +8 +up to 100% +warps +4,096 +47", text)


def test_report_shows_the_envelope(cudalint, write):
    write("a.cu", KERNEL + "void run(float *p, int rows) { fill<<<dim3(1, rows), 32>>>(p); }\n")
    assert re.search(
        r"envelope: rows .*65,535 \(or else grid-too-large\)", cudalint("report").stdout
    )


def test_report_joins_the_launches_of_all_includers(cudalint, write):
    write("k.cuh", KERNEL)
    write("a.cu", launching(64, '#include "k.cuh"\n'))
    write("b.cu", launching(128, '#include "k.cuh"\n'))
    (kernel,) = cudalint("report", "--format=json").json["kernels"]
    assert [(it["path"], it["block"][0]) for it in kernel["launches"]] == [
        ("a.cu", 64),
        ("b.cu", 128),
    ]


def test_report_points_into_python(cudalint, write):
    write("job.py", IN_PYTHON)
    (kernel,) = cudalint("report", "--format=json").json["kernels"]
    assert (kernel["line"], kernel["launches"][0]["line"]) == (5, 8)


def test_report_names_a_file_that_failed(cudalint, write):
    write("a.cu", bytes(range(256)) * 4)
    run = cudalint("report", "--format=json")
    assert (run.returncode, run.json["failed"][0]["path"]) == (2, "a.cu")


def test_a_ptxas_log_replaces_the_estimates(cudalint, write):
    write("a.cu", launching(1024))
    write("build.log", PTXAS_LOG)
    options = ("--gpu=t4", "--ptxas-log=build.log")
    assert "register-limit" in cudalint(*options).stdout
    text = cudalint("report", *options).stdout
    assert "stack per thread 64 B, static shared 0 B (measured)" in text
    assert re.search(r"128 +64 B +0 B +24 B +16 B", text)
    write("build.log", PTXAS_LOG.replace("128", "32"))
    assert "register-limit" not in cudalint(*options).stdout


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc_measures_what_compiles_and_names_what_does_not(cudalint, write):
    write("a.cu", CLEAN)
    write("b.cu", '#include "absent.h"\n' + CLEAN)
    run = cudalint("report", "--nvcc", "--gpu=a100-40gb", "--format=json")
    assert [it["is_measured"] for it in run.json["kernels"]] == [True, False]
    assert (run.returncode, [it["path"] for it in run.json["failed"]]) == (2, ["b.cu"])


def test_gpu_lists_the_catalogue_and_custom_gpus(cudalint, write):
    write("cudalint.toml", '[custom-gpus.lab]\narch = "sm_86"\nsm-count = 10\nmemory = "4GiB"')
    text = cudalint("gpu").stdout
    assert re.search(r"(?m)^lab +lab +sm_86 +10 +4 GiB +15,360", text)
    assert re.search(r"(?m)^h100-sxm .* sm_90 +132 +80 GiB +270,336", text)


def test_gpu_shows_limits(cudalint):
    assert re.search(r"largest stack per thread +189 KiB", cudalint("gpu", "a100-40gb").stdout)
    assert re.search(r"resident threads +14,336", cudalint("gpu", "GTX", "1650").stdout)
    assert re.search(r"SMs +\?", cudalint("gpu", "sm_86").stdout)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--block=1024"], r"blocks per SM +1\n +occupancy +67% \(an upper bound"),
        (["--block=256", "--registers=128"], r"occupancy +33%\n +limited by +registers"),
        (["--block=256", "--shared=64KiB"], r"needs cudaFuncAttribute.*\n +blocks per SM +1\n"),
        (["--block=2048"], r"the launch fails"),
    ],
)
def test_gpu_calculates_occupancy(cudalint, options, expected):
    assert re.search(expected, cudalint("gpu", "rtx-4090", *options).stdout)


def test_explain(cudalint):
    assert re.search(r"(?m)^dead-stride +coverage +error +\S", cudalint("explain").stdout)
    family = cudalint("explain", "meta").stdout
    assert "unused-suppression" in family
    assert "dead-stride" not in family
    page = cudalint("explain", "unused-suppression").stdout
    assert "\nWhat is flagged\n" in page
    assert "\n    __global__ void clear" in page
