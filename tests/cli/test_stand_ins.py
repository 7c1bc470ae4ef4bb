"""A size that the host works out irregularly is checked for every value, and blamed for none."""

import pytest

PROGRAM = """\
__global__ void work(float *v, int n) {{
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  {body}
}}
void run(float *v, int n, int m) {{
  while (n > 1) {{
    work<<<{grid}, 256>>>(v, {count});
    n = n % 2 ? 3 * n + 1 : n / 2;
  }}
}}
"""
GUARDED = "if (i < n) v[i] = 0;"


@pytest.fixture
def lint(cudalint, write):
    def lint(body=GUARDED, grid="(n + 255) / 256", count="n"):
        write("a.cu", PROGRAM.format(body=body, grid=grid, count=count))
        result = cudalint("--format=json").json
        assert result["summary"]["launches_understood"] == 1
        return [it["rule"] for it in result["findings"]], result["unchecked"]

    return lint


def test_a_launch_that_is_right_for_every_value_is_fully_checked(lint):
    assert lint() == ([], [])


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ({"grid": "n / 256"}, "coverage"),
        ({"count": "m"}, "coverage"),
        ({"body": "v[i] = 0;"}, "bounds"),
        ({"body": "if (n == 7) tile[threadIdx.x + 1] = 0;"}, "bounds"),
    ],
)
def test_a_fault_that_takes_certain_values_is_listed_as_not_checked(lint, change, question):
    rules, unchecked = lint(**change)
    assert rules == []
    reasons = [it["reason"] for it in unchecked if question in it["questions"]]
    assert reasons and all("`n`, which changes in a loop" in it for it in reasons)


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (
            "tile[threadIdx.x + 1] = 0; __syncthreads(); if (i < n) v[i] = tile[1];",
            "array-out-of-bounds",
        ),
        ("if (i < n) tile[threadIdx.x] = v[i]; if (i < n) v[i] = tile[0];", "missing-barrier"),
    ],
)
def test_a_fault_that_no_value_changes_is_found(lint, body, rule):
    assert lint(body)[0] == [rule]
