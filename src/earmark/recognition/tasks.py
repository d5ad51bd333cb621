"""Recognition as tasks that can be done anywhere, and whose outcomes can be kept.

A task's outcome depends on nothing but the task, the names and the models. That is what lets an
interrupted recording resume, and a cluster share the work, with the same transcript in the end.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from earmark import __version__
from earmark.models import runtime
from earmark.models.catalog import EARS, IDENTIFIER, PARAKEET, WHISPER
from earmark.models.store import identity, prepare
from earmark.recognition import foreign, routing
from earmark.recognition.guide import Guide
from earmark.recognition.listening import Heard
from earmark.recognition.routing import Stretch
from earmark.recognition.segmenting import Said
from earmark.text.languages import taught_codes, taught_path

# Rows of what JSON can hold.
Outcome = Sequence[Sequence[Any]]
MODELS = {"first": PARAKEET, "told": PARAKEET, "whisper": WHISPER, "taught": EARS}


class Task(NamedTuple):
    step: Literal["first", "told", "whisper", "taught"]
    stretch: Stretch
    language: str | None = None

    def key(self) -> bytes:
        piece, stretch = self.stretch.piece, self.stretch
        settings = self.step, self.language, stretch.spoken, stretch.amid_foreign
        return digest(repr(settings).encode(), piece.places.tobytes(), piece.frames.tobytes())

    def perform(self, guide: Guide) -> Outcome:
        piece, code = self.stretch.piece, self.language
        if self.step == "first":
            return self._parts(routing.first_hearing(self.stretch, guide))
        if self.step == "told":
            return self._parts(routing.told(self.stretch, guide, code))
        if not code:
            heard = foreign.hear_any(piece, guide)
        else:
            heard = (foreign.hear if self.step == "whisper" else foreign.hear_taught)(
                piece, code, guide
            )
        return [(said.words, said.language, said.missed) for said in heard]

    def _parts(self, found: list[Stretch]) -> Outcome:
        at = self.stretch.piece.places.searchsorted
        return [(int(at(s.piece.places[:1]).sum()), len(s.piece), s.words, s.spoken) for s in found]

    def stretches(self, outcome: Outcome) -> list[Stretch]:
        piece = self.stretch.piece
        return [
            Stretch(piece[first : first + size], words and _words(words), spoken)
            for first, size, words, spoken in outcome
        ]

    def said(self, outcome: Outcome) -> list[Said]:
        return [Said(_words(words), code, gap and tuple(gap)) for words, code, gap in outcome]


def _words(rows: Outcome) -> list[Heard]:
    return [Heard(*row) for row in rows]


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def equipment() -> dict[str, str]:
    """What must be the same wherever and whenever a recording's tasks are done."""
    models = {model.variable: identity(model) for model in (PARAKEET, WHISPER, IDENTIFIER, EARS)}
    taught = {
        f"taught language {code}": digest(taught_path(code).read_bytes()).hex()
        for code in taught_codes()
    }
    return {"version of Earmark": __version__} | models | taught


class Crew(Protocol):
    def threads(self) -> int: ...

    def submit(self, task: Task) -> Future[Outcome]: ...


@dataclass
class Cores:
    """This computer's."""

    guide: Guide

    def threads(self) -> int:
        return runtime.thread_count()

    def submit(self, task: Task) -> Future[Outcome]:
        prepare(MODELS[task.step])
        return runtime.in_background(lambda: task.perform(self.guide))


class Journal(Protocol):
    """The outcomes of the work on one recording. Only the thread that waits for them uses it."""

    def get(self, key: bytes) -> Outcome | None: ...

    def put(self, key: bytes, outcome: Outcome) -> None: ...
