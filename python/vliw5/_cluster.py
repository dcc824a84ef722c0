"""Runs the points of a sweep on a Dask cluster.

Outcomes come back as events, through the scheduler. A task's result would have to be fetched from its worker, and a
fetch from one that has just died stalls the sweep.
"""

from __future__ import annotations

import pickle
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import Any

import distributed

from ._engine import Loss
from ._points import Job, Outcome, Point
from ._processes import Processes

# How long a cluster may be without a worker, once it has had one, unless it has more on the way.
NO_WORKER_TIMEOUT_SECONDS = 60.0
_POLL_SECONDS = 0.25


# Dask does not say how a worker ended.
_DEATH = "the worker died"


async def _start_planned_workers(cluster: Any) -> bool:
    """One can fail to start while the last of its name is still closing. It is forgotten, to be tried again."""
    try:
        await cluster
    except Exception:
        for name, worker in list(cluster.workers.items()):
            if worker.status != distributed.Status.running:
                del cluster.workers[name]
        return False
    return True


def _in_own_process(job: Job, point: Point) -> Outcome | Loss:
    with closing(Processes(1)) as process:
        ((_, reply),) = process.attempt(job, {0: point}, isolated=True)
    return reply._replace(message=_DEATH) if isinstance(reply, Loss) else reply


def _evaluate(numbered_point: bytes, job: Job, topic: str, attempt: str, isolated: bool) -> None:
    """The point travels pickled, or Dask would search it for tasks."""
    number, point = pickle.loads(numbered_point)
    reply = _in_own_process(job, point) if isolated else job.evaluate(point)
    distributed.get_worker().log_event(topic, (attempt, pickle.dumps((number, reply))))


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        # The scheduler keeps each topic's last events, so a thread's sweeps share one.
        self._topic = f"vliw5-{client.id}-{threading.get_ident()}"
        self._attempt = ""
        self._futures: dict[int, Any] = {}
        # A point's outcome, or else its future, which has ended. The outcome comes first if there is one.
        self._replies: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self._worker_seen_at = time.monotonic() if client.nthreads() else None
        client.subscribe_topic(self._topic, self._on_event)

    def close(self) -> None:
        if self._client.status == "running":
            self._client.unsubscribe_topic(self._topic)
            self._client.cancel(list(self._futures.values()))

    def _on_event(self, event: tuple[float, tuple[str, bytes]]) -> None:
        _, (attempt, reply) = event
        if attempt == self._attempt:
            self._replies.put(pickle.loads(reply))

    def _has_timed_out(self) -> bool:
        """A Dask cluster object drops a worker for good if it finds it down 15 s after a death. It may be down again
        only because a point keeps killing it, so such workers are started anew."""
        cluster = self._client.cluster
        has_more_coming = bool(cluster and cluster.plan)
        if cluster and cluster.plan - cluster.requested:
            has_more_coming = cluster.sync(_start_planned_workers, cluster)
        if has_more_coming or self._client.nthreads():
            self._worker_seen_at = time.monotonic()
        return self._worker_seen_at is not None and time.monotonic() - self._worker_seen_at > NO_WORKER_TIMEOUT_SECONDS

    def _submit(self, job: Job, points: Mapping[int, Point], isolated: bool) -> None:
        self._attempt = uuid.uuid4().hex
        # As a task, unlike scattered data, the job is made again if the workers that hold it die.
        shared = {"job": self._client.submit(pickle.loads, pickle.dumps(job), pure=False), "topic": self._topic}
        tasks = [pickle.dumps(numbered) for numbered in points.items()]
        futures = self._client.map(_evaluate, tasks, **shared, attempt=self._attempt, isolated=isolated, pure=False)
        self._futures = dict(zip(points, futures, strict=True))
        for number, future in self._futures.items():
            future.add_done_callback(lambda ended, number=number: self._replies.put((number, ended)))

    def attempt(self, job: Job, points: Mapping[int, Point], isolated: bool) -> Iterator[tuple[int, Outcome | Loss]]:
        self._submit(job, points, isolated)
        while self._futures:
            try:
                number, reply = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                if self._has_timed_out():
                    self._client.cancel(list(self._futures.values()))
                    yield from ((number, Outcome({}, "the cluster has no worker left")) for number in self._futures)
                    return
                continue
            if isinstance(reply, Outcome | Loss) and number in self._futures:
                self._worker_seen_at = time.monotonic()
                self._futures.pop(number).release()  # Or Dask would run it again when its worker dies.
                yield number, reply
            elif reply is self._futures.get(number):
                if not isinstance(error := self._futures.pop(number).exception(), distributed.KilledWorker | None):
                    raise error
                # Dask blames whatever a worker had been given, even if it was already dead by then.
                yield number, Loss(_DEATH, had_own_process=False)
