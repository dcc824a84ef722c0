"""Release 0.1.0 wrote the files of version1/. They must keep opening, so they are never written again."""

import json
from pathlib import Path

import numpy as np
import pytest

KEPT = Path(__file__).with_name("version1")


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
