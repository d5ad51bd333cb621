"""Running graphs: ONNX Runtime sessions and the threads that call them."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from earmark.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

# Past this many, memory grows faster than speed: each thread holds a piece's activations.
MOST_DEFAULT_THREADS = 8


def once(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `functools.cache`, but threads that arrive together share one call."""
    cached: Callable[..., Result] = cache(load)
    lock = threading.RLock()

    @wraps(load)
    def locked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with lock:
            return cached(*args, **kwargs)

    return locked


def thread_count() -> int:
    if chosen := os.environ.get("EARMARK_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"EARMARK_THREADS is {chosen!r}. Set it to a whole number from 1 up.")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_THREADS)


_is_patient = ContextVar("is_patient", default=False)


@contextmanager
def patiently() -> Iterator[None]:
    """Long work inside gets threads of its own, so that a question never queues behind it."""
    before = _is_patient.set(True)
    try:
        yield
    finally:
        _is_patient.reset(before)


def _give_way() -> None:
    # Elsewhere, priority belongs to the whole process.
    if sys.platform == "linux":
        os.nice(10)


@once
def _threads(count: int, process: int, is_patient: bool) -> ThreadPoolExecutor:
    # Keyed by process too, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(count, "earmark", _give_way if is_patient else None)


def _pool() -> ThreadPoolExecutor:
    return _threads(thread_count(), os.getpid(), _is_patient.get())


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start something that is needed later."""
    return _pool().submit(work)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map `work` over `items` on every core, in order, reading only a few items ahead.

    All callers share the threads, so `work` must not itself call this.
    """
    threads, pool = thread_count(), _pool()
    started = ((None, pool.submit(work, item)) for item in items)
    return (result for _, result in in_order(started, lambda: threads))


def in_order(
    started: Iterable[tuple[Item, Future[Result]]], threads: Callable[[], int]
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, starting no more than it takes to keep the threads busy."""
    pending: deque[tuple[Item, Future[Result]]] = deque()
    try:
        for entry in started:
            pending.append(entry)
            while pending and (len(pending) > 4 * threads() or pending[0][1].done()):
                item, future = pending.popleft()
                yield item, future.result()
        while pending:
            item, future = pending.popleft()
            yield item, future.result()
    finally:
        for _, future in pending:
            future.cancel()
