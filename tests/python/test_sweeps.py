import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vliw5
from vliw5._cache import read_entry

pytestmark = pytest.mark.usefixtures("kernels")


def repeatable(table):
    return table.drop(columns=table.filter(regex="^host").columns)


def test_a_grid_gives_rows_in_order_and_errors_in_their_place():
    table = vliw5.sweep("peak-dp-mad", {"chip": ["rv670", "r600"], "simd.count": np.array([1.0, 2.0]), "size": [16]})
    assert list(table.columns[:3]) == ["chip", "simd.count", "size"]
    assert table["simd.count"].tolist() == [1, 2, 1, 2]
    assert table["error"].isna().tolist() == [True, True, False, False]
    assert "needs double precision" in table["error"][3]
    alone = vliw5.run("peak-dp-mad", size=16, set={"simd.count": 2}).flat
    assert {key: table[key][1] for key in alone if "host" not in key} == {
        k: v for k, v in alone.items() if "host" not in k
    }
    assert vliw5.plot.lines(table, "simd.count", "cycles", by="chip").lines[0].get_ydata()[1] == alone["cycles"]
    assert vliw5.plot.heatmap(table, "simd.count", "chip", "cycles").images[0].get_array()[1, 1] == alone["cycles"]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({"simd.cuont": [1]}, "did you mean 'simd.count'"),
        ({"simd.count": [1, 0]}, "at the point {'simd.count': 0}"),
        ([{"chip": "hd9999"}], "unknown chip"),
        ({"chip": "hd3870"}, "needs a list of values"),
        ({"szie": [1]}, "szie"),
    ],
)
def test_bad_settings_are_refused_before_any_work(points, message):
    with pytest.raises(vliw5.InputError, match=message):
        vliw5.sweep(lambda gpu: Path("ran").touch(), points)
    assert not Path("ran").exists()


def fragile(gpu, size):
    if size == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return {"own": {"cycles": np.int64(gpu.run("copy", size=size).stats["cycles"]), "inverse": 1 / (size - 5)}}


def test_a_point_that_fails_or_dies_leaves_the_rest():
    table = vliw5.sweep(fragile, {"size": range(1, 12)}, workers=2)
    assert table["error"].dropna().to_dict() == {
        2: "the worker died: signal 9",
        4: "ZeroDivisionError: division by zero",
    }
    assert table["own.cycles"].count() == table["config.name"].count() == 9


def test_the_cache_is_keyed_by_kernel_inputs_and_settings():
    def entries(**changes):
        launch = {"domain": 4, "inputs": {"i0": "t.npy"}, "cache": "cache", "workers": 1} | changes
        table = vliw5.sweep("copy.isa", [{"l1.kib": 8}], **launch)
        return table, len(os.listdir("cache"))

    np.save("t.npy", np.zeros(4, np.float32))
    (first, one), (again, still_one) = entries(), entries()
    pd.testing.assert_frame_equal(first, again)
    assert one == still_one == 1
    assert entries(set={"simd.count": 2})[1] == 2
    np.save("t.npy", np.ones(4, np.float32))
    assert entries()[1] == 3
    Path("copy.isa").write_text(Path("copy.isa").read_text().replace("xy00", "yx00"))
    assert entries()[1] == 4


def test_the_cache_follows_the_files_that_a_function_loads_and_the_build(monkeypatch):
    def bundles():
        return vliw5.sweep(lambda gpu: gpu.load("add.isa").figures["bundles"], [{}], cache="cache")["value"][0]

    assert bundles() == 1
    Path("add.isa").write_text("x: MOV R0.x, R0.y\n" * 2)
    assert bundles() == 2
    (entry,) = Path("cache").iterdir()
    entry.write_text(entry.read_text().replace('"value": 2', '"value": 7'))
    assert bundles() == 7
    monkeypatch.setattr("vliw5._cache.model_build", lambda: "another")
    assert bundles() == 2


def test_an_entry_of_the_first_format_still_opens():
    assert read_entry(Path(__file__).with_name("cache_version1.json")).columns == {"cycles": 162}


SCRIPT = """
import os, time, vliw5

def point(gpu, number):
    with open("log", "a") as log:
        print(number, file=log)
    if number == 3 and not os.path.exists("killed"):
        while len([name for name in os.listdir("cache") if name.endswith("json")]) < 3:
            time.sleep(0.01)
        open("killed", "w").close()
        os.kill(os.getppid(), 9)
        time.sleep(200)
    return number * gpu.config["simd.count"]

print(vliw5.sweep(point, {"number": range(6)}, cache="cache", workers=1)["value"].tolist())
"""


def test_a_killed_script_without_a_main_guard_resumes():
    Path("script.py").write_text(SCRIPT)
    # Each run ends only when its worker has let go of the pipe too.
    runs = [subprocess.run([sys.executable, "script.py"], stdout=subprocess.PIPE, timeout=100) for _ in range(2)]
    assert [(run.returncode, run.stdout) for run in runs] == [(-9, b""), (0, b"[0, 4, 8, 12, 16, 20]\n")]
    assert Path("log").read_text().split() == list("0123345")


QUIET = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **QUIET) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_dask_gives_the_same_table_though_a_worker_is_killed(tmp_path, client):
    marker = tmp_path / "killed"

    def point(gpu):
        if gpu.config["simd.count"] == 5 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return gpu.run("copy", size=32)

    points = {"simd.count": range(1, 13)}
    table = vliw5.sweep(point, points, client=client)
    assert marker.exists()
    pd.testing.assert_frame_equal(repeatable(table), repeatable(vliw5.sweep("copy", points, size=32)))


def test_dask_gives_up_on_a_point_that_always_kills_and_never_fetches_from_a_worker(client):
    table = vliw5.sweep(fragile, {"size": [1, 2, 3, 4, 6, 7]}, client=client)
    assert table["error"].dropna().to_dict() == {2: "the worker died"}
    assert table["own.cycles"].count() == 5
    assert not [event for _, event in client.get_events("all") if event["action"] == "gather"]


def test_points_of_different_columns_share_a_table():
    def columns(gpu, n):
        return {"big": 2 ** (21 * n), "mixed": [1, 2.5, None, 3][n]} | ({"some": n} if n > 1 else {"text": "a"})

    table = vliw5.sweep(columns, {"n": range(4)}, workers=2)
    wanted = pd.DataFrame([columns(None, n) for n in range(4)])
    pd.testing.assert_frame_equal(table[wanted.columns], wanted)
    assert list(vliw5.sweep(columns, []).columns) == ["error"]


def test_many_points_in_hand_survive_their_workers_death():
    def point(gpu, n):
        return os._exit(7) if n == 40 else n

    table = vliw5.sweep(point, {"n": range(400)}, workers=2)
    assert table["error"].dropna().to_dict() == {40: "the worker died: exit status 7"}
    assert table["value"].dropna().tolist() == [n for n in range(400) if n != 40]


def test_a_cluster_that_drops_its_dead_workers_does_not_hang_a_sweep():
    import dask
    from distributed import Client, LocalCluster

    hasty = {"distributed.deploy.lost-worker-timeout": "1ms", "distributed.scheduler.allowed-failures": 0}
    with (
        dask.config.set(hasty),
        LocalCluster(n_workers=1, threads_per_worker=1, **QUIET) as cluster,
        Client(cluster) as client,
    ):
        table = vliw5.sweep(fragile, {"size": [3, 4]}, client=client)
    assert table["error"].tolist() == ["the worker died", None]


def test_a_sweep_gives_up_on_a_cluster_whose_workers_are_gone(monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr("vliw5._cluster.NO_WORKER_TIMEOUT_SECONDS", 0)
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **QUIET) as cluster,
        Client(cluster.scheduler_address) as client,
    ):

        class Departure:
            """A chip's name, which is read after the sweep has seen the worker."""

            def __fspath__(self):
                client.retire_workers(list(client.nthreads()), close_workers=True)
                return "hd3870"

        table = vliw5.sweep("copy", [{}], Departure(), client=client)
    assert table["error"].tolist() == ["the cluster has no worker left"]


def test_a_death_that_does_not_recur_is_not_blamed_on_a_point():
    def point(gpu):
        if not Path("died").exists():
            Path("died").touch()
            os._exit(1)
        return 5

    assert vliw5.sweep(point, [{}])["value"].tolist() == [5]


def test_a_counter_with_the_name_of_a_swept_setting_is_kept():
    table = vliw5.sweep("copy", {"l1.misses": [4]}, size=16)
    assert table["l1.misses"][0] == 4
    assert table["result.l1.misses"][0] == vliw5.run("copy", size=16, set={"l1.misses": 4}).flat["l1.misses"] > 4
