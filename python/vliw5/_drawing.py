"""What the plots share."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLE_COLUMNS = 60


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def literal(text: object) -> str:
    """Matplotlib would read what lies between dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def set_title(ax: Axes, *lines: str) -> None:
    """A changed chip's label may be long."""
    wrapped = [textwrap.fill(line, _TITLE_COLUMNS, break_on_hyphens=False) for line in lines if line]
    ax.set_title(literal("\n".join(wrapped)), fontsize="medium")


def legend_beside(ax: Axes, title: str | None = None) -> None:
    ax.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1))
