from __future__ import annotations

import importlib
import inspect
import itertools
import os
import pathlib
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Raw, to_numpy
from ._cache import Cache
from ._device import Chip, Device, Settings, own_chip, setting_texts
from ._errors import InputError
from ._files import Path, file_hash
from ._kernel import Kernel, Source
from ._keys import flatten
from ._points import Job, Point
from ._table import Table

if TYPE_CHECKING:
    import pandas as pd

    from ._cluster import Cluster
    from ._processes import Processes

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


def _portable(target: Any) -> Any:
    """What a worker on any machine can run."""
    if isinstance(target, Kernel):
        return target._source()
    if callable(target):
        return target
    return (isinstance(target, str) and _core.workload_name(os.fsencode(target))) or Source.read(target)


def _read_array(value: Any) -> Any:
    if not isinstance(value, str | os.PathLike) or ".npy" not in os.fspath(value).lower():
        return value
    read = _core.parse_input("i0", os.fsencode(value))
    return Raw(to_numpy(read.array)) if read.raw else to_numpy(read.array)


def _with_files_read(keywords: dict[str, Any]) -> dict[str, Any]:
    if keywords.get("inputs"):
        keywords["inputs"] = {name: _read_array(value) for name, value in keywords["inputs"].items()}
    if keywords.get("args"):
        keywords["args"] = [_read_array(value) for value in keywords["args"]]
    return keywords


def _check_keywords(target: Any, names: Iterable[str]) -> None:
    runner = target if callable(target) else partial(Device.run, Device())
    try:
        inspect.signature(runner).bind(None, **dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"the sweep's keywords and axes do not fit its target: {error}") from None


def _resolve(
    target: Any, axes: list[dict[str, Any]], chip: Chip, settings: Settings, shared: dict[str, Any]
) -> tuple[list[Device], list[Point]]:
    """The chips that the points start from, and the points, checked. An axis with a dot in its name is a setting."""
    chips, points = [Device(chip)], []
    numbers: dict[object, int] = {id(chip): 0}
    for point in axes:
        own = point.get("chip", chip)
        key = id(own) if own is chip or not isinstance(own, str) else own
        texts = setting_texts({**settings, **{name: value for name, value in point.items() if "." in name}})
        try:
            if key not in numbers:
                numbers[key] = len(chips)
                chips.append(Device(own))
            _core.Device(chips[numbers[key]]._core, texts)
        except InputError as error:
            raise InputError(f"at the point {point}: {error}") from None
        keywords = {name: value for name, value in point.items() if "." not in name and name != "chip"}
        points.append(
            Point(numbers[key], texts, shared | (keywords if callable(target) else _with_files_read(keywords)))
        )
    return chips, points


def _plan(
    target: Any, axes: list[dict[str, Any]], chip: Chip, settings: Settings, keywords: dict[str, Any]
) -> tuple[Job, list[Point]]:
    import cloudpickle

    # Numbers and names go with each point, so that a point is the same in the cache whether they are swept or fixed.
    small = {name: value for name, value in keywords.items() if isinstance(value, int | float | str)}
    large = {name: value for name, value in keywords.items() if name not in small}
    chips, points = _resolve(target, axes, chip, settings, small)
    for names in {tuple(point.keywords) for point in points}:
        _check_keywords(target, [*names, *large])
    return Job(cloudpickle.dumps((target, large if callable(target) else _with_files_read(large))), chips), points


def _engine(workers: int | None, client: Any, points: int) -> Processes | Cluster:
    if workers is not None and (client is not None or workers < 1):
        raise InputError("workers is at least 1, and does not go with client")
    if client is not None:
        from ._cluster import Cluster

        return Cluster(client)
    from ._processes import Processes

    return Processes(min(workers or len(os.sched_getaffinity(0)), points))


def _code_hash(target: Any) -> bytes:
    """A function of an importable module is pickled by name alone, so its file has to be part of the key."""
    while isinstance(target, partial):
        target = target.func
    module = inspect.getmodule(target) if callable(target) else None
    file = getattr(module, "__file__", None) if module and module.__name__ != "__main__" else None
    return str(file and file_hash(file)).encode()


def sweep(
    target: Kernel | Path | Callable[..., Any],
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
    """Runs a target at many points, in parallel, and returns a row for each in the points' order.

    The columns are the swept keys, the result keys with dots, and "error", which is None unless the point failed or
    its worker died. A bad setting raises `InputError` before any point runs.

    Args:
        target: A workload's name, a file or a `Kernel`; or a function that takes a `Device`, makes any launches, and
            returns a dictionary of columns, a `Result` or a number.
        points: A grid, {"simd.count": [2, 4], "size": [128, 256]}, or a list of dictionaries. An axis is a setting,
            "chip", or a keyword of `Device.run` or of the function.
        chip, set: Where a point does not say otherwise.
        workers: Local processes; by default one for each core.
        client: A Dask client to use in their place.
        cache: A folder that keeps finished points, so that a sweep resumes.
        progress: Whether to show a bar; by default in a terminal or a notebook.
        **keywords: For `Device.run`, or for the function.
    """
    axes, portable = _listed(points), _portable(target)
    with closing(_engine(workers, client, len(axes))) as engine:
        from tqdm.auto import tqdm

        job, planned = _plan(portable, axes, own_chip(target) if chip is None else chip, flatten(set or {}), keywords)
        kept = None if cache is None else Cache(pathlib.Path(cache), job, _code_hash(portable))
        table, pending = Table(axes), {}
        for number, point in enumerate(planned):
            if kept and (found := kept.get(point)):
                table.add(number, found)
            else:
                pending[number] = point
        hidden = None if progress is None else not progress
        with tqdm(total=len(axes), initial=len(axes) - len(pending), unit="point", disable=hidden) as bar:
            # pandas takes as long to import as hundreds of small points do to run.
            threading.Thread(target=importlib.import_module, args=["pandas"]).start()
            for number, outcome in engine.run(job, pending):
                if kept:
                    kept.put(pending[number], outcome)
                table.add(number, outcome)
                bar.update()
    return table.frame()
