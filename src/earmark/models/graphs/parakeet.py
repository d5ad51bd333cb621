"""Parakeet TDT as graphs: features, subsampling, the conformer, and the transducer's two halves."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from earmark.core.arrays import Floats
from earmark.core.sample import SAMPLE_RATE, sample_audio
from earmark.models.graphs.batch import Batch
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.spectrum import mel_power
from earmark.models.graphs.weights import Checkpoint, Dense
from earmark.models.sessions import Session

# The position table covers this many frames of 80 ms, which bounds the length of a piece.
MOST_FRAMES = 384
# The output of the fifth layer tells voices apart best, and the shipped voice head reads it.
LOWER_LAYERS = 5

# A click in silence is subsampled to values beyond half precision. So subsampling stays in float32,
# and the first layer's sums are kept this much smaller, which its layer norms cannot tell.
HEADROOM = 64


def build(weights: Checkpoint, folder: Path, int8: bool, half: bool) -> None:
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(weights.folder / name, folder / name)
    # These stay on the CPU beside a GPU: each step of the transducer is a few small products.
    for describe in (features, predict, joint):
        write_graph(folder / f"{describe.__name__}.onnx", partial(describe, weights), int8 or half)
    write_graph(folder / "subsample.onnx", partial(subsample, weights), int8)
    # Each half is calibrated on what a draft of the layers below it gives.
    write_graph(folder / "lower.onnx", partial(lower, weights), int8, half=half)
    above = []
    if int8:
        frames, draft = list(_examples(folder)), Session(folder / "lower.onnx")
        above = [{"frames": draft(**own)[0]} for own in frames]
        del draft  # Its file is about to be written again.
        write_graph(folder / "lower.onnx", partial(lower, weights), int8, frames)
    write_graph(folder / "upper.onnx", partial(upper, weights), int8, above, half)


def _examples(folder: Path) -> Iterator[dict[str, Floats]]:
    # Calibrating on human speech in many languages comes no closer to float32 than this does.
    to_features, to_frames = Session(folder / "features.onnx"), Session(folder / "subsample.onnx")
    audio = sample_audio()
    for part in np.array_split(audio, len(audio) // (8 * SAMPLE_RATE)):
        yield {"frames": to_frames(features=to_features(audio=part)[0])[0]}


def features(weights: Checkpoint, g: Graph) -> list[str]:
    """Log-mel bands, each standardised over the piece."""
    audio = g.input("audio", np.float32, None)
    delayed = g.op("Pad", audio, [1, -1])
    emphasised = g.op("Sub", audio, g.op("Mul", delayed, 0.97))
    bands = weights.config["encoder_config"]["num_mel_bins"]
    power = mel_power(g, g.op("Pad", emphasised, [200, 40]), np.hanning(400), 512, bands)
    logs = g.op("Log", g.op("Add", power, 2.0**-24))
    centred = g.op("Sub", logs, g.op("ReduceMean", logs, [0]))
    degrees = g.op("Cast", g.op("Sub", g.op("Shape", logs, end=1), 1), to=1)
    variance = g.op("Div", g.op("ReduceSumSquare", centred, [0]), degrees)
    return [g.op("Div", centred, g.op("Add", g.op("Sqrt", variance), 1e-5))]


def subsample(weights: Checkpoint, g: Graph) -> list[str]:
    """Eight rows of features to one frame."""
    config = weights.config["encoder_config"]
    channels = config["subsampling_conv_channels"]

    def convolve(x: str, number: int, **attributes: object) -> str:
        layer = f"encoder.subsampling.layers.{number}"
        return g.op("Conv", x, weights[f"{layer}.weight"], weights[f"{layer}.bias"], **attributes)

    halve = partial(convolve, strides=[2, 2], pads=[1, 1, 1, 1])
    x = g.op("Unsqueeze", g.input("features", np.float32, None, config["num_mel_bins"]), [0, 1])
    x = g.op("Relu", halve(x, 0))
    for number in (2, 5):
        x = g.op("Relu", convolve(halve(x, number, group=channels), number + 1))
    # Channels last is the cheap way out of the runtime's blocked layout; the weights follow suit.
    layer = weights.dense("encoder.subsampling.linear")
    width, inputs = layer.weight.shape
    reordered = layer.weight.reshape(width, channels, -1).transpose(0, 2, 1).reshape(width, inputs)
    x = g.op("Reshape", g.op("Transpose", x, perm=[0, 2, 3, 1]), [-1, inputs])
    scale = width**0.5 if config["scale_input"] else 1
    return [g.linear(x, Dense(reordered, layer.bias).scaled(scale))]


def _split(weights: Checkpoint) -> tuple[range, range]:
    depth = weights.config["encoder_config"]["num_hidden_layers"]
    return range(middle := min(LOWER_LAYERS, depth - 1)), range(middle, depth)


def lower(weights: Checkpoint, g: Graph) -> list[str]:
    """The first conformer layers."""
    frames = g.input("frames", np.float32, None, weights.config["encoder_config"]["hidden_size"])
    *_, x = None, *_conformer(weights, g, frames, _split(weights)[0])
    return [g.to_float32(x) if x else g.op("Identity", frames)]


def upper(weights: Checkpoint, g: Graph) -> list[str]:
    """The other conformer layers, and the projection into the joint network."""
    frames = g.input("frames", np.float32, None, weights.config["encoder_config"]["hidden_size"])
    *_, x = _conformer(weights, g, frames, numbers := _split(weights)[1])
    last_norm = weights.norm(f"encoder.layers.{numbers[-1]}.norm_out")
    return [g.to_float32(g.normed_linear(x, last_norm, weights.dense("encoder_projector")))]


def _conformer(weights: Checkpoint, g: Graph, x: str, numbers: range) -> Iterator[str]:
    """The output of each layer. The very last is left to be normalised."""
    config = weights.config["encoder_config"]
    batch = Batch(g, config["hidden_size"]) if g.is_batched else None
    length = batch.length if batch else g.op("Shape", x, end=1)
    positions = _Positions(g, length, config["hidden_size"], config["num_attention_heads"])
    blocks = (
        partial(_feed_forward, which=1),
        partial(_attention, positions=positions, pieces=batch or g),
        partial(_convolution, pieces=batch or g),
        partial(_feed_forward, which=2),
    )
    if g.half and numbers.start == 0:
        x = g.op("Div", x, g.to_float32(g.constant(float(HEADROOM))))
    x = g.from_float32(x)
    for number in numbers:
        layer = f"encoder.layers.{number}"
        for block in blocks:
            change = block(weights, g, x, layer)
            if g.half and number == 0:
                change = g.op("Div", change, float(HEADROOM))
            x = g.op("Add", x, change)
        if number + 1 < config["num_hidden_layers"]:
            x = g.norm(x, weights.norm(f"{layer}.norm_out"))
        yield x


def _feed_forward(weights: Checkpoint, g: Graph, x: str, layer: str, which: int) -> str:
    norm = weights.norm(f"{layer}.norm_feed_forward{which}")
    widen, narrow = (weights.dense(f"{layer}.feed_forward{which}.linear{n}") for n in (1, 2))
    return g.feed_forward(x, norm, widen, g.silu, narrow.scaled(0.5))


class _Positions:
    """Attention scores for the distance between frames, from a table projected at build time."""

    def __init__(self, g: Graph, length: str, width: int, heads: int) -> None:
        self.g, self.heads, self.head_size = g, heads, width // heads
        distances = np.arange(MOST_FRAMES - 1, -MOST_FRAMES - 1, -1)
        angles = np.outer(distances, 10_000.0 ** (-np.arange(0, width, 2) / width))
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
        self.table = waves.reshape(-1, width).astype(np.float32)
        self.length = length
        self.used = g.op("Sub", [MOST_FRAMES], length), g.op("Add", [MOST_FRAMES], length)
        self.skipped = g.op("Sub", length, 1)
        self.query_shape = g.op("Concat", [-1], length, [heads, self.head_size], axis=0)
        self.skewed_shape = g.op("Concat", [0, heads], length, [-1], axis=0)

    def scores(self, query: str, projection: Floats) -> str:
        g = self.g
        table = (projection @ self.table.T).reshape(self.heads, self.head_size, -1)
        by_distance = g.op(
            "MatMul",
            g.op("Transpose", g.op("Reshape", query, self.query_shape), perm=[0, 2, 1, 3]),
            g.op("Slice", table, *self.used, [2]),
        )
        # Reading rows of 2T scores as rows of 2T - 1 shifts each one to its own frame.
        flat = g.op(
            "Slice", g.op("Reshape", by_distance, [0, self.heads, -1]), self.skipped, [-1], [2]
        )
        return g.op("Slice", g.op("Reshape", flat, self.skewed_shape), [0], self.length, [3])


def _attention(
    weights: Checkpoint, g: Graph, x: str, layer: str, positions: _Positions, pieces: Graph | Batch
) -> str:
    name = f"{layer}.self_attn"
    query, key, value = (weights.dense(f"{name}.{part}_proj") for part in "qkv")
    content_bias, position_bias = (weights[f"{name}.bias_{part}"].ravel() for part in "uv")
    scale = positions.head_size**-0.5
    query = Dense(query.weight, query.bias + content_bias).scaled(scale)
    norm = weights.norm(f"{layer}.norm_self_att")
    q, k, v = g.split(g.normed_linear(x, norm, Dense.stack(query, key, value)), 3)
    position_query = g.op("Add", q, (position_bias - content_bias) * scale)
    bias = positions.scores(position_query, weights[f"{name}.relative_k_proj.weight"])
    return g.linear(pieces.attend(q, k, v, positions.heads, bias), weights.dense(f"{name}.o_proj"))


def _convolution(weights: Checkpoint, g: Graph, x: str, layer: str, pieces: Graph | Batch) -> str:
    name = f"{layer}.conv"
    norm = weights.norm(f"{layer}.norm_conv")
    value, gate = g.split(g.normed_linear(x, norm, weights.dense(f"{name}.pointwise_conv1")), 2)
    x = g.op("Mul", value, g.op("Sigmoid", gate))

    depthwise, batch_norm = weights.dense(f"{name}.depthwise_conv"), weights.norm(f"{name}.norm")
    gain = batch_norm.gain / np.sqrt(weights[f"{name}.norm.running_var"] + batch_norm.epsilon)
    bias = (depthwise.bias - weights[f"{name}.norm.running_mean"]) * gain + batch_norm.bias
    x = pieces.depthwise(x, depthwise.weight * gain[:, None], bias, depthwise.weight.shape[1] // 2)
    return g.activated_linear(g.silu(x), weights.dense(f"{name}.pointwise_conv2"))


def predict(weights: Checkpoint, g: Graph) -> list[str]:
    """One step of the LSTM over the tokens so far: (token, state) to (prediction, state)."""
    size, depth = weights.config["decoder_hidden_size"], weights.config["num_decoder_layers"]
    x = g.lookup(weights["decoder.embedding.weight"], g.input("token", np.int64, 1))
    state = g.split(g.input("state", np.float32, 1, 2 * depth * size), 2 * depth)
    for n in range(depth):
        from_input, from_past = (
            Dense(
                weights[f"decoder.lstm.weight_{part}_l{n}"],
                weights[f"decoder.lstm.bias_{part}_l{n}"],
            )
            for part in ("ih", "hh")
        )
        gates = g.op("Add", g.linear(x, from_input), g.linear(state[2 * n], from_past))
        admit, keep, candidate, show = g.split(gates, 4)
        cell = g.op(
            "Add",
            g.op("Mul", g.op("Sigmoid", keep), state[2 * n + 1]),
            g.op("Mul", g.op("Sigmoid", admit), g.op("Tanh", candidate)),
        )
        x = g.op("Mul", g.op("Sigmoid", show), g.op("Tanh", cell))
        state[2 * n : 2 * n + 2] = x, cell
    return [g.linear(x, weights.dense("decoder.decoder_projector")), g.op("Concat", *state, axis=1)]


def joint(weights: Checkpoint, g: Graph) -> list[str]:
    """Log-probabilities of the next token, and scores for how many frames it lasts."""
    size, tokens = weights.config["decoder_hidden_size"], weights.config["vocab_size"]
    frame, prediction = (g.input(name, np.float32, 1, size) for name in ("frame", "prediction"))
    scores = g.linear(g.op("Relu", g.op("Add", frame, prediction)), weights.dense("joint.head"))
    token, duration = g.ops("Split", 2, scores, [tokens, len(weights.config["durations"])], axis=1)
    return [g.op("LogSoftmax", token), duration]
