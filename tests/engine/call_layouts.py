"""Small projects in which a launcher is called from another file.

`scale` drops the tail unless `n` is a multiple of 256. In FILL it is right for any `n`.
"""

KERNEL = """__global__ void kernel(float *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 2.0f;
}
"""
SCALE_H = "void scale(float *v, int n);\n"
SCALE = KERNEL + "void scale(float *v, int n) { kernel<<<n / 256, 256>>>(v, n); }\n"
FILL = SCALE.replace("n / 256", "(n + 255) / 256")
FIXED = SCALE.replace("n / 256", "4")
STEP_H = "void step(float *v, int n);\n"
STEP = f"{SCALE_H}void step(float *v, int n) {{ scale(v, n); }}\n"
SHAPED_H = "void scale(dim3 grid, dim3 block, float *v, int n);\n"
SHAPED = KERNEL + SHAPED_H.replace(";", " { kernel<<<grid, block>>>(v, n); }")
TEMPLATE_H = "template <class T> void scale(T *v, int n);\n"
TEMPLATE = (
    "template <class T> "
    + KERNEL.replace("float", "T")
    + "template <class T> void scale(T *v, int n) { kernel<<<n / 256, 256>>>(v, n); }\n"
    + "#define INSTANTIATE(T) template void scale<T>(T *, int);\n"
    + "INSTANTIATE(float)\nINSTANTIATE(double)\n"
)
CLASS_H = "struct Wave { float *v; int n; Wave(int count); void scale(); };\n"
CLASS = (
    f'#include "scale.h"\n{KERNEL}'
    "Wave::Wave(int count) : n(count) { cudaMalloc(&v, count * sizeof(float)); }\n"
    "void Wave::scale() { kernel<<<n / 256, 256>>>(v, n); }\n"
)
SHAPE_H = (
    "struct Shape { int n = 1000; static Shape &get() { static Shape it; return it; } };\n"
    "void scale(float *v);\n"
)
BY_SHAPE = (
    SCALE.replace("{", "{{").replace("}", "}}").replace(", int n) {{ k", ") {{ int n = {}.n; k")
)


def main(call, before=SCALE_H, count=4096):
    allocation = f"float *v; cudaMalloc(&v, {count} * sizeof(float));"
    return f"{before}int main(int argc, char **argv) {{\n{allocation}\n{call}\n}}\n"


def user(body, before=SCALE_H, parameters="float *v, int n", name="use"):
    return f"{before}void {name}({parameters}) {{\n{body}\n}}\n"


def beside(*callers, launcher=SCALE):
    return {"scale.cu": launcher} | {f"use{at}.cpp": text for at, text in enumerate(callers)}


GOOD = main("scale(v, 1024);")
INCLUDE = '#include "scale.h"\n'

TORCH = "#include <torch/extension.h>\n"
TENSOR = (
    f"{TORCH}{KERNEL}void scale(torch::Tensor x) {{\n"
    "TORCH_CHECK(x.is_contiguous()); c10::cuda::CUDAGuard guard(x.device()); int n = x.numel();\n"
    "kernel<<<n / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>(), n); }\n"
)
MAKE = "float *make(int n) { float *v; cudaMalloc(&v, n * sizeof(float)); return v; }\n"

# By itself, each launcher has a warning.
DECIDED = {
    "a constant": beside(GOOD),
    "a caller in CUDA": {"scale.cu": SCALE, "main.cu": GOOD},
    "a caller in C": {"scale.cu": SCALE.replace("void scale", 'extern "C" void scale')}
    | {"use.c": user("scale(v, 1024);")},
    "three folders": {
        "include/scale.h": SCALE_H,
        "src/scale.cu": INCLUDE + SCALE,
        "app/main.cpp": main("scale(v, 1024);", INCLUDE),
    },
    "a product": beside(user("scale(v, n * 256);")),
    "a rounding": beside(user("int padded = (n + 255) / 256 * 256; scale(v, padded);")),
    "a check": beside(user("if (n % 256 != 0) return; scale(v, n);")),
    "an assertion": beside(user("assert(n % 256 == 0); scale(v, n);")),
    "a check of a tensor": beside(
        user(
            "TORCH_CHECK(x.numel() % 256 == 0); scale(x);",
            TORCH + "void scale(torch::Tensor);\n",
            "torch::Tensor x",
        )
        + 'PYBIND11_MODULE(ops, m) { m.def("use", &use); }\n',
        launcher=TENSOR,
    ),
    "a helper in a third file": beside(
        user("scale(v, padded(n));", SCALE_H + "int padded(int);\n"),
        "int padded(int n) { return (n + 255) / 256 * 256; }\n",
    ),
    "a test in a third file": beside(
        user("if (fits(n)) scale(v, n);", SCALE_H + "bool fits(int);\n"),
        "bool fits(int n) { return n % 256 == 0; }\n",
    ),
    "a rounding in a third file": beside(
        user("pad(n); scale(v, n);", SCALE_H + "void pad(int &);\n"),
        "void pad(int &n) { n = (n + 255) / 256 * 256; }\n",
    ),
    "a power of two": beside(user("if (n < 256 || (n & (n - 1))) return; scale(v, n);")),
    "two callers": beside(GOOD, user("scale(v, 512);")),
    "variables of its name": beside(
        GOOD,
        "struct View { float scale; void reset() { scale = 1; } };\n"
        "float zoom(View *view, float scale) { return scale ? view->scale : fabsf(scale); }\n"
        "void show() { int *scale = nullptr; free(scale); }\n",
    ),
    "a file between": beside(STEP, main("step(v, 1024);", STEP_H)),
    "a static helper": beside(
        main("step(v, 1024);", STEP.replace("void step", "static void step"))
    ),
    "an inline wrapper": beside(main("step(v, 1024);", INCLUDE))
    | {"scale.h": STEP.replace("void step", "inline void step")},
    "a lambda": beside(main("auto run = [&] { scale(v, 1024); }; run();")),
    "a timer": beside(
        main(
            "timed(scale, v);",
            SCALE_H + "template <class F> void timed(F f, float *v) { f(v, 512); }\n",
        )
    ),
    "a branch that is not taken": beside(
        main("scale(v, 512); bool is_slow = false; if (is_slow) scale(v, argc);")
    ),
    "a comment and a string": beside(GOOD, '// scale(v, 7)\nconst char *name = "scale(v, 7)";\n'),
    "a namespace": beside(
        main(
            "gpu::scale(v, 1024); cpu::scale(v, 7);",
            f"namespace gpu {{ {SCALE_H} }} namespace cpu {{ {SCALE_H} }}\n",
        ),
        launcher=f"namespace gpu {{ {SCALE} }}\n",
    ),
    "a template": beside(main("scale(v, 1024);", TEMPLATE_H), launcher=TEMPLATE),
    "a class": beside(main("Wave wave(1024); wave.scale();", INCLUDE), launcher=CLASS)
    | {"scale.h": CLASS_H},
    "a record": beside(
        main("scale(v, Shape{4, 256});", INCLUDE),
        launcher=INCLUDE + SCALE.replace("int n) { k", "Shape s) { int n = s.rows * s.cols; k"),
    )
    | {"scale.h": "struct Shape { int rows, cols; };\nvoid scale(float *v, Shape s);\n"},
    "a global": beside(
        main("n = 1024; scale(v);", "extern int n;\nvoid scale(float *v);\n"),
        launcher="int n = 7;\n" + SCALE.replace("scale(float *v, int n)", "scale(float *v)"),
    ),
    "a global record": beside(
        main("shape.n = 1024; scale(v);", f"{SHAPE_H}extern Shape shape;\n"),
        launcher=f"{SHAPE_H}Shape shape;\n{BY_SHAPE.format('shape')}",
    ),
    "a singleton": beside(
        main("Shape::get().n = 1024; scale(v);", INCLUDE),
        launcher=INCLUDE + BY_SHAPE.format("Shape::get()"),
    )
    | {"scale.h": SHAPE_H},
    "the caller of a port": {
        "hip/scale.cu": f"#include <hip/hip_runtime.h>\n{SCALE}",
        "cuda/main.cpp": GOOD,
        "cuda/scale.cu": FILL,
    },
    "another program's call": {
        "a/scale.cu": SCALE,
        "a/main.cpp": GOOD,
        "b/scale.cu": FILL,
        "b/main.cpp": main("scale(v, 1000);"),
    },
    "a launcher in a header": {"scale.h": SCALE.replace("void scale", "inline void scale")}
    | {"main.cu": main("scale(v, 1024);", INCLUDE), "idle.cu": INCLUDE},
}

# Each keeps its warning, though one caller passes a good size.
OPEN = {
    "a free value": [user("scale(v, n);")],
    "a size from the command line": [main("scale(v, atoi(argv[1]));")],
    "a value that did not parse": [user("scale(v, absent::count(v));")],
    "a value from the GPU": [user("cudaMemcpy(&n, v, 4, cudaMemcpyDeviceToHost); scale(v, n);")],
    "a file that does not parse": [SCALE_H + "void use(float *v) { {{{ scale(v, 512"],
    "a call that is switched off": [user("#ifdef HAVE_GPU\nscale(v, n);\n#endif")],
    "a binding": [
        user(
            'bind("scale", &scale);', SCALE_H + "void bind(const char *, void (*)(float *, int));\n"
        )
    ],
    "a table": [SCALE_H + "void (*table[])(float *, int) = {scale};\n"],
    "an address beside a field of its name": [
        SCALE_H + "auto pick(View view) { view.scale = 1; return &scale; }\n"
    ],
    "an unknown macro": [SCALE_H + "REGISTER(scale);\n"],
    "a macro": [user("RUN(n);", SCALE_H + "#define RUN(n) scale(v, n)\n")],
    "a template that nothing instantiates": [
        user("scale(v, n);", SCALE_H + "template <class T> ", "T *v, int n")
    ],
    "a lambda that is kept": [user("static auto later = [](float *v, int n) { scale(v, n); };")],
    "a declaration that does not match": [
        user("scale(v, n);", "void scale(real *, int);\n", "real *v, int n")
    ],
    "a wrapper with a second caller": [
        STEP,
        user("step(v, 512);", STEP_H),
        user("step(v, n);", STEP_H, name="other"),
    ],
    "a global that another file may set": [
        main("set_up(); scale(v, n);", SCALE_H + "int n = 512;\nvoid set_up();\n")
    ],
    "more files than the budget": [user("scale(v, 512);", name=f"use{at}") for at in range(9)],
    "more calls than the budget": [user(" ".join(f"scale(v, {256 * at});" for at in range(1, 40)))],
}

# The rule, and the files. A file whose name starts with `-` has no part in the fault.
FAULTS = {
    "a size": ("uncovered-elements", beside(main("scale(v, 2000);"), launcher=FIXED)),
    "a ragged size": ("truncated-grid", beside(main("scale(v, 1000);"))),
    "a size, with no CUDA in the caller": (
        "uncovered-elements",
        beside(user("scale(v, 2000);"), launcher=FIXED),
    ),
    "an allocation": (
        "missing-bounds-guard",
        beside(main("scale(v, 1000);", count=500), launcher=FILL),
    ),
    "an allocation by a constructor": (
        "missing-bounds-guard",
        beside(
            SCALE_H + "struct Wave {\n float *v;\n int n;\n"
            " Wave(int count) : n(count) { cudaMalloc(&v, n * 2); }\n"
            " void step() { scale(v, n); }\n};\nint main() { Wave(1000).step(); }\n",
            launcher=FILL,
        ),
    ),
    "an allocation in the launcher's file": (
        "missing-bounds-guard",
        beside(
            user("scale(make(500), 1000);", SCALE_H + "float *make(int);\n"), launcher=FILL + MAKE
        ),
    ),
    "a global of the program": (
        "uncovered-elements",
        beside(main("scale(v, count);", SCALE_H + "int count = 2000;\n"), launcher=FIXED),
    ),
    "a default argument": (
        "uncovered-elements",
        beside(user("scale(v);", "void scale(float *v, int n = 2000);\n"), launcher=FIXED),
    ),
    "a kernel in a third file": (
        "uncovered-elements",
        beside(
            user("scale(v, 2000);"),
            launcher=FIXED.replace(KERNEL, "__global__ void kernel(float *, int);\n"),
        )
        | {"kernel.cu": KERNEL},
    ),
    "a host pointer": (
        "wrong-memory-space",
        beside(user("float h[1000] = {}; scale(h, 1000);"), launcher=FILL),
    ),
    "a header and three folders": (
        "uncovered-elements",
        {
            "include/scale.h": SCALE_H,
            "src/scale.cu": INCLUDE + FIXED,
            "app/use.cpp": user("scale(v, 2000);", INCLUDE),
        },
    ),
    "a header of constants": (
        "uncovered-elements",
        beside(user("scale(v, count);", f'#include "sizes.h"\n{SCALE_H}'), launcher=FIXED)
        | {"sizes.h": "const int count = 2000;\n"},
    ),
    "a file between": (
        "uncovered-elements",
        beside(STEP, user("step(v, 2000);", STEP_H), launcher=FIXED),
    ),
    "one of two callers": (
        "uncovered-elements",
        beside(user("scale(v, 2000);"), launcher=FIXED)
        | {"-good.cpp": user("scale(v, 512);", name="good")},
    ),
    "a good call in the launcher's file": (
        "uncovered-elements",
        beside(user("scale(v, 2000);"), launcher=user("scale(v, 512);", FIXED, name="own")),
    ),
    "a block": (
        "block-too-large",
        beside(user("scale(dim3(n), dim3(64, 32), v, n);", SHAPED_H), launcher=SHAPED),
    ),
    "a grid": (
        "truncated-grid",
        beside(user("scale(dim3(1000 / 256), dim3(256), v, 1000);", SHAPED_H), launcher=SHAPED),
    ),
    "a template": (
        "truncated-grid",
        beside(main("scale(v, 1000);", TEMPLATE_H), launcher=TEMPLATE),
    ),
    "a template in a header": (
        "block-too-large",
        {
            "scale.cuh": KERNEL
            + "template <int N> void scale(float *v) { kernel<<<1, N>>>(v, N); }\n",
            "use.cpp": user("scale<2048>(v);", '#include "scale.cuh"\n'),
        },
    ),
    "a macro": (
        "uncovered-elements",
        beside(user("RUN(2000);", SCALE_H + "#define RUN(n) scale(v, n)\n"), launcher=FIXED),
    ),
    "a test": (
        "uncovered-elements",
        {"src/scale.cu": FIXED, "tests/scale.cpp": user("scale(v, 2000);")},
    ),
}
