"""Past each limit of docs/running.md comes a refusal that says where and why, within 1 GB of memory."""

import functools
import os
import resource
import struct
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("kernels")

MIB = 1 << 20
IL = "il_ps_2_0\n"
ADD = "x: ADD R0.x, R0.x, R1.x\n"
DOUBLING = "".join(f"func {i}\ncall {i + 1}\ncall {i + 1}\nret\nendfunc\n" for i in range(30))


def npy(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def llvm_elf(section_type, size):
    """One section of zeros."""
    header = struct.pack("<16s2H5I6H", b"\x7fELF\1\1", 1, 224, 1, 0, 0, 52, 9, 52, 0, 0, 40, 1, 0)
    return header + struct.pack("<10I", 0, section_type, 0, 0, 92, size, 0, 0, 0, 0) + bytes(size)


# Each is the file's name, its contents, and what the message holds after that name.
FILES = [
    ("k.isa", lambda: "\n" * (60 * MIB), ":1048577: a text has at most 1048576 lines"),
    ("k.isa", lambda: "NOP\n" + "a" * (MIB + 1), ":2: a line has at most 1 MiB"),
    ("k.isa", lambda: ADD * 100_000, ":129: an ALU clause holds at most 128 slots"),
    ("k.isa", lambda: "0 " + ADD * 100_000, ":2: slot x of this bundle is already taken"),
    ("k.isa", lambda: ("DATA 0" + ",0" * 99_999 + "\n") * 22, ":21:200005: a program holds at most 1048576"),
    ("k.isa", lambda: "".join(f"note{i} = 1\n" for i in range(5000)), ":4097:1: a kernel has at most 4096 keys"),
    ("k.isa", lambda: "vliw5:Argument = a, value, 1, 0, 4, 0\n" * 2000, ":1025:1: vliw5:Argument: a kernel has"),
    ("k.isa", lambda: "NOP\nMaxScratchRegsNeeded = 16385", ": the program asks for 16385 vectors of scratch"),
    ("k.il", lambda: IL + " " * (16 * MIB), ": an IL file has at most 16 MiB"),
    ("k.il", lambda: IL + "ret\n" * 400_001, ":400002:1: a program has at most 400000 instructions"),
    ("k.il", lambda: IL + "whileloop\n" * 1000, ":130:1: blocks nest more than 128 deep"),
    ("k.il", lambda: IL + "mov r0, g[g[g[g[g[0]]]]]", ":2:19: indices nest more than 4 deep"),
    ("k.il", lambda: IL + "mcall(0), (), (" + "r0," * 1000, ":2:784: a macro has at most 256 inputs"),
    ("k.il", lambda: f"mdef(0)\nmcall(0),(),()\nmend\n{IL}mcall(0),(),()\nend", ":2:1: blocks, calls and macros nest"),
    ("k.il", lambda: f"{IL}call 0\nendmain\n{DOUBLING}func 30\nret\nendfunc\nend", ": with calls inlined"),
    (
        "k.il",
        lambda: IL + "mov r0, g[0]\n" + "u64div r0, r0, r0.zw\n" * 30_000 + "mov g[0], r0\nend",
        ": once expanded",
    ),
    ("k.elf", lambda: llvm_elf(2, 16 * 65537), ": a file may hold at most 65536 symbols"),
    ("k.elf", lambda: llvm_elf(9, 8 * MIB + 8), ": a file may hold at most 1048576 relocations"),
    ("c.toml", lambda: "\n" * (MIB + 1), ": the file is larger than the limit of 1 MiB"),
    ("c.toml", lambda: "\n[" + "a." * 100_000 + "a]", ":2: a line has at most 64 dots"),
    ("c.toml", lambda: "a = " + "[" * 1000, ":1:261: Error while parsing value: exceeded maximum nested"),
    ("c.toml", lambda: "".join(f"fp64.rules.r{i}.add.latency = 1\n" for i in range(65)), ": a chip may define 64"),
    ("r.json", lambda: "[" * 1000, ": the JSON nests more than 16 deep"),
    ("r.json", lambda: "[" + "{},\n" * 500_000, ": the JSON has more than 10000 values"),
    ("r.json", lambda: '{"' + "a" * 257 + '": 1}', ": a key of the JSON is longer than 256 bytes"),
    ("a.npy", lambda: npy("(4000000000,)"), ": an array of (4000000000,) float32 is past the limit of 2 GiB"),
    ("a.npy", lambda: npy("(500000000,)"), ": the file is truncated: its data has 0 of 2000000000 bytes"),
]
READERS = {"c.toml": "chips ", "r.json": "chips ", "a.npy": "run add.isa --in R0.x="}


@functools.cache
def memory_cap(program):
    if b"__asan_init" in program.read_bytes():
        return None  # AddressSanitizer reserves terabytes of addresses.
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def refusal(cli, words):
    done = subprocess.run([cli.path, *words.split()], capture_output=True, text=True, preexec_fn=memory_cap(cli.path))
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr) < 1000
    return done.stderr


@pytest.mark.parametrize(("name", "make", "message"), FILES, ids=[row[2] for row in FILES])
def test_a_file_past_a_limit(cli, name, make, message):
    contents = make()
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    text = refusal(cli, READERS.get(name, "run ") + name)
    os.remove(name)
    assert name in text
    assert message in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run /dev/zero", "/dev/zero: the file is larger than the limit of 64 MiB"),
        ("run add.isa --chip hd5870 --grid 65536x32769", "the grid 65536x32769 is past the limit of 2147483648"),
        ("run add.isa --chip hd5870 --grid 1025 --group 1025", "the group 1025 is past the limit of 1024"),
        ("run add.isa --domain 8388609x1", "past the limit of 8388608 pixels each way"),
        ("run add.isa --in R0.x=zeros:536870912", "R0.x: an array of (536870912,) float32 is past the limit of 2 GiB"),
        ("run endless.isa --domain 16384x8192 --out o0=o.npy", "o0: an array of (8192, 16384, 4) float32 is past"),
        ("run dgemm --set l2.kib=1e9", "l2.kib must be an integer from 0 to 65536"),
        ("run dgemm --size 1e6", "the size of dgemm (the matrix order) is from 1 to"),
    ],
)
def test_a_launch_past_a_limit(cli, words, message):
    assert message in refusal(cli, words)


def test_a_long_unknown_word_gets_a_short_message(cli):
    for name, text in (("k.il", IL + "a" * 9999), ("k.il", IL + "mov " + "a" * 9999), ("k.isa", "a" * 9999)):
        Path(name).write_text(text)
        assert f"{name}:" in refusal(cli, f"run {name}")
