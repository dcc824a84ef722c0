"""What the Python package costs: import, a tiny launch, memory over many launches, and a sweep on more cores."""

import os
import resource
import subprocess
import sys
import time
import timeit
from collections.abc import Callable

import numpy as np

import vliw5


def import_seconds() -> float:
    program = "import time; start = time.process_time(); import vliw5; print(time.process_time() - start)"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return min(float(subprocess.check_output([sys.executable, "-c", program], env=environment)) for _ in range(3))


def seconds_on(cores: list[int], work: Callable[[], object]) -> float:
    """Child processes inherit the cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    os.sched_setaffinity(0, allowed)
    return seconds


def sweep() -> None:
    table = vliw5.sweep("dgemm", {"dram.latency": range(100, 1100)}, size=64, progress=False)
    if table["error"].notna().any():
        raise SystemExit(table["error"].dropna().iloc[0])


def independent_halves() -> None:
    """The same points in two processes that share nothing: what this host's second core is worth."""
    program = "import vliw5\nfor n in range({}, 1100, 2): vliw5.run('dgemm', size=64, set={{'dram.latency': n}}).flat"
    for process in [subprocess.Popen([sys.executable, "-c", program.format(first)]) for first in (100, 101)]:
        process.wait()


def cpu_seconds() -> np.ndarray:
    return np.array([sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)])


def print_scaling() -> None:
    vliw5.sweep("copy", [{}], size=8, progress=False)  # Imports pandas.
    before = cpu_seconds()
    sweep()
    parent, workers = cpu_seconds() - before
    print(f"a sweep of 1,000 points: {parent:.2f} CPU s in the parent, {workers:.2f} in the workers")
    cores = sorted(os.sched_getaffinity(0))
    for name, work in {"the sweep": sweep, "two independent processes": independent_halves}.items():
        one, two = np.min([(seconds_on(cores[:1], work), seconds_on(cores[:2], work)) for _ in range(3)], axis=0)
        print(f"{name}: {one:.2f} s on one core, {two:.2f} s on two, {one / two:.2f} times")


def main() -> None:
    print(f"import vliw5: {import_seconds():.3f} s")

    gpu = vliw5.Device()
    kernel, row = gpu.assemble("x: ADD R0.x, R0.x, R0.x"), np.ones(64, np.float32)
    launches = timeit.Timer(
        lambda: gpu.run(kernel, inputs={"R0.x": row}, outputs=["R0.x"]).stats, timer=time.process_time
    )
    print(f"a tiny launch, with its stats: {launches.timeit(1000):.3f} ms")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    launches.timeit(10_000)
    print(f"growth over 10,000 more: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before} KiB")

    print_scaling()


if __name__ == "__main__":
    main()
