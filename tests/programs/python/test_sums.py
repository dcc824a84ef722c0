"""Results add up."""

import pickle

import pytest

import vliw5


def figures(result):
    return {key: value for key, value in result.flat.items() if not key.startswith(("host.", "provenance."))}


def test_counters_add_and_shares_are_weighted():
    gpu = vliw5.Device("hd5870")
    a, b = gpu.run("sgemm", size=64), gpu.run("copy", size=256)
    both = (a + b).flat
    for key in ("cycles", "launches", "alu.bundles", "flops.sp", "dram.bytes_read", "simd_cycles.empty"):
        assert both[key] == a.flat[key] + b.flat[key]
    for share, weight in [("alu.utilization", "cycles"), ("alu.packing", "alu.passes"), ("gflops.sp", "seconds")]:
        assert both[share] == pytest.approx(sum(r.flat[share] * r.flat[weight] for r in (a, b)) / both[weight])
    assert sum([a, b]).flat == both
    assert figures(gpu.totals) == figures(a + b)
    assert len((a + b + a).kernels) == len(a.kernels) + len(b.kernels)
    assert "provenance.workload" not in both
    assert (a + a).flat["verified"]


@pytest.mark.parametrize("functional", [False, True])
@pytest.mark.parametrize(
    ("workload", "chip", "settings"),
    [
        ("dgemm", "hd3870", {}),
        ("sgemm-lds", "hd5870", {"dram.scheduler": "fr-fcfs"}),
        ("mandelbrot", "hd4350", {}),
        ("sgemm", "hd6970", {}),
    ],
)
def test_the_keys_hold_all_that_a_sum_needs(workload, chip, settings, functional):
    result = vliw5.run(workload, chip, set=settings, size=64, functional=functional, check=True)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy + result).flat == (result + result).flat


def test_every_count_doubles():
    result = vliw5.run("sgemm-lds", "hd5870", size=64)
    of_one_launch = ("format_version", "kernel.", "occupancy.", "config.", "provenance.", "host.")
    counts = {k: v for k, v in result.flat.items() if type(v) is int and not k.startswith(of_one_launch)}
    assert len(counts) > 50
    assert {key: (result + result).flat[key] for key in counts} == {key: 2 * count for key, count in counts.items()}


def test_a_fault_is_marked_whatever_follows(kernels):
    gpu = vliw5.Device()
    with pytest.raises(vliw5.ProgramFault) as fault:
        gpu.run("endless.isa", domain=(8, 8), max_cycles=500)
    good = gpu.run("copy", size=8)
    for total in (gpu.totals, fault.value.result + good, good + fault.value.result):
        assert (total.stats["fault"], total.stats["faulted_launches"]) == (str(fault.value), 1)
        assert total.stats["launches"] == 1 + good.stats["launches"]


def test_a_sum_has_timing_only_if_every_part_has():
    gpu = vliw5.Device()
    assert (gpu.totals.stats["launches"], gpu.totals.stats["cycles"]) == (0, 0)
    timed, functional = gpu.run("copy", size=8), gpu.run("copy", size=8, functional=True)
    assert (vliw5.Device().totals + timed).flat == timed.flat
    assert not any("cycles" in total.stats for total in (gpu.totals, timed + functional, functional + timed))


def test_different_chips_do_not_add():
    with pytest.raises(vliw5.InputError, match=r"differ in simd\.count"):
        vliw5.run("copy", size=8) + vliw5.run("copy", size=8, set={"simd.count": 2})
    with pytest.raises(TypeError):
        1 + vliw5.run("copy", size=8)
