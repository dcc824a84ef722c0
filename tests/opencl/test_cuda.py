"""CUDA kernels: the language, our header's functions, and files that hold host code too."""

import re
from pathlib import Path

import numpy as np
import pytest

import vliw5

WITH_BARRIERS = pytest.mark.parametrize("chip", ["hd4870", "hd5870"])


def load(source, chip="hd5870", kernel=None, options=""):
    Path("k.cu").write_text(source)
    gpu = vliw5.Device(chip)
    return gpu, gpu.load("k.cu", kernel, build_options=options)


def run(source, *arguments, grid=1, group=None, **choices):
    """Gives the first argument as the kernel leaves it."""
    gpu, kernel = load(source, **choices)
    result = gpu.run(kernel, grid=grid, group=group, args=list(arguments), outputs=["arg0"], functional=True)
    assert result.stats["work"]["out_of_range"] == 0
    return result.outputs["arg0"]


def random_words(*shape):
    return np.random.default_rng(1).integers(0, 2**32, shape, np.uint32)


@pytest.mark.parametrize("chip", ["hd3870", "hd4870", "hd5870", "hd6970"])
def test_ids_and_sizes(chip):
    source = """__global__ void k(uint4* out) {
      const dim3 size(gridDim.x * blockDim.x, gridDim.y * blockDim.y);
      const uint3 t = threadIdx;
      unsigned x = blockIdx.x * blockDim.x + t.x, y = blockIdx.y * blockDim.y + t.y, z = blockIdx.z * blockDim.z + t.z;
      out[(z * size.y + y) * size.x + x] = make_uint4(t.x, blockIdx.y, t.z, gridDim.z); }"""
    got = run(source, np.zeros((4, 6, 4, 4), np.uint32), grid=(4, 6, 4), group=(2, 3, 2), chip=chip)
    z, y, x = np.indices((4, 6, 4))
    assert (got == np.stack([x % 2, y // 3, z % 2, np.full_like(x, 2)], -1)).all()


REDUCTION = """
template <class T> __device__ void add(T& to, T more) { to += more; }
template <class T, int size> __global__ void sum(T* sums, const T* __restrict__ values) {
  __shared__ T part[size];
  part[threadIdx.x] = values[blockIdx.x * size + threadIdx.x];
  for (int half = size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) add(part[threadIdx.x], part[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}"""


@WITH_BARRIERS
@pytest.mark.parametrize(("name", "dtype"), [("int", np.int32), ("double", np.float64)])
def test_an_instance_of_a_template_with_shared_memory(chip, name, dtype):
    values = np.arange(384, dtype=dtype) ** 2
    got = run(REDUCTION, np.zeros(3, dtype), values, grid=384, group=128, chip=chip, kernel=f"sum<{name}, 128>")
    assert (got == values.reshape(3, 128).sum(1)).all()


def test_constants_variables_and_dynamic_shared_memory_follow_the_parameters():
    source = """__constant__ int weights[2];
    __constant__ int primes[] = {2, 3, 5, 7};
    __device__ int bias;
    __global__ void k(int* out) {
      extern __shared__ int turned[];
      turned[3 - threadIdx.x] = primes[threadIdx.x] * weights[threadIdx.x % 2] + bias;
      __syncthreads();
      out[threadIdx.x] = turned[threadIdx.x]; }"""
    got = run(source, np.zeros(4, np.int32), np.int32([1]), np.int32([10, 100]), "local:16", grid=4, group=4)
    assert got.tolist() == [701, 51, 301, 21]


def test_a_structure_with_a_pointer_is_passed_member_by_member():
    source = """struct Row { float* data; int step; __device__ float& operator[](int i) { return data[i * step]; } };
    __global__ void k(Row row, float2 line, bool twice) {
      row[threadIdx.x] = (line.x * threadIdx.x + line.y) * (twice + 1); }"""
    got = run(source, np.zeros(6, np.float32), 2, np.float32([3, 1]), 1, grid=3)
    assert got.tolist() == [2, 0, 8, 0, 14, 0]


@pytest.mark.parametrize("pointer", ["t == 0 ? &own : t == 1 ? &shared : out + 3", "table[t]"])
def test_one_pointer_leads_into_three_memories(pointer):
    source = f"""__global__ void k(int* out) {{
      __shared__ int shared;
      int own = 10, t = threadIdx.x, *table[] = {{&own, &shared, out + 3}};
      shared = 20;
      __syncthreads();
      *({pointer}) += t + 1;
      __syncthreads();
      out[t] = own + shared; }}"""
    assert run(source, np.int32([0, 0, 0, 30]), grid=3, group=3).tolist() == [33, 32, 32, 33]


def test_a_long_has_64_bits():
    source = "__global__ void k(long* out, unsigned long x) { out[0] = (1L << 40) + x * 3; out[1] = sizeof(long); }"
    assert run(source, np.zeros(2, np.int64), 2**33).tolist() == [2**40 + 3 * 2**33, 8]


def test_cs_limits():
    source = "__global__ void k(long* o) { o[0] = LONG_MIN; o[1] = ULONG_MAX / 2; o[2] = UINT16_MAX + INT64_C(1); }"
    assert run(source, np.zeros(3, np.int64)).tolist() == [-(2**63), 2**63 - 1, 2**16]


def test_conversions_round_as_their_names_say():
    wanted = {
        "__float2int_rn(x)": 2,
        "__float2uint_ru(x)": 3,
        "__float2ll_rd(-x)": -3,
        "__double2ull_rz(x * 0x1p40)": 5 * 2**39,
        "__double2int_ru(-x)": -2,
        "__uint2float_rd(UINT_MAX - (int)x)": 2**32 - 256,
        "__ll2double_ru((1L << 53) + (int)x + 1)": 2**53 + 4,
        "__int2float_rn(x)": 2,
        "__double2float_ru(x + 1e-12)": 2.5 + 2**-22,
    }
    stores = "".join(f"out[{i}] = {call};" for i, call in enumerate(wanted))
    got = run(f"__global__ void k(double* out, float x) {{ {stores} }}", np.zeros(len(wanted)), 2.5)
    assert got.tolist() == list(wanted.values())


@pytest.mark.parametrize("place", ["out", "shared"])
@pytest.mark.parametrize(
    ("name", "dtype", "call", "wanted"),
    [
        ("int", np.int32, "atomicAdd(p, t)", 8128),
        ("unsigned", np.uint32, "atomicInc(p, 9)", 8),
        ("float", np.float32, "atomicAdd(p, t * 0.5f)", 4064),
        ("double", np.float64, "atomicAdd(p, t + 0x1p40)", 8128 + 2**47),
        ("unsigned long long", np.uint64, "atomicMax(p, (t ^ 5ULL) << 32)", 127 << 32),
    ],
)
def test_atomics(place, name, dtype, call, wanted):
    source = f"""__global__ void k({name}* out) {{
      __shared__ {name} shared[1];
      {name}* p = {place};
      const int t = threadIdx.x;
      if (t == 0) *p = 0;
      __syncthreads();
      {call};
      __syncthreads();
      if (t == 0) out[1] = *p; }}"""
    assert run(source, np.zeros(2, dtype), grid=128, group=128)[1] == wanted


@WITH_BARRIERS
def test_votes_and_shuffles_keep_to_a_warp_of_32(chip):
    source = """__global__ void k(unsigned (*out)[8], const unsigned* in) {
      const unsigned t = threadIdx.x, x = in[t], all = ~0U;
      unsigned results[] = {__ballot_sync(all, x & 1), (unsigned)__any(t == 40), (unsigned)__all(t != 40), __shfl(x, 5),
          __shfl_up_sync(all, x, 3), __shfl_down(x, 2, 8), __shfl_xor(x, 17), (unsigned)__syncthreads_count(x & 1)};
      for (int i = 0; i < 8; ++i) out[t][i] = results[i]; }"""
    x = random_words(3, 32)
    got = run(source, np.zeros((3, 32, 8), np.uint32), x, grid=96, group=96, chip=chip)
    lane, warp = np.arange(32), np.arange(3)[:, None]
    wanted = [
        ((x & 1) << lane).sum(1, keepdims=True),
        warp == 1,
        warp != 1,
        x[:, [5]],
        x[:, np.where(lane >= 3, lane - 3, lane)],
        x[:, np.where(lane % 8 < 6, lane + 2, lane)],
        x[:, lane ^ 17],
        (x & 1).sum(),
    ]
    for column, values in enumerate(wanted):
        assert (got[..., column] == values).all(), column


def test_a_lane_outside_a_shuffles_mask_gives_0():
    source = """__global__ void k(int* out) {
      const int t = threadIdx.x, x = __shfl_xor(t + 1, 1);
      if (t < 4) out[t] = __shfl_down_sync(15, x, 2); }"""
    assert run(source, np.zeros(4, np.int32), grid=32, group=32).tolist() == [4, 3, 0, 0]


@WITH_BARRIERS
def test_cooperative_groups(chip):
    source = """#include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k(unsigned (*out)[6], const unsigned* in) {
      __shared__ unsigned turned[96];
      const cg::thread_block block = cg::this_thread_block();
      const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::tiled_partition<32>(block));
      const unsigned t = block.thread_rank(), x = in[t];
      turned[block.size() - 1 - t] = x;
      cg::sync(block);
      unsigned results[] = {turned[t], tile.meta_group_rank(), tile.ballot(x & 1), (unsigned)tile.all(t != 40),
          tile.shfl(x, 5), tile.shfl_down(x, 3)};
      for (int i = 0; i < 6; ++i) out[t][i] = results[i]; }"""
    x = random_words(12, 8)
    got = run(source, np.zeros((12, 8, 6), np.uint32), x, grid=(48, 2), group=(48, 2), chip=chip)
    lane, tile = np.arange(8), np.arange(12)[:, None]
    wanted = [
        x[::-1, ::-1],
        tile % 4,
        ((x & 1) << lane).sum(1, keepdims=True),
        tile != 5,
        x[:, [5]],
        x[:, np.where(lane < 5, lane + 3, lane)],
    ]
    for column, values in enumerate(wanted):
        assert (got[..., column] == values).all(), column


def test_integer_intrinsics():
    functions = {
        "__funnelshift_l(a, b, c)": lambda a, b, c: (b << 32 | a) << c % 32 >> 32,
        "__funnelshift_rc(a, b, c % 40)": lambda a, b, c: (b << 32 | a) >> min(c % 40, 32),
        "__byte_perm(a, b, c)": lambda a, b, c: sum(
            ((b << 32 | a) >> 8 * (c >> 4 * i & 7) & 255) << 8 * i for i in range(4)
        ),
        "__umulhi(a, b)": lambda a, b, c: a * b >> 32,
        "__umul24(a, b)": lambda a, b, c: a % 2**24 * (b % 2**24),
        "__popc(a)": lambda a, b, c: a.bit_count(),
        "__clz(a >> c % 32)": lambda a, b, c: 32 - (a >> c % 32).bit_length(),
        "__ffs(a)": lambda a, b, c: (a & -a).bit_length(),
        "__brev(a)": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
        "__usad(a, b, c)": lambda a, b, c: abs(a - b) + c,
    }
    stores = "".join(f"out[threadIdx.x][{i}] = {call};" for i, call in enumerate(functions))
    source = f"""__global__ void k(unsigned (*out)[{len(functions)}], const uint3* in) {{
      const auto [a, b, c] = in[threadIdx.x]; {stores} }}"""
    inputs = np.vstack([random_words(63, 3), np.zeros(3, np.uint32)])
    got = run(source, np.zeros((64, len(functions)), np.uint32), inputs, grid=64, group=64)
    assert got.tolist() == [[f(*row) % 2**32 for f in functions.values()] for row in inputs.tolist()]


@pytest.mark.parametrize(("name", "suffix", "tolerance"), [("float", "f", 1e-6), ("double", "", 2e-15)])
def test_maths_functions(name, suffix, tolerance):
    source = f"""__global__ void k({name} (*out)[4], const {name}* in) {{
      {name} x = in[threadIdx.x], *row = out[threadIdx.x];
      sincos{suffix}(x, row, row + 1);
      row[2] = pow{suffix}(x, 3) + std::sqrt(x);
      row[3] = max(exp{suffix}(x), 2); }}"""
    x = np.linspace(0.1, 1.5, 16, dtype=np.float32 if suffix else np.float64)
    got = run(source, np.zeros((16, 4), x.dtype), x, grid=16, group=16)
    x = x.astype(float)
    wanted = np.stack([np.sin(x), np.cos(x), x**3 + np.sqrt(x), np.maximum(np.exp(x), 2)], -1)
    np.testing.assert_allclose(got, wanted, rtol=tolerance)


def test_build_options():
    source = "__global__ void k(float* a) { a[0] = sinf(a[1]) * a[2] + N; }"
    plain, fast, apart = (
        load(source, options=f"-D N=3 {option}")[1].listing
        for option in ("", "--use_fast_math", "--use_fast_math --fmad=false")
    )
    assert " SIN " in fast and len(fast) < len(plain) / 2
    assert fast.count("MULADD") == apart.count("MULADD") + 1


WHOLE_PROGRAM = """#include <cuda_runtime.h>
#include <vector>
#include <unistd.h>
#if _POSIX_VERSION < 200112L
#error no timer
#endif
#include "scale.h"
namespace app {
struct Scale {
  int by;
  Scale(const std::vector<int>& v) : by{v.at(0)} {}
  __host__ __device__ int operator()(int x) const { return x * by + OFFSET; }
};
std::vector<int> data = {1, 2};
template <int n> __global__ void apply(int* a, Scale scale) {
#pragma unroll OFFSET
  for (int i = 0; i < n; ++i) a[i] = scale(a[i]);
}
}
int main() {
  int* a;
  cudaMalloc(&a, 8);
  std::cout << "} __global__ {" << '}' << R"(")" << 1'000 << "%"PRIu64;
  app::apply<2><<<1, 1>>>(a, app::Scale(app::data));
}"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t")])
def test_host_code_is_left_out_and_names_the_instance(saved):
    Path("scale.h").write_text("#define OFFSET 2\n")
    assert run(saved(WHOLE_PROGRAM), np.int32([1, 2, 3]), np.int32([10])).tolist() == [12, 22, 3]


def test_a_launch_bound_allows_a_large_block():
    source = "__global__ void __launch_bounds__(1024) k(int* a) { a[threadIdx.x] = threadIdx.x; }"
    assert (run(source, np.zeros(1024, np.int32), grid=1024, group=1024) == np.arange(1024)).all()


@pytest.mark.parametrize(
    ("source", "choices", "message"),
    [
        ("\n__global__ void k(int* a) { *a = b; }", {}, "k.cu:2:34: error: use of undeclared identifier 'b'"),
        ('#include "own.h"\n__global__ void k(Own* a) {}', {}, '"own.h" was not found'),
        (REDUCTION, {}, "'sum' is a template, so name an instance"),
        ("__global__ void k() {}", {"kernel": "j"}, "there is no kernel 'j', only k"),
        ("__global__ void k() {}", {"options": "-cl-mad-enable"}, "is not a CUDA build option"),
        (
            "texture<float> t;\n__global__ void k(float* a) { *a = tex1Dfetch(t, 0); }",
            {},
            "failed\nk.cu:2:53: error: static assertion failed: CUDA's textures are not supported",
        ),
        ("__global__ void k(int* a, cudaTextureObject_t t) { *a = tex2D<int>(t, 0, 0); }", {}, "textures are not"),
        ("int main() {", {}, "the file holds no kernel"),
        ("__global__ void (*<<<)();", {}, "k.cu:1:19: error"),
        ("__global__ void k(int* a) {\natomicAdd(a, 1); }", {"chip": "hd4870"}, "k.cu:2"),
        ('__global__ void k() {\nasm volatile("exit;"); }', {}, "cannot run inline assembly"),
        (
            "__device__ int f(int n) { return n ? f(n / 2) * n : 1; }\n__global__ void k(int* a) { *a = f(*a); }",
            {},
            "'f(int)' is recursive",
        ),
        ("__global__ void j() {}\n__global__ void k() { j<<<1, 1>>>(); }", {}, "k.cu:2"),
    ],
)
def test_refusals(source, choices, message):
    with pytest.raises(vliw5.Error, match=re.escape(message)):
        load(source, **choices)


def test_the_il_compiles_to_the_same_machine_code(cli):
    source = cli.root / "examples/languages/logistic.cu"
    Path("k.il").write_text(cli(f"compile {source} --chip hd5870 --emit il").stdout)
    for name, path in [("cuda", source), ("il", "k.il")]:
        cli(f"compile {path} --chip hd5870 -o {name}.bin")
        cli(f"disasm {name}.bin -o {name}.isa")
        cli(f"asm {name}.isa --chip hd5870 --raw -o {name}.raw")
    assert Path("cuda.raw").read_bytes() == Path("il.raw").read_bytes()
