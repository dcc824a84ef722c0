"""The double-precision experiments of docs/studies/double-precision.md.

Each returns its main table. The table's `attrs` hold the rest of the command's JSON, and its report under "text".
`chip` and `set` are as for `Device`.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._device import Chip, Device, Settings, device_for, setting_texts
from ._drawing import axes_or_new, legend_beside, literal, set_title
from ._errors import InputError
from ._files import Path, reading, writing
from ._kernel import Kernel, Source
from ._labels import chip_label
from ._launch import count
from ._numpy import np
from ._rerun import rerun
from ._speedups import require_columns

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

__all__ = ["accuracy", "claims", "discriminate", "fit", "plot_accuracy", "plot_rates", "rates", "schedule"]

Hypothesis = str | Settings


def _frame(report: tuple[str, str], table: str, index: str | None = None) -> pd.DataFrame:
    import pandas as pd

    rest = json.loads(report[0])
    frame = pd.json_normalize(rest.pop(table, []))
    if index:
        frame = frame.set_index(index)
    frame.attrs = {**rest, "text": report[1]}
    return frame


def _hypothesis(hypothesis: Hypothesis) -> str:
    return hypothesis if isinstance(hypothesis, str) else ",".join(setting_texts(hypothesis))


def claims(chip: Chip = _core.default_chip, set: Settings | None = None) -> pd.DataFrame:
    """Each checkable statement of the thread, with its experiment, measured figure, verdict and basis."""
    return _frame(_core.dp_claims(Device(chip, set)._core), "claims", "name")


def rates(
    target: Kernel | Path | None = None, chip: Chip | None = None, set: Settings | None = None, **launch: Any
) -> pd.DataFrame:
    """GFLOPS with a row for each issue rule and a column for each probe.

    With a `target` and the keywords of `Device.run`, it runs that under each rule instead.
    """
    device = device_for(target, chip, set)
    if target is None:
        if launch:
            raise InputError(f"{next(iter(launch))} needs a target")
        report = _core.dp_rates(device._core)
    elif launch.get("functional"):
        raise InputError("rates need timing, so functional does not apply")
    else:
        name = os.fsencode(target.name if isinstance(target, Kernel) else target)
        report = _core.dp_target_rates(device._core, name, rerun(target, launch)[0])
    table = _frame(report, "rates", "rule")
    table.attrs["label"] = chip_label(device.config)
    return table


def schedule(target: Kernel | Path, chip: Chip | None = None, set: Settings | None = None) -> pd.DataFrame:
    """Each ALU operation of a kernel, file or workload, with the pass and slots that the chip's rule gives it."""
    device = device_for(target, chip, set)
    if isinstance(target, Kernel):
        kernels = [device._core.load(target._source().core())]
    elif _core.workload_name(os.fsencode(target)):
        kernels = device.run(os.fspath(target), functional=True)._core.kernels()
    else:
        kernels = [device.load(target)._core]
    return _frame(_core.dp_schedule(kernels), "operations")


def accuracy(
    listing: Path | bytes | None = None,
    chip: Chip = _core.default_chip,
    set: Settings | None = None,
    *,
    samples: int | None = None,
    seed: int | None = None,
    dividend: str | None = None,
    divisor: str | None = None,
    quotient: str | None = None,
    inputs: Mapping[str, float | str] | None = None,
) -> pd.DataFrame:
    """A histogram of errors in ulps for each operation, multiplier and rounding, with its cost in bundles.

    `listing` is a divide to measure too. `dividend`, `divisor` and `quotient` name its register pairs, and `inputs`
    its constants; by default they are those of AMD's.
    """
    constants = None if inputs is None else [(name, str(value)) for name, value in inputs.items()]
    divide = None if listing is None else _core.DivideListing(Source.read(listing, None).core())
    for key, value in {"dividend": dividend, "divisor": divisor, "quotient": quotient, "constants": constants}.items():
        if value is not None and divide is None:
            raise InputError("dividend, divisor, quotient and inputs need a listing")
        if value is not None:
            setattr(divide, key, value)
    device = Device(chip, set)._core
    return _frame(_core.dp_accuracy(device, count("samples", samples, 1), count("seed", seed, 0), divide), "errors")


def discriminate(
    a: Hypothesis, b: Hypothesis, folder: Path = "", chip: Chip = _core.default_chip, set: Settings | None = None
) -> pd.DataFrame:
    """Both predictions for the experiment that best separates two hypotheses; empty if none does.

    A hypothesis is the name of a rule, rounding or multiplier, or settings. `folder` gets the kernel and its inputs.
    """
    report = _core.dp_discriminate(Device(chip, set)._core, _hypothesis(a), _hypothesis(b), writing(folder))
    return _frame(report, "predictions")


def fit(
    measured: Path | pd.DataFrame,
    chip: Chip | None = None,
    set: Settings | None = None,
    hypotheses: Sequence[Hypothesis] = (),
) -> pd.DataFrame:
    """Ranks the hypotheses by a CSV file or a table. `attrs` has "excluded", "remaining" and what to measure "next".

    The columns are chip, probe and gflops; or chip, op, a, b, c and result, as hexadecimal text.
    """
    if isinstance(measured, str | os.PathLike):
        name = reading(measured)
        text = _core.read_source_file(name)
    else:
        name, text = b"table", measured.to_csv().encode()
    added = [_hypothesis(each) for each in ([hypotheses] if isinstance(hypotheses, str | Mapping) else hypotheses)]
    device = None if chip is None else Device(chip)._core
    return _frame(_core.dp_fit(text, name, device, setting_texts(set), added), "ranking")


def plot_rates(table: pd.DataFrame, probes: Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    """Each rule's rate as a multiple of the first rule's, from `rates`."""
    columns = list(probes or (["gflops"] if "gflops" in table else table.columns))
    require_columns(table, *columns)
    ax, width = axes_or_new(ax), 0.8 / len(table)
    for number, (rule, row) in enumerate((table[columns] / table[columns].iloc[0]).iterrows()):
        ax.bar(np.arange(len(columns)) - 0.4 + (number + 0.5) * width, row, width, label=literal(rule))
    ax.set_xticks(range(len(columns)), columns)
    ax.set_ylabel(f"rate over {table.index[0]}'s")
    set_title(ax, f"Issue rules on {table.attrs.get('label', '')}")
    legend_beside(ax)
    return ax


def plot_accuracy(table: pd.DataFrame, operation: str | None = None, ax: Axes | None = None) -> Axes:
    """The histograms of `accuracy`, as a stacked bar for each row, or for each row of one operation."""
    from matplotlib import colormaps

    rows = table if operation is None else table[table["operation"] == operation]
    if rows.empty:
        raise InputError(f"operation must be one of {', '.join(table['operation'].unique())}, not '{operation}'")
    counts = rows.filter(regex="^(to_|beyond)")
    shares = 100 * counts.div(counts.sum(axis=1), axis=0)
    ax, before = axes_or_new(ax), np.zeros(len(rows))
    for column, shade in zip(shares.columns, np.linspace(0.15, 1, len(shares.columns)), strict=True):
        label = column.replace("to_", "up to ").replace("half", "0.5")
        ax.barh(range(len(rows)), shares[column], left=before, label=label, color=colormaps["YlOrRd"](shade))
        before += shares[column].to_numpy()
    names = rows[["multiplier", "rounding"] if operation else ["operation", "multiplier", "rounding"]]
    ax.set_yticks(range(len(rows)), [", ".join(filter(None, parts)) for parts in names.itertuples(index=False)])
    ax.set(xlabel="% of results", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), title=operation or "")
    legend_beside(ax, "error, ulps")
    return ax
