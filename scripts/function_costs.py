"""Prints the bundles that one call of an OpenCL C function adds to a kernel, as the table of docs/kernels.md."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import vliw5

CALLS = ["x / y", "sqrt(x)", "rsqrt(x)", "exp(x)", "log(x)", "pow(x, y)", "sin(x)", "tan(x)", "atan2(x, y)", "erfc(x)"]
COLUMNS = [("float", "hd5870"), ("float4", "hd5870"), ("double", "hd5870"), ("double", "hd4870")]
SOURCE = """kernel void call(global T* a, global const T* b) {{
  const T x = a[get_global_id(0)], y = b[get_global_id(0)];
  a[get_global_id(0)] = {};
}}"""
LANES = 64


def bundles(expression: str, type_name: str, chip: str) -> int:
    """Those that one wavefront runs, with arguments from 0.1 to 3."""
    values = np.linspace(0.1, 3, 4 * LANES, dtype=np.float64 if type_name == "double" else np.float32)
    with TemporaryDirectory() as folder:
        path = Path(folder, "call.cl")
        path.write_text(f"#define T {type_name}\n{SOURCE.format(expression)}")
        spread = values if type_name == "float4" else values[::4]
        return int(vliw5.run(path, chip, grid=LANES, args=[spread, spread]).stats["alu"]["bundles"])


def main() -> None:
    print("| Call |", " | ".join(f"`{type_name}` on `{chip}`" for type_name, chip in COLUMNS), "|")
    print("|---|" + "--:|" * len(COLUMNS))
    without = {column: bundles("y", *column) for column in COLUMNS}
    for call in CALLS:
        print(f"| `{call}` |", " | ".join(str(bundles(call, *c) - without[c]) for c in COLUMNS), "|")


if __name__ == "__main__":
    main()
