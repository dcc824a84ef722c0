"""Runs the points of a sweep in local processes.

The standard library's pools would import the user's script again, and lose every pending point when one worker dies.
"""

from __future__ import annotations

import os
import pickle
import selectors
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Pipe

from ._engine import Loss
from ._interrupts import uninterrupted
from ._points import Job, Outcome, Point

# A busy worker holds this many points at most, each of at most this size. They fit in its socket, so the parent never
# waits to write while the worker waits to answer.
_MOST_POINTS, _SMALL_POINT_BYTES = 32, 2048


class _Worker:
    def __init__(self) -> None:
        self.points: deque[int] = deque()
        self.has_job = False
        self._names: tuple[str, ...] = ()
        self.connection, theirs = Pipe()
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        program = "import sys; sys.path = sys.argv[2:]; import vliw5._worker as w; w.serve(int(sys.argv[1]))"
        command = [sys.executable, "-c", program, str(theirs.fileno()), *map(os.fspath, sys.path)]
        # The terminal sends Ctrl-C to the workers too. They inherit this mask, and leave the signal to the parent.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()], env=environment
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            theirs.close()

    def send(self, job: bytes, number: int, point: bytes) -> None:
        self.points.append(number)
        with suppress(ConnectionError):  # The next read finds it dead.
            if not self.has_job:
                self.has_job = True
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
        with uninterrupted():
            for worker in self._workers:
                worker.stop()
            self._selector.close()

    def attempt(self, job: Job, points: Mapping[int, Point], isolated: bool) -> Iterator[tuple[int, Outcome | Loss]]:
        waiting, pickled_job = deque(points), pickle.dumps(job)
        while waiting or any(worker.points for worker in self._workers):
            self._hand_out(pickled_job, waiting, points, isolated)
            for key, _ in self._selector.select():
                worker = key.data
                reply: Outcome | Loss
                try:
                    reply = worker.receive()
                except (EOFError, OSError):
                    reply = Loss(f"the worker died: {self._remove(worker)}", had_own_process=isolated)
                    while len(worker.points) > 1:
                        waiting.appendleft(worker.points.pop())
                if worker.points:
                    yield worker.points.popleft(), reply

    def _replenish(self) -> None:
        while len(self._workers) < self._count:
            with uninterrupted():
                self._workers.append(worker := _Worker())
                self._selector.register(worker.connection, selectors.EVENT_READ, worker)

    def _remove(self, worker: _Worker) -> str:
        with uninterrupted():
            self._selector.unregister(worker.connection)
            self._workers.remove(worker)
            return worker.stop()

    def _hand_out(self, job: bytes, waiting: deque[int], points: Mapping[int, Point], isolated: bool) -> None:
        """A worker holds a small share of what is left, so that all finish together."""
        if isolated:
            for used in [worker for worker in self._workers if worker.has_job and not worker.points]:
                self._remove(used)
        while waiting:
            self._replenish()
            worker = min(self._workers, key=lambda candidate: len(candidate.points))
            share = 1 if isolated else min(1 + len(waiting) // (8 * self._count), _MOST_POINTS)
            if len(worker.points) >= share:
                return
            point = pickle.dumps(tuple(points[waiting[0]]))  # A plain tuple pickles several times faster.
            if worker.points and len(point) > _SMALL_POINT_BYTES:
                return
            worker.send(job, waiting.popleft(), point)
