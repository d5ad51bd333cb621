"""What goes to the terminal: results on standard output, progress and errors on standard error."""

import logging
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from earmark.core import progress
from earmark.core.words import columns
from earmark.formats.values import to_json

if TYPE_CHECKING:
    from rich.progress import Progress

# A transcript or file name must not be able to steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
SECONDS_BETWEEN_LINES = 10


def harmless(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def show(line: str = "") -> None:
    print(harmless(line))


def show_text(text: str) -> None:
    """Only a terminal needs it made harmless. A file or pipe gets it as it is."""
    shown = "\n".join(map(harmless, text.split("\n"))) if sys.stdout.isatty() else text
    print(shown, end="", flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def agrees(question: str) -> bool:
    print(harmless(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def show_json(value: object) -> None:
    print(to_json(value))


def show_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in table(heading, rows):
        show(line)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    lines = [heading, *(["-" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(columns, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (room - columns(cell)) for cell, room in zip(line, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("earmark: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Bars:
    """Progress bars, which exist only while there is work to show."""

    def __init__(self) -> None:
        self._bars: Progress | None = None

    @contextmanager
    def __call__(self, label: str, total: float | None) -> Iterator[progress.Advance]:
        from rich import console
        from rich import progress as rich

        if self._bars is None:
            self._bars = rich.Progress(
                rich.TextColumn("{task.description}", markup=False),
                rich.BarColumn(),
                rich.TaskProgressColumn(),
                rich.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                refresh_per_second=4,
                redirect_stdout=sys.stdout.isatty(),
            )
        bars = self._bars
        task = bars.add_task(harmless(label), total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


@contextmanager
def _lines(label: str, total: float | None) -> Iterator[progress.Advance]:
    """Progress for a log file: a line now and then, and none for quick work."""
    began = shown = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        if total and done and (now := time.monotonic()) - shown > SECONDS_BETWEEN_LINES:
            shown, share = now, min(done / total, 1)
            say(f"{label}: {share:.0%}, about {(now - began) * (1 - share) / share:.0f} s left")

    if total is None:
        say(f"{label}...")
    yield advance


@contextmanager
def reporting() -> Iterator[None]:
    handler = _Messages()
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    progress.set_display(_Bars() if sys.stderr.isatty() else _lines)
    try:
        yield
    finally:
        progress.set_display(None)
        progress.log.removeHandler(handler)
