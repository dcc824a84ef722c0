"""Whatever stops a command, each of its outputs is as it was, or new and whole."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("kernels")

# An endless run or an unreadable input shows that a refusal comes first.
ENDLESS = "run endless.isa --domain 8x8 --max-cycles 1e15"
RUN_OUTPUTS = ["--out o0=", "--report ", "--trace ", "--vcd ", "--mem-trace "]
COPY = "run copy.isa --domain 8x8 --in t0=zeros:8x8x4"
WRITERS = [
    *(f"{COPY} {option}" for option in RUN_OUTPUTS),
    "debug" + COPY.removeprefix("run") + " --out o0=",
    "asm add.isa -o ",
    "asm add.isa --raw -o ",
    "compile scale.il -o ",
    f"disasm {Path(__file__).with_name('version1')}/scale.bin -o ",
]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(cli, words, **options):
    options = {"stdout": subprocess.DEVNULL} | options
    return subprocess.run(
        [cli.path, *words.split()], input=b"continue\n", stderr=subprocess.PIPE, timeout=60, **options
    )


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


@pytest.mark.parametrize("words", WRITERS)
def test_a_full_disk_leaves_the_old_file(cli, words):
    Path("out").write_text("precious")
    before = files()
    done = run(cli, words + "out", preexec_fn=fill_disk)
    assert (done.returncode, done.stderr) == (2, b"vliw5: error: cannot write 'out': File too large\n")
    assert files() == before


def test_a_full_disk_leaves_the_old_experiment(cli):
    cli("dp discriminate fused4 paired2 -o out")
    before = files()
    assert run(cli, "dp discriminate fused4 looped1 -o out", preexec_fn=fill_disk).returncode == 2
    assert files() == before


def test_an_array_stays_old_if_another_cannot_be_written(cli):
    Path("out").write_text("precious")
    assert "No space left" in cli.error(f"{COPY} --out R0=out --out o0=/dev/full")
    assert Path("out").read_text() == "precious"


@pytest.mark.parametrize("words", [*WRITERS, "chips", "run copy --size 8 --json"])
def test_a_closed_pipe_ends_the_command_quietly(cli, words):
    reader, writer = os.pipe()
    os.close(reader)
    before = files()
    done = run(cli, words + "/dev/stdout" * (words in WRITERS), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr, files()) == (-signal.SIGPIPE, b"", before)


def test_the_report_does_not_land_in_an_array_when_standard_output_is_closed(cli):
    done = run(cli, f"{COPY} --out o0=o.npy", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (2, b"vliw5: error: cannot write standard output: Bad file descriptor\n")
    assert Path("o.npy").stat().st_size == 128 + np.load("o.npy").nbytes


@pytest.mark.parametrize(
    "words",
    [
        *(f"{ENDLESS} {option}" for option in RUN_OUTPUTS),
        "debug" + ENDLESS.removeprefix("run") + " --out o0=",
        *(f"{command} absent -o " for command in ("asm", "compile", "disasm")),
    ],
)
def test_an_unwritable_path_is_refused_first(cli, words):
    assert "cannot write 'add.isa/out': Not a directory" in cli.error(words + "add.isa/out")


@pytest.mark.parametrize("option", RUN_OUTPUTS)
def test_a_kill_leaves_the_old_file(cli, option):
    Path("out").write_text("precious")
    before = files()
    os.mkfifo("texture.npy")
    words = f"{ENDLESS} --in t0=texture.npy {option}out"
    # Opening the pipe waits for the command to read its inputs, which it does once its outputs are open.
    with subprocess.Popen([cli.path, *words.split()]) as process, open("texture.npy", "wb"):
        process.kill()
    assert files() == before


@pytest.mark.parametrize(
    "words",
    [
        "asm add.isa -o add.isa",
        "compile scale.il -o ./scale.il",
        "asm add.isa --chip chip.toml -o chip.toml",
        *(f"{COPY} {option}copy.isa" for option in RUN_OUTPUTS),
    ],
)
def test_an_output_does_not_replace_the_kernel_or_the_chip(cli, words):
    Path("chip.toml").write_text("simd.count = 2")
    before = files()
    assert "would replace the input" in cli.error(words)
    assert files() == before
