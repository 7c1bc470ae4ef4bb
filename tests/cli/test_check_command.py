"""Linting through the command: paths, targets, options and exit status."""

import json
import re
import subprocess
import sys

import pytest
from programs import BIG_FRAME, CLEAN, FAULTY, IN_PYTHON, KERNEL, LAUNCH_LINE, RULE, launching

import cudalint as package

HIT = [("a.cu", LAUNCH_LINE, RULE)]


def test_a_clean_file_prints_only_a_summary(cudalint, write):
    write("a.cu", CLEAN)
    run = cudalint("a.cu")
    assert (run.returncode, run.stdout) == (0, "")
    assert "No findings in 1 file" in run.stderr
    assert "1 kernel, 1 of 1 launch understood" in run.stderr
    assert cudalint("a.cu", "--quiet").stderr == ""


@pytest.mark.parametrize("arguments", [["a.cu"], ["check", "a.cu"], ["."], [], ["--", "./a.cu"]])
def test_ways_to_name_a_file(cudalint, write, arguments):
    write("a.cu", FAULTY)
    run = cudalint(*arguments)
    assert run.returncode == 1
    assert re.fullmatch(rf"a\.cu:4:\d+: error: .*2,048.* \[{RULE}\]\n", run.stdout)


def test_a_path_outside_the_working_folder_stays_absolute(cudalint, write):
    path = write("a.cu", FAULTY)
    run = cudalint(path, "--format=json", cwd=write("elsewhere/empty", "").parent)
    assert run.json["findings"][0]["path"] == str(path)


def test_python_m_runs_nothing_from_the_working_folder(write, tmp_path):
    write("a.cu", FAULTY)
    for module in ("argparse", "pickle", "typing", "json", "dataclasses", "csv"):
        write(f"{module}.py", "open('ran', 'w')")
    done = subprocess.run([sys.executable, "-m", "cudalint", "a.cu"], cwd=tmp_path)
    assert done.returncode == 1
    assert not (tmp_path / "ran").exists()


def test_version(cudalint):
    assert cudalint("--version").stdout == f"cudalint {package.__version__}\n"


def test_standard_input_wins_over_the_file_that_it_stands_for(cudalint, write):
    write("src/a.cu", CLEAN)
    write("src/kernel.cuh", KERNEL)
    text = launching(2048, '#include "kernel.cuh"\n')
    assert cudalint("-", "--stdin-filename", "src/a.cu", stdin=text).found == [
        ("src/a.cu", LAUNCH_LINE, RULE)
    ]
    assert cudalint("-", stdin=FAULTY.encode("utf-16")).found == [("stdin.cu", LAUNCH_LINE, RULE)]


@pytest.mark.parametrize(
    ("level", "fail_on", "status"),
    [
        ("warning", None, 1),
        ("warning", "error", 0),
        ("note", None, 0),
        ("note", "note", 1),
        ("error", "never", 0),
    ],
)
def test_fail_on(cudalint, write, level, fail_on, status):
    write("a.cu", FAULTY)
    write("cudalint.toml", f'[severity]\n{RULE} = "{level}"')
    run = cudalint(*(["--fail-on", fail_on] if fail_on else []))
    assert run.returncode == status
    assert f": {level}: " in run.stdout


@pytest.mark.parametrize(
    ("options", "found"),
    [
        (["--select", "stack,memory"], []),
        (["--select", "stack", "--select", RULE], HIT),
        (["--ignore", "launch"], []),
        (["--select", RULE, "--ignore", "launch"], HIT),
        (["--select", "launch", "--ignore", RULE], []),
    ],
)
def test_selection(cudalint, write, options, found):
    write("a.cu", FAULTY)
    assert cudalint(*options).found == found


def test_a_strict_only_rule_needs_strict_or_its_own_name(cudalint, write):
    write("a.cu", CLEAN)
    unchecked = [("a.cu", LAUNCH_LINE, "unchecked-launch")]
    assert cudalint("--select", "launch").found == []
    assert cudalint("--select", "unchecked-launch").found == unchecked
    assert cudalint("--strict", "--select", "launch").found == unchecked


def test_compiler_options(cudalint, write):
    write("one/size.h", "#define SIZE (FACTOR * 8)\n")
    write("two/size.h", "#define SIZE (FACTOR * 1024)\n")
    write("a.cu", launching("SIZE", f"#include <size.h>\n{KERNEL}"))
    assert cudalint("-Ione", "a.cu", "-DFACTOR=4", "-std=c++20").returncode == 0
    assert cudalint("-I", "two", "-D", "FACTOR=4", "--std", "c++14", "a.cu").returncode == 1


def test_spellings_from_other_tools(cudalint, write):
    write("version/a.cu", FAULTY)
    run = cudalint("version", "-arch=sm_86", "--exit-zero", "--statistics")
    assert (run.returncode, run.stdout.split()[-4:]) == (0, ["1", "error", RULE, "0"])
    assert "for sm_86" in run.stderr
    assert cudalint("help", "report").stdout == cudalint("report", "--help").stdout != ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--gpu", "rtx-4091"], "did you mean 'rtx-4090'"),
        (["--select", "dead-strde"], "did you mean 'dead-stride'"),
        (["b.cu"], "did you mean 'a.cu'"),
        (["--format", "jsno"], "did you mean 'json'"),
        (["--stict"], "did you mean '--strict'"),
        (["--available-memory", "lots"], "--available-memory: 'lots' is not a size"),
        (["--jobs", "0"], "--jobs: expected a whole number above zero"),
        (["--budget", "0"], "--budget: expected a whole number above zero"),
        (["--budget", "5000"], "--budget: expected a factor of at most 1000"),
        (["--time-limit", "nan"], "--time-limit: expected a number"),
        (["--gpu"], "expected one argument"),
        (["-D", "1x"], "NAME or NAME=value"),
        (["-p", "nowhere"], "no compilation database"),
        (["--ptxas-log", "a.cu"], "-Xptxas -v"),
        (["--ptxas-log", "absent.log"], "absent.log"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--fix", "--write-baseline", "b.json"], "cannot be combined"),
        (["a.cu", "--stdin-filename", "b.cu"], "--stdin-filename"),
        (["reoprt", "a.cu"], "did you mean 'report'"),
        (["rule", "dead-stride"], "did you mean 'explain'"),
        (["report", "--format", "sarif"], "unknown value 'sarif'"),
        (["explain", "ded-stride"], "did you mean 'dead-stride'"),
        (["gpu", "t44"], "did you mean 't4'"),
        (["gpu", "t4", "--registers", "32"], "need --block"),
    ],
)
def test_bad_usage_is_one_line(cudalint, write, arguments, message):
    write("a.cu", FAULTY)
    run = cudalint(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr


@pytest.mark.parametrize(
    ("option", "program"), [("--nvcc", "nvcc"), ("--gpu=native", "nvidia-smi")]
)
def test_a_missing_program_is_a_clear_error(cudalint, write, option, program):
    write("a.cu", CLEAN)
    run = cudalint(option, env={"PATH": ""})
    assert run.returncode == 2
    assert f"needs {program}" in run.stderr


def reservation(cudalint, *options):
    return cudalint("--select=stack-reservation", "--format=json", *options)


def test_default_targets_show_the_mildest_level(cudalint, write):
    write("a.cu", BIG_FRAME)
    (finding,) = reservation(cudalint).json["findings"]
    assert finding["severity"] == "warning"
    assert finding["gpus"] == ["t4", "a100-40gb", "rtx-4090", "h100-sxm"]


def test_named_targets_show_the_worst_level_and_say_where(cudalint, write):
    write("a.cu", BIG_FRAME)
    (finding,) = reservation(cudalint, "--gpu", "t4", "--gpu", "RTX 4090").json["findings"]
    assert (finding["severity"], finding["gpus"]) == ("error", ["rtx-4090"])
    assert "rtx-4090" in finding["message"]


def test_a_finding_on_some_default_targets_is_only_counted(cudalint, write):
    write("a.cu", BIG_FRAME.replace("20000", "2000"))
    run = reservation(cudalint)
    assert (run.json["findings"], run.json["summary"]["hidden"]) == ([], 1)
    assert "1 more finding: try --gpu rtx-4090" in run.stderr


def test_available_memory(cudalint, write):
    write("a.cu", BIG_FRAME)
    (finding,) = reservation(cudalint, "--gpu=t4", "--available-memory=5GiB").json["findings"]
    assert finding["severity"] == "error"


def test_a_bare_architecture_says_what_it_skips(cudalint, write):
    write("a.cu", BIG_FRAME)
    run = reservation(cudalint, "--gpu", "sm_86")
    assert run.json["findings"] == []
    assert "skipped for sm_86" in run.stderr


def test_instantiations_and_includers_give_one_finding(cudalint, write):
    template = "template <int N> __global__ void fill(float *data) { data[threadIdx.x] = N; }\n"
    launcher = "template <int N> void run(float *data) { fill<N><<<1, N>>>(data); }\n"
    write("k.cuh", template + launcher)
    for name, size in (("a", 2048), ("b", 4096)):
        calls = f"run<{size}>(data); run<{size * 4}>(data);"
        write(f"{name}.cu", f'#include "k.cuh"\nvoid {name}(float *data) {{ {calls} }}\n')
    document = cudalint("--format=json").json
    assert [(it["path"], it["line"]) for it in document["findings"]] == [("k.cuh", 2)]
    assert [document["summary"][key] for key in ("files", "kernels", "launches")] == [3, 1, 1]


def test_a_header_is_linted_alone_only_if_nothing_includes_it(cudalint, write):
    sized = launching("SIZE", f"#ifndef SIZE\n#define SIZE 2048\n#endif\n{KERNEL}")
    write("included.cuh", sized)
    write("alone.cuh", sized)
    write("a.cu", '#define SIZE 256\n#include "included.cuh"\n')
    assert cudalint().found == [("alone.cuh", 7, RULE)]


def test_a_header_named_alone_is_linted_with_its_launches(cudalint, write):
    bound = "__global__ void twice(float *data) {\n    __shared__ float tile[64];\n"
    write("include/k.cuh", bound + "    tile[threadIdx.x] = 1;\n    data[0] = tile[0];\n}\n")
    other = "void run2(float *data) { twice<<<1, 128>>>(data); }\n"
    write("src/a.cu", FAULTY + '#include "k.cuh"\n' + other)
    run = cudalint("include/k.cuh", f"--select=array-out-of-bounds,{RULE}")
    assert run.found == [("include/k.cuh", 3, "array-out-of-bounds")]


def test_kernels_in_python_are_reported_at_their_line(cudalint, write):
    write("job.py", IN_PYTHON)
    write("plain.py", "this is not even Python")
    run = cudalint()
    assert run.found == [("job.py", 8, RULE)]
    assert "in 1 file" in run.stderr


def test_a_launch_in_python_is_marked_whole(cudalint, write):
    write("job.py", IN_PYTHON)
    (finding,) = cudalint("--format=json").json["findings"]
    assert (finding["column"], finding["end_column"] - 1) == (1, len(IN_PYTHON.splitlines()[-1]))


def test_switched_off_kernels_are_named(cudalint, write):
    write("a.cu", f"#ifdef USE_CUDA\n{FAULTY}#endif\n")
    run = cudalint()
    assert run.returncode == 0
    assert re.search(r"a\.cu: .*USE_CUDA", run.stderr)
    assert cudalint("-DUSE_CUDA").returncode == 1


def test_a_compilation_database_gives_flags_and_targets(cudalint, write, tmp_path):
    write("a.cu", launching("SIZE"))
    command = "nvcc -DSIZE=2048 -gencode arch=compute_86,code=sm_86 -c a.cu"
    database = json.dumps([{"directory": str(tmp_path), "file": "a.cu", "command": command}])
    write("elsewhere/compile_commands.json", database)
    (finding,) = cudalint("-p", "elsewhere", "--format=json").json["findings"]
    assert finding["gpus"] == ["sm_86"]
    assert cudalint("-p", "elsewhere", "-DSIZE=256").returncode == 0
    write("build/compile_commands.json", database)
    assert cudalint("--gpu=t4", "--format=json").json["findings"][0]["gpus"] == ["t4"]


def test_a_walk_takes_what_the_build_compiles_as_cuda(cudalint, write, tmp_path):
    commands = {"a.cpp": "nvcc -x cu -c a.cpp", "b.cpp": "c++ -c b.cpp"}
    entries = [{"directory": str(tmp_path), "file": f, "command": c} for f, c in commands.items()]
    write("build/compile_commands.json", json.dumps(entries))
    for name in (*commands, "build/CMakeFiles/probe.cu"):
        write(name, FAULTY)
    assert cudalint().found == [("a.cpp", 4, RULE), ("b.cpp", 4, RULE)]


def test_a_broken_database_that_nobody_asked_for_is_passed_over(cudalint, write):
    write("a.cu", FAULTY)
    write("build/compile_commands.json", "[{")
    run = cudalint()
    assert (run.returncode, run.found) == (1, HIT)
    assert "compile_commands.json: its flags are not used" in run.stderr


def test_an_empty_folder_says_so(cudalint):
    run = cudalint()
    assert (run.returncode, run.stderr) == (0, "No CUDA files found.\n")


def test_the_main_process_imports_nothing_heavy(write, tmp_path):
    write("a.cu", FAULTY)
    script = "import sys, cudalint.cli; cudalint.cli.main(['a.cu', '-q']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    heavy = r"cudalint\.(frontend|analysis|symbolic|rules\.)|jinja2|networkx|importlib\.metadata"
    assert RULE.encode() in done.stdout
    assert re.findall(heavy, done.stdout.decode()) == []
