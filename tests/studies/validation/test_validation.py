import csv
from pathlib import Path

import pytest

import vliw5

HERE = Path(__file__).parent
ROWS = list(csv.DictReader((HERE.parents[2] / "studies/validation/silicon.csv").open()))

# One quick row for each mechanism, and how far from the card it may drift, in percent.
GUARDS = {
    "sopt-06": 3,  # The T slot.
    "clpeak-36": 2,  # The scheduler.
    "sopt-20": 2,  # Dependent bundles and a loop.
    "sopt-23": 4,  # LDS atomics.
    "sopt-17": 8,  # LDS conflicts.
    "sopt-26": 8,  # L1's latency.
    "sopt-27": 6,  # Its rate for scattered lanes.
    "sopt-40": 6,  # DRAM's latency.
    "amd-12": 3,  # Its bandwidth.
    "amd-16": 3,  # Occupancy against latency.
    "amd-02": 4,  # The CompletePath.
}


def test_a_quick_subset_has_not_drifted(cli):
    rows = cli.json("validate " + " ".join(f"--rows {name}" for name in GUARDS))["rows"]
    assert {row["id"] for row in rows} == set(GUARDS)
    assert {row["id"]: row["error_percent"] for row in rows if abs(row["error_percent"]) > GUARDS[row["id"]]} == {}


def test_no_experiment_is_on_both_sides_and_each_row_left_out_has_a_reason():
    sides = {role: {row["experiment"] for row in ROWS if row["role"] == role} for role in ("calibration", "test")}
    assert not sides["calibration"] & sides["test"]
    assert all(bool(row["reason"]) != (row["role"] in sides) for row in ROWS)


def test_only_calibration_and_test_rows_count_and_by_their_error_when_left_out(cli):
    report = cli.json("validate --rows sopt-22 --rows sopt-21 --rows amd-05 --rows omitted")
    errors = {row["id"]: abs(row["left_out_error_percent"]) for row in report["rows"]}
    assert report["means"] == {
        "microbenchmarks": {
            "rows": 2,
            "mean_error_percent": pytest.approx((errors["sopt-22"] + errors["sopt-21"]) / 2, abs=0.01),
            "worst_error_percent": errors["sopt-22"],
            "worst_row": "sopt-22",
        }
    }
    assert len(report["omitted"]) == sum(row["role"] == "omitted" for row in ROWS)


def test_a_parameter_that_one_experiment_pins_goes_back_to_its_prior_without_it(cli):
    (row,) = cli.json("validate --rows sopt-23")["rows"]
    (unfitted,) = cli.json("validate --rows sopt-23 --set lds.atomic_cycles=1 --set lds.latency=40")["rows"]
    assert row["left_out_error_percent"] == unfitted["error_percent"] != row["error_percent"]


def test_every_experiment_in_the_fit_has_a_fit_without_it():
    left_out = csv.DictReader((HERE.parents[2] / "studies/validation/left_out.csv").open())
    assert {row["experiment"] for row in left_out} == {
        row["experiment"] for row in ROWS if row["role"] == "calibration"
    }


def test_an_application_runs_only_if_its_kernel_is_found(cli, tmp_path):
    folder = tmp_path / "any name/src/opencl/level1/reduction"
    folder.mkdir(parents=True)
    # Each thread reads every other element of its share, so all the lines cross the bus as they do in the real one.
    (folder / "reduction.cl").write_text("""
        kernel void reduce(global const float* in, global float* out, local float* unused, uint n) {
          float sum = 0;
          for (uint i = 2 * get_global_id(0); i < n; i += 2 * get_global_size(0)) sum += in[i];
          out[get_group_id(0)] = sum;
        }""")
    report = cli.json(f"validate --rows shoc-29 --rows caldgemm-01 --programs {tmp_path}")
    assert [(row["id"], 100 < row["simulated"] < 153.6) for row in report["rows"]] == [("shoc-29", True)]
    assert [(row["id"], "caldgemm.il is not under" in row["reason"]) for row in report["not_run"]] == [
        ("caldgemm-01", True)
    ]
    assert "see --programs" in cli.json("validate --rows shoc-29")["not_run"][0]["reason"]
    assert "cannot look for programs" in cli.error(f"validate --rows shoc-29 --programs {tmp_path}/nothing")


def test_no_measured_time_enters_a_simulated_one(cli):
    """With both clocks doubled every simulated time halves, which a measured part would not."""
    words = "validate --rows sopt-14 --rows sopt-15 --set launch.overhead_us=0"
    slow, fast = (
        cli.json(f"{words} --set clock.engine_mhz={mhz} --set clock.memory_mhz={mhz}")["rows"] for mhz in (600, 1200)
    )
    assert [2 * row["simulated"] for row in fast] == pytest.approx([row["simulated"] for row in slow], rel=0.01)


def test_a_misspelt_row_is_refused(cli):
    assert "did you mean 'calibration'" in cli.error("validate --rows calibraton")


def test_python_gives_the_same_figures_and_a_plot(cli):
    report = vliw5.validate("sopt-21", set={"clock.engine_mhz": 1250})
    assert report.rows.to_dict("records") == cli.json("validate --rows sopt-21 --set clock.engine_mhz=1250")["rows"]
    assert report.rows["error_percent"][0] == pytest.approx(-50, abs=1)
    assert report.plot().get_xlabel() == "Measured"
