"""The incident model: relevance, types and places from one multilingual encoder."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.core import progress
from earmark.entities.tagger import MOST_TOKENS, Mention
from earmark.incidents.classifier import GIVEN_RELEVANT, RELEVANT
from earmark.incidents.taxonomy import TYPES
from earmark.lab.data.incident_sets import Text
from earmark.lab.training import tagger
from earmark.lab.training.encoder import Encoder
from earmark.models import store
from earmark.models.catalogue import INCIDENTS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.incidents import TAGS
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import fit, in_batches, save_adapter

RANK, BATCH, RATE = 32, 24, 1.5e-3
HELD_OUT, LEAST_HELD_OUT = 0.04, 100
# The shares of texts that lose their punctuation, and that get another text after them.
UNPUNCTUATED, JOINED = 0.25, 0.1
PLACE_WEIGHT = 10.0
SCORES = 2 + len(TYPES)


def with_places(texts: Sequence[Text]) -> list[Text]:
    """Fully labelled texts get the places that the English teacher finds, where they have none."""
    english = {t.id: t.text for t in texts if t.id and t.language == "en"}
    translations = defaultdict(list)
    for text in texts:
        if text.id in english and text.language != "en":
            translations[english[text.id]].append(text.text)
    # The teacher needs capitals.
    alone = [
        t.text
        for t in texts
        if t.is_complete and t.places is None and not t.id and t.text[1:] != t.text[1:].lower()
    ]
    labelled = tagger.label(alone, {text: translations[text] for text in english.values()})
    found = {text: [m[:2] for m in mentions if m.kind == "place"] for text, mentions in labelled}
    return [t if t.places is not None else replace(t, places=found.get(t.text)) for t in texts]


def targets(texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
    """What each score should be, and how much it counts. Types count as far as relevance goes."""
    wanted, weights = torch.zeros(2, len(texts), SCORES)
    for at, text in enumerate(texts):
        relevance = max(text.types.values(), default=0)
        emergency = relevance == 1 or text.emergency
        wanted[at, :2] = torch.tensor([bool(emergency), relevance])
        weights[at, :2] = torch.tensor([emergency is not None, text.is_complete or relevance == 1])
        for name, share in text.types.items():
            wanted[at, 2 + TYPES.index(name)] = share / max(relevance, 0.5)
            weights[at, 2 + TYPES.index(name)] = relevance
    return wanted, weights


def score_loss(scores: Tensor, texts: Sequence[Text]) -> Tensor:
    wanted, weights = targets(texts)
    loss = functional.binary_cross_entropy_with_logits(scores, wanted, weights, reduction="sum")
    return loss / len(texts)


def _as_heard(text: Text, chance: random.Random) -> Text:
    """With the case and punctuation that a recogniser might give it. Places keep their ranges."""
    written = tagger.recased(text.text, chance)
    if chance.random() < UNPUNCTUATED:
        written = re.sub(r"[^\w\s'’\u0300-\u0dff]", " ", written)
    return replace(text, text=written)


def _joined(one: Text, other: Text) -> Text:
    shift, places = len(one.text) + 1, None
    if one.places is not None and other.places is not None:
        places = [*one.places, *((start + shift, end + shift) for start, end in other.places)]
    types = {name: max(one.types[name], other.types[name]) for name in TYPES}
    return Text(f"{one.text} {other.text}", types, places)


def _training_data(texts: Sequence[Text], passes: int, chance: random.Random) -> list[Text]:
    """Each pass has the fully labelled texts, and its share of the rest and of translations."""
    whole = [t for t in texts if t.is_complete and (not t.id or t.language == "en")]
    chosen = set(map(id, whole))
    rest = [t for t in texts if id(t) not in chosen and (t.types or t.places is not None)]
    chance.shuffle(rest)
    training_data = []
    for number in range(passes):
        own = [_joined(t, chance.choice(whole)) if chance.random() < JOINED else t for t in whole]
        own += rest[number::passes]
        chance.shuffle(own)
        training_data += [_as_heard(text, chance) for text in own]
    return training_data


def _calibration(scores: Tensor, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
    """Platt's gain and offset for each score: one pair for relevance, and one for all types."""
    shared = torch.zeros(SCORES, 2)
    shared[RELEVANT, 0] = shared[GIVEN_RELEVANT, 1] = 1
    line = torch.zeros(2, 2, requires_grad=True)
    optimiser = torch.optim.LBFGS([line], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        gain, offset = (shared @ line).T
        value = score_loss(scores * gain.exp() + offset, texts)
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    gain, offset = (shared @ line.detach()).T
    return gain.exp(), offset


def train(texts: Sequence[Text], passes: int, work: Path, path: Path, credit: str) -> None:
    weights, chance = Checkpoint(store.originals(INCIDENTS)), random.Random(0)
    tokenizer = text_encoder.read_tokenizer(weights)
    tokenizer.enable_truncation(MOST_TOKENS)
    torch.manual_seed(0)
    encoder = Encoder(weights, RANK)
    sizes = {"tags": len(TAGS), "attention": SCORES, "scores": SCORES}
    heads = {name: nn.Linear(encoder.width, size) for name, size in sizes.items()}
    heads["scores"].bias.data[GIVEN_RELEVANT] = -2

    def run(batch: Sequence[Text]) -> tuple[Tensor, Tensor]:
        """The scores, and the loss of the tags."""
        tokens = [tokenizer.encode(text.text) for text in batch]
        states = encoder([encoder.embed(np.array(t.ids), np.array(t.type_ids)) for t in tokens])
        tags, attention, votes = (head(states) for head in heads.values())
        sizes, wanted = [len(t) for t in tokens], []
        for own, text in zip(tokens, batch, strict=True):
            mentions = [Mention(*place, "place") for place in text.places or ()]
            is_known = text.places is not None
            wanted += tagger.tag_numbers(own, mentions, TAGS) if is_known else [-100] * len(own)
        pairs = zip(attention.split(sizes), votes.split(sizes), strict=True)
        scores = torch.stack([(shares.softmax(0) * own).sum(0) for shares, own in pairs])
        tag_loss = functional.cross_entropy(tags, torch.tensor(wanted), reduction="sum")
        return scores, tag_loss / len(wanted)

    def loss_of(batch: Sequence[Text]) -> Tensor:
        scores, tag_loss = run(batch)
        return score_loss(scores, batch) + PLACE_WEIGHT * tag_loss

    held = {t.text: t for t in texts if t.is_complete and not t.id and chance.random() < HELD_OUT}
    held = held if len(held) >= LEAST_HELD_OUT else {}
    training_data = _training_data([t for t in texts if t.text not in held], passes, chance)
    base = store.identity(INCIDENTS)
    network = nn.ModuleList([encoder, *heads.values()])
    fit(network, in_batches(training_data, BATCH), loss_of, RATE, work, (base, RANK))
    if tests := list(held.values()):
        with torch.no_grad():
            scores = torch.cat([run(batch)[0] for batch in in_batches(tests, BATCH)])
        gain, offset = _calibration(scores, tests)
        progress.log.info("Loss on %d held-out texts: %.3f", len(tests), score_loss(scores, tests))
        heads["scores"].weight.data *= gain[:, None]
        heads["scores"].bias.data = heads["scores"].bias.data * gain + offset
    tensors = {f"{n}.{part}": t for n, head in heads.items() for part, t in head.named_parameters()}
    save_adapter(encoder.changes() | tensors, {"base": base, "trained on": credit}, path)
