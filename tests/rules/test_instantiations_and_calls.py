"""A fault is found in whichever instantiation or call it is; where a budget ends, that is said."""

import pytest

GAIN = """\
__global__ void gain(float *wave, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) wave[i] *= 2.0f;
}
"""
ECHO = """\
template <int LAG> __global__ void echo(float *samples) {
    __shared__ float window[1024];
    window[threadIdx.x] = samples[threadIdx.x];
    __syncthreads();
    samples[threadIdx.x] += window[threadIdx.x % 32 + LAG];
}
template <int LAG> void apply(float *samples) { echo<LAG><<<1, 1024>>>(samples); }
"""
PLAIN_AND_LARGE = (
    "template <int N> __global__ void mix(float *v) {\n"
    + "    v[threadIdx.x] += N;\n" * 1500
    + "}\nvoid mix_all(float *v) {\n"
    + "".join(f"    mix<{n}><<<1, 32>>>(v);\n" for n in range(6))
    + "}\n"
)
# With an address that is looked up, it gets only the steps that a file has to spare for repeats.
LARGE = PLAIN_AND_LARGE.replace("+= N;", "= v[32 + ((int)v[64] & 7)];", 1)


def calls(count):
    lines = "".join(f"    play(wave, {n});\n" for n in [*range(1, count), 5000])
    play = "static void play(float *wave, int n) { gain<<<4, 256>>>(wave, n); }\n"
    return f"{GAIN}{play}void album(float *wave) {{\n{lines}}}\n"


def cases(count):
    lines = "".join(f"    case {n}: apply<{n}>(v); break;\n" for n in [*range(1, count), 1000])
    return f"{ECHO}void add_echo(float *v, int lag) {{\n  switch (lag) {{\n{lines}  }}\n}}\n"


def explicit(count):
    lags = [*range(1, count), 1000]
    return ECHO + "".join(f"template void apply<{n}>(float *);\n" for n in lags)


@pytest.mark.parametrize(
    ("program", "rule"),
    [
        (calls(100), "uncovered-elements"),
        (cases(70), "array-out-of-bounds"),
        (explicit(70), "array-out-of-bounds"),
        (LARGE + calls(30), "uncovered-elements"),
    ],
    ids=["calls", "dispatch", "explicit", "beside a large kernel"],
)
def test_a_fault_in_the_last_is_found(cudalint, write, program, rule):
    write("a.cu", program)
    result = cudalint("--format=json", "--gpu=t4", "--time-limit=200").json
    assert [each["rule"] for each in result["findings"]] == [rule]
    assert all(each["kernel"] == "mix" for each in result["unchecked"])


def test_a_kernel_whose_addresses_are_known_is_run_for_each_launch(cudalint, write):
    write("a.cu", PLAIN_AND_LARGE)
    assert cudalint("--format=json", "--time-limit=200").json["summary"]["launches_checked"] == 6


@pytest.mark.parametrize("program", [cases(400), LARGE], ids=["launcher", "kernel"])
def test_where_the_budget_ends_is_said(cudalint, write, program):
    write("a.cu", program)
    result = cudalint("--format=json", "--select=array-out-of-bounds", "--time-limit=200").json
    assert "budget ran out" in result["unchecked"][-1]["reason"]
    summary = result["summary"]
    assert summary["launches_checked"] <= summary["launches_decided"] < summary["launches"]


@pytest.mark.parametrize("program", [cases(400), LARGE], ids=["launcher", "kernel"])
def test_the_budget_that_the_help_names_checks_the_rest(cudalint, write, program):
    write("a.cu", program)
    options = ("--format=json", "--select=array-out-of-bounds", "--time-limit=200")
    assert "--budget 10" in cudalint(*options).json["unchecked"][-1]["help"]
    result = cudalint(*options, "--budget=10").json
    assert result["unchecked"] == []
    assert len(result["findings"]) == (program is not LARGE)


def test_a_file_that_only_instantiates_a_headers_template(cudalint, write):
    write(
        "attend.cuh",
        GAIN + "template <int N> void launch(void (*kernel)(float *, int), float *v, int n) {\n"
        "    kernel<<<n / N, N>>>(v, n);\n}\n"
        "template <int N> void attend(float *v, int n) { launch<N>(gain, v, n); }\n"
        "#define INSTANTIATE(N) template void attend<N>(float *, int)\n",
    )
    write("instance.cu", '#include "attend.cuh"\nINSTANTIATE(128);\n')
    result = cudalint("instance.cu", "--format=json").json
    assert [each["rule"] for each in result["findings"]] == ["truncated-grid"]


def test_a_launch_that_only_a_later_instantiation_has_is_checked(cudalint, write):
    write(
        "a.cu",
        """
        template <class T> __global__ void clear(T *v) { v[threadIdx.x] = 0; }
        template <class T> void run(T *v, int version = 2) {
          if (version == 1 && sizeof(T) == 2) clear<<<1, 2048>>>(v);
        }
        template void run(float *, int);
        template void run(short *, int);
        void usual(float *v) { run(v); }
        """,
    )
    assert [it["rule"] for it in cudalint("--format=json").json["findings"]] == ["block-too-large"]


def test_the_instantiation_that_fails_is_named(cudalint, write):
    write("a.cu", cases(3))
    (finding,) = cudalint("--format=json").json["findings"]
    assert "launched here, as `echo<1000>`" in [it["message"] for it in finding["related"]]


def test_one_variable_without_a_value_is_one_finding(cudalint, write):
    write(
        "a.cu",
        """
        template <bool Adds> __global__ void apply(float *v) {
          float speed;
          if (Adds) v[threadIdx.x] += speed;
          else v[threadIdx.x] *= speed;
        }
        void run(float *v) { apply<true><<<1, 32>>>(v), apply<false><<<1, 32>>>(v); }
        """,
    )
    [line] = cudalint().stdout.splitlines()
    assert "`speed` is read before anything wrote it (here and in 1 other place)" in line


def test_two_variables_of_one_name_are_two_findings(cudalint, write):
    write(
        "a.cu",
        """
        __global__ void apply(float *v) {
          { float speed; v[threadIdx.x] += speed; }
          { float speed; v[threadIdx.x + 32] *= speed; }
        }
        void run(float *v) { apply<<<1, 32>>>(v); }
        """,
    )
    findings = cudalint("--format=json").json["findings"]
    assert [it["rule"] for it in findings] == ["uninitialized-read"] * 2
