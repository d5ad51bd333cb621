"""The networks that Liu et al. (2018) compare, with each part optional."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.lab.training.cleaner_network import DROPOUT, VECTOR

WIDTH, HEADS = 128, 4
# The paper's length of a focus, and its r.
FOCUS, SHARPNESS = 4, 5
Scoring = Literal["joined", "mapped", "dot"]


@dataclass(frozen=True)
class Design:
    """`restricted` counts layers. `scoring` adds global attention: the paper's Att0 to Att2."""

    context: bool = True
    restricted: int = 0
    compare: bool = False
    convolution: bool = False
    scoring: Scoring | None = None
    crf: bool = False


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


class GlobalAttention(nn.Module):
    def __init__(self, scoring: Scoring) -> None:
        super().__init__()
        self._scoring, size = scoring, WIDTH // HEADS if scoring == "joined" else WIDTH
        self.query, self.key = nn.Linear(WIDTH, size), nn.Linear(WIDTH, size)
        self.score = nn.Linear(size, 1)

    def forward(self, x: Tensor) -> Tensor:
        queries, keys = (x, x) if self._scoring == "dot" else (self.query(x), self.key(x))
        if self._scoring == "joined":
            # Without the tanh, the query's part would cancel in the softmax.
            scores = self.score((queries[:, :, None] + keys[:, None]).tanh())[..., 0]
        else:
            scores = queries @ keys.transpose(1, 2) / WIDTH**0.5
        attended: Tensor = scores.softmax(-1) @ x
        return attended


class Crf(nn.Module):
    """A linear chain over the three labels."""

    def __init__(self) -> None:
        super().__init__()
        self.steps = nn.Parameter(torch.zeros(3, 3))

    def forward(self, scores: Tensor) -> Tensor:
        """Each label's marginal log-probability."""
        ahead = self._sums(scores.flip(1), self.steps.T).flip(1)
        return (self._sums(scores, self.steps) + ahead - scores).log_softmax(-1)

    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        path = (
            scores.gather(2, labels[..., None]).sum()
            + self.steps[labels[:, :-1], labels[:, 1:]].sum()
        )
        return self._sums(scores, self.steps)[:, -1].logsumexp(-1).sum() - path

    @staticmethod
    def _sums(scores: Tensor, steps: Tensor) -> Tensor:
        first, *rest = scores.unbind(1)
        sums = [first]
        for own in rest:
            sums.append(own + (sums[-1][..., None] + steps).logsumexp(1))
        return torch.stack(sums, 1)


class PaperNetwork(nn.Module):
    """It sees each word's vector, and none of the clues that Earmark's own network has."""

    def __init__(self, vectors: Tensor, design: Design) -> None:
        super().__init__()
        self.table, self.inlet = nn.Parameter(vectors), nn.Linear(VECTOR, WIDTH)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(2 * design.convolution)
        )
        lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.context = lstm if design.context else None
        self.attention = GlobalAttention(design.scoring) if design.scoring else None
        blocks = range(design.restricted)
        self.blocks = nn.ModuleList(RestrictedAttention(behind=False) for _ in blocks)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in blocks)
        self.compare = RestrictedAttention(behind=True) if design.compare else None
        self.outlet = nn.Linear(WIDTH * (1 + 2 * design.compare + bool(design.scoring)), 3)
        self.crf = Crf() if design.crf else None
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, ids: Tensor, _: Tensor) -> Tensor:
        scores = self._scores(ids)
        return self.crf.forward(scores) if self.crf else scores.log_softmax(-1)

    def loss(self, ids: Tensor, clues: Tensor, chances: Tensor) -> Tensor:
        if self.crf:
            return self.crf.loss(self._scores(ids), chances.argmax(-1))
        return -(chances * self.forward(ids, clues)).sum()

    def _scores(self, ids: Tensor) -> Tensor:
        x = self.inlet(functional.embedding(ids[:, :, 0], self.table))
        for convolution in self.convolutions:
            x = convolution(self.drop(x).transpose(1, 2)).transpose(1, 2).relu()
        if self.context:
            x = x + 2 * self.drop(self.context(x)[0])
        context = earlier = x
        for block, norm in zip(self.blocks, self.norms, strict=True):
            x = norm(earlier + block(x, x))
            earlier = earlier + x
        if self.attention:
            x = torch.cat([x, self.attention(x)], -1)
        if self.compare:
            behind = self.compare(x, context)
            x = torch.cat([x, behind, x * behind], -1)
        scores: Tensor = self.outlet(x)
        return scores.float()
