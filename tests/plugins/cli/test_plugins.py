import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

PARTS = f"--plugin {Path(__file__).parents[1] / 'parts.cpp'}"

# In iteration i of cb0.x, all of wavefront w reads texel (i mod cb0.z) x cb0.y + w x cb0.w of one row.
WALK = """il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 3, 0
mov r0, l0.x
mov r5, l0.x
ftoi r4.x, v0.x
ushr r4.x, r4.x, l0.z
imul r4.x, r4.x, cb0[0].w
whileloop
  ige r1.x, r0.x, cb0[0].x
  break_logicalnz r1.x
  umod r2.x, r0.x, cb0[0].z
  imad r2.x, r2.x, cb0[0].y, r4.x
  itof r2.x, r2.x
  mov r2.y, l0.x
  sample_resource(0)_sampler(0) r3, r2.xy
  add r5, r5, r3
  iadd r0.x, r0.x, l0.y
endloop
mov o0, r5
end
"""


def walk(reads, stride, period, wavefronts=1):
    """The words of a launch whose wavefronts each go round `period` lines of their own, `stride` lines apart."""
    Path("walk.il").write_text(WALK)
    np.save("row.npy", np.zeros((1, 8192, 4), np.float32))
    np.save("cb0.npy", np.int32([reads, 4 * stride, period, 4 * stride * period]))
    return f"run walk.il --chip hd4870 --domain {8 * wavefronts}x8 --in i0=row.npy --in cb0=cb0.npy"


def counters(stats):
    others = ("config", "host", "policy", "area", "mm2_seconds", "energy", "power")
    return {key: value for key, value in stats.items() if key not in others}


def test_a_stride_prefetcher_leaves_the_three_misses_that_train_it(cli, example):
    launch = f"{walk(40, 3, 40)} --plugin {example('prefetcher')}"
    plain, fetched = cli.json(launch), cli.json(f"{launch} --set l1.prefetcher=stride")
    assert (plain["l1"]["misses"], fetched["l1"]["misses"]) == (40, 3)
    assert fetched["policy"]["stride"]["confirmed"] == 38
    assert (fetched["policy"]["l1"]["prefetches"], fetched["policy"]["l1"]["useful_prefetches"]) == (39, 37)
    assert fetched["cycles"] < plain["cycles"]
    in_l2 = cli.json(f"{launch} --set l2.prefetcher=stride --set l2.per_channel=false")
    assert (in_l2["l1"]["misses"], in_l2["l2"]["misses"]) == (40, 3)


def test_a_read_waits_for_a_prefetch_that_is_still_on_its_way(cli, example):
    launch = f"{walk(12, 3, 12)} --plugin {example('prefetcher')} --set l1.prefetcher=stride --set stride.degree=1"
    # Three misses. Then each prefetch starts when the read before it does, so two reads share a round trip.
    assert cli.json(f"{launch} --set dram.latency=100000")["cycles"] // 100000 == 3 + 4 + 1


def test_xor_spreads_a_stride_that_falls_into_one_set(cli, example):
    small = "--set l1.kib=0 --set l2.per_channel=false --set l2.kib=4 --set l2.ways=2"  # 32 sets.
    launch = f"{walk(40, 32, 8)} --plugin {example('xor_index')} {small}"
    assert [cli.json(f"{launch} --set l2.index={index}")["l2"]["misses"] for index in ("modulo", "xor")] == [40, 8]


def test_a_victim_cache_holds_the_lines_that_do_not_fit(cli, example):
    launch = f"{walk(60, 1, 20)} --plugin {example('victim_cache')} --set l1.kib=1 --set l2.latency=68"  # 16 lines.
    none, three, four = (cli.json(f"{launch} --set victim.lines={lines}") for lines in (0, 3, 4))
    assert three["policy"]["victim"] == {"hits": 0, "misses": 60}
    assert counters(three) == counters(none)
    assert four["policy"]["victim"] == {"hits": 40, "misses": 20}
    # Each L1 gains a line of 64 bytes, and each of the 60 requests moves one.
    chip, cost = four["config"], four["config"]["cost"]
    caches = 1 if chip["texture"]["shared"] else chip["simd"]["count"]
    added = four["area"]["transistors"] - three["area"]["transistors"]
    assert added == pytest.approx(caches * 512 * cost["sram_bit_transistors"])
    picojoules = 60 * 64 * cost["sram_byte_pj"] * cost["energy_scale"] * cost["process_nm"] / 45
    assert four["energy"]["parts"]["victim"] * 1e12 == pytest.approx(picojoules)
    assert "victim" not in none["area"]["parts"]
    assert none["cycles"] - four["cycles"] == 40 * (68 - 4)


def test_ccws_lets_fewer_wavefronts_fetch_when_they_evict_each_other(cli, example):
    ccws = f"--plugin {example('ccws')} --set l1.kib=1 --set simd.count=1"
    alone = cli.json(f"{walk(60, 1, 20)} {ccws} --set simd.scheduler=ccws")
    assert alone["policy"]["ccws"] == {"lost_locality": 40, "holds": 0}
    # Twelve lines each, in a cache of sixteen: in step they always miss, and one at a time they hit.
    launch = f"{walk(120, 1, 12, wavefronts=4)} {ccws}"
    assert cli.json(launch)["l1"]["misses"] == 480
    assert cli.json(f"{launch} --set simd.scheduler=ccws")["l1"]["misses"] < 480 / 2


def test_a_register_cache_serves_the_registers_that_were_used_last(cli, example):
    Path("k.isa").write_text(
        "ALU:\n x: MOV R1.x, R0.x\n x: MOV R2.x, R0.y\n x: ADD R3.x, R1.x, R2.x\nEXP_DONE: PIX0, R3\n"
    )
    launch = f"run k.isa --domain 16x8 --plugin {example('register_cache')}"
    one, two = (cli.json(f"{launch} --set register_cache.entries={entries}") for entries in (1, 2))
    assert one["policy"]["register_cache"] == {"hits": 0, "misses": 8, "writes": 6, "write_backs": 6}
    assert two["policy"]["register_cache"] == {"hits": 4, "misses": 4, "writes": 6, "write_backs": 6}
    assert counters(two) == counters(cli.json(launch))


def test_a_probe_sees_values(cli):
    Path("k.isa").write_text(
        "ALU:\n x: MOV R1.x, 1\n x: ADD_INT R2.x, R1.x, PV0.x\n x: MOV R3.x, R2.x\nEXP_DONE: PIX0, R3\n"
    )
    assert cli.json(f"run k.isa --domain 5x2 {PARTS} --set parts.probe=true")["policy"]["parts"]["ones"] == 20


@pytest.mark.parametrize("run", ["dgemm --size 32", "histogram --chip hd5870 --size 5000 --set vertex.kib=8"])
def test_blocks_that_pass_everything_on_change_no_counter(cli, run):
    plain = cli.json(f"run {run}")
    for wires in ("--set wires.near=true", "--set wires.far=true", "--set wires.near=true --set wires.far=true"):
        wired = cli.json(f"run {run} {PARTS} {wires}")
        assert counters(wired) == counters(plain)
        assert wired["policy"]["parts"]["packets"] > plain["l1"]["misses"]
    assert cli.json(f"run {run} {PARTS} --set wires.dispatch=true")["verified"]


def test_timers_own_requests_and_other_kinds_of_policy(cli):
    launch = f"{walk(10, 2, 10, wavefronts=3)} {PARTS}"
    plain = cli.json(launch)
    assert counters(cli.json(f"{launch} --set odd.mode=5")) == counters(plain)  # It wakes in every cycle, for ever.
    assert cli.json(f"{launch} --set odd.mode=6")["l2"]["misses"] == 2 * plain["l2"]["misses"]
    assert 8000 < cli.json(f"{launch} --set simd.scheduler=late")["cycles"] <= 8000 + plain["cycles"] + 100
    assert cli.json(f"{launch} --set dram.map=one-row --set dram.refresh_interval_ns=1e9")["dram"]["row_misses"] == 1
    serial = cli.json(f"{launch} --set dispatch.order=backwards --set parts.probe=true")
    assert serial["policy"]["parts"]["first_group"] == 2
    assert serial["simd_cycles"]["empty"] >= 9 * serial["cycles"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("simd.scheduler=throwing", "the scheduler 'throwing' of the plug-in parts failed: no idea"),
        ("simd.scheduler=unready", "'unready' of the plug-in parts picked a wavefront that is not ready"),
        ("simd.scheduler=holding", "'holding' of the plug-in parts holds a ready wavefront"),
        ("dispatch.order=same", "'same' of the plug-in parts picked group 0 twice"),
        ("dram.map=off-chip", "'off-chip' of the plug-in parts put line"),
        ("l1.replacement=outside", "'outside' of the plug-in parts evicted slot 12345"),
        ("l2.index=no-set", "'no-set' of the plug-in parts put line"),
        ("dram.scheduler=beyond", "'beyond' of the plug-in parts failed: it picked request"),
        ("odd.mode=1", "which is in the past"),
        ("odd.mode=2", "the block 'odd' of the plug-in parts kept a request"),
        ("odd.mode=3", "already answered"),
        ("odd.mode=4", "takes no write"),
        ("odd.mode=10", "odd.mode must be an integer from 0 to 9"),
        ("lost.on=true", "the block 'lost': hd4870 has no link 'l3'"),
    ],
)
def test_a_fault_names_its_plugin(cli, setting, message):
    assert message in cli.error(f"{walk(40, 1, 40, wavefronts=2)} {PARTS} --set l1.kib=1 --set {setting}")


def test_settings_work_as_built_in_ones_do(cli, example):
    plugin = f"--plugin {example('prefetcher')}"
    assert "it needs l1.prefetcher=stride or l2.prefetcher=stride" in cli.error(f"chips {plugin} --set stride.degree=3")
    assert "load that first" in cli.error("chips --set l1.prefetcher=stride")
    Path("chip.toml").write_text(cli(f"chips {plugin} --set l1.prefetcher=stride --set stride.degree=3").stdout)
    first = cli.json(f"run copy --size 16 --chip chip.toml {plugin} --report page.html")
    assert first["config"]["stride"] == {"streams": 256, "degree": 3}
    Path("result.json").write_text(json.dumps(first))
    assert cli.json(f"run copy --size 16 --chip result.json {plugin}")["config"] == first["config"]
    for stored in ("chip.toml", "result.json"):
        assert "it needs the plug-in prefetcher" in cli.error(f"run copy --chip {stored}")
    for command in (f"analyze {cli.root}/examples/scale.il", f"dp fit {cli.root}/tests/fuzz/seeds/card.csv"):
        assert "it needs the plug-in prefetcher" in cli.error(f"{command} --chip chip.toml")
        cli(f"{command} --chip chip.toml {plugin}")
    assert "Requests that repeated their stream's stride" in Path("page.html").read_text()
    summary = " ".join(cli(f"run copy --size 16 --chip chip.toml {plugin}").stdout.split())
    assert f"stride.confirmed {first['policy']['stride']['confirmed']} " in summary


def test_the_cache_follows_contents_and_needs_no_compiler_once_built(cli, monkeypatch):
    def write(folder, name):
        Path(folder).mkdir()
        Path(folder, "name.hpp").write_text(f'#define NAME "{name}"\n')
        text = (
            '#include "name.hpp"\n#include "sim/plugin.hpp"\nvliw5::plugin::Register<vliw5::plugin::Oldest> r(NAME);\n'
        )
        Path(folder, "mine.cpp").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
        return f"{folder}/mine.cpp"

    result = cli(f"run copy --size 8 --json --plugin {write('a', 'first')} --set simd.scheduler=first").stdout
    Path("result.json").write_text(result)
    assert "another version of the plug-in mine" in cli.error(f"chips result.json --plugin {write('b', 'second')}")
    assert "two different plug-ins" in cli.error("chips --plugin a/mine.cpp --plugin b/mine.cpp")
    monkeypatch.setenv("PATH", "")
    cli(f"chips result.json --plugin {write('c', 'first')}")
    assert "there is no compiler" in cli.error(f"plugin {write('d', 'third')}")


def test_a_library_loads_unless_it_is_of_another_version(cli, example):
    cli(f"plugin {example('xor_index')} -o xor.so")
    assert cli.json("run copy --size 8 --plugin xor.so --set l2.index=xor")["verified"]
    shutil.copy("xor.so", "again.so")
    assert "the plug-in xor already has the set index 'xor'" in cli.error("chips --plugin xor.so --plugin again.so")
    Path("old.so").write_bytes(Path("xor.so").read_bytes().replace(b"plug-in interface 0", b"plug-in interface 9"))
    assert "it was built for version 9." in cli.error("plugin old.so")
    Path("text.so").write_text("hello")
    assert "it is not a plug-in" in cli.error("plugin text.so")


def test_bad_sources_and_a_shared_cache_are_refused(cli, monkeypatch):
    Path("bad.cpp").write_text("\nint x = undeclared;\n")
    assert f"\n{Path('bad.cpp').absolute()}:2:" in cli.error("plugin bad.cpp")
    assert "absent.cpp" in cli.error("plugin absent.cpp")
    os.makedirs("open/vliw5-plugins")
    os.chmod("open/vliw5-plugins", 0o777)
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("open"))
    assert "no one else may be able to write" in cli.error("plugin bad.cpp")


def test_the_example_policy_of_0_2_0_builds_and_agrees(cli):
    run = f"run dgemm --size 128 --set simd.count=1 --plugin {Path(__file__).parents[1] / 'throttled_0_2_0.cpp'}"
    old, new = (cli.json(f"{run} --set simd.scheduler={name}") for name in ("throttled-as-before", "throttled"))
    assert counters(old) == counters(new)
    assert old["policy"]["simd"] == new["policy"]["simd"] != {"holds": 0}


def test_validate_tries_a_mechanism_against_the_cards(cli, example):
    rows = f"validate --rows clpeak-01 --plugin {example('prefetcher')}"
    plain, fetched = (cli.json(f"{rows} --set l1.prefetcher={name}")["rows"][0] for name in ("none", "stride"))
    assert fetched["measured"] == plain["measured"]
    assert fetched["simulated"] != plain["simulated"]
