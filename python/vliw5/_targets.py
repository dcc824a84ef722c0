"""What a sweep runs."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _core
from ._device import Chip, own_chip
from ._errors import InputError
from ._kernel import Kernel, Source
from ._programs import DEFAULT_CHIP, Command, names_a_program


class Target(NamedTuple):
    name: str
    portable: Any  # What a worker on any machine can run.
    chip: Chip  # Where the sweep names none.

    @property
    def is_function(self) -> bool:
        return callable(self.portable) and not isinstance(self.portable, Command)


def _portable(target: Any) -> Any:
    if isinstance(target, Kernel):
        return target._source()
    if callable(target):
        return target
    if names_a_program(target):
        return Command(target)
    if not isinstance(target, str | bytes | os.PathLike):
        raise InputError(f"{target!r} is not a command: its first word names no program")
    return (isinstance(target, str) and _core.workload_name(os.fsencode(target))) or Source.read(target)


def _name(target: Any, portable: Any) -> str:
    if isinstance(target, Kernel):
        return target.name
    if isinstance(portable, Command):
        return shlex.join([os.path.basename(portable.words[0]), *portable.words[1:]])
    if callable(target):
        return str(getattr(getattr(target, "func", target), "__name__", type(target).__name__))
    return "kernel" if isinstance(target, bytes) else os.fspath(target)


def _target(target: Any, name: str | None = None) -> Target:
    portable = _portable(target)
    chip = DEFAULT_CHIP if isinstance(portable, Command) else own_chip(target)
    return Target(_name(target, portable) if name is None else name, portable, chip)


def is_several(targets: Any) -> bool:
    """A list of words whose first names a program is one command."""
    return isinstance(targets, Mapping) or (isinstance(targets, list | tuple) and not names_a_program(targets))


def read_targets(targets: Any) -> dict[str, Target]:
    """By name, from one, a list or a dictionary."""
    if isinstance(targets, Mapping):
        read = [_target(target, name) for name, target in targets.items()]
    else:
        read = [_target(target) for target in (targets if is_several(targets) else [targets])]
    if not read:
        raise InputError("the list of targets is empty")
    named = {target.name: target for target in read}
    if len(named) < len(read):
        names = ", ".join(target.name for target in read)
        raise InputError(f"two of the targets ({names}) have the same name; give a dictionary of names and targets")
    return named
