"""Text that a notebook shows as it is meant to look."""

from __future__ import annotations

import html
import os
import tempfile
from contextlib import nullcontext
from typing import Any

from ._files import Path


class Listing(str):
    """Machine code as text."""

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


class Page(str):
    """The report, as the text of an HTML file."""

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(f"<a report page of {len(self):,} characters>")

    def _repr_html_(self) -> str:
        """A frame keeps its scripts and styles apart from the notebook's."""
        style = "width:100%;height:720px;border:0;resize:vertical"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self)}"></iframe>'


class PageFile:
    """Where a report goes: to the user's file, or for True to a temporary one."""

    def __init__(self, report: Path | bool | None) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="vliw5-") if report is True else None
        self.path: Path | None = None if isinstance(report, bool) else report
        if self._folder:
            self.path = os.path.join(self._folder.name, "report.html")

    def read(self) -> Page | None:
        """Once it is written. A pipe or a device gives nothing back."""
        if self.path is None or not os.path.isfile(self.path):
            return None
        with open(self.path, encoding="utf-8", errors="replace") as file, self._folder or nullcontext():
            return Page(file.read())
