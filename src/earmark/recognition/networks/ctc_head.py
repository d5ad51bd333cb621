"""The small network that turns features into a language's units, and its decoding steps."""

import math
from collections.abc import Mapping

import numpy as np

from earmark.core.arrays import Floats
from earmark.recognition.taught.alphabet import BLANK

# Units can follow one another faster than features do.
STEPS_PER_FRAME, STEP_SECONDS = 2, 0.02
# Units that trail by more than this many nats are not tried.
REACH = 7.0


def _normed(x: Floats) -> Floats:
    centred = x - x.mean(1, keepdims=True)
    normed: Floats = centred / np.sqrt(np.square(centred).mean(1, keepdims=True) + 1e-5)
    return normed


def log_chances(weights: Mapping[str, Floats], features: Floats) -> Floats:
    """The same sums as `earmark.teaching.network.Head`."""

    def linear(name: str, x: Floats) -> Floats:
        y: Floats = x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        return y

    x = linear("take", (features - weights["mean"]) * weights["gain"])
    for number in range(sum(name.startswith("mix") for name in weights) // 2):
        padded = np.pad(_normed(x), ((1, 1), (0, 0)))
        beside = np.concatenate([padded[:-2], padded[1:-1], padded[2:]], 1)
        x += linear(f"mix.{number}", beside).clip(min=0)
    scores = linear("give", _normed(x)).reshape(STEPS_PER_FRAME * len(x), -1)
    scores -= scores.max(1, keepdims=True)
    chances: Floats = scores - np.log(np.exp(scores).sum(1, keepdims=True))
    return chances


class Steps:
    """CTC as a `Decoder`. Its memory is the step and the unit that is still sounding."""

    start = 0, BLANK

    def __init__(self, chances: Floats) -> None:
        self._chances = np.where(chances > chances.max(1, keepdims=True) - REACH, chances, -np.inf)

    def look(self, memory: tuple[int, int]) -> tuple[Floats, tuple[int, int]]:
        step, sounding = memory
        chances = self._chances[step]
        if sounding == BLANK or chances[sounding] == -np.inf:
            return chances, (step, BLANK)
        # A unit that goes on sounding writes nothing, just like a blank.
        merged = chances.copy()
        merged[BLANK], merged[sounding] = np.logaddexp(chances[BLANK], chances[sounding]), -np.inf
        return merged, (step, sounding if chances[sounding] > chances[BLANK] else BLANK)

    def follow(self, note: tuple[int, int], token: int) -> tuple[tuple[int, int], float, int]:
        step, held = note
        position = step + 1 if step + 1 < len(self._chances) else math.inf
        return (step + 1, token or held), position, step
