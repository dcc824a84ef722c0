"""A sweep sees what a direct call would, and its cache what that depends on."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import vliw5

MOVE = "x: MOV R0.x, R0.y\n"
STUDY = """
import functools, os, subprocess, vliw5
import helper

SIZE = 16
AT_TOP = vliw5.Device().load("k.isa")

@functools.cache
def loaded():
    return vliw5.Device().load("k.isa")

class Options:
    size = 16

def sizes(gpu, n):
    import helper as late
    helper.STEP += 1
    return {"all": [SIZE, Options.size, late.SIZE, helper.step()]}

def bundles(gpu, n):
    with open("log", "a") as log:
        log.write("x")
    import unseen
    kernels = AT_TOP, loaded(), unseen.KERNEL
    return {"all": [kernel.figures["bundles"] for kernel in kernels] + [len(open("k.isa").readlines())]}

def outside(gpu):
    return int(subprocess.check_output(["cat", "number"]))
"""


@pytest.fixture
def study(monkeypatch):
    Path("k.isa").write_text(MOVE)
    Path("study.py").write_text(STUDY)
    Path("helper.py").write_text("SIZE, STEP = 16, 0\ndef step():\n    return STEP\n")
    Path("unseen.py").write_text("import vliw5\nKERNEL = vliw5.Device().load('k.isa')\n")
    monkeypatch.syspath_prepend(os.getcwd())
    yield importlib.import_module("study")
    del sys.modules["study"], sys.modules["helper"]


def test_a_sweep_sees_variables_as_they_are_now(study):
    def sizes():
        return vliw5.sweep(study.sizes, {"n": [0, 1]}, workers=1, cache="cache")["all"].tolist()

    assert sizes() == [[16, 16, 16, 1]] * 2
    study.SIZE, study.Options.size, study.helper.SIZE = 32, 33, 34
    assert sizes() == [[32, 33, 34, 1]] * 2


def test_the_cache_follows_kernels_however_they_were_loaded(study):
    def bundles():
        return vliw5.sweep(study.bundles, {"n": [0, 1]}, workers=1, cache="cache")["all"].tolist()

    assert bundles() == bundles() == [[1, 1, 1, 1]] * 2
    assert Path("log").read_text() == "xx"
    Path("k.isa").write_text(MOVE * 2)
    assert bundles() == [[1, 2, 2, 2]] * 2
    importlib.reload(study)
    assert bundles() == [[2, 2, 2, 2]] * 2


def test_a_point_with_unknown_inputs_is_not_kept(study):
    Path("number").write_text("4")
    assert vliw5.sweep(study.outside, [{}], cache="cache")["value"][0] == 4
    assert os.listdir("cache") == []


def test_a_cached_point_still_writes_its_report():
    for _ in range(2):
        vliw5.sweep("copy", [{"report": "page.html"}], size=8, cache="cache")
        assert Path("page.html").exists()
        Path("page.html").unlink()


@pytest.mark.parametrize(
    ("keywords", "message"), [({"outputs": {"R0.x": np.zeros(1)}}, "cannot fill"), ({"report": "a"}, "several points")]
)
def test_results_that_would_be_lost_are_refused(study, keywords, message):
    with pytest.raises(vliw5.InputError, match=message):
        vliw5.sweep("k.isa", {"simd.count": [1, 2]}, **keywords)


INTERRUPTED = """
import signal, sys, vliw5

class Saboteur:
    def __set_name__(self, owner, name):
        signal.raise_signal(signal.SIGINT)

    def find_spec(self, name, *_):
        if name == "tqdm":
            type("Imported", (), {"member": self})

sys.meta_path.insert(0, Saboteur())
try:
    vliw5.sweep("copy", [{}])
except KeyboardInterrupt:
    print("stopped")
"""

FORKED = """
import os, signal, threading, vliw5

gpu, running, forked = vliw5.Device(), threading.Event(), threading.Event()

def wait(share):
    running.set()
    forked.wait()
    raise SystemExit

threading.Thread(target=lambda: gpu.run("peak-sp", size=4096, progress=wait)).start()
running.wait()
if not os.fork():
    signal.alarm(200)
    os._exit(not gpu.run("copy", size=8).stats["verified"])
forked.set()
print("stopped" if os.wait()[1] == 0 else "failed")
"""


@pytest.mark.parametrize("script", [INTERRUPTED, FORKED], ids=["ctrl-c in an import", "fork in a run"])
def test_a_script_ends_cleanly(script):
    done = subprocess.run([sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
