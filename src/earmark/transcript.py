"""The values that every stage shares. Times are seconds, or `None` for text with no audio."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from earmark.text.words import join


@dataclass(frozen=True, slots=True)
class Word:
    """A word with its punctuation. `confidence` runs from 0 to 1, if its source gave one."""

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Segment:
    """A sentence, or a cue of an imported transcript. If not `understood`, it has only its times."""

    text: str
    start: float | None = None
    end: float | None = None
    language: str | None = None
    speaker: str | None = None
    words: tuple[Word, ...] = ()
    translation: str | None = None
    understood: bool = True

    @classmethod
    def of(cls, words: Iterable[Word], language: str | None = None) -> "Segment":
        words = tuple(words)
        text = join(word.text for word in words)
        return cls(text, words[0].start, words[-1].end, language, words=words)


@dataclass(frozen=True)
class Transcript:
    """What was said, verbatim. `language` is the one with the most text."""

    segments: tuple[Segment, ...]
    duration: float | None = None

    @cached_property
    def text(self) -> str:
        return join(segment.text for segment in self.segments)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for segment in self.segments for word in segment.words)

    @cached_property
    def language(self) -> str | None:
        amounts: dict[str, int] = {}
        for segment in self.segments:
            if segment.language:
                amounts[segment.language] = amounts.get(segment.language, 0) + len(segment.words)
        return max(amounts, key=amounts.__getitem__, default=None)

    def located_words(self) -> Iterator[tuple[int, int, Word, Segment]]:
        """Each word with its character range in `text`, and its segment."""
        end = 0
        for segment in self.segments:
            for word in segment.words:
                start = self.text.index(word.text, end)
                end = start + len(word.text)
                yield start, end, word, segment


@dataclass(frozen=True, slots=True)
class Recording:
    """An entry in an archive. `audio` is `None` for a transcript that came without any."""

    id: int
    name: str
    source: str
    date: datetime.date | None
    duration: float | None
    language: str | None = None
    audio: Path | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search found."""

    text: str
    recording: Recording | None
    speaker: str | None
    start: float | None
    end: float | None
    score: float


@dataclass(frozen=True, slots=True)
class Answer(Hit):
    """The words that answer a question. `context` holds the sentences that they stand in."""

    context: str
