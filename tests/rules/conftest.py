"""One pool of workers for all tests of the rules, and the compiler where there is one."""

import shutil

import pytest

from cudalint import Workers


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


@pytest.fixture(scope="session")
def nvcc():
    return shutil.which("nvcc") or pytest.skip("needs nvcc")
