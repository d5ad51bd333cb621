"""Parakeet's encoder: from a piece of speech to a frame for every 80 ms."""

from functools import partial
from pathlib import Path

import numpy as np

from earmark.core.arrays import Floats, Samples
from earmark.models.catalogue import PARAKEET
from earmark.models.devices import session_on
from earmark.models.runtime import device, loaded, once
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.trials import checked

FEATURES_PER_FRAME = 8
# Subsampling takes 3 MB for each second of audio. In short runs that stays in the cache.
SUBSAMPLED_AT_ONCE = 16 * FEATURES_PER_FRAME


class Encoder:
    def __init__(self, folder: Path, where: str) -> None:
        self._features = Session(folder / "features.onnx")
        self._subsample, self._lower = (
            session_on(where, folder / f"{name}.onnx") for name in ("subsample", "lower")
        )
        self._upper = once(partial(session_on, where, folder / "upper.onnx"))
        self._in_runs = where == "cpu"

    def lower(self, samples: Samples) -> Floats:
        """The output of the first layers, which also tells voices apart."""
        (features,) = self._features(audio=samples)
        runs, run = [], SUBSAMPLED_AT_ONCE if self._in_runs else len(features)
        for first in range(0, len(features), run):
            # A frame sees the seven features before its own, so each run starts a frame early.
            early = min(first, FEATURES_PER_FRAME)
            (frames,) = self._subsample(features=features[first - early : first + run])
            runs.append(frames[bool(early) :])
        lower: Floats = self._lower(frames=np.concatenate(runs))[0]
        return lower

    def upper(self, lower: Floats) -> Floats:
        upper: Floats = self._upper()(frames=lower)[0]
        return upper


_load = loaded(checked(Encoder, lambda own, samples: own.upper(own.lower(samples))))


def load() -> Encoder:
    return _load(prepare(PARAKEET), device())
