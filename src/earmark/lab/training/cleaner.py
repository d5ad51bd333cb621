"""Training the cleaner, on labelled speech and on stumbles that are put into fluent text."""

import random
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from earmark.cleaning import features, labeller
from earmark.cleaning.features import CLUES, KEEP, RESERVED, UNKNOWN, inputs, pairs, parts
from earmark.core.errors import ModelError
from earmark.core.files import replacing
from earmark.core.words import HAN
from earmark.lab.data.labelled import Example
from earmark.lab.training.cleaner_network import VECTOR, Network
from earmark.lab.training.disfluencies import Stumbler, is_chinese, restyled
from earmark.models import store
from earmark.models.catalogue import CLEANER, VECTORS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import FLOAT, fit, in_batches

RATE, RATE_GOING_ON, WORDS_IN_BATCH, LONGEST = 3e-3, 1e-3, 1024, 100
# In each pass, made-up and fluent words for each labelled one. The last passes have few made up.
MADE_UP, MADE_UP_LATE, LATE, FLUENT = 0.4, 0.1, 0.4, 0.2
# So that the network learns what to do with a word that it does not know.
FORGOTTEN = 0.04
JOINED = 0.12
# The standard deviation of a new word vector.
SPREAD = 0.6
# A short text is passed over until so many words are seen.
PASSES, LEAST_WORDS = 10, 30_000
Fluent = Sequence[Sequence[str]]


def train(
    labelled: Sequence[Example],
    fluent: Fluent,
    passes: int | None,
    fresh: bool,
    work: Path,
    credit: str,
) -> Path:
    """Unless `fresh`, this goes on from the cleaner that is in use."""
    torch.manual_seed(0)
    common = common_entries([*labelled, *map(_untouched, fluent)])
    network, entries = _pretrained(common) if fresh else _current(common)
    passes = passes or max(PASSES, LEAST_WORDS // sum(len(example.words) for example in labelled))
    training_data = list(_training_data(labelled, fluent, passes))
    path = work / "cleaner.onnx"
    teach(network, entries, training_data, RATE if fresh else RATE_GOING_ON, work)
    save(network, entries, credit, path)
    return path


def _untouched(words: Sequence[str]) -> Example:
    return Example.of([(word, KEEP) for word in words])


def common_entries(examples: Sequence[Example]) -> list[str]:
    texts = [features.entries(example.words, example.language) for example in examples]
    single = Counter(entry for text in texts for entry in text if not entry[0].isdigit())
    double = Counter(pair for text in texts for pair in pairs(text) if len(pair) == 2)
    common = [entry for entry, count in single.items() if count >= 3 or is_chinese([entry])]
    return list(dict.fromkeys([*RESERVED, *common, *(p for p, n in double.items() if n >= 8)]))


def _pretrained(common: Sequence[str]) -> tuple[Network, list[str]]:
    """Vectors start from the search model's, whose Chinese words join the vocabulary."""
    weights = Checkpoint(store.originals(VECTORS))
    tokenizer, table = (
        text_encoder.read_tokenizer(weights),
        weights["embeddings.word_embeddings.weight"],
    )
    known = {
        parts(piece).form: number
        for piece, number in sorted(tokenizer.get_vocab().items(), key=lambda entry: -entry[1])
        if re.fullmatch(f"[{HAN}]{{1,2}}", piece)
    }
    entries = list(dict.fromkeys([*common, *sorted(known)]))
    pieces = tokenizer.encode_batch([e.split(":")[-1] for e in entries], add_special_tokens=False)
    vectors = np.array(
        [
            table[known[entry]] if entry in known else table[encoded.ids or [0]].mean(0)
            for entry, encoded in zip(entries, pieces, strict=True)
        ]
    )
    vectors -= vectors.mean(0)
    reduced = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:VECTOR].T
    reduced *= SPREAD * VECTOR**0.5 / np.linalg.norm(reduced, axis=1, keepdims=True)
    reduced[: UNKNOWN + 1] = 0
    return Network(torch.tensor(reduced)), entries


def _current(common: Sequence[str]) -> tuple[Network, list[str]]:
    entries = list(dict.fromkeys([*labeller.load().vocabulary, *common]))
    state = {
        tensor.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in onnx.load(store.shipped(CLEANER)).graph.initializer
    }
    table = state["table"]
    state["table"] = torch.cat([table, SPREAD * torch.randn(len(entries) - len(table), VECTOR)])
    network = Network(state["table"])
    if set(state) != set(network.state_dict()):
        raise ModelError("The cleaner in use has another design. Unset EARMARK_CLEANER.")
    network.load_state_dict(state)
    return network, entries


def _training_data(
    labelled: Sequence[Example], fluent: Fluent, passes: int
) -> Iterator[list[Example]]:
    chance = random.Random(0)
    kept = (
        [word for word, label in zip(example.words, example.labels, strict=True) if label == KEEP]
        for example in labelled
        if not example.language
    )
    spoken = [words for words in kept if len(words) > 3]
    stumble = Stumbler([*spoken, *fluent], chance)
    size = sum(len(example.words) for example in labelled)

    def some(texts: Fluent, share: float) -> Fluent:
        count = share * size * len(texts) / max(sum(map(len, texts)), 1)
        return chance.choices(texts, k=round(count)) if texts else []

    for number in range(passes):
        made_up = MADE_UP if number < (1 - LATE) * passes else MADE_UP_LATE
        stumbled = map(stumble, [*some(spoken, made_up * 0.7), *some(fluent, made_up * 0.3)])
        examples = [*labelled, *map(Example.of, stumbled), *map(_untouched, some(fluent, FLUENT))]
        yield [e._replace(words=restyled(e.words, chance)) for e in _some_joined(examples, chance)]


def _some_joined(examples: list[Example], chance: random.Random) -> Iterator[Example]:
    """Users' text runs on from sentence to sentence, and from Mandarin into English."""
    held = examples[0]
    for example in examples[1:]:
        if example.language != held.language or chance.random() > JOINED:
            yield held
            held = example
        else:
            *words, last = held.words
            last += "" if parts(last).after else "。" if is_chinese([last]) else "."
            chances = [*held.chances, *example.chances]
            held = Example([*words, last, *example.words], chances, held.language)
    yield held


def teach(
    network: Any, entries: list[str], passes: Sequence[list[Example]], rate: float, work: Path
) -> None:
    """The network has a `loss` of the words' ids, clues and chances."""
    vocabulary, chance = {entry: n for n, entry in enumerate(entries)}, random.Random(1)
    batches = [batch for examples in passes for batch in _batches(examples, chance)]

    def loss_of(number: int) -> Tensor:
        seen = [inputs(words, vocabulary, language) for words, _, language in batches[number]]
        ids, clues = (torch.tensor(np.array([one[name] for one in seen])) for name in seen[0])
        forgotten = torch.rand(ids.shape) < torch.tensor([FORGOTTEN, 0.15, 0.15])
        ids = torch.where(forgotten, torch.tensor([UNKNOWN, 0, 0]), ids)
        chances = torch.tensor([example.chances for example in batches[number]])
        with torch.autocast("cpu", enabled=torch.bfloat16 == FLOAT):
            loss: Tensor = network.loss(ids, clues, chances)
        return loss / WORDS_IN_BATCH

    # The first pass tells this run from others, and takes less time to describe than all.
    settings = entries, network.outlet.weight.sum().item(), passes[0]
    fit(network, range(len(batches)), loss_of, rate, work, settings)
    network.eval()


def _batches(examples: list[Example], chance: random.Random) -> list[Sequence[Example]]:
    """The texts of a batch have one length, so none needs padding."""
    by_length = defaultdict(list)
    for words, chances, language in chance.sample(examples, len(examples)):
        for start in range(0, len(words), LONGEST):
            length = min(len(words) - start, LONGEST)
            # Long texts are few, and lose some words so that they fill batches.
            length = length // 8 * 8 if length > 48 else length
            part = slice(start, start + length)
            by_length[length].append(Example(words[part], chances[part], language))
    batches = [
        batch
        for length, alike in sorted(by_length.items())
        for batch in in_batches(alike, WORDS_IN_BATCH // length)
    ]
    return chance.sample(batches, len(batches))


def save(network: nn.Module, entries: list[str], credit: str, path: Path) -> None:
    """Weights keep their names, so that training can go on from them, and are stored in halves."""
    example = torch.zeros(1, 9, 3, dtype=torch.int64), torch.zeros(1, 9, CLUES, dtype=torch.bool)
    exported = BytesIO()
    with warnings.catch_warnings(action="ignore"):  # about batches, which are always of one
        torch.onnx.export(
            network,
            example,
            exported,  # type: ignore[arg-type]
            input_names=["ids", "clues"],
            dynamic_axes={"ids": {1: "words"}, "clues": {1: "words"}},
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    for tensor in model.graph.initializer:
        name, half = tensor.name, numpy_helper.to_array(tensor).astype(np.float16)
        tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
        cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, cast)
    helper.set_model_props(model, {"vocabulary": "\n".join(entries), "trained on": credit})
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())
