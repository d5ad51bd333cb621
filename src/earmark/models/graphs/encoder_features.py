"""The middle of Whisper's encoder, where the sounds of any language are told apart best."""

from pathlib import Path

import numpy as np

from earmark.models.graphs import whisper
from earmark.models.graphs.graph import Graph
from earmark.models.graphs.weights import Checkpoint, Norm

# Twelfths of the encoder's depth. Taught languages depend on these, so they never change.
TAPS = (8, 10)


def build(weights: Checkpoint, folder: Path, int8: bool, half: bool) -> None:
    depth, width = weights.config["encoder_layers"], weights.config["d_model"]
    plain = Norm(np.ones(width, np.float32), np.zeros(width, np.float32), 1e-5)

    def describe(g: Graph) -> list[str]:
        layers = [whisper.embedded(weights, g)]
        for number in range(depth * TAPS[-1] // 12):
            layers.append(whisper.encoder_layer(weights, g, layers[-1], number))
        taps = (whisper.in_pairs(weights, g, g.norm(layers[depth * t // 12], plain)) for t in TAPS)
        return [g.to_float32(g.op("Concat", *taps, axis=1))]

    whisper.write_encoder(weights, folder, int8, half, describe)
