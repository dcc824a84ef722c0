"""Why a kernel runs as it does."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._catalogue import frame
from ._device import Chip, Device, Settings, own_chip, run
from ._errors import InputError
from ._files import Path, reading
from ._kernel import Kernel, Source
from ._keys import Nested, flatten, read_json
from ._launch import count
from ._rerun import rerun
from ._result import Result

if TYPE_CHECKING:
    import pandas as pd


class Answer(Nested):
    """The object that a command prints with `--json`. It shows as the text that the command prints without."""

    text: str

    @staticmethod
    def of(forms: tuple[str, str]) -> Answer:
        answer = Answer(read_json(forms[0]))
        answer.text = forms[1]
        return answer

    def table(self, name: str) -> pd.DataFrame:
        """One of its lists, with dots in the names of nested columns."""
        import pandas as pd

        return pd.json_normalize(self[name])

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """Or a notebook would show the dictionary."""
        printer.text(repr(self))


def analyze(
    target: Kernel | Path | bytes,
    chips: Chip | Sequence[Chip] | None = None,
    *,
    set: Settings | None = None,
    kernel: str | None = None,
    pack: str | None = None,
    build_options: str = "",
    trips: int | None = None,
    listing: bool = False,
) -> Answer:
    """What the code alone shows, as the lists "chips", "clauses", "refused" and, with `listing`, "bundles".

    By default it takes every built-in chip; with `set`, the default chip. `trips` is how often the estimate takes each
    loop to run.
    """
    if isinstance(target, Kernel) and (kernel or pack or build_options):
        raise InputError("kernel, pack and build_options do not apply to a kernel that is already loaded")
    if isinstance(target, Kernel):
        source = target._source()
    else:
        source = Source.read(target, kernel, pack or "full", build_options)
    if chips is None:
        chips = [own_chip(target)] if set else []
    several = chips if isinstance(chips, Sequence) and not isinstance(chips, str) else [chips]
    devices = [Device(chip, set)._core for chip in several]
    return Answer.of(_core.analyze(source.core(), devices, count("trips", trips, 1, 2**32 - 1), bool(listing)))


def _result_keys(result: Result | Mapping[str, Any] | Path) -> dict[str, Any]:
    if not isinstance(result, Result | Mapping):
        return _core.read_result(reading(result))
    flat = flatten(result.stats if isinstance(result, Result) else result)
    # The rows of a program's lists go as JSON, as they do from a file.
    return flat | {key: [json.dumps(row) for row in flat[key]] for key in ("kernels", "devices") if key in flat}


def compare(a: Result | Mapping[str, Any] | Path, b: Result | Mapping[str, Any] | Path) -> Answer:
    """The "settings", "provenance" and "counters" that differ between two results, their `stats` or their files."""
    return Answer.of(_core.compare(_result_keys(a), _result_keys(b)))


def what_if(
    target: Kernel | Path, chip: Chip | None = None, *, set: Settings | None = None, **launch: Any
) -> pd.DataFrame:
    """Runs as `run` does, then with each resource doubled in turn and with latency halved, and ranks the speedups.

    Where the change takes area, `gain_per_mm2` is the speedup less 1, divided by `added_mm2`.
    Every run gets copies of the arrays and buffers. The first run's `stats` are in the table's `attrs["baseline"]`.
    """
    views = ("report", "trace", "vcd", "mem_trace", "trace_cycles", "trace_simds")
    first, device = rerun(target, {"chip": chip, "set": set, **launch})
    again, _ = rerun(target, {name: value for name, value in launch.items() if name not in views})
    baseline = first(device._core)
    table = frame(_core.what_if(again, baseline))
    table.attrs["baseline"] = Result(baseline).stats
    return table


def debug(
    target: Kernel | Path,
    script: str | Iterable[str] | Generator[str, Answer, object],
    chip: Chip | None = None,
    *,
    set: Settings | None = None,
    optimise: bool = True,
    **launch: Any,
) -> list[Answer]:
    """Runs as `run` does, under the debugger. Returns the first stop, and then the reply to each command.

    `script` is lines of commands, or a generator, which gets each reply as the value of its `yield`. The run quits
    where the script ends. If it reaches its own end first, the last reply has the result keys under "result".
    Without `optimise`, each line is compiled apart, and every variable is kept.
    """
    optimise = optimise and "-cl-opt-disable" not in str(launch.get("build_options"))
    if not optimise and isinstance(target, Kernel):
        target = Device(own_chip(target))._build(target._source()._replace(pack="unoptimised"))
    elif not optimise:
        launch["pack"] = "unoptimised"
    commands = iter(script.splitlines() if isinstance(script, str) else script)
    replies: list[Answer] = []
    started = False

    def read() -> str | None:
        nonlocal started
        try:
            command = commands.send(replies[-1]) if started and isinstance(commands, Generator) else next(commands)
        except StopIteration:
            return None
        started = True
        return str(command)

    debugger = _core.Debugger(read, lambda forms: replies.append(Answer.of(forms)))
    with contextlib.suppress(_core.Quit):
        run(target, chip, set=set, debugger=debugger, **launch)
    return replies
