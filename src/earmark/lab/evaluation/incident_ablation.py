"""The paper's two type classifiers and their union, trained on the same texts as Earmark's."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from earmark.core.arrays import Floats
from earmark.formats.read import from_text
from earmark.incidents.classifier import type_chances
from earmark.lab.data.incident_sets import Text
from earmark.lab.evaluation.incidents import (
    Row,
    frames_in,
    measures,
    type_estimates,
    type_measures,
    type_scores,
)
from earmark.lab.training.incident_losses import SCORES, score_loss
from earmark.models import store
from earmark.models.catalogue import INCIDENTS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.teaching.loop import fit, in_batches
from earmark.text.terms import terms

BATCH, RATE, PASSES, WIDTH, TOPICS = 64, 3e-3, 4, 128, 600


class CnnGru(nn.Module):
    """Words to sentences by convolution, sentences to a document by a GRU.

    The encoder's own token embeddings stand in for GloVe's.
    """

    def __init__(self) -> None:
        super().__init__()
        weights = Checkpoint(store.originals(INCIDENTS))
        self._tokenizer = text_encoder.read_tokenizer(weights)
        words = weights[f"{text_encoder.root_of(weights)}embeddings.word_embeddings.weight"]
        self._words = torch.tensor(words / words.std())
        self.convolve = nn.Conv1d(words.shape[1], WIDTH, 3, padding=1)
        self.compose = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.head, self.drop = nn.Linear(WIDTH, SCORES), nn.Dropout(0.3)

    def forward(self, texts: Sequence[str]) -> Tensor:
        documents = [[s.text.lower() for s in from_text(text).segments] for text in texts]
        tokens = self._tokenizer.encode_batch([s for sentences in documents for s in sentences])
        words = self.drop(self._words[[id for own in tokens for id in own.ids]])
        states = self.convolve(words.T).T.relu().split([len(own) for own in tokens])
        sizes = [len(sentences) for sentences in documents]
        sentences = torch.split(torch.stack([own.amax(0) for own in states]), sizes)
        composed = self.compose(pad_sequence(list(sentences), batch_first=True))[0]
        scores: Tensor = self.head(composed[range(len(texts)), [size - 1 for size in sizes]])
        return scores


class MlpLsa(nn.Module):
    def __init__(self, corpus: Sequence[str]) -> None:
        super().__init__()
        holders = Counter(term for text in corpus for term in set(terms(text)))
        kept = [term for term in sorted(holders) if holders[term] > 1]
        self._numbers = {term: number for number, term in enumerate(kept)}
        self._rarity = torch.tensor([np.log(len(corpus) / holders[t]) for t in kept]).float()
        self._topics = torch.svd_lowrank(self._weighted(corpus), min(TOPICS, len(kept)))[2]
        self.layers = nn.Sequential(
            nn.Linear(self._topics.shape[1], 2 * WIDTH),
            nn.ReLU(),
            nn.Dropout(0.3),
            nn.Linear(2 * WIDTH, SCORES),
        )

    def _weighted(self, texts: Sequence[str]) -> Tensor:
        known = [[self._numbers[t] for t in terms(text) if t in self._numbers] for text in texts]
        rows = torch.tensor([at for at, own in enumerate(known) for _ in own], dtype=torch.long)
        columns = torch.tensor([number for own in known for number in own], dtype=torch.long)
        values = self._rarity[columns]
        values = values / torch.zeros(len(texts)).index_add(0, rows, values**2).sqrt()[rows]
        shape = len(texts), len(self._numbers)
        return torch.sparse_coo_tensor(
            torch.stack([rows, columns]), values, shape, check_invariants=False
        )

    def forward(self, texts: Sequence[str]) -> Tensor:
        scores: Tensor = self.layers(10 * (self._weighted(texts) @ self._topics))
        return scores


def _trained(
    network: nn.Module, training_data: Sequence[Text]
) -> Callable[[Sequence[str]], Floats]:
    def loss_of(batch: Sequence[Text]) -> Tensor:
        return score_loss(network([text.text for text in batch]), batch)

    def types(texts: Sequence[str]) -> Floats:
        with torch.no_grad():
            scores = torch.cat([network.eval()(batch) for batch in in_batches(texts, BATCH)])
        return type_chances(scores.numpy())

    with TemporaryDirectory() as work:
        fit(network, in_batches(training_data, BATCH), loss_of, RATE, Path(work), None)
    return types


def _scores(texts: Sequence[Text], written: Sequence[str]) -> dict[str, Floats]:
    """Both learn from English alone, as in the paper."""
    torch.manual_seed(0)
    english = [text for text in texts if text.language in (None, "en")]
    training_data = [text for text in english if text.is_complete] * PASSES
    random.Random(0).shuffle(training_data)
    one = _trained(CnnGru(), training_data)(written)
    other = _trained(MlpLsa([text.text for text in english]), training_data)(written)
    return {"CNN-GRU": one, "MLP-LSA": other, "both": np.maximum(one, other)}


def compared(tests: Sequence[Text], training_data: Sequence[Text]) -> list[Row]:
    """Earmark's row and the paper's, each with how far it is from the paper's union."""
    written = [text.text for text in tests]
    found, theirs = frames_in(written), _scores(training_data, written)

    def row(name: str, scores: NDArray[Any], own: Row) -> Row:
        gains = type_estimates(tests, scores, theirs["both"])
        return {"classifier": name} | own | {f"{m}_gain": f"{e:+.3f}" for m, e in gains.items()}

    return [row("Earmark", type_scores(found), measures(tests, found))] + [
        row(name, scores, type_measures(tests, scores)) for name, scores in theirs.items()
    ]
