"""The cleaner's network: BiLSTMs, between which each word is compared with its neighbours."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.cleaning.features import CLUES

VECTOR, WIDTH, LAYERS, DROPOUT = 64, 256, 3, 0.15
# How many words on either side a word is compared with.
REACH = 12


class Network(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.table = nn.Parameter(vectors)
        self.inlet = nn.Linear(3 * VECTOR + CLUES + 2 * REACH + 1, WIDTH)
        self.contexts = nn.ModuleList(
            nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True) for _ in range(LAYERS)
        )
        between = range(LAYERS - 1)
        self.keys = nn.ModuleList(nn.Linear(WIDTH, VECTOR) for _ in between)
        self.echoes = nn.ModuleList(nn.Linear(2 * REACH + 1, WIDTH) for _ in between)
        self.outlet = nn.Linear(WIDTH, 3)
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, ids: Tensor, clues: Tensor) -> Tensor:
        """The log-probability of each label, for texts of one length."""
        vectors = functional.embedding(ids, self.table)
        seen = self.drop(vectors.flatten(2)), 2 * clues.float(), _likeness(vectors[:, :, 0])
        x = self.inlet(torch.cat(seen, -1))
        for number, lstm in enumerate(self.contexts):
            if number:
                x = x + self.echoes[number - 1](_likeness(self.keys[number - 1](x)))
            x = x + 2 * self.drop(lstm(x)[0])
        scores: Tensor = self.outlet(x)
        return scores.float().log_softmax(-1)

    def loss(self, ids: Tensor, clues: Tensor, chances: Tensor) -> Tensor:
        return -(chances * self.forward(ids, clues)).sum()


def _likeness(vectors: Tensor) -> Tensor:
    """Each vector's cosine with its neighbours': a repair is a rough copy of what it replaces."""
    units = functional.normalize(vectors, dim=-1)
    cosines = units @ functional.pad(units, (0, 0, REACH, REACH)).transpose(1, 2)
    places = torch.arange(vectors.shape[1])[:, None] + torch.arange(2 * REACH + 1)
    return 3 * cosines.gather(2, places.expand(vectors.shape[0], -1, -1))
