"""A file is read as each target's compiler would read it, wherever `__CUDA_ARCH__` decides."""

import pytest

GPUS = ["t4", "a100-40gb", "rtx-4090", "h100-sxm"]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("__CUDA_ARCH__ < 800", ["t4"]),
        ("defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 890)", ["rtx-4090"]),
        ("__CUDA_ARCH__ <= 800 // the older ones", ["t4", "a100-40gb"]),
        ("__CUDA_ARCH__ / 100 == 8", ["a100-40gb", "rtx-4090"]),
        ("__CUDA_ARCH__ < 700 + 150", ["t4", "a100-40gb"]),
        ("900 > __CUDA_ARCH__", ["t4", "a100-40gb", "rtx-4090"]),
    ],
)
def test_a_bound_that_depends_on_the_architecture(test, expected, cudalint, write):
    write(
        "bounds.cu",
        f"#if {test}\n#define MOST 128\n#else\n#define MOST 256\n#endif\n"
        "__global__ void __launch_bounds__(MOST) fill(float *v) { v[threadIdx.x] = 0; }\n"
        "void run(float *v) { fill<<<1, 256>>>(v); }\n",
    )
    [finding] = cudalint("--gpu", ",".join(GPUS), "--format", "json").json["findings"]
    assert (finding["rule"], finding["gpus"]) == ("launch-bounds-exceeded", expected)
