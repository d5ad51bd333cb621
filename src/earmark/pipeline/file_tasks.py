"""Whole files as a cluster's tasks: what a worker is sent, does with it, and tells meanwhile."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import uuid4

from earmark.core import progress
from earmark.core.errors import ClusterError, InputError
from earmark.core.extras import needs
from earmark.core.journal import Outcome
from earmark.core.transcript import Transcript
from earmark.models.catalogue import TRANSLATOR, VECTORS
from earmark.pipeline.cluster import as_worker
from earmark.pipeline.recognising import TRANSCRIBING
from earmark.pipeline.runs import Input, Options, Result
from earmark.pipeline.stages import process
from earmark.pipeline.tasks import fingerprint

with needs("cluster"):
    from distributed import Queue, get_worker

Extra = TypeVar("Extra")
SECONDS_BETWEEN_NEWS = 2.0


class File(NamedTuple):
    """`input` has no journal, which stays at home. `known` is what that held."""

    input: Input
    content: bytes | None
    known: dict[bytes, Outcome]

    @classmethod
    def of(cls, input: Input) -> "File":
        try:
            content = input.audio.read_bytes() if isinstance(input.audio, Path) else None
        except OSError:
            content = None  # It then fails as any file does that has gone.
        known = input.journal.outcomes() if input.journal else {}
        return cls(replace(input, journal=None), content, known)


class News(NamedTuple):
    """How far a task has come, and its new outcomes, each with the number of its file."""

    task: int
    seconds: float
    outcomes: list[tuple[int, bytes, Outcome]]


class Done(NamedTuple, Generic[Extra]):
    result: Result
    extra: Extra | None
    messages: list[tuple[int, str]]


def fingerprint_of(options: Options) -> dict[str, str]:
    return fingerprint(VECTORS, *[TRANSLATOR] * options.translate)


@dataclass(frozen=True)
class FileTask(Generic[Extra]):
    """`finish` makes something more of each transcript. News goes to the Dask queue `queue`."""

    number: int
    files: list[File]
    options: Options
    finish: Callable[[Transcript], Extra]
    wanted: dict[str, str]
    queue: str

    def perform(self) -> list[Done[Extra]]:
        # Dask clears this folder of what a killed worker left.
        with (
            as_worker(self.wanted, lambda: fingerprint_of(self.options)),
            TemporaryDirectory(dir=get_worker().local_directory) as folder,
            closing(Queue(self.queue)) as queue,  # type: ignore[no-untyped-call]
            progress.shown_by((reporter := _Reporter(self.number, queue)).display),
            _kept_messages() as messages,
        ):
            copies = _Copies(Path(folder))
            inputs = [
                replace(own.input, audio=copies.add(own), journal=_Journal(at, own.known, reporter))
                for at, own in enumerate(self.files)
            ]
            done = []
            for result in process(inputs, self.options):
                result.error = result.error and InputError(copies.renamed(str(result.error)))
                extra = None if result.error else self.finish(result.transcript)
                said = [(level, copies.renamed(text)) for level, text in messages]
                del messages[: len(said)]
                done.append(Done(result, extra, said))
            reporter.send()
            return done


class _Copies:
    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder, dict[str, str]()

    def add(self, file: File) -> Path | None:
        if not isinstance(original := file.input.audio, Path):
            return None
        # The name may not be allowed here, but the suffix tells the format of headerless sound.
        suffix = original.suffix if original.suffix[1:].isalnum() else ""
        copy = self._folder / f"{uuid4().hex}{suffix}"
        if file.content is not None:
            copy.write_bytes(file.content)
        self._names |= {str(copy): str(original), copy.name: original.name}
        return copy

    def renamed(self, message: str) -> str:
        for copy, original in self._names.items():
            message = message.replace(copy, original)
        return message


class _Reporter:
    def __init__(self, task: int, queue: Any) -> None:
        self.outcomes: list[tuple[int, bytes, Outcome]] = []
        self._task, self._queue, self._seconds, self._sent = task, queue, 0.0, 0.0
        self._state = get_worker().state.tasks[get_worker().get_current_task()]

    @contextmanager
    def display(self, label: str, total: float | None) -> Iterator[progress.Advance]:
        yield self.advance if label == TRANSCRIBING else progress.ignore

    def advance(self, seconds: float) -> None:
        self._seconds += seconds
        if time.monotonic() - self._sent >= SECONDS_BETWEEN_NEWS:
            self.send()

    def send(self) -> None:
        # Dask cannot stop a task that has begun.
        if self._state.state == "cancelled":
            raise ClusterError("Nobody is waiting for these files any more.")
        self._queue.put(pickle.dumps(News(self._task, self._seconds, self.outcomes)))
        self.outcomes, self._sent = [], time.monotonic()


@dataclass
class _Journal:
    file: int
    known: dict[bytes, Outcome]
    reporter: _Reporter

    def outcomes(self) -> dict[bytes, Outcome]:
        return self.known

    def get(self, key: bytes) -> Outcome | None:
        return self.known.get(key)

    def put(self, key: bytes, outcome: Outcome) -> None:
        self.reporter.outcomes.append((self.file, key, outcome))
        self.reporter.advance(0)


_messages: ContextVar[list[tuple[int, str]] | None] = ContextVar("messages", default=None)


def _is_for_this_log(record: logging.LogRecord) -> bool:
    if (kept := _messages.get()) is not None:
        kept.append((record.levelno, record.getMessage()))
    return kept is None


@contextmanager
def _kept_messages() -> Iterator[list[tuple[int, str]]]:
    """Warnings about a file are for the person who added it, and not for the worker's log."""
    progress.log.setLevel(logging.INFO)
    progress.log.addFilter(_is_for_this_log)
    messages: list[tuple[int, str]] = []
    before = _messages.set(messages)
    try:
        yield messages
    finally:
        _messages.reset(before)
