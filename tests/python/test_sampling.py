"""Sampled runs against full ones."""

import json
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import vliw5

SOURCE = """
uint churn(uint x, int steps) {
  for (int i = 0; i < steps; ++i) x = (x ^ x >> 7) * 5 + 1;
  return x;
}
kernel void even(global uint* a, int steps) { a[get_global_id(0)] = churn(a[get_global_id(0)], steps); }
kernel void rising(global uint* a, int steps) { a[get_global_id(0)] = churn(1, get_group_id(0) * steps / 1024); }
kernel void leader(global uint* a, int steps) {
  a[get_global_id(0)] = churn(1, get_group_id(0) == 0 ? 500 * steps : steps);
}
kernel void hidden(global uint* a, int steps) {
  a[get_global_id(0)] = churn(1, get_group_id(0) == 777 ? 500 * steps : steps);
}
kernel void lumpy(global uint* a, int steps) {
  uint chance = (get_group_id(0) * 0x9E3779B1 >> 7) * (get_group_id(0) ^ 0x85EBCA6B) * 0xC2B2AE35 >> 28;
  a[get_global_id(0)] = churn(1, chance < 4 ? 5 * steps : steps);
}
kernel void queue(global uint* a, int steps) {
  for (uint job; (job = atomic_inc(a)) < get_global_size(0);) a[1] = churn(job, steps);
}
kernel void strided(global uint* a, int stride) { a[get_global_id(0) * stride] += 1; }
kernel void as_told(global uint* a, int unused) { a[get_global_id(0) + 1] = churn(1, a[0]); }
kernel void shrinking(global uint* a, int done) {
  if (get_global_id(0) >= done) a[get_global_id(0)] = churn(a[get_global_id(0)], 40);
}
kernel void told_one(global uint* a, int unused) {
  a[get_global_id(0) + 1] += churn(1, get_group_id(0) == 7 ? a[0] : 1);
}
kernel void scattered(global uint* a, int steps) {
  uint at = churn(get_global_id(0), steps) % get_global_size(0);
  atomic_add(a + at / 2, 3);
  ((global uchar*)a)[2 * get_global_size(0) + get_global_id(0)] += 1;
}
kernel void stuck(global volatile uint* a, int unused) { while (a[0] == 0) {} }
"""
CHIP = "hd5670"
THREADS = 64 * 2048
STEPS = 400  # With so many threads, just enough to be sampled.


@cache
def kernel(name):
    Path("kernels.cl").write_text(SOURCE)
    return vliw5.Device(CHIP).load("kernels.cl", name)


def launch(name, number, *, gpu=None, threads=THREADS, array=None, **options):
    array = np.arange(threads, dtype=np.uint32) if array is None else array
    return (gpu or vliw5.Device(CHIP)).run(kernel(name), grid=threads, group=64, args=[array, number], **options)


@cache
def in_full(name):
    return launch(name, STEPS, outputs=["arg0"])


def churned(x, steps):
    for _ in range(steps):
        x = (x ^ x >> 7) * np.uint32(5) + np.uint32(1)
    return x


def assert_close(estimate, full):
    sampling = estimate["sampling"]
    assert sampling["share"] < 0.5
    assert abs(estimate["cycles"] - full["cycles"]) <= sampling["error"] * estimate["cycles"]
    assert sampling["error"] < 0.05
    assert sum(estimate["simd_cycles"].values()) == estimate["cycles"] * estimate["config"]["simd"]["count"]
    assert estimate["alu"]["busy"] == pytest.approx(full["alu"]["busy"], rel=0.05)


def without_host(result):
    return {key: value for key, value in result.flat.items() if not key.startswith(("host.", "sampling."))}


@pytest.mark.parametrize("name", ["even", "rising"])
def test_a_launch_that_nothing_reads_is_estimated_from_a_part(name):
    estimate = launch(name, STEPS, sample=True)
    assert_close(estimate.stats, in_full(name).stats)
    assert not estimate.flat["sampling.executed"]
    assert estimate.flat["alu.bundles"] == pytest.approx(in_full(name).flat["alu.bundles"], rel=0.02)
    assert estimate.flat["work.threads"] == THREADS
    assert "ESTIMATED" in estimate.summary


@pytest.mark.parametrize("outputs", [[], ["arg0"]])
def test_groups_that_wait_for_long_ones_are_estimated(outputs):
    full = launch("lumpy", 8, threads=64 * 100_000).flat
    estimate = launch("lumpy", 8, threads=64 * 100_000, outputs=outputs, sample=True).flat
    assert estimate["sampling.share"] < 0.5
    assert abs(estimate["cycles"] - full["cycles"]) <= estimate["sampling.error"] * estimate["cycles"]
    assert estimate["cycles"] == pytest.approx(full["cycles"], rel=0.03)


def test_the_interval_allows_for_hits_that_are_lost_as_groups_drift_apart():
    estimate, full = (vliw5.run("wave", "hd6450", size=213, sample=sample).stats for sample in (True, False))
    assert estimate["sampling.share"] < 0.5
    assert abs(estimate["cycles"] - full["cycles"]) <= estimate["sampling.error"] * estimate["cycles"]


def test_outputs_are_whole_and_each_is_computed_once():
    buffer = vliw5.Buffer(np.arange(THREADS, dtype=np.uint32))
    estimate = launch("even", STEPS, array=buffer, sample=True)
    assert_close(estimate.stats, in_full("even").stats)
    assert (buffer.array == churned(np.arange(THREADS, dtype=np.uint32), STEPS)).all()
    assert estimate.flat["alu.bundles"] == in_full("even").flat["alu.bundles"]


def test_trials_undo_atomics_and_bytes():
    sampled, plain = (launch("scattered", STEPS, outputs=["arg0"], **{way: True}) for way in ("sample", "functional"))
    assert sampled.flat["sampling.share"] < 1
    assert (sampled.outputs["arg0"] == plain.outputs["arg0"]).all()


def test_an_estimate_is_the_same_every_time():
    first, second = (launch("rising", STEPS, sample=True) for _ in range(2))
    assert without_host(first) == without_host(second)
    assert first.stats["sampling"] == second.stats["sampling"]


@pytest.mark.parametrize(
    ("name", "steps", "options", "reason"),
    [
        ("even", 1, {}, "too short"),
        ("even", 500, {"threads": 512}, "too few groups"),
        ("queue", 1, {"threads": 4096}, "learn from each other"),
        ("leader", STEPS, {}, "first or last group"),
        ("hidden", STEPS, {}, "a few of its groups"),
        ("even", 1, {"threads": 4096, "check": True}, "check"),
        ("even", 1, {"threads": 4096, "report": "page.html"}, "report"),
    ],
)
def test_what_cannot_be_sampled_runs_in_full_and_says_why(name, steps, options, reason):
    full, asked = (launch(name, steps, outputs=["arg0"], sample=sample, **options) for sample in (False, True))
    assert without_host(asked) == without_host(full)
    assert (asked.outputs["arg0"] == full.outputs["arg0"]).all()
    assert (asked.flat["sampling.share"], asked.flat["sampling.error"]) == (1, 0)
    assert reason in asked.flat["sampling.why_in_full"]
    assert "Simulated in full" in asked.summary and "ESTIMATED" not in asked.summary


def test_faults_and_limits_are_those_of_a_full_run():
    with pytest.raises(vliw5.ProgramFault, match="endless"):
        launch("stuck", 0, threads=4096, sample=True)
    limit = in_full("even").flat["cycles"] // 2
    with pytest.raises(vliw5.ProgramFault, match="limit") as fault:
        launch("even", STEPS, sample=True, max_cycles=limit)
    assert fault.value.result.flat["sampling.share"] == 1


def test_an_interruption_leaves_memory_as_it_was():
    buffer = vliw5.Buffer(np.arange(THREADS, dtype=np.uint32))
    memory = buffer.array

    def stop(_share):
        assert (memory != np.arange(THREADS)).any(), "there is nothing to undo yet"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        launch("even", STEPS, array=buffer, sample=True, progress=stop)
    assert (memory == np.arange(THREADS)).all()


def loop(name, numbers, sample, threads=8192, before=lambda buffer, number: None):
    gpu, buffer = vliw5.Device(CHIP), vliw5.Buffer(np.zeros(8 * threads, np.uint32))
    results = []
    for number in numbers:
        before(buffer, number)
        results.append(launch(name, number, gpu=gpu, threads=threads, array=buffer, sample=sample))
    return gpu, results, buffer.array


@pytest.mark.parametrize("steps", [[10] * 60, range(80, 20, -1)])
def test_a_loop_takes_the_timing_of_earlier_launches(steps):
    full_gpu, _, wanted = loop("even", steps, sample=False)
    gpu, results, got = loop("even", steps, sample=True)
    assert (got == wanted).all()
    assert_close(gpu.totals.stats, full_gpu.totals.stats)
    assert sum(results).stats["sampling"] == gpu.totals.stats["sampling"]
    timed = [place for place, result in enumerate(results) if result.flat["sampling.share"] == 1]
    assert timed[0] == 0 and timed[-1] > 10 and len(timed) < 15


def test_the_gaps_between_checks_grow_gradually():
    _, results, _ = loop("even", [40 + place // 3 for place in range(120)], sample=True, threads=4096)
    gaps = np.diff([place for place, result in enumerate(results) if result.flat["sampling.share"] == 1])
    assert gaps.max() > 8
    assert (gaps[1:] <= 4 * gaps[:-1] + 2).all()


@pytest.mark.parametrize("threads", [256, 32768])
def test_the_total_holds_as_threads_fall_idle(threads):
    """With few, the time stays as it was. With many, it falls with the work."""
    numbers = range(0, threads, threads // 64)
    (full_gpu, _, wanted), (gpu, results, got) = (loop("shrinking", numbers, way, threads) for way in (False, True))
    assert (got == wanted).all()
    assert gpu.totals.flat["cycles"] == pytest.approx(full_gpu.totals.flat["cycles"], rel=0.03)
    assert sum(result.flat["sampling.share"] == 0 for result in results) > 32


def write_steps(buffer, number):
    buffer.array[0] = number


@pytest.mark.parametrize(("name", "usual", "odd"), [("strided", 1, 8), ("as_told", 10, 100)])
def test_a_launch_with_other_addresses_or_other_work_is_timed(name, usual, odd):
    numbers = [usual] * 12 + [odd]
    _, full, wanted = loop(name, numbers, sample=False, before=write_steps)
    _, results, got = loop(name, numbers, sample=True, before=write_steps)
    assert results[-2].flat["sampling.share"] == 0
    assert results[-1].flat["cycles"] == full[-1].flat["cycles"] > 2 * full[-2].flat["cycles"]
    assert (got == wanted).all()


def test_a_routine_launch_that_surprises_has_a_wide_interval_and_the_next_is_timed():
    numbers = [1] * 12 + [2000] * 2
    _, full, wanted = loop("told_one", numbers, sample=False, before=write_steps)
    _, results, got = loop("told_one", numbers, sample=True, before=write_steps)
    assert (got == wanted).all()
    assert results[-2].flat["sampling.share"] == 0 and results[-2].flat["sampling.error"] > 0.5
    assert results[-1].flat["cycles"] == full[-1].flat["cycles"]


def test_sums_and_saved_results_stay_estimates(cli):
    estimate, full = launch("even", STEPS, sample=True), in_full("even")
    share, error = estimate.flat["sampling.share"], estimate.flat["sampling.error"]
    for both in (estimate + full, full + pickle.loads(pickle.dumps(estimate))):
        assert both.flat["sampling.share"] == pytest.approx((1 + share) / 2, rel=0.01)
        assert both.flat["sampling.error"] == pytest.approx(error / 2, rel=0.02)
        assert "ESTIMATED" in both.summary
    estimate.save("estimate.json")
    assert cli.json("totals estimate.json")["sampling"] == estimate.stats["sampling"]
    assert "~" in cli("totals estimate.json").stdout
    assert "of a is an estimate" in cli("compare estimate.json estimate.json").stdout
    Path("bad.json").write_text(json.dumps(estimate.stats | {"sampling": {"share": 2, "error": 0}}))
    assert "sampling.share" in cli.error("totals bad.json")


def test_a_workload_is_verified_only_if_it_all_ran(cli):
    words = "run peak-dp-add --size 200 --sample"
    assert "verified" not in cli.json(words)
    assert "not verified" in cli(words).stdout
    saved = cli.json("run sha256 --sample --out digests=digests.npy")
    assert saved["verified"] and saved["sampling"]["share"] < 1

    estimate = vliw5.run("sha256", sample=True)
    assert not estimate.flat["sampling.executed"]
    assert (estimate.outputs["digests"] == np.load("digests.npy")).all()


def test_sweeps_mark_their_estimates():
    def own_figure(gpu):
        return gpu.run("peak-dp-add", size=200, sample=True).flat["cycles"]

    for table in (vliw5.sweep("peak-dp-add", {"size": [200]}, sample=True), vliw5.sweep(own_figure, [{}])):
        assert 0 < table["sampling.share"][0] < 1 and table["sampling.error"][0] > 0
    assert "estimated" in vliw5.plot.lines(table, "sampling.share", "value").get_title()


def test_what_if_gives_the_intervals_of_its_gains(cli):
    gains = cli.json("run peak-dp-add --size 200 --sample --what-if")["what_if"]
    assert gains and all(0 < row["speedup_error"] < 0.1 for row in gains)
