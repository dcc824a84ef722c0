"""A cycle-level simulator of AMD's VLIW GPUs: R600, R700, Evergreen and Cayman.

>>> import vliw5
>>> vliw5.run("peak-dp-mad", chip="hd3870", size=64).stats["verified"]
True
"""

from . import _core, dp, plot
from ._analysis import Answer, analyze, compare, debug, what_if
from ._arrays import Buffer, Raw
from ._catalogue import chips, counters, workloads
from ._cost import area
from ._device import Device, disassemble, run
from ._driver import opencl_driver
from ._errors import Error, InputError, InternalError, KernelWarning
from ._kernel import Kernel
from ._plugins import load_plugin, prefetcher, replacement, scheduler
from ._programs import Command, ProgramResult, totals
from ._result import ProgramFault, Result
from ._sensitivity import Sensitivity, ranking, sensitivity
from ._speedups import speedups
from ._sweep import sweep
from ._validation import Validation, validate

__version__ = _core.version

__all__ = [
    "Answer",
    "Buffer",
    "Command",
    "Device",
    "Error",
    "InputError",
    "InternalError",
    "Kernel",
    "KernelWarning",
    "ProgramFault",
    "ProgramResult",
    "Raw",
    "Result",
    "Sensitivity",
    "Validation",
    "analyze",
    "area",
    "chips",
    "compare",
    "counters",
    "debug",
    "disassemble",
    "dp",
    "load_plugin",
    "opencl_driver",
    "plot",
    "prefetcher",
    "ranking",
    "replacement",
    "run",
    "scheduler",
    "sensitivity",
    "speedups",
    "sweep",
    "totals",
    "validate",
    "what_if",
    "workloads",
]
