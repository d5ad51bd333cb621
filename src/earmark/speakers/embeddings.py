"""One pass over a recording: the voice around each word, and its place in a stereo picture."""

import math
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.arrays import Floats, Samples
from earmark.core.transcript import Transcript
from earmark.models.runtime import in_parallel
from earmark.speakers import voice_encoder
from earmark.text.sentences import ends_sentence

# In seconds. A window stays within a phrase, since voices mostly change at pauses.
WINDOW, HOP, PAUSE, AT_ONCE = 1.6, 1.2, 0.25, 30
LEVEL_SAMPLES, LEVEL_SECONDS = 320, 0.02

Times = NDArray[np.float64]


class Embeddings(NamedTuple):
    """`words` and `windows` have a start and an end in each row, and `phrases` numbers the windows.

    `balance` is how many decibels louder each word is on the left, in a stereo recording.
    """

    words: Times
    windows: Times
    phrases: NDArray[np.intp]
    vectors: Floats
    balance: Times | None


def _phrases(transcript: Transcript) -> Iterator[tuple[float, float]]:
    for segment in filter(lambda segment: segment.words, transcript.segments):
        start = segment.words[0].start or 0
        for word, coming in zip(segment.words, [*segment.words[1:], None], strict=True):
            end = max(word.end or 0, start)
            if not coming or ends_sentence(word.text) or (coming.start or 0) - end >= PAUSE:
                yield start, end
                start = (coming and coming.start) or end


def _windows(start: float, end: float) -> list[tuple[float, float]]:
    count = max(math.ceil((end - start - WINDOW) / HOP - 0.25), 0) + 1
    starts = np.linspace(start, max(end - WINDOW, start), count).tolist()
    return [(own, min(own + WINDOW, end)) for own in starts]


def embed(path: Path, transcript: Transcript) -> Embeddings:
    words = np.array([(word.start or 0, word.end or 0) for word in transcript.words])
    listed = sorted(
        (*window, number)
        for number, own in enumerate(_phrases(transcript))
        for window in _windows(*own)
    )
    windows = np.array([entry[:2] for entry in listed])
    batches = [np.array(list(run)) for _, run in groupby(windows, lambda w: w[0] // AT_ONCE)]
    levels = np.zeros((int(words.max() / LEVEL_SECONDS) + 2, 2), np.float32)

    def note_levels(time: float, channels: Samples) -> None:
        if len(channels) == 2:
            frames = channels[:, : channels.shape[1] // LEVEL_SAMPLES * LEVEL_SAMPLES]
            own = np.square(frames).reshape(2, -1, LEVEL_SAMPLES).sum(2).T
            room = levels[max(round(time / LEVEL_SECONDS), 0) :][: len(own)]
            room[:] = own[: len(room)]

    model = voice_encoder.load()
    with Audio(path, note_levels) as audio:
        parts = zip(
            audio.stretches([(own.min(), own.max()) for own in batches]), batches, strict=True
        )
        heard = in_parallel(lambda part: model(part[0], (part[1] - part[1].min()).tolist()), parts)
        vectors = np.concatenate(list(progress.each("Telling speakers apart", heard, len(batches))))
    balance = None
    if levels.any():
        edges = (words / LEVEL_SECONDS).astype(int)
        left, right = np.array([levels[first : last + 1].sum(0) for first, last in edges]).T + 1e-9
        balance = 10 * np.log10(left / right)
    return Embeddings(words, windows, np.array([entry[2] for entry in listed]), vectors, balance)
