"""Relevance from the sound alone: a support vector machine over pooled features."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from earmark.core.arrays import Floats, Samples
from earmark.core.errors import ModelError
from earmark.models.catalogue import ENCODER_FEATURES
from earmark.models.store import identity
from earmark.recognition.networks import encoder_features

PARTS = "chosen", "mean", "scale", "vectors", "weights", "line"


def pooled(features: Floats) -> Floats:
    return np.concatenate([features.mean(0), features.std(0)])


def kernel(one: Floats, other: Floats) -> Floats:
    """Of the second degree, as in the paper."""
    products: Floats = (one @ other.T / one.shape[-1] + 1) ** 2
    return products


class SoundRelevance:
    def __init__(self, path: Path) -> None:
        try:
            with safe_open(path, "numpy") as file:
                self._parts = {part: file.get_tensor(part) for part in PARTS}
                base = file.metadata()["base"]
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise ModelError(
                f"Cannot use {path}: {error}. Name a file that `earmark train relevance` wrote."
            ) from error
        if base != identity(ENCODER_FEATURES):
            raise ModelError(
                f"{path} was trained on {base}. Set {ENCODER_FEATURES.variable} to that model."
            )

    def __call__(self, samples: Samples) -> float:
        return self.of_pooled(pooled(encoder_features.load()(samples)))

    def of_pooled(self, features: Floats) -> float:
        chosen, mean, scale, vectors, weights, (gain, offset) = self._parts.values()
        margin = kernel((features[chosen] - mean) / scale, vectors) @ weights
        return float(1 / (1 + np.exp(-gain * margin - offset)))
