"""A multilingual cross-encoder, which reads a question and a text together."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from earmark.models.catalog import RANKER
from earmark.models.runtime import Session, once
from earmark.models.store import prepare

MOST_TOKENS = 320


class Ranker:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_TOKENS)

    def __call__(self, question: str, text: str) -> float:
        pair = self._tokenizer.encode(question, text)
        return float(self._session(ids=np.array(pair.ids), types=np.array(pair.type_ids))[0].item())


_load = once(Ranker)


def load() -> Ranker:
    return _load(prepare(RANKER))
