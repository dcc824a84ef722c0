"""A target with its launch, in the form that the simulator can run again on other chips."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from . import _core
from ._device import Device, device_for
from ._files import Path
from ._kernel import Kernel


def rerun(target: Kernel | Path, keywords: Mapping[str, Any]) -> tuple[Callable[[_core.Device], _core.Result], Device]:
    """`keywords` are those of `vliw5.run`. Also gives the device that they choose."""
    launch = dict(keywords)
    chosen = device_for(target, launch.pop("chip", None), launch.pop("set", None))

    def run(core: _core.Device) -> _core.Result:
        # Copies, since a launch changes its buffers and fills its output arrays.
        return Device._of(core).run(target, **deepcopy(launch))._core

    return run, chosen
