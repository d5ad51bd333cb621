"""How likely each 32 ms frame is to be speech, by Silero VAD."""

from collections.abc import Iterable, Iterator

import numpy as np

from earmark.core.arrays import Floats, Samples
from earmark.models.catalogue import VAD
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import shipped

FRAME = 512
CONTEXT = 64
FRAMES_AT_ONCE = 128
# The detector misses quiet voices, so each frame is scaled by the peak of the last second or so.
LEVEL_FRAMES = 32
TARGET_PEAK = 0.5
MOST_GAIN = 300


@loaded
def _detector() -> Session:
    return Session(shipped(VAD))


def detect(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, Floats]]:
    """The same audio with a frame in each row, and one probability for each."""
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(CONTEXT, np.float32)
    peaks = np.zeros(LEVEL_FRAMES - 1, np.float32)
    windows = np.lib.stride_tricks.sliding_window_view
    for samples in _in_frames(blocks):
        frames = windows(np.concatenate([context, samples]), CONTEXT + FRAME)[::FRAME]
        peaks = np.concatenate([peaks[1 - LEVEL_FRAMES :], np.abs(frames).max(axis=1)])
        level = np.maximum(windows(peaks, LEVEL_FRAMES).max(axis=1), TARGET_PEAK / MOST_GAIN)
        levelled = frames * (TARGET_PEAK / level)[:, None]
        probabilities, hidden, cell = _detector()(input=levelled, h=hidden, c=cell)
        context = samples[-CONTEXT:]
        yield samples.reshape(-1, FRAME), probabilities


def _in_frames(blocks: Iterable[Samples]) -> Iterator[Samples]:
    size = FRAMES_AT_ONCE * FRAME
    waiting = np.zeros(0, np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        while len(waiting) >= size:
            yield waiting[:size]
            waiting = waiting[size:]
    if len(waiting):
        yield np.pad(waiting, (0, -len(waiting) % FRAME))
