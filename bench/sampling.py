"""The error and the speed of --sample against full runs, on one thread. A full run takes about a minute."""

import argparse
import json
import math
import random
import re
import resource
import statistics
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
TABLE = 1 << 22


def kernel(name: str, chip: str, grid: object, group: object, *arguments: object) -> str:
    given = " ".join(f"--arg {argument}" for argument in arguments)
    return f"sampling.cl --chip {chip} --kernel {name} --grid {grid} --group {group} {given}"


def cases(scale: float) -> dict[str, str]:
    """The words of `vliw5 run` for each. The time of a full run goes with `scale`."""

    def size(full: int, power: int, unit: int = 64) -> int:
        return round(full * math.pow(scale, 1 / power) / unit) * unit

    def threads(name: str, chip: str, count: int, group: int, *arguments: object) -> str:
        return kernel(name, chip, count, group, f"zeros:{count}", *arguments)

    def square(name: str, chip: str, side: int, group: str, arrays: int, argument: int = 0) -> str:
        return kernel(name, chip, f"{side}x{side}", group, *[f"zeros:{side * side}"] * arrays, argument or side)

    table = f"zeros:{TABLE}", TABLE
    return {
        "dgemm": f"dgemm --chip hd3870 --size {size(3008, 3)}",
        "sparse": threads("sparse", "hd5770", size(1 << 23, 1, 256), 128, *table, 128),
        "rays": square("rays", "hd6970", size(4096, 2), "16x16", 1, 1000),
        "chase": threads("chase", "hd5870", size(1 << 21, 1), 64, *table, 1000, "local:8192"),
        "lower": square("lower", "hd5850", size(2112, 3), "16x16", 3),
        "sgemm-lds": f"sgemm-lds --chip hd5770 --size {size(3712, 3)}",
        "ring": threads("ring", "hd6870", size(1 << 22, 1, 256), 256, 1700),
        "nbody-dp": f"nbody-dp --chip hd5850 --size {size(47104, 2)}",
        "collatz": threads("collatz", "hd5870", size(1_150_000, 1), 64, 72),
        "halves": threads("halves", "hd5870", size(4_800_000, 1, 256), 256, *table, 64),
        "sgemm-8x8": f"sgemm-8x8 --chip hd4870 --size {size(3776, 3)}",
        "sort-emulated": f"sort-emulated --chip hd4870 --size {size(1 << 25, 1, 256)}",
        "gather": threads("gather", "hd5870", size(4_800_000, 1, 256), 256, *table, 48),
        "triangle": threads("triangle", "hd5870", size(1_450_000, 2), 64, 160),
        "mandelbrot": f"mandelbrot --chip hd3870 --size {min(size(16384, 2), 16384)}",
        "gram": square("gram", "hd5870", size(1152, 3), "32x8", 2),
        "nbody": f"nbody --chip hd4870 --size {size(81920, 2)}",
        "sgemm": f"sgemm --chip hd3870 --size {size(3584, 3)}",
        "lumpy": threads("lumpy", "hd5870", size(1 << 23, 1), 64, 300),
        "product": square("product", "hd5870", size(1472, 3), "32x8", 3),
    }


def built_in_cases(program: Path, seed: int) -> dict[str, str]:
    """Each workload that can grow, on a random chip, with four to eight times its usual work."""
    powers = {"gemm|wave": 3, "peak|nbody|copy|read-|mandelbrot|transpose": 2, "": 1}
    chosen, words = random.Random(seed), {}
    for workload in json.loads(subprocess.check_output([program, "workloads", "--json"]))["workloads"]:
        name, chip = workload["name"], chosen.choice(workload["chips"])
        if re.match("atomic|chase|cuda|lds-stride|peak-dp-(add|mul)", name):
            continue
        power = next(power for pattern, power in powers.items() if re.search(pattern, name))
        size = min(round(workload["default_size"] * chosen.uniform(4, 8) ** (1 / power)), workload["max_size"])
        words[f"{name} {size} {chip}"] = f"{name} --chip {chip} --size {size}"
    return words


def run(program: Path, words: str) -> dict[str, Any]:
    """Its result, with the CPU time of the whole command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(program.absolute()), "run", *words.split(), "--threads", "1", "--json"]
    stats: dict[str, Any] = json.loads(subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, check=True).stdout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return stats | {"cpu_seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def full_run(program: Path, words: str, kept: Path | None) -> dict[str, Any]:
    if kept and kept.exists():
        return dict(json.loads(kept.read_text()))
    stats = run(program, words)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(stats))
    return stats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the cases; by default all")
    parser.add_argument("--program", type=Path, default=HERE.parent / "build/vliw5")
    parser.add_argument("--scale", type=float, default=1, help="of the work")
    parser.add_argument("--keep", type=Path, help="a folder for the full runs' results, which holds for one build")
    parser.add_argument("--workloads", type=int, metavar="SEED", help="runs of some seconds, of the built-in workloads")
    options = parser.parse_args()

    errors, speedups, held = [], [], 0
    print("| Kernel | Bound by | In full, s | Times faster | Share timed | Error | Interval |")
    print("|---|---|--:|--:|--:|--:|--:|")
    chosen = cases(options.scale) if options.workloads is None else built_in_cases(options.program, options.workloads)
    for name in options.names or chosen:
        words = chosen[name]
        full = full_run(options.program, words, options.keep and options.keep / f"{name}-{options.scale:g}.json")
        sampled = run(options.program, words + " --sample")
        share, interval = sampled["sampling"]["share"], sampled["sampling"]["error"]
        speedups.append(full["cpu_seconds"] / sampled["cpu_seconds"])
        if share == 1:
            print(f"| `{name}` | `{full['bottleneck']}` | {full['cpu_seconds']:.0f} | {speedups[-1]:.1f} | All | | |")
            continue
        error = sampled["cycles"] / full["cycles"] - 1
        errors.append(abs(error))
        held += abs(sampled["cycles"] - full["cycles"]) <= interval * sampled["cycles"]
        figures = f"{full['cpu_seconds']:.0f} | {speedups[-1]:.1f} | {share:.1%} | {error:+.2%} | {interval:.1%}"
        print(f"| `{name}` | `{full['bottleneck']}` | {figures} |", flush=True)
    print(f"\n{statistics.geometric_mean(speedups):.1f} times faster in geometric mean.")
    print(f"The estimates err by {statistics.mean(errors):.2%} in the mean and {max(errors):.2%} at worst.")
    print(f"{held} of {len(errors)} intervals hold.")


if __name__ == "__main__":
    main()
