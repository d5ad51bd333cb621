"""Adapting the reader to recognised text (Li et al. 2018, section 4.2)."""

from collections.abc import Sequence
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

RANK, BATCH, RATE, DROPOUT = 16, 12, 5e-4, 0.05
# A reader that goes only this far from the pretrained one keeps more of what that knew.
STRENGTH = 0.8


class Network(nn.Module):
    def __init__(self, weights: Checkpoint) -> None:
        super().__init__()
        self.encoder = Encoder(weights, RANK)
        self._head = torch.tensor(weights["qa_outputs.weight"])

    def forward(self, prompts: Sequence[Prompt], adapted: bool = True) -> list[Tensor]:
        """Start and end log probabilities of having no answer, then of each passage token."""
        embedded = [
            functional.dropout(self.encoder.embed(**inputs), DROPOUT, adapted and self.training)
            for inputs, _ in prompts
        ]
        scores = (self.encoder(embedded, adapted) @ self._head.T).split([len(x) for x in embedded])
        return [
            torch.cat([own[:1], own[-1 - len(prompt.offsets) : -1]]).log_softmax(0)
            for own, prompt in zip(scores, prompts, strict=True)
        ]

    def changes(self, strength: float = 1) -> dict[str, Tensor]:
        return {
            name: tensor * (strength if name.endswith(".up") else 1)
            for name, tensor in self.encoder.changes().items()
        }


def _target(example: Example, prompt: Prompt) -> Tensor:
    start, end = example.answer or (0, 0)
    inside = [n for n, (a, b) in enumerate(prompt.offsets, 1) if start < b and a < end] or [0]
    return functional.one_hot(torch.tensor([inside[0], inside[-1]]), len(prompt.offsets) + 1).T


def train(examples: Sequence[Example], work: Path, path: Path, credit: str) -> None:
    """Write an adapter to `path`. Checkpoints go in `work`."""
    weights = Checkpoint(store.originals(READER))
    prompter = Prompter(text_encoder.read_tokenizer(weights))
    torch.manual_seed(0)
    network = Network(weights)

    def loss_of(batch: Sequence[Example]) -> Tensor:
        pairs = [(example, next(prompter(example.question, example.text))) for example in batch]
        with torch.no_grad():
            anchors = [prompt for example, prompt in pairs if example.imitate]
            stock = iter(network(anchors, adapted=False) if anchors else ())
        targets = [next(stock).exp() if e.imitate else _target(e, prompt) for e, prompt in pairs]
        given = network([prompt for _, prompt in pairs])
        return -(torch.cat(targets) * torch.cat(given)).sum() / (2 * len(batch))

    base = store.identity(READER)
    fit(network, in_batches(examples, BATCH), loss_of, RATE, work, base)
    save_adapter(network.changes(STRENGTH), {"base": base, "trained on": credit}, path)
