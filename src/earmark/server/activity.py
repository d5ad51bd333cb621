"""Long work in the server: it shows its progress, gives way to questions, and can be stopped."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import anyio
from fastapi import Request

from earmark.core import progress
from earmark.models.runtime import patiently, thread_count

Value = TypeVar("Value")


class Stopped(Exception):
    """Nobody wants the work any more."""


@dataclass(eq=False)
class Step:
    label: str
    total: float | None
    done: float = 0


class Tracker:
    """A display of progress: the steps under way, the outermost first."""

    def __init__(self, steps: list[Step] | None = None) -> None:
        self.steps = [] if steps is None else steps
        self.stop = threading.Event()

    @contextmanager
    def __call__(self, label: str, total: float | None) -> Iterator[progress.Advance]:
        step = Step(label, total)

        def advance(amount: float) -> None:
            step.done += amount
            if self.stop.is_set():
                raise Stopped

        advance(0)
        self.steps.append(step)
        try:
            yield advance
        finally:
            self.steps.remove(step)

    def run(self, work: Callable[[], Value]) -> Value:
        with patiently(), progress.shown_by(self):
            return work()


class Activity:
    """The long work that requests are waiting for."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._turns: dict[str, anyio.CapacityLimiter] = {}

    async def run(self, request: Request, queue: str, work: Callable[[], Value]) -> Value:
        """Work of one `queue` takes turns, which bounds memory. It stops if its client leaves."""
        # A short clip keeps only one core busy.
        at_once = thread_count() if queue == "speech" else 1
        turns = self._turns.setdefault(queue, anyio.CapacityLimiter(at_once))
        tracker = Tracker(self.steps)

        async def stop_if_alone() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            tracker.stop.set()

        watching = asyncio.create_task(stop_if_alone())
        try:
            return await anyio.to_thread.run_sync(tracker.run, work, limiter=turns)
        finally:
            watching.cancel()


async def at_length(request: Request, queue: str, work: Callable[[], Value]) -> Value:
    activity: Activity = request.app.state.activity
    return await activity.run(request, queue, work)
