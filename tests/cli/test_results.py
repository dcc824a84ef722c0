"""Result keys, the report, the catalogues and the workloads."""

import fnmatch
import json
from pathlib import Path

import numpy as np
import pytest


def flat(nested, prefix=""):
    for key, value in nested.items():
        yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def repeatable(stats):
    return {key: value for key, value in stats.items() if key != "host"}


# Peak rates from the boards' published units and clocks.
@pytest.mark.parametrize(
    ("chip", "workload", "single", "double", "utilization"),
    [
        ("hd3870", "peak-sp", 496, 0, 1),
        ("hd3870", "peak-dp-mad", 0, 99.2, 0.8),
        ("hd3870", "peak-dp-add", 0, 99.2, 0.8),
        ("hd3870", "peak-dp-mul", 0, 49.6, 0.8),
        ("hd3870", "peak-mixed", 99.2, 99.2, 1),
        ("hd4870", "peak-sp", 1200, 0, 1),
        ("hd4870", "peak-dp-mad", 0, 240, 0.8),
        ("hd5870", "peak-sp", 2720, 0, 1),
        ("hd5870", "peak-dp-mad", 0, 544, 0.8),
    ],
)
def test_peak_rates(cli, chip, workload, single, double, utilization):
    stats = cli.json(f"run {workload} --chip {chip} --size {160 if chip == 'hd3870' else 320}")
    assert 0.97 * single <= stats["gflops"]["sp"] <= single
    assert 0.97 * double <= stats["gflops"]["dp"] <= double
    assert 0.97 * utilization <= stats["alu"]["utilization"] <= utilization
    assert (stats["verified"], stats["bottleneck"]) == (True, "alu")


@pytest.mark.parametrize(
    "words",
    [
        "dgemm --size 70",
        "dgemm --size 70 --set fp64.product_bits=30",
        "sgemm --size 70 --pack none",
        "sgemm-lds --size 70 --set lds.kib=16",
        "sgemm-lds --size 130 --chip hd5870",
    ],
)
def test_matrix_products_match_numpy(cli, words):
    cli(f"run {words} --out a=a.npy --out b=b.npy --out c=c.npy")
    a, b = np.load("a.npy"), np.load("b.npy")
    assert np.count_nonzero(a) > 4000
    np.testing.assert_allclose(np.load("c.npy"), a.T @ b, atol=1e-7 if "bits" in words else 1e-13, rtol=0)


def test_keys_of_a_hand_counted_kernel(cli):
    Path("k.isa").write_text("0 x: MULADD R0.x, R0.x, R0.y, R0.z\n t: SIN R0.y, R0.x\n1 x: ADD_INT R0.x, R0.x, 1\n")
    stats = cli.json("run k.isa --in R0.x=zeros:16")
    alu = stats["alu"]
    assert (stats["flops"], stats["peak_gflops"]) == ({"sp": 48, "dp": 0}, {"sp": 496, "dp": 99.2})
    assert (alu["bundles"], alu["packing"], alu["active_lanes"]) == (2, 0.3, 0.25)
    assert alu["slots"] == {"x": 1, "y": 0, "z": 0, "w": 0, "t": 0.5}
    assert alu["mix"]["x"] == {"fp32": 0.5, "fp64": 0, "integer": 0.5, "transcendental": 0, "move": 0}
    assert alu["busy"] == 8 / (4 * stats["cycles"])
    assert alu["utilization"] == pytest.approx(48 / (320 * stats["cycles"]))
    assert stats["gflops"]["sp"] == pytest.approx(48 / stats["cycles"] * 0.775)
    assert "lds" not in stats
    assert "verified" not in stats


def test_counters_describes_every_key(cli):
    rows = cli.json("counters")["counters"]
    for mode in ("", "--functional"):
        described = [row["key"] for row in rows if not (mode and row["timed"])]
        keys = dict(flat(cli.json(f"run copy --size 8 --chip hd5870 --check {mode}")))
        assert [key for key in keys if not any(fnmatch.fnmatch(key, row) for row in described)] == []
        absent = {row for row in described if not fnmatch.filter(keys, row) and not row.startswith("sampling.")}
        assert absent <= {"fault", "faulted_launches", "policy.*"}


def test_several_launches_add_up(cli):
    stats = cli.json("run reduce --size 20000")
    assert stats["launches"] == 4
    assert sum(stats["simd_cycles"].values()) == 4 * stats["cycles"]
    assert stats["work"]["threads"] == 256 * 2 + 256 + 16 + 1


def test_a_saved_result_or_chip_file_reproduces_the_figures(cli):
    first = cli.json("run dgemm --size 32 --chip rv770 --set simd.count=3 --set clock.engine_mhz=701.3")
    Path("r.json").write_text(json.dumps(first))
    Path("c.toml").write_text(cli("chips r.json").stdout)
    for chip in ("r.json", "c.toml"):
        assert repeatable(cli.json(f"run dgemm --size 32 --chip {chip}")) == repeatable(first)
    other = cli.json("run dgemm --size 32 --chip r.json --seed 2")["provenance"]
    assert other["code_hash"] == first["provenance"]["code_hash"]
    assert other["inputs_hash"] != first["provenance"]["inputs_hash"]


def test_the_report_fits_a_screen_and_names_an_assumed_rate(cli):
    lines = cli("run sgemm --size 256").stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    assert "l1.bytes_per_cycle = 128, which is assumed" in " ".join(" ".join(lines).split())


def test_catalogues_and_help(cli):
    chips = {row["name"]: row for row in cli.json("chips")["chips"]}
    assert (chips["hd5870"]["dp_gflops"], chips["hd5770"]["dp_gflops"]) == (544, 0)
    assert cli.json("chips cypress")["simd"]["count"] == 20
    assert "the matrix order" in cli("workloads").stdout
    assert "disasm FILE" in cli("--help").stdout
    assert "--max-cycles N" in cli("run --help").stdout


@pytest.mark.parametrize("chip", ["hd5870", "hd6970", "hd5870 --set simd.slots=2", "hd4870 --set fp64.issue=looped1"])
def test_the_shares_of_filled_slots_add_up_to_the_packing(cli, chip):
    result = cli.json(f"run nbody-dp --size 64 --chip {chip}")
    filled = [result["alu"]["filled"][str(slots)] for slots in range(6)]
    assert sum(filled) == pytest.approx(1)
    assert np.dot(filled, range(6)) / result["config"]["simd"]["slots"] == pytest.approx(result["alu"]["packing"])
