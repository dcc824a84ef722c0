"""DirectCompute's resources, and pixel shaders."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shading import compute, load, run

import vliw5


def test_structured_buffers_are_packed_tightly():
    declarations = "struct S { float3 a; float b; float2 c; }; StructuredBuffer<S> s; RWStructuredBuffer<float3> o;"
    s = np.random.default_rng(1).random((64, 6), np.float32)
    o = run(compute(declarations, "o[i] = s[i].a * s[i].b + s[i].c.y;", 64), {"s": s, "o": "zeros:64x3"}, grid=64)
    assert_array_equal(o, s[:, :3] * s[:, 3:4] + s[:, 5:])


def test_constant_buffers_have_direct3ds_packing():
    declarations = """cbuffer C { float a; float3 b; float2 c; float3 d; float e[2]; float f;
        float2x3 m; row_major float2x3 n; };
        cbuffer D { float late : packoffset(c1.z); }; RWStructuredBuffer<float> o;"""
    reads = ["a", "b.x", "c.y", "d.x", "e[0]", "e[i + 1]", "f", "m[1][2]", "n[1][2]", "late"]
    shader = compute(declarations, "".join(f"o[{k}] = {read};" for k, read in enumerate(reads)))
    words = np.arange(40, dtype=np.float32)
    whole_buffers = {"C": words, "D": words, "o": "zeros:10"}
    assert run(shader, whole_buffers, grid=1).tolist() == [0, 1, 5, 8, 12, 16, 17, 29, 38, 6]
    matrix = [[1, 2, 3], [4, 5, 6]]
    members = {"a": 1, "b": [2, 0, 0], "c": [0, 3], "d": [4, 0, 0], "e": [5, 6], "f": 7, "m": matrix, "n": matrix}
    assert run(shader, members | {"late": 8, "o": "zeros:10"}, grid=1).tolist() == [1, 2, 3, 4, 5, 6, 7, 6, 6, 8]
    by_rows = run(shader, whole_buffers, grid=1, build_options="-Zpr")
    assert by_rows[7] == 26


def test_byte_address_buffers():
    body = "uint size; b.GetDimensions(size); o.Store4(16 * i, o.Load4(16 * i).wzyx + b.Load2(8 * i).xyxy + size);"
    b, o = np.arange(16, dtype=np.uint32), np.arange(32, dtype=np.uint32).reshape(8, 4)
    result = run(compute("ByteAddressBuffer b; RWByteAddressBuffer o;", body, 8), {"b": b, "o": o}, grid=8)
    assert_array_equal(result, o[:, ::-1] + np.tile(b.reshape(8, 2), 2) + 64)


def test_reads_past_the_end_give_zeros_and_writes_are_dropped():
    shader = compute("StructuredBuffer<int> s; RWStructuredBuffer<int> o;", "o[i] = s[i] + 1;", 8)
    assert run(shader, {"s": [5, 6], "o": "zeros:4"}, grid=8).tolist() == [6, 7, 1, 1]


def test_append_and_consume():
    declarations = "ConsumeStructuredBuffer<int> s; AppendStructuredBuffer<int> o;"
    shader = compute(declarations, "int x = s.Consume(); if (x % 3 == 0) o.Append(x);", 64)
    inputs = {"s": np.arange(200, dtype=np.int32), "s.counter": 200, "o": "zeros:128"}
    o, count, left = run(shader, inputs, ["o", "o.counter", "s.counter"], grid=128)
    assert sorted(o[: count[0]]) == list(range(72, 200, 3))
    assert left.tolist() == [72]


def test_textures_and_typed_buffers():
    shader = """Texture2D<float4> t; Buffer<uint> b; RWTexture3D<float> o; SamplerState s;
        [numthreads(4, 2, 2)] void main(uint3 p : SV_DispatchThreadID) {
          uint w, h, d;
          o.GetDimensions(w, h, d);
          o[p] = t[p.xy].g + b[p.z] + t.SampleLevel(s, float2(1.25, 0.25), 0).r + w + 10 * h + 100 * d;
        }"""
    t = np.random.default_rng(1).integers(0, 256, (2, 4, 4), np.uint8)
    inputs = {"t": t, "b": np.array([7, 9, 11, 13], np.uint8), "o": "zeros:4x2x4"}
    o = run(shader, inputs, grid=(4, 2, 4), samplers={"s": "linear,wrap"})
    assert_allclose(o, (t[..., 1] + t[0, :2, 0].mean()) / 255 + inputs["b"][:, None, None] + 424.0, rtol=1e-6)


def test_interlocked_operations():
    body = """if (i % 128 == 0) total = 0;
        GroupMemoryBarrierWithGroupSync();
        InterlockedAdd(total, i);
        GroupMemoryBarrierWithGroupSync();
        InterlockedMax(o[0], total);
        InterlockedMin(o[1], 5 - int(i));
        InterlockedCompareStore(o[2], i - 300, 1000);
        InterlockedXor(t[uint2(1, 0)], i % 255);"""
    shader = compute("groupshared int total; RWStructuredBuffer<int> o; RWTexture2D<uint> t;", body, 128)
    o, t = run(shader, {"o": [0, 0, -100], "t": "zeros:1x2"}, ["o", "t"], grid=256)
    assert o.tolist() == [sum(range(128, 256)), -250, 1000]
    assert t.tolist() == [[0, 255]]


@pytest.mark.parametrize("chip", ["hd4870", "hd5870", "hd6970"])
def test_shared_memory(chip):
    declarations = "groupshared float2 a[128]; groupshared float b[128]; RWStructuredBuffer<float> o;"
    body = """a[i] = float2(o[i], i); b[i] = 2 * i;
        GroupMemoryBarrierWithGroupSync();
        o[i] = a[127 - i].x + a[i ^ 1].y + b[i / 2];"""
    shader = compute(declarations, body, 128).replace("SV_DispatchThreadID", "SV_GroupThreadID")
    i = np.arange(128)
    assert_array_equal(run(shader, {"o": np.float32(i**2)}, chip=chip, grid=128), (127 - i) ** 2 + (i ^ 1) + i // 2 * 2)


def test_on_rv770_a_thread_writes_only_its_own_shared_memory():
    shader = compute("groupshared int a[64]; RWStructuredBuffer<int> o;", "a[63 - i] = i; o[i] = a[5];", 64)
    with pytest.raises(vliw5.InputError, match=r"shader.hlsl:4.* a thread stores only to"):
        load(shader, chip="hd4870")


def test_indexed_arrays_and_arrays_of_resources():
    declarations = "static const int K[5] = {3, 1, 4, 1, 5}; Buffer<int> b[2]; RWStructuredBuffer<int> o;"
    body = """int a[20];
        [loop] for (int k = 0; k < 20; ++k) a[k] = k * K[i % 5];
        o[i] = a[19 - i];
        for (int n = 0; n < 2; ++n) o[i] += b[n][0];"""
    o = run(compute(declarations, body, 20), {"b[0]": [100], "b[1]": [1000], "o": "zeros:20"}, grid=20)
    assert o.tolist() == [(19 - i) * [3, 1, 4, 1, 5][i % 5] + 1100 for i in range(20)]


def test_a_resource_in_a_structure_whose_method_uses_it():
    declarations = "struct Pile { RWBuffer<int> all; int at(uint k) { return all[k]; } }; Pile a; Pile b;"
    shader = compute(declarations, "b.all[i] = a.at(i) + b.at(i);", 2)
    assert run(shader, {"a.all": [1, 2], "b.all": [10, 20]}, ["b.all"], grid=2).tolist() == [11, 22]


@pytest.mark.parametrize("chip", ["hd2900xt", "hd3870", "hd4870", "hd5870", "hd6970"])
def test_a_pixel_shader(chip):
    shader = """Texture2D t; SamplerState s; float least;
        struct Out { float4 colour : SV_Target0; float2 position : SV_Target1; };
        Out main(float4 p : SV_Position, float2 uv : TEXCOORD0) {
          Out o = {t.Sample(s, uv), p.xy + ddx(uv.x)};
          clip(o.colour.r - least);
          return o;
        }"""
    t = np.random.default_rng(1).random((8, 16, 4), np.float32)
    kept = t[..., :1] >= 0.5
    outputs = ["SV_Target0", "position"]
    result = vliw5.Device(chip).run(
        load(shader, chip=chip), domain=(16, 8), inputs={"t": t, "least": 0.5}, outputs=outputs
    )
    assert_array_equal(result.outputs["SV_Target0"], t * kept)
    assert_array_equal(result.outputs["position"], (np.dstack(np.meshgrid(range(16), range(8))) + 0.5 + 1 / 16) * kept)
    assert result.stats["work"]["surviving_pixels"] == kept.sum()


def test_hlsl_as_it_was_written_for_direct3d_9():
    shader = "sampler2D t; float4 main(float2 uv : TEXCOORD0, float2 p : VPOS) : COLOR { return tex2D(t, uv) + p.x; }"
    t = np.random.default_rng(1).random((2, 4, 4), np.float32)
    o = run(shader, {"t": t}, ["SV_TARGET"], chip="hd2900xt", domain=(4, 2))
    assert_array_equal(o, t + np.float32([0.5, 1.5, 2.5, 3.5])[:, None])


def test_glsl_as_it_was_written_for_r600():
    shader = """uniform sampler2DRect t; uniform sampler2D u; uniform float scale; varying vec2 uv;
        void main() { gl_FragColor = texture2DRect(t, gl_TexCoord[0].xy) * scale + texture2D(u, uv); }"""
    t, u = np.random.default_rng(1).random((2, 4, 8, 4), np.float32)
    inputs = {"t": t, "u": u, "scale": 3, "gl_TexCoord": [8, 4]}
    assert_allclose(run(shader, inputs, ["gl_FragColor"], "old.frag", "hd2900xt", domain=(8, 4)), t * 3 + u, rtol=1e-6)


def test_doubles_in_a_fragment_shader_from_rv670_on():
    shader = """#version 400
        uniform double x; out uvec2 bits;
        void main() { bits = unpackDouble2x32(x * double(gl_FragCoord.x) + 0.1lf); }"""
    bits = run(shader, {"x": np.pi}, ["bits"], "d.frag", "hd3870", domain=(8, 1))
    assert_array_equal(bits.view(np.float64).ravel(), np.pi * (np.arange(8) + 0.5) + 0.1)
    with pytest.raises(vliw5.InputError, match="d.frag:3.*double"):
        load(shader, "d.frag", "hd2900xt")


def test_glsl_buffers_have_their_stated_layout():
    shader = """#version 430
        layout(local_size_x = 4) in;
        layout(std430) buffer Points { float scale; vec3 p[]; };
        layout(std140) uniform Steps { float step[2]; };
        void main() { p[gl_LocalInvocationID.x] = vec3(scale * step[1], p.length(), gl_NumWorkGroups.x); }"""
    o = run(shader, {"Points": np.full((5, 4), 3, np.float32), "step": [1, 2]}, ["Points"], "s.comp", grid=4)
    assert o[1:].tolist() == [[6, 4, 1, 3]] * 4
