"""Notes which files a piece of work reads and writes, so that a cached result can be tied to them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import FrameType
from typing import Any

from . import _core
from ._modules import is_installed, package_of

Path = str | os.PathLike[str]

# Python's audit events for what no file's hash can vouch for.
_OUTSIDE = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "socket.connect", "sqlite3.connect"}
_OUTSIDE |= {"ctypes.dlopen", "_thread.start_new_thread", "_thread.start_joinable_thread"}
_FORGETFUL = {"vliw5", "numpy", "pandas", "scipy", *sys.stdlib_module_names}  # They keep no file that they have read.


class Notes:
    def __init__(self) -> None:
        self.hashes: dict[str, str | None] = {}
        self.written: set[str] = set()
        self.is_complete = True


_notes: ContextVar[Notes | None] = ContextVar("notes", default=None)
_kept_by_libraries: dict[str, str | None] = {}  # A later piece of work may use these without reading them.


def file_hash(path: str) -> str | None:
    """Of a folder, that of its names. None if it cannot be read."""
    token = _notes.set(None)
    try:
        if os.path.isdir(path):
            return _core.content_hash(repr(sorted(os.listdir(path))).encode())
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return _core.content_hash(file.read())
    except (OSError, ValueError):
        return None
    finally:
        _notes.reset(token)


def _callers() -> Iterator[dict[str, Any]]:
    """The globals of each frame inside the piece of work."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") != "vliw5._points":
        yield frame.f_globals
        frame = frame.f_back


def _is_library(namespace: dict[str, Any]) -> bool:
    name = namespace.get("__name__", "")
    is_imported = getattr(sys.modules.get(name), "__dict__", None) is namespace
    return is_imported and package_of(name) not in _FORGETFUL and is_installed(namespace.get("__file__") or ".")


def _note_read(notes: Notes, name: str) -> None:
    if name in notes.hashes or name in notes.written:
        return
    notes.hashes[name] = file_hash(name)
    if any(map(_is_library, _callers())):
        _kept_by_libraries.setdefault(name, notes.hashes[name])


def reading(path: Path) -> bytes:
    """Notes the file, if it is one, and returns its name as the C++ side takes it."""
    if (notes := _notes.get()) and os.path.exists(path):
        notes.is_complete &= os.path.isfile(path) or os.path.isdir(path)  # A pipe is neither.
        if os.path.isfile(path):
            _note_read(notes, os.fspath(path))
    return os.fsencode(path)


def writing(path: Path) -> bytes:
    """The same for a file that is about to be written."""
    if notes := _notes.get():
        notes.written.add(os.fspath(path))
    return os.fsencode(path)


def reading_all(find: Callable[[], list[bytes]]) -> None:
    """Calls `find` only while files are being noted."""
    if _notes.get():
        for name in find():
            reading(os.fsdecode(name))


def _is_importing() -> bool:
    """Whether the import system, or a library that it loads, is what acts."""
    for namespace in _callers():
        if namespace.get("__name__", "").startswith(("importlib._bootstrap", "_frozen_importlib", "zipimport")):
            return True
        if not is_installed(namespace.get("__file__") or ".") and namespace.get("__name__") not in _FORGETFUL:
            return False
    return False


def _audit_hook(event: str, details: tuple[Any, ...]) -> None:
    if event not in _AUDITED or not (notes := _notes.get()):
        return
    token = _notes.set(None)
    try:
        if _is_importing():
            return
        if event in _OUTSIDE:
            notes.is_complete = False
        elif not isinstance(details[0], int):
            _note_path(notes, os.fsdecode(details[0] or "."), details[2] if event == "open" else os.O_RDONLY)
    finally:
        _notes.reset(token)


def _note_path(notes: Notes, name: str, flags: int) -> None:
    if name.startswith(("/proc/", "/sys/", "/dev/null")):
        return
    if flags & os.O_ACCMODE != os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL):
        notes.is_complete &= os.path.isfile(name) or os.path.isdir(name) or not os.path.exists(name)
        _note_read(notes, name)
    if flags & os.O_ACCMODE != os.O_RDONLY and not flags & os.O_APPEND and not os.path.isdir(name):
        notes.written.add(name)


_AUDITED = {"open", "os.listdir", "os.scandir", *_OUTSIDE}


@cache
def _install_audit_hook() -> None:
    sys.addaudithook(_audit_hook)


@contextmanager
def noting_files() -> Iterator[Notes]:
    """Afterwards the notes have the hash of each file that was read, and of each as it was written."""
    _install_audit_hook()
    notes = Notes()
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)
    notes.hashes = {name: file_hash(name) for name in notes.written} | notes.hashes | _kept_by_libraries
