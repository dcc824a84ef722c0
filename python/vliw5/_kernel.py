from __future__ import annotations

import html
import os
from typing import Any, NamedTuple

from . import _core
from ._errors import InputError
from ._files import Path, reading, reading_all, writing
from ._notebook import Listing


class Source(NamedTuple):
    """A kernel before any chip is chosen."""

    contents: bytes
    name: bytes
    language: _core.Language = _core.Language.detect
    kernel: str = ""
    pack: str = "full"
    build_options: str = ""

    @staticmethod
    def read(file: Path | bytes, kernel: str | None = None, pack: str = "full", build_options: str = "") -> Source:
        """From a file's name, or its contents as bytes."""
        if isinstance(file, bytes):
            contents, name = file, b"kernel"
        else:
            contents, name = _core.read_source_file(reading(file)), os.fsencode(file)
        return Source(contents, name, kernel=kernel or "", pack=pack, build_options=build_options)

    def core(self) -> _core.Source:
        if not isinstance(self.build_options, str):
            raise InputError(f'build_options is one string, such as "-DN=4 -DM=8", not {self.build_options!r}')
        return _core.Source(*self)


def build(device: _core.Device, source: Source) -> Kernel:
    kernel = device.load(source.core())
    reading_all(kernel.included_files)
    return Kernel(kernel)


def _rebuild(source: Source, config: dict[str, Any]) -> Kernel:
    return build(_core.Device(config, []), source)


class Kernel:
    """Machine code for one chip, from `Device.load`, `compile` or `assemble`. Another chip builds it anew."""

    def __init__(self, core: _core.Kernel) -> None:
        self._core = core

    @property
    def name(self) -> str:
        """The kernel's own name, or its file's."""
        return str(self.figures["name"])

    @property
    def listing(self) -> str:
        """The machine code, in AMD's syntax."""
        return Listing(self._core.listing())

    @property
    def figures(self) -> dict[str, Any]:
        """Registers, clauses, bundles, packing, and the names that it reads and writes, without running it."""
        return self._core.figures()

    @property
    def compiler_figures(self) -> dict[str, Any]:
        """For IL: the bundles against their lower bound, copies and spills."""
        return self._core.compile("")[0]

    def dump(self, after: str) -> str:
        """For IL: the program as it stands after a compiler pass."""
        return Listing(self._core.compile(after)[1])

    def binary(self, raw: bool = False) -> bytes:
        """The bytes of a vliw5 binary or, with `raw`, of the machine code alone."""
        return self._core.binary(raw)

    def save(self, path: Path, raw: bool = False) -> None:
        """Writes `binary(raw)`."""
        _core.write_file(writing(path), self.binary(raw))

    def _source(self) -> Source:
        return Source(*self._core.source())

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._source(), self._core.config())

    def __repr__(self) -> str:
        return "<vliw5.Kernel {name} for {chip}: {bundles} bundles, {fetches} fetches, {gprs} registers>".format(
            **self.figures
        )

    def _repr_html_(self) -> str:
        listing = Listing(self.listing)._repr_html_()
        return f"<details open><summary>{html.escape(repr(self))}</summary>{listing}</details>"
