"""Lay Resemblyzer's voice encoder out as graphs, so that it runs without PyTorch.

Usage: make_voice_encoder.py pretrained.pt (from the package Resemblyzer 0.1.4).
"""

import sys

import numpy as np
import torch

from earmark.models.graphs.graph import write_graph
from earmark.models.graphs.spectrum import mel_power
from earmark.models.graphs.weights import Dense
from earmark.speakers.voice_encoder import BANDS, ENCODER, FEATURES

checkpoint = torch.load(sys.argv[1], "cpu", weights_only=True)
weights = {name: tensor.numpy() for name, tensor in checkpoint["model_state"].items()}


def gates(name):
    """From PyTorch's order to ONNX's."""
    admit, keep, candidate, show = np.split(weights[f"lstm.{name}"], 4)
    return np.concatenate([admit, show, keep, candidate])


def quantised(matrix):
    steps = np.abs(matrix).max(1) / 127
    levels = np.rint(matrix / steps[:, None]).astype(np.int8).T[None]
    return levels, steps[None], np.zeros((1, len(steps)), np.int8)


def features(g):
    padded = g.op("Pad", g.input("audio", np.float32, None), [200, 200])
    return [mel_power(g, padded, np.hanning(401)[:-1], 400, BANDS)]


def encode(g):
    x, lengths = (
        g.input("windows", np.float32, None, None, BANDS),
        g.input("lengths", np.int32, None),
    )
    for n in range(3):
        inward, around = gates(f"weight_ih_l{n}"), gates(f"weight_hh_l{n}")
        bias = np.concatenate([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")])[None]
        size = around.shape[1]
        if n == 0:
            # The spectrum is not logarithmic, and 256 levels cannot hold its range.
            x, last = g.ops(
                "LSTM", 2, x, inward[None], around[None], bias, lengths, hidden_size=size
            )
        else:
            (w, *w_scale), (r, *r_scale) = quantised(inward), quantised(around)
            inputs = x, w, r, bias, lengths, "", "", "", *w_scale, *r_scale
            x, last = g.ops("DynamicQuantizeLSTM", 2, *inputs, hidden_size=size)
        x = g.op("Squeeze", x, [1])
    layer = Dense(weights["linear.weight"], weights["linear.bias"])
    return [g.op("Relu", g.exact_linear(g.op("Squeeze", last, [0]), layer))]


write_graph(FEATURES, features, False)
write_graph(ENCODER, encode, True)
