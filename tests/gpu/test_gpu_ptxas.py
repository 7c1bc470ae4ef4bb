import pickle
import shutil
from itertools import chain
from pathlib import Path

import pytest

from cudalint.gpu import nvcc
from cudalint.gpu.catalogue import find_architecture
from cudalint.gpu.mangling import canonical_symbol
from cudalint.gpu.ptxas import PtxasLog
from cudalint.sources.source import Source

REAL_LOG = (Path(__file__).parent / "data/two_architectures.log").read_text()
SM_75, SM_80, SM_86, SM_90 = map(find_architecture, ("sm_75", "sm_80", "sm_86", "sm_90"))
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def entry(name, registers, stack=0, arch="sm_80"):
    return [
        f"ptxas info    : Compiling entry function '{name}' for '{arch}'",
        f"ptxas info    : Function properties for {name}",
        f"    {stack} bytes stack frame, 8 bytes spill stores, 4 bytes spill loads",
        f"ptxas info    : Used {registers} registers, 16 bytes smem, 360 bytes cmem[0]",
    ]


def log_of(*parts):
    return PtxasLog("\n".join(chain(*parts)))


@pytest.mark.parametrize(
    "from_clang",
    [
        "_ZL17__device_stub__stPfl",
        "_ZN2nsL18__device_stub__nstEPf",
        "_ZN2nsL16__device_stub__tIfLi32EEEvPT_PKS1_",
        "_ZN12_GLOBAL__N_119__device_stub__anonENS_1PEPf",
        "_ZN12_GLOBAL__N_117__device_stub__atIfEEvPT_PNS_1PE",
        "_Z18__device_stub__lamIZ1hvEUliE_EvT_",
        "__device_stub__c",
        "c",
    ],
)
def test_clangs_symbols_are_found_in_a_real_log(from_clang):
    log = PtxasLog(REAL_LOG)
    assert log.lookup(from_clang, SM_75) and log.lookup(from_clang, SM_90)


def test_figures_of_a_real_log():
    log = PtxasLog(REAL_LOG)
    assert len(log) == 9
    assert log.lookup("_Z6callerPf", SM_75) == (56, 200, 0, 0, 0)
    assert log.lookup("_ZN2ns1tIfLi32EEEvPT_PKS1_", SM_90) == (12, 0, 128, 0, 0)
    assert log.lookup("_ZN2ns1tIfLi64EEEvPT_PKS1_", SM_90) is None
    assert log.lookup("_Z1ri", SM_75) is None  # a device function


def test_file_identifiers_are_dropped():
    assert canonical_symbol("__nv_static_18__937957e8_4_m_cu_c__Z2stPfl") == "_Z2stPfl"
    from_nvcc = "_Z1kIN29_GLOBAL__N__937957e8_4_m_cu_c1PEEvT_"
    assert canonical_symbol(from_nvcc) == canonical_symbol("_Z1kIN12_GLOBAL__N_11PEEvT_")


def test_a_static_function_as_template_argument():
    from_nvcc = "_Z1kIXadL_ZN27_INTERNAL_937957e8_4_m_cu_c4halfEfEELi32E1PEvPKT1_PS2_"
    from_clang = "_Z1kIXadL_ZL4halffELi32E1PEvPKT1_PS1_"
    log = log_of(entry(from_nvcc, 10))
    assert log.lookup(from_clang, SM_80).registers == 10
    assert log.lookup(from_clang.replace("half", "hold"), SM_80) is None
    assert log.lookup(from_clang.replace("32", "64"), SM_80) is None


def test_only_a_cubin_that_would_run_is_used():
    log = log_of(entry("k", 10, arch="sm_80"), entry("k", 20, arch="sm_89"))
    assert log.lookup("k", SM_86).registers == 10
    assert log.lookup("k", find_architecture("sm_89")).registers == 20
    assert log.lookup("k", SM_75) is None and log.lookup("k", SM_90) is None


def test_interleaved_jobs_are_dropped_and_the_rest_kept():
    log = log_of(*zip(entry("a", 10), entry("b", 20), strict=True), entry("c", 30, 64))
    assert [log.lookup(name, SM_80) for name in "abc"] == [None, None, (30, 64, 16, 8, 4)]


def test_another_jobs_device_function_is_not_taken_for_the_kernel():
    kernel, function = entry("a", 10, 32), entry("f", 0, 999)[1:3]
    assert log_of(kernel[:3], function, kernel[3:]).lookup("a", SM_80).stack_bytes == 32
    assert log_of(kernel[:2], function, kernel[2:]).lookup("a", SM_80) is None


def test_msbuild_numbers_keep_jobs_apart():
    pairs = zip(entry("a", 10), entry("b", 20), strict=True)
    log = log_of(*((f"  1>{a}\r", f" 12>{b}\r") for a, b in pairs))
    assert [log.lookup(name, SM_80).registers for name in "ab"] == [10, 20]


def test_prefixes_colours_and_repeats():
    lines = [f"#7 1.5 [3/9] \x1b[1m{line}\x1b[0m" for line in entry("a", 10)]
    assert log_of(lines, lines).lookup("a", SM_80).registers == 10


def test_two_kernels_of_one_name_have_no_figures():
    assert log_of(entry("a", 10), entry("a", 12), entry("a", 10)).lookup("a", SM_80) is None


def test_the_oldest_format():
    used = "ptxas info    : Used 9 registers, 400+0 bytes lmem, 24+16 bytes smem"
    log = log_of(entry("a", 0, arch="sm_10")[:1], [used])
    assert log.lookup("a", find_architecture("sm_11")) == (9, 400, 40, 0, 0)


def test_the_digest_depends_on_the_figures_alone():
    a, b = entry("a", 10), entry("b", 20)
    assert log_of(a, b).digest == pickle.loads(pickle.dumps(log_of(b, ["noise"], a))).digest
    assert log_of(a, b).digest != log_of(a, entry("b", 21)).digest


@needs_nvcc
def test_nvcc_gets_the_folder_and_the_macros(tmp_path):
    (tmp_path / "rows.h").write_text("#define ROWS 2\n")
    text = """#include "rows.h"
    extern "C" __global__ void k(int *o) { __shared__ int s[ROWS * N]; s[o[0]] = 1; *o = s[o[1]]; }
    """
    source = Source(str(tmp_path / "a.cu"), text, defines=("N=(3,8)", "UNUSED=$(exit 1)"))
    log = nvcc.measure(source, [SM_80, find_architecture("sm_11")])
    assert log.lookup("k", SM_80).static_shared_bytes == 64
    assert [path.name for path in tmp_path.iterdir()] == ["rows.h"]


@needs_nvcc
@pytest.mark.parametrize(
    ("folder", "arch", "message"),
    [
        ("include", "sm_80", r"nvcc failed: line 1: .*absent\.h"),
        ("include", "sm_11", "cannot compile for sm_11"),
        ("a$b", "sm_80", "is not passed to nvcc"),
    ],
)
def test_nvcc_errors(tmp_path, folder, arch, message):
    source = Source(str(tmp_path / "a.cu"), '#include "absent.h"\n', (str(tmp_path / folder),))
    with pytest.raises(nvcc.NvccError, match=message):
        nvcc.measure(source, [find_architecture(arch)])


def test_without_nvcc(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(nvcc.NvccError, match="not on PATH"):
        nvcc.find_nvcc()
