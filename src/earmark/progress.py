"""How long work reports its progress, without knowing who is watching."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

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


def set_display(display: Display | None) -> None:
    """Send the progress of all later work to `display`, or with `None` to the log."""
    global _display
    _display = display or _logged


def task(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce some work, and get a function to call with each amount done."""
    return _display(label, total)
