"""Runs PolyBench's CUDA kernels, from the files that hold their host code too, beside their OpenCL twins."""

import re

import numpy as np
from harness import Simulator, close, run_checks

SIZE = 192
LAUNCHES = {"square": f"--grid {SIZE}x{SIZE} --group 32x8", "line": f"--grid {SIZE} --group 64"}
DEFINES = " ".join(f"-D{name}={SIZE}" for name in ["N", "M", "NI", "NJ", "NK", "NL", "NM", "NX", "NY", "TMAX"])

# The files' name, the CUDA kernel, the OpenCL kernel, the buffer that they write, and the launch.
TWINS = [
    ("2DConvolution", "convolution2D_kernel", "Convolution2D_kernel", "b", "square"),
    ("2mm", "mm2_kernel2", "mm2_kernel2", "d", "square"),
    ("3mm", "mm3_kernel1", "mm3_kernel1", "e", "square"),
    ("bicg", "bicg_kernel1", "bicgKernel2", "s", "line"),
    ("bicg", "bicg_kernel2", "bicgKernel1", "q", "line"),
    ("covariance", "reduce_kernel", "reduce_kernel", "data", "square"),
    ("fdtd2d", "fdtd_step1_kernel", "fdtd_kernel1", "ey", "square"),
    ("fdtd2d", "fdtd_step2_kernel", "fdtd_kernel2", "ex", "square"),
    ("fdtd2d", "fdtd_step3_kernel", "fdtd_kernel3", "hz", "square"),
    ("gemm", "gemm_kernel", "gemm", "c", "square"),
    ("gemver", "gemver_kernel1", "gemver_kernel1", "a", "square"),
    ("gemver", "gemver_kernel3", "gemver_kernel3", "w", "line"),
    ("gesummv", "gesummv_kernel", "gesummv_kernel", "y", "line"),
    ("mvt", "mvt_kernel1", "mvt_kernel1", "x1", "line"),
    ("mvt", "mvt_kernel2", "mvt_kernel2", "x2", "line"),
    ("syr2k", "syr2k_kernel", "syr2k_kernel", "c", "square"),
    ("syrk", "syrk_kernel", "syrk_kernel", "c", "square"),
]


def argument(name, declaration):
    """The twins order their parameters differently, so a value follows from its name."""
    if "*" in declaration:
        return np.random.default_rng(list(name.encode())).random(SIZE * SIZE, np.float32)
    if "DATA_TYPE" in declaration:
        return "1.5"
    return "1" if name == "t" else str(SIZE)


def run(simulator, file, kernel, written, launch):
    declarations = re.search(rf"void {kernel} ?\((.*?)\)", simulator.find(file).read_text())[1].split(",")
    names = [text.replace("*", " ").split()[-1].lower().replace("_", "") for text in declarations]
    output = f"arg{names.index(written)}"
    options = f"--chip hd5870 --kernel {kernel} {launch} --build-options='{DEFINES}'"
    result = simulator.run(file, options, arguments=map(argument, names, declarations), outputs={output: "float32"})
    assert (result[output] != argument(written, "*")).any(), f"{file} wrote nothing"
    return result[output], result["stats"]["cycles"]


def twins(simulator, _, name, cuda_kernel, opencl_kernel, written, shape):
    launch = LAUNCHES[shape]
    got, cycles = run(simulator, f"{name}.cu", cuda_kernel, written, launch)
    wanted, twin_cycles = run(simulator, f"{name}.cl", opencl_kernel, written, launch)
    verdict = f"{close(got, wanted, 1e-6)}, in {cycles / twin_cycles:.3f} of the twin's cycles"
    assert abs(cycles / twin_cycles - 1) <= 0.1, verdict
    return verdict


if __name__ == "__main__":
    run_checks(Simulator(__doc__), [(twins, *pair) for pair in TWINS])
