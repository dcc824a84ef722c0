"""Every text input means the same however an editor or a forum has saved it."""

import re
import subprocess
from pathlib import Path

import pytest

LISTING = """; A comment
00 TEX: CNT(1)
     0  SAMPLE R0, R0.xy00, t0, s0 UNNORM(XY)
01 ALU: KCACHE0(CB0:0-15)
     1  x: MULADD R0.x, R0.x, KC0[0].y, (0x40A00000, 5.0f).x CLAMP
02 EXP_DONE: PIX0, R0
END_OF_PROGRAM
SQ_PGM_RESOURCES:NUM_GPRS = 7
"""
IL = """il_ps_2_0 ; A comment
dcl_output_generic o0
dcl_literal l0, 0x3f800000, 2.5e1, -1, 0
mad_ieee_sat o0, vWinCoord0.xyxy, l0, l0_neg(xy).wzyx
end
"""
CHIP = """# A comment
base = "hd3870"
[isa]
wrap_shifts = false
[fp64]
issue = "mine"
[fp64.rules.mine]
add = { slots = "pair", interval = 2, latency = 3 }
"""
MEASUREMENTS = """# A comment
chip, op, a, b, c, result
hd3870,mad,0x3ff8000000000000,0x4000000000000000,0x3ff0000000000000,0x4010000000000000
"""
SCRIPT = "step 2 # A comment\nprint R0.x\nquit\n"
OPENCL_C = "// A comment\n#define N 3\nkernel void k(global int* p) { p[0] = N; }\n"
RESULT = (Path(__file__).with_name("version1") / "result.json").read_text()

INPUTS = {
    "k.isa": (LISTING, "asm k.isa --raw -o /dev/stdout"),
    "k.il": (IL, "compile k.il"),
    "c.toml": (CHIP, "chips c.toml --json"),
    "m.csv": (MEASUREMENTS, "dp fit m.csv"),
    "script": (SCRIPT, "debug add.isa --in R0=1"),
    "k.cl": (OPENCL_C, "compile k.cl --chip hd5870"),
    "r.json": (RESULT, "chips r.json --json"),
}
CHANGES = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: re.sub(rb"(?<![a-z]) (?![a-z])|(?<=[,=:]) ", b"\t", text),
    "upper case": bytes.upper,
    "lower case": bytes.lower,
    "latin-1 in a comment": lambda text: text.replace(b"A comment", b"d\xe9j\xe0 \xff"),
    "no final newline": bytes.rstrip,
    "blank lines": lambda text: text.replace(b"\n", b" \n\n"),
    "non-breaking spaces": lambda text: text.replace(b" ", b"\xc2\xa0"),
    "non-breaking spaces in latin-1": lambda text: text.replace(b" ", b"\xa0"),
}
# C and JSON tell letter case apart, and clang refuses code that is not UTF-8.
NOT_THE_SAME = {
    "k.cl": ["upper case", "lower case", "non-breaking spaces in latin-1"],
    "r.json": ["upper case", "lower case"],
}


def output(cli, name, contents):
    Path(name).write_bytes(contents)
    done = subprocess.run([cli.path, *INPUTS[name][1].split()], input=contents, capture_output=True)
    return done.returncode, done.stderr.decode(errors="replace"), done.stdout


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize("name", INPUTS)
def test_the_result_is_the_same(cli, name):
    clean = INPUTS[name][0].encode()
    wanted = output(cli, name, clean)
    assert wanted[:2] == (0, "")
    changes = [change for change in CHANGES if change not in NOT_THE_SAME.get(name, [])]
    assert [change for change in changes if output(cli, name, CHANGES[change](clean)) != wanted] == []


@pytest.mark.parametrize("name", ["k.isa", "k.il", "c.toml", "m.csv", "k.cl", "r.json"])
def test_utf_16_is_named(cli, name):
    status, message, _ = output(cli, name, INPUTS[name][0].encode("utf-16"))
    assert (status, "UTF-16" in message) == (2, True)


def test_an_empty_chip_file_is_not_the_default_chip(cli):
    Path("c.toml").touch()
    assert "c.toml: the chip file is empty" in cli.error("run copy --chip c.toml")


def test_a_letter_whose_utf_8_holds_a_non_breaking_space_survives(cli):
    Path("c.toml").write_text('name = "déjà Радеон"', encoding="utf-8")
    assert cli.json("chips c.toml")["name"] == "déjà Радеон"
