"""Adapting the reranker to recognised text, and to questions about a single paragraph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from earmark.lab.training.encoder import Encoder
from earmark.lab.training.examples import Example
from earmark.models import store
from earmark.models.catalogue import RERANKER
from earmark.models.graphs import ranker, text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.search.cross_encoder import MOST_TOKENS, spelled_alike
from earmark.teaching.loop import fit, in_batches, save_adapter

RANK, BATCH, RATE = 16, 8, 1e-3
# How much it counts that each score is also right on its own, which abstention relies on.
ABSOLUTE = 0.5


def train(contests: Sequence[Sequence[Example]], work: Path, path: Path, credit: str) -> None:
    """Write an adapter to `path`. The right passage comes first in each contest."""
    weights = Checkpoint(store.originals(RERANKER))
    tokenizer = text_encoder.read_tokenizer(weights)
    tokenizer.enable_truncation(MOST_TOKENS)
    torch.manual_seed(0)
    encoder = Encoder(weights, RANK)
    pool, score = (
        (torch.tensor(layer.weight), torch.tensor(layer.bias))
        for layer in map(weights.dense, ranker.head(weights))
    )

    def contest_loss(contest: Sequence[Example]) -> Tensor:
        pairs = [tokenizer.encode(*spelled_alike(e.question, e.text)) for e in contest]
        states = encoder([encoder.embed(np.array(p.ids), np.array(p.type_ids)) for p in pairs])
        firsts = states[np.cumsum([0, *map(len, pairs[:-1])])]
        odds = functional.linear(functional.linear(firsts, *pool).tanh(), *score).ravel()
        alone = functional.binary_cross_entropy_with_logits(odds, torch.eye(len(odds))[0])
        return ABSOLUTE * alone - odds.log_softmax(0)[0]

    def loss_of(batch: Sequence[Sequence[Example]]) -> Tensor:
        return torch.stack(list(map(contest_loss, batch))).mean()

    base = store.identity(RERANKER)
    fit(encoder, in_batches(contests, BATCH), loss_of, RATE, work, base)
    save_adapter(encoder.changes(), {"base": base, "trained on": credit}, path)
