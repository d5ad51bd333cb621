"""Hearing a window of speech with Whisper, and knowing when it has not understood."""

from collections.abc import Iterator

import numpy as np

from earmark.audio.pieces import FRAME_SECONDS, MAYBE, Piece, in_frames
from earmark.models.catalog import WHISPER
from earmark.recognition import parakeet, whisper
from earmark.recognition.listening import Heard, place, unexplained
from earmark.recognition.segmenting import Said

# Whisper transcribes these well. It gives its other languages' names to their neighbours too,
# so in those it must be much surer of its words.
WELL_KNOWN = parakeet.LANGUAGES | set(
    "af ar az be bs ca cy fa gl he hi id is ja kk ko mk ms nn no sr ta th tl tr ur vi "
    "yue zh".split()
)
# It has a token for Amharic, but gets more characters wrong than there are.
UNUSABLE = {"am"}
LEAST_LANGUAGE_PROBABILITY = 0.45
LEAST_LIKELIHOOD, LEAST_LIKELIHOOD_IF_LITTLE_KNOWN = -1.0, -0.3
# Each further hearing costs a whole window.
MOST_HEARINGS = 4
SKIPPED_SECONDS = 1.0
SPEECH_REACH = in_frames(0.3)


def hear(window: Piece, language: str | None) -> list[Said]:
    """`language` is the user's word for it, and overrules the model's."""
    if language in UNUSABLE:
        return [Said.not_understood(window)]
    model = whisper.load(WHISPER)
    encoded, least = model.encode(window.samples), LEAST_LIKELIHOOD
    if language is None:
        spoken = model.languages(encoded)
        language = max(spoken, key=spoken.__getitem__)
        if spoken[language] < LEAST_LANGUAGE_PROBABILITY or language in UNUSABLE:
            return [Said.not_understood(window)]
        if language not in WELL_KNOWN:
            least = LEAST_LIKELIHOOD_IF_LITTLE_KNOWN
    words: list[Heard] = []
    left = window
    for hearing in range(1, MOST_HEARINGS + 1):
        decoded = model.decode(encoded, language)
        if decoded.likelihood < least or (decoded.looped and language not in WELL_KNOWN):
            break
        found = [word for word in model.words(decoded) if _is_voiced(left, word)]
        words += place(left, found)
        # Whisper skips sentences too. Hear all that it skipped together, without the rest.
        gaps = [left[first:last] for first, last in unexplained(left, found, SKIPPED_SECONDS)]
        left = Piece.joined(gaps) if gaps else left[:0]
        if not gaps or not found or hearing == MOST_HEARINGS:
            break
        encoded = model.encode(left.samples)
    return list(_in_order(sorted(words, key=lambda word: word.start), language, left))


def _is_voiced(piece: Piece, word: Heard) -> bool:
    near = piece.speech[
        max(in_frames(word.start) - SPEECH_REACH, 0) : in_frames(word.end) + SPEECH_REACH
    ]
    return bool((near > MAYBE).any())


def _in_order(words: list[Heard], language: str, left: Piece) -> Iterator[Said]:
    """The words, with what is still unexplained in its place among them."""
    turns = np.searchsorted([word.start for word in words], left.places * FRAME_SECONDS, "left")
    reached = 0
    for turn in np.unique(turns).tolist():
        if (part := left[turns == turn]).spoken_seconds >= SKIPPED_SECONDS or not words:
            if turn > reached:
                yield Said(words[reached:turn], language)
            yield Said.not_understood(part)
            reached = turn
    if words[reached:]:
        yield Said(words[reached:], language)
