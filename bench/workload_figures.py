"""Prints the simulated figures of docs/studies/workloads.md as Markdown: workload_figures.py [SECTION...]."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

import vliw5

CHIPS = ("hd3870", "hd4870", "hd5870")
CATALOGUE = vliw5.workloads()
PAIRS = (
    ("sgemm-4x4", "sgemm-8x8"),
    ("sgemm-lds", "sgemm-8x8"),
    ("ddgemm", "ddgemm-fma"),
    ("fft", "fft-lds"),
    ("sha256", "sha256-bitalign"),
    ("horner-scalar", "horner-float4"),
    ("horner-double-single", "horner-double"),
    ("dots", "dots-f16"),
    ("histogram-gather", "histogram-scatter"),
    ("histogram-gather", "histogram-lds"),
    ("histogram-global", "histogram-lds"),
    ("transpose-direct", "transpose"),
    ("transpose-lds", "transpose"),
    ("sort-emulated", "sort-lds"),
    ("read-strided", "read-sequential"),
)


@cache
def run(name: str, chip: str, size: int | None = None) -> dict[str, Any]:
    result = vliw5.run(name, chip, size=size).flat
    if not result["verified"]:
        raise SystemExit(f"{name} is wrong on {chip}")
    return result


def ratio(slow: dict[str, Any], fast: dict[str, Any]) -> str:
    return f"{slow['seconds'] / fast['seconds']:.1f}"


def table(heads: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    heads = list(heads)
    for row in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def variants() -> None:
    def cell(slow: str, fast: str, chip: str) -> str:
        both_run = chip in CATALOGUE.chips[slow] and chip in CATALOGUE.chips[fast]
        return ratio(run(slow, chip), run(fast, chip)) if both_run else "-"

    rows = ([f"`{a}` / `{b}`", *(cell(a, b, chip) for chip in CHIPS)] for a, b in PAIRS)
    table(["Time", *CHIPS], rows)


def primitives() -> None:
    def simd_cycles(name: str, chip: str) -> str:
        result, rounds = run(name, chip), 64
        extra = result["cycles"] - run("cuda-baseline", chip)["cycles"]
        return f"{extra * result['config.simd.count'] / result['work.wavefronts'] / rounds:.0f}"

    names = ("cuda-shuffle", "cuda-vote", "cuda-ballot", "cuda-barrier-count")
    table(["Workload", *CHIPS[1:]], ([f"`{n}`", *(simd_cycles(n, chip) for chip in CHIPS[1:])] for n in names))

    def adds(name: str) -> list[str]:
        result, native = run(name, "hd5870"), run("atomic-int", "hd5870")
        rate = result["provenance.size"] / result["seconds"]
        return [f"`{name}`", f"{rate / 1e6:.0f}", ratio(result, native)]

    table(
        ["Workload", "Million adds a second", "Relative time"], map(adds, ("atomic-int", "atomic-float", "atomic-64"))
    )


def probes() -> None:
    hops = 16384
    names = ("chase-l1", "chase-l2", "chase-dram")
    table(["Workload", *CHIPS], ([f"`{n}`", *(f"{run(n, c)['cycles'] / hops:.0f}" for c in CHIPS)] for n in names))
    strides = (1, 2, 4, 8, 16, 32, 33)
    times = (ratio(run("lds-stride", "hd5870", stride), run("lds-stride", "hd5870", 1)) for stride in strides)
    table(["Stride", *map(str, strides)], [["Relative time", *times]])


def lessons() -> None:
    sides = (256, 880)
    rows = ([c, *(ratio(run("read-random", c, s), run("read-sequential", c, s)) for s in sides)] for c in CHIPS)
    table(["Random / sequential", *(f"Side {side}" for side in sides)], rows)
    emulated = ([chip, ratio(run("sort-emulated", chip), run("sort-lds", "hd5870"))] for chip in CHIPS[1:])
    table(["Emulated on", "Against the LDS of hd5870"], emulated)


def wave() -> None:
    side, steps = 400, 2
    for name in ("wave", "wave-f16"):
        result = run(name, "hd5870", side)
        points = steps * side**3 / result["seconds"]
        print(f"{name}: {points / 1e9:.1f} billion points a second, {result['dram.gb_per_s']:.0f} GB/s")


SECTIONS = {section.__name__: section for section in (variants, primitives, probes, lessons, wave)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or SECTIONS:
        SECTIONS[chosen]()
