"""Fits Evergreen's unpublished timing parameters to the calibration rows, and prints them.

Each stage is a least-squares fit of relative errors, within the parameters' plausible ranges, from the middle of those
ranges. It never sees a test row. Copy the result into sim/config/chips/.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scipy.optimize import least_squares  # type: ignore[import-untyped]

# The experiments of each stage, and the parameters that they tell apart. Later stages build on earlier ones.
STAGES = [
    (["sopt loop shape", "sopt branches"], ["simd.control_latency"]),
    (["sopt LDS atomics"], ["lds.atomic_cycles", "lds.latency"]),
    (["sopt texel size"], ["clock.memory_mhz"]),
    (["sopt latency by size"], ["l1.latency", "l2.latency", "dram.latency"]),
    (["sopt latency by size", "copy by size"], ["dram.latency", "dram.queue", "launch.overhead_us"]),
    (["CompletePath copy"], ["write.atomic_cycles"]),
    (["sopt atomic rates"], ["write.conflict_cycles"]),
]
# HD 6450s were sold with memory of several speeds, so this one belongs to that board and not to the family.
BOARD_KEY = "clock.memory_mhz"


def chip_of(experiment: str) -> str:
    return "hd6450" if experiment.startswith("sopt") else "hd5870"


def output_of(command: Sequence[str | Path]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plausible_range(chip_file: str, key: str) -> tuple[float, float]:
    section, name = key.split(".")
    found = re.search(rf"^\[{section}\]$.*?^{name} = \S+ +# (\w+)(?: \((\S+) to (\S+)\))?", chip_file, re.M | re.S)
    if not found or found[1] not in ("assumed", "fitted"):
        raise SystemExit(f"{key} is published, so it may not be fitted")
    return float(found[2]), float(found[3])


def errors(program: Path, experiments: Sequence[str], settings: dict[str, float]) -> list[float]:
    rows = []
    for name in experiments:
        keys = [key for key in settings if key != BOARD_KEY or chip_of(name) == "hd6450"]
        options = [f"--set={key}={settings[key]:g}" for key in keys]
        rows += json.loads(output_of([program, "validate", "--json", f"--rows={name}", *options]))["rows"]
    return [row["error_percent"] for row in rows if row["role"] == "calibration"]


def fit(program: Path, experiments: Sequence[str], keys: Sequence[str], known: dict[str, float]) -> dict[str, float]:
    chip = chip_of(experiments[0])
    chip_file = output_of([program, "chips", chip])
    ranges = [plausible_range(chip_file, key) for key in keys]
    defaults = json.loads(output_of([program, "chips", chip, "--json"]))
    digits = [2 if isinstance(defaults[key.split(".")[0]][key.split(".")[1]], float) else 0 for key in keys]

    # Each unknown runs from 1 to 2 over its range, so that one relative step suits them all.
    def settings(point: Sequence[float]) -> dict[str, float]:
        values = (low + (x - 1) * (high - low) for x, (low, high) in zip(point, ranges, strict=True))
        return {key: round(value, places) for key, value, places in zip(keys, values, digits, strict=True)}

    def residuals(point: Sequence[float]) -> list[float]:
        return errors(program, experiments, known | settings(point))

    best = least_squares(residuals, [1.5] * len(keys), bounds=(1, 2), diff_step=0.15, xtol=0.003, max_nfev=10)
    return settings(best.x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/vliw5")
    program = parser.parse_args().program
    known: dict[str, float] = {}
    for experiments, keys in STAGES:
        fitted = fit(program, experiments, keys, known)
        known |= fitted
        left = errors(program, experiments, known)
        values = ", ".join(f"{key} = {value:g}" for key, value in fitted.items())
        print(f"{values}  (mean error {sum(map(abs, left)) / len(left):.1f}% on {len(left)} rows)", flush=True)


if __name__ == "__main__":
    main()
