"""`cudalint repro`: which finding a place means, what is refused, and the program's heading."""

import re
import shlex

import pytest
from programs import BIG_FRAME, FAULTY, IN_PYTHON, KERNEL, LAUNCH_LINE, SINGLE_PASS, launching

GUARDED = """\
__global__ void fill(float *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = 1;
}
"""
TWO_ON_A_LINE = """\
__global__ void spoil(float *v, float *total) { v[threadIdx.x] = 0; *total += threadIdx.x; }
void run(float *total) { float *v; cudaMalloc(&v, 400); spoil<<<1, 128>>>(v, total); }
"""


def commands(program):
    return [shlex.split(it) for it in re.findall(r"^//   (\S.*)", program, re.MULTILINE)]


def test_the_program_has_the_finding_its_commands_and_its_launch(cudalint, write):
    write("src/a.cu", FAULTY)
    run = cudalint("repro", f"src/a.cu:{LAUNCH_LINE}", "--gpu", "t4")
    build, execute = commands(run.stdout)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.startswith(f"// src/a.cu:{LAUNCH_LINE}:5: error [block-too-large]\n")
    assert (build[:2], build[-3:]) == (["nvcc", "-arch=sm_75"], ["repro.cu", "-o", "repro"])
    assert execute == ["./repro"]
    assert '\n#include "src/a.cu"\n' in run.stdout
    assert "config.blockDim = dim3(2048, 1, 1);" in run.stdout


def test_settings_reach_the_build_command(cudalint, write):
    write("cudalint.toml", 'include = ["lib"]\ndefine = ["ROWS=64"]\nstd = "c++20"\n')
    write("lib/kernel.h", KERNEL)
    write("a.cu", launching("ROWS * COLUMNS", '#include "kernel.h"\n'))
    run = cudalint("repro", f"a.cu:{LAUNCH_LINE}", "-DCOLUMNS=(16 + 16)")
    assert {"-arch=native", "-Ilib", "-DROWS=64", "-std=c++20"} <= set(commands(run.stdout)[0])
    assert "\n#define COLUMNS (16 + 16)\n" in run.stdout


def test_a_launch_line_means_that_launch(cudalint, write):
    launches = "void a(float *v) { fill<<<1, 256>>>(v, 300); }\n"
    write("a.cu", GUARDED + launches + "void b(float *v) { fill<<<2, 256>>>(v, 600); }\n")
    first, second = (cudalint("repro", f"a.cu:{line}").stdout for line in (5, 6))
    assert "/* n */ 300" in first and "/* meant */ Spot{buffer_v, 1024, 4}" in first
    assert "/* n */ 600" in second and "/* meant */ Spot{buffer_v, 2048, 4}" in second
    assert cudalint("repro", "a.cu:3").stdout == first


def test_of_several_findings_the_loudest_is_taken_and_the_others_are_named(cudalint, write):
    write("a.cu", TWO_ON_A_LINE)
    run = cudalint("repro", "a.cu:1")
    assert "find_overrun(call" in run.stdout
    assert run.stderr.splitlines() == [
        "This program is for a.cu:1:49 [missing-bounds-guard].",
        "There is also a.cu:1:69 [global-race]; give that place, or --select its rule.",
    ]
    for choice in (["a.cu:1:69:"], ["a.cu:1", "--select", "global-race"]):
        assert "find_race(call" in cudalint("repro", *choice).stdout


def test_callers_in_other_files_give_the_sizes(cudalint, write):
    write(".git/HEAD", "")
    write("a.cu", GUARDED + "void clear(float *v, int n) { fill<<<n / 256, 256>>>(v, n); }\n")
    write("b.cpp", "void clear(float *, int);\nvoid step(float *v) { clear(v, 777); }\n")
    program = cudalint("repro", "a.cu:5").stdout
    assert "/* n */ 777" in program and '#include "a.cu"' in program


def test_a_saved_program_is_not_taken_for_the_includer(cudalint, write):
    write(".git/HEAD", "")
    write("k.cuh", GUARDED)
    write("z.cu", '#include "k.cuh"\nvoid run(float *v) { fill<<<1, 256>>>(v, 300); }\n')
    program = cudalint("repro", "k.cuh:3").stdout
    write("repro.cu", program)
    assert '#include "z.cu"' in program
    assert cudalint("repro", "k.cuh:3").stdout == program


def test_it_is_not_saved_over_the_file_that_it_includes(cudalint, write):
    write("repro.cu", FAULTY)
    build, _ = commands(cudalint("repro", f"repro.cu:{LAUNCH_LINE}").stdout)
    assert build[-3:] == ["show.cu", "-o", "show"]


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        (GUARDED + "void f(float *v, int n) { fill<<<4, 256>>>(v, n); }", 3, "is a limit"),
        (BIG_FRAME.replace("20000", "3000"), 2, "holds only on some GPUs"),
    ],
)
def test_a_hidden_finding_names_the_option_that_shows_it(cudalint, write, text, line, hint):
    write("a.cu", text)
    run = cudalint("repro", f"a.cu:{line}")
    assert (run.returncode, run.stdout) == (1, "")
    assert hint in run.stderr
    option = run.stderr.rpartition("add ")[2].rstrip(".\n").split()
    assert cudalint("repro", f"a.cu:{line}", *option).returncode == 0


def test_a_line_with_no_finding_names_the_nearest(cudalint, write):
    write("a.cu", SINGLE_PASS)
    run = cudalint("repro", "a.cu:1")
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr == "No finding at a.cu:1. The nearest: 3:9.\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "takes one place"),
        (["a.cu"], "takes one place"),
        (["a.cu:1", "a.cu:2"], "takes one place"),
        ([".:1"], "is a folder"),
        (["b.cu:1"], "b.cu"),
        (["a.cu:1", "--gpu", "none"], "none"),
        (["broken.cu:1"], "was not analysed"),
    ],
)
def test_bad_usage(cudalint, write, words, message):
    write("a.cu", FAULTY)
    write("broken.cu", "__global__ void fill( {")
    run = cudalint("repro", *words)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_size_in_constant_memory_is_refused(cudalint, write):
    kernel = "__constant__ int n;\n" + GUARDED.replace(", int n", "")
    copy = "int m = 1000; cudaMemcpyToSymbol(n, &m, 4);"
    write("a.cu", f"{kernel}void run(float *v) {{ {copy} fill<<<m / 256, 256>>>(v); }}\n")
    run = cudalint("repro", "a.cu:6")
    assert (run.returncode, run.stdout) == (1, "")
    assert "what the host has copied to `n`" in run.stderr


def test_a_kernel_in_python_is_refused(cudalint, write):
    write("a.py", IN_PYTHON)
    run = cudalint("repro", "a.py:8")
    assert (run.returncode, run.stdout) == (1, "")
    assert "No program for a.py:8" in run.stderr and "in a Python file" in run.stderr


@pytest.mark.skipif("os.name == 'nt'", reason="Windows has no such names")
def test_names_stay_text(cudalint, write):
    write("it's; a/k.h", KERNEL)
    write("a b*.cu", launching(2048, '#include "k.h"\n'))
    run = cudalint("repro", f"a b*.cu:{LAUNCH_LINE}", "-I", "it's; a")
    assert "-Iit's; a" in commands(run.stdout)[0]
    assert '\n#include "a b*.cu"\n' in run.stdout

    write("$(date)/k.h", KERNEL)
    run = cudalint("repro", f"a b*.cu:{LAUNCH_LINE}", "-I", "$(date)")
    assert (run.returncode, run.stdout) == (1, "")
    assert "whose shell would interpret it" in run.stderr

    for name in ('a".cu', "a\nb.cu"):
        write(name, FAULTY)
        run = cudalint("repro", f"{name}:{LAUNCH_LINE}")
        assert (run.returncode, run.stdout) == (1, "")
        assert "no #include can name" in run.stderr and run.stderr.count("\n") == 1
