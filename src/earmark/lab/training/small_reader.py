"""A DrQA-like reader (Chen et al. 2017) that trains in a minute, for Spoken SQuAD's ablations.

Its word vectors are RoBERTa's, in fewer dimensions. The sub-word embeddings are the paper's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.lab.training.examples import Example
from earmark.lab.training.subwords import UNITS, spell
from earmark.models import store
from earmark.models.catalogue import READER
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import fit, in_batches

VECTOR_SIZE, WIDTH, BATCH, RATE, LONGEST_ANSWER = 96, 64, 32, 8e-3, 15
# Each unit's embedding size, filter height and number of filters. The last two are the paper's.
SHAPES = {"characters": (8, 5, 100), "phonemes": (6, 3, 80), "syllables": (20, 2, 100)}
_WORD = re.compile(r"\w+(?:'\w+)?|[.,]")


@dataclass(frozen=True)
class Recipe:
    units: tuple[str, ...] = ()
    dropout: float = 0.1
    seed: int = 0


class Batch(NamedTuple):
    """`questions` and `passages` are places in `words`, whose first is the padding."""

    examples: list[Example]
    words: Tensor
    questions: Tensor
    passages: Tensor
    answers: Tensor


class Lexicon:
    """Every word of the examples, with its vector and its sub-word units."""

    def __init__(self, examples: Sequence[Example]) -> None:
        texts = {text for example in examples for text in (example.question, example.text)}
        words = ["", *sorted({word.lower() for text in texts for word in _WORD.findall(text)})]
        self._numbers = {word: number for number, word in enumerate(words)}
        self.spellings = {kind: torch.tensor(spell(kind, words)) for kind in UNITS}
        weights = Checkpoint(store.originals(READER))
        table = weights[f"{text_encoder.root_of(weights)}embeddings.word_embeddings.weight"]
        table = table - table.mean(0)
        table = table @ np.linalg.eigh(table.T @ table).eigenvectors[:, -VECTOR_SIZE:]
        tokens = text_encoder.read_tokenizer(weights).encode_batch(
            [f" {word}" for word in words], add_special_tokens=False
        )
        vectors = torch.tensor(np.array([table[own.ids].mean(0) for own in tokens]))
        self.vectors = functional.normalize(vectors) * VECTOR_SIZE**0.5

    def batches(self, examples: Sequence[Example]) -> list[Batch]:
        return [self._batch(list(own)) for own in in_batches(examples, BATCH)]

    def _batch(self, examples: list[Example]) -> Batch:
        places = {0: 0}

        def numbered(texts: list[str]) -> Tensor:
            numbers = ([self._numbers[w.lower()] for w in _WORD.findall(t)] or [0] for t in texts)
            rows = [torch.tensor([places.setdefault(n, len(places)) for n in r]) for r in numbers]
            return nn.utils.rnn.pad_sequence(rows, batch_first=True)

        questions = numbered([example.question for example in examples])
        passages = numbered([example.text for example in examples])
        answers = torch.tensor(list(map(_answer_words, examples)))
        return Batch(examples, torch.tensor(list(places)), questions, passages, answers)


def _answer_words(example: Example) -> tuple[int, int]:
    start, end = example.answer or (0, 0)
    last = max(len(_WORD.findall(example.text, 0, end)) - 1, 0)
    return min(len(_WORD.findall(example.text, 0, start)), last), last


class _Subwords(nn.Module):
    def __init__(self, kind: str) -> None:
        super().__init__()
        size, self._height, filters = SHAPES[kind]
        self.table = nn.Embedding(UNITS[kind].kinds + 1, size, padding_idx=0)
        self.filters = nn.Linear(size * self._height, filters)
        self.norm = nn.BatchNorm1d(filters, affine=False)

    def forward(self, units: Tensor) -> Tensor:
        grams = self.table(units).unfold(1, self._height, 1).flatten(2)
        vectors: Tensor = self.norm(self.filters(grams).max(1).values)
        return vectors


class SmallReader(nn.Module):
    def __init__(self, lexicon: Lexicon, recipe: Recipe) -> None:
        super().__init__()
        self._lexicon, self._dropout = lexicon, recipe.dropout
        torch.manual_seed(recipe.seed)
        self.align = nn.Linear(WIDTH, WIDTH)
        self.matched = nn.Linear(1, WIDTH)
        self.question, self.lower, self.upper = (
            nn.LSTM(size, WIDTH // 2, batch_first=True, bidirectional=True)
            for size in (WIDTH, 2 * WIDTH, 2 * WIDTH)
        )
        self.pool, self.point = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 2 * WIDTH)
        # Made last, so that what the recipes share starts from the same weights.
        self.project, self.alike, self.subwords = nn.ModuleList(), nn.ModuleList(), nn.ModuleDict()
        for size in (VECTOR_SIZE, *(SHAPES[kind][2] for kind in recipe.units)):
            self.project.append(nn.Linear(size, WIDTH, bias=False))
            self.alike.append(nn.Linear(1, WIDTH, bias=False))
        self.subwords.update({kind: _Subwords(kind) for kind in recipe.units})
        for added in (*self.project[1:].parameters(), *self.alike[1:].parameters()):
            nn.init.zeros_(added)

    def forward(self, batch: Batch) -> Tensor:
        """For each word, the log probabilities that the answer starts and ends there."""
        _, words, questions, passages, _ = batch
        embeddings = [self._lexicon.vectors[words]] + [
            embed(self._lexicon.spellings[kind][words]) for kind, embed in self.subwords.items()
        ]
        joined = torch.stack([p(e) for p, e in zip(self.project, embeddings, strict=True)]).sum(0)
        asked, said = (self._drop(functional.embedding(n, joined)) for n in (questions, passages))
        padding = (questions == 0)[:, None] * -1e4
        shares = (self.align(said).relu() @ self.align(asked).relu().mT + padding).softmax(2)
        said = said + self.matched((passages[..., None] == questions[:, None]).any(2, True).float())
        # The questions' words were numbered first.
        count = int(questions.max()) + 1
        for alike, embedding in zip(self.alike, map(functional.normalize, embeddings), strict=True):
            cosines = (embedding @ embedding[:count].T)[passages[..., None], questions[:, None]]
            said = said + alike((cosines + padding).max(2, keepdim=True).values)
        states = self.question(asked)[0]
        gist = (self.pool(states).mT + padding).softmax(2) @ states
        lower = self.lower(torch.cat([said, shares @ asked], 2))[0]
        upper = self.upper(self._drop(torch.cat([lower, gist.expand_as(lower)], 2)))[0]
        scores: Tensor = (lower + upper) @ self.point(gist).view(-1, WIDTH, 2)
        return scores.masked_fill(passages[..., None] == 0, -1e4).log_softmax(1)

    def _drop(self, x: Tensor) -> Tensor:
        return functional.dropout1d(x.mT, self._dropout, self.training).mT

    @torch.no_grad()
    def read(self, batch: Batch) -> list[str]:
        starts, ends = self(batch).unbind(2)
        ends = functional.pad(ends, (0, LONGEST_ANSWER - 1), value=-1e4).unfold(
            1, LONGEST_ANSWER, 1
        )
        best = (starts[..., None] + ends).flatten(1).argmax(1).tolist()
        answers = []
        for example, at in zip(batch.examples, best, strict=True):
            first, more = divmod(at, LONGEST_ANSWER)
            words = list(_WORD.finditer(example.text))[first : first + more + 1]
            answers.append(example.text[words[0].start() : words[-1].end()] if words else "")
        return answers


def train(lexicon: Lexicon, batches: Sequence[Batch], recipe: Recipe, work: Path) -> SmallReader:
    network = SmallReader(lexicon, recipe)

    def loss_of(number: int) -> Tensor:
        return functional.nll_loss(network(batches[number]), batches[number].answers)

    settings = recipe, len(lexicon.vectors), [batch.examples for batch in batches]
    fit(network, range(len(batches)), loss_of, RATE, work, settings)
    return network.eval()
