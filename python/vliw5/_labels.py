"""What chips and targets are called in plots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._numpy import np

if TYPE_CHECKING:
    import pandas as pd


def changed_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Those that differ from the built-in chip's. Any of the keys but "base" may be missing."""
    base = _core.Device(config["base"], []).config()
    named = {key: value for key, value in config.items() if key != "name" and not key.startswith("plugins.")}
    return {key: value for key, value in named.items() if value != base.get(key)}


def chip_label(config: Mapping[str, Any]) -> str:
    """As in the summary's first line."""
    changes = [f"{key}={setting_text(value)}" for key, value in changed_settings(config).items()]
    return _core.chip_label(config["name"], config["base"], changes)


def _shared(rows: pd.DataFrame, columns: Iterable[str]) -> dict[str, Any]:
    """Those of the columns that have one value in all the rows."""
    return {column: rows[column].tolist()[0] for column in columns if rows[column].nunique(dropna=False) == 1}


def chips_label(table: pd.DataFrame) -> str:
    """What a sweep's rows share. Several chips are named only if they are changed."""
    if "config.name" not in table or "config.base" not in table:
        return ""
    columns = [str(column) for column in table if str(column).startswith("config.")]
    labels = {}
    for (name, _), rows in table.groupby(["config.name", "config.base"], sort=False):
        config = {column.removeprefix("config."): value for column, value in _shared(rows, columns).items()}
        labels[chip_label({key: value for key, value in config.items() if value == value})] = name  # Without NaN.
    return "; ".join(labels) if len(labels) == 1 or list(labels) != list(labels.values()) else ""


def estimate_note(results: pd.DataFrame | Mapping[str, Any]) -> str:
    """Nothing, unless sampling estimated some of a sweep's rows, or a result."""
    errors = [error for error in np.ravel(results.get("sampling.error", [])) if error > 0]
    return f"estimated, within {max(errors):.1%}" if errors else ""


def target_name(table: pd.DataFrame) -> str:
    """Nothing, unless the rows share one."""
    for column in ("target", "provenance.workload", "kernel.name"):
        if column in table:
            return str(table[column].dropna().iloc[0]) if table[column].nunique() == 1 else ""
    return ""


def setting_text(value: Any) -> str:
    """As `--set` takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
