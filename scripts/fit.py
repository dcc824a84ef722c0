"""Fits the unpublished timing parameters to the calibration rows, and again without each experiment in turn.

It starts from the built-in chips, and takes Gauss-Newton steps on the logarithms of simulated over measured. The fits
that leave an experiment out reuse the last step's slopes. A parameter that no other experiment pins goes to its prior.
Copy the printed values into sim/config/chips/. The other fits go to studies/validation/left_out.csv.
"""

import argparse
import csv
import json
import math
import os
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore[import-untyped]

ROOT = Path(__file__).parents[1]
Vector = NDArray[np.float64]

NOISE = 0.03  # Errors beyond this count by their size, not by their square.
PRIOR_WEIGHT = 0.01  # Moving a parameter across its whole range costs as much as this error on one row.


@dataclass(frozen=True)
class Unknown:
    key: str
    chip: str  # One that has the fitted value.
    prior: float  # What was published or assumed before any fit.
    low: float
    high: float
    grain: float  # Values are multiples of it.
    experiments: tuple[str, ...]  # Those that it is fitted to.
    # A stream's rate jitters by a percent with any change, which is much of what such a parameter does to it.
    faint: bool = False

    @property
    def step(self) -> float:
        """Over which its slope is taken."""
        return max((self.high - self.low) * (0.4 if self.faint else 0.1), self.grain)

    def rounded(self, value: float) -> float:
        return round(min(max(value, self.low), self.high) / self.grain) * self.grain


LATENCIES = ("sopt latency by size",)
COPIES = ("copy by size", "2D copy")
STREAMS = (*COPIES, "clpeak read", "Cayman read", "SHOC global", "SHOC reduction")
GATHERS = ("SHOC MD", "SHOC scalar SpMV")
UNKNOWNS = [
    Unknown("simd.control_latency", "hd6450", 40, 8, 80, 1, ("sopt loop shape", "sopt branches")),
    Unknown("simd.barrier_cycles", "hd5870", 0, 0, 120, 8, ("SHOC scan", "SHOC sort")),
    Unknown("lds.atomic_cycles", "hd6450", 1, 1, 4, 1, ("sopt LDS atomics",)),
    Unknown("lds.latency", "hd6450", 40, 8, 120, 4, ("sopt LDS atomics",)),
    Unknown("l1.latency", "hd6450", 120, 100, 200, 1, (*LATENCIES, "sopt near reads")),
    Unknown("l1.banks", "hd6450", 0, 0, 4, 4, ("sopt rate by size", *LATENCIES)),
    Unknown("l2.latency", "hd6450", 100, 20, 200, 1, (*LATENCIES, "copy by size")),
    Unknown("l2.kib", "hd6450", 128, 64, 128, 64, ("sopt rate by size", *LATENCIES)),
    Unknown("dram.bus_share", "hd6450", 1, 0.7, 1, 0.005, ("sopt texel size", "sopt rate by size")),
    Unknown("dram.latency", "hd5870", 150, 40, 350, 1, (*LATENCIES, "copy by size")),
    Unknown("launch.overhead_us", "hd5870", 4, 0, 20, 0.01, ("copy by size",)),
    Unknown("l1.misses", "hd5870", 128, 48, 256, 1, (*STREAMS, *GATHERS, "SHOC scan", "sopt rate by size")),
    Unknown("dram.queue", "hd5870", 13, 8, 16, 1, (*STREAMS, *GATHERS, "SHOC scan")),
    Unknown("dram.row_gap_ns", "hd5870", 8, 5, 12, 0.1, (*STREAMS, *GATHERS), faint=True),
    Unknown("dram.row_cycle_ns", "hd5870", 42, 35, 52, 0.1, (*STREAMS, *GATHERS), faint=True),
    Unknown("dram.refresh_ns", "hd5870", 110, 60, 260, 1, STREAMS, faint=True),
    Unknown("dram.turnaround_ns", "hd5870", 10, 4, 20, 0.1, STREAMS, faint=True),
    Unknown("write.atomic_cycles", "hd5870", 2, 1, 4, 0.01, ("CompletePath copy", "sopt atomic rates")),
    Unknown("write.conflict_cycles", "hd6450", 8, 0, 16, 0.01, ("sopt atomic rates",)),
]
PRIORS = np.array([unknown.prior for unknown in UNKNOWNS], float)
WEIGHTS = PRIOR_WEIGHT * np.array([5 if unknown.faint else 1 for unknown in UNKNOWNS])
WIDTHS = np.array([unknown.high - unknown.low for unknown in UNKNOWNS], float)


def settings(experiment: str, values: Vector) -> list[str]:
    pairs = zip(UNKNOWNS, values, strict=True)
    return [f"{unknown.key}={value:g}" for unknown, value in pairs if experiment in unknown.experiments]


class Simulator:
    def __init__(self, program: Path, programs: Path) -> None:
        self.program = program
        self.programs = programs
        self.rows: dict[str, list[str]] = {}
        with (ROOT / "studies/validation/silicon.csv").open() as table:
            for row in csv.DictReader(table):
                if row["role"] == "calibration":
                    self.rows.setdefault(row["experiment"], []).append(row["id"])

    def value(self, unknown: Unknown) -> float:
        section, name = unknown.key.split(".")
        chip = json.loads(subprocess.check_output([self.program, "chips", unknown.chip, "--json"]))
        return float(chip[section][name])

    def errors(self, experiment: str, values: Vector) -> Vector:
        options = [f"--rows={row}" for row in self.rows[experiment]]
        options += [f"--set={setting}" for setting in settings(experiment, values)]
        command = [str(self.program), "validate", "--json", f"--programs={self.programs}", *options]
        report = json.loads(subprocess.check_output(command))
        for row in report["not_run"]:
            raise SystemExit(f"{row['id']}: {row['reason']}")
        return np.array([math.log(row["simulated"] / row["measured"]) for row in report["rows"]])


@dataclass(frozen=True)
class Tangent:
    """One experiment's errors at some values, and their slopes there."""

    errors: Vector
    slopes: Vector


def tangent(simulator: Simulator, experiment: str, values: Vector) -> Tangent:
    errors = simulator.errors(experiment, values)
    slopes = np.zeros((len(errors), len(UNKNOWNS)))
    for i, unknown in enumerate(UNKNOWNS):
        if experiment not in unknown.experiments:
            continue
        towards_middle = math.copysign(1, unknown.low + unknown.high - 2 * values[i])
        moved = values.copy()
        moved[i] = unknown.rounded(values[i] + towards_middle * unknown.step)
        slopes[:, i] = (simulator.errors(experiment, moved) - errors) / (moved[i] - values[i])
    return Tangent(errors, slopes)


def solve(tangents: Mapping[str, Tangent], values: Vector) -> Vector:
    def residuals(guess: Vector) -> Vector:
        rows = [line.errors + line.slopes @ (guess - values) for line in tangents.values()]
        return np.concatenate([*rows, WEIGHTS * (guess - PRIORS) / WIDTHS])

    bounds = [unknown.low for unknown in UNKNOWNS], [unknown.high for unknown in UNKNOWNS]
    best = least_squares(residuals, values, bounds=bounds, x_scale=WIDTHS, loss="soft_l1", f_scale=NOISE)
    return np.array([unknown.rounded(value) for unknown, value in zip(UNKNOWNS, best.x, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder for validate --programs")
    parser.add_argument("--program", type=Path, default=ROOT / "build/vliw5")
    parser.add_argument("--steps", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="experiments to run at once")
    arguments = parser.parse_args()
    simulator = Simulator(arguments.program, arguments.programs)
    fitted = np.array([simulator.value(unknown) for unknown in UNKNOWNS])
    for _ in range(arguments.steps):
        values = fitted
        with ThreadPoolExecutor(arguments.jobs) as pool:
            lines = pool.map(partial(tangent, simulator, values=values), simulator.rows)
            tangents = dict(zip(simulator.rows, lines, strict=True))
        fitted = solve(tangents, values)
        before = np.concatenate([line.errors for line in tangents.values()])
        print(f"From a mean error of {100 * np.abs(before).mean():.1f}% on {len(before)} rows:")
        for unknown, value in zip(UNKNOWNS, fitted, strict=True):
            print(f"  {unknown.key} = {value:g}, as on {unknown.chip}", flush=True)

    table = ["experiment,settings"]
    for experiment in tangents:
        others = {name: line for name, line in tangents.items() if name != experiment}
        table.append(f"{experiment},{' '.join(settings(experiment, solve(others, values)))}")
    (ROOT / "studies/validation/left_out.csv").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
