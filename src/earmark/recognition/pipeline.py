"""From files to transcripts, with every core kept busy across the borders between files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from earmark import progress
from earmark.audio.decode import Audio
from earmark.audio.pieces import Piece, cut
from earmark.errors import InputError
from earmark.models.runtime import in_background, in_parallel
from earmark.recognition import parakeet
from earmark.recognition.listening import Heard, is_noise, place, splice, with_skipped
from earmark.text import identify
from earmark.text.languages import NAMES, language_code
from earmark.text.words import sentences
from earmark.transcript import Segment, Transcript, Word

# A file's stream of pieces ends with its length in seconds, or with why it cannot be read.
Ending = float | InputError


def transcribe(path: str | os.PathLike[str], *, language: str | None = None) -> Transcript:
    """The words of an audio or video file, with their times."""
    (result,) = transcribe_all([Path(path).expanduser()], language=language)
    if isinstance(result, InputError):
        raise result
    return result


def transcribe_all(
    paths: Sequence[Path], *, language: str | None = None
) -> Iterator[Transcript | InputError]:
    """A result for each file, in order, as soon as it is ready."""
    code = language_code(language) if language else None
    if code and code not in parakeet.LANGUAGES:
        raise InputError(f"Parakeet does not know {NAMES[code]}. See the docs for its languages.")
    if not code:
        in_background(identify.load)
    with progress.task("Transcribing", sum(map(_expected_seconds, paths))) as advance:
        for _, heard in groupby(in_parallel(_hear, _pieces(paths, advance)), itemgetter(0)):
            yield _assemble((item for _, item in heard), code)


def _expected_seconds(path: Path) -> float:
    with suppress(InputError), Audio(path) as audio:
        return audio.expected_seconds or 0
    return 0


def _pieces(
    paths: Sequence[Path], advance: progress.Advance
) -> Iterator[tuple[int, Piece | Ending]]:
    for number, path in enumerate(paths):
        try:
            with Audio(path) as audio:
                reached = 0.0
                for piece in cut(audio.blocks()):
                    parakeet.load()  # here, where a first download can be interrupted
                    yield number, piece
                    advance(piece.end - reached)
                    reached = piece.end
                advance(audio.seconds_read - reached)
                yield number, audio.seconds_read
        except InputError as error:
            yield number, error


def _hear(item: tuple[int, Piece | Ending]) -> tuple[int, list[Heard] | Ending]:
    number, piece = item
    if not isinstance(piece, Piece):
        return number, piece
    recognise = parakeet.load().recognise
    words = with_skipped(recognise, piece, recognise(piece.samples))
    return number, [] if is_noise(piece, words) else place(piece, words)


def _assemble(heard: Iterable[list[Heard] | Ending], code: str | None) -> Transcript | InputError:
    words: list[Heard] = []
    for item in heard:
        if not isinstance(item, list):
            break
        splice(words, item)
    if not isinstance(item, float):
        assert isinstance(item, InputError)
        return item
    segments = [
        Segment.of(Word(*word) for word in words[part])
        for part in sentences([word.text for word in words])
    ]
    texts = [segment.text for segment in segments]
    codes = [code] * len(texts) if code else identify.identify(texts, parakeet.LANGUAGES)
    labelled = (replace(s, language=c) for s, c in zip(segments, codes, strict=True))
    return Transcript(tuple(labelled), item)
