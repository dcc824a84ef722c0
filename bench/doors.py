"""The CPU time of one job through the command line, Python, CAL and OpenCL, with one feature after another.

The job scales a square of pairs of doubles, with its data going in and out. Each time is in milliseconds, covers
every process, and is the least of several runs on one thread.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

ROOT = Path(__file__).absolute().parent.parent
IL, PLUGIN = ROOT / "examples/scale.il", ROOT / "examples/plugins/xor_index.cpp"
OPENCL_C = """kernel void k(global double2* out, global const double2* in, double factor) {
  out[get_global_id(0)] = factor * in[get_global_id(0)];
}"""
SCRIPT = """
import numpy as np, vliw5
for plugin in {plugins}: vliw5.load_plugin(plugin)
gpu, side = vliw5.Device("{chip}", set=dict({settings})), {side}
kernel, ones = gpu.load("{source}"), vliw5.Buffer(np.ones((side, side, 2)))
out = vliw5.Buffer(np.zeros((side, side, 2)))
for turn in range(1, {launches} + 1):
    if "{source}".endswith(".il"):
        job = dict(domain=(side, side), inputs=dict(i0=ones, cb0=np.array([turn, 0.0])), outputs=dict(o0=out))
    else:
        job = dict(grid=side * side, group=64, args=[out, ones, float(turn)])
    gpu.run(kernel, **job, **{options})
assert out.array[-1, -1, -1] == turn
"""


@dataclass(frozen=True)
class Job:
    side: int = 8
    launches: int = 1
    chip: str = "hd5870"
    functional: bool = False
    sample: bool = False
    report: bool = False
    plugin: bool = False

    def settings(self) -> list[tuple[str, str]]:
        return [("l2.index", "xor")] if self.plugin else []

    def words(self) -> list[str]:
        words = ["--chip", self.chip, *[f"--set={key}={value}" for key, value in self.settings()]]
        words += ["--functional"] * self.functional + ["--sample"] * self.sample
        return words + ["--report=page.html"] * self.report + [f"--plugin={PLUGIN}"] * self.plugin


SMALL, MIDDLING, LARGE = Job(), Job(side=512), Job(side=2048)
JOBS = {
    "One wavefront": SMALL,
    "The same with `--report`": replace(SMALL, report=True),
    "The same with a plug-in": replace(SMALL, plugin=True),
    "2,000 launches of it": replace(SMALL, launches=2000),
    "The same with `--functional`": replace(SMALL, launches=2000, functional=True),
    "The same with `--sample`": replace(SMALL, launches=2000, sample=True),
    "The same with `--report` too": replace(SMALL, launches=2000, report=True),
    "4 MiB in and out": MIDDLING,
    "The same on `hd3870`": replace(MIDDLING, chip="hd3870"),
    "The same on `hd6970`": replace(MIDDLING, chip="hd6970"),
    "The same on `hd5870` with `--report`": replace(MIDDLING, report=True),
    "The same with the plug-in": replace(MIDDLING, plugin=True),
    "64 MiB in and out, with `--functional`": replace(LARGE, functional=True),
    "The same with `--sample` instead": replace(LARGE, sample=True),
}


def command_line(build: Path, source: Path, job: Job) -> list[str]:
    if job.launches > 1:
        return []
    np.save("ones.npy", np.ones((job.side, job.side, 2)))
    if source == IL:
        launch = f"--domain {job.side}x{job.side} --in i0=ones.npy --in cb0=1,0:float64 --out o0=out.npy:float64"
    else:
        arguments = f"--arg zeros:{2 * job.side**2}:float64 --arg ones.npy --arg 1:float64"
        launch = f"--grid {job.side**2} --group 64 {arguments} --out arg0=out.npy"
    return [str(build / "vliw5"), "run", str(source), *launch.split(), *job.words()]


def python(_build: Path, source: Path, job: Job) -> list[str]:
    if job.report and job.launches > 1:
        return []
    options = {"functional": job.functional, "sample": job.sample, "report": "page.html" if job.report else None}
    fields = {"plugins": [str(PLUGIN)] * job.plugin, "settings": job.settings(), "source": source, "options": options}
    return [sys.executable, "-c", SCRIPT.format(**vars(job), **fields)]


def driver(build: Path, source: Path, job: Job) -> list[str]:
    host = [build / "bench_doors_host", "cal" if source == IL else "opencl", source, job.side, job.launches]
    return [str(build / "vliw5"), "exec", *job.words(), "--", *map(str, host)]


def milliseconds(words: list[str]) -> float:
    def so_far() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = so_far()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{words} failed: {done.stderr}")
    return 1000 * (so_far() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    build = options.build.absolute()
    os.environ.update(VLIW5_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONPATH=str(build / "python"))

    print("| Job | IL: `run` | Python | CAL | OpenCL C: `run` | Python | OpenCL |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("scale.cl").write_text(OPENCL_C)
        doors = [(door, source) for source in (IL, Path("scale.cl")) for door in (command_line, python, driver)]
        for name, job in JOBS.items():
            commands = (door(build, source, job) for door, source in doors)
            times = [[milliseconds(words) for _ in range(options.rounds) if words] for words in commands]
            print(f"| {name} | {' | '.join(f'{min(each):,.0f}' if each else '' for each in times)} |", flush=True)


if __name__ == "__main__":
    main()
