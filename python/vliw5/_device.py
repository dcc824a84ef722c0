from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Union

from . import _core
from ._arrays import Buffer
from ._catalogue import frame
from ._errors import InputError, KernelWarning
from ._files import Path, reading
from ._kernel import Kernel, Source, build
from ._keys import flatten
from ._labels import changed_settings, setting_text
from ._launch import Extents, Launch, Outputs, count
from ._notebook import Listing
from ._result import Result
from ._views import Cycles, Simds, Watchers

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


Chip = Union[Path, Mapping[str, Any], Result, "Device"]
Settings = Mapping[str, Any]


def setting_texts(set: Settings | None) -> list[str]:
    """As `--set` takes them."""
    if not isinstance(set or {}, Mapping):
        raise InputError(f'set is a dictionary such as {{"simd.count": 8}}, not {set!r}')
    return [f"{key}={setting_text(value)}" for key, value in flatten(set or {}).items()]


def _refuse_any(reason: str, **keywords: Any) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise InputError(f"{name} does not apply to {reason}")


class Device:
    """One simulated chip.

    `chip` is a name such as "hd4870", a chip file, a saved result, a `Result` or its `stats`, or another `Device`.
    `set` changes parameters: `{"simd.count": 8}`. Any thread may use a device; its launches take turns.
    """

    def __init__(self, chip: Chip = _core.default_chip, set: Settings | None = None) -> None:
        settings = setting_texts(set)
        if isinstance(chip, Result):
            chip = chip.stats
        if isinstance(chip, Mapping):
            self._core = _core.Device(flatten(chip.get("config", chip)), settings)
        else:
            self._core = _core.Device(chip._core if isinstance(chip, Device) else reading(chip), settings)

    @classmethod
    def _of(cls, core: _core.Device) -> Device:
        device = cls.__new__(cls)
        device._core = core
        return device

    @property
    def name(self) -> str:
        """The chip's name."""
        return str(self.config["name"])

    @property
    def config(self) -> dict[str, Any]:
        """Every parameter's value, by its key."""
        return self._core.config()

    @property
    def totals(self) -> Result:
        """The sum of all its launches so far, also of those that faulted. It has timing only if they all had."""
        return Result(_core.device_totals(self._core))

    def parameters(self) -> pd.DataFrame:
        """Every parameter with its unit, legal values and meaning, and whether it is documented or assumed."""
        return frame(self._core.parameters())

    def to_toml(self) -> str:
        """A chip file to edit."""
        return self._core.toml()

    def load(
        self, file: Path | bytes, kernel: str | None = None, pack: str = "full", build_options: str = ""
    ) -> Kernel:
        """Reads IL, a listing, a binary or SPIR-V, from a file or bytes, or a .cl, .cu, .hlsl, .comp or .frag file.

        `kernel` picks one of several kernels. `build_options` are those of clBuildProgram.
        """
        return self._build(Source.read(file, kernel, pack, build_options))

    def compile(self, text: str, pack: str = "full") -> Kernel:
        """Compiles AMD IL. `pack="none"` gives one operation a bundle."""
        return self._build(Source(text.encode(errors="replace"), b"IL", _core.Language.il, pack=pack))

    def assemble(self, text: str) -> Kernel:
        """Assembles a listing, or a bare run of bundles."""
        return self._build(Source(text.encode(errors="replace"), b"listing", _core.Language.listing))

    def _build(self, source: Source) -> Kernel:
        kernel = build(self._core, source)
        for warning in kernel._core.warnings():
            warnings.warn(warning.decode(errors="replace"), KernelWarning, stacklevel=3)
        return kernel

    def buffer(self, values: ArrayLike) -> Buffer:
        """A copy of `values` that stays on the device between launches."""
        return Buffer(values)

    def run(
        self,
        target: Kernel | Path,
        *,
        size: int | None = None,
        seed: int | None = None,
        domain: Extents | None = None,
        grid: Extents | None = None,
        group: Extents | None = None,
        inputs: Mapping[str, Any] | None = None,
        outputs: Outputs | None = None,
        samplers: Mapping[str, str] | None = None,
        kernel: str | None = None,
        args: Sequence[Any] | None = None,
        pack: str | None = None,
        build_options: str | None = None,
        functional: bool = False,
        sample: bool = False,
        threads: int | None = None,
        check: bool = False,
        max_cycles: int | None = None,
        progress: Callable[[float], object] | None = None,
        report: Path | bool | None = None,
        trace: Path | None = None,
        vcd: Path | None = None,
        mem_trace: Path | None = None,
        trace_cycles: Cycles | None = None,
        trace_simds: Simds | None = None,
        debugger: _core.Debugger | None = None,
    ) -> Result:
        """Runs a kernel, a file, or a built-in workload by name.

        Args:
            size, seed: Of a workload.
            domain: (width, height), for pixel mode.
            grid, group: Up to three extents each, in threads, for compute mode.
            inputs: By name ("i0", "cb0", "g", "R0.xy"): an array, a `Buffer`, `Raw(array)`, plain numbers, or a string
                as `--in` takes it. An array is never changed.
            outputs: Names, or by name a type, None for the kernel's type, or an array or `Buffer` to fill.
            samplers: Such as {"s0": "linear,wrap"}.
            kernel, pack, build_options: As for `load`.
            args: The kernel's arguments in order: as inputs, or "local:4096". They are saved as "arg0" and so on.
            functional: Results without timing.
            sample: Estimates the timing from a part of the work; `stats["sampling"]` has the share and the error.
            threads: Of the host; 0 is one for every core. By default VLIW5_THREADS, or else 0, but 1 in a sweep.
            check: Reports unwritten reads and LDS races, under `stats["findings"]`.
            max_cycles: Raises `ProgramFault` there.
            progress: Called now and then with the share of a launch that is done.
            report, trace, vcd, mem_trace: Files for the HTML page, the Perfetto timeline, waveforms and cache requests.
                The result keeps the page as `page`; with `report=True` there is no file.
            trace_cycles, trace_simds: What the last three keep, such as (1000, 2000) and [0, 1].
            debugger: `vliw5.debug` sets it.
        """
        max_cycles, threads = count("max_cycles", max_cycles, 1), count("threads", threads, 0, _core.most_threads)
        options = _core.RunOptions(bool(functional), bool(check), max_cycles, progress, threads, bool(sample))
        watchers = Watchers(self._core, report, (trace, vcd, mem_trace), trace_cycles, trace_simds, debugger)
        workload = _core.workload_name(os.fsencode(target)) if isinstance(target, str) else None
        if workload:
            shape = {"domain": domain, "grid": grid, "group": group}
            _refuse_any(
                "a built-in workload",
                **shape,
                inputs=inputs,
                outputs=outputs,
                samplers=samplers,
                kernel=kernel,
                args=args,
                build_options=build_options or None,
            )
            job = (workload, count("size", size, 1), count("seed", seed, 0), pack or "full")
            options.outputs_unread = True
            result = watchers.watch(options, partial(self._core.run_workload, *job, options))
            if mismatch := result._core.mismatch():
                warnings.warn(f"{workload} gave a wrong result: {mismatch}", RuntimeWarning, stacklevel=2)
            if sample and result.flat.get("sampling.executed") is False:
                again = partial(Device(self.config).run, workload, size=size, seed=seed, pack=pack, threads=threads)
                result._execute = partial(again, functional=True)
            return result

        _refuse_any("a kernel of your own", size=size, seed=seed)
        if isinstance(target, Kernel):
            _refuse_any(
                "a kernel that is already loaded", kernel=kernel, pack=pack, build_options=build_options or None
            )
        else:
            target = self.load(target, kernel, pack or "full", build_options or "")
        launch = Launch(domain, grid, group)
        launch.add_inputs(target._core, {} if inputs is None else inputs)
        launch.add_arguments(target._core, () if args is None else args)
        launch.add_outputs(() if outputs is None else outputs)
        for name, mode in (samplers or {}).items():
            launch.core.add_sampler(target._core, name, mode)
        options.outputs_unread = not launch.can_be_read
        result = watchers.watch(options, partial(self._core.run, target._core, launch.core, options))
        result.outputs.update(launch.deliver())
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (self.config,)

    def __repr__(self) -> str:
        config = self.config
        changed = changed_settings(config)
        return f"vliw5.Device({config['base']!r}{f', set={changed}' if changed else ''})"


def run(target: Kernel | Path, chip: Chip | None = None, *, set: Settings | None = None, **launch: Any) -> Result:
    """`Device(chip, set).run(target, ...)`. The default chip is a `Kernel`'s own, or else "hd3870"."""
    return device_for(target, chip, set).run(target, **launch)


def own_chip(target: object) -> Chip:
    return target._core.config() if isinstance(target, Kernel) else _core.default_chip


def device_for(target: object, chip: Chip | None, set: Settings | None = None) -> Device:
    return Device(own_chip(target) if chip is None else chip, set)


def disassemble(file: Path | bytes, kernel: str | None = None, raw_for: Device | None = None) -> str:
    """The listing of each kernel in a binary, for any chip. With `raw_for`, it is that chip's machine code alone."""
    return Listing(_core.disassemble(Source.read(file, kernel).core(), raw_for._core if raw_for else None))
