import re
from pathlib import Path

import numpy as np
import pytest

import vliw5
from vliw5 import dp


def blocks(cli, page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (cli.root / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return "".join(found)


@pytest.mark.parametrize(("truth", "rival"), [("paired2", "fused4"), ("twice", "dot4")])
def test_the_written_experiment_excludes_the_rival(cli, truth, rival):
    experiment = cli.json(f"dp discriminate {truth} {rival} -o . --set simd.count=1")
    stats = cli.json(experiment["commands"]["a"].removeprefix("vliw5 "))
    header, *rows = Path("prediction-b.csv").read_text().splitlines()
    if experiment["kind"] == "rate":
        figures = [1.02 * stats["gflops"]["dp"]]
    else:
        figures = [hex(bits) for bits in np.load("o0.npy").view(np.uint64)[0, :, 0]]
    measured = [f"{row.rpartition(',')[0]},{figure}" for row, figure in zip(rows, figures, strict=True)]
    Path("measured.csv").write_text("\n".join([header, *measured]))
    verdict = cli.json(experiment["commands"]["fit"].removeprefix("vliw5 "))
    assert truth in verdict["remaining"]
    assert rival in verdict["excluded"]


def test_twins_get_no_files(cli):
    assert "no rate can" in " ".join(
        cli("dp discriminate fused4 looped-lanes -o out --set simd.count=1").stdout.split()
    )
    assert not Path("out").exists()


def test_the_rule_of_the_docs_runs_a_users_kernel(cli, kernels):
    Path("own.toml").write_text(blocks(cli, "model.md", "toml"))
    Path("two.isa").write_text("0 " + Path("add.isa").read_text() + "1 " + Path("add.isa").read_text())
    rates = cli.json("dp rates two.isa --chip own.toml --in R0.xy=1 --in R1.xy=2")["rates"]
    passes = {row["rule"]: row["alu"]["passes"] for row in rates}
    assert (passes["fused4"], passes["looped1"]) == (2, 4)
    schedule = dp.schedule(vliw5.Device("own.toml").load("two.isa"))
    assert list(schedule["pass"]) == [0, 2]
    assert schedule.attrs["segments"][0]["passes"] == 3


def test_mistakes_are_named(cli):
    assert "did you mean 'claims'" in cli.error("dp clams")
    assert "--size needs a TARGET" in cli.error("dp rates --size 64")
    Path("file").touch()
    assert "Not a directory" in cli.error("dp discriminate fused4 looped-lanes -o file/out")
    assert "no double precision" in cli.error("dp accuracy --chip hd5770")
    with pytest.raises(vliw5.InputError, match="need a listing"):
        dp.accuracy(divisor="R5.xy")


def test_the_fits_of_the_docs(cli):
    Path("cypress.csv").write_text("chip,\tprobe,\tgflops\nhd5870,\tchain,\t540.76\nhd5870,\tindependent,\t535.31\n")
    output = cli("dp fit cypress.csv --hypothesis fp64.extra_stages=1 --set simd.count=1").stdout
    assert "Remaining: fused4, looped-lanes, t-unit, dedicated\n" in output
    Path("both.csv").write_text(
        re.search(r"```\n(chip.*?)```", (cli.root / "docs/studies/double-precision.md").read_text(), re.DOTALL)[1]
    )
    assert dp.fit("both.csv").attrs["excluded"] == ["paired2", "looped1"]


def test_the_rate_probes_refuse_another_width(cli):
    assert "five slots with a t unit" in cli.error("dp rates --chip hd6970")
