"""The keywords of `Device.run`, as a launch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Buffer, Raw, is_default_scalar, lend, native, to_declared, to_input, to_numpy
from ._errors import InputError
from ._numpy import np

if TYPE_CHECKING:
    from ._arrays import Array

Extents = int | str | Sequence[int]
Outputs = Mapping[str, Any] | Iterable[str]


def count(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int | None:
    if value is None:
        return None
    try:
        return _core.parse_count(str(value), least, most)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def extents(name: str, value: Extents | None) -> list[int]:
    if value is None:
        return []
    text = "x".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)
    try:
        return _core.parse_extents(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _dtype_name(name: str, dtype: Any) -> str:
    try:
        return str(np.dtype(dtype).name)
    except TypeError:
        if isinstance(dtype, str):
            return dtype  # The simulator names the nearest type.
        raise InputError(f"{name}: an output is a type, None, an array or a Buffer, not {dtype!r}") from None


def _output_name(name: object) -> str:
    if not isinstance(name, str):
        raise InputError(f'outputs takes names, such as "o0" or "arg0", not a value of type {type(name).__name__}')
    return name


def _parse_argument(
    kernel: _core.Kernel, index: int, text: str | bytes, shape: list[int]
) -> _core.Input | _core.LocalMemory:
    parsed = kernel.parse_argument(index, text)
    if shape and isinstance(parsed, _core.Input):
        return _core.Input(lend(to_numpy(parsed.array).reshape(shape)))
    return parsed


def _is_resident(value: Any) -> bool:
    return _is_resident(value.values) if isinstance(value, Raw) else isinstance(value, Buffer)


class Launch:
    def __init__(self, domain: Extents | None, grid: Extents | None, group: Extents | None) -> None:
        self.core = _core.Launch(extents("domain", domain), extents("grid", grid), extents("group", group))
        self._destinations: dict[str, tuple[Array, Array]] = {}  # The caller's array, and the one that is written.
        self.can_be_read = False  # Whether the caller can see anything that it writes.

    def add_inputs(self, kernel: _core.Kernel, inputs: Mapping[str, Any]) -> None:
        if not isinstance(inputs, Mapping):
            raise InputError('inputs is a dictionary such as {"i0": array}; arguments in their order go in args')
        self.can_be_read |= any(map(_is_resident, inputs.values()))
        for name, value in inputs.items():
            is_declared = is_default_scalar(value) and name in kernel.figures().get("arguments", ())
            convert = to_declared if is_declared else to_input
            self.core.add_input(name, convert(name, value, partial(kernel.parse_input, name)))

    def add_arguments(self, kernel: _core.Kernel, arguments: Sequence[Any]) -> None:
        if not isinstance(arguments, Sequence) or isinstance(arguments, str):
            raise InputError("args is a list, in the order of the kernel's arguments")
        kernel.check_argument_count(len(arguments))
        self.can_be_read |= any(map(_is_resident, arguments))
        for index, value in enumerate(arguments):
            self.core.add_argument(to_declared(f"arg{index}", value, partial(_parse_argument, kernel, index)))

    def add_outputs(self, outputs: Outputs) -> None:
        requests: dict[str, Any]
        if isinstance(outputs, Mapping):
            requests = {_output_name(key): request for key, request in outputs.items()}
        else:
            requests = dict.fromkeys(map(_output_name, [outputs] if isinstance(outputs, str) else outputs))
        self.can_be_read |= bool(requests)
        for name, request in requests.items():
            target = request.values if isinstance(request, Raw) else request
            if isinstance(target, Buffer):
                into = _core.Input(target._core)
                self._destinations[name] = (target.array, target.array)
            elif isinstance(target, np.ndarray):
                if not target.flags.writeable:
                    raise InputError(f"{name}: the output array is read-only")
                written = native(name, target)
                into = _core.Input(lend(written))
                self._destinations[name] = (target, written)
            else:
                self.core.add_output(name, None if request is None else _dtype_name(name, request), None)
                continue
            into.raw = isinstance(request, Raw)
            self.core.add_output(name, None, into)

    def deliver(self) -> dict[str, Array]:
        """After the run: the caller's own output arrays, filled."""
        for array, written in self._destinations.values():
            if written is not array:
                array[...] = written
        return {name: array for name, (array, _) in self._destinations.items()}
