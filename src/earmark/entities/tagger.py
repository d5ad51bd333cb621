"""Finding the people, organisations and places in a text."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from earmark.core.arrays import Floats
from earmark.core.words import UNSPACED
from earmark.models.catalogue import TAGGER, Model
from earmark.models.runtime import loaded
from earmark.models.sessions import Session
from earmark.models.store import prepare
from earmark.models.tokens import Splitter
from earmark.text.sentences import split_at
from earmark.text.terms import FUNCTION_WORDS

KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
MOST_TOKENS = 256
# Every call has to fetch all the weights, so short texts share one, up to this many tokens.
PACKED_TOKENS = 128
# Unlike words, these leave out possessive endings and the parts of a compound.
UNIT = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+|\S")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str


class Tagged(NamedTuple):
    """The mentions, each token's range, and the graph's further outputs for each part."""

    mentions: list[Mention]
    spans: list[tuple[int, int]]
    parts: list[list[Floats]]


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._tags: list[str] = json.loads((folder / "tags.json").read_bytes())
        kinds = [KINDS.get(tag[2:]) for tag in self._tags]
        self._kinds = list(dict.fromkeys(kinds))
        self._of_kind = np.array([[own == kind for kind in self._kinds] for own in kinds])
        self._split = Splitter(folder, MOST_TOKENS)

    def __call__(self, text: str) -> list[Mention]:
        return self.read([text])[0].mentions

    def read(self, texts: Sequence[str]) -> list[Tagged]:
        """No text sees another, but rounding makes its scores differ a little with its company."""
        split = [[whole, *whole.overflowing] for whole in map(self._split, texts)]
        outputs, found = self._run([part for parts in split for part in parts]), []
        for text, parts in zip(texts, split, strict=True):
            own, spans = list(islice(outputs, len(parts))), [s for p in parts for s in p.offsets]
            scores = np.concatenate([tags for tags, *_ in own])
            found.append(Tagged(self._mentions(text, spans, scores), spans, [o[1:] for o in own]))
        return found

    def _run(self, parts: Sequence[Encoding]) -> Iterator[list[Floats]]:
        def is_full(held: list[Encoding], coming: Encoding) -> bool:
            return sum(map(len, held)) + len(coming) > PACKED_TOKENS

        for pack in split_at(parts, is_full):
            outputs = self._session(
                ids=np.array([id for part in pack for id in part.ids]),
                types=np.array([type for part in pack for type in part.type_ids]),
                positions=np.array([at for part in pack for at in range(len(part))]),
            )
            for first, last in pairwise(np.cumsum([0, *map(len, pack)])):
                yield [output[first:last] for output in outputs]

    def _mentions(self, text: str, spans: list[tuple[int, int]], scores: Floats) -> list[Mention]:
        """A unit is of the kind that its characters' tokens favour. Its first says if it begins."""
        shares = np.exp(scores - np.logaddexp.reduce(scores, 1, keepdims=True))
        by_kind, chances = shares @ self._of_kind, np.zeros((len(text), len(self._kinds)))
        if not any(self._kinds[at] for at in by_kind.argmax(1).tolist()):
            return []
        beginnings = set()
        for (start, end), own, tag in zip(spans, by_kind, shares.argmax(1).tolist(), strict=True):
            chances[start:end] = own
            if self._tags[tag].startswith("B"):
                beginnings.add(start + text.startswith(" ", start))
        found: list[Mention] = []
        is_open = False
        for unit in UNIT.finditer(text):
            start, end = unit.span()
            kind = self._kinds[chances[start:end].sum(0).argmax()]
            is_open = is_open and start not in beginnings and kind == found[-1].kind
            if kind and unit[0][0].isalnum():
                # "Jean-Paul Sartre" is one name, however its parts are tagged.
                gap = text[found[-1].end : start] if found else None
                is_open |= gap == "-" or (gap == " " and kind == found[-1].kind == "person")
                found.append(Mention(found.pop().start if is_open else start, end, kind))
                is_open = True
        return [
            mention
            for mention in found
            if len(name := text[mention.start : mention.end]) > 1 and name not in FUNCTION_WORDS
        ]


_load = loaded(Tagger)


def load(model: Model = TAGGER) -> Tagger:
    return _load(prepare(model))
