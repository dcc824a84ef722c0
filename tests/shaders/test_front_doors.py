"""Names and types in a launch, the forms of a file, and what is refused."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from shading import compute, load, run

import vliw5

SCALE = compute(
    "float2 k; int unused; StructuredBuffer<float2> s; RWStructuredBuffer<float> o;", "o[i] = dot(k, s[i]);", 2
)
INPUTS = {"k": [1, 10], "s": np.float32([[1, 2], [3, 4]]), "o": "zeros:2"}
LAUNCH = "--chip hd5870 --grid 2 --in k=1,10 --in s=1,2,3,4 --in o=zeros:2 --out o=o.npy"
GLSL = """#version 450
    layout(local_size_x = 2) in;
    layout(binding = 0) uniform K { vec2 k; };
    layout(binding = 1) readonly buffer S { vec2 s[]; };
    layout(binding = 2) buffer O { float o[]; };
    void main() { o[gl_LocalInvocationIndex] = dot(k, s[gl_LocalInvocationIndex]); }"""


def spirv(*options):
    Path("a.comp").write_text(GLSL)
    subprocess.run(["glslangValidator", "-V", "--quiet", *options, "a.comp", "-o", "a.spv"], check=True)
    return Path("a.spv").read_bytes()


def test_every_form_runs_by_the_sources_names(cli):
    spirv()
    Path("a.hlsl").write_text(SCALE)
    Path("WINDOWS.HLSL").write_bytes(b"\xef\xbb\xbf" + SCALE.replace("\n", "\r\n").encode())
    cli("compile a.hlsl --chip hd5870 --emit il -o a.il")
    cli("compile a.hlsl --chip hd5870 -o a.bin")
    assert cli("compile a.il --chip hd5870").stdout == cli("compile a.hlsl --chip hd5870").stdout
    for name in ["a.hlsl", "WINDOWS.HLSL", "a.comp", "a.spv", "a.il", "a.bin"]:
        cli(f"run {name} {LAUNCH}")
        assert np.load("o.npy").tolist() == [21, 43]
        Path("o.npy").unlink()


def test_a_module_without_names_goes_by_its_bindings():
    inputs = {"binding0": np.float32([1, 10]), "binding1": INPUTS["s"], "binding2": "zeros:2"}
    gpu = vliw5.Device("hd5870")
    result = gpu.run(gpu.load(spirv("-g0")), grid=2, inputs=inputs, outputs=["binding2"])
    assert result.outputs["binding2"].tolist() == [21, 43]


def test_a_module_from_a_language_that_is_newer_than_the_tools():
    op_source, glsl, slang = 3 << 16 | 3, 2, 11
    before, after = spirv().split(np.uint32([op_source, glsl]).tobytes())
    gpu = vliw5.Device("hd5870")
    kernel = gpu.load(before + np.uint32([op_source, slang]).tobytes() + after)
    assert gpu.run(kernel, grid=2, inputs=INPUTS, outputs=["o"]).outputs["o"].tolist() == [21, 43]


def test_a_kernel_travels_and_fills_a_resident_buffer():
    gpu, o = vliw5.Device("hd5870"), vliw5.Buffer(np.zeros(2, np.float32))
    gpu.run(pickle.loads(pickle.dumps(load(SCALE))), grid=2, inputs=INPUTS | {"o": o, "unused": 3})
    assert o.array.tolist() == [21, 43]


def test_entry_points(cli):
    Path("two.hlsl").write_text(SCALE.replace("main", "first") + "\n[numthreads(1, 1, 1)] void second() { o[1] = 5; }")
    assert [kernel["name"] for kernel in cli.json("compile two.hlsl --chip hd5870")["kernels"]] == ["first", "second"]
    assert "choose a kernel (--kernel NAME): first, second" in cli.error(f"run two.hlsl {LAUNCH}")
    assert "did you mean 'second'" in cli.error(f"run two.hlsl --kernel secnod {LAUNCH}")
    cli(f"run two.hlsl --kernel second {LAUNCH}")
    assert np.load("o.npy").tolist() == [0, 5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"s": np.zeros((2, 2))}, "s: the kernel declares float32, but the array holds float64"),
        ({"k": np.int32([1, 2])}, "k: the kernel declares float32, but the array holds int32"),
        ({"k": [1, 2, 3]}, "k: the shader declares 2 numbers, but 3 were given"),
        ({"s": [1, 2, 3]}, "s: its elements lie 8 bytes apart"),
        ({"unused": 0.5}, "unused: "),
        ({"unsued": 1}, "the shader has no 'unsued'.*did you mean 'unused'"),
        ({"k": None}, "k: the shader uses it, so it needs an input"),
        ({"o": None}, "o: the shader uses it, so it needs an input"),
    ],
)
def test_wrong_inputs(change, message):
    with pytest.raises(vliw5.InputError, match=message):
        run(SCALE, {name: value for name, value in (INPUTS | change).items() if value is not None}, grid=2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.hlsl", SCALE.replace("dot(k, s[i])", "WaveActiveSum(k.x)"), "a.hlsl:4: .*no wave intrinsics"),
        ("a.hlsl", SCALE.replace("uint i", "uint16_t i"), "a.hlsl:3: .*no 16-bit arithmetic"),
        ("a.hlsl", SCALE.replace("s[i]", "t[i]"), "a.hlsl:4: 't' : unknown variable"),
        ("a.hlsl", '\n#include "absent.h"\n' + SCALE, "a.hlsl:2: .*absent.h"),
        ("a.hlsl", "float4 main(float4 p : P) : SV_Position { return p; }", "this is a vertex shader"),
        pytest.param("a.hlsl", SCALE.replace("s[i]", "m" + "._11_22" * 40), "a.hlsl: .*too long an", id="chain"),
        pytest.param("a.hlsl", SCALE.replace("s[i]", "any(" * 20000), "a.hlsl: .*more than 256 deep", id="nest"),
        ("a.geom", "void main() {}", "this is a geometry shader"),
        ("a.spv", SCALE, "this is not SPIR-V"),
    ],
)
def test_refusals(name, text, message):
    with pytest.raises(vliw5.InputError, match=message):
        load(text, name)


def test_a_chip_without_compute_mode():
    with pytest.raises(vliw5.InputError, match="needs compute mode, which hd3870 lacks"):
        load(SCALE, chip="hd3870")


@pytest.mark.parametrize("words", [1, 2, 3, 4])
def test_an_extended_instruction_without_its_operands(cli, words):
    op_ext_inst = 12
    instruction = np.uint32([words << 16 | op_ext_inst, *range(1, words)])
    Path("bare.spv").write_bytes(spirv() + instruction.tobytes())
    assert "bare.spv" in cli.error("compile bare.spv --chip hd5870")


def test_a_module_that_is_cut_short(cli):
    Path("cut.spv").write_bytes(spirv()[:-40])
    assert "cut.spv" in cli.error("compile cut.spv --chip hd5870")


def test_without_glslang_the_message_names_its_package(cli, monkeypatch):
    Path("a.hlsl").write_text(SCALE)
    monkeypatch.setenv("PATH", "")
    assert "it is in the package glslang-tools" in cli.error("compile a.hlsl --chip hd5870")
    cli(f"compile {cli.root}/examples/scale.il")
