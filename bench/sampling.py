"""The error and the speed of --sample against full runs, on one thread. A full run takes about a minute."""

import argparse
import json
import math
import resource
import statistics
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
TABLE = 1 << 22


def kernel(name: str, grid: str, group: str, *arguments: object) -> str:
    given = " ".join(f"--arg {argument}" for argument in arguments)
    return f"sampling.cl --chip hd5870 --kernel {name} --grid {grid} --group {group} {given}"


def cases(scale: float) -> dict[str, str]:
    """The words of `vliw5 run` for each. The time of a full run goes with `scale`."""

    def size(full: int, power: int, unit: int = 64) -> int:
        return round(full * math.pow(scale, 1 / power) / unit) * unit

    def threads(name: str, count: int, group: int, *arguments: object) -> str:
        return kernel(name, str(count), str(group), f"zeros:{count}", *arguments)

    def matrices(name: str, order: int, count: int) -> str:
        return kernel(name, f"{order}x{order}", "32x8", *[f"zeros:{order * order}"] * count, order)

    return {
        "dgemm": f"dgemm --chip hd5870 --size {size(2688, 3)}",
        "gather": threads("gather", size(1 << 22, 1, 256), 256, f"zeros:{TABLE}", TABLE, 48),
        "triangle": threads("triangle", size(1 << 20, 2), 64, 160),
        "mandelbrot": f"mandelbrot --chip hd3870 --size {size(16384, 2)}",
        "gram": matrices("gram", size(1216, 3), 2),
        "collatz": threads("collatz", size(1 << 20, 1), 64, 72),
        "nbody": f"nbody --chip hd4870 --size {size(90112, 2)}",
        "halves": threads("halves", size(1 << 22, 1, 256), 256, f"zeros:{TABLE}", TABLE, 64),
        "sgemm": f"sgemm --chip hd3870 --size {size(3328, 3)}",
        "lumpy": threads("lumpy", size(1 << 22, 1), 64, 300),
        "product": matrices("product", size(1536, 3), 3),
    }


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
    parser.add_argument("names", nargs="*", default=list(cases(1)), help="of the cases; by default all")
    parser.add_argument("--program", type=Path, default=HERE.parent / "build/vliw5")
    parser.add_argument("--scale", type=float, default=1, help="of the work")
    parser.add_argument("--keep", type=Path, help="a folder for the full runs' results, which holds for one build")
    options = parser.parse_args()

    errors, speedups, held = [], [], 0
    print("| Kernel | Bound by | In full, s | Times faster | Share timed | Error | Interval |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in options.names:
        words = cases(options.scale)[name]
        full = full_run(options.program, words, options.keep and options.keep / f"{name}-{options.scale:g}.json")
        sampled = run(options.program, words + " --sample")
        share, interval = sampled["sampling"]["share"], sampled["sampling"]["error"]
        error = sampled["cycles"] / full["cycles"] - 1
        errors.append(abs(error))
        speedups.append(full["cpu_seconds"] / sampled["cpu_seconds"])
        held += abs(sampled["cycles"] - full["cycles"]) <= interval * sampled["cycles"]
        figures = f"{full['cpu_seconds']:.0f} | {speedups[-1]:.1f} | {share:.1%} | {error:+.2%} | {interval:.1%}"
        print(f"| `{name}` | `{full['bottleneck']}` | {figures} |", flush=True)
    print(f"\n{statistics.geometric_mean(speedups):.1f} times faster in geometric mean.")
    print(f"Mean error {statistics.mean(errors):.2%}, worst {max(errors):.2%}; {held} of {len(errors)} intervals hold.")


if __name__ == "__main__":
    main()
