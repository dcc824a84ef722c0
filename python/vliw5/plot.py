"""Plots of results and sweeps. Each function draws on `ax`, or on a new figure, and returns the axes."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _speedups
from ._drawing import axes_or_new, legend_beside, literal, set_title
from ._errors import InputError
from ._keys import flatten
from ._labels import chip_label, chips_label, estimate_note, setting_text, target_name
from ._numpy import np
from ._result import Result
from ._speedups import MEAN, require_columns, require_numbers, swept_axes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Results = Result | Sequence[Result] | Mapping[str, Result]

_LABEL_COLUMNS = 36
_MOST_LABELLED_BARS = 40


def _colour(number: int) -> Any:
    """Matplotlib's usual ten, and then their paler forms."""
    from matplotlib import colormaps

    return colormaps["tab20"](2 * number % 20 + number // 10)


def _key_label(key: str) -> str:
    return literal(key) + (" (unvalidated)" if str(key).startswith(("energy.", "power.")) else "")


def _label(result: Result) -> str:
    name = result.flat.get("provenance.workload", result.flat["kernel.name"])
    return ", ".join(filter(None, [f"{name} on {_chip_of(result.stats)}", estimate_note(result.flat)]))


def _chip_of(stats: Mapping[str, Any]) -> str:
    return chip_label(flatten(stats["config"]))


def _narrow(label: object) -> str:
    return literal(textwrap.fill(str(label), _LABEL_COLUMNS, break_on_hyphens=False))


def _timed(results: Results) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(results, Mapping):
        labelled = [(_narrow(label), result.stats) for label, result in results.items()]
    else:
        labelled = [
            (_narrow(_label(result)), result.stats)
            for result in ([results] if isinstance(results, Result) else results)
        ]
    if not labelled or any("cycles" not in stats for _, stats in labelled):
        raise InputError("this plot needs results with timing")
    return labelled


def _subject(table: pd.DataFrame) -> str:
    subject = " on ".join(filter(None, [target_name(table), chips_label(table)]))
    return ", ".join(filter(None, [subject, estimate_note(table)]))


def _refuse_repeats(table: pd.DataFrame, shown: Sequence[str]) -> None:
    repeats = table[table.duplicated(list(shown), keep=False)]
    if repeats.empty:
        return
    hidden = [axis for axis in swept_axes(table) if axis not in shown and repeats[axis].map(str).nunique() > 1]
    axes = " and ".join(hidden) or "each other axis"
    raise InputError(f"several rows share their {' and '.join(shown)}; select one value of {axes} first")


def slots(result: Result, ax: Axes | None = None) -> Axes:
    """The share of bundles that use each of x, y, z, w and t, by kind of operation."""
    ax, mix = axes_or_new(ax), result.stats["alu"]["mix"]
    below = np.zeros(len(mix))
    for number, kind in enumerate(mix["x"]):
        shares = np.array([100 * kinds[kind] for kinds in mix.values()])
        if shares.any():
            ax.bar(list(mix), shares, bottom=below, label=kind, color=f"C{number}")
        below += shares
    ax.set(xlabel="slot", ylabel="% of bundles", ylim=(0, 100))
    set_title(ax, _label(result))
    if below.any():
        legend_beside(ax)
    return ax


def cycles(results: Results, ax: Axes | None = None) -> Axes:
    """Where the SIMDs' cycles went, a bar for each result."""
    labelled, ax = _timed(results), axes_or_new(ax)
    before = np.zeros(len(labelled))
    for number, cause in enumerate(labelled[0][1]["simd_cycles"]):
        shares = np.array([100 * s["simd_cycles"][cause] / sum(s["simd_cycles"].values()) for _, s in labelled])
        if shares.any():
            ax.barh(range(len(labelled)), shares, left=before, label=cause, color=_colour(number))
        before += shares
    ax.set_yticks(range(len(labelled)), [label for label, _ in labelled])
    ax.set(xlabel="% of SIMD cycles", xlim=(0, 100), ylim=(len(labelled) - 0.5, -0.5))
    if isinstance(results, Mapping):
        set_title(ax, "; ".join(dict.fromkeys(_chip_of(stats) for _, stats in labelled)))
    legend_beside(ax)
    return ax


def roofline(results: Results, ax: Axes | None = None) -> Axes:
    """Each result's GFLOPS against its flops per byte of DRAM traffic, under its chip's ceilings.

    A result with no flops or no traffic has no place on the axes, and is left out.
    """
    labelled, ax = _timed(results), axes_or_new(ax)
    points = [(label, sum(s["gflops"].values()), s["dram"]["gb_per_s"]) for label, s in labelled]
    placed = [(label, gflops / traffic, gflops) for label, gflops, traffic in points if gflops and traffic]
    ends = [0.1, 100.0] + [intensity for _, intensity, _ in placed]
    intensities = np.geomspace(min(ends) / 2, max(ends) * 2, 200)
    ceilings = {
        (_chip_of(s), precision, peak, s["dram"]["peak_gb_per_s"]): None
        for _, s in labelled
        for precision, peak in s["peak_gflops"].items()
        if peak
    }
    for chip, precision, peak, bandwidth in ceilings:
        name = _narrow(f"{chip}, {'single' if precision == 'sp' else 'double'}: {peak:.0f}")
        ax.plot(intensities, np.minimum(peak, intensities * bandwidth), "-" if precision == "sp" else "--", label=name)
    for label, intensity, gflops in placed:
        ax.plot(intensity, gflops, "o", label=label)
    ax.set(xscale="log", yscale="log", xlabel="flops per DRAM byte", ylabel="GFLOPS")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2, fontsize="small", frameon=False)
    return ax


def lines(table: pd.DataFrame, x: str, y: str, by: str | Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    """Column `y` of a sweep against column `x`, a line for each value of the columns `by`.

    Rows that differ only on another axis are refused.
    """
    groups = [by] if isinstance(by, str) else list(by or ())
    require_columns(table, x, y, *groups)
    _refuse_repeats(table.dropna(subset=[x]), [x, *groups])
    ax = axes_or_new(ax)
    for _, rows in table.groupby(groups, sort=False, dropna=False) if groups else [(None, table)]:
        ordered = rows.sort_values(x) if rows[x].dtype.kind in "iuf" else rows
        label = ", ".join(setting_text(rows[column].iloc[0]) for column in groups)
        ax.plot(ordered[x], ordered[y], "o-", label=literal(label or "(none)"))
    ax.set(xlabel=_key_label(x), ylabel=_key_label(y))
    set_title(ax, _subject(table))
    if groups:
        ax.legend(title=literal(", ".join(groups)))
    return ax


def speedups(
    table: pd.DataFrame, baseline: Mapping[str, Any] | None = None, ax: Axes | None = None, **choices: Any
) -> Axes:
    """A group of bars for each target, and one for their geometric mean.

    It takes a sweep with the arguments of `vliw5.speedups`, or else what that function returned.
    """
    if baseline is not None or choices or list(table.index[-1:]) != [MEAN]:
        table = _speedups.speedups(table, baseline or {}, **choices)
    ax, places, width = axes_or_new(ax), np.arange(len(table)), 0.8 / len(table.columns)
    for number, design in enumerate(table):
        bars = ax.bar(places - 0.4 + (number + 0.5) * width, table[design], width, label=literal(design))
        if table.size <= _MOST_LABELLED_BARS:
            ax.bar_label(bars, fmt="%.2f", fontsize="x-small", padding=2, rotation=90 if table.size > 12 else 0)
    ax.axhline(1, color="black", linewidth=0.8)
    ax.axvline(len(table) - 1.5, color="grey", linewidth=0.8, linestyle=":")
    ax.set_xticks(places, map(literal, table.index), rotation=30, ha="right", rotation_mode="anchor")
    value = table.attrs.get("value", "seconds")
    gain = "speed-up" if value in ("seconds", "cycles") else f"gain in {_key_label(value)}"
    ax.set_ylabel(f"{gain} over {literal(table.attrs.get('baseline', 'the baseline'))}")
    ax.margins(y=0.12)
    set_title(ax, table.attrs.get("chips", ""), table.attrs.get("estimate", ""))
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=min(len(table.columns), 2), frameon=False)
    return ax


def pareto_front(table: pd.DataFrame, x: str = "area.mm2", y: str = "seconds", maximize: bool = False) -> pd.DataFrame:
    """The rows of a sweep that no other beats in both `x` and `y`, in order of `x`.

    Less `x` is better. So is less `y`, unless `maximize` is set. Rows that lack either figure are left out.
    """
    require_numbers(table, x, y)
    rows = table.dropna(subset=[x, y]).sort_values([x, y], ascending=[True, not maximize])
    loss = -rows[y].astype(float) if maximize else rows[y].astype(float)
    return rows[loss < loss.cummin().shift(fill_value=np.inf)]


def pareto(
    table: pd.DataFrame,
    x: str = "area.mm2",
    y: str = "seconds",
    label: str | Sequence[str] = (),
    maximize: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Every point of a sweep, with a line through its `pareto_front`, whose points the columns `label` name."""
    names = [label] if isinstance(label, str) else list(label)
    require_columns(table, *names)
    front, ax = pareto_front(table, x, y, maximize), axes_or_new(ax)
    ax.scatter(table[x], table[y], color="lightgrey")
    ax.plot(front[x], front[y], "o-", drawstyle="steps-post")
    for row in front.to_dict("records") if names else []:
        text = ", ".join(literal(row[name]) for name in names)
        ax.annotate(text, (row[x], row[y]), xytext=(4, 4), textcoords="offset points", fontsize="small")
    ax.set(xlabel=_key_label(x), ylabel=_key_label(y))
    set_title(ax, _subject(table), f"Labels: {', '.join(names)}" if names else "")
    return ax


def heatmap(table: pd.DataFrame, x: str, y: str, value: str, ax: Axes | None = None) -> Axes:
    """Column `value` of a sweep over two of its axes."""
    require_columns(table, x, y, value)
    _refuse_repeats(table, [x, y])
    ax, grid = axes_or_new(ax), table.pivot(index=y, columns=x, values=value)
    image = ax.imshow(grid.to_numpy(float), origin="lower", aspect="auto")
    ax.set_xticks(range(len(grid.columns)), map(literal, grid.columns))
    ax.set_yticks(range(len(grid.index)), map(literal, grid.index))
    ax.set(xlabel=literal(x), ylabel=literal(y))
    set_title(ax, _subject(table))
    ax.figure.colorbar(image, ax=ax, label=_key_label(value))
    return ax
