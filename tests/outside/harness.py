"""What the checks on outside programs share: the command line, and the vliw5 program as a function on arrays."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


class Simulator:
    def __init__(self, description):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("folder", type=Path)
        parser.add_argument("--vliw5", type=Path, default=Path(__file__).parents[2] / "build/vliw5")
        args = parser.parse_args()
        self.folder, self.program = args.folder, args.vliw5

    def find(self, name):
        paths = sorted(self.folder.rglob(name))
        if not paths:
            sys.exit(f"there is no {name} under {self.folder}")
        return paths[0]

    def command(self, *words):
        return subprocess.run([self.program, *map(str, words)], capture_output=True, text=True, errors="replace")

    def run(self, name, options, inputs=None, arguments=(), outputs=None):
        """Runs a file, timed. `outputs` gives each name's type. Returns their arrays, and the result as "stats"."""
        with tempfile.TemporaryDirectory() as scratch:

            def saved(key, value):
                if isinstance(value, str):
                    return value
                np.save(f"{scratch}/{key}.in.npy", value)
                return f"{scratch}/{key}.in.npy"

            words = ["run", self.find(name), "--json", *shlex.split(options)]
            for key, value in (inputs or {}).items():
                words += ["--in", f"{key}={saved(key, value)}"]
            for index, value in enumerate(arguments):
                words += ["--arg", saved(index, value)]
            for key, dtype in outputs.items():
                words += ["--out", f"{key}={scratch}/{key}.npy:{dtype}"]
            done = self.command(*words)
            assert done.returncode == 0, done.stderr
            return {key: np.load(f"{scratch}/{key}.npy") for key in outputs} | {"stats": json.loads(done.stdout)}


def close(actual, expected, tolerance=0.0):
    """Checks the largest error as a share of the largest expected value, and words it."""
    error = np.max(np.abs(actual.reshape(expected.shape) - expected)) / np.max(np.abs(expected))
    assert error <= tolerance, f"the error is {error:.2g}, above {tolerance:.2g}"
    return f"error {error:.2g}" if error else "exact"


def run_checks(simulator, checks):
    """Each check is a function and its arguments. It also takes the simulator and a random generator."""
    failed = 0
    for function, *arguments in checks:
        try:
            verdict = function(simulator, np.random.default_rng(1), *arguments)
        except AssertionError as error:
            verdict = f"FAILED: {error}"
            failed += 1
        print(f"{' '.join(map(str, [function.__name__, *arguments])):48} {verdict}", flush=True)
    print(f"{len(checks) - failed} of {len(checks)} pass")
    sys.exit(failed != 0)
