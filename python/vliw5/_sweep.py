from __future__ import annotations

import importlib
import inspect
import itertools
import os
import pathlib
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Raw, to_numpy
from ._cache import Cache, read_entry
from ._device import Chip, Device, Settings, own_chip, setting_texts
from ._engine import Pool, outcomes
from ._errors import InputError
from ._files import Path
from ._interrupts import uninterrupted
from ._kernel import Kernel, Source
from ._keys import flatten
from ._plugins import Shipment, installed_names, names_in
from ._points import Job, Point
from ._programs import DEFAULT_CHIP, Command, names_a_program
from ._table import Table

if TYPE_CHECKING:
    import pandas as pd

Points = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]

MAX_POINTS = 1_000_000
_FILE_KEYWORDS = ("report", "trace", "vcd", "mem_trace")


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
    if names_a_program(target):
        return Command(target)
    if isinstance(target, list | tuple):
        raise InputError(f"{target!r} is not a command: its first word names no program")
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
    if isinstance(target, Command):
        return target.check_keywords(names)
    runner = target if callable(target) else partial(Device.run, Device())
    try:
        inspect.signature(runner).bind(None, **dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"the sweep's keywords and axes do not fit its target: {error}") from None


def _check_results_are_kept(launches: Iterable[Mapping[str, Any]]) -> None:
    """Refuses the keywords of `Device.run` whose results would be lost."""
    files: set[str] = set()
    for launch in launches:
        outputs = launch.get("outputs")
        for name, request in outputs.items() if isinstance(outputs, Mapping) else ():
            if isinstance(request, Raw) or (hasattr(request, "__array__") and not isinstance(request, type)):
                raise InputError(
                    f"outputs: a sweep's points run in other processes, and cannot fill your array for {name}. "
                    "Give its type, or sweep a function that returns what you need of it"
                )
        for keyword in _FILE_KEYWORDS:
            if launch.get(keyword) is not None:
                path = os.path.realpath(launch[keyword])
                if path in files:
                    raise InputError(
                        f"{keyword}: several points would write '{launch[keyword]}'. Give each point its own {keyword}"
                    )
                files.add(path)


def _split(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The numbers and names, and the rest."""
    small = {name: value for name, value in keywords.items() if type(value) in (bool, int, float, str)}
    return small, {name: value for name, value in keywords.items() if name not in small}


def _chips_and_settings(
    axes: list[dict[str, Any]], chip: Chip, settings: Settings
) -> tuple[list[Device], list[tuple[int, list[str]]]]:
    """The chips that the points start from, and each point's, checked. An axis with a dot in its name is a setting."""
    chips, chosen = [Device(chip)], []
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
        chosen.append((numbers[key], texts))
    return chips, chosen


def _plugins_of_points(target: Any, chips: list[Device], chosen: list[tuple[int, list[str]]]) -> list[list[str]]:
    """A function may make devices of its own, so it gets them all."""
    if callable(target) or not installed_names():
        return [installed_names()] * len(chosen)
    return [names_in(_core.Device(chips[number]._core, texts).config()) for number, texts in chosen]


def _as_cached(point: Point, target: Any) -> Point:
    """Without the host's threads, which change no result. A function or a program may mean others by that name."""
    if target.fills("threads") if isinstance(target, Command) else callable(target):
        return point
    return point._replace(keywords={name: value for name, value in point.keywords.items() if name != "threads"})


class _Plan:
    """The job, its points, and where the cache keeps each."""

    def __init__(
        self,
        target: Any,
        axes: list[dict[str, Any]],
        chip: Chip,
        settings: Settings,
        keywords: dict[str, Any],
        folder: Path | None,
    ) -> None:
        with uninterrupted():
            from ._parcel import Parcels

        chips, chosen = _chips_and_settings(axes, chip, settings)
        swept = [{name: value for name, value in point.items() if "." not in name and name != "chip"} for point in axes]
        for names in {tuple(own) for own in swept}:
            _check_keywords(target, [*names, *keywords])
        if isinstance(target, Command) or not callable(target):
            _check_results_are_kept(keywords | own for own in swept)
        prepared = dict if callable(target) else _with_files_read
        # Numbers and names go with each point, so that it is the same in the cache whether they are swept or fixed.
        shared_small, shared = _split(keywords)
        parcels, work = Parcels(target), (target, prepared(shared))
        plugins = _plugins_of_points(target, chips, chosen)
        shipment = Shipment.of(
            {name for names in [*plugins, *(names_in(c.config) for c in chips)] for name in names}, Parcels
        )
        self.job = Job(parcels.pack(work), shipment, chips, notes_files=folder is not None)
        self.cache = None if folder is None else Cache(pathlib.Path(folder), self.job, parcels.fingerprint(work))
        self.points: list[Point] = []
        self.entries: list[pathlib.Path] = []
        for (number, texts), own, used in zip(chosen, swept, plugins, strict=True):
            small, large = _split(prepared(own))
            self.points.append(Point(number, texts, shared_small | small, parcels.pack(large) if large else None))
            if self.cache:
                identities = [parcels.fingerprint(large)] if large else []
                identities += [shipment.identities[name] for name in used]
                self.entries.append(self.cache.path(_as_cached(self.points[-1], target), " ".join(identities) or None))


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
    target: Kernel | Path | Sequence[Path] | Callable[..., Any],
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
        target: A workload's name, a file or a `Kernel`; a `Command`, or just its words; or a function that takes a
            `Device`, makes any launches, and returns a dictionary of columns, a `Result` or a number.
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
    with ExitStack() as stack:
        with uninterrupted():
            pool = stack.enter_context(closing(_pool(workers, client, len(axes))))
            from tqdm.auto import tqdm

        usual_chip = DEFAULT_CHIP if isinstance(portable, Command) else own_chip(target)
        plan = _Plan(portable, axes, usual_chip if chip is None else chip, flatten(set or {}), keywords, cache)
        table, pending = Table(axes), {}
        for number, point in enumerate(plan.points):
            if plan.cache and (found := read_entry(plan.entries[number])):
                table.add(number, found)
            else:
                pending[number] = point
        with uninterrupted():
            hidden = None if progress is None else not progress
            bar = tqdm(total=len(axes), initial=len(axes) - len(pending), unit="point", disable=hidden)
            stack.enter_context(bar)
        with _importing_pandas(), stack.pop_all():
            for number, outcome in outcomes(pool, plan.job, pending):
                if plan.cache:
                    plan.cache.put(plan.entries[number], outcome)
                table.add(number, outcome)
                bar.update()
    return table.frame()
