"""What a sweep will run, worked out and checked before any of it does."""

from __future__ import annotations

import inspect
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from . import _core
from ._arrays import Raw, to_numpy
from ._cache import Cache
from ._device import Chip, Device, Settings, setting_texts
from ._errors import InputError
from ._files import Path
from ._interrupts import uninterrupted
from ._plugins import Shipment, installed_names, names_in
from ._points import Job, Point
from ._programs import Command
from ._targets import Target

_FILE_KEYWORDS = ("report", "trace", "vcd", "mem_trace")


class Row(NamedTuple):
    """One of the table's."""

    target: Target
    axes: dict[str, Any]

    @property
    def keywords(self) -> dict[str, Any]:
        """An axis with a dot in its name is a setting."""
        return {name: value for name, value in self.axes.items() if "." not in name and name != "chip"}


class _Design(NamedTuple):
    chip: int  # Among the job's.
    settings: list[str]  # Those that have an effect.
    idle: list[str]  # The others.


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
            if launch.get(keyword) is True:
                raise InputError(f"{keyword}: a sweep keeps only a point's keys, so give each point a file")
            if launch.get(keyword) not in (None, False):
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


def _design(chips: list[Device], number: int, settings: list[str]) -> _Design:
    """Leaving one setting out may take away the effect of another."""
    kept = settings
    while not all(effects := chips[number]._core.have_effect(kept)):
        kept = list(compress(kept, effects))
    return _Design(number, kept, [text for text in settings if text not in kept])


def _chips_and_designs(rows: list[Row], chip: Chip | None, settings: Settings) -> tuple[list[Device], list[_Design]]:
    """The chips that the rows start from, and each row's settings."""
    chips: list[Device] = [] if chip is None else [Device(chip)]
    numbers: dict[object, int] = {} if chip is None else {id(chip): 0}
    designs = []
    for target, axes in rows:
        own = axes.get("chip", target.chip if chip is None else chip)
        key = id(own) if own is chip or not isinstance(own, str) else own
        texts = setting_texts({**settings, **{name: value for name, value in axes.items() if "." in name}})
        with _at_the_point(axes):
            if key not in numbers:
                numbers[key] = len(chips)
                chips.append(Device(own))
            designs.append(_design(chips, numbers[key], texts))
    return chips, designs


@contextmanager
def _at_the_point(axes: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"at the point {axes}: {error}") from None


def _refuse_idle_settings(rows: list[Row], chips: list[Device], designs: list[_Design]) -> None:
    """One that has no effect at any point is a mistake, which the simulator explains."""
    used = {text.partition("=")[0] for design in designs for text in design.settings}
    for row, design in zip(rows, designs, strict=True):
        if idle := [text for text in design.idle if text.partition("=")[0] not in used]:
            with _at_the_point(row.axes):
                _core.Device(chips[design.chip]._core, design.settings + idle)


def _check_launches(rows: list[Row], shared: Mapping[str, Any]) -> None:
    for (_, names), target in {(row.target.name, tuple(row.keywords)): row.target for row in rows}.items():
        _check_keywords(target.portable, [*names, *shared])
    _check_results_are_kept({**shared, **row.keywords} for row in rows if not row.target.is_function)


def _plugins_of(target: Target, chips: list[Device], design: _Design) -> list[str]:
    """A function may make devices of its own, so it gets them all."""
    if callable(target.portable) or not installed_names():
        return installed_names()
    return names_in(_core.Device(chips[design.chip]._core, design.settings).config())


def _as_cached(point: Point, target: Any) -> Point:
    """Without the host's threads, which change no result. A function or a program may mean others by that name."""
    if target.fills("threads") if isinstance(target, Command) else callable(target):
        return point
    return point._replace(keywords={name: value for name, value in point.keywords.items() if name != "threads"})


def _prepared(target: Target, keywords: dict[str, Any]) -> dict[str, Any]:
    return keywords if callable(target.portable) else _with_files_read(dict(keywords))


class Plan:
    """The job and its points; and for each point, the rows that it fills and where the cache keeps it."""

    def __init__(
        self, rows: list[Row], chip: Chip | None, settings: Settings, keywords: dict[str, Any], folder: Path | None
    ) -> None:
        with uninterrupted():
            from ._parcel import Parcels

        chips, designs = _chips_and_designs(rows, chip, settings)
        _refuse_idle_settings(rows, chips, designs)
        _check_launches(rows, keywords)
        plugins = [_plugins_of(row.target, chips, design) for row, design in zip(rows, designs, strict=True)]
        shipment = Shipment.of(
            {name for names in [*plugins, *(names_in(c.config) for c in chips)] for name in names}, Parcels
        )
        # Numbers and names go with each point, so that it is the same in the cache whether they are swept or fixed.
        shared_small, shared = _split(keywords)
        targets = {row.target.name: row.target for row in rows}
        parcels = {name: Parcels(target.portable) for name, target in targets.items()}
        works = {name: (target.portable, _prepared(target, shared)) for name, target in targets.items()}
        packed = {name: parcels[name].pack(work) for name, work in works.items()}
        self.job = Job(packed, shipment, chips, notes_files=folder is not None)
        self.cache = None if folder is None else Cache(pathlib.Path(folder), self.job)
        identities = {name: parcels[name].fingerprint(work) for name, work in works.items() if self.cache}

        self.points: list[Point] = []
        self.rows = _rows_by_run(rows, designs)
        self.entries: list[pathlib.Path] = []
        for first, *_ in self.rows:
            target, design = rows[first].target, designs[first]
            small, large = _split(_prepared(target, rows[first].keywords))
            parcel = parcels[target.name].pack(large) if large else None
            point = Point(target.name, design.chip, design.settings, shared_small | small, parcel)
            self.points.append(point)
            if self.cache:
                parts = [identities[target.name], *(shipment.identities[name] for name in plugins[first])]
                parts += [parcels[target.name].fingerprint(large)] if large else []
                self.entries.append(self.cache.path(_as_cached(point, target.portable), " ".join(parts)))


def _rows_by_run(rows: list[Row], designs: list[_Design]) -> list[list[int]]:
    """Rows that differ only in settings without effect share a run. One that the user repeats runs again."""
    runs: dict[object, list[int]] = {}
    for number, (row, design) in enumerate(zip(rows, designs, strict=True)):
        key: object = number
        if design.idle:
            small, large = _split(row.keywords)
            same_objects = {name: id(value) for name, value in large.items()}
            key = repr((row.target.name, design.chip, design.settings, small, same_objects))
        runs.setdefault(key, []).append(number)
    return list(runs.values())
