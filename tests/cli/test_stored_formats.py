"""Release 0.1.0 wrote the files of version1/, and each since_*/ has what a later release added or changed.

They must keep opening, so they are never written again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

KEPT = Path(__file__).with_name("version1")
SINCE_0_2_0, SINCE_0_3_0, SINCE_0_4_0 = (Path(__file__).with_name(f"since_0_{minor}_0") for minor in (2, 3, 4))


def assert_keeps_settings(config, result):
    for section, kept in json.loads(result.read_text())["config"].items():
        assert kept.items() <= config[section].items() if isinstance(kept, dict) else kept == config[section]


@pytest.mark.parametrize("chip", ["chip.toml", "result.json"])
def test_a_kept_binary_runs_on_a_kept_chip(cli, chip):
    np.save("in.npy", np.float64([[[1, 2], [3, 4]]]))
    launch = "--domain 2x1 --in i0=in.npy --in cb0=2.5:float64 --out o0=out.npy:float64"
    config = cli.json(f"run {KEPT}/scale.bin --chip {KEPT / chip} {launch}")["config"]
    assert np.load("out.npy").ravel().tolist() == [2.5, 5, 7.5, 10]
    assert_keeps_settings(config, KEPT / "result.json")


def test_a_kept_result_compares_with_a_new_one(cli):
    Path("new.json").write_text(cli("run copy --size 8 --chip hd4870 --json").stdout)
    assert {"key": "simd.count", "a": 8, "b": 10} in cli.json(f"compare {KEPT}/result.json new.json")["settings"]


def test_a_kept_binary_of_version_2_keeps_its_arguments(cli):
    cli(f"run {SINCE_0_3_0}/add.bin --chip {SINCE_0_3_0}/totals.json --grid 2 --arg 1,2 --arg 0.5 --out arg0=out.npy")
    assert np.load("out.npy").tolist() == [1.5, 2.5]


def test_a_kept_cal_image_runs(cli):
    np.save("in.npy", np.float64([[[1, 2]]]))
    cli(f"run {SINCE_0_3_0}/cal_image.bin --chip hd5870 --domain 1x1 --in i0=in.npy --in cb0=2.5 --out o0=out.npy")
    assert np.load("out.npy").ravel().tolist() == [2.5, 5]


@pytest.mark.parametrize("name", ["totals.json", "launches.jsonl"])
def test_kept_launches_add_up_to_their_kept_totals(cli, name):
    kept, totals = json.loads((SINCE_0_3_0 / "totals.json").read_text()), cli.json(f"totals {SINCE_0_3_0 / name}")
    for key in ("launches", "cycles", "work", "alu", "simd_cycles", "dram"):
        assert totals[key] == kept[key]
    assert [kernel["kernel"]["name"] for kernel in totals["kernels"]] == ["add"]


@pytest.mark.parametrize(
    ("chip", "result"),
    [
        (SINCE_0_2_0 / "result.json", SINCE_0_2_0 / "result.json"),
        (SINCE_0_4_0 / "sampled.json", SINCE_0_4_0 / "sampled.json"),
        (SINCE_0_4_0 / "chip.toml", SINCE_0_4_0 / "sampled.json"),
    ],
)
def test_a_kept_chip_has_its_own_settings_and_not_today_s(cli, chip, result):
    assert_keeps_settings(cli.json(f"run copy --size 8 --chip {chip}")["config"], result)


def test_a_kept_estimate_stays_one_in_a_sum(cli):
    path = SINCE_0_4_0 / "sampled.json"
    kept, totals = json.loads(path.read_text()), cli.json(f"totals {path} {path}")
    assert totals["cycles"] == 2 * kept["cycles"]
    assert totals["sampling"] == pytest.approx(kept["sampling"])


def test_a_kept_shader_keeps_its_names(cli):
    inputs = "--in values=3,1,4,1 --in least=2 --in kept=zeros:4"
    cli(f"run {SINCE_0_4_0}/shader.bin --chip hd5870 --grid 4 {inputs} --out kept=out.npy")
    assert np.load("out.npy").tolist() == [3, 2, 4, 2]


def test_a_kept_cuda_kernel_takes_its_variable_as_an_argument(cli):
    cli(f"run {SINCE_0_4_0}/cuda.bin --chip hd5870 --grid 2 --arg 1,2 --arg 0.5 --arg 10 --out arg0=out.npy")
    assert np.load("out.npy").tolist() == [11.5, 12.5]
