"""Whisper as a recogniser, and knowing when it has not understood."""

from collections.abc import Iterable, Iterator
from functools import partial

from earmark.audio.pieces import Piece
from earmark.audio.windows import pack
from earmark.models.catalogue import WHISPER
from earmark.models.languages import taught_codes
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.hypotheses import Recognised, confidence, is_voiced, place, unexplained
from earmark.recognition.language_id import (
    european_share,
    identified,
    likeliest_european,
    likeliest_taught,
)
from earmark.recognition.networks import parakeet, whisper
from earmark.recognition.recognisers.parakeet import RECOGNISER as PARAKEET
from earmark.recognition.recognisers.protocol import Recogniser, Utterance, in_order
from earmark.recognition.recognisers.taught import RECOGNISER as TAUGHT
from earmark.text.languages import NAMES

# Whisper transcribes these well. It gives its other languages' names to their neighbours too,
# so in those it must be much surer of its words.
WELL_KNOWN = parakeet.LANGUAGES | set(
    "af ar az be bs ca cy fa gl he hi id is ja kk ko mk ms nn no sr ta th tl tr ur vi "
    "yue zh".split()
)
# It has a token for Amharic, but gets more characters wrong than there are.
UNUSABLE = {"am"}
LEAST_LANGUAGE_PROBABILITY = 0.45
SHORT_SECONDS = 6
# Mean log-probabilities of a token.
LEAST_LIKELIHOOD, LEAST_LIKELIHOOD_IF_LITTLE_KNOWN, LEAST_LIKELIHOOD_OVER_PARAKEET = (
    -1.0,
    -0.3,
    -0.62,
)
SHAKY = -0.7  # below this, the words must also account for most of the speech
LEAST_PARAKEET_CONFIDENCE = 0.42
PERHAPS_TAUGHT = 0.55
# Each further pass costs a whole window.
MOST_PASSES = 4


class WhisperRecogniser(Recogniser):
    identifies_language = True

    def knows(self, language: str) -> bool:
        return language in NAMES

    def windows(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        return pack(pieces)

    def recognise(self, window: Piece, language: str | None, biasing: Biasing) -> list[Utterance]:
        """What it can make nothing of goes to a taught language that it is somewhat like."""
        found = _recognise(window, language, biasing)
        is_open = not language and taught_codes() and not any(own.words for own in found)
        code = likeliest_taught(identified(window), PERHAPS_TAUGHT) if is_open else None
        return TAUGHT.recognise(window, code, biasing) if code else found


RECOGNISER = WhisperRecogniser()


def _recognise(window: Piece, language: str | None, biasing: Biasing) -> list[Utterance]:
    """`language` is the user's word for it, and overrules the model's."""
    if language in UNUSABLE:
        return [Utterance.not_understood(window)]
    model = whisper.load(WHISPER)
    encoded = biasing.encoded(model.encode, window.samples)
    transcribe = partial(_transcribe, model, biasing, encoded, window)
    if language:
        return transcribe(language, LEAST_LIKELIHOOD)
    spoken = model.languages(encoded)
    language = max(spoken, key=spoken.__getitem__)
    # A strong accent draws the model towards the speaker's mother tongue in a short clip.
    if window.spoken_seconds < SHORT_SECONDS and european_share(spoken) > 1 / 3:
        language = likeliest_european(spoken)
        heard = transcribe(language, LEAST_LIKELIHOOD_OVER_PARAKEET)
        return (
            heard if any(said.words for said in heard) else _by_parakeet(window, language, biasing)
        )
    if spoken[language] < LEAST_LANGUAGE_PROBABILITY or language in UNUSABLE:
        return [Utterance.not_understood(window)]
    least = LEAST_LIKELIHOOD if language in WELL_KNOWN else LEAST_LIKELIHOOD_IF_LITTLE_KNOWN
    return transcribe(language, least)


def _by_parakeet(window: Piece, language: str, biasing: Biasing) -> list[Utterance]:
    words = [word for own in PARAKEET.recognise(window, language, biasing) for word in own.words]
    # A moment's word is allowed to be doubtful; longer speech that is, is nonsense.
    if words and (window.spoken_seconds < 1 or confidence(words) > LEAST_PARAKEET_CONFIDENCE):
        return [Utterance(words, language)]
    return [Utterance.not_understood(window)]


def _transcribe(
    model: whisper.Whisper,
    biasing: Biasing,
    encoded: whisper.Encoded,
    window: Piece,
    language: str,
    least: float,
) -> list[Utterance]:
    words: list[Recognised] = []
    left = window
    for attempt in range(1, MOST_PASSES + 1):
        decoded = model.decode(encoded, language, biasing=biasing)
        # Expected names make the words less likely, which must not cost the speech itself.
        if biasing.scorer(lambda: model.tokens) and (decoded.likelihood < least or decoded.looped):
            decoded = decoded.unbiased or decoded
        if decoded.likelihood < least or (decoded.looped and language not in WELL_KNOWN):
            break
        found = [word for word in model.words(decoded) if is_voiced(left, word)]
        words += place(left, found)
        # Whisper skips sentences too. Hear all that it skipped together, without the rest.
        gaps = [left[first:last] for first, last in unexplained(left, found)]
        left = Piece.joined(gaps) if gaps else left[:0]
        # Unlikely words that fit only a part of the speech were made up.
        if (
            attempt == 1
            and decoded.likelihood < SHAKY
            and left.spoken_seconds > window.spoken_seconds / 3
        ):
            return [Utterance.not_understood(window)]
        if not gaps or not found or attempt == MOST_PASSES:
            break
        encoded = biasing.encoded(model.encode, left.samples)
    return list(in_order(sorted(words, key=lambda word: word.start), language, left))
