"""Random loops of reads from global and local memory, whose addresses are moved, shared and reordered, against NumPy.

VLIW5_TRIALS=FIRST:END chooses the seeds.
"""

import os
import random
from pathlib import Path

import numpy as np
import pytest

import vliw5

TRIALS = os.environ.get("VLIW5_TRIALS")
SEEDS = range(*map(int, TRIALS.split(":"))) if TRIALS else range(3)
GROUP, THREADS, TRIPS, WORDS = 32, 96, 3, 2048
TERMS = {
    "get_local_id(0)": lambda thread, trip: thread % GROUP,
    "get_global_id(0)": lambda thread, trip: thread,
    "trip": lambda thread, trip: trip,
    "(trip >> 1)": lambda thread, trip: trip >> 1,
    "trip * get_local_size(0)": lambda thread, trip: trip * GROUP,
    "(get_local_id(0) & 1) * get_global_size(0)": lambda thread, trip: thread % 2 * THREADS,
}


def read(rng, data):
    """Its expression, and its value for each thread and trip."""
    thread, trip = np.ogrid[:THREADS, :TRIPS]
    terms, offset = rng.sample(sorted(TERMS), rng.randint(0, 2)), rng.randint(-20, 20)
    signs = [rng.choice("+-") for _ in terms]
    text = str(offset) + "".join(f" {sign} (int)({term})" for sign, term in zip(signs, terms, strict=True))
    index = offset + sum(int(f"{sign}1") * TERMS[term](thread, trip) for sign, term in zip(signs, terms, strict=True))
    space, name = rng.choice([("global", "in"), ("local", "tile"), ("local", "tile")])
    kind, dtype, width = rng.choice([("uint", np.uint32, 1), ("uint4", np.uint32, 4), ("ushort", np.uint16, 1)])
    elements = data.view(dtype).reshape(-1, width).astype(np.uint32)
    element = f"(({space} const {kind}*)({name} + {WORDS // 2}))[{text}]"
    return f"mix_{kind}({element})", (elements @ np.uint32([1, 3, 5, 7][:width]))[len(elements) // 2 + index]


@pytest.mark.parametrize("seed", SEEDS)
def test_reads_in_a_loop(seed):
    rng = random.Random(seed)
    data = np.random.default_rng(seed).integers(0, 2**32, WORDS, dtype=np.uint32)
    body, wanted = [], np.zeros((THREADS, TRIPS), np.uint32)
    for _ in range(rng.choice([2, 8, 30])):
        (first, a), (second, b) = read(rng, data), read(rng, data)
        body.append(f"sum += {first} ^ {second};" + rng.choice(["barrier(CLK_LOCAL_MEM_FENCE);", *[""] * 15]))
        wanted += a ^ b
    Path("k.cl").write_text(f"""#define mix_uint(x) x
    #define mix_ushort(x) x
    uint mix_uint4(uint4 v) {{ return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }}
    kernel void k(global uint* out, global const uint* in, int trips) {{
      local uint tile[{WORDS}] __attribute__((aligned(16)));
      for (int i = get_local_id(0); i < {WORDS}; i += get_local_size(0)) tile[i] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      uint sum = 0;
      for (int trip = 0; trip < trips; ++trip) {{ {" ".join(body)} }}
      out[get_global_id(0)] = sum;
    }}""")
    for chip in ("hd4870", "hd5870", "hd6970"):
        args = [np.zeros(THREADS, np.uint32), data, TRIPS]
        out = vliw5.run("k.cl", chip, grid=THREADS, group=GROUP, args=args, outputs=["arg0"]).outputs["arg0"]
        assert np.array_equal(out, wanted.sum(1, np.uint32)), chip
