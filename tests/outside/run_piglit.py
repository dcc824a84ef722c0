"""Runs piglit's OpenCL tests through the driver, one at a time, and prints the totals of docs/opencl.md."""

import argparse
import collections
import os
import re
import subprocess
import sys
from pathlib import Path

# Failures that are traced to the compiler or the test; docs/opencl.md gives the causes.
KNOWN = {
    r"cl-api-set-kernel-arg": "it needs images",
    r"cl-custom-use-sub-buffer-in-kernel": "its sub-buffer is misaligned",
}


def commands(piglit):
    """Each test's group, name and command."""
    for folder in ("tests/cl/program", "generated_tests/cl"):
        for path in sorted((piglit / folder).rglob("*")):
            if path.suffix in (".cl", ".program_test"):
                yield "program", path.stem, [piglit / "bin/cl-program-tester", path]
    for path in sorted((piglit / "bin").glob("cl-*")):
        group = path.name.split("-")[1]
        if group != "interop" and path.name != "cl-program-tester":
            yield "program" if group == "program" else "api", path.name, [path]


def outcome(log):
    results = re.findall(r'^PIGLIT: \{"result": "(\w+)"', log, re.MULTILINE)
    if results == ["pass"]:
        return "passed"
    if results == ["skip"]:
        return "skipped"
    return "not compiled" if re.search(r"the compiler's .* failed", log) else "failed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the one with bin and tests: /usr/lib/x86_64-linux-gnu/piglit")
    parser.add_argument("--icd", type=Path, default=Path(__file__).parents[2] / "build/vliw5.icd")
    parser.add_argument("--only", default="", help="a regular expression for the names of tests")
    parser.add_argument("--logs", type=Path, help="a folder for the output of each test")
    args = parser.parse_args()
    environment = os.environ | {"OCL_ICD_VENDORS": str(args.icd.resolve()), "LD_LIBRARY_PATH": str(args.folder / "lib")}

    totals, cases, unexplained = collections.Counter(), collections.Counter(), 0
    for group, name, command in commands(args.folder.resolve()):
        if not re.search(args.only, name):
            continue
        done = subprocess.run(command, env=environment, cwd=args.folder, capture_output=True)
        log = (done.stdout + done.stderr).decode(errors="replace")
        if args.logs:
            (args.logs / f"{name}.txt").write_text(log)
        verdict = outcome(log)
        totals[group, verdict] += 1
        cases.update(re.findall(r'^PIGLIT: \{"subtest": .* : "(\w+)"', log, re.MULTILINE))
        cause = next((text for pattern, text in KNOWN.items() if re.fullmatch(pattern, name)), None)
        unexplained += verdict == "failed" and not cause
        print(f"{name:56} {verdict}{f': {cause}' if verdict == 'failed' and cause else ''}", flush=True)
    for (group, verdict), count in sorted(totals.items()):
        print(f"{group} tests {verdict}: {count}")
    print("cases within them:", ", ".join(f"{count} {verdict}" for verdict, count in sorted(cases.items())))
    sys.exit(unexplained != 0 or not totals)


if __name__ == "__main__":
    main()
