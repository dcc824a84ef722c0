"""Runs piglit's generated compute tests, and its fragment tests of doubles, through the Python package."""

import argparse
import collections
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import vliw5

SUITES = {
    "compute": [
        "glsl-4.30/execution/built-in-functions/cs-*",
        "arb_gpu_shader_int64/execution/built-in-functions/cs-*",
    ],
    "doubles": [
        f"{spec}/execution/{tests}"
        for spec in ("arb_gpu_shader_fp64", "glsl-4.00")
        for tests in ("built-in-functions/fs-*", "conversion/frag-*")
    ],
}


def sections(path: Path) -> dict[str, str]:
    parts = re.split(r"^\[([a-z ]+)\]$", path.read_text(), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def source(test: dict[str, str]) -> str:
    """As piglit's runner completes it."""
    text = test.get("compute shader") or test["fragment shader"]
    version = re.findall(r"GLSL >= (\d)\.(\d+)", test["require"])[0]
    return text if "#version" in text else f"#version {''.join(version)}\n{text}"


def cases(script: str) -> Iterator[tuple[dict[str, str], int, list[float]]]:
    """The uniforms of each launch, the width of its image, and the colour that it must give."""
    uniforms, width = {}, 1
    for words in filter(None, (line.split("#")[0].split() for line in script.splitlines())):
        if words[0] == "uniform" and words[2] != "tex":
            uniforms[words[2]] = ",".join(words[3:])
        elif words[0] == "texture":
            width = int(words[3].strip("(,"))
        elif words[0] == "probe":
            yield dict(uniforms), width, [float(word) for word in words[-4:]][: 3 if "rgb" in words else 4]


def is_below_floats(numbers: str) -> bool:
    """The largest double that is a float's denormal. Piglit rounds it up, but these chips flush it."""
    return "80fffffe0000000" in numbers


def failure(gpu: vliw5.Device, path: Path, folder: Path) -> str:
    """Why the test fails, or nothing."""
    test = sections(path)
    is_compute = "compute shader" in test
    file = folder / ("test.comp" if is_compute else "test.frag")
    file.write_text(source(test))
    kernel = gpu.load(file)
    for uniforms, width, colour in cases(test["test"]):
        if path.stem.startswith("frag-conversion") and is_below_floats(uniforms["from"]):
            continue
        if is_compute:
            inputs = uniforms | {"tex": np.zeros((1, width, 4), np.uint8)}
            image = gpu.run(kernel, grid=width, inputs=inputs, outputs=["tex"], functional=True).outputs["tex"] / 255
        else:
            image = gpu.run(kernel, domain=(1, 1), inputs=uniforms, outputs=["o0"], functional=True).outputs["o0"]
        if not np.allclose(image[..., : len(colour)], colour, atol=0.01):
            return f"wrong for {uniforms}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piglit", type=Path, default="/usr/lib/x86_64-linux-gnu/piglit", help="has generated_tests")
    parser.add_argument("--chip", default="hd5870")
    parser.add_argument("--suite", choices=SUITES, action="append", help="by default, both")
    parser.add_argument("--only", default="", help="a regular expression for the names of tests")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="runs one test in N")
    args = parser.parse_args()
    gpu = vliw5.Device(args.chip)
    totals: collections.Counter[tuple[str, str]] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for suite in args.suite or SUITES:
            paths = sorted(
                path for tests in SUITES[suite] for path in (args.piglit / "generated_tests/spec").glob(tests)
            )
            for path in [path for path in paths if re.search(args.only, str(path))][:: args.every]:
                try:
                    cause = failure(gpu, path, Path(folder))
                except (vliw5.InputError, vliw5.ProgramFault) as error:
                    cause = str(error)
                if cause:
                    print(f"{path.parts[-4]}/{path.stem}: {cause}", flush=True)
                totals[suite, "failed" if cause else "passed"] += 1
    for (suite, verdict), count in sorted(totals.items()):
        print(f"{args.chip}, {suite}: {count} {verdict}")
    sys.exit(not totals or any(verdict == "failed" for _, verdict in totals))


if __name__ == "__main__":
    main()
