"""Whole programs from Python, and in Python."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import vliw5


def test_a_sweep_of_a_command(host, execute):
    words = [host, "trips={trips}", "threads=4096", "square", "status"]
    table = vliw5.sweep(words, {"simd.count": [2, 4], "trips": [10, 100]}, clock="host")
    assert table["error"].isna().all()
    assert table["flops.sp"].tolist() == [4096 * 21, 4096 * 201] * 2
    assert table["kernels.square.launches"].tolist() == [1] * 4
    assert table["output"].tolist() == ["0\n"] * 4
    assert table["cycles"][3] == execute("trips=100 threads=4096 square", "--set simd.count=4")[0]["cycles"]


def test_a_point_that_fails_says_why(host):
    table = vliw5.sweep(f"{host} {{step}}", {"step": ["exit=5", "endless"]})
    assert "status 5" in table["error"][0]
    assert table["error"][1].startswith("ProgramFault")
    with pytest.raises(vliw5.InputError, match="has no {size}"):
        vliw5.sweep([host], {"size": [1]})


def test_a_commands_result(host):
    result = vliw5.Command([host, "step=2", "square"]).run("hd4870", set={"simd.count": 3})
    assert result.table()["launches"].tolist() == [2, 1]
    assert result.flat["config.simd.count"] == 3
    assert "3 launches of 2 kernels on hd4870" in repr(result)
    assert (result + pickle.loads(pickle.dumps(result))).stats["cycles"] == 2 * result.stats["cycles"]
    result.save("r.json")
    assert vliw5.totals("r.json", "r.json").table()["launches"].tolist() == [4, 2]
    assert [row["ratio"] for row in vliw5.compare(result, "r.json")["kernels"]] == [1, 1]


def test_a_program_without_launches_has_an_empty_table():
    assert vliw5.Command("true").run().table().empty


PYOPENCL = """
import time, numpy as np, pyopencl as cl, pyopencl.array as cla
queue = cl.CommandQueue(cl.create_some_context(False))
a = cla.to_device(queue, np.zeros(64, np.float32))
start = time.perf_counter()
for _ in range(1000):
    a += 1
assert a.get()[5] == 1000
time.sleep(0.01)
print(time.perf_counter() - start)
"""


def test_pyopencl_reads_the_simulated_clock(cli, monkeypatch):
    monkeypatch.setenv("PYOPENCL_NO_CACHE", "1")
    words = [cli.path, "exec", "--set", "launch.overhead_us=1000000", "--", sys.executable, "-c", PYOPENCL]
    assert 1000 < json.loads(subprocess.check_output(words, timeout=300)) < 1300


def test_a_kernels_file_is_not_taken_for_a_command(kernels):
    for name in ("test kernel.isa", "true"):
        Path(name).write_text(Path("copy.isa").read_text())
        table = vliw5.sweep(name, [{}], domain=(8, 8), inputs={"i0": "zeros:8x8x4"})
        assert table["work.threads"].tolist() == [64]
