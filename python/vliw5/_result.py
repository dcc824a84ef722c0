from __future__ import annotations

import html
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import to_numpy
from ._errors import Error
from ._files import Path, writing
from ._kernel import Kernel
from ._keys import nest

if TYPE_CHECKING:
    from ._arrays import Array
    from ._core import Result as CoreResult
    from ._notebook import Page


class Result:
    """What a run computed, and how. It prints as the command line's report."""

    page: Page | None = None
    """The HTML report, if the run had `report=`. A notebook shows it inline."""

    _execute: Callable[[], Result] | None = None  # Gives the outputs of a workload that sampling ran only in part.

    def __init__(self, core: CoreResult) -> None:
        self._core = core

    @cached_property
    def _core(self) -> CoreResult:
        """A result that was pickled or saved is made again from its keys."""
        return _core.result_from_stats(self.flat)

    @cached_property
    def outputs(self) -> dict[str, Array]:
        """The arrays that were asked for, registers too; for a workload, its inputs and results."""
        if self._execute:
            return self._execute().outputs
        return {name: to_numpy(array) for name, array in self._core.outputs().items()}

    @cached_property
    def flat(self) -> dict[str, Any]:
        """The result keys with their dots: `flat["gflops.dp"]`."""
        return self._core.stats()

    @cached_property
    def stats(self) -> dict[str, Any]:
        """The object that `vliw5 run --json` prints: `stats["gflops"]["dp"]`, or `stats["gflops.dp"]`.

        `vliw5.counters()` explains it.
        """
        return nest(self.flat)

    @cached_property
    def summary(self) -> str:
        """The report, one screen of text."""
        return self._core.summary()

    @cached_property
    def kernels(self) -> list[Kernel]:
        """Each kernel that ran."""
        return [Kernel(kernel) for kernel in self._core.kernels()]

    def save(self, path: Path) -> None:
        """Writes `stats` as JSON. The file can be given as a chip."""
        _core.write_file(writing(path), _core.to_json(self.flat))

    def __add__(self, other: Result) -> Result:
        """The counters of both, with the shares and rates of the whole. It has no outputs. The chips must be alike."""
        if not isinstance(other, Result):
            return NotImplemented
        return Result(_core.add_results(self._core, other._core))

    def __radd__(self, other: int) -> Result:
        """So that `sum` can start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("outputs", "flat", "summary", "kernels", "page")}

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{html.escape(k)}</th><td>{html.escape(str(v))}</td></tr>" for k, v in self.flat.items()
        )
        shown = self.page._repr_html_() if self.page else f"<pre>{html.escape(self.summary)}</pre>"
        return f"{shown}<details><summary>All keys</summary><table>{rows}</table></details>"


class ProgramFault(Error, RuntimeError):
    """The simulated program faulted, hung or passed its cycle limit. `result` has the counters up to then."""

    __module__ = "vliw5"
    result: Result | None = None
