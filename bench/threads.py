"""Times each workload on one host thread and on every core, at a size that takes one thread over a second."""

import argparse
import json
import math
import os
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import vliw5

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Job:
    program: str
    workload: str
    chip: str
    size: int

    def start(self, *options: str) -> subprocess.Popen[bytes]:
        command = [self.program, "run", self.workload, "--chip", self.chip, "--size", str(self.size), "--json"]
        return subprocess.Popen([*command, *options], stdout=subprocess.PIPE)

    def seconds(self, *options: str, copies: int = 1) -> float:
        """The mean over that many runs at once."""
        runs = [self.start(*options) for _ in range(copies)]
        return statistics.mean(float(json.loads(run.communicate()[0])["host"]["seconds"]) for run in runs)


def long_size(workload: str, chip: str, size: int, most: int, seconds: float) -> int | None:
    """None if no size makes it take so long."""

    def took(tried: int) -> float:
        return float(vliw5.run(workload, chip, size=tried, threads=1).stats["host.seconds"])

    try:
        half, whole = took(size // 2), took(size)
        while whole < seconds / 16 and 2 * size <= most:  # A short run is mostly fixed costs.
            size *= 2
            half, whole = whole, took(size)
    except vliw5.InputError:
        return None
    power = round(math.log2(whole / half))
    return min(most, math.ceil(size * (seconds / whole) ** (1 / power))) if power > 0 else None


@contextmanager
def busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(CORES):
            stack.callback(stack.enter_context(subprocess.Popen(["sha256sum", "/dev/zero"])).kill)
        yield


def alone_and_threaded(job: Job) -> tuple[float, float]:
    """Medians of three turns, since the first run of a size finds the host's memory cold."""
    alone, threaded = zip(*((job.seconds("--threads=1"), job.seconds()) for _ in range(3)), strict=True)
    return statistics.median(alone), statistics.median(threaded)


def measure(job: Job, busy: bool) -> dict[str, float]:
    alone, threaded = alone_and_threaded(job)
    figures = {"seconds": alone, "threads": alone / threaded}
    if busy:
        figures["separate runs"] = CORES * alone / job.seconds("--threads=1", copies=CORES)
        with busy_cores():
            alone, threaded = alone_and_threaded(job)
        figures["threads when busy"] = alone / threaded
    return figures


def text(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in figures.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/vliw5")
    parser.add_argument("workloads", nargs="*", help="by default, all")
    parser.add_argument("--chip", default="hd5870")
    parser.add_argument("--busy", action="store_true", help="also time separate runs, and threads on busy cores")
    options = parser.parse_args()
    rows = []
    sizes = vliw5.workloads()[["default_size", "max_size"]]
    for name in options.workloads or sizes.index:
        usual, most = sizes.loc[name]
        size = long_size(name, options.chip, int(usual), int(most), seconds=1.2)
        if size is None:
            continue
        rows.append(measure(Job(options.program, name, options.chip, size), options.busy))
        print(f"{name} at {size}: {text(rows[-1])}", flush=True)
    print("geometric means:", text({key: statistics.geometric_mean(row[key] for row in rows) for key in rows[0]}))


if __name__ == "__main__":
    main()
