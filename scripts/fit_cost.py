"""Fits the coefficients of area and energy to the published figures in boards.csv, and prints them with their errors.

The simulator itself says how much of each part a chip has. Copy the result into sim/config/chips/.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares, nnls  # type: ignore[import-untyped]

import vliw5

Vector = NDArray[np.float64]
Rows = NDArray[np.intp]  # The boards that a fit may see.

BOARDS = pd.read_csv(Path(__file__).with_name("boards.csv"), comment="#", index_col="chip")
EVERY_ROW = np.arange(len(BOARDS))

# The parts of a chip grow together, so the counts alone barely tell them apart. Each coefficient is therefore drawn
# towards a round guess: being out by a factor of e weighs as much as a die that is out by 10%.
GUESSES = {
    "slot_transistors": 3e5,
    "texture_transistors": 3e6,
    "export_transistors": 4e6,
    "channel_transistors": 3e5,
    "rest_transistors": 8e7,
    "logic_scale": 1.0,  # R700's alone.
}
GUESS_WEIGHT = 0.1
AREA_KEYS = ["million_transistors_mm2", "channel_pad_mm2", "rest_pad_mm2"]


def on_each_chip(key: str, **coefficients: float) -> Vector:
    settings = {f"cost.{name}": value for name, value in coefficients.items()}
    return np.array([vliw5.area(chip, settings)[key] for chip in BOARDS.index], dtype=np.float64)


class Transistors:
    """A count is the storage, plus a scale times the logic, which is linear in the fitted coefficients."""

    def __init__(self) -> None:
        unfitted = dict.fromkeys(GUESSES, 0.0) | {"logic_scale": 1.0}
        without = on_each_chip("transistors", **unfitted)
        self.storage = on_each_chip("transistors", logic_scale=0)
        self.other_logic = without - self.storage
        self.amounts = np.column_stack(
            [on_each_chip("transistors", **unfitted | {key: 1e6}) / 1e6 - without / 1e6 for key in list(GUESSES)[:-1]]
        )
        self.is_r700 = vliw5.chips().loc[BOARDS.index, "generation"].to_numpy() == "r700"
        self.published = BOARDS["million_transistors"].to_numpy() * 1e6

    def predict(self, coefficients: Vector) -> Vector:
        logic = self.other_logic + self.amounts @ coefficients[:-1]
        return np.asarray(self.storage + np.where(self.is_r700, coefficients[-1], 1) * logic)

    def fit(self, rows: Rows) -> Vector:
        guesses = np.log(list(GUESSES.values()))

        def residuals(logarithms: Vector) -> Vector:
            errors = np.log(self.predict(np.exp(logarithms)) / self.published)
            return np.concatenate([errors[rows], GUESS_WEIGHT * (logarithms - guesses)])

        return np.asarray(np.exp(least_squares(residuals, guesses).x))


class Dies:
    """A die is its transistors, which shrink with the process, and its pads, which do not."""

    def __init__(self) -> None:
        nothing = dict.fromkeys(AREA_KEYS, 0.0)
        self.amounts = np.column_stack([on_each_chip("mm2", **nothing | {key: 1.0}) for key in AREA_KEYS])
        self.amounts[:, 0] /= on_each_chip("transistors")
        self.published = BOARDS["mm2"].to_numpy()

    def terms(self, transistors: Vector) -> Vector:
        return np.column_stack([self.amounts[:, 0] * transistors, self.amounts[:, 1:]])

    def fit(self, rows: Rows) -> Vector:
        relative = self.terms(BOARDS["million_transistors"].to_numpy() * 1e6) / self.published[:, np.newaxis]
        return np.asarray(nnls(relative[rows], np.ones(len(rows)))[0])


class Power:
    """Full load is `peak-sp` and `copy` at once, which keep the ALUs and the memory busy."""

    def __init__(self) -> None:
        self.on_chip, self.dram, self.static = np.array([self.at_full_load(chip) for chip in BOARDS.index]).T
        self.published = BOARDS["rated_watts"].to_numpy()

    @staticmethod
    def at_full_load(chip: str) -> tuple[float, float, float]:
        on_chip = dram = static = 0.0
        for workload, size in [("peak-sp", 256), ("copy", 512)]:
            stats = vliw5.run(workload, chip, size=size, set={"cost.energy_scale": 1}).stats
            watts = {part: joules / stats["seconds"] for part, joules in stats["energy"]["parts"].items()}
            static = watts.pop("static")
            dram += watts.pop("dram") + watts.pop("dram_rows")
            on_chip += sum(watts.values())
        return on_chip, dram, static

    def predict(self, scale: Vector) -> Vector:
        return np.asarray(scale[0] * self.on_chip + self.dram + self.static)

    def fit(self) -> Vector:
        return np.asarray(least_squares(lambda scale: np.log(self.predict(scale) / self.published), [1.0]).x)


def left_out_errors(counts: Transistors, dies: Dies) -> pd.DataFrame:
    """Each die, as predicted by a fit to all the others."""
    rows = []
    for row in EVERY_ROW:
        others = np.delete(EVERY_ROW, row)
        transistors = counts.predict(counts.fit(others))
        rows.append((transistors[row] / 1e6, (dies.terms(transistors) @ dies.fit(others))[row]))
    table = BOARDS.join(pd.DataFrame(rows, BOARDS.index, ["predicted_transistors", "predicted_mm2"]))
    table["transistor_error"] = table["predicted_transistors"] / table["million_transistors"] - 1
    table["mm2_error"] = table["predicted_mm2"] / table["mm2"] - 1
    return table


def print_coefficients(keys: Sequence[str], fit: Callable[[Rows], Vector]) -> None:
    """A range holds 90% of the fits to boards drawn at random, with replacement."""
    random = np.random.default_rng(1)
    ranges = np.quantile([fit(random.choice(EVERY_ROW, len(EVERY_ROW))) for _ in range(400)], [0.05, 0.95], axis=0)
    for key, value, least, most in zip(keys, fit(EVERY_ROW), *ranges, strict=True):
        print(f"{key} = {{ fitted = {value:.3g}, range = [{least:.3g}, {most:.3g}] }}")


def print_area_errors(table: pd.DataFrame) -> None:
    print("\n| Chip | Die | Million transistors | Predicted | Error | mm² | Predicted | Error |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for chip, row in table.iterrows():
        transistors = "{million_transistors} | {predicted_transistors:.0f} | {transistor_error:+.0%}".format_map(row)
        mm2 = "{mm2} | {predicted_mm2:.0f} | {mm2_error:+.0%}".format_map(row)
        print(f"| `{chip}` | {row['die']} | {transistors} | {mm2} |")
    transistor_error, mm2_error = table[["transistor_error", "mm2_error"]].abs().mean()
    print(f"| Mean | | | | {transistor_error:.1%} | | | {mm2_error:.1%} |")


def print_power(power: Power) -> None:
    scale = power.fit()
    print(f"\nenergy_scale = {{ fitted = {scale[0]:.3g} }}\n")
    print("| Chip | Static, W | Full load, W | Rated, W | Error |\n|---|--:|--:|--:|--:|")
    full = power.predict(scale)
    errors = full / power.published - 1
    for row in zip(BOARDS.index, power.static, full, power.published, errors, strict=True):
        print("| `{}` | {:.0f} | {:.0f} | {} | {:+.0%} |".format(*row))
    print(f"| Mean | | | | {np.abs(errors).mean():.0%} |")


def main() -> None:
    counts, dies = Transistors(), Dies()
    print_coefficients(list(GUESSES), counts.fit)
    print_coefficients(AREA_KEYS, dies.fit)
    print_area_errors(left_out_errors(counts, dies))
    print_power(Power())


if __name__ == "__main__":
    main()
