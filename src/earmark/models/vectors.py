"""Sentence vectors, which are near each other for like meanings, in one language or two."""

from pathlib import Path

import numpy as np

from earmark.core.arrays import Floats
from earmark.models.catalogue import VECTORS
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.tokens import Splitter

MOST_TOKENS = 192


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._split = Splitter(folder, MOST_TOKENS)

    def __call__(self, text: str) -> Floats:
        ids = np.array(self._split(text).ids)
        return self._session(ids=ids, types=np.zeros_like(ids))[0]


_load = loaded(Encoder)


def load() -> Encoder:
    return _load(prepare(VECTORS))
