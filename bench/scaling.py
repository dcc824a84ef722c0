"""How the time for each bundle or fetch, and the memory beyond the buffers, change with ten times the work."""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

# A workload, its default size, and the size that makes about ten times the work.
SIZES = (
    ("peak-dp-mad", 512, 1624),
    ("dgemm", 512, 1104),
    ("copy", 1024, 3240),
    ("mandelbrot", 768, 2432),
    ("sort-lds", 131072, 1310720),
    ("histogram", 1048576, 10485760),
)


def run(program: Path, *words: object) -> tuple[float, float]:
    """Nanoseconds of CPU time for each bundle or fetch, and the peak of memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(
        [program, "run", *map(str, words), "--json", "--threads=1"], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        stats = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    share = (usage.ru_utime + usage.ru_stime) / (time.perf_counter() - start)
    work = stats["alu"]["bundles"] + stats["work"]["fetches"]
    return stats["host"]["seconds"] * share * 1e9 / work, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/vliw5")
    program = parser.parse_args().program
    for name, *sizes in SIZES:
        for size in sizes:
            nanoseconds, memory = run(program, name, "--chip", "hd5870", "--size", size)
            # The buffers and the host's reference are the same in both modes.
            beyond = memory - run(program, name, "--chip", "hd5870", "--size", size, "--functional")[1]
            print(f"{name} {size}: {nanoseconds:.0f} ns; {memory:.0f} MB, {beyond:.0f} of them for timing", flush=True)


if __name__ == "__main__":
    main()
