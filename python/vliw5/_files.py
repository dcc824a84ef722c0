"""Notes which files a piece of work reads through vliw5, so that a cached result can be tied to them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core

Path = str | os.PathLike[str]

_read: ContextVar[dict[str, str | None] | None] = ContextVar("files_read", default=None)


def file_hash(path: str) -> str | None:
    """None if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            return _core.content_hash(file.read())
    except OSError:
        return None


def reading(path: Path) -> bytes:
    """Notes the file, if it is one, and returns its name as the C++ side takes it."""
    noted, name = _read.get(), os.fspath(path)
    if noted is not None and name not in noted and os.path.isfile(name):
        noted[name] = file_hash(name)
    return os.fsencode(name)


def reading_all(find: Callable[[], list[bytes]]) -> None:
    """Calls `find` only while files are being noted."""
    if _read.get() is not None:
        for name in find():
            reading(os.fsdecode(name))


@contextmanager
def noting_files() -> Iterator[dict[str, str | None]]:
    """Yields a dictionary that fills with each file's hash."""
    noted: dict[str, str | None] = {}
    token = _read.set(noted)
    try:
        yield noted
    finally:
        _read.reset(token)
