"""A rough print of a voice and its microphone, enough to notice when they change."""

import numpy as np

from earmark.audio.vad import FRAME
from earmark.core.arrays import Floats

_WINDOW = np.hanning(FRAME).astype(np.float32)
_BAND_EDGES = np.unique(np.geomspace(3, 250, 17).astype(int))


def timbre(frames: Floats) -> Floats:
    """The mean level in decibels of each of 16 bands, over frames of speech."""
    power = np.abs(np.fft.rfft(frames * _WINDOW)) ** 2
    bands = np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]
    levels: Floats = 10 * np.log10(bands + 1e-9).mean(axis=0)
    return levels


def difference(first: Floats, second: Floats) -> float:
    return float(np.sqrt(np.mean((first - second) ** 2)))
