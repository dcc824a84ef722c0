"""Programs that know nothing of the simulator, through the ICD loader."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ.get("VLIW5_BUILD", Path(__file__).parents[2] / "build")).resolve()
os.environ |= {"OCL_ICD_VENDORS": str(BUILD / "vliw5.icd"), "PYOPENCL_NO_CACHE": "1"}

import pyopencl as cl  # noqa: E402
import pyopencl.array as cla  # noqa: E402
from pyopencl import cltypes  # noqa: E402


@pytest.fixture(scope="module")
def queue():
    context = cl.Context(cl.get_platforms()[0].get_devices())
    return cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)


def kernel(queue, source, options=""):
    return cl.Program(queue.context, source).build(options).all_kernels()[0]


def clinfo(**environment):
    return subprocess.run(["clinfo"], env=os.environ | environment, capture_output=True, text=True, check=True)


def test_clinfo_follows_the_chip():
    done = clinfo(VLIW5_CHIP="juniper", VLIW5_SET="simd.count=6, lds.kib=16")
    assert done.stderr == ""
    assert not re.search(r"error -?\d+|fp64", done.stdout)
    for line in (r"Device Name +hd5770", r"Max compute units +6", r"Local memory size +16384", r"Image support +Yes"):
        assert re.search(line, done.stdout)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("VLIW5_CHIP", "hd5780", "did you mean"),
        ("VLIW5_CHIP", "hd2900xt", "global memory"),
        ("VLIW5_SET", "simd.cont=2", "simd.count"),
        ("VLIW5_FUNCTIONAL", "maybe", "VLIW5_FUNCTIONAL"),
        ("VLIW5_STATS", "no/such/folder", "cannot write"),
    ],
)
def test_a_wrong_environment_leaves_no_device_and_says_why(name, value, cause):
    done = clinfo(**{name: value})
    assert cause in done.stderr
    assert re.search(r"Number of devices +0", done.stdout)


@pytest.mark.parametrize("functional", [False, True])
def test_the_example_gives_numpys_answers_and_statistics(cli, functional):
    environment = os.environ | {"VLIW5_STATS": "stats.jsonl", "VLIW5_FUNCTIONAL": str(int(functional))}
    script = cli.root / "examples/opencl_program.py"
    output = subprocess.check_output([sys.executable, script], env=environment, text=True)
    first, *others = map(json.loads, Path("stats.jsonl").read_text().splitlines())
    assert first["kernel"]["name"] == "transpose"
    assert len(others) >= 2
    assert ("cycles" in first) != functional
    assert int(re.search(r"(\d+) ns", output)[1]) == pytest.approx(0 if functional else first["seconds"] * 1e9, abs=1)


REPEATS = """
import numpy as np, pyopencl as cl, pyopencl.array as cla
queue = cl.CommandQueue(cl.create_some_context(False))
k = cl.Program(queue.context, '''kernel void k(global uint* a, global uint* b, int keep) {
  uint x = a[get_global_id(0)];
  for (int i = 0; i < 4000; ++i) x = x * x + 1;
  b[get_global_id(0)] = keep * b[get_global_id(0)] + 1 + a[0] + (x == 12345);
}''').build().k
a, b = (cla.to_device(queue, np.zeros(1 << 15, np.uint32)) for _ in range(2))
for keep, first in zip([0, 0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 5, 5, 5, 5, 5, 5]):
    a[:1] = np.uint32([first])
    k(queue, a.shape, None, a.data, b.data, np.int32(keep))
    print(b.get()[7])
"""


def test_only_a_launch_that_would_change_nothing_is_not_simulated_again():
    output = subprocess.check_output([sys.executable, "-c", REPEATS], env=os.environ | {"VLIW5_STATS": "stats.jsonl"})
    assert list(map(int, output.split())) == [1, 1, 1, 6, 6, 6, 12, 18, 24]
    launches = list(map(json.loads, Path("stats.jsonl").read_text().splitlines()))
    assert [number for number, stats in enumerate(launches) if stats.pop("host")["seconds"] == 0] == [2, 5]
    assert launches[1] == launches[2]


def test_every_kind_of_argument(queue):
    source = """
    typedef struct { char a; float4 v; short s[3]; } Mixed;
    typedef struct __attribute__((packed)) { char a; int b; } Packed;
    kernel void k(global int* out, char c, short s, char3 c3, long l, float3 f, Mixed m, local int* one, uchar u,
                  constant int* table, local long16* two, global int* null, Packed p, ushort2 last) {
      local int fixed[3];
      const int i = get_local_id(0);
      fixed[i] = 20, one[i] = 21, two[i].s1 = 22;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = c, out[1] = s, out[2] = c3.z, out[3] = l >> 32, out[4] = f.z, out[5] = m.v.w, out[6] = m.s[2];
      out[7] = u, out[8] = table[1], out[9] = null == 0, out[10] = p.b, out[11] = last.y, out[12] = get_work_dim();
      out[13] = fixed[u - 200] + one[u - 200] + two[u - 200].s1, out[14] = (size_t)two % 128;
    }"""
    mixed = np.zeros(1, {"names": ["v", "s"], "formats": ["4f4", "3i2"], "offsets": [16, 32], "itemsize": 48})
    mixed["v"], mixed["s"] = [0, 0, 0, 6], [0, 0, -7]
    out, table = cla.empty(queue, 15, np.int32), cla.to_device(queue, np.int32([0, 9]))
    values = np.int8(-1), np.int16(-2), cltypes.make_char3(0, 0, -3), np.int64(4 << 32), cltypes.make_float3(0, 0, 5)
    rest = np.uint8(200), table.data, cl.LocalMemory(128), None, b"\0\x0b\0\0\1", cltypes.make_ushort2(0, 65000)
    kernel(queue, source)(queue, (1, 1), None, out.data, *values, mixed.tobytes(), cl.LocalMemory(4), *rest)
    assert out.get().tolist() == [-1, -2, -3, 4, 5, 6, -7, 200, 9, 1, 0x100000B, 65000, 2, 63, 0]


def test_the_shape_and_offset_of_a_launch(queue):
    source = """kernel void k(global int* out) {
      if (get_global_id(0) != 17 || get_global_id(1) != 28 || get_global_id(2) != 39) return;
      for (int i = 0; i < 3; ++i) {
        out[i] = get_global_size(i), out[3 + i] = get_local_size(i), out[6 + i] = get_num_groups(i);
        out[9 + i] = get_global_offset(i), out[12 + i] = get_group_id(i), out[15 + i] = get_local_id(i);
      }
    }"""
    out = cla.empty(queue, (6, 3), np.int32)
    kernel(queue, source)(queue, (8, 9, 10), (2, 3, 5), out.data, global_offset=(10, 20, 30))
    assert out.get().tolist() == [[8, 9, 10], [2, 3, 5], [4, 3, 2], [10, 20, 30], [3, 2, 1], [1, 2, 4]]


def test_a_constant_pointer_may_lead_to_a_table_or_a_buffer(queue):
    source = """constant int a[] = {1, 2, 3}, b[] = {4, 5, 6};
    __attribute__((noinline)) int last(constant int* p, int n) { return p[n]; }
    kernel void k(global int* out, constant int* c, int n) {
      const int i = get_global_id(0);
      out[i] = mad_hi(1 << 30, 4 * i, last(i == 0 ? a : i == 1 ? b : c, n));
    }"""
    out, given = cla.empty(queue, 3, np.int32), cla.to_device(queue, np.int32([7, 8, 9]))
    kernel(queue, source)(queue, (3,), None, out.data, given.data, np.int32(2))
    assert out.get().tolist() == [3, 6 + 1, 9 + 2]


def test_global_atomics_reach_their_own_words(queue):
    source = """kernel void k(global int* a) {
      const int i = get_global_id(0);
      atomic_inc(a + i % 2), atomic_max(a + 2, i), atomic_xchg(a + 3, 40);
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_cmpxchg(a + 5, 1, 50), atomic_cmpxchg(a + 6, 2, 60);
    }"""
    out = cla.to_device(queue, np.ones(7, np.int32))
    kernel(queue, source)(queue, (200,), None, out.data)
    assert out.get().tolist() == [101, 101, 199, 40, 1, 50, 1]


def test_global_atomics_return_the_old_value_to_their_own_thread(queue):
    source = """constant int table[] = {5, -3, 8, 1};
    kernel void k(global int* a, global int* old) {
      const int i = get_global_id(0) + 24 * (get_global_id(1) + 30 * get_global_id(2)), v = table[i % 4];
      global int *p = a + 12 * i, *q = old + 12 * i;
      if (i % 7 == 0) return;
      q[0] = atomic_add(p, get_local_id(0)), q[1] = atomic_sub(p + 1, v), q[2] = atomic_xchg(p + 2, v);
      q[3] = atomic_min(p + 3, v), q[4] = atomic_max(p + 4, v), q[5] = atomic_min((global uint*)p + 5, v);
      q[6] = atomic_max((global uint*)p + 6, v), q[7] = atomic_and(p + 7, v), q[8] = atomic_or(p + 8, v);
      q[9] = atomic_xor(p + 9, v), q[10] = atomic_cmpxchg(p + 10, p[10] + i % 2, v), q[11] = atomic_dec(p + 11);
    }"""
    first = np.random.default_rng(1).integers(-99, 99, (24 * 30 * 8, 12), np.int32)
    a, old = cla.to_device(queue, first), cla.to_device(queue, first * 0)
    kernel(queue, source)(queue, (24, 30, 8), (6, 5, 4), a.data, old.data)
    i, p = np.arange(len(first)), first.T
    v, ran = np.int32([5, -3, 8, 1])[i % 4], i % 7 != 0
    unsigned = [f(p[n].view(np.uint32), v.view(np.uint32)).view(np.int32) for f, n in [(np.fmin, 5), (np.fmax, 6)]]
    wanted = [p[0] + i % 6, p[1] - v, v, np.fmin(p[3], v), np.fmax(p[4], v), *unsigned, p[7] & v, p[8] | v, p[9] ^ v]
    wanted += [np.where(i % 2, p[10], v), p[11] - 1]
    assert np.array_equal(a.get(), np.where(ran, wanted, p).T)
    assert np.array_equal(old.get(), first * ran[:, None])


@pytest.mark.parametrize("cautious", [False, True])
def test_a_counter_compacts_and_a_loop_of_exchanges_adds_floats(queue, cautious):
    source = """kernel void k(global uint* count, global int* kept, volatile global uint* sum) {
      const int i = get_global_id(0);
      if (i % 3 == 0 && (!CAUTIOUS || isnormal(as_float(i + 0x1000000)))) kept[atomic_inc(count)] = i;
      uint seen = sum[i % 50], expected;
      do seen = atomic_cmpxchg(sum + i % 50, expected = seen, as_uint(as_float(seen) + 0.5f));
      while (seen != expected);
    }"""
    count, kept, total = (cla.to_device(queue, np.zeros(n, np.int32)) for n in (1, 1000, 50))
    kernel(queue, source, f"-DCAUTIOUS={cautious:d}")(queue, (3000,), (100,), count.data, kept.data, total.data)
    assert count.get()[0] == 1000
    assert sorted(kept.get()) == list(range(0, 3000, 3))
    assert (total.get().view(np.float32) == 30).all()


@pytest.mark.parametrize("space", ["local", "private", "global"])
def test_unaligned_vectors_and_packed_structs(queue, space):
    source = """typedef struct __attribute__((packed)) { long a; float4 b; short c; } Packed;
    kernel void k(global uchar* bytes, global uchar* out, int one) {
      DECLARATION;
      for (int i = 0; i < 48; ++i) a[i] = bytes[i];
      const int at = one + get_global_id(0);
      vstore16(vload16(0, a + at), 0, out), vstore3(vload3(0, a + at), 0, out + 16);
      vstore16(vload16(0, (SPACE ushort*)a + at), 0, (global ushort*)(out + 22));
      SPACE Packed* p = (SPACE Packed*)(a + at);
      ((global long*)out)[7] = p->a, ((global float4*)out)[4] = p->b, ((global short*)out)[40] = p->c;
      p->a = 0x0807060504030201 * one, p->b.y = one, vstore8((uchar8)one, 0, a + at + 30);
      for (int i = 0; i < 48; ++i) out[84 + i] = a[i];
    }"""
    declaration = "global uchar* a = bytes" if space == "global" else "SPACE uchar a[48] __attribute__((aligned(4)))"
    built = kernel(queue, source.replace("DECLARATION", declaration), f"-DSPACE={space}")
    for at in (1, 2, 3):
        a = np.arange(64, 112, dtype=np.uint8)
        given, out = cla.to_device(queue, a), cla.to_device(queue, np.zeros(132, np.uint8))
        built(queue, (1,), None, given.data, out.data, np.int32(1), global_offset=(at - 1,))
        read = [a[at:][:16], a[at:][:3], [0] * 3, a[2 * at :][:32], [0] * 2, a[at:][:26], [0] * 2]
        assert out.get()[:84].tolist() == np.concatenate(read).tolist()
        a[at:][:8], a[at + 12 :][:4], a[at + 30 :][:8] = range(1, 9), np.float32([1]).view(np.uint8), 1
        assert out.get()[84:].tolist() == a.tolist()


def test_a_private_array_keeps_its_stated_alignment(queue):
    source = """kernel void k(global uint* out) {
      volatile int first[3] = {1, 2, 3}, a[4] __attribute__((aligned(64))) = {0};
      volatile size_t address = (size_t)a;
      *out = address % 64 + first[*out] + a[*out];
    }"""
    out = cla.to_device(queue, np.uint32([2]))
    kernel(queue, source)(queue, (1,), None, out.data)
    assert out.get()[0] == 3


def test_halves_are_stored_in_private_memory(queue):
    source = """kernel void k(global float* in, global short* out) {
      volatile short halves[3] = {0};
      vstore_half2(vload2(0, in), 0, (half*)halves + 1);
      for (int i = 0; i < 3; ++i) out[i] = halves[i];
    }"""
    given, out = cla.to_device(queue, np.float32([1.5, -3])), cla.empty(queue, 3, np.float16)
    kernel(queue, source)(queue, (1,), None, given.data, out.data)
    assert out.get().tolist() == [0, 1.5, -3]


def test_the_classes_of_floats(queue):
    source = """kernel void k(global float* a, global int* out) {
      const float x = a[get_global_id(0)];
      out[get_global_id(0)] = isnormal(x) + 2 * isfinite(x) + 4 * isinf(x) + 8 * isnan(x) + 16 * (isinf(x) || isnan(x));
    }"""
    a = cla.to_device(queue, np.float32([0, -1e-40, 2.0**-126, -3.4e38, np.inf, -np.inf, np.nan]))
    out = cla.empty(queue, 7, np.int32)
    kernel(queue, source)(queue, (7,), None, a.data, out.data)
    assert out.get().tolist() == [2, 2, 3, 3, 20, 20, 24]


def test_vector_code_that_crashes_the_back_end_is_built_in_scalars(queue):
    source = """kernel void k(global uint2* a, uint n) {
      uint2 x = (uint2)(n, n + 1), y = (uint2)get_local_id(0);
      for (int i = 0; i < n; ++i) x = y * x + y, y = x * y + x;
      a[get_global_id(0)] = y;
    }"""
    out = cla.empty(queue, (4, 2), np.uint32)
    kernel(queue, source)(queue, (4,), None, out.data, np.uint32(3))
    x, y = np.uint32([3, 4]), np.arange(4, dtype=np.uint32)[:, None]
    for _ in range(3):
        x = y * x + y
        y = x * y + x
    assert np.array_equal(out.get(), y)


@pytest.mark.parametrize("size", [3, 4, 6, 40])
def test_a_private_array_sees_its_indexed_writes(queue, size):
    source = """kernel void k(global uint* rows, int steps) {
      global uint* row = rows + SIZE * get_global_id(0);
      uint a[SIZE];
      for (int j = 0; j < SIZE; ++j) a[j] = row[j];
      for (int j = 0; j < steps; ++j) a[a[0] % SIZE] += j, a[0] += a[1];
      for (int j = 0; j < SIZE; ++j) row[j] = a[j];
    }"""
    rows = np.random.default_rng(1).integers(1000, size=(64, size), dtype=np.uint32)
    out = cla.to_device(queue, rows)
    kernel(queue, source, f"-DSIZE={size}")(queue, (64,), None, out.data, np.int32(9))
    for j in range(9):
        rows[np.arange(64), rows[:, 0] % size] += j
        rows[:, 0] += rows[:, 1]
    assert np.array_equal(out.get(), rows)


@pytest.mark.parametrize(("name", "dtype"), [("uchar", np.uint8), ("ushort", np.uint16)])
def test_narrow_vectors_of_three_are_stored(queue, name, dtype):
    source = "kernel void k(global T* in, global T3* out) { out[0] = vload3(0, in), out[1] = vload3(0, in + 1); }"
    values, out = cla.to_device(queue, np.array([1, 2, 3, 4], dtype)), cla.empty(queue, (2, 4), dtype)
    kernel(queue, source, f"-DT={name} -DT3={name}3")(queue, (1,), None, values.data, out.data)
    assert out.get()[:, :3].tolist() == [[1, 2, 3], [2, 3, 4]]


def test_a_program_survives_as_a_binary(queue):
    program = cl.Program(queue.context, "kernel void k(global int* a) { *a = N; }").build(["-D", '"N=3 + 4"'])
    again = cl.Program(queue.context, [queue.device], program.binaries).build()
    out = cla.empty(queue, 1, np.int32)
    again.k(queue, (1,), None, out.data)
    assert out.get()[0] == 7


def test_a_transfer_takes_simulated_time(queue):
    data = np.zeros(1 << 20, np.uint8)
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 2 * data.size)
    write = cl.enqueue_copy(queue, buffer, data).profile
    copy = cl.enqueue_copy(queue, buffer, buffer, dst_offset=data.size, byte_count=data.size).profile
    assert write.queued <= write.submit <= write.start < write.end == copy.start
    assert copy.end - copy.start == pytest.approx(2 * data.size / 153.6, abs=1)


def test_an_overrun_is_reported_once(queue, capfd):
    values = cla.zeros(queue, 4, np.int32)
    overrun = kernel(queue, "kernel void overrun(global int* a) { a[get_global_id(0)] += 1; }")
    for _ in range(2):
        overrun(queue, (7,), None, values.data).wait()
    assert capfd.readouterr().err.count("kernel overrun: 6 accesses were out of range") == 1


def test_a_sub_buffer_has_its_own_bounds(queue, capfd):
    whole = cla.zeros(queue, 4096, np.int32)
    first, second = (whole.data.get_sub_region(start, 16) for start in (4096, 8192))
    source = """kernel void stray(global int* a, global int* b) {
        int i = get_global_id(0);
        a[i - 1] = 1;
        b[i] = 2;
    }"""
    kernel(queue, source)(queue, (1026,), None, first, second).wait()
    expected = np.zeros(4096, np.int32)
    expected[1024:1028], expected[2048:2052] = 1, 2
    assert np.array_equal(whole.get(), expected)
    assert f"kernel stray: {2 * (1026 - 4)} accesses were out of range" in capfd.readouterr().err


def test_a_sub_buffer_and_its_parent_share_their_words(queue):
    whole = cla.zeros(queue, 4096, np.int32)
    source = "kernel void k(global int* whole, global int* part) { part[1] = 7; whole[0] = whole[1025] + 1; }"
    kernel(queue, source)(queue, (1,), None, whole.data, whole.data.get_sub_region(4096, 16)).wait()
    assert whole.get()[[0, 1025]].tolist() == [8, 7]


def test_a_build_error_comes_back_as_the_log(queue):
    with pytest.raises(cl.RuntimeError, match=r"(?s)BUILD_PROGRAM_FAILURE.*:2:\d+: error.*undeclared"):
        kernel(queue, "kernel void k(global int* a) {\n*a = b; }")
