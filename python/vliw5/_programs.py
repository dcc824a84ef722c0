"""Whole programs, through `vliw5 exec`."""

from __future__ import annotations

import json
import os
import pathlib
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._catalogue import frame
from ._device import Chip, Device, Settings
from ._errors import Error, InputError
from ._files import Path, reading, writing
from ._keys import flatten, nest, read_json
from ._notebook import PageFile
from ._plugins import write_plugins
from ._result import ProgramFault, Result

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_CHIP = _core.driver_default_chip
_SWITCHES = ("functional", "sample")
_OPTIONS = (*_SWITCHES, "threads", "devices", "clock", "max_cycles", "build_options", "report")
_BAD_INPUT = 2
_X86_64 = b"\x3e\0"  # As ELF names the machine. AMD's kernel binaries are ELF too.


class ProgramResult(Result):
    """The totals of a program. `stats["kernels"]` has a result for each kernel, and `output` is what it printed."""

    def __init__(self, stats: dict[str, Any], summary: str, output: str = "") -> None:
        self.stats = stats
        self.flat = {key: value for key, value in flatten(stats).items() if key not in ("kernels", "devices")}
        self.summary = summary
        self.output = output
        self.outputs = {}
        self.kernels = []

    def table(self) -> pd.DataFrame:
        """A row for each kernel, with the result keys as columns."""
        return frame([flatten(kernel) for kernel in self.stats["kernels"]])

    def save(self, path: Path) -> None:
        """Writes `stats` as `vliw5 exec --save` does."""
        _core.write_file(writing(path), json.dumps(self.stats, indent=2) + "\n")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_core"}


def totals(*paths: Path) -> ProgramResult:
    """Adds up saved results by kernel: the files of VLIW5_STATS, or those of `Result.save`."""
    stats, summary = _core.read_totals([reading(path) for path in paths])
    return ProgramResult(read_json(stats), summary)


def _words(command: Path | Sequence[Path]) -> list[str]:
    if isinstance(command, os.PathLike) or (isinstance(command, str) and os.path.isfile(command)):
        return [os.path.abspath(command)]
    words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    if not words:
        raise InputError("the command is empty")
    return words


def names_a_program(target: object) -> bool:
    """Whether its first word is a script or an executable of the host, and not a workload or a kernel's file."""
    if not isinstance(target, str | os.PathLike | list | tuple):
        return False
    try:
        first = _words(target)[0]
        path = shutil.which(first)
        if path is None or any(first == workload["name"] for workload in _core.workloads()):
            return False
        with open(path, "rb") as file:
            start = file.read(20)
    except (OSError, ValueError):
        return False
    return start.startswith(b"#!") or (start.startswith(b"\x7fELF") and start[18:] == _X86_64)


class Command:
    """An OpenCL or CAL program with its arguments: a list of words, or one string that is split as a shell would.

    As the target of `sweep`, each point runs it under `vliw5 exec`. An axis "n" fills each "{n}" in its words, and
    `functional`, `sample`, `threads`, `devices`, `clock`, `max_cycles`, `build_options` and `report` are the options
    of that name. `env` adds to the environment.
    """

    def __init__(
        self, command: Path | Sequence[Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        self.words = _words(command)
        self.cwd = os.path.abspath(cwd or ".")
        self.env = dict(env or {})

    def fills(self, name: str) -> bool:
        """Whether its words have a place for that keyword."""
        return any(f"{{{name}}}" in word for word in self.words)

    def check_keywords(self, names: Iterable[str]) -> None:
        """Raises `InputError` for one that is neither an option nor in the words."""
        for name in names:
            if name not in _OPTIONS and not self.fills(name):
                raise InputError(f"{name} is not one of {', '.join(_OPTIONS)}, and the command has no {{{name}}}")

    def run(self, chip: Chip | None = None, *, set: Settings | None = None, **keywords: Any) -> ProgramResult:
        """Runs it once. Raises `ProgramFault` if a launch faulted, and `Error` if its exit status is not 0."""
        self.check_keywords(keywords)
        device = Device(DEFAULT_CHIP if chip is None else chip, set)
        report = PageFile(keywords.get("report"))
        keywords |= {"report": report.path} if "report" in keywords else {}
        with tempfile.TemporaryDirectory(prefix="vliw5-") as name:
            folder = pathlib.Path(name)
            done = self._execute(device, folder, keywords)
            messages = done.stderr.strip()
            if not (folder / "result.json").exists():
                raise (InputError if done.returncode == _BAD_INPUT else Error)(messages.removeprefix("vliw5: error: "))
            stats = read_json((folder / "result.json").read_bytes())
        own_messages, _, summary = done.stderr.rpartition(f"\nvliw5: {stats['program']['command'][0]}: ")
        result = ProgramResult(stats, f"{stats['program']['command'][0]}: {summary}", done.stdout)
        result.page = report.read()
        if "fault" in stats:
            fault = ProgramFault(stats["fault"])
            fault.result = result
            raise fault
        if done.returncode != 0:
            last_words = (own_messages.strip() or done.stdout.strip())[-500:]
            raise Error(f"{self.words[0]} ended with status {done.returncode}: {last_words}")
        return result

    def _execute(
        self, device: Device, folder: pathlib.Path, keywords: Mapping[str, Any]
    ) -> subprocess.CompletedProcess[str]:
        (folder / "chip.json").write_text(json.dumps({"config": nest(device.config)}))
        options = ["--end-with-parent", f"--chip={folder}/chip.json", f"--save={folder}/result.json"]
        options += [f"--plugin={path}" for path in write_plugins(device.config, folder)]
        words = self.words
        for name, value in keywords.items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
            if name in ("sample", "threads") and self.fills(name):
                continue  # A program may well have an argument of that name.
            if name in _SWITCHES:
                options += [f"--{name}"] if value else []
            elif name in _OPTIONS and value not in (None, ""):
                options.append(f"--{name.replace('_', '-')}={os.path.abspath(value) if name == 'report' else value}")
        # The chip is the device's alone.
        inherited = {name: value for name, value in os.environ.items() if name not in ("VLIW5_SET", "VLIW5_PLUGINS")}
        return subprocess.run(
            [pathlib.Path(_core.__file__).parent / "vliw5", "exec", *options, "--", *words],
            cwd=self.cwd,
            env=inherited | self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def __call__(self, device: Device, **keywords: Any) -> dict[str, Any]:
        """The columns of one point of a sweep."""
        result = self.run(device, **keywords)
        columns = result.flat | {"output": result.output}
        for label, kernel in zip(_labels(result), result.stats["kernels"], strict=True):
            figures = {key: kernel[key] for key in ("launches", "cycles", "seconds", "bottleneck") if key in kernel}
            columns |= flatten(figures, f"kernels.{label}.")
        return columns

    def __repr__(self) -> str:
        return f"vliw5.Command({shlex.join(self.words)!r})"


def _labels(result: ProgramResult) -> list[str]:
    return _core.distinct_names([kernel["kernel"]["name"] for kernel in result.stats["kernels"]])
