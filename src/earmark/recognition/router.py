"""Choosing a recogniser for each stretch of speech.

Parakeet hears everything first, and is unsure of languages that it does not know. Only then, and
on a few samples, is the language identified from the sound.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from earmark.audio.pieces import FRAME_SECONDS, Piece, in_frames
from earmark.core.sample import SAMPLE_RATE
from earmark.models.catalogue import IDENTIFIER
from earmark.models.text_language import steadiest
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.hypotheses import (
    DOUBTFUL,
    Recognised,
    confidence,
    is_noise,
    place,
    unexplained,
    with_skipped,
)
from earmark.recognition.networks import parakeet, whisper
from earmark.recognition.recognisers.taught import likeliest

# One route for all of Parakeet's languages. The rest lead to Whisper: a language's code, or speech
# that Parakeet could make nothing of although its neighbours are European.
EUROPEAN, UNSURE = "european", "unsure"
SAMPLE_EVERY, FIRST_SAMPLE = 16, 2
FOREIGN_WATCH = 3
IDENTIFIED_FRAMES, IDENTIFIER_PADDING = in_frames(6), 3 * SAMPLE_RATE // 2
# Parakeet's mean confidence: where it is as likely to know the language as not, and where it does.
EVEN, TRUSTED = 0.68, 0.86
# With less probability than this on Parakeet's languages, it need not listen.
SURELY_FOREIGN = 0.05
SUSTAINED_DOUBT, SUSTAINED_SECONDS = 0.78, 6
# In log-odds. A tie goes to Parakeet, which is ten times as fast.
HEAD_START, CHANGE_COST = 1.0, 3.5
LOOKAHEAD = 6
SURELY_TAUGHT, TAUGHT_SHARE = 0.74, 0.97


@dataclass(frozen=True)
class Stretch:
    """A piece, with Parakeet's words and the languages' probabilities where they were asked for."""

    piece: Piece
    words: list[Recognised] | None = None
    spoken: dict[str, float] | None = None
    amid_foreign: bool = False


def identified(piece: Piece) -> dict[str, float]:
    model, samples = whisper.load(IDENTIFIER), piece[:IDENTIFIED_FRAMES].samples
    return model.languages(model.encode(samples, len(samples) + IDENTIFIER_PADDING))


def _spoken(piece: Piece) -> dict[str, float]:
    """The identifier's probabilities, most of which go to a taught language that fits them."""
    spoken = identified(piece)
    if taught := likeliest(spoken, SURELY_TAUGHT):
        spoken = {code: (1 - TAUGHT_SHARE) * share for code, share in spoken.items()}
        spoken[taught] = spoken.get(taught, 0) + TAUGHT_SHARE
    return spoken


def european_share(spoken: dict[str, float]) -> float:
    return sum(spoken.get(code, 0) for code in parakeet.LANGUAGES)


def likeliest_european(spoken: dict[str, float]) -> str:
    return max(sorted(parakeet.LANGUAGES), key=spoken.__getitem__)


def _is_foreign(spoken: dict[str, float] | None) -> bool:
    return spoken is not None and european_share(spoken) < SURELY_FOREIGN


def sample(pieces: Iterable[Piece]) -> Iterator[Stretch]:
    """Identify now and then, and all through foreign speech to spare Parakeet the trouble."""
    watch_until = -1
    for number, piece in enumerate(pieces):
        due = number % SAMPLE_EVERY == FIRST_SAMPLE or number <= watch_until
        spoken = _spoken(piece) if due else None
        yield Stretch(piece, spoken=spoken, amid_foreign=number <= watch_until)
        if _is_foreign(spoken):
            watch_until = number + FOREIGN_WATCH


def first_hearing(stretch: Stretch, biasing: Biasing) -> list[Stretch]:
    """The stretch with the evidence that it needs, split if Parakeet followed only a part."""
    piece, spoken, model = stretch.piece, stretch.spoken, parakeet.load
    if stretch.amid_foreign and _is_foreign(spoken) and not is_noise(piece, []):
        return [stretch]
    frames = biasing.encoded(model().encode, piece.samples)
    words, language = model().words(frames, None, biasing), None
    if confidence(words) < TRUSTED and not is_noise(piece, words):
        spoken = spoken or _spoken(piece)
        if _is_foreign(spoken) and confidence(words) < EVEN:
            return [Stretch(piece, place(piece, words), spoken)]
        # When it is unsure, Parakeet may spell an accent in another alphabet.
        if confidence(words) < EVEN + 0.1 or parakeet.mixes_scripts(words):
            language = likeliest_european(spoken)
            words = model().words(frames, language, biasing)
    words = with_skipped(
        partial(model().recognise, language=language, biasing=biasing), piece, words
    )
    return list(_split(piece, words, spoken))


def told(stretch: Stretch, biasing: Biasing, language: str | None = None) -> list[Stretch]:
    """Parakeet's hearing of a stretch that is known to be its own."""
    piece, recognise = (
        stretch.piece,
        partial(parakeet.load().recognise, language=language, biasing=biasing),
    )
    words = with_skipped(recognise, piece, recognise(piece.samples))
    return [] if is_noise(piece, words) else [Stretch(piece, place(piece, words))]


def _split(
    piece: Piece, words: list[Recognised], spoken: dict[str, float] | None
) -> Iterator[Stretch]:
    if is_noise(piece, words):
        return
    placed, reached = place(piece, words), 0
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
            yield Stretch(piece[first:last], [], _spoken(piece[first:last]))
        reached = last


def _evidence(stretch: Stretch) -> dict[str, float]:
    """How well each route fits, as a probability raised to a power that grows with the length."""
    shares = {EUROPEAN: 1.0}
    if stretch.spoken:
        shares = {c: p for c, p in stretch.spoken.items() if c not in parakeet.LANGUAGES}
        shares[EUROPEAN] = european_share(stretch.spoken) + 1e-3
    odds = 18 * (confidence(stretch.words) - EVEN) if stretch.words else -3.0
    shares[EUROPEAN] *= math.exp(max(odds, -5) + HEAD_START)
    total, weight = sum(shares.values()), min(stretch.piece.spoken_seconds / 2, 1.2)
    return {route: (share / total) ** weight for route, share in shares.items()}


def _is_beyond_parakeet(stretch: Stretch) -> bool:
    """Whisper does better on what Parakeet doubts, but a scrap is seldom worth a whole window."""
    sureness, seconds = confidence(stretch.words or []), stretch.piece.spoken_seconds
    sounds_foreign = stretch.spoken is not None and european_share(stretch.spoken) < 0.5
    if seconds >= SUSTAINED_SECONDS:
        return sureness < SUSTAINED_DOUBT
    return seconds >= 1.5 and sureness < DOUBTFUL and sounds_foreign


def route(stretches: Iterable[Stretch]) -> Iterator[tuple[str, Stretch]]:
    """Each stretch's route, chosen with its neighbours in view."""
    waiting: deque[tuple[Stretch, dict[str, float]]] = deque()
    settled: list[dict[str, float]] = []

    def decide() -> tuple[str, Stretch]:
        chosen = steadiest(settled + [fits for _, fits in waiting], CHANGE_COST)[len(settled)]
        settled[:] = [{chosen: 1.0}]
        stretch = waiting.popleft()[0]
        return UNSURE if chosen == EUROPEAN and _is_beyond_parakeet(stretch) else chosen, stretch

    for stretch in stretches:
        waiting.append((stretch, _evidence(stretch)))
        if len(waiting) > LOOKAHEAD:
            yield decide()
    while waiting:
        yield decide()
