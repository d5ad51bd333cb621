"""The extractive reader: which characters of a passage answer a question."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from earmark.models.catalogue import READER
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.questions.reader_input import LONGEST_ANSWER, Prompter

SPANS = 4
# A span further behind the best than this is a scrap of the same sentence, not another answer.
RIVAL_WITHIN = 2.5
# In recognised text the reader is unsure where an answer stops, and errs on the long side.
BREVITY = 0.75


class Span(NamedTuple):
    """Characters of a passage. `margin` is the log-odds of this span against having no answer."""

    text: str
    start: int
    end: int
    margin: float


class Part(NamedTuple):
    """Characters of a passage, and the log-odds that a span loses by lying there."""

    start: int
    end: int
    cost: float


class Reader:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._prompts = Prompter(Tokenizer.from_file(str(folder / "tokenizer.json")))

    def read(self, question: str, passage: str, parts: Sequence[Part] = ()) -> list[Span]:
        """The best spans that do not overlap. With `parts`, each lies within one of those."""
        spans = []
        for inputs, offsets in self._prompts(question, passage):
            (scores,) = self._session(**inputs)
            count = len(offsets)
            starts, ends = (scores[-1 - count : -1] - scores[0]).T
            margins = starts[:, None] + ends
            length = np.arange(count) - np.arange(count)[:, None]
            margins -= BREVITY * np.log1p(length.clip(0), dtype=np.float32)
            margins[(length < 0) | (length >= LONGEST_ANSWER)] = -np.inf
            if parts:
                owners = _owners(offsets, parts)
                margins -= np.array([part.cost for part in parts], np.float32)[owners]
                margins[(owners[:, None] != owners) | (owners < 0)] = -np.inf
            least = max(margins.max() - RIVAL_WITHIN, np.finfo(np.float32).min)
            for _ in range(SPANS):
                first, last = divmod(int(margins.argmax()), count)
                if margins[first, last] < least:
                    break
                spans.append(
                    _span(passage, offsets[first][0], offsets[last][1], float(margins[first, last]))
                )
                margins[: last + 1, first:] = -np.inf
        return spans


def _owners(offsets: list[tuple[int, int]], parts: Sequence[Part]) -> NDArray[np.intp]:
    """The part in which each token begins, or -1."""
    starts, owners = np.array(offsets)[:, 0], np.full(len(offsets), -1)
    for number, part in enumerate(parts):
        owners[(part.start <= starts) & (starts < part.end)] = number
    return owners


def _span(passage: str, start: int, end: int, margin: float) -> Span:
    # Tokens may stop inside a word, which nobody can hear as an answer.
    while start > 0 and passage[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(passage) and passage[end - 1 : end + 1].isalnum():
        end += 1
    return Span(trimmed(passage[start:end]), start, end, margin)


def trimmed(text: str) -> str:
    return text.strip(" ,.;:!?…") or text


_load = loaded(Reader)


def load() -> Reader:
    return _load(prepare(READER))
