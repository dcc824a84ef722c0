"""A sweep's rows against those of a baseline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from ._errors import InputError
from ._labels import chips_label, estimate_note, setting_text, target_name
from ._numpy import np

if TYPE_CHECKING:
    import pandas as pd

MEAN = "geomean"


def require_columns(table: pd.DataFrame, *columns: str) -> None:
    for column in columns:
        if column not in table:
            nearest = get_close_matches(column, map(str, table.columns), 1)
            raise InputError(f"the table has no column '{column}'" + "".join(f"; did you mean '{n}'?" for n in nearest))


def require_numbers(table: pd.DataFrame, *columns: str) -> None:
    require_columns(table, *columns)
    for column in columns:
        if table[column].dtype.kind not in "iuf":
            raise InputError(f"the column '{column}' does not hold numbers")


def swept_axes(table: pd.DataFrame) -> list[str]:
    """None are known of a table that was read from a file."""
    return [axis for axis in table.attrs.get("axes", []) if axis in table]


def _texts(table: pd.DataFrame, columns: Sequence[str]) -> list[dict[str, str]]:
    """Each row's values, without those that its point left out."""
    present = table[list(columns)].notna().to_dict("records")
    rows = zip(table[list(columns)].to_dict("records"), present, strict=True)
    return [{str(name): setting_text(value) for name, value in row.items() if has[name]} for row, has in rows]


def _describe(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in point.items())


def _figures(table: pd.DataFrame, value: str) -> list[float]:
    require_numbers(table, value)
    figures = table[value].astype(float)
    return list(figures.where(table["error"].isna()) if "error" in table else figures)


def speedups(
    table: pd.DataFrame,
    baseline: Mapping[str, Any],
    value: str = "seconds",
    *,
    over: str = "target",
    maximize: bool = False,
) -> pd.DataFrame:
    """How many times faster each design of a sweep is than the baseline: a row for each target, then "geomean".

    `baseline` gives the axes that make the baseline, such as {"l1.prefetcher": "none"}, or None for an axis that its
    point leaves out. Each other point is a column, and is compared with the baseline that has the same values on the
    remaining axes. Less `value` is better, unless `maximize` is set. `over` is the axis that makes the rows. A point
    that failed gives NaN, and so does its mean.
    """
    import pandas as pd

    if not isinstance(baseline, Mapping) or not baseline:
        raise InputError(f'the baseline is a dictionary such as {{"simd.count": 4}}, not {baseline!r}')
    require_columns(table, value, *baseline, *([] if over == "target" else [over]))
    names = list(table[over]) if over in table else [target_name(table) or "speed-up"] * len(table)
    # An axis that only follows the target, such as its size, names no design.
    others = [axis for axis in swept_axes(table) if axis != over and axis not in baseline]
    others = [axis for axis in others if len(set(zip(names, map(str, table[axis]), strict=True))) > len(set(names))]
    wanted = {axis: setting_text(chosen) for axis, chosen in baseline.items() if chosen is not None}
    rows = list(zip(names, _texts(table, [*baseline, *others]), _figures(table, value), strict=True))

    def is_baseline(point: Mapping[str, str]) -> bool:
        return all(point.get(axis) == wanted.get(axis) for axis in baseline)

    if len({(name, _describe(point)) for name, point, _ in rows}) < len(rows):
        raise InputError(f"several rows share their {over} and design; select one value of each other axis first")
    baselines: dict[Any, list[tuple[dict[str, str], float]]] = {name: [] for name in names}
    for name, point, figure in rows:
        if is_baseline(point):
            baselines[name].append(({axis: point[axis] for axis in others if axis in point}, figure))

    columns: dict[str, dict[Any, float]] = {}
    for name, point, figure in rows:
        if is_baseline(point):
            continue
        matches = [(len(rest), base) for rest, base in baselines[name] if rest.items() <= point.items()]
        if not matches:
            raise InputError(f"the table has no baseline ({_describe(wanted)}) for {name} at {_describe(point)}")
        base = np.float64(max(matches)[1])
        columns.setdefault(_describe(point), {})[name] = figure / base if maximize else base / figure
    if not columns:
        raise InputError("every row of the table is a baseline, so there is nothing to compare")
    result = pd.DataFrame(columns, index=pd.Index(list(baselines), name=over, dtype=object))
    result.loc[MEAN] = np.exp(np.log(result.to_numpy(float)).mean(axis=0))
    result.attrs = {"baseline": _describe(wanted) or "the baseline", "value": value, "chips": chips_label(table)}
    if note := estimate_note(table):
        result.attrs["estimate"] = note
    return result
