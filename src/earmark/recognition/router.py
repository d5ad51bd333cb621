"""Choosing a recogniser for each stretch of speech, among those in the catalogue."""

import math
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from earmark.audio.pieces import Piece
from earmark.core.viterbi import steady_labels
from earmark.models import catalogue
from earmark.models.catalogue import PARAKEET, WHISPER, Model
from earmark.models.languages import taught_codes
from earmark.recognition.first_pass import BRIEF_SECONDS, EVEN, Stretch
from earmark.recognition.hypotheses import DOUBTFUL, confidence
from earmark.recognition.language_id import european_share
from earmark.recognition.networks import parakeet
from earmark.recognition.recognisers.protocol import Recogniser, Utterance
from earmark.text.languages import NAMES

# A route is a language's code, or one for all of Parakeet's languages, or one for speech that
# Parakeet could make nothing of although its neighbours are European.
EUROPEAN, UNSURE = "european", "unsure"
SUSTAINED_DOUBT, SUSTAINED_SECONDS = 0.78, 6
# In log-odds. A tie goes to Parakeet, which is ten times as fast.
HEAD_START, CHANGE_COST = 1.0, 3.5
LOOKAHEAD = 6


class Assignment(NamedTuple):
    """A window of speech for the recogniser of `model`, and the language to tell it."""

    model: Model
    window: Piece
    language: str | None
    # Where the words of the first pass stand, nothing is left to do.
    found: Utterance | None = None


def recogniser_of(model: Model) -> Recogniser:
    found: Recogniser = import_module(str(model.recogniser)).RECOGNISER
    return found


def assign(
    stretches: Iterable[Stretch], language: str | None, only: Model | None = None
) -> Iterator[Assignment]:
    rest = iter(stretches)
    if not (first := next(rest, None)):
        return
    stretches, language = chain([first], rest), language or first.language
    routed = (
        ((language, stretch) for stretch in stretches) if language or only else _routed(stretches)
    )
    for route, run in groupby(routed, itemgetter(0)):
        model = only or _model_for(str(route))
        recogniser = recogniser_of(model)
        told = language if recogniser.identifies_language or route == EUROPEAN else route
        for is_done, alike in groupby(run, _is_done):
            if is_done:
                for _, own in alike:
                    yield Assignment(
                        model, own.piece, told, Utterance.of(own.words or [], own.piece)
                    )
            else:
                windows = recogniser.windows(stretch.piece for _, stretch in alike)
                yield from (Assignment(model, window, told) for window in windows)


def _is_done(routed: tuple[str | None, Stretch]) -> bool:
    return routed[0] == EUROPEAN and routed[1].words is not None


def _model_for(route: str) -> Model:
    knowing = (m for m in catalogue.MODELS if m.recogniser and recogniser_of(m).knows(route))
    return PARAKEET if route == EUROPEAN else next(knowing, WHISPER)


def _routed(stretches: Iterable[Stretch]) -> Iterator[tuple[str | None, Stretch]]:
    """Each stretch's route, chosen with its neighbours in view."""
    for stretch, route in steady_labels(stretches, evidence, CHANGE_COST, LOOKAHEAD):
        yield UNSURE if route == EUROPEAN and _is_beyond_parakeet(stretch) else route, stretch


def evidence(stretch: Stretch) -> dict[str, float]:
    """How well each route fits, as a probability raised to a power that grows with the length."""
    shares = {EUROPEAN: 1.0}
    if not stretch.spoken and (not stretch.words or stretch.piece.spoken_seconds <= BRIEF_SECONDS):
        return dict.fromkeys([*NAMES, *taught_codes()], math.exp(-HEAD_START)) | shares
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
