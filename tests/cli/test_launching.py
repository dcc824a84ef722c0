"""Every name and option of a launch, through files as users make them."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("kernels")
random = np.random.default_rng(1)


def sample(cli, texture, options="", suffix=""):
    np.save("t.npy", texture)
    height, width = texture.shape[:2]
    cli(f"run copy.isa --domain {width}x{height} --in t0=t.npy{suffix} --out o0=o.npy{options}")
    return np.load("o.npy")


def test_a_bare_run_has_a_thread_for_each_row(cli):
    a = random.random(100)
    np.save("a.npy", a)
    stats = cli.json(
        "run add.isa --in R0.xy=a.npy --in r1.XY=-1.5 --out R0.xy=sum.npy "
        "--out R1=r1.npy:float64 --out R1.y=y.npy:uint32"
    )
    np.testing.assert_array_equal(np.load("sum.npy"), a - 1.5, strict=True)
    np.testing.assert_array_equal(np.load("r1.npy"), np.tile([-1.5, 0], (100, 1)), strict=True)
    np.testing.assert_array_equal(np.load("y.npy"), np.full(100, 0xBFF80000, np.uint32), strict=True)
    assert (stats["alu"]["bundles"], stats["flops"]["dp"], stats["kernel"]["gprs"]) == (2, 100, 2)


def test_plain_numbers_go_to_every_thread(cli):
    cli("run add.isa --in R0.xy=1,2,3 --in R1.xy=0 --in R2=1,2,3,4:int32 --in R3=7 --out R2=a.npy --out R3=b.npy")
    np.testing.assert_array_equal(np.load("a.npy"), np.int32([[1, 2, 3, 4]] * 3), strict=True)
    np.testing.assert_array_equal(np.load("b.npy"), np.full((3, 4), 7, np.float32), strict=True)


@pytest.mark.parametrize(
    ("texture", "suffix", "texel"),
    [
        (np.float32([[2.5]]), "", [2.5, 0, 0, 1]),
        (np.float32([[[1, 2, 3]]]), "", [1, 2, 3, 1]),
        (np.float16([[[0.1, -2]]]), "", [np.float16(0.1), -2, 0, 1]),
        (np.uint8([[[0, 51, 255]]]), "", [0, 0.2, 1, 1]),
        (np.int16([[[-32768, 32767]]]), "", [-1, 1, 0, 1]),
        (np.array([[True]]), ":raw", np.int32([1])),
        (np.int8([[[3, 1, 2, 127]]]), ":raw", np.int32([3, 1, 2, 127])),
    ],
)
def test_texture_formats(cli, texture, suffix, texel):
    np.testing.assert_array_equal(
        sample(cli, texture, suffix=suffix)[0, 0, : len(texel)], texel if suffix else np.float32(texel), strict=True
    )


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_in_any_version_and_order(cli, version):
    texture = random.random((70, 90, 2))
    with open("t.npy", "wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(texture.astype(">f8")), version)
    cli("run copy.isa --domain 90x70 --in i0=t.npy --out o0=o.npy:float64")
    np.testing.assert_array_equal(np.load("o.npy"), texture, strict=True)


@pytest.mark.parametrize(("mode", "wanted"), [("point", 8), ("linear", 8), ("point,wrap", 0), ("LINEAR,wrap", 2)])
def test_samplers(cli, mode, wanted):
    cli(f"run copy.isa --domain 1x1 --in i0=0,8 --in R0=2.25,0.5,0,0 --sampler s0={mode} --out o0=o.npy")
    assert np.load("o.npy")[0, 0, 0] == wanted


def test_a_buffer_is_saved_over_its_own_input(cli):
    np.save("g.npy", np.arange(8, dtype=np.float32).reshape(2, 4))
    cli("run global.isa --in R1.x=4:int32 --in cb0=10,20,30,40 --in g=g.npy --out g=g.npy")
    np.testing.assert_array_equal(np.load("g.npy"), np.float32([[0, 1, 2, 3], [14, 25, 36, 47]]), strict=True)
    cli("run global.isa --in R1.x=0,4:int32 --in cb0=0,1.875,0,2 --in g=zeros:2x4 --out g=g.npy:float64")
    np.testing.assert_array_equal(np.load("g.npy"), [[1.0, 2.0]] * 2, strict=True)


def test_loop_and_boolean_constants_and_the_constant_file(cli):
    Path("k.isa").write_text("LOOP_START i3 CND(BOOL) CF_CONST(3)\nALU:\n x: ADD R1.x, R1.x, C0[AL].x\nENDLOOP i3\n")
    launch = "run k.isa --in R1.x=0 --in c=1,0,0,0,2,0,0,0,4,0,0,0,8,0,0,0 --in loop3=2,1,2 --out R1.x=o.npy"
    for enabled in (0, 1):
        cli(f"{launch} --in bool3={enabled}")
        assert np.load("o.npy").tolist() == [10 * enabled]


def test_a_listing_without_a_shader_type_takes_the_mode_that_is_asked_for(cli):
    Path("k.isa").write_text("ALU:\n x: MOV R2.x, R1.x\n")
    cli("run k.isa --chip hd4870 --domain 2x2 --out R0.xy=o.npy:float32")
    assert np.load("o.npy").tolist() == [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]]
    stats = cli.json("run k.isa --chip hd4870 --grid 5 --group 2 --out R0.x=id.npy:int32 --out R2.x=group.npy:int32")
    assert (np.load("id.npy").tolist(), np.load("group.npy").tolist()) == ([0, 1, 0, 1, 0], [0, 0, 1, 1, 2])
    assert stats["provenance"]["launch"] == {"mode": "compute", "grid": "5x1x1", "group": "2x1x1", "functional": False}


ARGUMENTS = "--chip hd5870 --grid 96 --arg in.npy --arg zeros:96"


def test_arguments_are_laid_out_as_amds_runtime_does(cli):
    np.save("in.npy", np.arange(96, dtype=np.int32))
    cli("asm arguments.isa --chip hd5870 -o k.bin")
    stats = cli.json(f"run k.bin --kernel axpy {ARGUMENTS} --arg 3 --arg local:100 --arg local:1000 --out arg1=o.npy")
    np.testing.assert_array_equal(np.load("o.npy"), np.arange(96, dtype=np.int32) * 3 + 256, strict=True)
    assert stats["kernel"]["lds_bytes"] == 256 + 1000  # 20 static bytes, 100 aligned to 64, and 1000 aligned to 128.


def test_assembling_and_disassembling(cli):
    cli("asm copy.isa -o k.bin")
    cli("asm copy.isa -o k.raw --raw")
    for source in ("k.bin", "k.raw --raw"):
        Path("again.isa").write_text(cli(f"disasm {source}").stdout)
        cli("asm again.isa -o again.raw --raw")
        assert Path("again.raw").read_bytes() == Path("k.raw").read_bytes()
    Path("cut.bin").write_bytes(Path("k.bin").read_bytes()[:-9])
    assert "cut.bin" in cli.error("run cut.bin --domain 1x1")


def test_empty_build_options_are_fine(cli):
    Path("k.cl").write_text("kernel void k(global int* a) { *a = 1; }")
    plain = cli("compile k.cl").stdout
    assert cli("compile k.cl --build-options=").stdout == plain
    apart = subprocess.run([cli.path, "compile", "--build-options", "", "k.cl"], capture_output=True, text=True)
    assert apart.stdout == plain


def test_compiling(cli):
    Path("k.isa").write_text(cli("compile scale.il").stdout)
    assert cli("compile scale.il -o k.bin").stdout == ""
    for kernel in ("scale.il", "k.isa", "k.bin", "scale.il --pack none"):
        cli(f"run {kernel} --domain 1x1 --in i0=1.5:float64 --in cb0=3:float64 --out o0=o.npy:float64")
        assert np.load("o.npy")[0, 0, 0] == 4.5
    assert cli.json("compile scale.il")["bundles"] == 2
    last_pass = cli.error("compile scale.il --dump nothing").split()[-1]
    assert cli(f"compile scale.il --dump {last_pass}").stdout


COPY = "run copy.isa --domain 2x2 --in i0=1"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rnu dgemm", "did you mean 'run'?"),
        ("run", "TARGET is missing"),
        ("run dgemm copy", "'copy' is one word too many"),
        ("run dgem", "did you mean 'dgemm'?"),
        ("run none.il", "cannot read 'none.il': No such file"),
        ("run dgemm --szie=4", "did you mean '--size'?"),
        ("run dgemm --size", "'--size' is missing"),
        ("run dgemm --size 4 --size 8", "--size is given twice"),
        ("run dgemm --size -4", "--size: '-4' is not a whole number"),
        ("run dgemm --size 1e9", "is from 1 to 8192"),
        ("run dgemm --chip hd3780", "did you mean 'hd3870'?"),
        ("run dgemm --set simd.cuont=2", "did you mean 'simd.count'?"),
        ("run dgemm --set simd.count=0", "simd.count"),
        ("run dgemm --chip r600", "needs double precision, which hd2900xt lacks; it runs on firestream9170"),
        ("run dgemm --domain 8x8", "--domain does not apply"),
        ("run add.isa --size 8", "--size does not apply"),
        ("run add.isa --pack none", "a listing or a binary cannot be repacked"),
        ("run add.isa --in R0.xy", "expected NAME=VALUE"),
        ("run add.isa --in R0.yx=1", "R0.yx: expected channels in the order xyzw"),
        ("run add.isa --in R128=1", "from 0 to 127"),
        ("run add.isa --in bc0=1", "did you mean 'cb0'?"),
        ("run add.isa --in R0.x=1:flaot32", "did you mean 'float32'?"),
        ("run add.isa --in R0.x=1,2:float64", "R0.x: the array is (2,) float64; expected (N,) of a 32-bit type"),
        ("run add.isa --in R0.x=1,2 --in R1.x=1,2,3", "R1.x: the array has 3 rows, but the launch has 2 threads"),
        ("run add.isa --in R0=1 --in R0.x=1", "R0.x is given twice"),
        ("run add.isa --in R0.x=add.isa/", "cannot read"),
        ("run add.isa --in R0.x=./add.isa", "not a .npy file"),
        ("run add.isa --in loop0=5000,0,1", "loop0: the count is 5000"),
        ("run add.isa --out R0.x=o.npy:float64", "4 bytes for each thread do not hold float64"),
        ("run add.isa --out R0=o.csv", "NumPy's format, not text"),
        ("run add.isa --in R0=a.csv", "cannot read 'a.csv'"),
        ("run add.isa --out g=o.npy", "needs an input, which gives its size"),
        ("run add.isa --out R0=o.npy --out R1=./o.npy", "would both be saved"),
        ("run add.isa --arg 1", "takes 0 arguments"),
        ("run endless.isa --domain 8x8 --out o0=none/o.npy", "cannot write 'none/o.npy'"),
        ("run copy.isa", "give a domain"),
        ("run scale.il --grid 64", "needs a domain"),
        ("run copy.isa --domain 8x8", "uses i0"),
        ("run copy.isa --domain 8x8x2", "more than 2 dimensions"),
        ("run copy.isa --domain 99999x99999", "past the limit"),
        ("run copy.isa --domain 30000x30000 --in i0=1 --out o0=o.npy", "limit of 2 GiB"),
        ("run add.isa --grid 64", "compute"),
        ("run copy.isa --domain 2x2 --in i0=zeros:2x2x3:float64", "at most 4 channels"),
        (f"{COPY} --in t0=2", "i0 is given twice"),
        (f"{COPY} --out o1=o.npy", "the kernel writes only o0"),
        (f"{COPY} --in o0=zeros:3x2x4", "to match the domain"),
        (f"{COPY} --sampler s0=lineer", "did you mean 'linear'?"),
        (f"{COPY} --out o0=/dev/full", "No space left"),
        (f"run arguments.isa {ARGUMENTS}", "takes 5 arguments (in, out, scale, first, second), but 2"),
        (
            f"run arguments.isa {ARGUMENTS} --arg 3:float32 --arg local:4 --arg local:4",
            "arg2 (scale): the kernel takes 4 bytes of int32",
        ),
        (f"run arguments.isa {ARGUMENTS} --arg 3 --arg 4 --arg local:4", "as local:BYTES"),
        (f"run arguments.isa {ARGUMENTS} --arg 3 --arg local:4 --arg local:32768", "has 32 KiB"),
        ("run arguments.isa --chip hd5870 --kernel apxy", "no kernel named 'apxy'"),
        ("run dgemm --max-cycles 10 --out d=o.npy", "the arrays of dgemm are"),
        ("run endless.isa --domain 8x8 --out o1=o.npy", "the kernel writes only o0"),
        ("asm add.isa", "-o OUT"),
        ("asm scale.il -o o.npy", "scale.il:"),
        ("compile add.isa", "add.isa:1"),
        ("disasm add.isa", "add.isa"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(cli, words, message):
    np.save("in.npy", np.int32([1]))
    Path("o.npy").write_text("precious")
    before = sorted(os.listdir())
    assert message in cli.error(words)
    assert (sorted(os.listdir()), Path("o.npy").read_text()) == (before, "precious")


@pytest.mark.parametrize("mode", ["", "--functional"])
def test_the_cycle_limit_keeps_the_counters_and_writes_nothing(cli, mode):
    stats = cli.json(f"run endless.isa --domain 16x8 --max-cycles 1e4 --out o0=o.npy {mode}", status=3)
    assert "limit of 10000 cycles" in stats["fault"]
    assert "wavefront 0" in stats["fault"]
    assert stats["alu"]["bundles"] > 100
    assert mode or sum(stats["simd_cycles"].values()) == 4 * stats["cycles"] == 40_000
    assert not Path("o.npy").exists()


def test_an_endless_loop_stops_by_default(cli):
    Path("k.isa").write_text("LOOP_DX10 i0\nENDLOOP i0\n")
    assert "wavefront 0" in cli("run k.isa --domain 1x1", status=3).stderr


def test_an_output_can_be_standard_output(cli):
    with open("both", "wb") as file:
        file.write(b"before")
        file.flush()
        subprocess.run([cli.path, *f"{COPY} --quiet --out o0=/dev/stdout".split()], stdout=file, check=True)
    with open("both", "rb") as file:
        assert (file.read(6), np.load(file).shape) == (b"before", (2, 2, 4))


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_long_run_shows_progress_and_stops_cleanly(cli, stop, status):
    before = sorted(os.listdir())
    screen, terminal = pty.openpty()
    words = "run endless.isa --domain 8x8 --max-cycles 1e11 --out o0=o.npy"
    with subprocess.Popen([cli.path, *words.split()], stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        bar = os.read(screen, 1000)
        process.send_signal(stop)
        assert (b"cycles" in process.stdout.read()) == (stop == signal.SIGINT)
    os.close(screen)
    assert b"0%" in bar
    assert (process.returncode, sorted(os.listdir())) == (status, before)


@pytest.mark.parametrize(("shift", "flag", "findings"), [(0, "", 0), (1, "", 1), (1, "WATERFALL", 0)])
def test_check_finds_an_lds_read_that_needs_waterfall(cli, shift, flag, findings):
    Path("k.isa").write_text(f"""ALU:
          x: AND_INT R1.x, R0.x, 15
          x: LSHL R1.x, R1.x, {shift}
          y: LSHL R1.y, R1.x, 2
        TEX:
          LDS_WRITE (0) R0.xxxx, STRIDE(4)
          LDS_READ R2, R1.xy {flag}""")
    found = cli.json("run k.isa --chip hd4870 --grid 64 --check")["findings"]
    assert ["lanes 0 and 2 ask LDS bank 0 for different entries" in text for text in found] == [True] * findings
