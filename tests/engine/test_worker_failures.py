"""Files that crash or stall the parser, and runs that are cut short."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from programs import CLEAN, ENDLESS, FAULTY, RULE

import cudalint as package
from cudalint.engine.texts import MAX_FILE_BYTES
from cudalint.engine.workers.process import can_fork

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
posix = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and devices")
GOOD = os.path.join("good", "a.cu")


def kernel_with(statement):
    return f"__global__ void odd(int x, int *out) {{ {statement} }}\n"


STRAINS = {
    "huge sum": kernel_with("*out = x" + " + x" * 50_000 + ";"),
    "deep sum": kernel_with("*out = x" + " + x" * 5_000 + ";"),
    "negations": kernel_with("*out = " + "!" * 50_000 + "x;"),
    "else if": kernel_with("".join(f"if (x == {n}) *out = 1; else " for n in range(10_000)) + ";"),
    "parentheses": kernel_with("*out = " + "(" * 10_000 + "x" + ")" * 10_000 + ";"),
    "macro doubling": ENDLESS,
    "exponential template": """
        template <int N, class T> struct Tree {
            Tree<N - 1, Tree<0, T>> left;
            Tree<N - 1, T *> right;
        };
        template <class T> struct Tree<0, T> {};
        Tree<40, int> tree;
    """,
    "endless template": "template <int N> struct Up { Up<N + 1> next; };\nUp<0> up;\n",
    "endless constexpr": "constexpr int spin() { while (true); return 1; }\nint a[spin()];\n",
    "self-include": '#pragma message "again"\n#include "odd.cu"\n',
    "crash pragma": "#pragma clang __debug crash\n",
    "overflow pragma": "#pragma clang __debug overflow_stack\n",
    "nul": "int a;\0int b;\n",
}


def write_a_good_file(write, **limits):
    """The limits bind `odd.cu` alone, so that a slow machine cannot fail the good file."""
    lines = (f"{name.replace('_', '-')} = {value!r}\n" for name, value in limits.items())
    write("cudalint.toml", "".join(lines))
    write("good/cudalint.toml", "time-limit = 200")
    write(GOOD, FAULTY)


def lint_beside_a_good_file(cudalint, write, **limits):
    """`odd.cu` is the larger, so the one worker meets it first and must then be replaced."""
    write_a_good_file(write, **limits)
    run = cudalint(GOOD, "odd.cu", "--format=json", "--jobs=1")
    assert (GOOD, RULE) in [(it["path"], it["rule"]) for it in run.json["findings"]]
    reasons = {it["path"]: it["reason"] for it in run.json["failed"]}
    assert run.returncode == (2 if reasons else 1)
    assert reasons.keys() <= {"odd.cu"}
    return run, reasons.get("odd.cu")


@pytest.mark.parametrize("name", STRAINS)
def test_a_straining_file_is_analysed_or_refused(cudalint, write, name):
    write("odd.cu", STRAINS[name] + FAULTY)
    run, reason = lint_beside_a_good_file(cudalint, write, time_limit=3)
    if reason:
        assert "internal error" not in reason
        assert "odd.cu:1:1: error: not analysed" in run.stderr
    else:
        assert ("odd.cu", RULE) in [(it["path"], it["rule"]) for it in run.json["findings"]]


# These load the command itself, which has no time limit. Each would take it many minutes if the
# work grew with the square of the input.
BULK = {
    "includes in one comment": {"odd.cu": FAULTY + "// " + "#include <a> " * 400_000},
    "suppressions on one line": {"odd.cu": FAULTY + "/* cudalint: ignore[sync] */" * 50_000},
    "suppressions in a row": {"odd.cu": FAULTY + "// cudalint: ignore[sync]\n" * 50_000},
    "wildcards": {".gitignore": "*a" * 20 + "*b\n", "a" * 80 + ".cu": FAULTY},
}


@pytest.mark.parametrize("name", BULK)
def test_bulky_input_does_not_stall_the_command(cudalint, write, name):
    for path, text in BULK[name].items():
        write(path, text)
    assert [rule for _, _, rule in cudalint("--time-limit=200").found].count(RULE) == 1


def test_the_time_limit(cudalint, write):
    write("odd.cu", ENDLESS)
    _, reason = lint_beside_a_good_file(cudalint, write, time_limit=2.5, memory_limit="8GiB")
    assert "over 2.5 s of CPU time" in reason


@linux
def test_the_memory_limit(cudalint, write):
    write("odd.cu", ENDLESS)
    _, reason = lint_beside_a_good_file(cudalint, write, memory_limit="200MiB", time_limit=200)
    assert "memory" in reason


def test_the_size_limit(cudalint, write):
    write("odd.cu", " " * (MAX_FILE_BYTES + 1))
    assert "16 MiB" in lint_beside_a_good_file(cudalint, write)[1]


@posix
@pytest.mark.parametrize("target", ["pipe", "/dev/zero"])
@pytest.mark.parametrize("spelling", ['#include "{}"\n', '#define NAME "{}"\n#include NAME\n'])
def test_including_a_device_or_a_fifo(cudalint, write, tmp_path, target, spelling):
    os.mkfifo(tmp_path / "pipe")
    write("odd.cu", spelling.format(target) + CLEAN)
    assert lint_beside_a_good_file(cudalint, write, time_limit=1, memory_limit="500MiB")[1]


@posix
def test_naming_a_fifo(cudalint, write, tmp_path):
    os.mkfifo(tmp_path / "odd.cu")
    assert "not a regular file" in lint_beside_a_good_file(cudalint, write)[1]


def test_a_failure_is_never_clean(cudalint, write):
    write("odd.cu", bytes(range(256)))
    run = cudalint("--fail-on=never")
    assert run.returncode == 2
    assert "No findings" not in run.stderr


def children_of(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in listings for child in read_or_nothing(listing).split()]


def read_or_nothing(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def is_running(pid):
    return read_or_nothing(f"/proc/{pid}/stat").rpartition(") ")[2][:1] not in ("", "Z")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@pytest.fixture
def stalled(command, write, tmp_path):
    """A run of ours whose one worker is busy with `odd.cu`; and that worker's id."""
    write("odd.cu", ENDLESS)
    write("good.cu", FAULTY)
    process = subprocess.Popen(
        [*command, "--jobs=1", "--no-cache", "--memory-limit=8GiB"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            (worker,) = wait_for(lambda: children_of(process.pid))
            wait_for(lambda: "libclang" in read_or_nothing(f"/proc/{worker}/maps"))
            yield process, worker
        finally:
            process.kill()


@linux
def test_waiting_for_the_processor_fails_no_file(command, write, tmp_path):
    write("a.cu", FAULTY)
    arguments = [*command, "--no-cache", "--time-limit=4"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        (worker,) = wait_for(lambda: children_of(process.pid))
        os.kill(worker, signal.SIGSTOP)
        time.sleep(5)
        os.kill(worker, signal.SIGCONT)
        assert RULE in process.communicate(timeout=60)[0]
    assert process.returncode == 1


@linux
def test_a_killed_worker_is_replaced(stalled):
    process, worker = stalled
    os.kill(worker, signal.SIGKILL)
    stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout.partition(":")[0]) == (2, "good.cu")
    assert "odd.cu:1:1: error: not analysed: the worker died" in stderr


@linux
def test_ctrl_c_ends_quietly(stalled):
    process, worker = stalled
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "")
    assert (process.returncode, is_running(worker)) == (130, False)


@linux
def test_a_worker_does_not_outlive_a_killed_parent(stalled):
    process, worker = stalled
    process.kill()
    assert wait_for(lambda: not is_running(worker))


@posix
def test_a_closed_pipe_ends_quietly(command, write, tmp_path):
    write("a.cu", FAULTY)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@linux
def test_a_full_disk_is_a_clear_error(command, write, tmp_path):
    write("a.cu", FAULTY)
    with open("/dev/full", "wb") as full:
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@linux
def test_a_large_process_is_not_forked():
    ask = "from cudalint.engine.workers.process import can_fork; print(can_fork())"
    script = f"{ask}; held = b'x' * (160 << 20); {ask}"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"False"]


@pytest.fixture
def another_thread():
    """With a second thread alive, workers are spawned, as they are on macOS and Windows."""
    finished = threading.Event()
    thread = threading.Thread(target=finished.wait)
    thread.start()
    assert not can_fork()
    yield
    finished.set()
    thread.join()


def test_spawned_workers(another_thread, write, tmp_path, monkeypatch):
    write("odd.cu", ENDLESS)
    write_a_good_file(write, time_limit=2)
    write("pickle.py", "open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    result = package.check(".", jobs=1, no_cache=True)
    assert [finding.rule for finding in result.findings] == [RULE]
    assert [Path(failure.path).name for failure in result.failed] == ["odd.cu"]
    assert not (tmp_path / "ran").exists()


@linux
def test_a_worker_that_died_while_idle_fails_no_file(write):
    path = write("a.cu", FAULTY)
    others = set(children_of(os.getpid()))
    with package.Workers() as workers:
        first = package.check(path, workers=workers, no_cache=True)
        (worker,) = set(children_of(os.getpid())) - others
        os.kill(worker, signal.SIGKILL)
        second = package.check(path, workers=workers, no_cache=True)
    assert (second.findings, second.failed) == (first.findings, ())
    assert set(children_of(os.getpid())) <= others
