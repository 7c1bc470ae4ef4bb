"""The estimated frames against those of ptxas.

`frames.csv` holds what `nvcc -cubin -Xptxas -v` reports for `frames.cu` on three architectures.
"""

import csv
from pathlib import Path

import pytest

import cudalint

DATA = Path(__file__).parent / "data"
ROWS = list(csv.DictReader((DATA / "frames.csv").read_text().splitlines()))
COLUMNS = ["stack_sm75", "stack_sm90", "stack_sm120"]
# Source cannot show spills, nor what a library function such as `sin` needs.
LEAST_EXACT = 30


@pytest.fixture(scope="module")
def low_bytes(workers):
    result = cudalint.report(DATA / "frames.cu", isolated=True, workers=workers)
    assert not result.failed
    return {kernel.name: kernel.stack_low_bytes for kernel in result.kernels}


def test_every_kernel_has_a_figure(low_bytes):
    assert set(low_bytes) == {row["kernel"] for row in ROWS}
    assert None not in low_bytes.values()


@pytest.mark.parametrize("column", COLUMNS)
def test_the_low_end_is_never_above_ptxas(column, low_bytes):
    assert [row["kernel"] for row in ROWS if low_bytes[row["kernel"]] > int(row[column])] == []


@pytest.mark.parametrize("column", COLUMNS)
def test_the_low_end_mostly_equals_ptxas(column, low_bytes):
    different = [row["kernel"] for row in ROWS if low_bytes[row["kernel"]] != int(row[column])]
    assert len(ROWS) - len(different) >= LEAST_EXACT, different


@pytest.mark.parametrize(("count", "expected"), [(8, 0), (200, 0), (300, 1200)])
def test_an_array_that_may_stay_in_registers_is_not_counted(count, expected, write, workers):
    """The expected figures are those of nvcc 13 for sm_80."""
    path = write(
        "sums.cu",
        f"""
        __global__ void sums(const float *in, float *out, int rows) {{
          float sum[{count}] = {{0}};
          for (int row = 0; row < rows; ++row) {{
        #pragma unroll
            for (int k = 0; k < {count}; ++k) sum[k] += in[row * {count} + k];
          }}
          if (threadIdx.x < {count}) out[threadIdx.x] = sum[threadIdx.x];
        }}
        """,
    )
    [kernel] = cudalint.report(path, isolated=True, workers=workers).kernels
    assert kernel.stack_low_bytes == expected
