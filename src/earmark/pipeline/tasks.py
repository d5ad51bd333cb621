"""Recognition as tasks that can be done anywhere, and whose outcomes can be kept.

A task's outcome depends on nothing but the task, the names and the models. That is what lets an
interrupted recording resume, and a cluster share the work, with the same transcript in the end.
"""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from earmark import __version__
from earmark.core.journal import Outcome, digest
from earmark.models import runtime
from earmark.models.catalogue import ENCODER_FEATURES, IDENTIFIER, PARAKEET, WHISPER
from earmark.models.languages import taught_codes, taught_path
from earmark.models.store import identity, prepare
from earmark.recognition import router
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.hypotheses import Recognised
from earmark.recognition.recognisers import whisper
from earmark.recognition.router import Stretch
from earmark.recognition.segmenting import Utterance

MODELS = {"first": PARAKEET, "told": PARAKEET, "whisper": WHISPER, "taught": ENCODER_FEATURES}


class Task(NamedTuple):
    step: Literal["first", "told", "whisper", "taught"]
    stretch: Stretch
    language: str | None = None

    def key(self) -> bytes:
        piece, stretch = self.stretch.piece, self.stretch
        settings = self.step, self.language, stretch.spoken, stretch.amid_foreign
        return digest(repr(settings).encode(), piece.places.tobytes(), piece.frames.tobytes())

    def perform(self, biasing: Biasing) -> Outcome:
        piece, code = self.stretch.piece, self.language
        if self.step == "first":
            return self._parts(router.first_hearing(self.stretch, biasing))
        if self.step == "told":
            return self._parts(router.told(self.stretch, biasing, code))
        if not code:
            heard = whisper.hear_any(piece, biasing)
        else:
            heard = (whisper.hear if self.step == "whisper" else whisper.hear_taught)(
                piece, code, biasing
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

    def said(self, outcome: Outcome) -> list[Utterance]:
        return [Utterance(_words(words), code, gap and tuple(gap)) for words, code, gap in outcome]


def _words(rows: Outcome) -> list[Recognised]:
    return [Recognised(*row) for row in rows]


def fingerprint() -> dict[str, str]:
    """What must be the same wherever and whenever a recording's tasks are done."""
    models = {
        model.variable: identity(model)
        for model in (PARAKEET, WHISPER, IDENTIFIER, ENCODER_FEATURES)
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
    """This computer's."""

    biasing: Biasing

    def threads(self) -> int:
        return runtime.thread_count()

    def submit(self, task: Task) -> Future[Outcome]:
        prepare(MODELS[task.step])
        return runtime.in_background(lambda: task.perform(self.biasing))
