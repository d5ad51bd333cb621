"""Recognition as tasks that can be done anywhere, and whose outcomes can be kept.

A task's outcome depends on nothing but the task, the names and the models. That is what lets an
interrupted recording resume, and a cluster share the work, with the same transcript in the end.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain, groupby, takewhile
from operator import itemgetter
from typing import NamedTuple, Protocol, TypeVar

from earmark.core import __version__
from earmark.core.journal import Journal, Outcome, digest
from earmark.models import catalogue, runtime
from earmark.models.catalogue import PARAKEET, TRANSLATOR, Model
from earmark.models.languages import taught_codes, taught_path
from earmark.models.store import identity, prepare
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.first_pass import Stretch, first_pass
from earmark.recognition.hypotheses import Recognised
from earmark.recognition.recognisers.protocol import Utterance
from earmark.recognition.router import recogniser_of
from earmark.speakers.embeddings import track_of

Item = TypeVar("Item")


class Task(NamedTuple):
    """Work for the recogniser of `model`. With no model, it is the first pass.

    The last row of an outcome is the voice track, for a task `with_voices`.
    """

    model: Model | None
    stretch: Stretch
    language: str | None = None
    with_voices: bool = False

    def key(self) -> bytes:
        piece, stretch = self.stretch.piece, self.stretch
        job = self.model and self.model.job
        evidence = stretch.spoken, stretch.amid_foreign, stretch.expected
        settings = job, self.language, self.with_voices, *evidence
        return digest(repr(settings).encode(), piece.places.tobytes(), piece.frames.tobytes())

    def perform(self, biasing: Biasing) -> Outcome:
        if not self.with_voices:
            return self._recognised(biasing)
        biasing = biasing.remembering() if self.model in (None, PARAKEET) else biasing
        return [*self._recognised(biasing), track_of(self.stretch.piece, biasing).as_row()]

    def _recognised(self, biasing: Biasing) -> Outcome:
        piece = self.stretch.piece
        if self.model:
            recogniser, expected = recogniser_of(self.model), self.stretch.expected
            if expected and not self.language:
                found = recogniser.choose(piece, expected, biasing)
            else:
                found = recogniser.recognise(piece, self.language, biasing)
            return [(own.words, own.language, own.missed, own.belief) for own in found]
        return [
            (
                int(piece.places.searchsorted(s.piece.places[:1]).sum()),
                len(s.piece),
                s.words,
                s.spoken,
            )
            for s in first_pass(self.stretch, biasing)
        ]

    def stretches(self, outcome: Outcome) -> list[Stretch]:
        piece = self.stretch.piece
        return [
            Stretch(piece[first : first + size], words and _words(words), spoken)
            for first, size, words, spoken in outcome
        ]

    def utterances(self, outcome: Outcome) -> list[Utterance]:
        return [
            Utterance(_words(words), code, gap and tuple(gap), belief)
            for words, code, gap, belief in outcome
        ]


def _words(rows: Outcome) -> list[Recognised]:
    return [Recognised(*row) for row in rows]


def fingerprint(*also: Model) -> dict[str, str]:
    """What must be the same wherever and whenever a recording's tasks are done."""
    models = {
        model.variable: identity(model)
        for model in catalogue.MODELS
        if (model.family.is_speech and model is not TRANSLATOR) or model in also
    }
    taught = {
        f"taught language {code}": digest(taught_path(code).read_bytes()).hex()
        for code in taught_codes()
    }
    return {"version of Earmark": __version__} | models | taught


class Executor(Protocol):
    def threads(self) -> int: ...

    def submit(self, task: Task) -> Future[Outcome]: ...


@dataclass
class LocalExecutor:
    biasing: Biasing

    def threads(self) -> int:
        return runtime.thread_count()

    def submit(self, task: Task) -> Future[Outcome]:
        for model in {task.model or PARAKEET, *[PARAKEET] * task.with_voices}:
            prepare(model)
        return runtime.in_background(task.perform, self.biasing)


class Resumable(Protocol):
    @property
    def journal(self) -> Journal | None: ...


Owner = TypeVar("Owner", bound=Resumable)
# What remains to be done, if anything, and how its outcome becomes items.
Job = tuple[Task | None, Callable[[Outcome], list[Item]]]


def across_files(
    executor: Executor, work: Iterable[tuple[Owner, Iterable[Job[Item]]]]
) -> Iterator[tuple[Owner, Iterator[Item]]]:
    """Run the jobs of all files as one stream, and give each file its own results."""

    def start(file: Owner, task: Task | None) -> tuple[bytes | None, Future[Outcome]]:
        """With the key to keep its outcome under, if that is new."""
        key = task.key() if task and file.journal else None
        known = file.journal.get(key) if key and file.journal else None
        if task and known is None:
            return key, executor.submit(task)
        ready: Future[Outcome] = Future()
        ready.set_result(known or ())
        return None, ready

    def finished() -> Iterator[tuple[Owner, list[Item] | None]]:
        # An empty last job lets a file end without waiting for the next one's first result.
        started = (
            ((file, job, key), future)
            for file, jobs in work
            for job in chain(jobs, [None])
            for key, future in [start(file, job[0] if job else None)]
        )
        for (file, job, key), outcome in runtime.in_order(started, executor.threads):
            if key and file.journal:
                file.journal.put(key, outcome)
            yield file, job[1](outcome) if job else None

    for file, entries in groupby(finished(), itemgetter(0)):
        results = takewhile(lambda result: result is not None, map(itemgetter(1), entries))
        yield file, chain.from_iterable(results)
