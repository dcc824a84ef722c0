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
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import distributed

from ._points import Job, Outcome, Point

# How long a cluster may be without a worker, once it has had one, unless it has more on the way.
PATIENCE_SECONDS = 60.0


async def _start_planned_workers(cluster: Any) -> None:
    await cluster


def _evaluate(numbered_point: bytes, job: Job, topic: str, sweep: str) -> None:
    """The point travels pickled, or Dask would search it for tasks."""
    number, point = pickle.loads(numbered_point)
    distributed.get_worker().log_event(topic, (sweep, pickle.dumps((number, job.evaluate(point)))))


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        # The scheduler keeps each topic's last events, so a thread's sweeps share one.
        self._topic = f"vliw5-{client.id}-{threading.get_ident()}"
        self._sweep = uuid.uuid4().hex
        self._futures: dict[int, Any] = {}
        # A point's outcome, or else its future, which has ended. The outcome comes first if there is one.
        self._news: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self._manned_at = time.monotonic() if client.nthreads() else None
        client.subscribe_topic(self._topic, self._hear)

    def close(self) -> None:
        if self._client.status == "running":
            self._client.unsubscribe_topic(self._topic)
            self._client.cancel(list(self._futures.values()))

    def run(self, job: Job, points: Mapping[int, Point]) -> Iterator[tuple[int, Outcome]]:
        """Yields each point's number and outcome as it finishes."""
        pickled_job = pickle.dumps(job)
        # Dask also blames the points that shared a worker with the one that killed it, so each gets a turn alone.
        suspects = []
        for number, outcome in self._attempt(pickled_job, points):
            if outcome:
                yield number, outcome
            else:
                suspects.append(number)
        for suspect in suspects:
            for number, outcome in self._attempt(pickled_job, {suspect: points[suspect]}):
                yield number, outcome or Outcome({}, "the worker died")

    def _hear(self, event: tuple[float, tuple[str, bytes]]) -> None:
        _, (sweep, news) = event
        if sweep == self._sweep:
            self._news.put(pickle.loads(news))

    def _is_deserted(self) -> bool:
        """A Dask cluster object drops a worker for good if it finds it down 15 s after a death. It may be down again
        only because a point keeps killing it, so such workers are started anew."""
        cluster = self._client.cluster
        if cluster and cluster.plan - cluster.requested:
            cluster.sync(_start_planned_workers, cluster)
        if self._client.nthreads() or (cluster and cluster.requested):
            self._manned_at = time.monotonic()
        return self._manned_at is not None and time.monotonic() - self._manned_at > PATIENCE_SECONDS

    def _attempt(self, pickled_job: bytes, points: Mapping[int, Point]) -> Iterator[tuple[int, Outcome | None]]:
        """A point has no outcome if its workers kept dying."""
        # As a task, unlike scattered data, the job is made again if the workers that hold it die.
        job = self._client.submit(pickle.loads, pickled_job, pure=False)
        tasks = [cloudpickle.dumps(numbered) for numbered in points.items()]
        futures = self._client.map(_evaluate, tasks, job=job, topic=self._topic, sweep=self._sweep, pure=False)
        self._futures = dict(zip(points, futures, strict=True))
        for number, future in self._futures.items():
            future.add_done_callback(lambda ended, number=number: self._news.put((number, ended)))
        while self._futures:
            try:
                number, news = self._news.get(timeout=1)
            except Empty:
                if self._is_deserted():
                    self._client.cancel(list(self._futures.values()))
                    yield from ((number, Outcome({}, "the cluster has no worker left")) for number in self._futures)
                    return
                continue
            if isinstance(news, Outcome) and number in self._futures:
                self._manned_at = time.monotonic()
                self._futures.pop(number).release()  # Or Dask would run it again when its worker dies.
                yield number, news
            elif news is self._futures.get(number):
                if not isinstance(error := self._futures.pop(number).exception(), distributed.KilledWorker):
                    raise error or RuntimeError(f"Dask lost the outcome of point {number}")
                yield number, None
