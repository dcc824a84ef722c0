"""Mipmap levels and comparison samplers, against the rules of Direct3D worked out in NumPy."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shading import compute, load, run

import vliw5

SHAPES = [(6, 16), (3, 8), (1, 4), (1, 2), (1, 1)]
LEVELS = [np.random.default_rng(shape).random(shape, np.float32) for shape in SHAPES]
TEXTURE = {"t": LEVELS[0]} | {f"t.mip{k}": LEVELS[k] for k in range(1, len(LEVELS))}
DECLARATIONS = "Texture2D<float> t; SamplerState s; StructuredBuffer<float4> p; RWStructuredBuffer<float> o;"


def filtered(texels, u, v, linear):
    height, width = texels.shape
    if not linear:
        return texels[int(v * height), int(u * width)]
    rows = [np.interp(u * width - 0.5, range(width), row) for row in texels]
    return np.interp(v * height - 0.5, range(height), rows)


def sampled(u, v, detail, magnifies, minifies, blends):
    level = np.clip(detail, 0, len(LEVELS) - 1)
    each = [filtered(texels, u, v, minifies if detail > 0 else magnifies) for texels in LEVELS]
    return np.interp(level, range(len(LEVELS)), each) if blends else each[int(level + 0.5)]


def evaluate(expression, points, sampler="point", **launch):
    shader = compute(DECLARATIONS, f"float4 q = p[i]; o[i] = {expression};", 64)
    inputs = TEXTURE | {"p": np.float32(points), "o": np.zeros(len(points), np.float32)}
    return run(shader, inputs, grid=len(points), samplers={"s": sampler}, **launch)


@pytest.mark.parametrize(
    ("sampler", "filters"),
    [
        ("point", (0, 0, 0)),
        ("linear", (1, 1, 1)),
        ("linear,mip_point", (1, 1, 0)),
        ("point,min_linear", (0, 1, 0)),
        ("linear,min_point,mip_linear", (1, 0, 1)),
    ],
)
def test_each_lane_samples_its_own_level(sampler, filters):
    points = np.random.default_rng(1).random((100, 4)) * [1, 1, 7, 0] - [0, 0, 1, 0]
    wanted = [sampled(u, v, detail, *filters) for u, v, detail, _ in points]
    assert_allclose(evaluate("t.SampleLevel(s, q.xy, q.z)", points, sampler), wanted, atol=1e-5)


@pytest.mark.parametrize("chip", ["hd4870", "hd5870", "hd6970"])
def test_gradients_choose_the_level(chip):
    points = np.random.default_rng(1).random((64, 4))
    details = [np.log2(max(np.hypot(16 * a, 6 * b), 6 * a)) for _, _, a, b in points]
    wanted = [
        sampled(*q[:2], d, 1, 1, 1) + sampled(*q[:2], d - 2, 1, 1, 1) for q, d in zip(points, details, strict=True)
    ]
    both = "t.SampleGrad(s, q.xy, q.zw, float2(0, q.z)) + t.SampleGrad(s, q.xy, q.zw / 4, float2(0, q.z / 4))"
    assert_allclose(evaluate(both, points, "linear", chip=chip), wanted, atol=1e-5)


@pytest.mark.parametrize("chip", ["hd2900xt", "hd5870"])
def test_a_pixel_samples_the_level_of_its_size(chip):
    """The domain is odd, so the last pixels need neighbours that lie outside it."""
    shader = """Texture2D<float> t; SamplerState s;
        float3 main(float2 uv : TEXCOORD) : SV_Target {
          return float3(t.Sample(s, uv), t.SampleBias(s, uv, 1), t.CalculateLevelOfDetail(s, uv));
        }"""
    only_samples = shader.replace("t.CalculateLevelOfDetail(s, uv)", "0")
    detail = np.log2(16 / 5)
    pixels = [((x + 0.5) / 5, (y + 0.5) / 3) for y in range(3) for x in range(5)]
    wanted = np.reshape([[sampled(*uv, detail + bias, 1, 1, 1) for bias in (0, 1)] for uv in pixels], (3, 5, 2))
    launch = {"outputs": ["SV_Target"], "chip": chip, "domain": (5, 3), "samplers": {"s": "linear"}}
    assert_allclose(run(only_samples, TEXTURE, **launch)[..., :2], wanted, atol=1e-5)
    assert_allclose(run(shader, TEXTURE, **launch)[..., 2], detail, atol=1e-5)


def test_loads_and_sizes_of_a_level_that_is_there_or_not():
    points = [[1, 0, level, 0] for level in range(7)]
    assert_array_equal(evaluate("t.Load(q.xyz)", points), [texels[0, 1] for texels in LEVELS[:4]] + [0] * 3)
    sizes = "0; uint w, h, n; t.GetDimensions(q.z, w, h, n); o[i] = 100 * w + 10 * h + n"
    assert evaluate(sizes, points).tolist() == [1665, 835, 415, 215, 115, 5, 5]


def test_an_arrays_slices_do_not_shrink():
    shader = compute("Texture2DArray<int> t; RWStructuredBuffer<int> o;", "o[i] = t.Load(int4(0, 0, i, 1));", 3)
    inputs = {"t": "zeros:3x2x2", "t.mip1": np.int32([7, 8, 9]).reshape(3, 1, 1), "o": "zeros:3"}
    assert run(shader, inputs, grid=3).tolist() == [7, 8, 9]


def test_il_and_the_command_line(cli):
    Path("k.il").write_text("""il_ps_2_0
        dcl_resource_id(0)_type(2d)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
        dcl_output_generic o0
        dcl_literal l0, 0, 1, 0, 0
        load_resource(0) r0, l0.xxxy
        resinfo_resource(0) r1, l0.y
        mov r1.z, r0.x
        mov o0, r1
        end""")
    np.save("a.npy", LEVELS[0])
    np.save("b.npy", LEVELS[1])
    cli("run k.il --chip hd3870 --domain 1x1 --in i0=a.npy --in i0.mip1=b.npy --out o0=o.npy:float32")
    assert np.load("o.npy").ravel().tolist() == [8, 3, LEVELS[1][0, 0], 2]


def test_a_smaller_level_takes_less_traffic():
    shader = compute(
        "Texture2D<float> t; RWStructuredBuffer<float> o; int k;", "o[i] = t.Load(int3(4 * i >> k, 0, k));", 64
    )
    levels = {"t": "zeros:1x256", "t.mip1": "zeros:1x128", "t.mip2": "zeros:1x64", "o": "zeros:64"}
    gpu, kernel = vliw5.Device("hd5870"), load(shader)
    misses = [gpu.run(kernel, grid=64, inputs=levels | {"k": k}).stats["l1"]["misses"] for k in range(3)]
    assert misses == [16, 8, 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t.mip1": LEVELS[2]}, "level 1: it needs a width, height and depth of 8, 3, 1"),
        ({"t.mip1": np.zeros((3, 8), np.uint8)}, "level 1: its type or its number of channels differs"),
        ({"t.mip5": LEVELS[4]}, "level 5: the level before it is the smallest"),
        ({"t.mip7": LEVELS[4]}, "the level before it, i.*mip6, is not given"),
        ({"t.mip0": LEVELS[0]}, "t.mip0: .* 1 to 14"),
        ({"o.mip1": "zeros:1"}, "the shader has no 'o.mip1'"),
    ],
)
def test_wrong_levels(change, message):
    with pytest.raises(vliw5.InputError, match=message):
        run(compute(DECLARATIONS, "o[0] = t[id.xy];"), TEXTURE | {"o": "zeros:1"} | change, grid=1)


@pytest.mark.parametrize("word", ["less", "equal", "less_equal", "greater", "not_equal", "greater_equal"])
def test_comparison_samplers(word):
    depths, references = np.float32([[1, 2], [3, 4]]), np.float32([0, 1, 2.5, 4, np.nan])
    declarations = "Texture2D<float> t; SamplerComparisonState s; Buffer<float> r; RWBuffer<float4> o;"
    body = "o[i] = t.GatherCmp(s, 0.5.xx, r[i]); o[5 + i] = t.SampleCmpLevelZero(s, 0.5.xx, r[i]) * t[uint2(1, 0)];"
    inputs = {"t": depths, "r": references, "o": "zeros:10x4"}
    o = run(compute(declarations, body, 5), inputs, grid=5, samplers={"s": f"linear,{word}"})
    passes = getattr(np, word)(references[:, None], np.float32([3, 4, 2, 1]))
    assert_array_equal(o[:5], passes)
    assert_array_equal(o[5:, 0], 2 * passes.mean(1))
