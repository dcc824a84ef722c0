"""Starts the `vliw5` program that the wheel carries. It lies outside the package, so that nothing else is imported."""

import os
import signal
import sys


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "vliw5", "vliw5"), ["vliw5", *sys.argv[1:]])
