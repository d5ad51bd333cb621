"""The network of Liu et al. (2018), with each of its parts optional."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.cleaning.features import CLUES, NEAR

VECTOR, WIDTH, HEADS, DROPOUT = 64, 192, 4, 0.15
# The paper's length of a focus, and its r.
FOCUS, SHARPNESS = 4, 5


@dataclass(frozen=True)
class Design:
    """`context` and `attention` count layers. `clues` adds pairs, punctuation and repeats."""

    context: int = 2
    attention: int = 0
    compare: bool = True
    clues: bool = True
    convolution: bool = False


class RestrictedAttention(nn.Module):
    """Attention within each of four windows, which hold the word or else follow it."""

    def __init__(self, behind: bool) -> None:
        super().__init__()
        self._first = 1 if behind else 1 - FOCUS
        self.query, self.key_value = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.gate = nn.Linear((FOCUS + 1) * WIDTH, FOCUS)
        self.out, self.norm = nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, asking: Tensor, x: Tensor) -> Tensor:
        batch, count, size = x.shape[0], x.shape[1], WIDTH // HEADS
        # The windows reach past both ends.
        padded = self.key_value(functional.pad(x, (0, 0, FOCUS, 2 * FOCUS)))
        keys, values = padded.reshape(batch, -1, 2, HEADS, size).permute(2, 0, 3, 1, 4)
        queries = self.query(asking).reshape(batch, count, HEADS, size).transpose(1, 2)
        scores = queries @ keys.transpose(2, 3) / size**0.5
        steps = torch.arange(2 * FOCUS - 1) + self._first + FOCUS
        places = (torch.arange(count)[:, None] + steps).expand(batch, HEADS, -1, -1)
        band = scores.gather(3, places)
        shares = [band[..., at : at + FOCUS].softmax(-1) for at in range(FOCUS)]
        foci = [
            (torch.zeros_like(scores).scatter(3, places[..., at : at + FOCUS], share) @ values)
            .transpose(1, 2)
            .flatten(2)
            for at, share in enumerate(shares)
        ]
        weights = (SHARPNESS * self.gate(torch.cat([*foci, x], -1))).softmax(-1)
        mixed = sum(focus * weights[..., at, None] for at, focus in enumerate(foci))
        result: Tensor = self.norm(self.out(mixed).relu())
        return result


class Network(nn.Module):
    def __init__(self, vectors: Tensor, design: Design) -> None:
        super().__init__()
        self.design = design
        self.table = nn.Parameter(vectors)
        self.inlet = nn.Linear(3 * VECTOR + CLUES + 2 * NEAR if design.clues else VECTOR, WIDTH)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(2 * design.convolution)
        )
        self.contexts = nn.ModuleList(
            nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
            for _ in range(design.context)
        )
        blocks = range(design.attention)
        self.blocks = nn.ModuleList(RestrictedAttention(behind=False) for _ in blocks)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in blocks)
        self.compare = RestrictedAttention(behind=True) if design.compare else None
        self.outlet = nn.Linear(WIDTH * (1 + 2 * design.compare), 3)
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, ids: Tensor, clues: Tensor) -> Tensor:
        """The log-probability of each label, for texts of one length."""
        vectors = functional.embedding(ids, self.table)
        x = vectors[:, :, 0]
        if self.design.clues:
            x = torch.cat([self.drop(vectors.flatten(2)), 2 * clues.float(), _likeness(x)], -1)
        x = self.inlet(x)
        for convolution in self.convolutions:
            x = convolution(self.drop(x).transpose(1, 2)).transpose(1, 2).relu()
        for lstm in self.contexts:
            x = x + 2 * self.drop(lstm(x)[0])
        context = earlier = x
        for block, norm in zip(self.blocks, self.norms, strict=True):
            x = norm(earlier + block(x, x))
            earlier = earlier + x
        if self.compare:
            behind = self.compare(x, context)
            x = torch.cat([x, behind, x * behind], -1)
        scores: Tensor = self.outlet(x)
        return scores.float().log_softmax(-1)


def _likeness(vectors: Tensor) -> Tensor:
    """The cosine with each of the next words: a correction is often a word of the same sort."""
    units = functional.normalize(vectors, dim=-1)
    padded, count = functional.pad(units, (0, 0, 0, 2 * NEAR)), vectors.shape[1]
    return 3 * torch.stack(
        [(units * padded[:, at : at + count]).sum(-1) for at in range(1, 2 * NEAR + 1)], -1
    )
