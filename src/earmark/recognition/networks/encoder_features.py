"""Speech as features that belong to no one language."""

from pathlib import Path

import numpy as np

from earmark.core.arrays import Floats, Samples
from earmark.models.catalogue import ENCODER_FEATURES
from earmark.models.devices import session_on
from earmark.models.runtime import device, loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.trials import checked
from earmark.recognition.networks.whisper import PAIR_OF_FRAMES, WINDOW

SAMPLES_PER_FRAME = PAIR_OF_FRAMES


class FeatureEncoder:
    def __init__(self, folder: Path, where: str) -> None:
        self._features = Session(folder / "features.onnx")
        self._encode = session_on(where, folder / "encode.onnx")

    def __call__(self, samples: Samples) -> Floats:
        """A row for every 40 ms."""
        rows = []
        for first in range(0, len(samples), WINDOW):
            part = samples[first : first + WINDOW]
            (spectrum,) = self._features(audio=np.pad(part, (0, WINDOW - len(part))))
            rows.append(self._encode(features=spectrum)[0][: -(-len(part) // SAMPLES_PER_FRAME)])
        return np.concatenate(rows)


_load = loaded(checked(FeatureEncoder, FeatureEncoder.__call__))


def load() -> FeatureEncoder:
    return _load(prepare(ENCODER_FEATURES), device())
