"""Runs the points of a sweep in local processes.

The standard library's pools would import the user's script again, and lose every pending point when one worker dies.
"""

from __future__ import annotations

import os
import pickle
import selectors
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Pipe

import cloudpickle

from ._points import Job, Outcome, Point

# A busy worker holds this many points at most, each of at most this size. They fit in its socket, so the parent never
# waits to write while the worker waits to answer.
_MOST_POINTS, _SMALL_POINT_BYTES = 32, 2048


class _Worker:
    def __init__(self) -> None:
        self.points: deque[int] = deque()
        self._has_job = False
        self._names: tuple[str, ...] = ()
        self.connection, theirs = Pipe()
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        program = "import sys; sys.path = sys.argv[2:]; import vliw5._worker as w; w.serve(int(sys.argv[1]))"
        with theirs:
            command = [sys.executable, "-c", program, str(theirs.fileno()), *map(os.fspath, sys.path)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()], env=environment
            )

    def send(self, job: bytes, number: int, point: bytes) -> None:
        self.points.append(number)
        with suppress(ConnectionError):  # The next read finds it dead.
            if not self._has_job:
                self._has_job = True
                self.connection.send_bytes(job)
            self.connection.send_bytes(point)

    def receive(self) -> Outcome:
        names, values, *rest = self.connection.recv()
        self._names = self._names if names is None else names
        return Outcome(dict(zip(self._names, values, strict=True)), *rest)

    def stop(self) -> str:
        """Returns how it ended."""
        self._process.kill()
        self._process.communicate()
        self.connection.close()
        status = self._process.returncode
        return f"signal {-status}" if status < 0 else f"exit status {status}"


class Processes:
    """They start at once, and so get ready while the parent checks the points."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: list[_Worker] = []
        self._selector = selectors.DefaultSelector()
        self._replenish()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._selector.close()

    def run(self, job: Job, points: Mapping[int, Point]) -> Iterator[tuple[int, Outcome]]:
        """Yields each point's number and outcome as it finishes."""
        waiting, pickled_job = deque(points), pickle.dumps(job)
        while waiting or any(worker.points for worker in self._workers):
            self._hand_out(pickled_job, waiting, points)
            for key, _ in self._selector.select():
                worker = key.data
                try:
                    outcome = worker.receive()
                except (EOFError, OSError):
                    outcome = Outcome({}, f"the worker died: {self._bury(worker)}")
                    while len(worker.points) > 1:
                        waiting.appendleft(worker.points.pop())
                if worker.points:
                    yield worker.points.popleft(), outcome

    def _replenish(self) -> None:
        while len(self._workers) < self._count:
            self._workers.append(worker := _Worker())
            self._selector.register(worker.connection, selectors.EVENT_READ, worker)

    def _bury(self, worker: _Worker) -> str:
        self._selector.unregister(worker.connection)
        self._workers.remove(worker)
        return worker.stop()

    def _hand_out(self, job: bytes, waiting: deque[int], points: Mapping[int, Point]) -> None:
        """A worker holds a small share of what is left, so that all finish together."""
        while waiting:
            self._replenish()
            worker = min(self._workers, key=lambda candidate: len(candidate.points))
            if len(worker.points) >= min(1 + len(waiting) // (8 * self._count), _MOST_POINTS):
                return
            point = cloudpickle.dumps(tuple(points[waiting[0]]))  # A plain tuple pickles several times faster.
            if worker.points and len(point) > _SMALL_POINT_BYTES:
                return
            worker.send(job, waiting.popleft(), point)
