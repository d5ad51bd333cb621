"""Lay Silero VAD out as plain matrix products, which run faster than its tiny convolutions.

Usage: make_detector.py silero_vad_16k_sequence.onnx (from the silero-vad 6.3 package).
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from earmark.audio.vad import CONTEXT, FRAME
from earmark.core.sample import DATA, sample_audio
from earmark.models.graphs.graph import write_graph
from earmark.models.graphs.weights import Dense
from earmark.models.sessions import Session

TARGET = DATA / "silero_vad.onnx"


def unrolled(kernel, bias, steps, stride):
    """A padded convolution over a few steps, as one layer over all of them."""
    outputs, inputs, width = kernel.shape
    starts = range(0, steps, stride)
    matrix = np.zeros((len(starts), outputs, steps + 2, inputs), np.float32)
    for row, start in enumerate(starts):
        matrix[row, :, start : start + width] = kernel.transpose(0, 2, 1)
    return Dense(matrix[:, :, 1:-1].reshape(-1, steps * inputs), np.tile(bias, len(starts)))


def describe(g, tensors):
    frames = g.input("input", np.float32, None, CONTEXT + FRAME)
    hidden, cell = (g.input(name, np.float32, 1, 1, 128) for name in "hc")
    padded = g.op("Pad", frames, [0, 0, 0, 64], mode="reflect")
    windows = [g.op("Slice", padded, [start], [start + 256], [1]) for start in range(0, 512, 128)]
    x = g.op("Reshape", g.op("Concat", *windows, axis=1), [-1, 256])
    x = g.op("MatMul", x, tensors["stft.forward_basis_buffer"][:, 0].T)
    x = g.op("Sqrt", g.op("Add", *g.split(g.op("Mul", x, x), 2)))
    x = g.op("Reshape", x, [-1, 4 * 129])
    for number, (steps, stride) in enumerate([(4, 1), (4, 2), (2, 2), (1, 1)]):
        kernel, bias = (tensors[f"encoder.{number}.{part}"] for part in ("weight", "bias"))
        x = g.op("Relu", g.exact_linear(x, unrolled(kernel, bias, steps, stride)))
    lstm = [tensor for name, tensor in tensors.items() if "LSTM" in name]
    x, hidden, cell = g.ops(
        "LSTM", 3, g.op("Unsqueeze", x, [1]), *lstm, "", hidden, cell, hidden_size=128
    )
    output = Dense(tensors["output.weight"][:, :, 0], tensors["output.bias"])
    x = g.exact_linear(g.op("Relu", g.op("Reshape", x, [-1, 128])), output)
    return [g.op("Reshape", g.op("Sigmoid", x), [-1]), hidden, cell]


def main(original):
    tensors = {t.name: numpy_helper.to_array(t) for t in onnx.load(original).graph.initializer}
    write_graph(TARGET, lambda g: describe(g, tensors), int8=False)
    state = np.zeros((1, 1, 128), np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(sample_audio(), CONTEXT + FRAME)[::FRAME]
    ours, theirs = (
        Session(p)(input=frames.copy(), h=state, c=state)[0] for p in (TARGET, original)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
