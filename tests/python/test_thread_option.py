"""The number of host threads, as each front door takes it."""

import os

import pytest

import vliw5


@pytest.mark.parametrize("value", ["-1", "two", "1.5", "5000"])
def test_a_bad_count_is_refused(cli, monkeypatch, value):
    assert "--threads" in cli.error(f"run copy --size 8 --threads={value}")
    assert "--threads" in cli.error(f"exec --threads={value} -- true")
    with pytest.raises(vliw5.InputError, match="threads"):
        vliw5.run("copy", size=8, threads=value)
    monkeypatch.setenv("VLIW5_THREADS", value)
    assert "VLIW5_THREADS" in cli.error("run copy --size 8")
    assert "VLIW5_THREADS" in cli.error("exec -- true")
    assert cli.json("run copy --size 8 --threads 2")["verified"]


def test_exec_hands_its_options_to_the_program(cli):
    assert cli("exec --threads 3 --sample -- printenv VLIW5_THREADS VLIW5_SAMPLE").stdout == "3\n1\n"


def test_a_sweep_runs_each_point_on_one_thread(monkeypatch):
    monkeypatch.delenv("VLIW5_THREADS", raising=False)
    assert list(vliw5.sweep(lambda gpu: int(os.environ["VLIW5_THREADS"]), [{}]).value) == [1]


def test_a_cache_serves_any_number_of_threads(tmp_path):
    for threads in (1, 2):
        vliw5.sweep("copy", {"size": [8]}, threads=threads, cache=tmp_path / "cache")
    assert len(list((tmp_path / "cache").glob("*.json"))) == 1


def test_a_function_may_have_its_own_threads(tmp_path):
    table = vliw5.sweep(lambda gpu, threads: threads, {"threads": [64, 128]}, cache=tmp_path / "cache")
    assert list(table.value) == [64, 128]
    assert len(list((tmp_path / "cache").glob("*.json"))) == 2
