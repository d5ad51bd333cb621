"""Finding the people, organisations and places in a text."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from earmark.models.catalog import TAGGER, Model
from earmark.models.runtime import Session, once
from earmark.models.store import prepare
from earmark.text.words import FUNCTION_WORDS, UNSPACED

KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
MOST_TOKENS = 256
# Unlike words, these leave out possessive endings and the parts of a compound.
UNIT = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+|\S")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / "model.onnx")
        self._tags: list[str] = json.loads((folder / "tags.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_TOKENS)

    def __call__(self, text: str) -> list[Mention]:
        """A unit has the tag of its first token."""
        whole, tags = self._tokenizer.encode(text), [""] * len(text)
        for part in [whole, *whole.overflowing]:
            (scores,) = self._session(ids=np.array(part.ids), types=np.array(part.type_ids))
            for (start, end), best in zip(part.offsets, scores.argmax(1), strict=True):
                if start < end:
                    start += text.startswith(" ", start)
                    tags[start:end] = [f"I{self._tags[best][1:]}"] * (end - start)
                    tags[start : min(start + 1, end)] = [self._tags[best]] * (start < end)
        found: list[Mention] = []
        is_open = False
        for unit in UNIT.finditer(text):
            place, _, label = tags[unit.start()].partition("-")
            kind = KINDS.get(label)
            is_open = is_open and place == "I" and kind == found[-1].kind
            # "Jean-Paul" is one name, whatever its hyphen is tagged.
            is_open |= bool(found and kind) and text[found[-1].end : unit.start()] == "-"
            if kind and unit[0][0].isalnum():
                found.append(
                    Mention(found.pop().start if is_open else unit.start(), unit.end(), kind)
                )
                is_open = True
        return [
            mention
            for mention in found
            if len(name := text[mention.start : mention.end]) > 1 and name not in FUNCTION_WORDS
        ]


_load = once(Tagger)


def load(model: Model = TAGGER) -> Tagger:
    return _load(prepare(model))
