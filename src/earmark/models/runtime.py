"""The settings, loaded models and threads that are in use. Each `Engine` has its own."""

import inspect
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from earmark.core.errors import InputError
from earmark.models.memory import Loaded

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

# Past this many, memory grows faster than speed: each thread holds a piece's activations.
MOST_DEFAULT_THREADS = 8


class Runtime:
    """`settings` are named as the environment's variables are."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.settings = settings
        self.loaded = Loaded()

    @contextmanager
    def active(self) -> Iterator[None]:
        before = _current.set(self)
        try:
            yield
        finally:
            _current.reset(before)


_DEFAULT = Runtime(os.environ)
_current = ContextVar("runtime", default=_DEFAULT)
_is_background = ContextVar("is_background", default=False)
current = _current.get
_unfinished: set[Future[Any]] = set()


def setting(name: str, *choices: str) -> str:
    """Empty if it is not set. With `choices` it must be one of them, and the first is usual."""
    chosen = current().settings.get(name) or next(iter(choices), "")
    if choices and chosen not in choices:
        raise InputError(f"{name} is {chosen!r}. Set it to {' or '.join(choices)}.")
    return chosen


def device() -> str:
    return setting("EARMARK_DEVICE", "cpu", "gpu", "cuda")


def once(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `functools.cache`, but threads that arrive together share one call."""
    cached: Callable[..., Result] = cache(load)
    lock = threading.RLock()

    @wraps(load)
    def locked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with lock:
            return cached(*args, **kwargs)

    return locked


def loaded(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `once`, but the result belongs to the runtime in use, and goes when that unloads.

    If the first argument is a folder, the result is a model, which may also go when it is idle.
    """

    def kept(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        result: Result = current().loaded.get(load, *args, **kwargs)
        return result

    return kept


def bound(cls: type[Item]) -> type[Item]:
    """The public methods of each instance run in the runtime that it was made in."""

    def in_own_runtime(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def run(self: Any, *args: Any, **kwargs: Any) -> Any:
            with vars(self).setdefault("_runtime", current()).active():
                result = method(self, *args, **kwargs)
                return _within(copy_context(), result) if isinstance(result, Generator) else result

        return run

    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            setattr(cls, name, in_own_runtime(method))
    return cls


def _within(context: Context, items: Generator[Item, Any, Any]) -> Iterator[Item]:
    try:
        yield from iter(lambda: context.run(next, items), context)
    finally:
        context.run(items.close)


def idle_seconds(usual: float = 0) -> float:
    """How long a model may go unused before it is let go. With 0, all are kept."""
    chosen = setting("EARMARK_IDLE_SECONDS") or str(usual)
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", chosen):
        raise InputError(f"EARMARK_IDLE_SECONDS is {chosen!r}. Set it to a number from 0 up.")
    return float(chosen)


def thread_count() -> int:
    if chosen := setting("EARMARK_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"EARMARK_THREADS is {chosen!r}. Set it to a whole number from 1 up.")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_THREADS)


@contextmanager
def patiently() -> Iterator[None]:
    """Long work inside gets threads of its own, so that a question never queues behind it."""
    before = _is_background.set(True)
    try:
        yield
    finally:
        _is_background.reset(before)


def give_way() -> None:
    # Elsewhere, priority belongs to the whole process.
    if sys.platform == "linux":
        os.nice(10)


@loaded
def _threads(count: int, process: int, is_background: bool) -> ThreadPoolExecutor:
    # Keyed by process too, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(count, "earmark", give_way if is_background else None)


def in_background(work: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Start something that is needed later."""
    pool = _threads(thread_count(), os.getpid(), _is_background.get())
    future = pool.submit(copy_context().run, work, *arguments)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future


def is_sharing() -> bool:
    """Whether other work in this process has a claim on the cores."""
    return len(_unfinished) > 1 or _is_background.get()


def has_backlog() -> bool:
    """Whether so much work waits that every core will have its own for a while."""
    return len(_unfinished) > 2 * thread_count()


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map `work` over `items` on every core, in order, reading only a few items ahead.

    All callers share the threads, so `work` must not itself call this.
    """
    started = ((None, in_background(work, item)) for item in items)
    return (result for _, result in in_order(started, thread_count))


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
