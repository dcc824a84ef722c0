"""The code that OpenCL C becomes: AMD's memory paths, multiply-adds, and what `compile` shows."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import vliw5


def listing(source, chip="hd5870", options=""):
    Path("k.cl").write_text(source)
    return vliw5.Device(chip).load("k.cl", build_options=options).listing


def paths(parameters, body):
    text = listing(f"kernel void k({parameters}) {{ int i = get_global_id(0); {body} }}")
    patterns = {
        "cached": r"FetchBuffer = \d+, uav.*, cached",
        "uncached": r"FetchBuffer = \d+, uav.*, uncached",
        "fast store": "MEM_RAT_CACHELESS",
        "complete load": "MEM_RAT_NOP_RTN",
        "complete store": "MEM_RAT_(STORE|MSKOR)",
    }
    return {path for path, pattern in patterns.items() if re.search(pattern, text)}


def test_memory_paths():
    plain = "global int* a, global int* b"
    assert paths(plain, "b[i] = a[i];") == {"cached", "fast store"}
    assert paths(plain, "b[i] = 1; b[i + 64] = a[i];") == {"uncached", "fast store"}
    assert paths("const global int* restrict a, global int* b", "b[i] = 1; b[i + 64] = a[i];") == {
        "cached",
        "fast store",
    }
    assert paths(plain, "if (i < 0) atomic_inc(b); b[i] = a[i];") == {"complete load", "complete store"}
    assert paths("global int* a, global char* b", "b[i] = a[i];") == {"cached", "complete store"}
    assert paths("global char4* a, global char4* b", "b[i] = a[i].wzyx;") == {"cached", "fast store"}


def test_neighbouring_accesses_merge():
    body = "int i = 4 * get_global_id(0); float s = a[i] + a[i + 1] + a[i + 2] + a[i + 3]; a[i] = s; a[i + 1] = -s;"
    text = listing(f"kernel void k(global float* a) {{ {body} }}")
    assert (text.count("VFETCH"), text.count("MEM_RAT")) == (1, 1)


@pytest.mark.parametrize(
    ("chip", "kind", "fused"),
    [
        ("hd3870", "double", "MULADD_64"),
        ("hd4870", "double", "MULADD_64"),
        ("hd5870", "double", "FMA_64"),
        ("hd3870", "float", "MULADD_IEEE"),
        ("hd5870", "float", "MULADD_IEEE"),
    ],
)
def test_when_a_product_and_a_sum_become_one_instruction(chip, kind, fused):
    def fuses(body, options="", pragma=""):
        return fused in listing(f"{pragma}\nkernel void k(global {kind}* a) {{ {body} }}", chip, options)

    together, apart = "a[0] = a[1] * a[2] + a[3];", f"{kind} product = a[1] * a[2]; a[0] = a[3] - product;"
    assert fuses(together)
    assert not fuses(together, pragma="#pragma OPENCL FP_CONTRACT OFF")
    assert not fuses(apart)
    assert fuses(apart, "-cl-mad-enable")


def test_fast_maths_keeps_the_work_of_a_benchmark():
    source = f"kernel void k(global float* a) {{ float s = *a; {'s = 10.0f - s;' * 40} *a = s; }}"
    assert listing(source, options="-cl-fast-relaxed-math").count(" ADD ") == 40


def test_a_counted_loop_of_arithmetic_spends_little_on_its_test():
    body = "x = mad(y, x, y); y = mad(x, y, x);" * 8
    source = f"""kernel void k(global float4* a) {{
      float4 x = a[0], y = a[1]; for (int i = 0; i < 32; ++i) {{ {body} }} *a = y; }}"""
    assert listing(source).count("MULADD") >= 4 * 64


def test_a_literal_is_a_double_only_where_the_program_asks_for_doubles():
    kernel = "kernel void k(global float* a) { *a *= 0.1; } // No double here."
    assert "MUL_64" not in listing(kernel)
    assert "MUL_64" not in listing("#ifdef PRECISE\ntypedef double real;\n#endif\n" + kernel)
    assert "MUL_64" in listing("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + kernel)
    assert "MUL_64" in listing("typedef double real;\n" + kernel)


def test_doubles_go_by_amds_name_too():
    source = """#ifdef cl_amd_fp64
    #pragma OPENCL EXTENSION cl_amd_fp64 : enable
    #endif
    kernel void k(global float* a) { *a *= 0.1; }"""
    assert "MUL_64" in listing(source, "hd4870", "-Werror")
    assert "MUL_64" not in listing(source, "hd5770", "-Werror")


def test_a_long_kernel_is_right_and_still_merges_its_stores():
    stores = "".join(f"a[{i}] = x * {i};" for i in range(600))
    guarded = "".join(f"if (x > {i}) a[{600 + i}] = {i};" for i in range(1100))
    assert listing(f"kernel void k(global int* a, int x) {{ {stores} {guarded} }}").count("MEM_RAT") == 150 + 1100
    a = vliw5.run("k.cl", "hd5870", grid=1, args=[np.zeros(1700, np.int32), 700], outputs=["arg0"]).outputs["arg0"]
    assert a.tolist() == [*range(0, 600 * 700, 700), *range(700), *[0] * 400]


@pytest.mark.parametrize("around", ["", "for (int trip = 0; trip < limits[1]; ++trip)"])
def test_what_early_returns_read_does_not_stay_live_along_their_chain(cli, around):
    returns = "".join(f"if (x < limits[{i}]) return x + {i}; x = (x * 5 + {i}) & 4095;" for i in range(200))
    Path("k.cl").write_text(f"""int f(int x, global int* limits) {{ {around} {{ {returns} }} return -1; }}
    kernel void k(global int* a, global int* limits) {{ a[get_global_id(0)] = f(a[get_global_id(0)], limits); }}""")
    assert cli.json("compile k.cl --chip hd5870")["gprs"] <= 8

    def f(x):
        for i in range(200):
            if x < i:
                return x + i
            x = (x * 5 + i) & 4095
        return -1

    args = [np.arange(64, dtype=np.int32), np.arange(200, dtype=np.int32)]
    a = vliw5.run("k.cl", "hd5870", grid=64, args=args, outputs=["arg0"]).outputs["arg0"]
    assert a.tolist() == [f(x) for x in range(64)]


def test_the_sums_of_a_loop_that_may_not_run_start_in_one_place():
    text = listing("""kernel void k(global float16* a, int n) {
      float16 sum = 0; for (int i = 0; i < n; ++i) sum += a[i]; a[0] = sum; }""")
    assert "ELSE" not in text
    assert len(re.findall(r"MOV .*, 0.0f", text)) <= 16 + 1
    for n in (0, 2):
        args = [np.full(32, 3, np.float32), n]
        assert (vliw5.run("k.cl", "hd5870", grid=1, args=args, outputs=["arg0"]).outputs["arg0"][:16] == 3 * n).all()


TILED_PRODUCT = """kernel void k(global float4* out, global const float4* in, local float4* tile, int n) {
  const int i = get_local_id(0);
  float4 sum = 0;
  for (int trip = 0; trip < n; ++trip) {
    tile[i] = in[trip * 64 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < n; ++j) {
      const float4 a = tile[j], b = tile[j + 8], c = tile[(i & 3) * get_local_size(0) / 4 + j];
      sum += a.x * c + a.y * c.yzwx + b.x * c.zwxy + b.y * c.wxyz;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = sum;
}"""


def bundles(text):
    """The opcodes of each bundle."""
    starts = re.split(r"^ +\d+ +(?=[xyzwt]:)", text, flags=re.MULTILINE)[1:]
    return [re.findall(r"(?:^|\s)[xyzwt]: (\w+)", bundle) for bundle in starts]


def test_the_code_has_amds_shapes_and_is_right():
    text = listing(TILED_PRODUCT)
    alone = [bundle for bundle in bundles(text) if any(re.match("PRED_|GROUP_BARRIER", op) for op in bundle)]
    assert len(alone) >= 5
    assert {len(bundle) for bundle in alone} == {1}
    assert len(re.findall(r"GROUP_BARRIER.*\n\d+ [A-Z]", text)) == 2  # Each ends its clause.
    assert "FetchBuffer = 128, uav11, 4," in text
    assert "MULLO_INT" in text.split("LOOP_START")[2].split("LOOP_END")[0]

    data = np.random.default_rng(0).integers(-9, 9, (3, 64, 4)).astype(np.float32)
    wanted = np.zeros((64, 4), np.float32)
    for tile in data:
        for j in range(3):
            c = tile[np.arange(64) % 4 * 16 + j]
            wanted += sum(factor * np.roll(c, -k, 1) for k, factor in enumerate([*tile[j, :2], *tile[j + 8, :2]]))
    args = [np.zeros_like(wanted), data, "local:1024", 3]
    out = vliw5.run("k.cl", "hd5870", grid=64, group=64, args=args, outputs=["arg0"]).outputs["arg0"]
    assert np.array_equal(out, wanted)


def test_il_chooses_its_shapes(cli):
    Path("k.cl").write_text(TILED_PRODUCT)
    il = cli("compile k.cl --chip hd5870 --emit il").stdout
    for shapes in ("tight", "fast"):
        Path(f"{shapes}.il").write_text(il.replace("CodeShapes = amd", f"CodeShapes = {shapes}"))
    assert cli.json("compile tight.il --chip hd5870")["bundles"] < cli.json("compile k.cl --chip hd5870")["bundles"]
    tight = bundles(cli("compile tight.il --chip hd5870").stdout)
    assert ["PRED_" in " ".join(bundle) for bundle in tight if "GROUP_BARRIER" in bundle] == [False, False]
    assert "'amd' or 'tight'" in cli.error("compile fast.il --chip hd5870")


TWO_KERNELS = """constant int steps[3] = {4, 5, 6};
kernel void first(global int* a, int n) {
  for (int i = 0; i < n; i++)
    a[i] += steps[i];
}
kernel void second(global float* a) { *a = sqrt(*a); }
"""


@pytest.mark.parametrize("chip", ["hd3870", "hd4870", "hd5870"])
def test_the_printed_il_is_the_same_kernel(cli, chip):
    Path("k.cl").write_text(TWO_KERNELS)
    Path("k.il").write_text(cli(f"compile k.cl --chip {chip} --kernel first --emit il").stdout)
    assert cli(f"compile k.il --chip {chip}").stdout == cli(f"compile k.cl --chip {chip} --kernel first").stdout
    cli(f"compile k.cl --chip {chip} --kernel first -o k.bin")
    for file in ("k.il", "k.bin"):
        cli(f"run {file} --chip {chip} --grid 1 --arg 10,20,30 --arg 3 --out arg0=out.npy")
        assert np.load("out.npy").tolist() == [14, 25, 36]


def test_compile_does_every_kernel(cli):
    Path("k.cl").write_text(TWO_KERNELS)
    whole, second = (cli.json(f"compile k.cl --chip hd5870 {choice}") for choice in ("", "--kernel second"))
    assert [kernel["name"] for kernel in whole["kernels"]] == ["first", "second"]
    assert whole["bundles"] == whole["kernels"][0]["bundles"] + second["bundles"]
    assert 0 < whole["lower_bound"] <= whole["bundles"]
    assert cli("compile k.cl --chip hd5870").stdout.count("END_OF_PROGRAM") == 2
    assert "--kernel NAME" in cli.error("compile k.cl --chip hd5870 -o k.bin")


def test_the_debugger_and_the_report_know_the_source_lines(cli):
    Path("k.cl").write_text(TWO_KERNELS)
    launch = "k.cl --chip hd5870 --kernel first --grid 1 --arg 1,2,3 --arg 3"
    cli(f"run {launch} --report k.html")
    assert "a[i] += steps[i];" in Path("k.html").read_text()
    session = subprocess.run([cli.path, "debug", *launch.split()], input=b"break line 4\nrun\n", capture_output=True)
    assert b"a[i] += steps[i];" in session.stdout
