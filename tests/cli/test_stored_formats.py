"""Release 0.1.0 wrote the files of version1/, and those of since_0_3_0/ are in the formats that 0.3.0 added.

They must keep opening, so they are never written again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

KEPT = Path(__file__).with_name("version1")
LATER = Path(__file__).with_name("since_0_3_0")


@pytest.mark.parametrize("chip", ["chip.toml", "result.json"])
def test_a_kept_binary_runs_on_a_kept_chip(cli, chip):
    np.save("in.npy", np.float64([[[1, 2], [3, 4]]]))
    launch = "--domain 2x1 --in i0=in.npy --in cb0=2.5:float64 --out o0=out.npy:float64"
    config = cli.json(f"run {KEPT}/scale.bin --chip {KEPT / chip} {launch}")["config"]
    assert np.load("out.npy").ravel().tolist() == [2.5, 5, 7.5, 10]
    for section, kept in json.loads((KEPT / "result.json").read_text())["config"].items():
        assert kept.items() <= config[section].items() if isinstance(kept, dict) else kept == config[section]


def test_a_kept_result_compares_with_a_new_one(cli):
    Path("new.json").write_text(cli("run copy --size 8 --chip hd4870 --json").stdout)
    assert {"key": "simd.count", "a": 8, "b": 10} in cli.json(f"compare {KEPT}/result.json new.json")["settings"]


def test_a_kept_binary_of_version_2_keeps_its_arguments(cli):
    cli(f"run {LATER}/add.bin --chip {LATER}/totals.json --grid 2 --arg 1,2 --arg 0.5 --out arg0=out.npy")
    assert np.load("out.npy").tolist() == [1.5, 2.5]


def test_a_kept_cal_image_runs(cli):
    np.save("in.npy", np.float64([[[1, 2]]]))
    cli(f"run {LATER}/cal_image.bin --chip hd5870 --domain 1x1 --in i0=in.npy --in cb0=2.5 --out o0=out.npy")
    assert np.load("out.npy").ravel().tolist() == [2.5, 5]


@pytest.mark.parametrize("name", ["totals.json", "launches.jsonl"])
def test_kept_launches_add_up_to_their_kept_totals(cli, name):
    kept, totals = json.loads((LATER / "totals.json").read_text()), cli.json(f"totals {LATER / name}")
    for key in ("launches", "cycles", "work", "alu", "simd_cycles", "dram"):
        assert totals[key] == kept[key]
    assert [kernel["kernel"]["name"] for kernel in totals["kernels"]] == ["add"]
