"""Sweeps over several targets, their speed-ups, and what plots and notebooks say of them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vliw5

pytestmark = pytest.mark.usefixtures("kernels")


def test_each_target_runs_at_each_point_that_is_not_another_s():
    points = [{"simd.count": 1}, {"simd.count": 2}, {"target": "copy", "simd.count": 3}]
    table = vliw5.sweep(["dgemm", "copy"], points, size=16, cache="cache")
    assert list(table.columns[:2]) == ["target", "simd.count"]
    rows = list(zip(table["target"], table["simd.count"], strict=True))
    assert rows == [("dgemm", 1), ("dgemm", 2), ("copy", 1), ("copy", 2), ("copy", 3)]
    alone = [vliw5.run(name, size=16, set={"simd.count": count}).stats["cycles"] for name, count in rows]
    assert table["cycles"].tolist() == alone
    vliw5.sweep("copy", {"simd.count": [2]}, size=16, cache="cache")
    assert len(list(Path("cache").iterdir())) == 5


def test_targets_of_different_kinds_by_name():
    targets = {"file": "add.isa", "function": lambda gpu: {"cycles": 7}}
    table = vliw5.sweep(targets, [{}], workers=1).set_index("target")
    assert table["cycles"].to_dict() == {"file": vliw5.run("add.isa").stats["cycles"], "function": 7}


@pytest.mark.parametrize(
    ("targets", "points", "cause"),
    [
        ([], [{}], "empty"),
        (["copy", "copy"], [{}], "the same name"),
        (["copy", "dgem"], [{}], "did you mean 'dgemm'"),
        (["copy"], [{"target": "dgemm"}], "the targets are copy"),
        ("copy", [{"report": True}], "give each point a file"),
        ("copy", {"lds.banks": [8, 64]}, "lds.banks would have no effect"),
    ],
)
def test_a_wrong_sweep_is_refused(targets, points, cause):
    with pytest.raises(vliw5.InputError, match=cause):
        vliw5.sweep(targets, points, workers=1)


def test_build_options_are_a_keyword_and_an_axis():
    Path("k.cl").write_text("kernel void k(global int* a) { for (int i = 0; i < N; ++i) a[i] = N; }")
    launch = {"chip": "hd5870", "grid": 1, "args": [np.zeros(4, np.int32)]}
    three = vliw5.run("k.cl", build_options="-D N=3", outputs=["arg0"], **launch)
    assert three.outputs["arg0"].tolist() == [3, 3, 3, 0]
    table = vliw5.sweep("k.cl", {"build_options": ["-D N=1", "-D N=3"]}, workers=1, **launch)
    assert table["provenance.code_hash"][0] != table["provenance.code_hash"][1] == three.stats["provenance.code_hash"]
    with pytest.raises(vliw5.InputError, match="build_options does not apply to a built-in workload"):
        vliw5.run("copy", build_options="-D N=3")


def test_points_that_differ_only_in_a_setting_without_effect_run_once():
    def banks(gpu):
        with open("log", "a") as log:
            print(gpu.name, file=log)
        return gpu.config["lds.banks"]

    table = vliw5.sweep(banks, {"chip": ["hd3870", "hd5870"], "lds.banks": [8, 16, 32]}, workers=1)
    assert Path("log").read_text().split() == ["hd3870"] + ["hd5870"] * 3
    assert table["lds.banks"].tolist() == [8, 16, 32] * 2
    assert table["value"].tolist() == [vliw5.Device("hd3870").config["lds.banks"]] * 3 + [8, 16, 32]


def timings(**columns):
    table = pd.DataFrame(columns)
    table.attrs["axes"] = [name for name in columns if name not in ("seconds", "error")]
    return table


def test_speedups_and_their_geometric_mean():
    table = timings(target=list("aaabbb"), width=[1, 2, 4] * 2, seconds=[8, 4, 8, 8, 1, 2])
    found = vliw5.speedups(table, {"width": 1})
    assert list(found.index) == ["a", "b", "geomean"]
    assert found.to_dict("list") == {"width=2": pytest.approx([2, 8, 4]), "width=4": pytest.approx([1, 4, 2])}
    assert vliw5.speedups(table, {"width": 1}, maximize=True)["width=2"]["geomean"] == pytest.approx(1 / 4)
    for axes in (vliw5.plot.speedups(table, {"width": 1}), vliw5.plot.speedups(found)):
        assert [bar.get_height() for bar in axes.patches] == pytest.approx([2, 8, 4, 1, 4, 2])
    with pytest.raises(vliw5.InputError, match=r"no baseline \(width=3\) for a"):
        vliw5.speedups(table, {"width": 3})


def test_each_design_meets_the_baseline_of_its_own_chip_and_a_failure_is_not_averaged_away():
    table = timings(chip=list("xxyy"), on=[False, True] * 2, seconds=[6, 3, 12, 4], error=[None, None, None, "wrong"])
    found = vliw5.speedups(table, {"on": False}).loc["geomean"]
    assert found["on=true, chip=x"] == pytest.approx(2)
    assert np.isnan(found["on=true, chip=y"])


def test_a_changed_chip_says_what_changed():
    changed = "hd4870 with l1.kib=4"
    result = vliw5.run("dgemm", "hd4870", size=16, set={"l1.kib": 4})
    assert f"on {changed}" in result.summary.splitlines()[0]
    assert " with " not in vliw5.run("dgemm", "hd4870", size=16).summary.splitlines()[0]
    table = vliw5.sweep("dgemm", {"simd.count": [1, 2], "dram.latency": [100, 200]}, result, size=16)
    drawn = [vliw5.plot.slots(result), vliw5.plot.cycles(result), vliw5.plot.roofline(result)]
    drawn += [vliw5.plot.lines(table, "simd.count", "cycles", by="dram.latency"), vliw5.plot.pareto(table)]
    drawn += [vliw5.plot.heatmap(table, "simd.count", "dram.latency", "cycles")]
    drawn += [vliw5.plot.speedups(table, {"simd.count": 1}), vliw5.dp.plot_rates(vliw5.dp.rates("add.isa", result))]
    for axes in drawn:
        legend = axes.get_legend().get_texts() if axes.get_legend() else []
        assert changed in " ".join(text.get_text() for text in [axes.title, *axes.get_yticklabels(), *legend])
    with pytest.raises(vliw5.InputError, match="select one value of dram.latency first"):
        vliw5.plot.lines(table, "simd.count", "cycles")


def test_stats_take_keys_with_dots():
    result = vliw5.run("dgemm", size=16)
    for stats in (result.stats, pickle.loads(pickle.dumps(result.stats))):
        assert {key: stats[key] for key in result.flat} == result.flat
        assert ("gflops.dp" in stats, "gflops.qp" in stats, stats.get("cycles.x")) == (True, False, None)
    assert json.loads(json.dumps(result.stats)) == result.stats
    with pytest.raises(KeyError, match="gflops.qp"):
        result.stats["gflops.qp"]


def test_a_notebook_shows_the_page_and_listings_inline():
    kept, filed = vliw5.run("add.isa", report=True), vliw5.run("add.isa", report="r.html")
    assert filed.page == Path("r.html").read_text()
    assert 'srcdoc="&lt;!doctype html' in kept._repr_html_().lower()
    assert vliw5.run("add.isa").page is None
    listing = kept.kernels[0].listing
    assert listing._repr_html_() == f"<pre>{listing}</pre>"
