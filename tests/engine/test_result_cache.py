"""The cache is used when nothing has changed, and never changes a result."""

import os
import time

import pytest
from programs import BIG_FRAME, CLEAN, FAULTY, IN_PYTHON, KERNEL, SINGLE_PASS, launching

import cudalint as package
from cudalint.engine.cache.recent import Recent

SIZED = launching("SIZE", f'#include "size.h"\n{KERNEL}')
SMALL, LARGE = "#define SIZE  256\n", "#define SIZE 2048\n"


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setenv("CUDALINT_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def check(cache, tmp_path):
    """Return how many findings there are, and how many files went to a worker."""

    def run(**options):
        time.sleep(0.05)  # a header saved just as the run starts is not trusted
        analysed = []
        result = package.check(tmp_path, progress=lambda *_: analysed.append(1), **options)
        assert not result.failed
        return len(result.findings), len(analysed)

    return run


def test_only_a_changed_file_is_analysed_again(check, write, tmp_path):
    write("a.cu", FAULTY)
    write("b.cu", CLEAN)
    assert check() == (1, 2)
    assert check() == (1, 0)
    write("b.cu", FAULTY)
    assert check() == (2, 1)
    assert check(no_cache=True) == (2, 2)
    assert sorted(os.listdir(tmp_path)) == ["a.cu", "b.cu"]


def test_a_python_file_is_lifted_once_for_each_text(check, write, cache):
    write("job.py", IN_PYTHON)
    assert check() == (1, 1)
    (entry,) = cache.glob("*.lifted")
    first = entry.stat().st_ino
    assert (check(), entry.stat().st_ino) == ((1, 0), first)
    entry.write_bytes(entry.read_bytes().replace(b"2048", b"1024"))
    assert check() == (1, 0)
    write("job.py", IN_PYTHON.replace("2048", "256"))
    assert check() == (0, 1)


def test_a_header_that_keeps_its_size_and_time_still_counts(check, write):
    write("a.cu", SIZED)
    header = write("size.h", SMALL)
    assert [check(), check()] == [(0, 1), (0, 0)]
    before = header.stat()
    header.write_text(LARGE)
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check() == (1, 1)


def test_a_missing_header_that_appears(check, write):
    write("a.cu", SIZED)
    assert [check(), check()] == [(0, 1), (0, 0)]
    write("size.h", LARGE)
    assert check() == (1, 1)


def test_a_new_header_that_comes_before_the_old_one(check, write, tmp_path):
    write("a.cu", SIZED)
    write("second/size.h", SMALL)
    folders = [tmp_path / "first", tmp_path / "second"]
    assert [check(include=folders), check(include=folders)] == [(0, 1), (0, 0)]
    write("first/size.h", LARGE)
    assert check(include=folders) == (1, 1)


@pytest.mark.parametrize(
    "options",
    [{"gpu": ["t4"]}, {"define": ["X"]}, {"strict": True}, {"available_memory": "1GiB"}],
)
def test_settings_are_part_of_the_key(check, write, options):
    write("a.cu", CLEAN)
    check()
    assert check(**options)[1] == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'{"Severity":[3]}', b'{"Severity":[1]}'),
        lambda data: bytes(range(256)),
    ],
)
def test_a_damaged_entry_is_a_miss(check, write, cache, damage):
    write("a.cu", FAULTY)
    check()
    (entry,) = cache.glob("*.outcome")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [check(), check()] == [(1, 1), (1, 0)]


def test_another_files_entry_is_a_miss(check, write, cache):
    write("a.cu", FAULTY)
    write("b.cu", CLEAN)
    check()
    one, other = cache.glob("*.outcome")
    swapped = other.read_bytes(), one.read_bytes()
    one.write_bytes(swapped[0])
    other.write_bytes(swapped[1])
    assert check() == (1, 2)


def test_a_cache_that_cannot_be_written_is_no_error(check, write, monkeypatch):
    monkeypatch.setenv("CUDALINT_CACHE_DIR", str(write("a.cu", FAULTY) / "cache"))
    assert [check(), check()] == [(1, 1), (1, 1)]


def test_old_entries_are_deleted_and_nothing_else(check, write, cache):
    write("a.cu", CLEAN)
    old, foreign = cache / "old.outcome", cache / "notes.txt"
    for path in (old, foreign):
        path.touch()
        os.utime(path, (0, 0))
    check()
    assert (old.exists(), foreign.exists()) == (False, True)


@pytest.mark.parametrize(("command_name", "entries"), [("check", 4), ("report", 8)])
def test_output_is_the_same_for_any_jobs_and_cache(cudalint, write, cache, command_name, entries):
    write("k.cuh", SINGLE_PASS)
    write("job.py", IN_PYTHON)
    for name, text in zip("abc", (BIG_FRAME, FAULTY, CLEAN), strict=True):
        write(f"{name}.cu", text + '#include "k.cuh"\n'.replace("#", "#define run again\n#"))
    variants = (["-j1", "--no-cache"], ["-j3"], ["-j1"])
    runs = [cudalint(command_name, "--format=json", "--strict", *variant) for variant in variants]
    assert runs[0] == runs[1] == runs[2]
    assert "k.cuh" in runs[0].stdout
    assert len(list(cache.glob("*.outcome"))) == entries


def test_a_report_and_a_check_share_their_findings(check, write, tmp_path):
    def report():
        tasks = []
        result = package.report(tmp_path, progress=lambda *_: tasks.append(1))
        return len(result.findings), len(tasks)

    write("a.cu", FAULTY)
    assert [check(), report(), report()] == [(1, 1), (1, 1), (1, 0)]
    write("a.cu", launching(4096))
    assert [report(), check()] == [(1, 2), (1, 0)]


def test_what_an_editor_types_is_kept_in_memory_alone(check, write, cache):
    path = str(write("a.cu", CLEAN))
    check()
    stored = sorted(cache.glob("*.outcome"))
    with package.Workers() as workers:
        workers.recent = Recent()
        texts = (CLEAN, FAULTY, f"// A note\n{FAULTY}", CLEAN)
        runs = [check(workers=workers, texts={path: text}) for text in texts]
    assert runs == [(0, 0), (1, 1), (1, 0), (0, 0)]
    assert sorted(cache.glob("*.outcome")) == stored


def test_a_kernel_defined_later_in_another_file(check, write):
    kernel, host = SINGLE_PASS.split("void run")
    write("a.cu", f"__global__ void twice(float *data);\nvoid run{host}")
    options = {"select": ["uncovered-elements"]}
    assert [check(**options), check(**options)] == [(0, 1), (0, 0)]
    write("b.cu", kernel.replace("i += blockDim.x * gridDim.x;", ""))
    assert check(**options) == (1, 2)
