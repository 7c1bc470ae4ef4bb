"""The stubs of the C++ library, against a compiler's own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from stub_claims import translate

from cudalint.frontend import stub_selection

USES = Path(__file__).with_name("standard_uses.cpp")


def errors_in(text):
    errors = translate(text).errors
    return [error.message for error in errors if "file not found" not in error.message]


def test_a_compiler_accepts_the_uses():
    if not (compiler := shutil.which("g++")):
        pytest.skip("it takes GCC, whose library nvcc uses")
    subprocess.run([compiler, "-std=c++17", "-w", "-fsyntax-only", USES], check=True)


def test_the_stubs_accept_the_uses():
    assert errors_in(USES.read_text(encoding="utf-8")) == []


def test_a_complex_number_of_libcudacxx_is_aligned_to_its_size():
    code = """
        static_assert(alignof(cuda::std::complex<float>) == 8);
        __global__ void k(cuda::std::complex<float> *z) { *z = *z * cuda::std::abs(z[1]) + z[2]; }
    """
    assert errors_in(code) == []


@pytest.mark.parametrize("stub", ["std_traits.h", "std_lifetime_traits.h", "std_operators.h"])
def test_every_name_calls_for_its_stub(stub):
    path = os.path.join(stub_selection.STUB_FOLDER, stub)
    parsed = translate("", [stub])
    [own] = [it for it in parsed.declarations if parsed.name_span(it).file.path == path]
    names = {it.name().encode() for it in own.children() if not it.name().startswith("_")}
    assert len(names) >= 10
    mentions = {it: stub_selection.mentioned_in({it, b"std::" + it}) for it in names}
    assert [name for name, stubs in mentions.items() if path not in stubs] == []


def test_a_projects_own_complex_number_meets_none_of_the_librarys():
    code = """
        #include <vector>
        using namespace std;
        struct complex { float re, im; };
        std::vector<complex> samples;
    """
    assert errors_in(code) == []
