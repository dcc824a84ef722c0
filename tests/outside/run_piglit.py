"""Runs piglit's OpenCL tests through the driver, one at a time, and prints the totals of docs/conformance.md."""

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# Tests that no conforming driver passes.
UNPASSABLE = {
    "cl-custom-use-sub-buffer-in-kernel": "its sub-buffer starts at byte 100, which OpenCL says to refuse",
}
# Debian's loader would put its default platform in place of the null one that this test passes.
SETTINGS = {"cl-api-get-extension-function-address-for-platform": {"OCL_ICD_DEFAULT_PLATFORM": "-1"}}


def commands(piglit: Path) -> Iterator[tuple[str, str, list[Path]]]:
    """Each test's group, name and command."""
    for folder in ("tests/cl/program", "generated_tests/cl"):
        for path in sorted((piglit / folder).rglob("*")):
            if path.suffix in (".cl", ".program_test"):
                yield "program", path.stem, [piglit / "bin/cl-program-tester", path]
    for path in sorted((piglit / "bin").glob("cl-*")):
        group = path.name.split("-")[1]
        if group != "interop" and path.name != "cl-program-tester":
            yield "program" if group == "program" else "api", path.name, [path]


def outcome(log: str) -> str:
    results = re.findall(r'^PIGLIT: \{"result": "(\w+)"', log, re.MULTILINE)
    return {"pass": "passed", "skip": "skipped"}.get(" ".join(results), "failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piglit", type=Path, default="/usr/lib/x86_64-linux-gnu/piglit", help="has bin and tests")
    parser.add_argument("--icd", type=Path, default=Path(__file__).parents[2] / "build/vliw5.icd")
    parser.add_argument("--only", default="", help="a regular expression for the names of tests")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="runs one test in N")
    parser.add_argument("--logs", type=Path, help="a folder for the output of each test")
    args = parser.parse_args()
    piglit = args.piglit.resolve()
    environment = os.environ | {"OCL_ICD_VENDORS": str(args.icd.resolve()), "LD_LIBRARY_PATH": str(piglit / "lib")}
    chosen = [test for test in commands(piglit) if re.search(args.only, test[1])][:: args.every]

    totals: collections.Counter[tuple[str, str]] = collections.Counter()
    cases: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        # One test includes this header, which Debian's package leaves out.
        Path(folder, "include_test.h").write_text("#define BUILD_OPT 1\n")
        for group, name, command in chosen:
            settings = environment | SETTINGS.get(name, {})
            done = subprocess.run(command, env=settings, cwd=folder, capture_output=True, timeout=600)
            log = (done.stdout + done.stderr).decode(errors="replace")
            if args.logs:
                (args.logs / f"{name}.txt").write_text(log)
            verdict = outcome(log)
            if verdict == "failed" and name in UNPASSABLE:
                verdict = f"failed, because {UNPASSABLE[name]}"
            totals[group, verdict] += 1
            cases.update(re.findall(r'^PIGLIT: \{"subtest": .* : "(\w+)"', log, re.MULTILINE))
            print(f"{name:56} {verdict}", flush=True)
    for (group, verdict), count in sorted(totals.items()):
        print(f"{group} tests {verdict}: {count}")
    print("cases within them:", ", ".join(f"{count} {verdict}" for verdict, count in sorted(cases.items())))
    verdicts = {verdict for _, verdict in totals}
    sys.exit("failed" in verdicts or "passed" not in verdicts)


if __name__ == "__main__":
    main()
