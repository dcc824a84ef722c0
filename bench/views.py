"""What the report page costs, and whether `bottleneck` agrees with --what-if.

python bench/views.py cost|bottlenecks [WORKLOAD...]
"""

import argparse
import tempfile
import time
from pathlib import Path

import vliw5

TIE = 0.99


def chip_for(workload: str) -> str:
    return "hd3870" if "hd3870" in vliw5.workloads()["chips"][workload] else "hd5870"


def cpu_seconds(workload: str, chip: str, report: Path | None) -> float:
    start = time.process_time()
    vliw5.run(workload, chip, report=report, threads=1)
    return time.process_time() - start


def cost(workload: str, chip: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        pairs = [(cpu_seconds(workload, chip, None), cpu_seconds(workload, chip, page)) for _ in range(5)]
    plain, reported = (min(times) for times in zip(*pairs, strict=True))
    return f"{plain:.3f} s, and {reported / plain - 1:+.0%} with the report"


def bottlenecks(workload: str, chip: str) -> str:
    table = vliw5.what_if(workload, chip)
    gains, named = table["speedup"], table.attrs["baseline"]["bottleneck"]
    verdict = "agrees" if gains[named] >= TIE * gains.max() else f"but {gains.idxmax()} gives {gains.max():.3f}x"
    return f"{named} gives {gains[named]:.3f}x, {verdict}"


def main() -> None:
    measures = {"cost": cost, "bottlenecks": bottlenecks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("workloads", nargs="*", help="by default all")
    arguments = parser.parse_args()
    for workload in arguments.workloads or vliw5.workloads().index:
        chip = chip_for(workload)
        print(f"{workload:22}{chip}  {measures[arguments.measure](workload, chip)}", flush=True)


if __name__ == "__main__":
    main()
