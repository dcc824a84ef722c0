"""Times the arithmetic rows of the sopt benchmark as HLSL compute shaders on hd6450, beside the card's figures.

As on the card, a loop of 16 steps, each with constants of its own, runs over chains of dependent values. A rate has
8 chains in each of a million threads, and counts the set-up. A latency has one chain in one wavefront.
"""

import csv
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import vliw5

STEPS, GROUP, CARD_GROUPS, CARD_ROUNDS = 16, 64, 16384, 2
BOUND = 0.05

SCALED, MIXED = "mad({}, c.x, c.y)", "(({}) ^ asuint(c.y)) + asuint(c.x)"
# By the row's probe: the type of a chain x, and its next value.
ROWS = {
    "rate-mad": ("float", SCALED.format("x")),
    "rate-mad2": ("float", SCALED.format("mad(x, c.z, c.w)")),
    "rate-mad4v": ("float4", SCALED.format("x")),
    "rate-dot4": ("float4", "mad(x.yzwx, dot(x, c.zwzw), c.y)"),
    "rate-matmul4": ("float4", "mad(mul(float4x4(c, c.yzwx, c.zwxy, c.wxyz), x), 0.25, c.y)"),
    "rate-rcp": ("float", SCALED.format("rcp(x)")),
    "rate-sqrt": ("float", SCALED.format("sqrt(x)")),
    "rate-sin": ("float", SCALED.format("sin(x)")),
    "rate-pow": ("float", SCALED.format("pow(x, c.z)")),
    "rate-iadd": ("uint", MIXED.format("x + asuint(c.z)")),
    "rate-imul": ("uint", MIXED.format("x * asuint(c.z)")),
    "rate-itof": ("uint", MIXED.format("asuint(float(asint(x)))")),
    "latency-mad": ("float", SCALED.format("x")),
    "latency-sqmax": ("float", SCALED.format("max(x * x, x)")),
    "latency-rcp1": ("float", "rcp(x + c.x)"),
}
# How chain k starts, and what it adds to the thread's result.
ENDS = {
    "float": ("1 + frac(id * 0.000123 + k * 0.137) * seed", "x"),
    "float4": ("1 + frac(id * 0.000123 + k * 0.137 + float4(0, 0.31, 0.53, 0.71)) * seed", "dot(x, 1)"),
    "uint": ("id * 2654435761u + k * 40503u + 1", "float(x & 1023)"),
}


def shader(kind: str, step: str, chains: int) -> str:
    def each(statement: str) -> str:
        return "\n".join(re.sub(r"(?<![\w.])x\b", f"x{k}", re.sub(r"\bk\b", str(k), statement)) for k in range(chains))

    first, last = ENDS[kind]
    body = "\n".join(f"c = constants[{n}];\n{each(f'x = {step};')}" for n in range(STEPS))
    return f"""float4 constants[{STEPS}]; uint rounds; float seed; RWStructuredBuffer<float> sums;
        [numthreads({GROUP}, 1, 1)] void main(uint id : SV_DispatchThreadID) {{
          {each(f"{kind} x = {first};")}
          [loop] for (uint i = 0; i < rounds; ++i) {{ float4 c; {body} }}
          float sum = 0;
          {each(f"sum += {last};")}
          sums[id] = sum;
        }}"""


def nanoseconds_a_step(gpu: vliw5.Device, probe: str, path: Path) -> float:
    chains = 8 if probe.startswith("rate") else 1
    path.write_text(shader(*ROWS[probe], chains))
    kernel = gpu.load(path)

    def time(groups: int, rounds: int) -> float:
        constants, sums = np.full((STEPS, 4), 0.5, np.float32), np.zeros(groups * GROUP, np.float32)
        inputs = {"constants": constants, "rounds": rounds, "seed": 0.1, "sums": sums}
        return 1e9 * gpu.run(kernel, grid=groups * GROUP, inputs=inputs).stats["seconds"]

    if chains == 1:
        return (time(1, 64) - time(1, 32)) / (32 * STEPS * GROUP)
    # The time grows evenly with the groups, so two short launches give that of the card's.
    few = 192
    short, long = time(few, CARD_ROUNDS), time(2 * few, CARD_ROUNDS)
    whole = short + (long - short) * (CARD_GROUPS / few - 1)
    return whole / (CARD_ROUNDS * STEPS * chains * CARD_GROUPS * GROUP)


def main() -> None:
    with (Path(__file__).parents[2] / "studies/validation/silicon.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["probe"] in ROWS]
    gpu, errors = vliw5.Device("hd6450"), {}
    with tempfile.TemporaryDirectory() as folder:
        for row in rows:
            simulated = nanoseconds_a_step(gpu, row["probe"], Path(folder, "step.hlsl"))
            errors[row["probe"]] = error = simulated / float(row["measured"]) - 1
            print(f"{row['id']} {row['what']:40} {row['measured']:>9} {simulated:9.5f} {error:+7.1%}", flush=True)
    rates = np.mean([abs(error) for probe, error in errors.items() if probe.startswith("rate")])
    print(f"mean error: {rates:.1%} over the rates, {np.abs(list(errors.values())).mean():.1%} over all {len(rows)}")
    sys.exit(bool(rates > BOUND))


if __name__ == "__main__":
    main()
