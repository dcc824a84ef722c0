"""The debugger in the source's terms. Expected values come from NumPy, or from running the program in Python."""

import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

import vliw5

ABSENT = {"optimised away", "not computed yet"}

STENCIL = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { int count; double sum; } Tally;
kernel void smooth(global const double* in, global double* out, int n) {
  int i = get_global_id(0);
  int unused = i * 3;
  Tally tally = {0, 0.0};
  for (int k = -1; k <= 1; ++k) {
    int j = i + k;
    if (j >= 0 && j < n) {
      tally.sum += in[j];
      tally.count += 1;
    }
  }
  double mean = tally.sum / tally.count;
  double root = sqrt(mean);
  out[i] = root;
}
"""
VALUES = np.arange(1.0, 129.0)


def stencil(script, chip="hd5870", values=VALUES, **options):
    Path("smooth.cl").write_text(STENCIL)
    launch = {"grid": 128, "group": 64, "args": [values, np.zeros(128), 128]}
    return vliw5.debug("smooth.cl", script, chip, **launch, **options)


def shown(reply, key="value"):
    return [row[key] for row in reply["lanes"]]


def variables(reply):
    return {row["name"]: row["value"] for row in reply["variables"]}


@pytest.mark.parametrize("chip", ["hd4870", "hd5870", "hd6970"])
def test_an_unoptimised_build_keeps_every_variable(chip):
    script = "break line 10 thread 70 if k == 1\ncontinue\nvariables\nprint in[j] - in[i - 1]\nprint tally.sum 0-1"
    _, _, stop, seen, difference, sums = stencil(script, chip, optimise=False)
    assert (stop["thread"], stop["lane"], stop["lines"][0]["line"]) == ("70", 6, 10)
    wanted = {"n": "128", "i": "70", "unused": "210", "tally": "2, 141", "k": "1", "j": "71"}
    assert wanted.items() <= variables(seen).items()
    assert (shown(difference), shown(sums)) == (["2"], ["129", "131"])


def test_an_optimised_build_says_what_is_gone_and_keeps_its_counters():
    *_, index, unused, _, end = stencil(
        "break line 16 wavefront 0\ncontinue\nprint i 3\nprint unused 3\ndelete\ncontinue"
    )
    assert (shown(index), shown(unused)) == (["3"], ["optimised away"])
    assert "--no-optimise" in unused.text
    plain = vliw5.run("smooth.cl", "hd5870", grid=128, group=64, args=[VALUES, np.zeros(128), 128])
    assert end["result"] | {"host": None} == plain.stats | {"host": None}


def test_step_line_follows_one_thread_through_its_branches():
    replies = stencil(["break line 6 thread 0", "continue", "delete"] + ["step line"] * 30, optimise=False)
    lines = [reply["lines"][0]["line"] for reply in replies[4:] if reply.get("thread") == "0" and reply.get("lines")]
    assert [line for line in lines if line in (8, 10, 14, 15)] == [8, 8, 10, 8, 10, 14, 15]


@pytest.mark.parametrize("optimise", [True, False])
def test_the_first_nan_is_the_user_s_and_not_the_library_s(optimise):
    values = VALUES.copy()
    values[:3] = 0  # The root of 0 passes through a NaN on its way.
    assert stencil("break nan\ncontinue", values=values, optimise=optimise)[-1]["stop"] == "end"
    values[100] = -1000
    *_, stop, mean = stencil("break nan\ncontinue\nprint mean", values=values, optimise=optimise)
    assert (stop["thread"], stop["lines"][0]["line"]) == ("99", 15)
    assert stop["remark"] == "thread 99 and 2 more got a NaN"
    assert float(shown(mean)[0]) == pytest.approx(values[98:101].mean())


@pytest.mark.parametrize("chip", ["hd4870", "hd5870"])
def test_a_write_stops_at_its_thread_and_memory_shows_it(chip):
    *_, before, stop, after, end = stencil(
        "break write out[77]\nmemory out 77 1\ncontinue\nmemory out 77 2\ncontinue", chip
    )
    assert (before["values"], stop["thread"], stop["lines"][0]["line"], end["stop"]) == (["0"], "77", 16, "end")
    assert float(after["values"][0]) == pytest.approx(78**0.5)
    pointer = int(shown(stencil("print out 0", chip)[-1])[0], 16)
    for address in (after["address"], hex(pointer + 77 * 8)):
        assert stencil(f"break write {address}\ncontinue", chip)[-1]["thread"] == "77"


def test_a_thread_can_be_waited_for_and_chosen():
    *_, stop, other, place = stencil("break thread 100\ncontinue\nthread 101\nprint thread.x")
    assert (stop["wavefront"], stop["lane"], other["lane"], shown(place, "x")) == (1, 36, 37, ["101"])


def test_local_memory_vectors_and_a_called_function():
    Path("k.cl").write_text("""float twice(float v) {
      float result = v + v;
      return result;
    }
    kernel void k(global float4* data) {
      local float tile[64];
      float4 own = data[get_global_id(0)];
      tile[get_local_id(0)] = twice(own.y);
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = own + tile[63 - get_local_id(0)];
    }""")
    script = "break line 2 thread 1\nbreak line 10\nc\nprint v\nc\nprint tile[2] 0\nprint own.zw 1"
    data = np.arange(256, dtype=np.float32)
    *_, argument, _, tile, own = vliw5.debug("k.cl", script, "hd5870", grid=64, group=64, args=[data], optimise=False)
    assert (shown(argument), shown(tile), shown(own, "z"), shown(own, "w")) == (["5"], ["18"], ["6"], ["7"])


@pytest.mark.parametrize("optimise", [True, False])
def test_cuda(optimise):
    Path("k.cu").write_text("""struct Pair { float* to; float by; };
    __global__ void k(Pair pair, const float* from) {
      __shared__ float tile[64];
      int i = threadIdx.x;
      tile[i] = from[i] * pair.by;
      __syncthreads();
      pair.to[i] = tile[63 - i];
    }""")
    launch = {"grid": 64, "group": 64, "args": [np.zeros(64, np.float32), 3.0, np.arange(64, dtype=np.float32)]}
    script = "break line 7 thread 5\ncontinue\nprint from[i]\ndelete\nfinish\nprint tile[6]"
    *_, element, _, _, shared = vliw5.debug("k.cu", script, "hd5870", **launch, optimise=optimise)
    assert (shown(element), shown(shared)) == (["5"], ["18"])


def test_il_s_registers_are_not_the_machine_s(cli):
    kernel = cli.root / "examples" / "scale.il"
    line = kernel.read_text().splitlines().index("dmul r0.zw, r0.zw, cb0[0].xy") + 1
    image = np.arange(128.0).reshape(8, 8, 2)
    launch = {"domain": (8, 8), "inputs": {"i0": image, "cb0": np.array([10.0])}, "outputs": ["o0"]}
    script = (
        f"break line {line} thread 3,2\ncontinue\nprint r0\nprint double(i0[2][3].zw)\nfinish\nmemory o0 19 1 double"
    )
    *_, register, texel, _, written = vliw5.debug(kernel, script, **launch, optimise=False)
    assert (shown(register, "xy"), shown(register, "zw"), shown(texel)) == (["380"], ["39"], ["39"])
    assert written["values"] == ["380", "390"]
    with pytest.raises(vliw5.InputError, match="the IL has no r1; the machine's register is R1"):
        vliw5.debug(kernel, "print r1", **launch)


OPERATIONS = {"iadd": lambda a, b: a + b, "ixor": lambda a, b: a ^ b, "imul": lambda a, b: a * b, "umin": min}


def random_block(chance, depth):
    """Statements as tuples. Those of a branch or a loop end in their own block."""
    block = []
    for _ in range(chance.randint(2, 4)):
        kind = chance.choice([*OPERATIONS, "mov", *["if", "loop"] * (depth < 2)])
        registers = [chance.randrange(5) for _ in range(3)]
        block.append((kind, *registers, random_block(chance, depth + 1) if kind in ("if", "loop") else None))
    return block


def write_il(block, lines, depth=0):
    """Gives the block again, with each statement's line."""
    placed = []
    for kind, to, a, b, body in block:
        counter = f"r{10 + depth}.x"
        if kind == "if":
            lines += [f"iand r9.x, r{a}.x, l0.y", "if_logicalnz r9.x"]
        elif kind == "loop":
            lines += [f"mov {counter}, l0.z", "whileloop", f"break_logicalz {counter}"]
            lines.append(f"iadd {counter}, {counter}, l0.w")
        else:
            lines.append(f"{kind} r{to}.x, r{a}.x" + ("" if kind == "mov" else f", r{b}.x"))
        placed.append((len(lines), kind, to, a, b, body and write_il(body, lines, depth + 1)))
        lines += {"if": ["endif"], "loop": ["endloop"]}.get(kind, [])
    return placed


def interpret(block, registers, visits):
    for line, kind, to, a, b, body in block:
        for _ in range({"if": registers[a] & 1, "loop": 2}.get(kind, 0)):
            interpret(body, registers, visits)
        if not body:
            visits.setdefault(line, []).append(list(registers))
            registers[to] = registers[a] if kind == "mov" else OPERATIONS[kind](registers[a], registers[b]) % 2**32


@pytest.mark.parametrize("optimise", [True, False])
def test_a_register_is_shown_right_or_not_at_all(optimise):
    thread, compared = 5, 0
    for seed in range(25):
        lines = ["il_cs_2_0", "dcl_num_thread_per_group 64", "dcl_literal l0, 7, 1, 2, -1", "mov r0.x, vAbsTidFlat.x"]
        lines += [f"iadd r{number}.x, r{number - 1}.x, l0.x" for number in range(1, 5)]
        visits = {}
        interpret(write_il(random_block(random.Random(seed), 0), lines), [thread + 7 * n for n in range(5)], visits)
        lines += [f"mov r20.{'xyzw'[n]}, r{n}.x" for n in range(4)] + ["mov g[vAbsTidFlat.x], r20", "end"]
        kernel = vliw5.Device("hd5870").compile("\n".join(lines))
        for line, wanted in visits.items():
            script = [f"break line {line} thread {thread}"]
            script += (["continue"] + [f"print r{n}.x uint {thread}" for n in range(5)]) * len(wanted)
            try:
                replies = vliw5.debug(kernel, script, grid=64, inputs={"g": "zeros:64x4:int32"}, optimise=optimise)
            except vliw5.InputError as error:
                assert optimise and "no code comes from line" in str(error)
                continue
            stops = [[shown(reply, "x")[0] for reply in replies[at + 1 : at + 6]] for at in range(2, len(replies), 6)]
            if not optimise:
                assert stops == [list(map(str, visit)) for visit in wanted], (seed, line)
            for stop in filter(None, stops):
                known = [(number, int(text)) for number, text in enumerate(stop) if text not in ABSENT]
                assert any(all(visit[n] == value for n, value in known) for visit in wanted), (seed, line)
                compared += len(known)
    assert compared > 200


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("print tallly", "did you mean 'tally'"),
        ("print tally.total", "tally has no .total"),
        ("print i +", "expected a name or a number at the end"),
        ("print in[0.5]", "an index must be an integer"),
        ("break line 10 if q > 1", "not 'q'"),
        ("break thread 128", "the thread's x"),
        ("break write n", "n is not in memory"),
        ("memory out 128", "the index"),
        ("print " + "(" * 600, "at most 500 characters"),
    ],
)
def test_wrong_commands(command, cause):
    with pytest.raises(vliw5.InputError, match=cause):
        stencil(command)


@pytest.mark.parametrize("switch", ["--no-optimise", "--build-options=-cl-opt-disable"])
def test_the_command_builds_without_optimisation(cli, switch):
    Path("smooth.cl").write_text(STENCIL)
    options = "debug smooth.cl --chip hd5870 --grid 64 --arg zeros:64:float64 --arg zeros:64:float64 --arg 64 --json"
    script = "break line 14\ncontinue\nprint unused 2\n"
    done = subprocess.run([cli.path, *options.split(), switch], input=script, capture_output=True, text=True)
    assert shown(json.loads(done.stdout.splitlines()[-1])) == ["6"]


def test_expressions_follow_c():
    """The values are those that a C compiler gives."""
    values = {
        "0 == 1 < 0": 1,
        "2 < 3 != 3 < 2": 1,
        "6 & 3 == 3": 0,
        "1 | 6 ^ 3 & 2": 5,
        "1 << 2 + 1": 8,
        "1 << 3 > 7 >> 1": 1,
        "-7 >> 1": -4,
        "-1 & 0XFE": 254,
        "2 & 1 || 4 | 1 && 2": 1,
        "-7 / 2 * 2 + -7 % 2": -7,
        "n >> 4 & 12": 8,
        "23 & ~3u": 20,
        "~-8": 7,
        ".5f * 4 == 2UL": 1,
    }
    replies = stencil([f"print {text} 0" for text in values], optimise=False)[1:]
    assert [int(shown(reply)[0]) for reply in replies] == list(values.values())
    for text, cause in [("1.5 & 1", "takes integers"), ("~1.5", "takes integers"), ("1 << 64", "0 to 63")]:
        with pytest.raises(vliw5.InputError, match=cause):
            stencil([f"print {text}"])
