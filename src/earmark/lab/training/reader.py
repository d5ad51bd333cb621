"""Adapting the reader to recognised text, with sub-word embeddings (Li et al. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.lab.training.encoder import Encoder
from earmark.lab.training.examples import Example
from earmark.models import store
from earmark.models.catalogue import READER
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.questions.reader_input import Prompt, Prompter
from earmark.teaching.loop import fit, in_batches, save_adapter
from earmark.text.subwords import UNITS

RANK, BATCH, RATE = 16, 12, 5e-4
# A reader that goes only this far from the pretrained one keeps more of what that knew.
STRENGTH = 0.8
# Each unit's embedding size, filter height and number of filters. The last two are the paper's.
SHAPES = {"characters": (8, 5, 100), "phonemes": (6, 3, 80), "syllables": (20, 2, 100)}


@dataclass(frozen=True)
class Recipe:
    units: tuple[str, ...] = tuple(UNITS)
    dropout: float = 0.05


SHIPPED = Recipe()


class _Subwords(nn.Module):
    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        size, height, filters = SHAPES[kind]
        self.table = nn.Embedding(UNITS[kind].kinds + 1, size, padding_idx=0)
        self.filters = nn.Conv1d(size, filters, height)
        self.out = nn.Linear(filters, width, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, units: Tensor) -> Tensor:
        vectors: Tensor = self.out(self.filters(self.table(units).mT).amax(2).tanh())
        return vectors


class Network(nn.Module):
    # Pretrained embeddings are small, and a full-sized step would drown them.
    SUBWORD_SCALE = 0.1

    def __init__(self, weights: Checkpoint, recipe: Recipe) -> None:
        super().__init__()
        self.encoder = Encoder(weights, RANK)
        self.subwords = nn.ModuleDict({u: _Subwords(u, self.encoder.width) for u in recipe.units})
        self._dropout = recipe.dropout
        self._head = torch.tensor(weights["qa_outputs.weight"])

    def forward(self, prompts: Sequence[Prompt], adapted: bool = True) -> list[Tensor]:
        """Start and end log probabilities of having no answer, then of each passage token."""
        embedded = []
        for inputs, _ in prompts:
            x = self.encoder.embed(inputs["ids"], inputs["types"])
            if adapted:
                x = functional.dropout(x, self._dropout)
                for kind, embed in self.subwords.items():
                    x = x + self.SUBWORD_SCALE * embed(torch.tensor(inputs[kind]))[inputs["words"]]
            embedded.append(x)
        scores = (self.encoder(embedded, adapted) @ self._head.T).split([len(x) for x in embedded])
        return [
            torch.cat([own[:1], own[-1 - len(prompt.offsets) : -1]]).log_softmax(0)
            for own, prompt in zip(scores, prompts, strict=True)
        ]

    def changes(self, strength: float = 1) -> dict[str, Tensor]:
        found = self.encoder.changes() | {
            f"subwords.{name}": tensor * (self.SUBWORD_SCALE if ".out." in name else 1)
            for name, tensor in self.subwords.state_dict().items()
        }
        return {
            name: tensor * (strength if name.endswith((".up", ".out.weight")) else 1)
            for name, tensor in found.items()
        }


def _target(example: Example, prompt: Prompt) -> Tensor:
    start, end = example.answer or (0, 0)
    inside = [n for n, (a, b) in enumerate(prompt.offsets, 1) if start < b and a < end] or [0]
    return functional.one_hot(torch.tensor([inside[0], inside[-1]]), len(prompt.offsets) + 1).T


def train(
    examples: Sequence[Example], work: Path, path: Path, credit: str, recipe: Recipe = SHIPPED
) -> None:
    """Write an adapter to `path`. Checkpoints go in `work`."""
    weights = Checkpoint(store.originals(READER))
    prompter = Prompter(text_encoder.read_tokenizer(weights))
    torch.manual_seed(0)
    network = Network(weights, recipe)

    def loss_of(batch: Sequence[Example]) -> Tensor:
        pairs = [(example, next(prompter(example.question, example.text))) for example in batch]
        with torch.no_grad():
            anchors = [prompt for example, prompt in pairs if example.imitate]
            stock = iter(network(anchors, adapted=False) if anchors else ())
        targets = [next(stock).exp() if e.imitate else _target(e, prompt) for e, prompt in pairs]
        given = network([prompt for _, prompt in pairs])
        return -(torch.cat(targets) * torch.cat(given)).sum() / (2 * len(batch))

    base = store.identity(READER)
    fit(network, in_batches(examples, BATCH), loss_of, RATE, work, (base, recipe))
    save_adapter(network.changes(STRENGTH), {"base": base, "trained on": credit}, path)
