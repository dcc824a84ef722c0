"""NumPy arrays on their way to and from the simulator."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._errors import InputError
from ._files import reading
from ._numpy import np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Array = NDArray[Any]

_Parsed = TypeVar("_Parsed", _core.Input, _core.Input | _core.LocalMemory)


def native(name: str, values: ArrayLike) -> Array:
    """The array in C order and the host's byte order; a copy only if it has to be."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        advice = "; pass records as their bytes, with .view(np.uint8)" if array.dtype.names else ""
        if array.dtype.kind == "c":
            advice = f"; pass complex numbers as pairs, with .view(np.{array.real.dtype})"
        raise InputError(f"{name}: the array holds {array.dtype}, not integers or floats of up to 64 bits{advice}")
    dtype = np.uint8 if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    return np.require(array, dtype, ("C", "A"))


def lend(array: Array) -> _core.Array:
    return _core.Array(array, array.dtype.name)


def to_numpy(array: _core.Array) -> Array:
    return np.frombuffer(memoryview(array), array.dtype).reshape(array.shape)


class Buffer:
    """An array that stays on the device: launches change it in place, and it keeps its address.

    It starts as a copy of `values`. Pass it as an input, an output or an argument.
    """

    def __init__(self, values: ArrayLike) -> None:
        self._array = native("buffer", values).copy()
        self._core = _core.Buffer(lend(self._array))

    @property
    def array(self) -> Array:
        """The buffer's own memory: read it after a launch, or write it before one."""
        return self._array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._array, dtype, copy=True) if copy else np.asarray(self._array, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffer, (self._array,)

    def __repr__(self) -> str:
        return f"<vliw5.Buffer {self._array.shape} {self._array.dtype}>"


@dataclass(frozen=True)
class Raw:
    """An array whose bits a kernel gets as they are: its type is not checked, nor narrow integers normalised."""

    values: ArrayLike | Buffer


def _parse_numbers(name: str, numbers: Any, parse: Callable[[str | bytes, list[int]], _Parsed]) -> _Parsed:
    """Plain numbers go through the command line's parser, and so take the same types."""
    table = np.array(numbers, dtype=object)
    if not all(isinstance(number, int | float | np.number | np.bool_) for number in table.flat):
        raise InputError(f"{name}: expected an array, a file name, or numbers in rows of one length")
    text = ",".join(str(int(n)) if isinstance(n, int | np.integer | np.bool_) else repr(float(n)) for n in table.flat)
    return parse(text, list(table.shape) if table.ndim > 1 else [])


def to_input(name: str, value: Any, parse: Callable[[str | bytes, list[int]], _Parsed]) -> _Parsed | _core.Input:
    """Anything that a user may give as an input or an argument. `parse` takes its text, and the shape of any rows."""
    if isinstance(value, Buffer):
        return _core.Input(value._core)
    if isinstance(value, Raw):
        bits = to_input(name, value.values, parse)
        if isinstance(bits, _core.Input):
            bits.raw = True
        return bits
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        for path in (text, text.rpartition(":")[0]):
            reading(path)
        return parse(os.fsencode(text), [])
    if isinstance(value, int | float | list | tuple | range) and not isinstance(value, np.generic):
        return _parse_numbers(name, value, parse)
    return _core.Input(lend(native(name, value)))


def is_default_scalar(value: Any) -> bool:
    """Whether it is a number of the types that NumPy's sums, means and comparisons give unasked."""
    return isinstance(value, np.float64 | np.int64 | np.bool_)


def to_declared(name: str, value: Any, parse: Callable[[str | bytes, list[int]], _Parsed]) -> _Parsed | _core.Input:
    """As `to_input`, for what has a type in the kernel's source. A default scalar takes that type if it can."""
    if is_default_scalar(value):
        with contextlib.suppress(InputError):
            return _parse_numbers(name, value, parse)
    return to_input(name, value, parse)
