#!/usr/bin/env python3
"""Draws the plots of docs/studies/double-precision.md. Needs the vliw5 package, installed or on PYTHONPATH."""

from pathlib import Path

from matplotlib import pyplot

from vliw5 import dp

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def main() -> None:
    figure, ax = pyplot.subplots(figsize=(9, 3), layout="constrained")
    dp.plot_rates(dp.rates(), ["independent", "chain", "add", "add-chain", "beside-t", "mixed"], ax)
    figure.savefig(IMAGES / "dp-rates.png", dpi=90)

    errors = dp.accuracy()
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.3), sharey=True, layout="constrained")
    dp.plot_accuracy(errors, "muladd", left).legend().remove()
    dp.plot_accuracy(errors, "sin", right)
    figure.savefig(IMAGES / "dp-accuracy.png", dpi=90)


if __name__ == "__main__":
    main()
