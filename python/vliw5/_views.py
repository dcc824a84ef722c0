"""What watches a run: the files that show it, and the debugger."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from . import _core
from ._errors import InputError
from ._files import Path, writing
from ._notebook import PageFile
from ._result import ProgramFault, Result

Cycles = str | range | tuple[int | None, int | None]
Simds = str | int | Iterable[int]


def _cycles(window: Cycles | None) -> str | None:
    if isinstance(window, range) and window.step == 1:
        window = (window.start, window.stop)
    if window is None or isinstance(window, str):
        return window
    if not isinstance(window, tuple | list):
        raise InputError(f"trace_cycles is a pair such as (1000, 2000), not {window!r}")
    return ":".join("" if end is None else str(end) for end in window)


def _simds(simds: Simds | None) -> str | None:
    if simds is None or isinstance(simds, str):
        return simds
    return ",".join(map(str, simds)) if isinstance(simds, Iterable) else str(simds)


class Watchers:
    def __init__(
        self,
        device: _core.Device,
        report: Path | bool | None,
        traces: Iterable[Path | None],
        cycles: Cycles | None,
        simds: Simds | None,
        debugger: _core.Debugger | None,
    ) -> None:
        self._report = PageFile(report)
        page, trace, vcd, mem_trace = (None if path is None else writing(path) for path in (self._report.path, *traces))
        self._views = _core.Views(device, page, trace, vcd, mem_trace, _cycles(cycles), _simds(simds))
        self._debugger = debugger

    def watch(self, options: _core.RunOptions, run: Callable[[], _core.Result]) -> Result:
        """The files are written after a fault too, since that is when they are needed most."""
        self._views.attach(options)
        if self._debugger:
            self._debugger.attach(options)
        try:
            result = Result(run())
        except ProgramFault as fault:
            if fault.result is not None:
                self._finish_views(fault.result)
            raise
        self._finish_views(result)
        if self._debugger:
            self._debugger.finish(result._core)
        return result

    def _finish_views(self, result: Result) -> None:
        self._views.finish(result._core)
        result.page = self._report.read()
