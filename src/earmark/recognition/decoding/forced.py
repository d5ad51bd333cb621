"""How likely a transducer finds a given text, summed over the ways of timing it."""

import math
from collections import defaultdict
from typing import Any, Protocol

import numpy as np

from earmark.core.arrays import Floats

# A timing is dropped when it has less than this share of the likelihood.
NEGLIGIBLE = 0.02


class Transducer(Protocol):
    @property
    def blank(self) -> int: ...

    def predict(self, said: Any, token: int) -> Any:
        """The prediction network after one more token. With `said` of None, that is its first."""

    def joint(self, frame: Floats, said: Any) -> tuple[Floats, dict[int, float]]:
        """The log-probability of each token, and the probability of each duration."""


class Lattice:
    """The forward algorithm over one piece's frames."""

    def __init__(self, network: Transducer, frames: Floats) -> None:
        self._network, self._frames = network, frames
        self._said: dict[tuple[int, ...], Any] = {(): network.predict(None, network.blank)}
        self._joints: dict[tuple[object, ...], tuple[Floats, dict[int, float]]] = {}

    def __len__(self) -> int:
        return len(self._frames)

    def _joint(self, tokens: tuple[int, ...], at: int | None) -> tuple[Floats, dict[int, float]]:
        if (tokens, at) not in self._joints:
            known = next(n for n in range(len(tokens), -1, -1) if tokens[:n] in self._said)
            for n in range(known, len(tokens)):
                said = self._said[tokens[:n]]
                self._said[tokens[: n + 1]] = self._network.predict(said, tokens[n])
            frame = np.zeros_like(self._frames[0]) if at is None else self._frames[at]
            self._joints[tokens, at] = self._network.joint(frame, self._said[tokens])
        return self._joints[tokens, at]

    def heard(
        self, before: tuple[int, ...], tokens: tuple[int, ...], frames: range, least: float
    ) -> float:
        """In nats, that these tokens and no others are said in the frames. At worst `least`."""
        blank, floor = self._network.blank, math.exp(least)
        arriving: dict[int, float] = defaultdict(float, {frames.start: 1.0})
        for n, token in enumerate((*tokens, None)):
            waiting, arriving, total = arriving, defaultdict(float), 0.0
            for at in frames:
                if (reached := waiting[at]) <= max(floor, NEGLIGIBLE * total):
                    continue
                scores, durations = self._joint(before + tokens[:n], at)
                skipped = reached * math.exp(scores[blank])
                said = 0 if token is None else reached * math.exp(scores[token])
                for duration, share in durations.items():
                    waiting[min(at + max(duration, 1), frames.stop)] += skipped * share
                    arriving[min(at + duration, frames.stop)] += said * share
                total = waiting[frames.stop] if token is None else total + said
        return math.log(max(waiting[frames.stop], floor))

    def expected(self, before: tuple[int, ...], tokens: tuple[int, ...]) -> float:
        """With a frame of zeros, a transducer is a language model (Meng et al. 2021)."""
        total, blank = 0.0, self._network.blank
        for n, token in enumerate(tokens):
            scores, _ = self._joint(before + tokens[:n], None)
            total += float(scores[token] - np.log(np.exp(scores[:blank]).sum()))
        return total
