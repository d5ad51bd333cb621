"""Getting every word out of a piece, and none that is not there."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import Samples
from earmark.audio.pieces import FRAME_SECONDS, MAYBE, SURELY, Piece, in_frames, runs
from earmark.models.runtime import Floats
from earmark.transcript import Word


class Heard(NamedTuple):
    """A word as a recogniser gives it, timed from the start of the samples that it was given."""

    text: str
    start: float
    end: float
    confidence: float


Recognise = Callable[[Samples], list[Heard]]

# This much sure speech with no word on it has been skipped, and is heard again by itself.
LEAST_SKIPPED = in_frames(0.8)
REACH = in_frames(0.13)
# So is a short reply that stands between pauses.
CLEARLY, SHORTEST_WORD = 0.95, in_frames(0.2)
DOUBTFUL, SURE = 0.5, 0.85


def confidence(words: Sequence[Heard]) -> float:
    return fmean(word.confidence for word in words) if words else 0.0


def with_skipped(recognise: Recognise, piece: Piece, words: list[Heard]) -> list[Heard]:
    """Recognisers drop whole sentences when a piece holds several voices. Go back for them."""
    found = list(words)
    for first, last in _skipped(piece, words):
        early = max(first - REACH, 0)
        part, shift = piece[early : last + REACH], early * FRAME_SECONDS
        again = [
            word._replace(start=word.start + shift, end=word.end + shift)
            for word in with_skipped(recognise, part, recognise(part.samples))
            if first <= in_frames(shift + (word.start + word.end) / 2) < last
        ]
        if confidence(again) > DOUBTFUL:
            found += again
    return sorted(found, key=lambda word: word.start)


def _skipped(piece: Piece, words: list[Heard]) -> list[tuple[int, int]]:
    size = len(piece)
    wordless = np.ones(size, bool)
    for word in words:
        wordless[in_frames(word.start) : in_frames(word.end)] = False
    gaps = runs(wordless)
    if gaps and max(last - first for first, last in gaps) > size - 4 * REACH:
        # Hearing the same audio again would change nothing, so try its halves.
        if size < 16 * REACH:
            return []
        middle = size // 4 + int(piece.speech[size // 4 : -size // 4].argmin())
        gaps = [(0, middle), (middle, size)]
    return [(first, last) for first, last in gaps if _holds_speech(piece.speech[first:last])]


def _holds_speech(speech: Floats) -> bool:
    alone = [speech[a:b] for a, b in runs(speech > SURELY) if a > 0 and b < len(speech)]
    return bool((speech > SURELY).sum() >= LEAST_SKIPPED) or any(map(_is_clear, alone))


def _is_clear(speech: Floats) -> bool:
    return bool((speech > CLEARLY).sum() >= SHORTEST_WORD)


def place(piece: Piece, word: Heard) -> Word:
    """The word at its time in the recording, without the silence on either side."""
    first = min(in_frames(word.start), len(piece) - 1)
    last = min(max(in_frames(word.end), first + 1), len(piece))
    # A word cannot span a pause that was shortened: it lies on the side with more of its speech.
    jumps = first + 1 + np.flatnonzero(np.diff(piece.places[first:last]) > 1)
    sides = zip([first, *jumps], [*jumps, last], strict=True)
    first, last = max(sides, key=lambda side: piece.speech[side[0] : side[1]].sum())
    spoken = first + np.flatnonzero(piece.speech[first:last] > MAYBE)
    if len(spoken):
        first, last = max(first, spoken[0] - 1), min(last, spoken[-1] + 2)
    span = piece[first:last]
    return Word(word.text, round(span.start, 3), round(span.end, 3), round(word.confidence, 3))


def is_noise(piece: Piece, words: list[Heard]) -> bool:
    """Whether these are the "Whoa!" and "Yeah." that recognisers write for barks and sneezes."""
    if _is_clear(piece.speech):
        return False
    return confidence(words) < (SURE if len(words) < 4 else DOUBTFUL)
