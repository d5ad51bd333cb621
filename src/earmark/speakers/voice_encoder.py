"""Vectors of voices, from short windows of speech."""

from collections.abc import Sequence

import numpy as np

from earmark.core.arrays import Floats, Samples
from earmark.models.catalogue import VOICE_ENCODER, VOICE_FEATURES
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import shipped

FEATURES, ENCODER = shipped(VOICE_FEATURES), shipped(VOICE_ENCODER)
BANDS, FRAMES_A_SECOND = 40, 100
# The mean power of a band in speech at -30 dBFS, the level that the encoder expects.
USUAL_POWER = 0.01


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


class Encoder:
    def __init__(self) -> None:
        self._features, self._encode = Session(FEATURES), Session(ENCODER)

    def __call__(self, samples: Samples, windows: Sequence[tuple[float, float]]) -> Floats:
        """A vector for each window, whose times count from the start of the samples."""
        edges = np.rint(np.multiply(windows, FRAMES_A_SECOND)).astype(int)
        (power,) = self._features(audio=np.pad(samples, (0, 1)))
        lengths = np.diff(edges).ravel().clip(1).astype(np.int32)
        batch = np.zeros((lengths.max(), len(edges), BANDS), np.float32)
        for number, (first, last) in enumerate(edges):
            if len(own := power[first:last]):
                batch[: len(own), number] = own * (USUAL_POWER / (own.mean() + 1e-12))
        return unit(self._encode(windows=batch, lengths=lengths)[0])


load = loaded(Encoder)
