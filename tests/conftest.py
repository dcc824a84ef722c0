"""Points the Python tests at the build: VLIW5_BUILD, or else build/."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("VLIW5_BUILD", ROOT / "build")).resolve()

sys.path.insert(0, str(BUILD / "python"))
os.environ |= {"PYTHONPATH": str(BUILD / "python"), "MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
# A shell starts a background job with Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Program:
    """The vliw5 command. Words are split at spaces."""

    path = BUILD / "vliw5"
    root = ROOT

    def __call__(self, words, status=0):
        done = subprocess.run([self.path, *words.split()], capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    def json(self, words, status=0):
        return json.loads(self(f"{words} --json", status).stdout)

    def error(self, words):
        done = self(words, status=2)
        assert done.stdout == ""
        return done.stderr

    def build_cal_program(self, source, program, *flags, prefix="ati"):
        libraries = ["-I", BUILD / "cal", "-L", BUILD, f"-l{prefix}calrt", f"-l{prefix}calcl"]
        subprocess.run(["cc", source, "-Wall", "-Wextra", "-Werror", *flags, *libraries, "-o", program], check=True)


@pytest.fixture
def cli():
    return Program()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


KERNELS = {
    "add.isa": "x: ADD_64 R0.x, R0.y, R1.y\ny: ADD_64 R0.y, R0.x, R1.x\n",
    "copy.isa": "TEX:\n SAMPLE R0, R0.xy00, t0, s0 UNNORM(XY)\nEXP_DONE: PIX0, R0\n",
    "endless.isa": "LOOP_DX10 i0\nALU:\n x: ADD R0.x, R0.x, R0.y\nENDLOOP i0\nEXP_DONE: PIX0, R0\n",
    # Element R1.x / 4 of g becomes its sum with cb0[0].
    "global.isa": """MEM_GLOBAL_READ_IND: R2, DWORD_PTR[0+R1.x], ELEM_SIZE(3)
        ALU: KCACHE0(CB0:0-15)
          x: ADD R2.x, R2.x, KC0[0].x
          y: ADD R2.y, R2.y, KC0[0].y
          z: ADD R2.z, R2.z, KC0[0].z
          w: ADD R2.w, R2.w, KC0[0].w
        MEM_GLOBAL_WRITE_IND: DWORD_PTR[0+R1.x], R2
        """,
    # out[i] = in[i] * scale + the address of the second local argument, for i below the grid's size.
    "arguments.isa": """ShaderType = IL_SHADER_COMPUTE
        vliw5:Name = axpy
        vliw5:Convention = amd_opencl
        vliw5:LaunchBuffer = 0
        vliw5:LdsBytes = 20
        vliw5:FetchBuffer = 153, uav11, 4, 1, cached
        vliw5:Argument = in, global, 1, 0, 4, 11, i32
        vliw5:Argument = out, global, 1, 16, 4, 11, i32
        vliw5:Argument = scale, value, 1, 32, 4, 0, i32
        vliw5:Argument = first, local, 1, 48, 4, 0, i32
        vliw5:Argument = second, local, 1, 64, 4, 0, i32
        ALU: KCACHE0(CB0:0-15) KCACHE1(CB1:0-15)
          0 x: MULADD_UINT24 R0.x, R1.x, KC0[1].x, R0.x
          1 y: LSHR R0.y, KC1[0].x, 2
            z: LSHR R0.z, KC1[1].x, 2
          2 x: ADD_INT R1.x, R0.x, R0.z
            y: ADD_INT R0.y, R0.x, R0.y
        TEX:
          VFETCH R2.x___, R0.y, fc153 MEGA(4) FETCH_TYPE(NO_INDEX_OFFSET)
        ALU: KCACHE0(CB1:0-15)
          3 x: MULADD_UINT24 R2.x, R2.x, KC0[2].x, KC0[4].x
        MEM_RAT_CACHELESS_STORE_RAW: RAT(11)[R1].x___, R2
        """,
}


@pytest.fixture
def kernels(in_scratch_folder):
    """Writes the small listings above into the test's folder."""
    for name, text in KERNELS.items():
        Path(name).write_text(text)
    Path("scale.il").write_text((ROOT / "examples" / "scale.il").read_text())
