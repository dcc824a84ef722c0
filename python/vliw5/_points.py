"""One point of a sweep, as a worker runs it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

from . import _core
from ._device import Device
from ._files import file_hash, noting_files
from ._kernel import Source
from ._keys import flatten
from ._numpy import np
from ._plugins import Shipment
from ._result import Result
from ._unpack import own_imports, unpack


class Point(NamedTuple):
    target: str
    chip: int  # Among the job's.
    settings: list[str]
    keywords: dict[str, Any]  # Of Device.run, or of the user's function: the numbers and names.
    parcel: bytes | None  # The other keywords.


class Outcome(NamedTuple):
    columns: dict[str, Any]
    error: str | None = None
    files: Mapping[str, str | None] | None = None  # The hashes of those read or written, if it depends on no more.
    build: str | None = None


@cache
def model_build() -> str:
    """Changes whenever the compiled simulator does."""
    return f"{file_hash(_core.__file__)} {file_hash(os.fsdecode(_core.library_file))}"


def _plain(value: Any) -> Any:
    """As JSON would bring it back, so that a cached point equals a fresh one."""
    if type(value) in (int, float, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(element) for element in value]
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"a column holds numbers, text or lists of them, not {type(value).__name__}")


def _own_columns(returned: Any, device: Device) -> dict[str, Any]:
    if isinstance(returned, Result):
        return returned.flat
    named = flatten(dict(returned.items())) if hasattr(returned, "items") else {"value": returned}
    provenance = {"provenance.version": _core.version, "provenance.commit": _core.commit}
    sampling = {key: value for key, value in device.totals.flat.items() if key.startswith("sampling.")}
    own = {key: _plain(value) for key, value in named.items()}
    return sampling | own | flatten(device.config, "config.") | provenance


class Job(NamedTuple):
    """What all the points share."""

    works: dict[str, bytes]  # Each target and its keywords, in a parcel.
    plugins: Shipment  # Before the chips, which may need them.
    chips: list[Device]
    notes_files: bool

    def device(self, point: Point) -> Device:
        return Device._of(_core.Device(self.chips[point.chip]._core, point.settings))

    def evaluate(self, point: Point) -> Outcome:
        os.environ.setdefault("VLIW5_THREADS", "1")  # The other workers have the other cores.
        try:
            self.plugins.install()
            with noting_files() if self.notes_files else nullcontext() as notes:
                columns = self._columns(point)
        except Exception as error:
            return Outcome({}, f"{type(error).__name__}: {error}")
        if columns.get("verified") is False:
            return Outcome(columns, "wrong result")
        return Outcome(columns, None, notes.hashes, model_build()) if notes and notes.is_complete else Outcome(columns)

    def _columns(self, point: Point) -> dict[str, Any]:
        # Unpacked afresh, so that no point sees what another did to a buffer or a variable.
        (target, keywords), modules = unpack(self.works[point.target])
        own, own_modules = unpack(point.parcel) if point.parcel else ({}, {})
        keywords |= point.keywords | own
        device = self.device(point)
        if callable(target):
            with own_imports(own_modules | modules):
                return _own_columns(target(device, **keywords), device)
        if isinstance(target, Source):
            chosen = {name: keywords.pop(name, None) for name in ("kernel", "pack", "build_options")}
            chosen = {name: value for name, value in chosen.items() if value is not None}
            target = device._build(target._replace(**chosen))
        return device.run(target, **keywords).flat
