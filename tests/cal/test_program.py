"""The example program, as users build and run it."""

import json
import re
from pathlib import Path

import pytest


def build_example(cli, prefix="ati", source=None):
    cli.build_cal_program(source or cli.root / "examples/cal_program.c", "program", prefix=prefix)


@pytest.mark.parametrize(("chip", "prefix"), [("hd3870", "amd"), ("hd4870", "ati"), ("hd6970", "ati")])
def test_it_is_right_and_its_timer_covers_the_launch(cli, chip, prefix):
    build_example(cli, prefix)
    done = cli(f"exec --chip {chip} --set clock.engine_mhz=1 --save totals.json -- ./program")
    totals = json.loads(Path("totals.json").read_text())
    assert done.stdout.startswith("0 wrong values")
    assert int(re.search(r"(\d+) us", done.stdout)[1]) >= 1e6 * totals["seconds"]
    assert [kernel["launches"] for kernel in totals["kernels"]] == [1]
    assert totals["transfers"]["to_host"]["bytes"] == 100 * 200 * 16


def test_it_is_right_when_sampled(cli):
    source = (cli.root / "examples/cal_program.c").read_text()
    Path("large.c").write_text(source.replace("width = 100, height = 200", "width = 2048, height = 2048"))
    build_example(cli, source="large.c")
    assert cli("exec --sample --save estimate.json -- ./program").stdout.startswith("0 wrong values")
    cli("exec --threads 2 --save full.json -- ./program")
    estimate, full = (json.loads(Path(name).read_text()) for name in ("estimate.json", "full.json"))
    assert estimate["sampling"]["share"] < 1
    assert estimate["cycles"] == pytest.approx(full["cycles"], rel=estimate["sampling"]["error"])


def test_a_chip_without_doubles_says_so(cli):
    build_example(cli)
    assert (
        "hd5770" in cli("exec --chip hd5770 -- ./program", status=1).stderr.split("CAL's compiler:")[1].split("\n")[0]
    )
