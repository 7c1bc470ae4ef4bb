"""What a `Program` lists, and how the files around a source are read."""

import os

import pytest
from lowered import body, function, nodes, program, show

from cudalint.frontend.parser import ParseError, parsed
from cudalint.ir.expressions import Call, Launch
from cudalint.ir.program import Storage
from cudalint.sources.source import Source


def test_instantiations_are_listed_in_place_of_their_template():
    found = program("""
        template <class T, int N> __global__ void used(T *p) {}
        template <class T> __global__ void unused(T *p) {}
        template __global__ void used<char, 1>(char *);
        void f(float *p) { used<float, 256><<<1, 1>>>(p); }
    """)
    assert [(k.signature, k.is_uninstantiated) for k in found.kernels] == [
        ("used<char, 1>", False),
        ("used<float, 256>", False),
        ("unused", True),
    ]


def test_a_launch_in_a_template_that_nothing_instantiates():
    source = """
        template <class T, int B> __global__ void k(T *p) {}
        template <class T, int B> void f(T *p, int n) { k<T, B><<<n / B, B>>>(p); }
    """
    [launch] = nodes(function(source), Launch)
    assert show(launch) == "Launch(k, k, dim3(u32((n / B)), 1, 1), dim3(u32(B), 1, 1), 0, [p])"
    parameter = launch.block.args[0].operand.variable
    assert (parameter.storage, parameter.is_const, parameter.init) == (Storage.STATIC, True, None)
    assert launch.kernel.function.is_uninstantiated


def test_kernel_attributes_and_linkage():
    bounded, plain = program("""
        template <int N> __global__ void __launch_bounds__(N * 2, 3) __cluster_dims__(2, 4) k() {}
        template __global__ void k<64>();
        extern "C" __global__ void __maxnreg__(40) plain() {}
    """).kernels
    limits = bounded.attributes
    assert (limits.max_threads, limits.min_blocks, limits.cluster) == (128, 3, (2, 4, 1))
    assert limits.bounds_span.text == "__launch_bounds__(N * 2, 3)"
    assert (bounded.is_extern_c, plain.is_extern_c) == (False, True)
    assert plain.attributes.max_registers == 40


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("N, 4", (None, 4)), ("N * 2", (None, None)), ("FIXED", (64, None)), ("128, N", (128, None))],
)
def test_launch_bounds_in_a_template_s_own_text(arguments, expected):
    kernel = f"template <int N> __global__ void __launch_bounds__({arguments}) f() {{}}"
    limits = function(f"constexpr int FIXED = 64; {kernel}").attributes
    assert (limits.max_threads, limits.min_blocks) == expected


def test_pointers_in_a_template_s_own_text():
    source = "template <class T> void f(T *p, int n) { T a[4]; *(a + n) = (p + n * 5)[1]; }"
    assert show(function(source).body.body[1]) == "*(unknown*(a) + n) = (p + (n * 5))[1]"


def test_launch_sites_are_those_in_active_source():
    found = program("""
        __global__ void k() {}
        #define RUN(blocks) k<<<blocks, 1>>>()
        #define NEVER_USED k<<<9, 9>>>()
        void f() {
          // k<<<1, 1>>>();
          puts("k<<<1, 1>>>()");
        #if 0
          k<<<2, 2>>>();
        #endif
          k<<<3, 3>>>();
          RUN(4);
        }
    """)
    expected = ["k<<<3, 3>>>()", "RUN(4)"]
    assert [site.span.text for site in found.launch_sites] == expected
    assert [launch.span.text for launch in nodes(found.functions, Launch)] == expected


def test_a_launch_from_a_kernel():
    source = "__global__ void k() {} __global__ void f() { k<<<2, 3>>>(); }"
    assert show(nodes(function(source), Launch)[0].block) == "dim3(3, 1, 1)"


def test_the_architecture_is_defined():
    found = program("__global__ void k(int *p) { *p = __CUDA_ARCH__; }", arch=750)
    assert (show(found.kernels[0].body), found.mentions_arch) == ("{*p = 750}", True)


def test_the_macro_that_switched_off_every_kernel():
    source = "#ifdef USE_GPU\n__global__ void k() {}\n#endif\n"
    assert program(source).disabling_macro == "USE_GPU"
    assert program(source, defines=("USE_GPU",)).disabling_macro is None


def test_headers(tmp_path):
    header = (
        "#pragma once\n__global__ void k() {}\nvoid idle() {}\nvoid run() { k << <1, 2>> >(); }"
    )
    (tmp_path / "wide.cuh").write_text(header, encoding="utf-16")
    main = tmp_path / "main.cu"
    found = program('#include "wide.cuh"\n#include "absent.h"\n#include <vector>\n', main)
    assert [f.name for f in (*found.kernels, *found.functions)] == ["k", "run"]
    [launch] = nodes(found.functions, Launch)
    assert launch.span.file.position(launch.span.start) == (4, 14)
    assert found.files_read == [str(main), str(tmp_path / "wide.cuh")]
    assert found.files_missing == [str(tmp_path / "absent.h")]


def test_an_unsaved_header_replaces_the_one_on_disk(tmp_path):
    (tmp_path / "a.cuh").write_text("__global__ void saved() {}")
    unsaved = ((str(tmp_path / "a.cuh"), "__global__ void edited() {}"),)
    found = program('#include "a.cuh"', tmp_path / "main.cu", unsaved=unsaved)
    assert [kernel.name for kernel in found.kernels] == ["edited"]


def test_a_real_header_gives_way_to_its_stub(tmp_path):
    (tmp_path / "cuda_runtime.h").write_text("#define cudaFree broken")
    text = body("cudaFree(p);", "#include <cuda_runtime.h>", include_dirs=(str(tmp_path),))
    assert text == "cudaFree(void*(p))"


def test_a_long_template_in_a_host_header_is_only_declared(tmp_path):
    define = "template <class T> void {}(T n) {{ {} }}\n".format
    (tmp_path / "host.h").write_text(define("big", "n += 1;" * 200) + define("small", "n += 1;"))
    found = function('#include "host.h"\nvoid f() { big(1); small(1); }', path=tmp_path / "main.cu")
    assert [call.callee.function.body is None for call in nodes(found, Call)] == [True, False]


def test_the_environment_s_include_path_is_ignored(tmp_path, monkeypatch):
    (tmp_path / "leak.h").write_text("__global__ void leaked() {}")
    monkeypatch.setenv("CPATH", str(tmp_path))
    assert program("#include <leak.h>").kernels == []
    assert os.environ["CPATH"] == str(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_including_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.h")
    with pytest.raises(ParseError, match="not a regular file"):
        program('#include "pipe.h"', tmp_path / "main.cu")


def test_a_kernel_defined_in_another_file(tmp_path):
    (tmp_path / "kernels.cu").write_text("__global__ void k(int *out) { *out = 1; }")
    source = "__global__ void k(int *); void f(int *p) { k<<<1, 1>>>(p); }"
    found = program(source, tmp_path / "main.cu")
    assert show(nodes(found.functions, Launch)[0].kernel.function.body) == "{*out = 1}"
    assert str(tmp_path / "kernels.cu") in found.files_read


@pytest.mark.parametrize(
    "declaration", ["", "#define NEED(c, why) log(why)", "void NEED(bool c, const char *why);"]
)
def test_the_project_s_assertions(declaration):
    text = body('NEED(n < 9, "why");', declaration, assert_macros=("NEED",))
    assert text == "Conditional((n < 9), void(0), abort())"


def test_bodies_cannot_be_asked_for_after_the_unit_is_freed():
    with parsed(Source("/nonexistent/a.cu", "void f() {} void g() {}"), 800) as found:
        assert found.functions[0].body.body == []
    with pytest.raises(RuntimeError, match="freed"):
        _ = found.functions[1].body
