"""Training the cleaner, on labelled speech and on stumbles that are put into fluent text."""

import random
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from earmark.cleaning import labeller
from earmark.cleaning.features import CLUES, KEEP, RESERVED, UNKNOWN, inputs, pairs, parts
from earmark.core.files import replacing
from earmark.core.words import HAN
from earmark.lab.training.cleaner_network import VECTOR, Design, Network
from earmark.lab.training.disfluencies import Speech, Stumbler, is_chinese, restyled
from earmark.models import store
from earmark.models.catalogue import CLEANER, VECTORS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import FLOAT, fit, in_batches

RATE, RATE_GOING_ON, WORDS_IN_BATCH, LONGEST = 4e-3, 1e-3, 768, 100
# In each pass, made-up and fluent words for each labelled one. The last passes have few made up.
MADE_UP, MADE_UP_LATE, LATE, FLUENT = 0.7, 0.15, 0.4, 0.3
# So that the network learns what to do with a word that it does not know.
FORGOTTEN = 0.04
JOINED = 0.12
# The standard deviation of a new word vector.
SPREAD = 0.6
# A short text is passed over until so many words are seen.
PASSES, LEAST_WORDS = 10, 30_000
Fluent = Sequence[Sequence[str]]


def train(
    labelled: Sequence[Speech],
    fluent: Fluent,
    passes: int | None,
    fresh: bool,
    work: Path,
    credit: str,
) -> Path:
    """Unless `fresh`, this goes on from the cleaner that is in use."""
    torch.manual_seed(0)
    texts = [*([word for word, _ in speech] for speech in labelled), *fluent]
    network, entries = _pretrained(texts) if fresh else _current(texts)
    passes = passes or max(PASSES, LEAST_WORDS // sum(map(len, labelled)))
    training_data = list(_training_data(labelled, fluent, passes))
    path = work / "cleaner.onnx"
    teach(network, entries, training_data, RATE if fresh else RATE_GOING_ON, work)
    save(network, entries, credit, path)
    return path


def common_entries(texts: Fluent) -> list[str]:
    forms = [[parts(word).form for word in words] for words in texts]
    single = Counter(form for text in forms for form in text if not form[0].isdigit())
    double = Counter(pair for text in forms for pair in pairs(text) if pair)
    common = [form for form, count in single.items() if count >= 3 or not form.isascii()]
    return list(dict.fromkeys([*RESERVED, *common, *(p for p, n in double.items() if n >= 8)]))


def _pretrained(texts: Fluent) -> tuple[Network, list[str]]:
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
    entries = list(dict.fromkeys([*common_entries(texts), *sorted(known)]))
    pieces = tokenizer.encode_batch(entries, add_special_tokens=False)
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
    return Network(torch.tensor(reduced), Design()), entries


def _current(texts: Fluent) -> tuple[Network, list[str]]:
    entries = list(dict.fromkeys([*labeller.load().vocabulary, *common_entries(texts)]))
    state = {
        tensor.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in onnx.load(store.shipped(CLEANER)).graph.initializer
    }
    table = state["table"]
    state["table"] = torch.cat([table, SPREAD * torch.randn(len(entries) - len(table), VECTOR)])
    network = Network(state["table"], Design())
    network.load_state_dict(state)
    return network, entries


def _training_data(
    labelled: Sequence[Speech], fluent: Fluent, passes: int
) -> Iterator[list[Speech]]:
    chance = random.Random(0)
    spoken = [kept for s in labelled if len(kept := [w for w, label in s if label == KEEP]) > 3]
    stumble = Stumbler([*spoken, *fluent], chance)
    size = sum(map(len, labelled))

    def some(texts: Fluent, share: float) -> Fluent:
        count = share * size * len(texts) / max(sum(map(len, texts)), 1)
        return chance.choices(texts, k=round(count)) if texts else []

    for number in range(passes):
        made_up = MADE_UP if number < (1 - LATE) * passes else MADE_UP_LATE
        training_data = [
            *labelled,
            *map(stumble, [*some(spoken, made_up * 0.7), *some(fluent, made_up * 0.3)]),
            *([(word, KEEP) for word in words] for words in some(fluent, FLUENT)),
        ]
        yield [restyled(speech, chance) for speech in _some_joined(training_data, chance)]


def _some_joined(training_data: list[Speech], chance: random.Random) -> Iterator[Speech]:
    """Users' text runs on from sentence to sentence, and from one language into the other."""
    held: Speech = []
    for speech in training_data:
        held = held + speech
        word, label = held[-1]
        if chance.random() > JOINED:
            yield held
            held = []
        elif not parts(word).after:
            held[-1] = word + ("。" if is_chinese([word]) else "."), label
    if held:
        yield held


def teach(
    network: Network, entries: list[str], passes: Sequence[list[Speech]], rate: float, work: Path
) -> None:
    vocabulary, chance = {entry: n for n, entry in enumerate(entries)}, random.Random(1)

    def loss_of(batch: Sequence[Speech]) -> Tensor:
        seen = [inputs([word for word, _ in speech], vocabulary) for speech in batch]
        ids, clues = (torch.tensor(np.array([one[name] for one in seen])) for name in seen[0])
        forgotten = torch.rand(ids.shape) < torch.tensor([FORGOTTEN, 0.15, 0.15])
        ids = torch.where(forgotten, torch.tensor([UNKNOWN, 0, 0]), ids)
        labels = torch.tensor([label for speech in batch for _, label in speech])
        with torch.autocast("cpu", enabled=torch.bfloat16 == FLOAT):
            given = network(ids, clues).flatten(0, 1)
        return functional.nll_loss(given, labels, reduction="sum") / WORDS_IN_BATCH

    batches = [batch for training_data in passes for batch in _batches(training_data, chance)]
    start = network.outlet.weight.sum().item()
    fit(network, batches, loss_of, rate, work, (network.design, entries, start))
    network.eval()


def _batches(training_data: list[Speech], chance: random.Random) -> list[Sequence[Speech]]:
    """The texts of a batch have one length, so none needs padding."""
    by_length = defaultdict(list)
    for speech in chance.sample(training_data, len(training_data)):
        for part in in_batches(speech, LONGEST):
            # Long texts are few, and lose some words so that they fill batches.
            part = part[: len(part) // 8 * 8] if len(part) > 48 else part
            by_length[len(part)].append(list(part))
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
