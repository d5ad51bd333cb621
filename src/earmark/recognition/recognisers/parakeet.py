"""Parakeet as a recogniser, of 25 European languages."""

from collections.abc import Iterable, Iterator
from functools import partial

from earmark.audio.pieces import Piece
from earmark.recognition.borders import place_exactly
from earmark.recognition.decoding.biasing import Biasing
from earmark.recognition.hypotheses import is_noise, may_be_reply, unexplained, with_skipped
from earmark.recognition.networks import parakeet
from earmark.recognition.recognisers.protocol import Recogniser, Utterance, in_order


class ParakeetRecogniser(Recogniser):
    identifies_language = True

    def knows(self, language: str) -> bool:
        return language in parakeet.LANGUAGES

    def windows(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        return iter(pieces)

    def recognise(self, window: Piece, language: str | None, biasing: Biasing) -> list[Utterance]:
        decode = partial(parakeet.load().recognise, language=language, biasing=biasing)
        words = with_skipped(decode, window, decode(window.samples))
        if is_noise(window, words):
            return [Utterance.not_understood(window)] * may_be_reply(window)
        gaps = [window[first:last] for first, last in unexplained(window, words)]
        left = Piece.joined([window[:0], *gaps]) if words else window
        return list(in_order(place_exactly(window, words), language, left))


RECOGNISER = ParakeetRecogniser()
