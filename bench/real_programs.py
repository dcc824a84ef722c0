"""Times every IL program under a folder on made-up inputs, to find code that the simulator runs slowly.

The inputs mean nothing to the programs, so a run that goes on for long is cut short, and gives only its timed rate.
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np

import vliw5

SIDE, MOST_CYCLES = 128, 400_000
RANDOM = np.random.default_rng(1)
IMAGE = RANDOM.uniform(1, SIDE, (SIDE, SIDE, 4)).astype(np.float32)
BUFFER = RANDOM.uniform(1, SIDE, 1 << 20).astype(np.float32)
CONSTANTS = np.full((4096, 4), 16, np.float32)


def load(path: Path) -> tuple[vliw5.Device, vliw5.Kernel] | None:
    for chip in ("hd3870", "hd4870", "hd5870"):
        gpu = vliw5.Device(chip)
        try:
            return gpu, gpu.load(path)
        except vliw5.InputError:
            continue
    return None


def launch_for(kernel: vliw5.Kernel) -> dict[str, Any]:
    names = [name for name in kernel.figures["reads"] + kernel.figures["writes"] if not name.startswith("o")]
    inputs = {name: IMAGE if name[0] == "i" else CONSTANTS if name[0] == "c" else BUFFER for name in names}
    threads: dict[str, Any] = {"grid": SIDE * SIDE} if "COMPUTE" in kernel.listing else {"domain": (SIDE, SIDE)}
    return {"inputs": inputs, "max_cycles": MOST_CYCLES, **threads}


def rate(gpu: vliw5.Device, kernel: vliw5.Kernel, functional: bool) -> tuple[float, dict[str, Any]]:
    """Bundles and fetches for each second of CPU time, and the run's figures."""
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        stats = gpu.run(kernel, functional=functional, threads=1, **launch_for(kernel)).stats
    except vliw5.ProgramFault as fault:
        if fault.result is None or "limit" not in str(fault):
            raise
        stats = fault.result.stats
    seconds = stats["host"]["seconds"] * (time.process_time() - cpu) / (time.perf_counter() - wall)
    return (stats["alu"]["bundles"] + stats["work"]["fetches"]) / seconds, stats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rates = []
    for path in sorted(parser.parse_args().folder.rglob("*.il")):
        loaded = load(path)
        if loaded is None or not loaded[1].figures["bundles"] + loaded[1].figures["fetches"]:
            continue
        try:
            timed, stats = rate(*loaded, functional=False)
            slower = f"{rate(*loaded, functional=True)[0] / timed:.1f}" if "fault" not in stats else "-"
        except vliw5.Error as error:
            print(f"{path.name}: left out: {str(error).splitlines()[0]}")
            continue
        rates.append(timed)
        print(f"{timed / 1e6:6.2f} M/s {slower:>5} x functional  {stats['bottleneck']:8} {path.name}", flush=True)
    print(f"{len(rates)} programs; median {statistics.median(rates) / 1e6:.2f} M/s")


if __name__ == "__main__":
    main()
