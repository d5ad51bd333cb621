"""Gathering the evidence for routing.

Parakeet tries everything first, and is unsure of languages that it does not know. Only then, and
on a few samples, is the language identified from the sound.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from earmark.audio.pieces import FRAME_SECONDS, Piece
from earmark.recognition.borders import place_exactly
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.hypotheses import (
    Recognised,
    confidence,
    is_noise,
    may_be_reply,
    place,
    unexplained,
    with_skipped,
)
from earmark.recognition.language_id import is_foreign, likeliest_european, spoken_languages
from earmark.recognition.networks import parakeet

SAMPLE_EVERY, FIRST_SAMPLE = 16, 2
FOREIGN_WATCH = 3
# Parakeet's mean confidence: where it is as likely to know the language as not, and where it does.
EVEN, TRUSTED = 0.68, 0.86
# So little speech cannot tell its own language.
BRIEF_SECONDS = 0.8


@dataclass(frozen=True)
class Stretch:
    """A piece, with Parakeet's words and the languages' probabilities where they were asked for."""

    piece: Piece
    words: list[Recognised] | None = None
    spoken: dict[str, float] | None = None
    amid_foreign: bool = False
    # What other recordings tell of it.
    language: str | None = None


def sample(pieces: Iterable[Piece]) -> Iterator[Stretch]:
    """Identify now and then, and all through foreign speech to spare Parakeet the trouble."""
    watch_until = -1
    for number, piece in enumerate(pieces):
        due = number % SAMPLE_EVERY == FIRST_SAMPLE or number <= watch_until
        spoken = spoken_languages(piece) if due else None
        yield Stretch(piece, spoken=spoken, amid_foreign=number <= watch_until)
        if is_foreign(spoken):
            watch_until = number + FOREIGN_WATCH


def first_pass(stretch: Stretch, biasing: Biasing) -> list[Stretch]:
    """The stretch with the evidence that it needs, split if Parakeet followed only a part."""
    piece, spoken, model = stretch.piece, stretch.spoken, parakeet.load
    if stretch.amid_foreign and is_foreign(spoken) and not is_noise(piece, []):
        return [stretch]
    frames = model().encode(piece.samples, biasing)
    words, language = model().words(frames, None, biasing), None
    if confidence(words) < TRUSTED and not is_noise(piece, words):
        spoken = spoken or spoken_languages(piece)
        if is_foreign(spoken) and confidence(words) < EVEN:
            return [Stretch(piece, place(piece, words), spoken)]
        # When it is unsure, Parakeet may spell an accent in another alphabet.
        if confidence(words) < EVEN + 0.1 or parakeet.mixes_scripts(words):
            language = likeliest_european(spoken)
            words = model().words(frames, language, biasing)
    words = with_skipped(
        partial(model().recognise, language=language, biasing=biasing), piece, words
    )
    return list(_split(piece, words, spoken))


def _split(
    piece: Piece, words: list[Recognised], spoken: dict[str, float] | None
) -> Iterator[Stretch]:
    if is_noise(piece, words):
        # With no evidence of its own, it goes the way of its neighbours.
        yield from [Stretch(piece, [])] * may_be_reply(piece)
        return
    if not words and not unexplained(piece, words):
        yield Stretch(piece, [], spoken)
        return
    placed, reached = place_exactly(piece, words), 0
    for first, last in [*unexplained(piece, words), (len(piece), len(piece))]:
        inside = (reached * FRAME_SECONDS, first * FRAME_SECONDS)
        said = [
            at
            for word, at in zip(words, placed, strict=True)
            if inside[0] <= word.start + 0.02 < inside[1]
        ]
        if said:
            yield Stretch(piece[reached:first], said, spoken)
        if last > first:
            yield Stretch(piece[first:last], [], spoken_languages(piece[first:last]))
        reached = last
