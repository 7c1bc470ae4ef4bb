"""A size that the host works out irregularly is checked for every value, and blamed for none."""

import pytest

PROGRAM = """\
__global__ void work(float *v, int n) {{
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  {body}
}}
void run(float *v, int n, int m) {{
  while (n > 1) {{
    work<<<{grid}, 256>>>(v, {count});
    n = n % 2 ? 3 * n + 1 : n / 2;
  }}
}}
"""
GUARDED = "if (i < n) v[i] = 0;"


@pytest.fixture
def lint(cudalint, write):
    def lint(body=GUARDED, grid="(n + 255) / 256", count="n"):
        write("a.cu", PROGRAM.format(body=body, grid=grid, count=count))
        result = cudalint("--format=json").json
        assert result["summary"]["launches_understood"] == 1
        return [it["rule"] for it in result["findings"]], result["unchecked"]

    return lint


def test_a_launch_that_is_right_for_every_value_is_fully_checked(lint):
    assert lint() == ([], [])


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ({"grid": "n / 256"}, "coverage"),
        ({"count": "m"}, "coverage"),
        ({"body": "v[i] = 0;"}, "bounds"),
        ({"body": "if (n == 7) tile[threadIdx.x + 1] = 0;"}, "bounds"),
        ({"body": "if (n % 256 && i < n) v[i / 2] = i;"}, "conflict"),
    ],
)
def test_a_fault_that_takes_certain_values_is_listed_as_not_checked(lint, change, question):
    rules, unchecked = lint(**change)
    assert rules == []
    reasons = [it["reason"] for it in unchecked if question in it["questions"]]
    assert reasons and all("`n`, which changes in a loop" in it for it in reasons)


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (
            "tile[threadIdx.x + 1] = 0; __syncthreads(); if (i < n) v[i] = tile[1];",
            "array-out-of-bounds",
        ),
        ("if (i < n) v[i] = 0; if (i + 1 < n) atomicAdd(v + i + 1, 1);", "global-race"),
        ("if (i < n) tile[threadIdx.x] = v[i]; if (i < n) v[i] = tile[0];", "missing-barrier"),
    ],
)
def test_a_fault_that_no_value_changes_is_found(lint, body, rule):
    assert lint(body)[0] == [rule]


LOADED = """\
#include "image_io.h"
__global__ void gray(char *out, int w, int h) {{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[y * w + x] = 0;
}}
void run(const char *path, char *out) {{
  int w, h;
  load_image(path, &w, &h);
  gray<<<dim3({columns} / 16, (h + 15) / 16), dim3(16, 16)>>>(out, w, h);
}}
"""


@pytest.mark.parametrize(
    ("columns", "options", "questions"),
    [("(w + 15)", [], set()), ("w", [], {"coverage"}), ("(w + 15)", ["--warn-limits"], {"wrap"})],
)
def test_sizes_that_an_absent_library_fills_in(cudalint, write, columns, options, questions):
    write("a.cu", LOADED.format(columns=columns))
    result = cudalint("--format=json", *options).json
    assert result["findings"] == []
    assert {it for entry in result["unchecked"] for it in entry["questions"]} == questions
    assert all("image_io.h" in entry["reason"] for entry in result["unchecked"])


def test_an_element_of_a_host_buffer_goes_by_the_user_s_name(cudalint, write):
    program = PROGRAM.format(body=GUARDED, grid="sizes[m] / 256", count="sizes[m]")
    fill = "int *sizes = new int[n]; for (int k = 0; k < n; ++k) sizes[k] = k * k; {"
    write("a.cu", program.replace("while (n > 1) {", fill))
    (entry,) = cudalint("--format=json").json["unchecked"]
    assert "an element of `sizes`" in entry["reason"]


def test_a_lost_size_is_listed_in_a_program_with_defaults(cudalint, write):
    program = PROGRAM.format(body=GUARDED, grid="(n + 255) / 256", count="m")
    main = "int main(int argc, char **argv) { run(0, 99, argc > 1 ? atoi(argv[1]) : 1); }"
    write("a.cu", program.replace("void run", "static void run") + main)
    reasons = [it["reason"] for it in cudalint("--format=json").json["unchecked"]]
    assert reasons and all("`n`, which changes in a loop" in it for it in reasons)


def test_a_count_with_no_name_that_the_kernel_gets_too(cudalint, write):
    kernel = PROGRAM.format(body=GUARDED, grid="", count="").partition("void run")[0]
    count = "int *counts = new int[2]; counts[m] = 5; int n = counts[1];"
    launch = "work<<<(n + 255) / 256, 256>>>(v, n);"
    write("a.cu", f"{kernel}void run(float *v, int m) {{ {count} {launch} }}\n")
    assert cudalint("--format=json").json["summary"]["launches_checked"] == 1


@pytest.mark.parametrize(
    ("body", "is_listed"),
    [(GUARDED, True), ("for (; i < n; i += gridDim.x * blockDim.x) v[i] = 0;", False)],
)
def test_a_grid_from_a_helper_that_is_only_declared(cudalint, write, body, is_listed):
    kernel = PROGRAM.format(body=body, grid="", count="").partition("void run")[0]
    launcher = "void run(float *v, int n) { work<<<div_up(n, 256), 256>>>(v, n); }"
    write("a.cu", f"{kernel}int div_up(int, int);\n{launcher}\n")
    result = cudalint("--format=json").json
    assert result["findings"] == []
    assert ["`div_up`" in it["reason"] for it in result["unchecked"]] == [True] * is_listed
