"""What `report` answers: formulas, envelopes, one kernel, given sizes, and what changed."""

import os
import re

import pytest
from programs import BIG_FRAME, IN_PYTHON, KERNEL, TRANSPOSE, launching

ROWS = """\
__global__ void clear(float *x, int hidden) {
    const int base = blockIdx.x * hidden;
    for (long i = threadIdx.x; i < hidden; i += blockDim.x) x[base + i] = 0;
}
void run(float *x, int rows, int hidden) { clear<<<rows, 256>>>(x, hidden); }
"""
TEMPLATE = """\
template <class T, int N> __global__ void stage(T *v) {
    __shared__ char bytes[N];
    bytes[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
    v[threadIdx.x] = bytes[63 - threadIdx.x];
}
void run(float *f, int *i) {
    stage<float, 64><<<1, 64>>>(f);
    stage<int, 64><<<1, 64>>>(i);
    stage<int, 4096><<<1, 64>>>(i);
}
"""


def sized(sizes):
    return f"{KERNEL}int other();\nvoid run(float *p, int n, int w) {{ fill<<<{sizes}>>>(p); }}\n"


def launch_of(run):
    (kernel,) = run.json["kernels"]
    (launch,) = kernel["launches"]
    return launch


def test_sizes_are_formulas(cudalint, write):
    expected = {
        "(n + 256 - 1) / 256, 256": "grid ceil(n / 256), block 256",
        "dim3((n + w - 1) / w, n + 1), w": "grid ceil(n / w) × (n + 1), block w",
        "min(n / (2 * w), 4096), 64, w * sizeof(int)": (
            "grid min(n / (w * 2), 4096), block 64, dynamic shared w * 4 B"
        ),
        "n - (w - 1), n == 1 ? 32 : 64": "grid n - (w - 1), block 32 if n == 1 else 64",
        "(n + 3) >> 2, (int)sqrtf(w)": "grid (n + 3) >> 2, block int(sqrt(w))",
    }
    for number, sizes in enumerate(expected):
        write(f"{number}.cu", sized(sizes))
    assert re.findall(": (grid .*)", cudalint("report").stdout) == list(expected.values())


def test_json_keeps_null_beside_a_formula(cudalint, write):
    write("a.cu", sized("(n + 255) / 256, 256"))
    launch = launch_of(cudalint("report", "--format=json"))
    assert (launch["grid"], launch["grid_formulas"]) == ([None, 1, 1], ["ceil(n / 256)", "1", "1"])


def test_the_envelope_has_a_limit_on_a_product(cudalint, write):
    write("a.cu", ROWS)
    text = cudalint("report").stdout
    assert "rows × hidden up to about 2,140,000,000 (or else index-overflow, as at 46,342 ×" in text
    assert "2,147,483,647" not in text
    product = launch_of(cudalint("report", "--format=json"))["envelope"][0]
    assert (product["input"], product["failing"]) == (
        "rows * hidden",
        {"rows": 46_342, "hidden": 46_342},
    )


def test_a_joint_limit_that_is_no_product_is_not_called_one(cudalint, write):
    write("a.cu", sized("dim3(1, n * n * w), 32"))
    write("b.cu", sized("dim3(1, max(n, w)), 32"))
    write("c.cu", sized("1, dim3(32, n, w)"))
    text = cudalint("report").stdout
    assert re.findall(r"envelope: (.* (?:together|about))", text) == [
        "not as much as n = 41 and w = 39 together",
        "n × w up to about",
    ]


def test_inputs_give_figures_and_narrow_the_envelope(cudalint, write):
    write("a.cu", ROWS)
    run = cudalint("report", "--gpu=t4", "--input", "rows=70,000", "--format=json")
    launch = launch_of(run)
    assert (launch["grid"], launch["targets"]["t4"]["waves"]) == ([70_000, 1, 1], 438)
    assert [(it["input"], it["max"]) for it in launch["envelope"]] == [("hidden", 30_678)]
    text = cudalint("report", "--input=rows=70000", "--input=hidden=40000").stdout
    assert re.search(r"warning: .*\[index-overflow\]", text)


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--input=rows", "expected NAME=VALUE"),
        ("--input=rows=-1", "expected NAME=VALUE"),
        ("--input=rows=" + "9" * 25, "expected a size"),
        ("--input=row=1", "unknown input 'row'; did you mean 'rows'? (the launches have rows, hid"),
        ("--kernel=clean", "unknown kernel 'clean'; did you mean 'clear'?"),
        ("--since=HEAD", "not in a git repository"),
    ],
)
def test_a_bad_question_is_refused(cudalint, write, option, complaint):
    write("a.cu", ROWS)
    run = cudalint("report", option)
    assert (run.returncode, run.stdout) == (2, "")
    assert complaint in run.stderr


def test_one_kernel_comes_with_its_own_findings(cudalint, write):
    write("a.cu", TEMPLATE)
    write("b.cu", launching(2048))
    for name, signatures, rules in (
        ("fill", ["fill"], ["block-too-large"]),
        ("ops::stage<int,64>", ["stage<int, 64>"], []),
        ("st*<int*", ["stage<int, 4096>", "stage<int, 64>"], []),
    ):
        report = cudalint("report", "--kernel", name, "--format=json").json
        assert [it["signature"] for it in report["kernels"]] == signatures
        assert [it["rule"] for it in report["findings"]] == rules


def test_instantiations_with_equal_figures_share_an_entry(cudalint, write):
    write("a.cu", TEMPLATE)
    text = cudalint("report").stdout
    assert re.findall(r"(?m)^(\w.*)  a\.cu", text) == [
        "stage<float, 64>, <int, 64>",
        "stage<int, 4096>",
    ]
    assert "launch at a.cu:8:5, a.cu:9:5: grid 1" in text
    assert len(cudalint("report", "--format=json").json["kernels"]) == 3


def test_findings_are_those_of_a_check_with_its_callers(cudalint, write):
    write("a.cu", KERNEL + "void run(float *p, int n) { fill<<<1, n>>>(p); }\n")
    write("main.cpp", "void run(float *p, int n);\nint main() { run(new float[9], 2048); }\n")
    reported = cudalint("report", "--format=json").json["findings"]
    assert "block-too-large" in [it["rule"] for it in reported]
    assert reported == cudalint("--format=json").json["findings"]


@pytest.fixture
def committed(git, write):
    write("size.h", "#define BYTES 4096\n")
    write("a.cu", '#include "size.h"\n' + TEMPLATE.replace("4096", "BYTES"))
    write("b.cu", TRANSPOSE.replace("[32][32]", "[32][33]"))
    write("c.cu", launching(2048))
    git("init")
    git("add", ".")
    git("commit", "-m", "first")


@pytest.mark.usefixtures("committed")
def test_moved_lines_and_files_change_nothing(cudalint, git, write):
    write("c.cu", "\n\n" + launching(2048))
    git("mv", "b.cu", "moved.cu")
    run = cudalint("report", "--since=HEAD")
    assert (run.returncode, run.stdout) == (0, "No kernel's figures have changed since HEAD.\n")


@pytest.mark.usefixtures("committed")
def test_a_regression_in_shared_memory_is_named(cudalint, write):
    write("size.h", "#define BYTES 40960\n")
    text = cudalint("report", "--since=HEAD", "--gpu=t4").stdout
    assert text.startswith("1 kernel changed since HEAD: 1 worse.")
    assert re.search(r"static shared memory +4 KiB +40 KiB +worse", text)
    assert re.search(r"occupancy on t4 +100% +6% +worse", text)
    report = cudalint("report", "--since=HEAD", "--format=json").json
    (change,) = report["changes"]
    assert (change["old_signature"], change["trend"]) == ("stage<int, 4096>", "worse")
    assert [it["signature"] for it in report["kernels"]] == ["stage<int, 40960>"]
    assert change["differences"][0] == {
        "figure": "static_shared_bytes",
        "subject": "",
        "before": [4096],
        "after": [40960],
        "trend": "worse",
    }
    assert (
        "<td>4 KiB</td><td>40 KiB</td>"
        in cudalint("report", "--since=HEAD", "--format=html").stdout
    )


@pytest.mark.usefixtures("committed")
def test_a_pull_request_gets_changes_and_new_findings(cudalint, write):
    write("b.cu", TRANSPOSE)
    write("a.cu", "")
    write("d.cu", BIG_FRAME.replace("fill", "solve"))
    text = cudalint("report", "--since=HEAD", "--gpu=t4", "--format=markdown").stdout
    assert "3 kernels changed since `HEAD`: 1 worse, 1 new, 1 removed." in text
    assert "| bank conflicts in `tile` | none | 32-way | **worse** |" in text
    assert "| `transpose` `b.cu:1` | static shared memory | 4,224 B | 4 KiB | better |" in text
    assert "- **note** `bank-conflict` at `b.cu:5`: " in text
    assert "block-too-large" not in text


def trends(run):
    assert run.returncode == 0, run.stderr
    return [(it["path"], it["name"], it["trend"]) for it in run.json["changes"]]


@pytest.mark.usefixtures("committed")
def test_the_kernels_of_a_deleted_file_are_removed(cudalint, git, tmp_path):
    (tmp_path / "b.cu").unlink()
    git("mv", "c.cu", "moved.cu")
    since = ("report", "--since=HEAD", "--format=json")
    assert trends(cudalint(*since)) == [("b.cu", "transpose", "removed")]
    assert trends(cudalint(*since, "--kernel=transpose")) == [("b.cu", "transpose", "removed")]
    assert trends(cudalint(*since, "--exclude=b.cu")) == []
    assert trends(cudalint(*since, "a.cu")) == []
    assert "transpose" in cudalint("report", "--since=HEAD", "--format=html").stdout


def test_deleted_files_count_as_a_search_would_have_taken_them(cudalint, git, write):
    taken = {"a.cuh": KERNEL, "b.cpp": launching(256), "c.py": IN_PYTHON}
    passed_over = {"hip.cpp": "#include <hip/hip_runtime.h>\n" + KERNEL, ".old/a.cu": KERNEL}
    for name, text in (taken | passed_over).items():
        write(f"src/gone/{name}", text)
    write("src/kept.cu", TRANSPOSE)
    write("src2/a.cu", KERNEL)
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    git("rm", "-r", "src/gone", "src2")
    git("commit", "-m", "second")
    assert trends(cudalint("report", "src", "--since=HEAD^", "--format=json")) == [
        (os.path.join("src", "gone", name), "fill", "removed") for name in taken
    ]


@pytest.mark.usefixtures("committed")
def test_a_file_that_is_only_absent_from_its_place_is_not_deleted(cudalint, git, tmp_path):
    (tmp_path / "b.cu").rename(tmp_path / "unstaged.cu")
    git("update-index", "--skip-worktree", "c.cu")  # as a sparse checkout does
    (tmp_path / "c.cu").unlink()
    assert trends(cudalint("report", "--since=HEAD", "--format=json")) == []


@pytest.mark.usefixtures("committed")
def test_a_file_that_fails_has_not_lost_its_kernels(cudalint, write):
    write("b.cu", bytes(range(256)))
    run = cudalint("report", "--since=HEAD", "--format=markdown")
    assert run.returncode == 2
    assert "removed" not in run.stdout
    assert "`b.cu` was not analysed" in run.stdout


def test_a_comparison_takes_no_figures_of_one_build(cudalint):
    assert "compares estimates" in cudalint("report", "--since=HEAD", "--nvcc").stderr


@pytest.mark.skipif(os.name != "posix", reason="needs odd file names")
def test_names_stay_text_in_markdown(cudalint, write):
    write("`a|<b>\n.cu", launching(2048))
    write("c.cu", '#include "[x](@y)*.h"\n' + launching("SIZE"))
    text = cudalint("report", "--format=markdown").stdout
    assert "| `fill` `` `a\\|<b>\\n.cu:1 `` | 1 error |" in text
    assert "\\[x\\](@&#8288;y)\\*.h was not found" in text
