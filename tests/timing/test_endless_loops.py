"""A launch stops early only on proof that it cannot end."""

import signal

import numpy as np
import pytest

import vliw5

MODES = pytest.mark.parametrize("functional", [False, True])
HEAD = """kernel void k(volatile global uint* m, uint n) {
  volatile local uint s[128];
  uint id = get_global_id(0), lid = get_local_id(0), x = id;
"""


def run(body, threads, n=0, chip="hd6450", **options):
    gpu = vliw5.Device(chip)
    with open("k.cl", "w") as file:
        file.write(HEAD + body + "\n}")
    memory = vliw5.Buffer(np.zeros(threads + 2, np.uint32))
    result = gpu.run("k.cl", grid=threads, group=128, args=[memory, np.uint32(n)], **options)
    return result, memory.array


ENDLESS = {
    "a short cycle of values": "while (x != n - 1) x = (x + 1) & 15; m[id] = x;",
    "one thread of many": "while (id == 70 && x != n) x |= 1; m[id] = x;",
    "a flag that nobody sets": "while (m[0] == n) {} m[1] = 1;",
    "a flag that one group waits for": "while (id == 0 && m[0] == n) {} m[id + 2] = 1;",
    "the same store again": "while (m[0] == n) m[id + 1] = 7;",
    "a word that flips": "while (m[id] != n + 2) m[id] ^= 1;",
    "a lock that nobody frees": "while (atomic_xchg(m, 1) != n + 2) {}",
    "a flag in the LDS": "s[lid] = 0; barrier(1); while (s[0] == n) {} m[id] = 1;",
    "a word of the LDS that flips": "s[lid] = 0; while (s[lid] != n + 2) s[lid] ^= 1; m[id] = 1;",
    "a barrier that one never reaches": "while (lid == 0 && m[0] == n) {} barrier(1); m[1] = 1;",
    "values passed round the LDS": """s[lid] = lid & 3; barrier(1);
        while (x != n - 1) { x = s[(lid + 1) & 127]; barrier(1); s[lid] = x; barrier(1); } m[id] = x;""",
}


@MODES
@pytest.mark.parametrize("threads", [128, 16384])
@pytest.mark.parametrize("kind", ENDLESS)
def test_a_state_that_repeats_is_stopped(kind, threads, functional):
    with pytest.raises(vliw5.ProgramFault, match=r"^the kernel is in an endless loop.*--max-cycles") as caught:
        run(ENDLESS[kind], threads, functional=functional)
    assert len(str(caught.value).splitlines()) <= 8
    assert caught.value.result.stats["alu"]["bundles"] > 0


@MODES
@pytest.mark.parametrize("kind", [kind for kind in ENDLESS if "LDS" in kind])
def test_r700s_lds_is_judged_by_dword_too(kind, functional):
    with pytest.raises(vliw5.ProgramFault, match="endless loop"):
        run(ENDLESS[kind], 1024, chip="hd4350", functional=functional)


@MODES
@pytest.mark.parametrize("chip", ["hd2900xt", "hd3870", "hd4870", "hd5870"])
def test_every_generation_stops(chip, functional):
    with open("k.isa", "w") as file:
        file.write("LOOP_DX10 i0\nALU:\n x: MOV R0.x, -R0.x\nENDLOOP i0\nEXP_DONE: PIX0, R0\n")
    with pytest.raises(vliw5.ProgramFault, match="endless loop"):
        vliw5.run("k.isa", chip=chip, domain=(512, 512), functional=functional)


def test_a_16_bit_counter_is_seen_to_wrap_long_before_every_wavefront_gets_round():
    with pytest.raises(vliw5.ProgramFault, match="endless loop") as caught:
        run("for (ushort i = 0; i < n; i++) x |= i; m[id] = x;", 65536, 70_000, "hd5870")
    assert caught.value.result.stats["alu"]["bundles"] < 65536 * 400


CHURN = "for (uint i = 0; i < n; i++) x = x * 69069u + (x >> 9);"


def churned(x, times):
    for _ in range(times):
        x = (x * 69069 + (x >> 9)) % 2**32
    return x


@MODES
def test_a_long_loop_runs_to_its_end_however_many_cycles_it_takes(functional):
    gpu = vliw5.Device("hd5870", set={"simd.control_latency": 100_000})
    with open("k.cl", "w") as file:
        file.write(HEAD + CHURN + "m[id] = x; }")
    memory = vliw5.Buffer(np.zeros(64, np.uint32))
    result = gpu.run("k.cl", grid=64, args=[memory, np.uint32(30_000)], functional=functional)
    assert memory.array[5] == churned(5, 30_000)
    assert functional or result.stats["cycles"] > 10**9


@MODES
@pytest.mark.parametrize("worker", [0, 64, 128 * 5], ids=["first", "same group", "a later group"])
def test_wavefronts_may_spin_until_another_releases_them(worker, functional):
    body = f"if (id / 64 == {worker // 64}) {{ {CHURN} if (id == {worker}) atomic_xchg(m, x | 1); }}"
    body += "else while (atomic_or(m, 0) == 0) {} atomic_inc(m + 1);"
    _, memory = run(body, 128 * 6, 3000, functional=functional)
    assert list(memory[:2]) == [churned(worker, 3000) | 1, 128 * 6]


@MODES
def test_a_wavefront_may_wait_for_a_flag_in_the_lds(functional):
    body = f"s[0] = 0; barrier(1); if (lid < 64) while (s[0] == 0) {{}} else {{ {CHURN} s[0] = x | 1; }} m[id] = 1;"
    assert run(body, 128, 3000, functional=functional)[1].sum() == 128


@MODES
@pytest.mark.parametrize("counter", ["m[id]", "s[lid]"])
def test_a_count_that_lives_only_in_memory_is_progress(counter, functional):
    body = f"{counter} = 0; while ({counter} < n) atomic_inc(&{counter}); m[id] = {counter};"
    assert (run(body, 128, 5000, functional=functional)[1][:128] == 5000).all()


@MODES
def test_a_loop_may_wait_for_the_clock(functional):
    with open("k.isa", "w") as file:
        file.write(
            "LOOP_DX10 i0\nALU_BREAK:\n x: PRED_SETGT_UINT ____, 3000000, TIME_LO UPDATE_EXEC_MASK UPDATE_PRED\n"
            "ENDLOOP i0\n"
        )
    assert vliw5.run("k.isa", chip="hd5870", domain=1, functional=functional).stats["alu"]["bundles"] > 5000


def test_trials_leave_no_trace():
    body = f"if (id < 64) {{ {CHURN} m[0] = 1; }} else while (m[0] == 0) m[id] ^= 1; atomic_inc(m + 1);"
    guarded, memory = run(body, 256, 5000)
    limited, same_memory = run(body, 256, 5000, max_cycles=10**12)
    assert (memory == same_memory).all()
    for key in ("cycles", "alu", "l1", "dram"):
        assert guarded.stats[key] == limited.stats[key]


@MODES
def test_ctrl_c_gives_the_counters_so_far(functional):
    with pytest.raises(KeyboardInterrupt) as caught:
        run(CHURN + "m[id] = x;", 128, 2**32 - 1, functional=functional, progress=interrupt)
    assert caught.value.result.stats["alu"]["bundles"] > 0


def interrupt(share):
    signal.raise_signal(signal.SIGINT)
