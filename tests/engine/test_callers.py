"""Sizes, buffers and checks that come from the files that call a launcher."""

import os

import pytest
from call_layouts import (
    DECIDED,
    FAULTS,
    FILL,
    FIXED,
    GOOD,
    KERNEL,
    OPEN,
    SCALE,
    SCALE_H,
    beside,
    main,
    user,
)
from programs import ENDLESS

import cudalint as api
from cudalint.frontend import parser
from cudalint.sources.source import Callers, Source

TRUNCATED = "truncated-grid"


@pytest.fixture(scope="module")
def workers():
    with api.Workers() as shared:
        yield shared


@pytest.fixture
def project(write):
    def write_all(files):
        write("Makefile", "")  # marks the top of the project
        for name, content in files.items():
            write(name.lstrip("-"), content)

    return write_all


@pytest.fixture
def check(tmp_path, workers, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *paths, **options: api.check(paths, workers=workers, jobs=1, **options)


def verdicts(result):
    assert result.failed == result.coverage.notices == ()
    return [(str(it.severity), it.rule) for it in result.findings]


def tasks_run(check, *paths):
    totals = [0]
    check(*paths, no_cache=True, progress=lambda _, total: totals.append(total))
    return max(totals)


@pytest.mark.parametrize("layout", DECIDED)
def test_callers_that_show_every_call_decide(check, project, layout):
    files = DECIDED[layout]
    project({name: text for name, text in files.items() if "scale." in name})
    assert verdicts(check(".")) == [("warning", TRUNCATED)]
    project(files)
    whole = check(".")
    assert (verdicts(whole), whole.coverage.unchecked, whole.limits) == ([], (), ())
    assert all(launch.decided for launch in whole.coverage.launches)
    for name in files:
        assert verdicts(check(name)) == [], name


LOOKUP = """
__global__ void shade(float *v, const int *keys, const float *palette, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = palette[keys[i] & 255];
}
void paint(float *v, const int *keys, const float *palette, int n) {
  shade<<<n / 256, 256>>>(v, keys, palette, n);
}
"""
WITH_A_SHORT_PALETTE = """
void paint(float *v, const int *keys, const float *palette, int n);
void draw(float *v, const int *keys) {
  float *palette;
  cudaMalloc(&palette, 16 * sizeof(float));
  cudaMemset(palette, 0, 16 * sizeof(float));
  paint(v, keys, palette, 1024);
}
"""


def test_callers_decide_a_warning_though_they_leave_another_question_open(check, project):
    project({"paint.cu": LOOKUP})
    assert verdicts(check(".")) == [("warning", TRUNCATED)]
    project({"draw.cu": WITH_A_SHORT_PALETTE})
    result = check(".")
    assert verdicts(result) == []
    assert [it.questions for it in result.coverage.unchecked] == [("bounds",)]


def test_a_name_in_many_comments_leaves_the_callers_in_sight(check, project):
    project(beside(GOOD) | {f"note{at}.cpp": f"// scale(it) by {at}\n" for at in range(50)})
    assert verdicts(check("scale.cu")) == []


@pytest.mark.parametrize("layout", OPEN)
def test_a_caller_that_is_unknown_or_free_keeps_the_fault(check, project, layout):
    project(beside(user("scale(v, 1024);", name="good"), *OPEN[layout]))
    result = check("scale.cu")
    assert verdicts(result) == [("warning", TRUNCATED)]
    assert [launch.decided for launch in result.coverage.launches] == [True]


@pytest.mark.parametrize(
    "files",
    [
        {"scale.cu": SCALE, "tests/check.cpp": GOOD},
        {"scale.cu": SCALE, "scale_test.cpp": GOOD},
        beside(GOOD, launcher=SCALE + "void (*exported)(float *, int) = scale;\n"),
        beside(GOOD)
        | {"other.cpp": user("scale(v, 512);"), "cudalint.toml": 'exclude = ["other.cpp"]'},
        {
            "scale.cu": SCALE.replace("void scale", 'extern "C" void scale'),
            "main.cpp": f'extern "C" {GOOD}',
            "load.py": "import ctypes\nctypes.CDLL('lib.so').scale(0, 7)\n",
        },
        {"a/scale.cu": SCALE, "b/scale.cu": FILL, "b/main.cpp": GOOD},
        beside(
            main("outer(v, 1024);", "void outer(float *v, int n);\n"),
            user("scale(v, absent::count(v));"),
            launcher=user("scale(v, n);", SCALE, name="outer"),
        ),
    ],
    ids=["tests", "a test", "own table", "excluded", "ctypes", "another program", "two ways in"],
)
def test_calls_that_are_not_all_decide_nothing(check, project, files):
    project(files)
    assert verdicts(check(".")) == [("warning", TRUNCATED)]


@pytest.mark.parametrize("layout", FAULTS)
def test_a_caller_s_fault_is_found_whichever_file_is_named(check, project, layout):
    rule, files = FAULTS[layout]
    project(files)
    whole = check(".")
    assert verdicts(whole) == [("error", rule)]
    (finding,) = whole.findings
    callers = [it.location.path for it in finding.related if it.message == "called from here"]
    assert callers[-1].endswith(".cpp")
    for name in files:
        result = check(name.lstrip("-"))
        assert result.findings == (() if name.startswith("-") else whole.findings), name


def test_a_caller_s_allocation_in_bytes_is_found(check, project):
    project(beside(user("cudaMalloc(&v, n); scale(v, n);"), launcher=FILL))
    for named in (".", "scale.cu", "use0.cpp"):
        assert verdicts(check(named)) == [("warning", "size-in-elements")]


def test_a_comment_at_a_call_excuses_that_call(check, project):
    excused = "scale(v, 2000);  // cudalint: ignore[uncovered-elements]"
    project(beside(user(excused), launcher=FIXED))
    assert (verdicts(check(".")), check(".").suppressed) == ([], 1)
    project(beside(user(excused), user("scale(v, 3000);", name="other"), launcher=FIXED))
    assert verdicts(check(".")) == [("error", "uncovered-elements")]


def test_a_comment_that_only_the_callers_need_is_not_unused(check, project):
    excused = "scale(v, 2000);  // cudalint: ignore[uncovered-elements]"
    project({"scale.cu": FIXED, "main.cu": main(excused)})
    for named in (".", "scale.cu", "main.cu"):
        assert verdicts(check(named)) == [], named


def test_a_warning_keeps_the_plainer_names(check, project):
    before = SCALE_H + "struct Job { struct { struct { int rows; } shape; } input; };\n"
    project(beside(user("scale(v, job.input.shape.rows);", before, "float *v, Job job")))
    (finding,) = check(".").findings
    assert "called from here" in [it.message for it in finding.related]
    assert list(finding.witness) == ["n"]
    project(beside(user("scale(v, 3 * rows);", parameters="float *v, int rows")))
    assert list(check(".").findings[0].witness) == ["rows"]


def test_the_command_shows_the_call(cudalint, project):
    project(beside(main("scale(v, 2000);"), launcher=FIXED))
    run = cudalint("use0.cpp", "--format=full")
    assert run.returncode == 1
    assert "use0.cpp:4" in run.stdout
    assert "called from here" in run.stdout
    project(beside(user("scale(v, 2000);"), launcher=FIXED))
    run = cudalint("use0.cpp")
    assert (run.returncode, run.found) == (1, [("scale.cu", 3, "uncovered-elements")])
    assert "No CUDA files" not in run.stderr
    project(beside(GOOD))
    assert cudalint("scale.cu").returncode == 0


def test_the_cache_sees_a_caller_change_come_and_go(cudalint, project, tmp_path):
    def rules():
        return [rule for _, _, rule in cudalint("scale.cu").found]

    project(beside(main("scale(v, COUNT);", f'#include "sizes.h"\n{SCALE_H}')))
    project({"sizes.h": "#define COUNT 1024\n"})
    assert rules() == rules() == []
    project({"sizes.h": "#define COUNT 1000\n"})
    assert rules() == [TRUNCATED]
    project({"sizes.h": "#define COUNT 2048\n"})
    assert rules() == []
    project({"new.cpp": user("scale(v, n);")})
    assert rules() == [TRUNCATED]
    (tmp_path / "new.cpp").unlink()
    assert rules() == []
    (tmp_path / "use0.cpp").unlink()
    assert rules() == [TRUNCATED]


def test_unsaved_callers_count(check, project):
    project(beside(GOOD))
    bad = main("scale(v, 1000);")
    for named in ("scale.cu", "use0.cpp"):
        assert verdicts(check(named, texts={"use0.cpp": bad})) == [("error", TRUNCATED)]
    free = {"new.cpp": user("scale(v, n);")}
    assert verdicts(check("scale.cu", texts=free)) == [("warning", TRUNCATED)]
    assert verdicts(check("scale.cu")) == []


def test_a_baseline_with_free_inputs_serves_free_callers(cudalint, project):
    project({"scale.cu": SCALE})
    assert cudalint("--write-baseline=known.json").returncode == 0
    project(beside(user("scale(v, 3 * n);")))
    assert cudalint("--baseline=known.json").found == []
    project(beside(user("scale(v, 1000);")))
    assert cudalint("--baseline=known.json").found == [("scale.cu", 5, TRUNCATED)]


def test_since_sees_a_changed_call(check, project, git):
    git("init")
    project(beside(GOOD, launcher=FIXED))
    git("add", ".")
    git("commit", "-m", "first")
    project(beside(main("scale(v, 2000);"), launcher=FIXED))
    for named in (".", "scale.cu", "use0.cpp"):
        assert verdicts(check(named, since="HEAD")) == [("error", "uncovered-elements")]
    git("commit", "-am", "second")
    assert verdicts(check("use0.cpp", since="HEAD")) == []


def test_a_launch_that_no_caller_makes_is_told_of(check, project):
    launcher = KERNEL + "void scale(float *v, int n) {\n"
    launcher += "if (n > 4096) kernel<<<n / 256, 256>>>(v, n);\nelse kernel<<<16, 256>>>(v, n); }\n"
    project(beside(GOOD, launcher=launcher))
    result = check(".")
    assert verdicts(result) == []
    told = [(it.location.line, it.reason) for it in result.coverage.unchecked]
    assert told == [(6, "no caller in sight makes this launch")]


def test_a_caller_s_tail_launch_is_an_excuse(check, project):
    before = SCALE_H + "__global__ void tail(float *v) { v[1024 + threadIdx.x] = 2.0f; }\n"
    project({"scale.cu": FIXED, "main.cu": main("scale(v, 1100); tail<<<1, 76>>>(v);", before)})
    assert verdicts(check(".")) == []
    project({"main.cu": main("scale(v, 1100);", before)})
    assert verdicts(check(".")) == [("error", "uncovered-elements")]


def test_a_caller_s_own_faults_stay_its_own(check, project):
    own = "__global__ void idle() {}\n"
    project(
        {"scale.cu": SCALE, "main.cu": main("scale(v, 512); idle<<<1, 2048>>>();", SCALE_H + own)}
    )
    assert verdicts(check("scale.cu")) == []
    assert verdicts(check(".")) == [("error", "block-too-large")]


def test_callers_make_a_launch_understood(check, project):
    launcher = "int blocks_for(int n) { return absent::blocks(n); }\n" + KERNEL
    launcher += "void run(float *v, int n, int blocks) {\n"
    launcher += "kernel<<<blocks ? blocks : blocks_for(n), 256>>>(v, n); }\n"
    heading = "void run(float *v, int n, int blocks);\n"
    project({"run.cu": launcher})
    assert [it.understood for it in check(".").coverage.launches] == [False]
    project({"use.cpp": user("run(v, 1000, 4);", heading)})
    result = check(".")
    assert ([it.decided for it in result.coverage.launches], result.coverage.unchecked) == (
        [True],
        (),
    )


def test_callers_that_cannot_change_the_result_are_not_parsed(check, project):
    project(beside(user("scale(v, n);"), launcher=FILL))
    assert tasks_run(check, ".") == 1
    project(beside(user("scale(v, 1000);"), launcher=FILL))
    assert tasks_run(check, ".") == 2


def test_a_table_of_functions_is_no_caller(check, project):
    table = "struct Backend { void (*run)(float *, int); int width; } cuda = {scale, 1000};\n"
    project(beside(SCALE_H + table, launcher=FILL))
    assert tasks_run(check, ".") == 1


def test_callers_that_leave_a_warning_in_a_header_are_followed_once(check, project):
    header = KERNEL + "template <int N> void scale(float *v, int n) { kernel<<<n / N, N>>>(v, n); }"
    declared = "template <int N> void scale(float *v, int n);\n"
    files = {
        f"scale_{it}.cu": f'#include "scale.cuh"\ntemplate void scale<{it}>(float *, int);\n'
        for it in (64, 128, 256)
    }
    caller = user("scale<64>(v, n); scale<128>(v, n); scale<256>(v, n);", declared)
    project({"scale.cuh": "static " + header, "use.cpp": caller, **files})
    assert verdicts(check(*files)) == [("warning", TRUNCATED)]
    assert tasks_run(check, *files) == len(files) + 1


def test_the_projects_own_caller_comes_before_many_tests(check, project):
    tests = {f"a_test_{at}.cpp": user("scale(v, 1024);", name=f"t{at}") for at in range(10)}
    project({"scale.cu": FIXED, "use.cpp": user("scale(v, 2000);"), **tests})
    assert verdicts(check("scale.cu")) == [("error", "uncovered-elements")]


def test_a_caller_that_takes_too_long_leaves_the_inputs_free(check, project):
    project(beside(GOOD + ENDLESS.replace("__global__", "")) | {"cudalint.toml": "time-limit = 2"})
    result = check("scale.cu")
    assert ([it.rule for it in result.findings], result.failed) == ([TRUNCATED], ())
    ((path, message),) = result.coverage.notices
    assert os.path.basename(path) == "scale.cu"
    assert message.startswith("its callers in other files could not be followed")


def test_the_callers_of_a_virtual_method_are_not_parsed(check, project):
    header = "struct Wave { virtual void scale(float *v, int n); };\n"
    launcher = '#include "scale.h"\n' + FILL.replace("void scale", "void Wave::scale")
    caller = user("wave.scale(v, 1000);", '#include "scale.h"\n', "Wave &wave, float *v")
    project({"scale.h": header, "scale.cu": launcher, "use.cpp": caller})
    assert tasks_run(check, ".") == 1
    project({"scale.h": header.replace("virtual ", "")})
    assert tasks_run(check, ".") == 2


def test_another_program_is_not_reached_through_a_namesake(check, project):
    host_array = "float v[1024]; scale(v, 1024);"
    project(
        {
            "gpu/scale.cu": FILL,
            "gpu/main.cpp": GOOD,
            "cpu/scale.cpp": "void scale(float *v, int n) { v[n - 1] = 2; }\n",
            "cpu/main.cpp": f"{SCALE_H}int main() {{ {host_array} }}\n",
            "images/image.h": "struct Image { void scale(float *v) { scale(v, 1); } };\n",
        }
    )
    assert verdicts(check(".")) == []


def test_a_caller_that_a_worker_has_kept_is_read_again_once_it_differs(project, check, write):
    before = '#if __has_include("tuned.h")\n#include "tuned.h"\n#else\n#include "usual.h"\n#endif\n'
    caller = main("scale(v, COUNT);", before + SCALE_H)
    project({"scale.cu": SCALE, "main.cpp": caller, "usual.h": "#define COUNT 1024\n"})
    source = Source(os.path.abspath("scale.cu"), SCALE)

    def tree(**unsaved):
        texts = tuple((os.path.abspath(f"{name}.h"), text) for name, text in unsaved.items())
        main_cpp = Source(os.path.abspath("main.cpp"), caller, unsaved=texts)
        with parser.parsed_for_a_task(source, 750, Callers((main_cpp,), ()), 900):
            return parser._TREES.read(main_cpp, 900)

    first = tree()
    assert tree() is first
    write("usual.h", "#define COUNT 1000\n")
    second = tree()
    assert second is not first and not first.translation.is_open
    write("tuned.h", "#define COUNT 2048\n")
    third = tree()
    assert third is not second and tree() is third
    assert tree(unrelated="int x;") is third
    fourth = tree(tuned="#define COUNT 4096\n")
    assert fourth is not third and tree() is not fourth
    last = tree()
    with parser.parsed_for_a_task(source, 900, None, 900):
        assert last.translation.is_open  # after an edit, its callers come next
    with parser.parsed_for_a_task(Source(os.path.abspath("other.cu"), SCALE), 900, None, 900):
        assert not last.translation.is_open
