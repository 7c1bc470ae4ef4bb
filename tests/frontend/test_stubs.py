"""The stub headers parse, and ordinary uses of each library lower without loss."""

import os

import pytest
from lowered import function, nodes, program, variables
from stub_claims import translate

from cudalint.frontend import stub_selection
from cudalint.frontend.clang.translation import Translation
from cudalint.frontend.project_files import Project
from cudalint.ir.expressions import Call, Construct, FunctionRef, Launch, Unknown
from cudalint.ir.statements import Lost
from cudalint.sources.source import Source

HOST = "void f(int n, float *p) {{ {} }}"
DEVICE = "__global__ void f(int n, float *p) {{ {} }}"


def reached(root):
    """Return a function and all that it calls."""
    found = [root]
    for caller in found:
        callees = [reference.function for reference in nodes(caller, FunctionRef)]
        callees += [made.constructor for made in nodes(caller, Construct) if made.constructor]
        found += [callee for callee in dict.fromkeys(callees) if callee not in found]
    return found


def test_all_stubs_parse_together():
    project = Project(Source("/nonexistent/empty.cu", ""))
    stubs = sorted(entry.path for entry in os.scandir(stub_selection.STUB_FOLDER))
    translation = Translation(project, 800, project.overlays(), stubs)
    assert [(error.file.path, error.message) for error in translation.errors] == []


@pytest.mark.parametrize(
    "stub",
    [
        "intrinsics.h",
        "half_functions.h",
        "rare_math.h",
        "aligned_vectors.h",
        "vector_makers.h",
        "half_conversions.h",
        "narrow_floats.h",
        "rare_intrinsics.h",
        "rare_textures.h",
        "surfaces.h",
        "address_spaces.h",
        "rare_sync.h",
    ],
)
def test_every_function_calls_for_its_stub(stub):
    path = os.path.join(stub_selection.STUB_FOLDER, stub)
    parsed = translate("", [stub])
    own = [it for it in parsed.declarations if parsed.name_span(it).file.path == path]
    names = [it.name().encode() for it in own]
    assert len(names) >= 10
    assert [name for name in names if path not in stub_selection.mentioned_in({name})] == []


@pytest.mark.parametrize(
    "code",
    [
        "#define MAKE(T) make_##T\n#define GPU(name) cuda##name\nGPU(MemcpyToSymbol)",
        '#define BODY "body.h"\n#include BODY',
    ],
)
def test_names_that_a_macro_may_hide_call_for_their_stubs(code):
    names = {os.path.basename(path) for path in Project(Source("/nonexistent/a.cu", code)).stubs()}
    assert names == {"prelude.h", "symbols.h", "vector_makers.h"}


def test_only_mentioned_libraries_are_read():
    source = Source("/nonexistent/a.cu", "// a torch at half mast\nstd::vector<int> v; v.at(0);")
    names = [os.path.basename(path) for path in Project(source).stubs()]
    assert names == ["prelude.h", "std.h", "std_vector.h"]


@pytest.mark.parametrize(
    ("frame", "code", "primitive"),
    [
        (HOST, "cudaMallocManaged(&p, n); cudaMemset(p, 0, n);", "fill"),
        (HOST, "cudaDeviceProp d; cudaGetDeviceProperties(&d, 0);", "target"),
        (HOST, "cudaDeviceSetLimit(cudaLimitStackSize, n);", "set_stack_limit"),
        (HOST, "cudaLaunchConfig_t c = {}; cudaLaunchKernelEx(&c, f, n, p);", "launch"),
        (HOST, "void *a[] = {&n}; cudaLaunchCooperativeKernel(f, 1, 2, a);", "launch"),
        (HOST, "std::vector<int> v{1, 2}; v.push_back(std::max({n, 1}));", "allocate"),
        (HOST, "auto u = std::make_unique<int[]>(n); cudaFree(u.get());", "release"),
        (HOST, "boost::shared_ptr<int> s(new int); s.reset();", "release"),
        (HOST, "std::array<int, 2> a{}; auto [x, y] = a; memset(p, x, y);", "fill"),
        (HOST, "thrust::device_vector<int> v(n); thrust::raw_pointer_cast(v.data());", "allocate"),
        (HOST, "n = at::cuda::getCurrentDeviceProperties()->major;", "target"),
        (HOST, "torch::stable::Tensor t; STD_CUDA_KERNEL_LAUNCH_CHECK();", "check_launch"),
        (HOST, "size_t s; cudaDeviceGetLimit(&s, cudaLimitStackSize);", "stack_limit"),
        (HOST, "C10_CUDA_KERNEL_LAUNCH_CHECK();", "check_launch"),
        (DEVICE, '__syncthreads(); printf("%d", __shfl_down_sync(~0u, n, 1));', "barrier"),
        (DEVICE, "atomicAdd(p, __half2float(__float2half(1) * __half(2)));", "atomic"),
        (DEVICE, "int *q = new int[n]; delete[] q; free(malloc(n));", "allocate"),
        (DEVICE, "HIP_DYNAMIC_SHARED(float, tile) tile[n] = 0; __syncthreads();", "barrier"),
        (DEVICE, "cooperative_groups::this_grid().sync();", "barrier"),
        (DEVICE, "using R = cub::BlockReduce<int, 8>; R::TempStorage s; R(s).Sum(n);", "barrier"),
        (DEVICE, "__half h = +__float2half(1) * __half(2); atomicAdd(p, h);", "atomic"),
        (DEVICE, "half2 sums[2] = {{0.f, 0.f}}; __syncthreads();", "barrier"),
        (DEVICE, "cub::KeyValuePair<int, int> a; cub::ArgMax()(a, a); __syncthreads();", "barrier"),
        (DEVICE, "n = cooperative_groups::this_grid().cluster_rank();", "opaque"),
        (DEVICE, "curandState s; curand_init(1, 2, 3, &s); curand_uniform(&s);", "opaque"),
        (DEVICE, "curandState s; skipahead(4, &s); n = curand_poisson(&s, 2);", "drawn_from"),
        (DEVICE, "curandState s; *p = curand_log_normal2(&s, 0, 1).x;", "drawn_from"),
        (DEVICE, "curandState s; *p = curand_normal2_double(&s).x;", "drawn_from"),
        (DEVICE, "curandStateSobol32 s; curand_init((unsigned *)p, n, &s); curand(&s);", "draw"),
        (DEVICE, "thrust::minstd_rand r(n); *p = thrust::normal_distribution<>()(r);", "opaque"),
        (DEVICE, "n = thrust::lower_bound(thrust::seq, p, p + n, 1.f) - p;", "opaque"),
        (DEVICE, "cuda::std::atomic<int> count(0); count.fetch_add(1);", "atomic"),
    ],
)
def test_library_use(frame, code, primitive):
    functions = reached(function(frame.format(code)))
    assert nodes(functions, Lost | Unknown) == []
    assert f"__cudalint::{primitive}" in [callee.name for callee in functions]


def test_storage_whose_size_depends_on_the_library_is_unsized():
    code = "__shared__ cub::BlockScan<int, 8>::TempStorage s[2]; glm::mat3 m; curandState r;"
    sizes = [v.type.size_bytes for v in variables(function(DEVICE.format(code))).values()]
    assert sizes == [None, 36, 48]


@pytest.mark.parametrize(
    "code",
    [
        "at::DimVector d(x.sizes().slice(0, x.dim() - 1)); d.append({3, 3}); x = x.new_zeros(d);",
        "for (const auto axis : c10::irange(x.dim())) n *= x.sizes()[axis];",
        "n = x.dtype() == x.scalar_type() && x.device().type() == at::kCUDA && x.type().is_cuda();",
        "x = at::full({n, 2}, 0.5, x.options().dtype<int>().pinned_memory(true)).to(x.device());",
        "at::Half h = 1; h += h * 2 + h / 0.5f; n = h < std::numeric_limits<at::Half>::max();",
        "at::PhiloxCudaState s; auto [seed, offset] = at::cuda::philox::unpack(s); n = seed;",
        "n = at::native::cuda_utils::BlockReduceSum(WARP_SHFL_DOWN(n, 1), &n);",
        "x = torch::stable::empty({n}, x.scalar_type(), std::nullopt, x.device());",
        'n = AT_DISPATCH_INDEX_TYPES(x.scalar_type(), "", [&] { return sizeof(index_t); });',
        'AT_DISPATCH_SWITCH(x.scalar_type(), "", AT_DISPATCH_CASE(at::kInt, [&] { n = 1; }));',
        'AT_DISPATCH_SWITCH(x.dtype(), "", AT_DISPATCH_CASE_ALL_TYPES_AND(at::kHalf, [&] {}));',
        "switch (::detail::scalar_type(x.scalar_type())) {"
        ' AT_PRIVATE_CASE_TYPE("", at::kHalf, at::Half, [&] { n = sizeof(scalar_t); }) }',
        "int C10_CONCATENATE(row, s) = n; TORCH_DCHECK_GT(rows, 0); CUDA_KERNEL_ASSERT2(n > 0);",
        "auto dense = x.expect_contiguous(); n = dense->numel() + (*dense).dim();",
        "std::optional<at::Tensor> o; n = at::borrow_from_optional_tensor(o)->defined();",
        "n = at::cuda::getApplyBlock().x;",
        "std::aligned_storage_t<12, 8> room; n = sizeof(room);",
        "n = x.generic_packed_accessor<float, 2, at::RestrictPtrTraits, int>().size(1);",
        'at::TensorArg a{x, "x", 1}; at::checkAllSameGPU("f", {a, a}); checkSize("f", a, {n, 2});',
        "\n#include <ATen/cuda/NumericLimits.cuh>\nn = at::numeric_limits<float>::lower_bound();",
        "c10::complex<float> z(1, 2); z *= 2 * std::conj(z) / z - 1.0; z += 1; n = (-z).real();",
        "n = x.scalar_type() == at::kQInt8 ? x.data_ptr<c10::qint8>()->val_ : sizeof(c10::qint32);",
    ],
)
def test_torch_use(code):
    functions = reached(function(f"void f(at::Tensor x, int n) {{ {code} }}"))
    assert nodes(functions, Lost | Unknown) == []


@pytest.mark.parametrize(
    ("header", "parameter", "size"),
    [
        (
            "tensorflow/core/util/gpu_kernel_helper.h",
            "const Eigen::GpuDevice &device",
            "tensorflow::GetGpuLaunchConfig(1000, device).block_count",
        ),
        ("tensorflow/core/framework/op_kernel.h", "tensorflow::Tensor &x", "x.dim_size(0)"),
        ("paddle/extension.h", "const paddle::Tensor &x", "x.shape()[0]"),
        ("xla/ffi/api/ffi.h", "xla::ffi::Buffer<xla::ffi::F32> x", "x.element_count()"),
        ("NvInfer.h", "const nvinfer1::PluginTensorDesc *x", "x[0].dims.d[1]"),
    ],
)
def test_use_in_a_custom_op(header, parameter, size):
    code = f'#include "{header}"\nlong f({parameter}) {{ return {size}; }}'
    assert nodes(reached(function(code)), Lost | Unknown) == []


@pytest.mark.parametrize(
    ("check", "types"),
    [("x.dim() == 2", ["float"]), ("x.dtype() != at::kFloat", ["float", "c10::Half", "double"])],
)
def test_further_types_are_instantiated_only_where_a_type_is_tested(check, types):
    found = program(f"""
        template <class T> __global__ void k(T *p) {{}}
        void f(at::Tensor x) {{
          TORCH_CHECK({check});
          AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "k", [&] {{
            k<<<1, 32>>>(x.data_ptr<scalar_t>());
          }});
        }}
    """)
    assert {kernel.signature for kernel in found.kernels} == {f"k<{type}>" for type in types}


def test_a_torch_extension():
    found = program("""
        #include <torch/extension.h>
        namespace at { class Tensor; }
        template <class T> __global__ void k(T *p, long n) {}
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
          m.def("run", [](torch::Tensor x) {
            TORCH_CHECK(x.dim() == 2, "rank ", x.dim());
            AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "k", [&] {
              k<scalar_t><<<x.size(0), 32, 0, at::cuda::getCurrentCUDAStream()>>>(
                  x.contiguous().data_ptr<scalar_t>(), x.numel());
            });
          });
        }
    """)
    [launch] = nodes(found.functions, Launch)
    assert launch.kernel.function.signature == "k<float>"
    assert any(call.callee.function.never_returns for call in nodes(found.functions, Call))
    assert nodes(found.functions, Lost | Unknown) == []
