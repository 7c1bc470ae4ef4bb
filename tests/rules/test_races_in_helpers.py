"""A race through a helper in another file says where each access is, and where it is called."""

HELPER = """\
__device__ inline void put(float *slot, float value) { *slot = value; }
"""
KERNEL = """\
#include "slots.cuh"
__global__ void mirror(float *v) {
  __shared__ float tile[64];
  put(tile + threadIdx.x, v[threadIdx.x]);
  v[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(float *v) { mirror<<<1, 64>>>(v); }
"""


def test_each_line_comes_with_its_file_wherever_comments_move_it(cudalint, write):
    write("a.cu", KERNEL)
    for line, comments in ((1, ""), (3, "// Slots.\n\n")):
        write("slots.cuh", comments + HELPER)
        (finding,) = cudalint("a.cu", "--format=json").json["findings"]
        assert "reads `tile[" in finding["message"] and "at a.cu:5 while" in finding["message"]
        assert f"writes it at slots.cuh:{line}" in finding["message"]
        places = [(it["path"], it["line"], it["message"]) for it in finding["related"]]
        assert ("a.cu", 4, "through this call") in places
