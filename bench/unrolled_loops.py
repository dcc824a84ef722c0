"""How near unrolled scalar loops come to their bound on bundles: unrolled_loops.py [REGEX].

Each loop is described once, and written out in IL and in OpenCL C. REGEX chooses among names such as
fir-float-16-il-hd5870.
"""

import re
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import reduce
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import vliw5

CHIPS = ("hd3870", "hd4870", "hd5870", "hd6970")
TARGET_RATIO = 1.15
ROW = 1024  # In elements.

# Each operation in C, and in IL for floats, doubles and integers.
OPERATIONS = {
    "add": ("{} + {}", {"float": "add", "double": "dadd", "uint": "iadd"}),
    "mul": ("{} * {}", {"float": "mul_ieee", "double": "dmul", "uint": "umul"}),
    "mad": ("{} * {} + {}", {"float": "mad_ieee", "double": "dmad", "uint": "umad"}),
    "sub": ("{} - {}", {"float": "sub"}),
    "max": ("max({}, {})", {"float": "max", "uint": "umax"}),
    "rsq": ("native_rsqrt({})", {"float": "rsq_vec"}),
    "xor": ("{} ^ {}", {"uint": "ixor"}),
    "or": ("{} | {}", {"uint": "ior"}),
    "shl": ("{} << {}", {"uint": "ishl"}),
    "shr": ("{} >> {}", {"uint": "ushr"}),
}


class Loop(ABC):
    """A loop being written, with every value of one type. Values are named by strings."""

    suffix: str

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.before: list[str] = []
        self.body: list[str] = []
        self.after: list[str] = []
        self.values = 0

    def new_value(self) -> str:
        self.values += 1
        return f"r{10 + self.values}"

    @abstractmethod
    def __call__(self, operation: str, *sources: str) -> str: ...

    @abstractmethod
    def literal(self, number: float) -> str: ...

    @abstractmethod
    def constant(self, index: int) -> str: ...

    @abstractmethod
    def load(self, column: int, row: int = 0) -> str:
        """An element near this thread's place, which moves on with each trip."""

    @abstractmethod
    def fetched_once(self) -> str:
        """A value that is fetched before the loop, and that the loop may assign."""

    @abstractmethod
    def assign(self, variable: str, value: str) -> None: ...

    @abstractmethod
    def store(self, variable: str) -> None:
        """After the loop."""

    @abstractmethod
    def text(self, chip: str) -> str: ...

    def keep(self, variable: str, value: str) -> None:
        """The variable has this value on the next trip, and is stored after the last."""
        self.assign(variable, value)
        self.store(variable)


class IlLoop(Loop):
    suffix = "il"

    def mask(self) -> str:
        return "xy" if self.kind == "double" else "x"

    def new_value(self) -> str:
        return f"{super().new_value()}.{self.mask()}"

    def __call__(self, operation: str, *sources: str) -> str:
        result = self.new_value()
        self.body.append(f"{OPERATIONS[operation][1][self.kind]} {result}, {', '.join(sources)}")
        return result

    def declare(self, words: list[int]) -> str:
        name = f"l{len(self.before) + 1}"
        self.before.append(f"dcl_literal {name}, " + ", ".join(f"{word:#x}" for word in [*words, 0, 0, 0][:4]))
        return name

    def literal(self, number: float) -> str:
        dtype = {"float": "f4", "double": "f8", "uint": "u4"}[self.kind]
        return f"{self.declare(np.array([number], dtype).view('u4').tolist())}.{self.mask()}"

    def constant(self, index: int) -> str:
        if self.kind == "double":
            return f"cb1[{index // 2}].{('xy', 'zw')[index % 2]}"
        return f"cb1[{index // 4}].{'xyzw'[index % 4]}"

    def sample(self, lines: list[str], column: int, row: int) -> str:
        offset = self.declare(np.array([column, row], "f4").view("u4").tolist())
        result = self.new_value()
        lines += [f"add r2.xy, r1.xy, {offset}.xy", f"sample_resource(0)_sampler(0) {result}, r2.xy"]
        return result

    def load(self, column: int, row: int = 0) -> str:
        return self.sample(self.body, column, row)

    def fetched_once(self) -> str:
        return self.sample(self.before, 0, self.values)

    def assign(self, variable: str, value: str) -> None:
        self.body.append(f"mov {variable}, {value}")

    def store(self, variable: str) -> None:
        self.after.append(f"mov g[r0.x+{len(self.after)}].{self.mask()}, {variable}")

    def text(self, chip: str) -> str:
        pixel = [
            "il_ps_2_0",
            "dcl_input_position_interp(linear_noperspective) vWinCoord0.xy",
            "ftou r0.x, vWinCoord0.x",
        ]
        compute = ["il_cs_2_0", "dcl_num_thread_per_group 256", "mov r0.x, vAbsTidFlat.x"]
        lines = [
            *(pixel if chip == "hd3870" else compute),
            "dcl_cb cb0[1]",
            "dcl_cb cb1[64]",
            "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)",
            "dcl_literal l0, 0, 6, 0, 0",
            "utof r1.x, r0.x",
            "mov r1.y, l0.x",
            *self.before,
            "whileloop",
            "breakc_relop(ge) r1.y, cb0[0].x",
            *self.body,
            "add r1.y, r1.y, cb0[0].y",
            "endloop",
            "ishl r0.x, r0.x, l0.y",
            *self.after,
            "end\n",
        ]
        return "\n".join(lines)


class OpenClLoop(Loop):
    suffix = "cl"

    def define(self, lines: list[str], expression: str) -> str:
        result = self.new_value()
        lines.append(f"{self.kind} {result} = {expression};")
        return result

    def __call__(self, operation: str, *sources: str) -> str:
        return self.define(self.body, OPERATIONS[operation][0].format(*sources))

    def literal(self, number: float) -> str:
        return {"float": f"{float(number)}f", "double": f"{float(number)}", "uint": f"{number}u"}[self.kind]

    def constant(self, index: int) -> str:
        return f"weights[{index}]"

    def load(self, column: int, row: int = 0) -> str:
        return self.define(self.body, f"in[{row * ROW + column}]")

    def fetched_once(self) -> str:
        return self.define(self.before, f"in[{self.values * ROW}]")

    def assign(self, variable: str, value: str) -> None:
        self.body.append(f"{variable} = {value};")

    def store(self, variable: str) -> None:
        self.after.append(f"out[{len(self.after) * ROW}] = {variable};")

    def text(self, chip: str) -> str:
        kind = self.kind
        buffers = f"global {kind}* out, global const {kind}* in, constant {kind}* weights"
        lines = [
            f"kernel void k({buffers}, int trips, int step) {{",
            "in += get_global_id(0), out += get_global_id(0);",
            *self.before,
            "for (int trip = 0; trip < trips; ++trip, in += step) {",
            *self.body,
            "}",
            *self.after,
            "}\n",
        ]
        return "\n".join(lines)


def fir(k: Loop, taps: int) -> None:
    """Eight neighbouring outputs, with the weights in constants."""
    window = [k.load(i) for i in range(taps + 7)]
    for first in range(8):
        total = variable = k.fetched_once()
        for tap in range(taps):
            total = k("mad", window[first + tap], k.constant(tap), total)
        k.keep(variable, total)


def horner(k: Loop, points: int) -> None:
    """A polynomial of degree 12 with literal coefficients."""
    for point in range(points):
        x, value = k.load(0, point), k.literal(3)
        for coefficient in range(5, 17):
            value = k("mad", value, x, k.literal(coefficient))
        total = k.fetched_once()
        k.keep(total, k("add", total, value))


def dot(k: Loop, length: int) -> None:
    """Into four partial sums."""
    for first in range(4):
        total = variable = k.fetched_once()
        for i in range(first, length, 4):
            total = k("mad", k.load(0, 2 * i), k.load(0, 2 * i + 1), total)
        k.keep(variable, total)


def stencil(k: Loop, side: int) -> None:
    """Nine points with three weights, on a square of outputs."""
    cell = {(x, y): k.load(x, y) for y in range(side + 2) for x in range(side + 2)}
    for y in range(1, side + 1):
        for x in range(1, side + 1):
            edges = [cell[x - 1, y], cell[x + 1, y], cell[x, y - 1], cell[x, y + 1]]
            corners = [cell[x + dx, y + dy] for dx in (-1, 1) for dy in (-1, 1)]
            total = variable = k.fetched_once()
            for weight, ring in enumerate([[cell[x, y]], edges, corners]):
                total = k("mad", reduce(lambda a, b: k("add", a, b), ring), k.constant(weight), total)
            k.keep(variable, total)


def gemm(k: Loop, side: int) -> None:
    """Four steps of a square tile."""
    variables = [k.fetched_once() for _ in range(side * side)]
    sums = variables
    for step in range(4):
        column = [k.load(i, 2 * step) for i in range(side)]
        row = [k.load(i, 2 * step + 1) for i in range(side)]
        sums = [k("mad", column[i // side], row[i % side], total) for i, total in enumerate(sums)]
    for variable, total in zip(variables, sums, strict=True):
        k.keep(variable, total)


def nbody(k: Loop, bodies: int) -> None:
    """The pulls of eight others on each body."""
    others = [[k.load(axis, other) for axis in range(4)] for other in range(8)]
    for _ in range(bodies):
        place = [k.fetched_once() for _ in range(3)]
        pull = variables = [k.fetched_once() for _ in range(3)]
        for *there, mass in others:
            offset = [k("sub", a, b) for a, b in zip(there, place, strict=True)]
            inverse = k("rsq", reduce(lambda total, d: k("mad", d, d, total), offset, k.constant(0)))
            scale = k("mul", k("mul", inverse, inverse), k("mul", inverse, mass))
            pull = [k("mad", d, scale, total) for d, total in zip(offset, pull, strict=True)]
        for variable, total in zip(variables, pull, strict=True):
            k.keep(variable, total)


def rotate(k: Loop, word: str, bits: int) -> str:
    return k("or", k("shl", word, k.literal(bits)), k("shr", word, k.literal(32 - bits)))


def murmur(k: Loop, streams: int) -> None:
    """Eight words of MurmurHash3 for each stream."""
    for stream in range(streams):
        state = variable = k.fetched_once()
        for i in range(8):
            word = k("mul", rotate(k, k("mul", k.load(i, stream), k.literal(0xCC9E2D51)), 15), k.literal(0x1B873593))
            state = k("mad", rotate(k, k("xor", state, word), 13), k.literal(5), k.literal(0xE6546B64))
        k.keep(variable, state)


def chacha(k: Loop, rounds: int) -> None:
    """No fetches."""
    variables = [k.fetched_once() for _ in range(16)]
    state = list(variables)
    for diagonal in [0, 1] * (rounds // 2):
        for column in range(4):
            a, b, c, d = (4 * row + (column + diagonal * row) % 4 for row in range(4))
            for total, addend, mixed, bits in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                state[total] = k("add", state[total], state[addend])
                state[mixed] = rotate(k, k("xor", state[mixed], state[total]), bits)
    for variable, word in zip(variables, state, strict=True):
        k.keep(variable, word)


def moments(k: Loop, length: int) -> None:
    """Two reductions, each a single chain: the sum and the sum of squares."""
    total, squares = variables = k.fetched_once(), k.fetched_once()
    for i in range(length):
        x = k.load(0, i)
        total, squares = k("add", total, x), k("mad", x, x, squares)
    k.keep(variables[0], total)
    k.keep(variables[1], squares)


def maximum(k: Loop, length: int) -> None:
    """A reduction as a tree."""
    level = [k.load(0, i) for i in range(length)]
    while len(level) > 1:
        level = [k("max", a, b) for a, b in zip(level[::2], level[1::2], strict=True)]
    greatest = k.fetched_once()
    k.keep(greatest, k("max", greatest, level[0]))


SIZES: dict[Callable[[Loop, int], None], dict[str, tuple[int, ...]]] = {
    fir: {"float": (8, 32), "double": (16,), "uint": (16,)},
    horner: {"float": (1, 5, 16), "double": (4,)},
    dot: {"float": (8, 64), "double": (16,), "uint": (16,)},
    stencil: {"float": (2, 4), "double": (3,)},
    gemm: {"float": (2, 4, 8), "double": (4,)},
    nbody: {"float": (1, 4)},
    murmur: {"uint": (1, 4)},
    chacha: {"uint": (2, 8)},
    moments: {"float": (16, 64), "double": (16,)},
    maximum: {"float": (64,), "uint": (16,)},
}


def sources() -> Iterator[tuple[str, str, str, str]]:
    """Each kernel's name, chip, file suffix and text."""
    for describe, kinds in SIZES.items():
        for kind, size in ((kind, size) for kind, sizes in kinds.items() for size in sizes):
            for loop in (IlLoop(kind), OpenClLoop(kind)):
                describe(loop, size)
                for chip in CHIPS:
                    yield f"{describe.__name__}-{kind}-{size}-{loop.suffix}-{chip}", chip, loop.suffix, loop.text(chip)


@dataclass
class Figures:
    bundles: int
    bound: int
    loop_bundles: int
    loop_bound: int


def measure(kernel: vliw5.Kernel) -> Figures:
    whole = kernel.compiler_figures
    _, depth, bundles, bound = np.loadtxt(kernel.dump("bound").splitlines(), int, skiprows=1, unpack=True)
    return Figures(whole["bundles"], whole["lower_bound"], bundles[depth > 0].sum(), bound[depth > 0].sum())


def summary(ratios: list[float]) -> str:
    within = sum(ratio <= TARGET_RATIO for ratio in ratios)
    mean = geometric_mean(ratios)
    return f"{within} of {len(ratios)} within {TARGET_RATIO}, geometric mean {mean:.3f}, worst {max(ratios):.2f}"


def main(pattern: str = "") -> None:
    rows = []
    print(f"{'':30} bundles   bound in loop   bound")
    with tempfile.TemporaryDirectory() as folder:
        for name, chip, suffix, text in sources():
            if not re.search(pattern, name):
                continue
            path = Path(folder, f"{name}.{suffix}")
            path.write_text(text)
            rows.append(measure(vliw5.Device(chip).load(path)))
            print(f"{name:30}" + "".join(f"{count:8}" for count in astuple(rows[-1])))
    print("Whole kernels:", summary([row.bundles / row.bound for row in rows]))
    print("Their loops:", summary([row.loop_bundles / row.loop_bound for row in rows]))


if __name__ == "__main__":
    main(*sys.argv[1:])
