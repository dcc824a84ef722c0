"""The model against published measurements of real cards."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _core
from ._device import Settings, setting_texts
from ._drawing import axes_or_new
from ._launch import count

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MARKERS = {"calibration": "s", "test": "o", "quirk": "x", "unpinned": "+", "stand-in": "^"}


@dataclass(frozen=True)
class Validation:
    """The rows that ran, the mean errors by group, and the other rows with their reasons."""

    rows: pd.DataFrame
    means: pd.DataFrame
    omitted: pd.DataFrame
    not_run: pd.DataFrame

    def plot(self, ax: Axes | None = None) -> Axes:
        """Simulated against measured, each row in its own unit."""
        ax = axes_or_new(ax)
        ax.axline((1, 1), (10, 10), color="0.7", linewidth=0.8, zorder=0)
        for role, rows in self.rows.groupby("role") if len(self.rows) else ():
            ax.scatter(
                rows["measured"], rows["simulated"], s=22, alpha=0.7, marker=_MARKERS.get(str(role), "."), label=role
            )
        ax.set(xscale="log", yscale="log", xlabel="Measured", ylabel="Simulated")
        ax.legend()
        return ax


def validate(
    rows: str | Sequence[str] = (),
    *,
    programs: str | os.PathLike[str] = "",
    set: Settings | None = None,
    scale: int = 1,
    progress: Callable[[float], object] | None = None,
) -> Validation:
    """Rebuilds published experiments and runs them.

    Args:
        rows: Ids, chips, categories, groups, roles or experiments; all by default.
        programs: A folder with checkouts of the applications, whose rows do not run without it.
        set: Parameters to change on every chip.
        scale: Makes the runs that stand in for larger ones this many times as long.
        progress: Called now and then with the share that is done.
    """
    import pandas as pd

    names = [rows] if isinstance(rows, str) else list(rows)
    tables = _core.validate(names, setting_texts(set), count("scale", scale, 1) or 1, progress, os.fspath(programs))
    return Validation(*map(pd.DataFrame, tables))
