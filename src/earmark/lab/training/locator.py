"""Training the locator on meetings whose questions come with their turns and a written answer."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from earmark.core import progress
from earmark.lab.data.conversations import Conversation
from earmark.search.locator import Usage, evidence, numbered, profiles, sentence_traits
from earmark.search.outline import Outline, stem, stems
from earmark.text.excerpt import Excerpt
from earmark.text.terms import terms

NETWORKS, PASSES, BATCH, RATE, DECAY = 3, 5, 8, 1e-2, 0.05
HEADS, HIDDEN, WIDTH, VECTOR_PASSES = 3, 32, 16, 3
BLOCK_SENTENCES, LEAST_TEXTS, LEAST_ASKED = 20, 3, 6


class Example(NamedTuple):
    """`inside` marks the sentences of the right turns, and `telling` shares 1 among them."""

    evidence: list[Tensor]
    inside: Tensor
    telling: Tensor
    profiles: Tensor
    stretches: Tensor
    asked: list[int]


class Network(nn.Module):
    """`earmark.search.locator.Locator` runs the same sums."""

    def __init__(self, example: Example) -> None:
        super().__init__()
        term, density, sentence, cue = (part.shape[-1] for part in example.evidence)
        self.term, self.weigh = nn.Linear(term, HIDDEN), nn.Linear(HIDDEN, HEADS)
        self.match, self.lead = (nn.Linear(HEADS * density, HIDDEN) for _ in range(2))
        self.sentence, self.cue = nn.Linear(sentence, HIDDEN), nn.Linear(cue, HIDDEN)
        self.score = nn.Linear(HIDDEN, 2)

    def forward(self, terms: Tensor, densities: Tensor, sentences: Tensor, cues: Tensor) -> Tensor:
        weights = self.weigh(self.term(terms).tanh()).softmax(0)
        matches = torch.einsum("th,tsk->shk", weights, densities.float()).flatten(1)
        hidden = (
            self.match(matches)
            + self.lead(matches - matches.amax(0))
            + self.sentence(sentences.float())
            + self.cue(functional.dropout(cues, 0.3, self.training))
        )
        scores: Tensor = self.score(hidden.relu())
        return scores.T


def usage_of(
    meetings: Sequence[Conversation], outlines: Sequence[Outline], prose: Sequence[str]
) -> Usage:
    """A stem frames questions only if unrelated meetings' questions have it, unlike a subject."""
    texts = [set(stems(text)) for text in prose]
    for outline in outlines:
        for at in range(0, len(outline.stems), BLOCK_SENTENCES):
            texts.append({stem for own in outline.stems[at : at + BLOCK_SENTENCES] for stem in own})
    spoken = Counter(stem for text in texts for stem in text)
    series: list[tuple[Conversation, Counter[str]]] = []
    for meeting in meetings:
        counts = next((own for first, own in series if not first.is_unrelated(meeting)), None)
        if counts is None:
            series.append((meeting, counts := Counter()))
        counts.update(s for query in meeting.questions for s in set(map(stem, terms(query.text))))
    every = sum((counts for _, counts in series), Counter[str]())
    asked = {s: n - max(counts[s] for _, counts in series) for s, n in every.items()}
    questions = sum(len(meeting.questions) for meeting in meetings)

    def shares(counts: dict[str, int], least: int, total: int) -> dict[str, float]:
        kept = {stem: n for stem, n in sorted(counts.items()) if n >= least} | {"": 1}
        return {stem: round(math.log(n / total), 1) for stem, n in kept.items()}

    cues = sorted(stem for stem, n in asked.items() if n >= LEAST_ASKED)
    return Usage(shares(spoken, LEAST_TEXTS, len(texts)), shares(asked, 2, questions), cues)


def examples_of(meeting: Conversation, outline: Outline, usage: Usage) -> Iterator[Example]:
    traits, vocabulary = sentence_traits(outline, usage), usage.vocabulary()
    amounts, stretches = map(torch.tensor, profiles(outline, vocabulary))
    amounts = amounts.float().to_sparse()
    seconds = [outline.excerpt.words(*own)[0].start for own in outline.ranges]
    topics = (
        replace(t, text=f"Summarize the discussion of {t.text.lower()}") for t in meeting.topics
    )
    for query in [*meeting.questions, *topics]:
        inside = np.array(list(map(query.holds, seconds)))
        written = set(stems(query.answers[0]))
        shared = np.array([sum(map(usage.rarity, written.intersection(s))) for s in outline.stems])
        telling = inside * (shared / np.sqrt(outline.lengths + 10)) ** 3
        if telling.any():
            rows, densities, sentences, cues = map(
                torch.tensor, evidence(query.text, outline, traits, usage)
            )
            yield Example(
                [rows, densities.half(), sentences.half(), cues],
                torch.tensor(inside),
                torch.tensor(telling / telling.sum(), dtype=torch.float32),
                amounts,
                stretches,
                numbered(query.text, vocabulary),
            )


def _missing(scores: Tensor, example: Example) -> Tensor:
    shares = scores.log_softmax(0)[example.inside]
    return -(shares.mean() + shares.logsumexp(0)) / 2


def associations(examples: Sequence[Example], network: Network) -> dict[str, Tensor]:
    """The word vectors learn what the network, taken at half its word, still gets wrong."""
    torch.manual_seed(0)
    chance, size = random.Random(0), examples[0].profiles.shape[1]
    asked, said = (nn.Parameter(torch.randn(size, WIDTH) / 10) for _ in range(2))
    optimiser = torch.optim.AdamW([asked, said], 2 * RATE, weight_decay=DECAY)
    with torch.no_grad():
        known = [(e, network(*e.evidence).mean(0) / 2) for e in examples if e.asked]
    order = [one for _ in range(VECTOR_PASSES) for one in chance.sample(known, len(known))]
    for at in range(0, len(order), 2 * BATCH):
        optimiser.zero_grad()
        for example, base in order[at : at + 2 * BATCH]:
            wanted = (
                functional.dropout(asked[example.asked], 0.3).sum(0) / len(example.asked) ** 0.5
            )
            scores = base + (example.profiles @ said @ wanted)[example.stretches]
            torch.autograd.backward(_missing(scores, example))
        optimiser.step()
    return {"asked": asked.detach().half(), "said": said.detach().half()}


def fitted(examples: Sequence[Example], seed: int) -> Network:
    torch.manual_seed(seed)
    network, chance = Network(examples[0]), random.Random(seed)
    order = [one for _ in range(PASSES) for one in chance.sample(examples, len(examples))]
    batches = [order[at : at + BATCH] for at in range(0, len(order), BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=len(batches))
    for batch in progress.each("Training", batches):
        optimiser.zero_grad()
        for example in batch:
            inside, telling = network(*example.evidence)
            loss = _missing(inside, example)
            torch.autograd.backward(loss - example.telling @ telling.log_softmax(0) / 2)
        optimiser.step()
        schedule.step()
    return network.eval()


def train(meetings: Sequence[Conversation], prose: Sequence[str], path: Path, credit: str) -> None:
    outlines = [Outline(Excerpt(meeting.transcript)) for meeting in meetings]
    usage = usage_of(meetings, outlines, prose)
    pairs = zip(meetings, outlines, strict=True)
    examples = [example for pair in pairs for example in examples_of(*pair, usage)]
    networks = [fitted(examples, seed) for seed in range(NETWORKS)]
    states = [network.state_dict() for network in networks]
    stacked = {name: torch.stack([state[name] for state in states]) for name in states[0]}
    notes = {"usage": json.dumps(usage, separators=(",", ":")), "trained on": credit}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(stacked | associations(examples, networks[0]), path, notes)
