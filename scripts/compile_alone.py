"""Checks that each file of the product compiles alone, since a unity build hides a missing include.

Usage: compile_alone.py BUILD [REGEX], where BUILD is a configured build folder and REGEX chooses among the files.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

OUTSIDE_THE_PRODUCT = ("tests", "bench", "python")


def commands(build: Path) -> Iterator[list[str]]:
    """The build itself compiles alone whatever is in no unity file."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unity = Path(entry["file"])
        if unity.parent.name != "Unity" or unity.relative_to(build).parts[0] in OUTSIDE_THE_PRODUCT:
            continue
        words = shlex.split(entry["command"])
        for source in re.findall(r'^#include "(.+)"', unity.read_text(), re.MULTILINE):
            yield [*words[: words.index("-o")], "-fsyntax-only", "-Werror", source]


def main(build: str, pattern: str = "") -> int:
    chosen = [command for command in commands(Path(build).resolve()) if re.search(pattern, command[-1])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(subprocess.call, chosen)).count(0)
    print(f"{passed} of {len(chosen)} files compile alone")
    return 0 if chosen and passed == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
