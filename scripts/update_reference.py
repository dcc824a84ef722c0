"""Writes docs/reference from the tables of a built vliw5, or checks that it is current."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
SETTINGS_OF = ["hd3870", "hd4870", "hd5870", "hd6970"]

CHIPS = """# Chips

`vliw5 chips` prints this table, and `--chip` takes a name or an alias. The rates are peaks, and a chip whose
`dp_gflops` is 0 has no doubles. `mm2` is the [estimated area](../model.md#area). `vliw5 chips NAME` prints all of a
chip's [settings](settings.md), and says which of them are assumed.
"""
COMMANDS = """# Commands

This is what `vliw5 COMMAND --help` prints for each command. [Running](../running.md) explains how they are used.
"""
IL = """# IL instructions

`vliw5 opcodes --il` prints these tables. [Writing kernels](../kernels.md#il) explains IL's registers and declarations.

An instruction is written as its name and options, its result if it has one, and its sources, as in
`mad_ieee r0, r1, r2, r3`. The meanings call the sources a, b and c.

| Type | The operand holds |
|---|---|
| float, int | Four channels of 32 bits |
| any | Four channels that are moved unchanged |
| double, long | One value of 64 bits, with its low word in position x and its high word in y. |
| mem | Only the mask of a store, as in `mem.xy` |

The second 64-bit value of a register is read as `r0.zw`, and a result goes to `.xy` or to `.zw`.

"Whether" means all ones for true, and 0 for false. `_relop` takes `eq`, `ne`, `lt`, `le`, `gt` or `ge`. `_zeroop` says
what a zero divisor gives: `zero`, `fltmax` or `infinity`.

An atomic operation combines a word in memory with b.x as its name says, and the forms with `read_` give the old word.
`rsub` takes the word from b.x, and `inc` and `dec` wrap at b.x. `mskor` clears the bits of b.x and sets those of c.x.
In the LDS and the GDS, `cmp` stores c.x if the word equals b.x; in a UAV it stores b.x if the word equals c.x.
"""
RESULTS = """# Result keys

`vliw5 run --json` prints one object, and Python's `result.stats` is the same object. Dots mean nested objects.
`vliw5 counters` prints this table.

- A workload of several launches reports [their sum](../programs.md#how-results-add-up), as does a whole program.
- Keys marked *timed* are absent with `--functional`. So are those of `l1`, `l2`, `lds`, `gds` and `vertex` on a chip
  without that unit.
- A share is from 0 to 1. `simd_cycles.*` add up to `cycles` x `simd.count`.
"""
SETTINGS = """# Settings

`--set KEY=VALUE` [changes](../running.md#changing-a-chip) any of these, and [the model](../model.md) says how they act.
The last columns give the values of four chips. A letter marks a value that is reported (r), fitted (f) or assumed (a);
the others are documented by AMD. `vliw5 chips NAME --parameters` prints the table for any chip.
"""
WORKLOADS = """# Workloads

`vliw5 run NAME` runs one of these and checks its result. `vliw5 workloads` also names the chips that run each, and
[a study](../studies/workloads.md) compares them.
"""


class Command:
    def __init__(self, path: Path):
        self.path = path

    def text(self, *words: str) -> str:
        return subprocess.check_output([self.path, *words], text=True)

    def rows(self, name: str, *words: str) -> Any:
        return json.loads(self.text(*words, "--json"))[name]


def cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value).replace("|", r"\|")


def table(rows: Iterable[dict[str, object]]) -> str:
    rows = list(rows)
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def chips(vliw5: Command) -> str:
    rows = vliw5.rows("chips", "chips")
    return table(row | {"lanes": vliw5.rows("simd", "chips", row["name"])["lanes"]} for row in rows)


def commands(vliw5: Command) -> str:
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)\b", vliw5.text("--help"), re.MULTILINE)
    pages = (f"\n## {name}\n\n```text\n{vliw5.text(*name.split(), '--help')}```\n" for name in names)
    return re.sub(r" +\n", "\n", "".join(pages))


def settings(vliw5: Command) -> str:
    marks = {"documented": "", "reported": " (r)", "fitted": " (f)", "assumed": " (a)"}
    rows: dict[str, dict[str, object]] = {}
    for chip in SETTINGS_OF:
        for found in vliw5.rows("parameters", "chips", chip, "--parameters"):
            row = rows.setdefault(found["key"], {key: found[key] for key in ("key", "meaning", "unit", "legal")})
            row[chip] = cell(found["value"]) + marks[found["basis"]]
    return table(rows.values())


def workloads(vliw5: Command) -> str:
    return table(
        {"name": row["name"], "shows": row["shows"], "`--size` is": row["size"], "by default": row["default_size"]}
        for row in vliw5.rows("workloads", "workloads")
    )


def pages(vliw5: Command) -> dict[str, str]:
    return {
        "chips.md": CHIPS + chips(vliw5),
        "commands.md": COMMANDS + commands(vliw5),
        "il.md": IL + vliw5.text("opcodes", "--il"),
        "opcodes.md": vliw5.text("opcodes"),
        "results.md": RESULTS + "\n" + vliw5.text("counters", "--markdown"),
        "settings.md": SETTINGS + settings(vliw5),
        "workloads.md": WORKLOADS + workloads(vliw5),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page is stale")
    parser.add_argument("--program", type=Path, default=ROOT / "build/vliw5")
    arguments = parser.parse_args()
    status = 0
    for name, text in pages(Command(arguments.program)).items():
        path = ROOT / "docs/reference" / name
        if not arguments.check:
            path.write_text(text)
        elif path.read_text() != text:
            print(f"docs/reference/{name} is stale; run scripts/update_reference.py")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
