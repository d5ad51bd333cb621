"""The incident model: types, statuses, places and stories from one multilingual encoder."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.core import progress
from earmark.entities.tagger import MOST_TOKENS
from earmark.incidents import cues, lexicons
from earmark.incidents.classifier import GIVEN_RELEVANT, MARKS, RELEVANT
from earmark.incidents.taxonomy import TYPES
from earmark.lab.data.incident_sets import Span, Text
from earmark.lab.data.incident_stories import Stories, Story
from earmark.lab.training import tagger
from earmark.lab.training.encoder import Encoder
from earmark.lab.training.incident_losses import SCORES, score_loss, story_loss, token_loss
from earmark.models import store
from earmark.models.catalogue import INCIDENTS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.incidents import TAGS
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import fit, in_batches, save_adapter

RANK, BATCH, RATE, DROPOUT = 32, 24, 1.5e-3, 0.03
# Going on from an adapter takes smaller steps, and leaves its lowest layers as they are.
RESUMED_RATE, FROZEN_LAYERS = 8e-4, 5
HELD_OUT, LEAST_HELD_OUT = 0.04, 100
# The shares of texts that lose their punctuation, and that run on into the next.
UNPUNCTUATED, JOINED = 0.25, 0.1
# The shares of messages that are shown in the original, and of stories that may be recased.
ORIGINAL, STORIES_ALTERED = 0.2, 0.6
# A batch has two runs of stories, and so many fully labelled and other texts.
RUNS, WHOLE, OTHERS = 2, 11, 1
HEADS = {
    "tags": len(TAGS),
    "marks": len(MARKS),
    "roles": 1,
    "attention": SCORES,
    "scores": SCORES,
    "statuses": cues.KINDS,
    "cue_attention": cues.CUES,
    "cues": cues.CUES,
}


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


def _as_heard(text: Text, chance: random.Random) -> Text:
    """With the case and punctuation that a recogniser might give it. Ranges stay as they are."""
    if text.original and chance.random() < ORIGINAL:
        text = replace(text, text=text.original, places=None)
    if not text.link or chance.random() < STORIES_ALTERED:
        written = tagger.recased(text.text, chance)
        if chance.random() < UNPUNCTUATED:
            written = re.sub(r"[^\w\s'’\u0300-\u0dff]", " ", written)
        text = replace(text, text=written)
    return _glossed(text)


def _glossed(text: Text) -> Text:
    """As the model is given it, if its language has a lexicon."""
    if not (glosses := lexicons.glosses(text.text, text.language)):
        return text
    starts = list(accumulate((len(gloss.english) + 1 for gloss in glosses), initial=0))

    def moved(start: int, end: int) -> Span:
        inside = [at for at, own in enumerate(glosses) if own.start < end and start < own.end]
        return (starts[inside[0]], starts[inside[-1] + 1] - 1) if inside else (0, 0)

    return replace(
        text,
        text=" ".join(gloss.english for gloss in glosses),
        places=text.places and [moved(*own) for own in text.places],
        bystanders=text.bystanders and [moved(*own) for own in text.bystanders],
        marks=text.marks and [(*moved(start, end), kind) for start, end, kind in text.marks],
    )


def _joined(one: Text, other: Text) -> Text:
    """As one sentence, in which each type keeps its status."""
    opening = one.text.rstrip(".。") + ", "
    shift = len(opening)

    def both(first: Sequence[Span] | None, second: Sequence[Span] | None) -> list[Span] | None:
        if first is None or second is None:
            return None
        return [*first, *((start + shift, end + shift) for start, end in second)]

    places = both(one.places, other.places)
    marks = [
        *(one.marks or ()),
        *((a + shift, b + shift, kind) for a, b, kind in other.marks or ()),
    ]
    own = [frozenset(name for name in TYPES if text.types[name]) for text in (one, other)]
    statuses = {name: one.statuses.get(name, one.status) for name in own[0] - own[1]}
    return replace(
        one,
        text=opening + other.text,
        types={name: max(one.types[name], other.types[name]) for name in TYPES},
        original="",
        places=places,
        relief=one.relief or other.relief,
        status=other.status if own[1] or not own[0] else one.status,
        statuses=(statuses if one.status != other.status else one.statuses) | other.statuses,
        bystanders=both(one.bystanders, other.bystanders),
        marks=None if one.marks is None else marks,
    )


def _run_on(run: list[Story], chance: random.Random) -> list[Text]:
    """Some stories lose their full stops, and some that are one sentence long join the next."""
    told: list[Story] = []
    for story in run:
        if chance.random() < JOINED and len({own.status for own in story}) == 1:
            story = [reduce(_joined, story)]
        pair = [*told[-1], *story] if told else []
        is_typed = len(pair) == 2 and all(any(own.types.values()) for own in pair)
        if is_typed and chance.random() < 2 * JOINED:
            told[-1] = [_joined(*pair)]
        else:
            told.append(story)
    return [text for story in told for text in story]


def _batches(
    texts: Sequence[Text], stories: Stories, passes: int, chance: random.Random
) -> list[Sequence[Text]]:
    """A pass has each story and a sample of the texts, or with no stories, all the texts."""
    whole = [t for t in texts if t.is_complete]
    rest = [t for t in texts if not t.is_complete and (t.types or t.places is not None)]
    # Real messages and news keep the types from drifting towards the stories' wording.
    sampled = whole + [t for t in whole if not t.language] * 3
    batches: list[Sequence[Text]] = []
    for _ in range(passes):
        runs = list(stories.runs())
        chance.shuffle(runs)
        for some in in_batches(runs, RUNS):
            batch = [text for run in some for text in _run_on(run, chance)]
            for pool, count in ((sampled, WHOLE), (rest, OTHERS)):
                batch += chance.sample(pool, min(count, len(pool)))
            batches.append(batch)
        if not runs:
            own = [
                _joined(t, chance.choice(whole)) if chance.random() < JOINED else t for t in whole
            ]
            batches += in_batches(chance.sample(own + rest, len(own + rest)), BATCH)
    return [[_as_heard(text, chance) for text in batch] for batch in batches]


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


def train(
    texts: Sequence[Text], stories: Stories, passes: int, work: Path, path: Path, credit: str
) -> None:
    """It goes on from the adapter that is in use, if there is one."""
    weights, chance = Checkpoint(store.originals(INCIDENTS)), random.Random(0)
    tokenizer = text_encoder.read_tokenizer(weights)
    tokenizer.enable_truncation(MOST_TOKENS)
    torch.manual_seed(0)
    encoder = Encoder(weights, RANK)
    heads = {name: nn.Linear(encoder.width, size) for name, size in HEADS.items()}
    heads["scores"].bias.data[GIVEN_RELEVANT] = -2
    heads["cues"].bias.data[cues.FORWARDS.start : cues.BACKWARDS.stop] = -1.5
    tensors = {f"{n}.{part}": t for n, head in heads.items() for part, t in head.named_parameters()}
    if earlier := store.adapter(INCIDENTS):
        encoder.resume(earlier)
        encoder.freeze(FROZEN_LAYERS)
        for name in earlier.names.intersection(tensors):
            tensors[name].data = torch.tensor(earlier[name])

    def run(batch: Sequence[Text], dropout: float = DROPOUT) -> tuple[Tensor, Tensor]:
        """The scores, and the loss of all else."""
        tokens = [tokenizer.encode(text.text) for text in batch]
        embedded = (encoder.embed(np.array(t.ids), np.array(t.type_ids)) for t in tokens)
        states = encoder([functional.dropout(own, dropout) for own in embedded])
        tags, marks, roles, *votes = (head(states) for head in heads.values())
        sizes = [len(own) for own in tokens]
        by_text = zip(*(own.split(sizes) for own in votes), strict=True)
        pooled = [cues.pooled(own, torch) for own in by_text]
        scores, statuses, cued = map(torch.stack, zip(*pooled, strict=True))
        loss = token_loss(tags, marks, roles, tokens, batch) + story_loss(cued, statuses, batch)
        return scores, loss

    def loss_of(batch: Sequence[Text]) -> Tensor:
        scores, loss = run(batch)
        return score_loss(scores, batch) + loss

    held = {t.text: t for t in texts if t.is_complete and not t.id and chance.random() < HELD_OUT}
    held = held if len(held) >= LEAST_HELD_OUT else {}
    # Each training that goes on from another samples other texts.
    chance.seed(earlier.digest if earlier else 0)
    batches = _batches([t for t in texts if t.text not in held], stories, passes, chance)
    base = store.identity(INCIDENTS)
    network, rate = nn.ModuleList([encoder, *heads.values()]), RESUMED_RATE if earlier else RATE
    fit(network, batches, loss_of, rate, work, (base, RANK, earlier and earlier.digest))
    if tests := list(held.values()):
        with torch.no_grad():
            scores = torch.cat([run(batch, 0)[0] for batch in in_batches(tests, BATCH)])
        gain, offset = _calibration(scores, tests)
        progress.log.info("Loss on %d held-out texts: %.3f", len(tests), score_loss(scores, tests))
        heads["scores"].weight.data *= gain[:, None]
        heads["scores"].bias.data = heads["scores"].bias.data * gain + offset
    save_adapter(encoder.changes() | tensors, {"base": base, "trained on": credit}, path)
