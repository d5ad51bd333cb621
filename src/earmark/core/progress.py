"""How long work reports its progress, without knowing who is watching."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
log = logging.getLogger("earmark")

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def ignore(amount: float) -> None:
    """An `Advance` for work that nobody is watching."""


@contextmanager
def _logged(label: str, total: float | None) -> Iterator[Advance]:
    log.info("%s", label)
    yield ignore


_display: Display = _logged
_own_display: ContextVar[Display | None] = ContextVar("own_display", default=None)


def set_display(display: Display | None) -> None:
    """Send the progress of all later work to `display`, or with `None` to the log."""
    global _display
    _display = display or _logged


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the progress of this thread's work elsewhere. `display` may stop it by raising."""
    before = _own_display.set(display)
    try:
        yield
    finally:
        _own_display.reset(before)


def task(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce some work, and get a function to call with each amount done."""
    return (_own_display.get() or _display)(label, total)


def each(label: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """The items, with progress as they are dealt with."""
    with task(label, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)
