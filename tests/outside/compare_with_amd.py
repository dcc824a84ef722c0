"""Prints the cycles of five OpenCL kernels from our compiler, over those of the binaries from AMD's."""

from harness import Simulator

SIZES = (128, 256)


def launches(n):
    """Each kernel's file, name, launch and arguments, for matrices of order n."""
    matrices = [f"zeros:{n * n}"] * 3
    yield "vector-add", "vector_add", f"--grid {n * n} --group 128", matrices
    yield "matrix-mul", "matrix_mul", f"--grid {n}x{n} --group 16x16", [*matrices, "local:1024", "local:1024"]
    tiles = {"mmmKernel": [str(n)], "mmmKernel_local": ["local:4096"], "mmmKernel_local2": ["local:4096"] * 2}
    for kernel, rest in tiles.items():
        launch = f"--grid {n // 4}x{n // 4} --group 8x8"
        yield "MatrixMultiplication_Kernels", kernel, launch, [*matrices, str(n), *rest]


def ratio(simulator, file, kernel, launch, arguments):
    options = f"--chip hd5870 --kernel {kernel} {launch}"
    ours, amds = (simulator.run(file + kind, options, arguments=arguments, outputs={}) for kind in (".cl", ".bin"))
    return ours["stats"]["cycles"] / amds["stats"]["cycles"]


if __name__ == "__main__":
    simulator = Simulator(__doc__)
    for size in SIZES:
        for launch in launches(size):
            print(f"{launch[1]:18} {size:4} {ratio(simulator, *launch):.2f}", flush=True)
