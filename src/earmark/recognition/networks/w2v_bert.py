"""Speech as w2v-BERT's features, which belong to no one language."""

from pathlib import Path

import numpy as np

from earmark.core.arrays import Floats, Samples
from earmark.core.sample import SAMPLE_RATE
from earmark.models.catalogue import W2V_BERT
from earmark.models.devices import session_on
from earmark.models.runtime import device, loaded
from earmark.models.sessions import SEVEN_BITS, Session
from earmark.models.store import prepare
from earmark.models.trials import checked

# The cost of attention grows with the square of the length.
MOST_FRAMES = 1200
FRAME = SAMPLE_RATE // 50
# It hears little of a word at the very edge, so a loud edge is given these frames of room tone.
EDGE, LOUD = 12, 0.25
_ROOM_TONE = np.random.default_rng(0).standard_normal(EDGE * FRAME, np.float32) / 50


class W2vBert:
    def __init__(self, folder: Path, where: str) -> None:
        self._features = Session(folder / "features.onnx")
        self._encode = session_on(where, folder / f"encode{SEVEN_BITS}")

    def __call__(self, samples: Samples) -> Floats:
        """A row for every 20 ms, with each channel standardised to take out voice and room."""
        before, after = margins(samples)
        layers = self.layers(np.concatenate([before, samples, after]))
        return _standardised(np.sum([_standardised(x[len(before) // FRAME :]) for x in layers], 0))

    def layers(self, samples: Samples) -> list[Floats]:
        (spectrum,) = self._features(audio=samples)
        parts = np.array_split(spectrum, -(-len(spectrum) // MOST_FRAMES))
        encoded = (self._encode(features=part) for part in parts)
        return list(map(np.concatenate, zip(*encoded, strict=True)))


def _standardised(frames: Floats) -> Floats:
    standardised: Floats = (frames - frames.mean(0)) / (frames.std(0) + 1e-3)
    return standardised


def margins(samples: Samples) -> list[Samples]:
    level, edges = samples.std(), (samples[: len(_ROOM_TONE) // 2], samples[-len(_ROOM_TONE) :])
    return [_ROOM_TONE[: 0 if own.std() < LOUD * level else None] * level for own in edges]


def in_pairs(frames: Floats) -> Floats:
    """A row for every 40 ms, which is what a language's head reads."""
    paired: Floats = (frames[:-1:2] + frames[1::2]) / 2
    return paired


_load = loaded(checked(W2vBert, W2vBert.__call__))


def load() -> W2vBert:
    return _load(prepare(W2V_BERT), device())
