"""Times vliw5 against Multi2Sim 4.2's detailed Evergreen model, on five kernels that AMD's compiler built.

Each is timed by its own clock for the GPU model alone, on a host that is otherwise idle.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import vliw5


@dataclass(frozen=True)
class Case:
    file: str
    kernel: str
    shape: tuple[int, ...]  # Of its first three arguments: two inputs and the output.
    grid: tuple[int, ...]
    group: tuple[int, ...]
    numbers: tuple[int, ...] = ()
    local_bytes: tuple[int, ...] = ()
    dtype: str = "float32"
    answer: Callable[[Any, Any], Any] = np.matmul


def square(a: Any, _: Any) -> Any:
    """matrix_mul fills both of its tiles from its first argument."""
    return a @ a


# Each takes Multi2Sim over 10 s.
SDK = "MatrixMultiplication_Kernels.bin"
CASES = (
    Case(SDK, "mmmKernel", (320, 320), (80, 80), (8, 8), (320, 320)),
    Case(SDK, "mmmKernel_local", (320, 320), (80, 80), (8, 8), (320,), (4096,)),
    Case(SDK, "mmmKernel_local2", (256, 256), (64, 64), (8, 8), (256,), (4096, 4096)),
    Case("matrix-mul.bin", "matrix_mul", (192, 192), (192, 192), (16, 16), (), (1024, 1024), "int32", square),
    Case("vector-add.bin", "vector_add", (3 << 19,), (3 << 19,), (128,), dtype="int32", answer=np.add),
)


def build_host(case: Case, host: Path) -> None:
    calls = ["buffer()"] * 3 + [f"number({n})" for n in case.numbers] + [f"local({n})" for n in case.local_bytes]
    macros = {"KERNEL": f'"{case.kernel}"', "BUFFER_BYTES": 4 * np.prod(case.shape), "ARGUMENTS": ";".join(calls)}
    macros |= {"GRID": ",".join(map(str, case.grid)), "GROUP": ",".join(map(str, case.group))}
    options = ["-m32", "-static", "-nostdlib", *(f"-D{name}={value}" for name, value in macros.items())]
    source = Path(__file__).with_name("multi2sim_host.c")
    subprocess.run(["gcc", *options, source, "-o", host], check=True)


def time_multi2sim(m2s: Path, binary: Path, host: Path) -> float:
    command = [str(m2s), "--evg-sim", "detailed", "--evg-kernel-binary", str(binary), str(host)]
    summary = subprocess.run(command, check=False, capture_output=True, text=True).stderr
    found = re.search(r"\[ Evergreen \]\s+RealTime = ([\d.]+)", summary)
    if not found:
        raise RuntimeError(summary.strip().splitlines()[-1])
    return float(found[1])


def time_vliw5(case: Case, binary: Path, threads: int) -> float:
    """The best of five runs."""
    a, b = np.random.default_rng(1).integers(-9, 10, (2, *case.shape)).astype(case.dtype)
    arguments = [a, b, np.zeros_like(a), *case.numbers, *(f"local:{n}" for n in case.local_bytes)]
    launch: dict[str, Any] = {"grid": case.grid, "group": case.group, "args": arguments, "outputs": ["arg2"]}
    results = [vliw5.run(binary, "hd5870", kernel=case.kernel, threads=threads, **launch) for _ in range(5)]
    # In integers, since the threads of NumPy's BLAS would go on spinning through the next runs.
    answer = case.answer(a.astype(np.int64), b.astype(np.int64))
    if not all(np.array_equal(result.outputs["arg2"], answer) for result in results):
        raise SystemExit(f"vliw5's result for {case.kernel} is wrong")
    return min(float(result.stats["host"]["seconds"]) for result in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("m2s", type=Path, help="an existing m2s program")
    parser.add_argument("binaries", type=Path, help="a folder that holds the kernels' .bin files, at any depth")
    options = parser.parse_args()
    ratios = []
    for case in CASES:
        binary = next(options.binaries.rglob(case.file))
        with tempfile.TemporaryDirectory() as scratch:
            build_host(case, Path(scratch, "host"))
            try:
                theirs = time_multi2sim(options.m2s, binary, Path(scratch, "host"))
            except RuntimeError as error:
                print(f"{case.kernel}: Multi2Sim does not run it: {error}")
                continue
        alone, threaded = (time_vliw5(case, binary, threads) for threads in (1, 0))
        ratios.append((theirs / alone, theirs / threaded))
        print(
            f"{case.kernel}: Multi2Sim {theirs:.2f} s, vliw5 {alone:.4f} s, with threads {threaded:.4f} s", flush=True
        )
    alone, threaded = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"geometric mean: {alone:.0f} times on one core, and {threaded:.0f} times with threads")


if __name__ == "__main__":
    main()
