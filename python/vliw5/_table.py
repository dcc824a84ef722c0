"""The outcomes of a sweep, gathered for a DataFrame."""

from __future__ import annotations

import struct
from collections.abc import Collection, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

from ._numpy import np
from ._points import Outcome

if TYPE_CHECKING:
    import pandas as pd

# struct and NumPy both read these letters as 64 bits.
_PACKED: dict[type, str] = {int: "q", float: "d"}


class _Rows:
    """Those with the same columns of the same types."""

    def __init__(self, names: tuple[str, ...], types: tuple[type, ...]) -> None:
        self.points: list[int] = []
        self._names = names
        self._is_packed = [kind in _PACKED for kind in types]
        self._is_loose = [not packed for packed in self._is_packed]
        self._letters = [_PACKED[kind] for kind in compress(types, self._is_packed)]
        self._record = struct.Struct("".join(self._letters))
        self._packed = bytearray()
        self._loose: list[tuple[Any, ...]] = []

    def add(self, point: int, values: Collection[Any]) -> None:
        self._packed += self._record.pack(*compress(values, self._is_packed))
        self._loose.append(tuple(compress(values, self._is_loose)))
        self.points.append(point)

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        words = np.frombuffer(self._packed, np.int64).reshape(len(self.points), len(self._letters))
        packed = (column.view(letter) for column, letter in zip(words.T, self._letters, strict=True))
        loose = map(list, zip(*self._loose, strict=True))
        columns = [next(packed if is_packed else loose) for is_packed in self._is_packed]
        return pd.DataFrame(dict(zip(self._names, columns, strict=True)), index=self.points)


class Table:
    """Numbers are packed as they come. That takes a fraction of the memory, and leaves little to do at the end."""

    def __init__(self, axes: Sequence[dict[str, Any]]) -> None:
        self._axes = axes
        self._errors: list[str | None] = [None] * len(axes)
        self._by_layout: dict[tuple[tuple[str, ...], tuple[type, ...]], _Rows] = {}

    def add(self, points: Sequence[int], outcome: Outcome) -> None:
        for point in points:
            self._add(point, outcome)

    def _add(self, point: int, outcome: Outcome) -> None:
        self._errors[point] = outcome.error
        names, values = tuple(outcome.columns), outcome.columns.values()
        try:
            self._rows(names, tuple(map(type, values))).add(point, values)
        except struct.error:  # An integer is past 64 bits.
            self._rows(names, (object,) * len(names)).add(point, values)

    def _rows(self, names: tuple[str, ...], types: tuple[type, ...]) -> _Rows:
        return self._by_layout.get((names, types)) or self._by_layout.setdefault((names, types), _Rows(names, types))

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        swept = pd.DataFrame(self._axes, index=range(len(self._axes)))
        groups = sorted((rows for rows in self._by_layout.values() if rows.points), key=lambda rows: min(rows.points))
        frames = [rows.frame() for rows in groups] or [swept]
        # As objects, the columns of different groups get the type that pandas would give them together.
        results = (
            frames[0] if len(frames) == 1 else pd.concat([frame.astype(object) for frame in frames]).infer_objects()
        )
        # A setting, such as l1.misses, may have the name of a counter.
        results = results.rename(columns={name: f"result.{name}" for name in swept if "." in str(name)})
        results = results.reindex(index=swept.index, columns=results.columns.drop([*swept, "error"], errors="ignore"))
        table = pd.concat([swept, results, pd.Series(self._errors, name="error", dtype=object)], axis=1)
        table.attrs["axes"] = list(swept)
        return table
