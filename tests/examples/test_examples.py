import re
import runpy
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def example(cli):
    return lambda name: runpy.run_path(cli.root / "examples" / name)


def test_double_precision_rates(example, capsys):
    example("double_precision_rates.py")
    assert re.findall(r"\S+/5", capsys.readouterr().out) == ["1.0/5", "2.0/5"]


def test_black_scholes(example, capsys):
    example("black_scholes.py")
    printed = capsys.readouterr().out
    errors = dict(re.findall(r"(hd\d+): .* more than (\S+)", printed))
    assert list(errors) == ["hd3870", "hd4870", "hd5870"]
    assert all(float(error) < 1e-13 for error in errors.values())
    gflops = dict(re.findall(r"^(fused4|looped1) +(\S+)", printed, re.M))
    assert float(gflops["fused4"]) > 1.5 * float(gflops["looped1"])


def test_every_language_takes_the_same_cycles(example, cli, capsys):
    example("languages/compare.py")
    cycles = dict(re.findall(r"(\S+): (\d+) cycles, and its results equal", capsys.readouterr().out))
    assert set(cycles) == {path.name for path in (cli.root / "examples/languages").glob("logistic.*")}
    assert max(map(int, cycles.values())) <= 1.05 * min(map(int, cycles.values()))


def test_cache_size(example):
    rates = example("cache_size.py")["table"].groupby("l1.kib")["l1.hit_rate"].mean()
    assert rates[1] < rates[16]
    assert Path("cache_size.png").exists()


def test_occupancy(example):
    rates = example("occupancy.py")["table"].set_index(["simd.wavefronts", "dram.latency"])["dram.gb_per_s"]
    assert 8 * rates[1, 3200] < rates[16, 3200] < rates[16, 200]


def test_own_kernel(example, capsys):
    example("own_kernel.py")
    assert "MUL_64" in capsys.readouterr().out


def test_one_launch_from_the_library(cli):
    output = subprocess.check_output([cli.path.with_name("one_launch")], cwd=cli.root, text=True)
    assert output.startswith("3 at ")


def test_own_memory_sets_the_rate(cli):
    output = subprocess.check_output([cli.path.with_name("own_memory")], text=True)
    rates = {name: float(rate) for name, rate in re.findall(r"(\w+): .* ([\d.]+) GB/s", output)}
    assert 0.9 * 8 < rates["slow"] <= 8
    assert 0.9 * 32 < rates["fast"] <= 32


def test_own_memory_as_release_0_2_0_had_it_gives_the_same(cli):
    old, new = (subprocess.check_output([cli.path.with_name(name)]) for name in ("own_memory_0_2_0", "own_memory"))
    assert old == new


def test_a_host_that_shares_its_memory_waits_behind_the_gpu(cli):
    output = subprocess.check_output([cli.path.with_name("shared_memory")], text=True)
    alone, beside = map(float, re.findall(r"([\d.]+) ns", output))
    assert alone == 60 + 64 / 16
    assert beside > 2 * alone
