"""What exists."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import pandas as pd


def frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Indexed by the first key. pandas is slow to import, so that waits until it is needed."""
    import pandas as pd

    return pd.DataFrame(rows).set_index(next(iter(rows[0]))) if rows else pd.DataFrame()


def chips() -> pd.DataFrame:
    """The built-in chips, with their peak rates."""
    return frame(_core.chips())


def workloads() -> pd.DataFrame:
    """The built-in workloads: what each shows, what its size counts, and the chips that run it."""
    return frame(_core.workloads())


def counters() -> pd.DataFrame:
    """The keys of a result, with units and meanings."""
    return frame(_core.counters())
