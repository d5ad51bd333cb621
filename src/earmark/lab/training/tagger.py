"""A multilingual name tagger, taught by an English one. All of its labels are a model's."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn import functional

from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.files import read_text
from earmark.entities import tagger
from earmark.entities.tagger import KINDS, Mention
from earmark.lab.training.encoder import Encoder
from earmark.models import store
from earmark.models.catalogue import TAGGER, TAGGER_TEACHER
from earmark.models.graphs import text_encoder
from earmark.models.graphs.tagger import TAGS
from earmark.models.graphs.weights import Checkpoint
from earmark.models.runtime import in_parallel
from earmark.teaching.loop import fit, in_batches, save_adapter
from earmark.text.soundalikes import soundalikes

RANK, BATCH, RATE = 16, 12, 2e-3
# The shares of texts that are shown in lower case, and with nouns in capitals as German has them.
LOWER_CASE, GERMAN_CASE = 0.4, 0.2
# The few translations stand for many languages.
TRANSLATION_REPEATS = 2


class Labelled(NamedTuple):
    text: str
    mentions: Sequence[Mention]


def label(english: Sequence[str], translations: Mapping[str, Sequence[str]]) -> list[Labelled]:
    """`translations` are those of English sentences, whose names are found in them by sound."""
    texts, teacher = [*english, *translations], tagger.load(TAGGER_TEACHER)
    found = progress.each("Labelling", in_parallel(teacher, texts), len(texts))
    labelled = list(map(Labelled, texts, found))
    projected = [
        copy
        for original in labelled[len(english) :]
        for text in translations[original.text]
        for copy in _projected(original, text)
    ]
    return labelled + projected * TRANSLATION_REPEATS


def _projected(original: Labelled, text: str) -> Iterator[Labelled]:
    """Nothing, unless every name is found. Sentences with none would outnumber the rest."""
    mentions = []
    for start, end, kind in original.mentions:
        name = original.text[start:end]
        places = [match.span() for match in re.finditer(re.escape(name), text)]
        places = places or [(alike.start, alike.end) for alike in soundalikes(f" {name}", text)]
        if len(places) != 1:
            return
        mentions.append(Mention(*places[0], kind))
    if mentions or len(text) % 5 == 0:
        yield Labelled(text, mentions)


def recased(text: str, chance: random.Random) -> str:
    """The same number of characters, so that the labels still fit."""
    style = chance.random()
    if style < LOWER_CASE:
        changed = text.lower()
    elif style < LOWER_CASE + GERMAN_CASE:
        changed = re.sub(
            r"(?<= )[a-z](?=[a-z]{3})",
            lambda m: m[0].upper() if chance.random() < 0.5 else m[0],
            text,
        )
    else:
        changed = text
    return changed if len(changed) == len(text) else text


def tag_numbers(tokens: Encoding, mentions: Sequence[Mention], tags: list[str] = TAGS) -> list[int]:
    labels, targets = {kind: label for label, kind in KINDS.items()}, [0] * len(tokens)
    for start, end, kind in mentions:
        inside = [n for n, (a, b) in enumerate(tokens.offsets) if a < end and start < b]
        for n in inside:
            targets[n] = tags.index(f"{'B' if n == inside[0] else 'I'}-{labels[kind]}")
    return targets


def train(labelled: Sequence[Labelled], work: Path, path: Path, credit: str) -> None:
    weights, chance = Checkpoint(store.originals(TAGGER)), random.Random(0)
    tokenizer = text_encoder.read_tokenizer(weights)
    tokenizer.enable_truncation(tagger.MOST_TOKENS)
    torch.manual_seed(0)
    encoder = Encoder(weights, RANK)
    head = nn.Linear(encoder.width, len(TAGS))

    def loss_of(batch: Sequence[Labelled]) -> Tensor:
        tokens = [tokenizer.encode(text) for text, _ in batch]
        states = encoder([encoder.embed(np.array(t.ids), np.array(t.type_ids)) for t in tokens])
        targets = [
            n for t, (_, own) in zip(tokens, batch, strict=True) for n in tag_numbers(t, own)
        ]
        return functional.cross_entropy(head(states), torch.tensor(targets))

    training_data = [Labelled(recased(text, chance), mentions) for text, mentions in labelled]
    chance.shuffle(training_data)
    base = store.identity(TAGGER)
    fit(nn.ModuleList([encoder, head]), in_batches(training_data, BATCH), loss_of, RATE, work, base)
    tensors = encoder.changes() | {"tags.weight": head.weight, "tags.bias": head.bias}
    save_adapter(tensors, {"base": base, "trained on": credit}, path)


def read_translations(path: Path) -> dict[str, list[str]]:
    """JSON lines. Those with the same `id` are translations of the one whose language is "en"."""
    try:
        rows = [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
        english = {row["id"]: row["text"] for row in rows if row["language"] == "en"}
        found = defaultdict(list)
        for row in rows:
            if row["language"] != "en" and row["id"] in english:
                found[english[row["id"]]].append(row["text"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f'{path} is wrong. Write {{"id": "1", "language": "en", "text": "..."}} on each line.'
        ) from error
    return found
