"""Inputs and outputs take, or are held to, the types that the kernel uses."""

from pathlib import Path

import numpy as np
import pytest

import vliw5

gpu = vliw5.Device("hd5870")
HEAD = """il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_output_generic o0
dcl_cb cb0[2]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
"""
FETCH = "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n"


def pixel(body, **inputs):
    kernel = gpu.compile(f"{HEAD}{body}\nend\n")
    return gpu.run(kernel, domain=(1, 1), inputs=inputs, outputs=["o0"]).outputs["o0"][0, 0]


@pytest.mark.parametrize(
    ("body", "numbers", "right"),
    [
        ("dmul o0.xy, cb0[0].xy, cb0[0].xy", 1.5, np.float64(2.25)),
        ("ddiv o0.xy, cb0[0].xy, cb0[0].zw", [3, 2], np.float64(1.5)),
        ("dadd o0.xy, cb0[0].xy, cb0[0].xy", "0,0x40040000", np.float64(5)),
        ("iadd o0, cb0[0].x, cb0[0].y", [3, 4], np.int32(7)),
        ("itof r1, cb0[0].x\nmul o0, r1, cb0[0].y", [3, 0.5], np.float32(1.5)),
        ("d2f r1.x, cb0[0].xy\nmul o0, r1.x, cb0[0].z", [3, 0.5], np.float32(1.5)),
        (
            "mov r1, cb0[0]\nmov r2.x, cb0[0].z\nwhileloop\nbreak_logicalz r2.x\ndadd r1.xy, r1.xy, r1.xy\n"
            "ushr r2.x, r2.x, cb0[0].w\nendloop\nmov o0.xy, r1.xy",
            [1.5, 2, 1],
            np.float64(6),
        ),
    ],
)
def test_plain_numbers_and_outputs_take_the_kernels_type(body, numbers, right):
    found = pixel(body, cb0=numbers)[0]
    assert (found, found.dtype) == (right, right.dtype)


@pytest.mark.parametrize(("body", "wrong"), [("dadd o0.xy, r0.xy, r0.zw", np.float32), ("add o0, r0, r0", np.float64)])
def test_floats_of_the_other_width_are_refused_unless_raw(body, wrong):
    texture = np.ones((1, 1, 2)).view(wrong)
    with pytest.raises(vliw5.InputError, match=r"i0: .*float\d\d.*float\d\d.*:raw.*Raw"):
        pixel(FETCH + body, i0=texture)
    assert pixel(FETCH + body, i0=vliw5.Raw(texture)).tobytes() == pixel(FETCH + body, i0=texture.view("u4")).tobytes()


def test_mixed_use_and_copies_pass():
    texel = np.array([[[0, 1.875, 3, 0]]], np.float32)  # The double 1.0, and a float.
    assert pixel(FETCH + "d2f r1.x, r0.xy\nadd o0, r1.x, r0.z", i0=texel)[0] == 4
    assert pixel(FETCH + "mov o0, r0", i0=np.array([[[0.1, 0.2]]])).tolist() == [0.1, 0.2]


def test_a_register_that_both_sides_of_a_branch_replace_carries_no_type_past_it():
    kernel = gpu.assemble("""ALU_PUSH_BEFORE:
          x: PRED_SETNE_INT ____, R1.x, 0 UPDATE_EXEC_MASK UPDATE_PRED
        ALU:
          x: MOV R0.x, R2.x
          y: MOV R0.y, R2.y
        ELSE
        ALU_POP_AFTER:
          x: MOV R0.x, R2.z
          y: MOV R0.y, R2.w
        ALU:
          x: ADD_64 R3.x, R0.y, R0.y
          y: ADD_64 R3.y, R0.x, R0.x
        """)
    inputs = {"R0.xy": np.ones((1, 2), np.float32), "R1.x": 0, "R2": [1.5, 4]}
    assert gpu.run(kernel, grid=1, inputs=inputs, outputs=["R3.xy"]).outputs["R3.xy"].tolist() == [8]


def test_a_pointer_is_held_to_its_declared_type(cli):
    Path("k.cl").write_text("kernel void k(global float* v) { v[get_global_id(0)] += 1; }")
    np.save("v.npy", np.zeros(2))
    words = "run k.cl --chip hd5870 --grid 2 --arg v.npy"
    assert "pointer to float32, but the array holds float64" in cli.error(words)
    cli(f"{words}:raw")
    assert gpu.run("k.cl", grid=1, args=[np.zeros(4, np.uint8)], outputs={"arg0": "f4"}).outputs["arg0"] == [1]


def test_numpy_s_default_scalars_take_the_declared_types():
    Path("k.cl").write_text("kernel void k(global float* v, float a, int n, int on) { *v = a * n + on; }")
    arguments = [[0], np.mean([1, 2]), np.prod([2, 3]), np.True_]
    assert gpu.run("k.cl", grid=1, args=arguments, outputs="arg0").outputs["arg0"] == [10]
    with pytest.raises(vliw5.InputError, match=r"arg2 \(n\)"):
        gpu.run("k.cl", grid=1, args=[[0], 1, np.int64(2**40), 1])
    Path("k.hlsl").write_text("float a; RWStructuredBuffer<float> v; [numthreads(1,1,1)] void main() { v[0] = a; }")
    assert gpu.run("k.hlsl", grid=1, inputs={"a": np.mean([1, 2]), "v": [0]}, outputs="v").outputs["v"] == [1.5]


def test_rows_of_three_are_refused_for_vectors_that_take_the_room_of_four():
    Path("k.cl").write_text("kernel void k(global float3* v) { v[1] = 1; }")
    with pytest.raises(vliw5.InputError, match="Pad its rows to four"):
        gpu.run("k.cl", grid=1, args=[np.zeros((4, 3), np.float32)])
    padded = gpu.run("k.cl", grid=1, args=[np.zeros((2, 4), np.float32)], outputs="arg0").outputs["arg0"]
    assert padded[:, :3].tolist() == [[0, 0, 0], [1, 1, 1]]


def test_an_argument_is_saved_by_its_name_or_number():
    Path("k.cl").write_text("kernel void k(global int* arg1, global int* c, global int* y) { *c = 2; *y = 3; }")
    launch = {"grid": 1, "args": [[1], [0], [0]]}
    outputs = gpu.run("k.cl", **launch, outputs=["arg0", "arg1", "y"]).outputs
    assert outputs == {"arg0": [1], "arg1": [2], "y": [3]}
    assert gpu.run("k.cl", **launch, outputs="c").outputs == {"c": [2]}
    with pytest.raises(vliw5.InputError, match="arg2 is asked for twice"):
        gpu.run("k.cl", **launch, outputs=["y", "arg2"])


@pytest.mark.usefixtures("kernels")
def test_the_command_line_takes_the_kernels_types(cli):
    np.save("a.npy", np.full((1, 1, 2), 3.0))
    cli("run scale.il --domain 1x1 --in i0=a.npy --in cb0=2 --out o0=o.npy")
    assert np.load("o.npy").tolist() == [[[6, 6]]]
    cli("run scale.il --domain 1x1 --in i0=zeros:1x1x4 --in cb0=zeros:1")
