"""Where the search for races stops short, the launch is listed as not checked."""

import pytest

LARGE_COUNT = """
__global__ void k(const int *in, int *out) {
  __shared__ int keys[1025];
  for (int k = threadIdx.x; k < in[0] && k < 1025; k += 64) keys[k] = in[k];
  if (threadIdx.x == 32) keys[1024] = in[1];
  __syncthreads();
  out[threadIdx.x] = keys[1024];
}
"""
FOUR_RACES = """
#define FLIP(tile) __shared__ int tile[64]; tile[t] = x; x = tile[63 - t]; __syncthreads();
__global__ void k(const int *in, int *out) {
  int t = threadIdx.x, x = in[t];
  FLIP(a)
  FLIP(b)
  FLIP(c)
  FLIP(d)
  out[t] = x;
}
"""


@pytest.mark.parametrize(
    ("kernel", "races", "reason"),
    [(LARGE_COUNT, 0, "how far `keys` is filled"), (FOUR_RACES, 3, "ends after 3")],
    ids=["a large count", "four races"],
)
def test_a_cap_is_told_of(cudalint, write, kernel, races, reason):
    write("a.cu", kernel + "void run(int *in, int *out) { k<<<1, 64>>>(in, out); }\n")
    document = cudalint("--format=json", "--select=missing-barrier").json
    assert len(document["findings"]) == races
    assert any(reason in it["reason"] for it in document["unchecked"])
    assert document["summary"]["launches_checked"] == 0
