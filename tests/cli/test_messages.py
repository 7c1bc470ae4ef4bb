"""One message for each cause, in the user's own names."""

import pytest

KERNEL = "__global__ void %s(float *v) { v[blockIdx.x * blockDim.x + threadIdx.x] = 0; }\n"
NOTES = ("--select", "partial-warp", "--fail-on", "note")


def launches(name, *blocks):
    lines = [
        f"void run_{name}{i}(float *v) {{ {name}<<<64, {it}>>>(v); }}"
        for i, it in enumerate(blocks)
    ]
    return KERNEL % name + "\n".join(lines) + "\n"


@pytest.fixture
def project(write):
    write("a.cu", launches("blur", 100, 100, 50))
    return write("b.cu", launches("sharpen", 100))


def places(run):
    """For each finding, its own place and those that it stands for."""
    return [
        [
            (it["path"], it["line"])
            for it in (finding, *finding["related"])
            if it is finding or it["message"] == "the same holds here"
        ]
        for finding in run.json["findings"]
    ]


def test_notes_merge_across_launches_and_files(project, cudalint):
    assert places(cudalint(*NOTES, "--format=json")) == [
        [("a.cu", 2), ("a.cu", 3), ("b.cu", 2)],
        [("a.cu", 4)],
    ]
    shown = cudalint(*NOTES, "--format=full").stdout
    assert "(here and in 2 other places)" in shown
    assert "--> a.cu:3\n --> b.cu:2\n" in shown


def test_a_comment_excuses_only_its_own_launch(project, cudalint, write):
    text = launches("blur", 100, 100).replace(
        "}\nvoid run_blur1", "} // cudalint: ignore[partial-warp]\nvoid run_blur1"
    )
    write("a.cu", text)
    assert places(cudalint(*NOTES, "--format=json")) == [[("a.cu", 3), ("b.cu", 2)]]


def test_a_baseline_has_every_place_and_no_later_one(project, cudalint, write):
    cudalint(*NOTES, "--write-baseline", "known.json")
    assert cudalint(*NOTES, "--baseline", "known.json").returncode == 0
    write("c.cu", launches("warp", 100))
    assert places(cudalint(*NOTES, "--baseline", "known.json", "--format=json")) == [[("c.cu", 2)]]


def test_gitlab_has_an_entry_for_each_place(project, cudalint):
    entries = cudalint(*NOTES, "--format=gitlab").json
    assert len({it["fingerprint"] for it in entries}) == 4


def test_a_raised_rule_is_not_merged(project, cudalint, write):
    write("cudalint.toml", '[severity]\npartial-warp = "warning"\n')
    assert len(places(cudalint(*NOTES, "--format=json"))) == 4


def test_local_arrays_merge_whatever_keeps_them_in_memory(cudalint, write):
    write(
        "a.cu",
        "__global__ void pick(float *v, int i) { float t[512]; t[i] = v[0]; v[1] = t[i / 2]; }\n"
        "__global__ void sum(float *v, int n) {\n  float t[512];\n"
        "  for (int i = 0; i < n; ++i) t[i] = v[i];\n"
        "  for (int i = 1; i < n; ++i) v[i] += t[i - 1];\n}\n",
    )
    run = cudalint("--select=large-local-array", "--format=json")
    assert places(run) == [[("a.cu", 1), ("a.cu", 3)]]


@pytest.mark.parametrize(
    ("parameter", "size"),
    [
        ("const std::vector<int> &shape", "shape[1]"),
        ("const std::vector<int> &shape", "shape.size()"),
        ("const std::array<int, 2> &shape", "shape[1]"),
        ("const Batch &batch", "batch.shape[1]"),
        ("const int &count", "count"),
        ("const Batch *batch", "batch->shape[1]"),
        ("const std::vector<int> *shape", "(*shape)[1]"),
        ("const std::vector<Batch> &batches", "batches[0].shape.size()"),
        ("const std::shared_ptr<Batch> &batch", "batch->shape[0]"),
    ],
)
def test_an_input_has_the_name_that_the_user_wrote(parameter, size, cudalint, write):
    write(
        "a.cu",
        "#include <array>\n#include <memory>\n#include <vector>\n"
        "struct Batch { std::vector<int> shape; };\n"
        "__global__ void fill(float *v, int n) {\n"
        "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "  if (i < n) v[i] = 0;\n}\n"
        f"void run(float *v, {parameter}) {{ fill<<<{size} / 256, 256>>>(v, {size}); }}\n",
    )
    [finding] = cudalint("--format=json").json["findings"]
    assert list(finding["witness"]) == [size]
    assert finding["message"].startswith(f"with {size} = ")


@pytest.mark.parametrize(
    ("declaration", "access", "words"),
    [
        ("__shared__ float tile[64]", "tile[threadIdx.x - 1]", "`tile[-1]`"),
        ("__shared__ float tile[4][64]", "tile[threadIdx.x - 2][5]", "`tile[-2][5]`"),
        ("__shared__ float tile[4][64]", "tile[3][threadIdx.x - 1]", "`tile[3][-1]`"),
        ("__shared__ float tile[2][4][8]", "tile[1][threadIdx.x - 1][7]", "`tile[1][-1][7]`"),
        ("__shared__ float tile[2][4][8]", "tile[1][3][threadIdx.x - 1]", "`tile[1][3][-1]`"),
        ("", "v[threadIdx.x - 1]", "element -1 of `v`"),
    ],
)
def test_an_unsigned_index_below_zero_is_shown_as_meant(
    declaration, access, words, cudalint, write
):
    write(
        "a.cu",
        f"__global__ void shift(float *v) {{ {declaration}; {access} = 1; }}\n"
        "void run() { float *v; cudaMalloc(&v, 64 * sizeof(float)); shift<<<1, 2>>>(v); }\n",
    )
    [finding] = cudalint("--format=json").json["findings"]
    assert words in finding["message"]
    assert "unsigned" in finding["help"]


@pytest.mark.parametrize("name", ["size.rows", "size->rows"])
def test_a_range_keeps_the_name_that_a_reference_once_had(name, cudalint, write):
    write(
        "a.cu",
        KERNEL % "fill" + "struct Size { int rows; };\n"
        "void run(float *v, const Size &size) { fill<<<dim3(1, size.rows), 32>>>(v); }\n",
    )
    assert cudalint("--strict", "--select=grid-too-large").returncode == 1
    write("cudalint.toml", f'[input-ranges]\n"{name}" = [1, 1024]\n')
    assert cudalint("--strict", "--select=grid-too-large").returncode == 0


def test_a_pointer_that_was_lost_keeps_its_name(cudalint, write):
    write(
        "a.cu",
        "__device__ int *slots_of(int row);\n"
        "__global__ void mark(int *rows) { slots_of(1)[rows[threadIdx.x]] = 1; }\n"
        "void run(int *rows) { mark<<<1, 64>>>(rows); }\n",
    )
    reasons = [it["reason"] for it in cudalint("--format=json").json["unchecked"]]
    assert "an index of `slots_of(...)` depends on the data in `rows`" in reasons


ROWS = KERNEL % "fill" + (
    "void tall(float *v, int rows) { fill<<<dim3(1, rows / 2), 32>>>(v); }\n"
    "void taller(float *v, int rows) { fill<<<dim3(1, rows), 32>>>(v); }\n"
    "void deep(float *v, int layers) { fill<<<dim3(1, 1, layers), 32>>>(v); }\n"
)


@pytest.mark.parametrize("flag", ["--warn-limits", "--strict"])
def test_limits_on_the_same_sizes_are_one_finding_with_the_least_witness(flag, cudalint, write):
    write("a.cu", ROWS)
    run = cudalint(flag, "--select=grid-too-large", "--format=json")
    assert places(run) == [[("a.cu", 3), ("a.cu", 2)], [("a.cu", 4)]]
    assert run.json["findings"][0]["witness"] == {"rows": 65_536}


def test_each_place_of_a_merged_limit_is_fixed(cudalint, write):
    kernel = "__global__ void %s(char *v, int w) { v[blockIdx.x * w + threadIdx.x] = 0; }\n"
    launch = "void run(char *v, int h, int w) { a<<<h, 1>>>(v, w); b<<<h, 1>>>(v, w); }\n"
    path = write("a.cu", kernel % "a" + kernel % "b" + launch)
    options = ("--warn-limits", "--select=index-overflow")
    assert len(cudalint(*options, "--format=json").json["findings"]) == 1
    cudalint(*options, "--fix", "--unsafe-fixes")
    assert path.read_text().count("(long long)blockIdx.x * w") == 2
    assert cudalint(*options, "--format=json").json["findings"] == []


@pytest.mark.parametrize(("files", "findings"), [(3, 3), (4, 1)])
def test_a_habit_of_the_project_is_one_finding(files, findings, cudalint, write):
    operator = "void run_%s(torch::Tensor x) { %s<<<1, 32>>>(x.data_ptr<float>()); }\n"
    for name in "abcd"[:files]:
        write(
            f"{name}.cu", "#include <torch/extension.h>\n" + KERNEL % name + operator % (name, name)
        )
    found = places(cudalint("--select=default-stream", "--format=json"))
    assert (len(found), sum(map(len, found))) == (findings, files)


def test_a_size_from_the_command_line_has_its_variables_name(cudalint, write):
    write(
        "a.cu",
        "#include <string>\n" + KERNEL % "fill" + "int main(int argc, char **argv) {\n"
        "  int count = 256; float *v;\n"
        "  if (argc > 1) count = std::stoi(argv[1]);\n"
        "  cudaMalloc(&v, count * sizeof(float));\n"
        "  fill<<<(count + 255) / 256, 256>>>(v);\n}\n",
    )
    [finding] = cudalint("--select=missing-bounds-guard", "--format=json").json["findings"]
    assert finding["message"].startswith("with count = ")


@pytest.mark.parametrize(("count", "sizes"), [(3, [1, 1, 1, 1]), (4, [4, 1])])
def test_many_launches_with_one_faulty_shape_are_one_finding(cudalint, write, count, sizes):
    swapped = "  blur<<<256, (n + 255) / 256>>>(v);\n"
    functions = [f"void {name}(float *v, int n) {{\n" for name in ("many", "one")]
    write(
        "a.cu", KERNEL % "blur" + f"{functions[0]}{swapped * count}}}\n{functions[1]}{swapped}}}\n"
    )
    run = cudalint("a.cu", "--select=swapped-launch-config", "--format=json")
    assert list(map(len, places(run))) == sizes
