"""Cross-encoders, which read a question and a text together."""

from pathlib import Path

import numpy as np

from earmark.models.catalogue import Model
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.tokens import Splitter
from earmark.search.mending import respelled
from earmark.text.numbers import spoken

MOST_TOKENS = 320


class Ranker:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._split = Splitter(folder, MOST_TOKENS)

    def __call__(self, question: str, text: str) -> float:
        pair = self._split(question, text)
        return float(self._session(ids=np.array(pair.ids), types=np.array(pair.type_ids))[0].item())


_load = loaded(Ranker)


def load(model: Model) -> Ranker:
    return _load(prepare(model))


def spelled_alike(question: str, passage: str) -> tuple[str, str]:
    """The pair for the English reranker, with numbers and misheard words spelled alike in both."""
    return spoken(question), spoken(respelled(question, passage).text)
