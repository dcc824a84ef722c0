"""Finished points of sweeps, a JSON file each."""

from __future__ import annotations

import json
import os
import uuid
from pathlib import Path

from . import _core
from ._errors import InputError
from ._files import file_hash
from ._points import Job, Outcome, Point, model_build

FORMAT_VERSION = 1


def read_entry(path: Path) -> Outcome | None:
    """None if it is missing, damaged, of another format, or made from a file that has changed since."""
    try:
        entry = json.loads(path.read_bytes())
        fresh = entry["format_version"] == FORMAT_VERSION and all(
            file_hash(name) == digest for name, digest in entry["files"].items()
        )
        return Outcome(entry["columns"]) if fresh else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


class Cache:
    def __init__(self, folder: Path, job: Job) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot use '{folder}' as a cache: {error.strerror}") from None
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot use '{folder}' as a cache: it cannot be written")
        self._folder = folder
        self._job = job

    def path(self, point: Point, identity: str) -> Path:
        """`identity` has the fingerprints of the point's work, plug-ins and parcel."""
        config = self._job.device(point).config
        key = repr((model_build(), identity, config, sorted(point.keywords.items())))
        return self._folder / f"{_core.content_hash(key.encode())}.json"

    def put(self, path: Path, outcome: Outcome) -> None:
        """Keeps no failure, nothing with unknown inputs, and nothing from a worker with another build of the model."""
        if outcome.files is None or outcome.build != model_build():
            return
        entry = {"format_version": FORMAT_VERSION, "files": outcome.files, "columns": outcome.columns}
        # Not flushed to the disk, which would take longer than a small point: a damaged entry is only a miss.
        temporary = self._folder / f".{uuid.uuid4().hex}.tmp"
        temporary.write_text(json.dumps(entry))
        temporary.replace(path)
