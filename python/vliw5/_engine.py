"""Runs the points of a sweep on a pool of workers, and decides what a worker's death says about a point."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from typing import NamedTuple, Protocol

from ._points import Job, Outcome, Point

# A cluster may lose a worker for reasons of its own, and several in a row while it restarts them.
MOST_LOSSES = 8


class Loss(NamedTuple):
    """A worker died while it had the point."""

    message: str
    had_own_process: bool  # What died was a process that ran nothing else.


class Pool(Protocol):
    def attempt(self, job: Job, points: Mapping[int, Point], isolated: bool) -> Iterator[tuple[int, Outcome | Loss]]:
        """Yields once for each point, in any order. An isolated point gets a new process."""

    def close(self) -> None: ...


def _attempt(
    pool: Pool, job: Job, points: Mapping[int, Point], isolated: bool
) -> Generator[tuple[int, Outcome], None, dict[int, Loss]]:
    """Returns the losses that prove nothing."""
    unsettled = {}
    for number, reply in pool.attempt(job, points, isolated):
        if isinstance(reply, Outcome):
            yield number, reply
        elif reply.had_own_process:
            yield number, Outcome({}, reply.message)
        else:
            unsettled[number] = reply
    return unsettled


def outcomes(pool: Pool, job: Job, points: Mapping[int, Point]) -> Iterator[tuple[int, Outcome]]:
    """Yields each point's number and outcome as it finishes. A point is blamed only for a process of its own."""
    suspects = yield from _attempt(pool, job, points, isolated=False)
    if suspects:
        suspects = yield from _attempt(pool, job, {number: points[number] for number in suspects}, isolated=True)
    # One of these may take its whole worker down, so they no longer run side by side.
    for number, loss in suspects.items():
        for _ in range(MOST_LOSSES):
            if not (yield from _attempt(pool, job, {number: points[number]}, isolated=True)):
                break
        else:
            yield number, Outcome({}, loss.message)
