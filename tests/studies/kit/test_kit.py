from pathlib import Path

import pytest

SECRET = {
    "clock.engine_mhz": 825,
    "simd.control_latency": 22,
    "l1.kib": 64,
    "l1.latency": 170,
    "l1.bytes_per_cycle": 192,
    "l2.kib": 192,
    "l2.latency": 140,
    "l2.bytes_per_cycle": 96,
    "exports.bytes_per_cycle": 128,
    "dram.latency": 240,
    "launch.overhead_us": 9,
    "launch.transfer_gb_per_s": 3.1,
    "launch.host_latency_ns": 1100,
    "fp64.issue": "paired2",
}


def test_the_fit_recovers_a_secret_chip(cli):
    cli("validate --kit kit")
    cli.build_cal_program("kit/kit.c", "kit/kit", "-std=gnu99")
    settings = " ".join(f"--set {key}={value}" for key, value in SECRET.items())
    Path("card.csv").write_text(cli(f"exec --chip hd3870 {settings} -- kit/kit").stdout)

    report = cli.json("fit card.csv -o card.toml")
    chip = cli.json("chips card.toml")
    fitted = {key: chip[key.split(".")[0]][key.split(".")[1]] for key in SECRET}
    assert fitted == pytest.approx(SECRET, rel=0.05)
    assert max(abs(row["error_percent"]) for row in report["probes"]) < 3


def test_a_spreadsheets_export_of_a_few_rows_is_fitted(cli):
    Path("card.csv").write_bytes(b"\xef\xbb\xbfChip;Measure;Value\r\nhd4870;copy-gb-per-s;2,5\r\n")
    (row,) = cli.json("fit card.csv")["parameters"]
    assert (row["key"], row["fitted"]) == ("launch.transfer_gb_per_s", 2.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("hd3870,lop,1", "card.csv:2: the kit has no measure 'lop'"),
        ("hd3870,loop,-1", "card.csv:2: value must be a number above 0"),
        ("hd3870,loop,1\nhd3870,loop,2", "card.csv:3: 'loop' is given twice"),
        ("hd3870,loop,1\nhd4870,hits,2", "card.csv:3: a file holds the measurements of one card"),
        ("hd3870,engine-mhz,1e9", "clock.engine_mhz"),
    ],
)
def test_a_wrong_file_is_refused(cli, rows, message):
    Path("card.csv").write_text(f"chip,measure,value\n{rows}\n")
    assert message in cli.error("fit card.csv -o card.toml")
    assert not Path("card.toml").exists()


def test_the_kit_takes_no_option_of_a_run(cli, tmp_path):
    assert "takes no --rows" in cli.error(f"validate --kit={tmp_path} --rows sopt-01")
