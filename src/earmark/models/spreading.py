"""Opening a large graph at once, and running it on every core when it has them to itself.

ONNX Runtime fixes a session's threads when it opens, and each session packs its own copy of the
weights. So there is one session. It is opened again in another form once the wrong form has lost
as much time as that takes.
"""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from earmark.models import runtime
from earmark.models.kernels import UNSIGNED
from earmark.models.sessions import Session, opened, switches_for

PACKED_BYTES_PER_SECOND = 1e9
# About this share of a call's time is lost in a session of the wrong form.
LOSS = 0.3
# A thread that runs for less of its calls than this shares its core with another program.
LEAST_SHARE = 0.7
# The weight of a second's calls in the running mean of that share.
RENEWED_PER_SECOND = 0.5
# How long the cores are then left to the other program. It doubles while that program stays.
FIRST_RESPITE, LONGEST_RESPITE = 15.0, 600.0


class Form(NamedTuple):
    threads: int
    is_packed: bool


class Cores:
    """What is known of how busy they are."""

    def __init__(self) -> None:
        self.callers: set[int] = set()
        self._share, self._crowded_until, self._respite = 1.0, 0.0, FIRST_RESPITE

    def free(self) -> int:
        is_busy = self.callers or runtime.is_sharing() or time.monotonic() < self._crowded_until
        return 1 if is_busy else runtime.thread_count()

    def note(self, seconds: float, seconds_run: float) -> None:
        """Of a call that was meant to have every core."""
        renewed = 1 - (1 - RENEWED_PER_SECOND) ** seconds
        self._share += renewed * (seconds_run / seconds - self._share)
        self._respite = max(self._respite - seconds, FIRST_RESPITE)
        if self._share < LEAST_SHARE:
            self._share, self._crowded_until = 1.0, time.monotonic() + self._respite
            self._respite = min(2 * self._respite, LONGEST_RESPITE)


_cores = Cores()
# A forked child has none of a session's threads, and would wait for them for ever to close it.
_inherited: list[Any] = []


class SpreadingSession(Session):
    """At first the weights are only mapped, which takes no time, and each call packs them."""

    def _open(self, path: Path) -> Any:
        self._path, self._lock, self._process = path, threading.Lock(), os.getpid()
        self._cost = path.with_suffix(".weights").stat().st_size / PACKED_BYTES_PER_SECOND
        self._lost = self._last_seconds = 0.0
        # Making the weights unsigned copies them anyway.
        self.form = Form(_cores.free(), is_packed=UNSIGNED in switches_for(path))
        return opened(path, *self.form)

    def __del__(self) -> None:
        self._close()

    def _close(self, process: Callable[[], int] = os.getpid) -> None:
        """`process` is bound early, because `os` may be gone when Python exits."""
        if self._process != process():
            _inherited.append(vars(self).get("_session"))
        self._session, self._process = None, process()

    def _run(self, inputs: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        with self._lock:
            self._adapt(best := Form(_cores.free(), is_packed=True))
            # The first calls, which are not packed, also wait for the disk.
            session, is_telling = self._session, best == self.form and best.threads > 1
            _cores.callers.add(threading.get_ident())
        began, used = time.perf_counter(), time.thread_time()
        try:
            outputs: list[NDArray[Any]] = session.run(None, inputs)
        finally:
            _cores.callers.discard(threading.get_ident())
        self._last_seconds = time.perf_counter() - began
        if is_telling:
            _cores.note(self._last_seconds, time.thread_time() - used)
        return outputs

    def _adapt(self, best: Form) -> None:
        change = LOSS * self._last_seconds
        self._lost = max(self._lost - change, 0) if best == self.form else self._lost + change
        is_overdue = best != self.form and runtime.has_backlog()
        if self._lost > self._cost or is_overdue or self._session is None:
            # The old one goes first, so that the weights are not in memory twice.
            self._close()
            self._session, self.form, self._lost = opened(self._path, *best), best, 0.0


def large_session(path: Path) -> Session:
    """Sums of integers are the same in every form of session, and those of floats are not."""
    is_int8 = "-int8-" in path.parent.name and path.with_suffix(".weights").exists()
    return SpreadingSession(path) if is_int8 else Session(path)
