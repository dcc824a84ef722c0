from __future__ import annotations

import importlib
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any

from ._cache import read_entry
from ._device import Chip, Settings
from ._engine import Pool, outcomes
from ._errors import InputError
from ._files import Path
from ._interrupts import uninterrupted
from ._kernel import Kernel
from ._keys import flatten
from ._plan import Plan, Row
from ._table import Table
from ._targets import is_several, read_targets

if TYPE_CHECKING:
    import pandas as pd

OneTarget = Kernel | Path | Sequence[Path] | Callable[..., Any]
Points = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]

MAX_POINTS = 1_000_000


def _listed(points: Points) -> list[dict[str, Any]]:
    """A grid's last axis runs fastest."""
    if isinstance(points, Mapping):
        for name, values in points.items():
            if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
                raise InputError(f"the axis '{name}' needs a list of values, not {values!r}")
        names = list(points)
        points = (dict(zip(names, values, strict=True)) for values in itertools.product(*points.values()))
    elif hasattr(points, "to_dict"):
        points = points.to_dict("records")
    listed: list[Any] = list(itertools.islice(points, MAX_POINTS + 1))
    if len(listed) > MAX_POINTS:
        raise InputError(f"a sweep has at most {MAX_POINTS:,} points")
    if not all(isinstance(point, Mapping) for point in listed):
        raise InputError("points are a dictionary of lists, or a list of dictionaries")
    return [dict(point) for point in listed]


def _rows(target: Any, points: list[dict[str, Any]]) -> list[Row]:
    """Each target at each point, but a point that names a target is that one's alone."""
    targets = read_targets(target)
    if not is_several(target):
        return [Row(only, point) for only in targets.values() for point in points]
    for point in points:
        if "target" in point and point["target"] not in list(targets):
            raise InputError(f"at the point {point}: the targets are {', '.join(map(str, targets))}")
    if len(targets) * sum("target" not in point for point in points) > MAX_POINTS:
        raise InputError(f"a sweep has at most {MAX_POINTS:,} points, over all its targets")
    return [
        Row(each, {key: value for key, value in point.items() if key != "target"})
        for name, each in targets.items()
        for point in points
        if point.get("target", name) == name
    ]


def _pool(workers: int | None, client: Any, points: int) -> Pool:
    if workers is not None and (client is not None or workers < 1):
        raise InputError("workers is at least 1, and does not go with client")
    if client is not None:
        from ._cluster import Cluster

        return Cluster(client)
    from ._processes import Processes

    return Processes(min(workers or len(os.sched_getaffinity(0)), points))


@contextmanager
def _importing_pandas() -> Iterator[None]:
    """It takes as long as hundreds of small points do to run. An import that outlives the script would fail."""
    importer = threading.Thread(target=importlib.import_module, args=["pandas"])
    try:
        with uninterrupted():
            importer.start()
        yield
    finally:
        with uninterrupted():
            importer.join()


def sweep(
    target: OneTarget | Sequence[OneTarget] | Mapping[str, OneTarget],
    points: Points,
    chip: Chip | None = None,
    *,
    set: Settings | None = None,
    workers: int | None = None,
    client: Any = None,
    cache: Path | None = None,
    progress: bool | None = None,
    **keywords: Any,
) -> pd.DataFrame:
    """Runs a target, or each of several, at many points, in parallel, and returns a row for each in the points' order.

    The columns are the swept keys, the result keys with dots, and "error", which is None unless the point failed or
    its worker died. A bad setting raises `InputError` before any point runs. Points that differ only in a setting
    that has no effect there run once.

    Args:
        target: A workload's name, a file or a `Kernel`; a `Command`, or just its words; or a function that takes a
            `Device`, makes any launches, and returns a dictionary of columns, a `Result` or a number. A list of
            targets, or a dictionary of them by name, gives the column "target".
        points: A grid, {"simd.count": [2, 4], "size": [128, 256]}, or a list of dictionaries. An axis is a setting,
            "chip", or a keyword of `Device.run` or of the function. A point that names a "target" is that one's alone.
        chip, set: Where a point does not say otherwise.
        workers: Local processes; by default one for each core.
        client: A Dask client to use in their place.
        cache: A folder that keeps finished points, so that a sweep resumes.
        progress: Whether to show a bar; by default in a terminal or a notebook.
        **keywords: For `Device.run`, or for the function.
    """
    rows, is_list = _rows(target, _listed(points)), is_several(target)
    table = Table([{"target": row.target.name, **row.axes} if is_list else row.axes for row in rows])
    with ExitStack() as stack:
        with uninterrupted():
            pool = stack.enter_context(closing(_pool(workers, client, len(rows))))
            from tqdm.auto import tqdm

        plan, pending = Plan(rows, chip, flatten(set or {}), keywords, cache), {}
        for number, point in enumerate(plan.points):
            if plan.cache and (found := read_entry(plan.entries[number])):
                table.add(plan.rows[number], found)
            else:
                pending[number] = point
        with uninterrupted():
            hidden = None if progress is None else not progress
            bar = tqdm(total=len(plan.points), initial=len(plan.points) - len(pending), unit="point", disable=hidden)
            stack.enter_context(bar)
        with _importing_pandas(), stack.pop_all():
            for number, outcome in outcomes(pool, plan.job, pending):
                if plan.cache:
                    plan.cache.put(plan.entries[number], outcome)
                table.add(plan.rows[number], outcome)
                bar.update()
    return table.frame()
