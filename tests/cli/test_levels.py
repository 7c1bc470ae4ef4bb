"""How loud a fault is, and the options that show the quieter ones."""

import pytest

ROWS_IN_Y = """\
__global__ void clear(float *out) { out[blockIdx.y * 32 + threadIdx.x] = 0; }
void run(float *out, int rows) { clear<<<dim3(1, rows), 32>>>(out); }
"""
GUARDED = """\
__global__ void clear(float *out, int n) {{
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) out[i] = 0;
}}
void run(float *out, int n, int blocks) {{ clear<<<{grid}, 256>>>(out, {size}); }}
"""
RACE = """\
__global__ void rotate(float *out, int by) {
  __shared__ float ring[96];
  ring[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = ring[(threadIdx.x * 7 + by) % 96];
}
void run(float *out, int by) { rotate<<<1, 96>>>(out, by); }
"""
OPTIONS = ("--format=json", "--ignore=occupancy,unchecked-launch,empty-launch,index-overflow")


def severities(run):
    return [finding["severity"] for finding in run.json["findings"]]


@pytest.mark.parametrize(
    ("grid", "size", "by_default", "with_limits"),
    [
        ("4", "2000", ["error"], ["error"]),
        ("n / 256", "n", ["warning"], ["warning"]),
        ("4", "n", [], ["warning"]),
        ("blocks", "n", [], []),
    ],
)
def test_one_kernel_under_four_launches(cudalint, write, grid, size, by_default, with_limits):
    write("a.cu", GUARDED.format(grid=grid, size=size))
    assert severities(cudalint(*OPTIONS)) == by_default
    assert severities(cudalint(*OPTIONS, "--warn-limits")) == with_limits


def test_a_limit_is_counted_and_fails_nothing(cudalint, write):
    write("a.cu", ROWS_IN_Y)
    run = cudalint("--select=launch")
    assert (run.returncode, run.stdout) == (0, "")
    assert "Realistic sizes may reach 1 limit; --warn-limits shows which." in run.stderr
    assert cudalint(*OPTIONS).json["summary"]["limits"] == 1


@pytest.mark.parametrize("setting", ["warn-limits = true", "strict = true"])
def test_a_setting_makes_a_limit_a_warning(cudalint, write, setting):
    write("a.cu", ROWS_IN_Y)
    write("cudalint.toml", setting)
    run = cudalint(*OPTIONS)
    (finding,) = run.json["findings"]
    assert (run.returncode, finding["rule"]) == (1, "grid-too-large")
    assert finding["message"].endswith("whenever rows is above 65,535")


def test_json_tells_limits_from_other_warnings(cudalint, write):
    write("a.cu", ROWS_IN_Y)
    write("b.cu", GUARDED.format(grid="n / 256", size="n"))
    findings = cudalint(*OPTIONS, "--warn-limits").json["findings"]
    assert [(it["path"], it["severity"], it["is_limit"]) for it in findings] == [
        ("a.cu", "warning", True),
        ("b.cu", "warning", False),
    ]


def test_a_limit_inside_stated_ranges_is_a_warning(cudalint, write):
    write("a.cu", ROWS_IN_Y)
    write("cudalint.toml", "[input-ranges]\nrows = [1, 100000]")
    assert severities(cudalint(*OPTIONS)) == ["warning"]


def test_an_excused_limit_is_not_counted(cudalint, write):
    write("a.cu", ROWS_IN_Y)
    cudalint("--warn-limits", "--write-baseline=accepted.json")
    assert cudalint(*OPTIONS, "--baseline=accepted.json").json["summary"]["limits"] == 0
    write("a.cu", ROWS_IN_Y.replace("(out); }", "(out); }  // cudalint: ignore[grid-too-large]"))
    document = cudalint(*OPTIONS).json
    assert (document["findings"], document["summary"]["limits"]) == ([], 0)


def test_a_rule_that_is_not_selected_hides_nothing(cudalint, write):
    write(
        "a.cu",
        "__global__ void k(float *out) { out[threadIdx.x] = 0; }\n"
        "void run(float *out, int n) { k<<<256, 1000000 / 256>>>(out); }\n",
    )
    for options, rule in [
        ((), "swapped-launch-config"),
        (("--ignore=swapped-launch-config",), "block-too-large"),
    ]:
        assert cudalint("--format=concise", "--select=launch", *options).found == [
            ("a.cu", 2, rule)
        ]


def test_results_are_the_same_for_any_jobs_and_any_company(cudalint, write):
    for number in range(4):
        write(f"{number}.cu", RACE)
    serial, parallel = (cudalint(*OPTIONS, "--no-cache", f"--jobs={it}").json for it in (1, 3))
    assert serial == parallel
    assert len(serial["findings"]) == 4
    assert len({finding["message"] for finding in serial["findings"]}) == 1


def test_z3_is_imported_only_where_the_cheap_methods_do_not_decide(cudalint, write, tmp_path):
    write("site/z3.py", "raise ImportError('z3 was imported')")
    write("plain.cu", GUARDED.format(grid="(n + 255) / 256", size="n"))
    write("short.cu", GUARDED.format(grid="n / 256", size="n"))
    hard = RACE.replace("(threadIdx.x * 7 + by) % 96", "(threadIdx.x * 97 + 96 * by) % 96")
    write("hard.cu", hard)
    run = cudalint("--format=json", "--no-cache", env={"PYTHONPATH": str(tmp_path / "site")})
    assert [each["path"] for each in run.json["failed"]] == ["hard.cu"]


def test_a_witness_leaves_out_an_option_that_keeps_its_default(cudalint, write):
    program = """
        __global__ void fill(float *row, int n) { if (threadIdx.x < n) row[threadIdx.x] = 1; }
        int main(int argc, char **argv) {
          int width = argc > 1 ? atoi(argv[1]) : 641;
          if (width < 4) return 1;
          float *rows;
          cudaMalloc(&rows, 71 * width * sizeof(float));
          for (int row = 0; row < 72; ++row) fill<<<1, 1024>>>(rows + row * width, width);
        }
    """
    write("a.cu", program)
    (finding,) = cudalint("--format=json", "--select=missing-bounds-guard").json["findings"]
    assert "which holds 45,511" in finding["message"] and "750" not in finding["message"]
    assert set(finding["witness"]) <= {"argc", "row"}
