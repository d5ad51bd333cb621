"""Whisper as graphs: features, the encoder, and one step of the decoder with cached keys."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from earmark.core.sample import SAMPLE_OPENING, sample_audio
from earmark.models.graphs.graph import Describe, Graph, write_graph
from earmark.models.graphs.spectrum import HOP, mel_power
from earmark.models.graphs.weights import Checkpoint, Dense
from earmark.models.sessions import Session
from earmark.models.whisper_cache import decoder_inputs, empty_past
from earmark.models.whisper_padding import THINNING, thinning

# Neighbouring frames are so alike that the int8 graph averages them in pairs. An encoder this deep
# does as well with that from halfway up; a shallower one only at its end.
DEEP = 32


def build(weights: Checkpoint, folder: Path, int8: bool, half: bool) -> None:
    tokenizer = Tokenizer.from_file(str(weights.folder / "tokenizer.json"))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    settings = weights.settings("generation_config.json") | weights.config
    settings["suppress_tokens"] = weights.settings("generation_config.json")["suppress_tokens"]
    if not settings.get("is_multilingual"):
        raise ValueError("it knows only English")
    settings["is_thinned"] = is_thinned = int8 and settings["encoder_layers"] >= DEEP
    (folder / "config.json").write_text(json.dumps(settings))

    pairs = settings["max_source_positions"] // 2
    others = thinning(pairs, pairs) if is_thinned else {}
    describe = partial(encode, weights, int8, is_thinned)
    example = write_encoder(weights, folder, int8, half, describe, **others)
    steps = _steps(folder, tokenizer, example)
    write_graph(folder / "decode.onnx", partial(decode, weights, settings), int8, steps, half)


def _steps(folder: Path, tokenizer: Tokenizer, example: dict[str, Any]) -> Iterator[dict[str, Any]]:
    heard = Session(folder / "encode.onnx")(**example)
    prompt = f"<|startoftranscript|><|en|><|transcribe|><|notimestamps|> {SAMPLE_OPENING}"
    tokens = np.array(tokenizer.encode(prompt, add_special_tokens=False).ids)
    yield {"tokens": tokens} | decoder_inputs(heard, empty_past(heard))


def write_encoder(
    weights: Checkpoint, folder: Path, int8: bool, half: bool, describe: Describe, **others: Any
) -> dict[str, Any]:
    """The graphs `features` and `encode`. Gives the example that the second was calibrated on."""
    # A power spectrum spans more than half precision can hold.
    write_graph(folder / "features.onnx", partial(features, weights), int8)
    window = np.zeros(2 * HOP * weights.config["max_source_positions"], np.float32)
    window[: len(sample_audio())] = sample_audio()
    example = {"features": Session(folder / "features.onnx")(audio=window)[0], **others}
    write_graph(folder / "encode.onnx", describe, int8, [example], half)
    return example


def features(weights: Checkpoint, g: Graph) -> list[str]:
    padded = g.op("Pad", g.input("audio", np.float32, None), [200, 40], mode="reflect")
    power = mel_power(g, padded, np.hanning(401)[:-1], 400, weights.config["num_mel_bins"])
    logs = g.op("Div", g.op("Log", g.op("Max", power, 1e-10)), np.log(10))
    logs = g.op("Max", logs, g.op("Sub", g.op("ReduceMax", logs), 8.0))
    return [g.op("Div", g.op("Add", logs, 4.0), 4.0)]


def _projections(weights: Checkpoint, name: str, heads: int, parts: str = "qkv") -> list[Dense]:
    layers = [weights.dense(f"{name}.{part}_proj") for part in parts]
    if parts[0] == "q":
        layers[0] = layers[0].scaled((len(layers[0].bias) // heads) ** -0.5)
    return layers


def _feed_forward(weights: Checkpoint, g: Graph, x: str, layer: str) -> str:
    norm = weights.norm(f"{layer}.final_layer_norm")
    widen, narrow = weights.dense(f"{layer}.fc1"), weights.dense(f"{layer}.fc2")
    return g.op("Add", x, g.feed_forward(x, norm, widen, g.gelu, narrow))


def _by_head(g: Graph, x: str, heads: int) -> str:
    return g.op("Transpose", g.op("Reshape", x, [0, heads, -1]), perm=[1, 0, 2])


def embedded(weights: Checkpoint, g: Graph) -> str:
    """What the first layer of the encoder takes."""
    x = g.from_float32(g.input("features", np.float32, None, weights.config["num_mel_bins"]))
    x = g.op("Unsqueeze", g.op("Transpose", x), [0])
    for stride in (1, 2):
        kernel, bias = (
            weights[f"model.encoder.conv{stride}.{part}"] for part in ("weight", "bias")
        )
        x = g.gelu(g.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    x = g.op("Transpose", g.op("Squeeze", x, [0]))
    positions = weights["model.encoder.embed_positions.weight"]
    return g.op("Add", x, g.op("Slice", positions, [0], g.op("Shape", x, end=1), [0]))


def encoder_layer(
    weights: Checkpoint, g: Graph, x: str, number: int, whole: Callable[[str], str] = str
) -> str:
    """`whole` fills in the keys or values of any frames that are left out."""
    layer, heads = f"model.encoder.layers.{number}", weights.config["encoder_attention_heads"]
    norm = weights.norm(f"{layer}.self_attn_layer_norm")
    qkv = Dense.stack(*_projections(weights, f"{layer}.self_attn", heads))
    q, k, v = g.split(g.normed_linear(x, norm, qkv), 3)
    attended = g.attend(q, whole(k), whole(v), heads)
    mixed = g.linear(attended, weights.dense(f"{layer}.self_attn.out_proj"))
    return _feed_forward(weights, g, g.op("Add", x, mixed), layer)


def in_pairs(weights: Checkpoint, g: Graph, x: str) -> str:
    pairs = g.op("Reshape", x, [-1, 2, weights.config["d_model"]])
    return g.op("ReduceMean", pairs, [1], keepdims=0)


def encode(weights: Checkpoint, merge: bool, is_thinned: bool, g: Graph) -> list[str]:
    """The keys and values that each decoder layer attends to, shaped (heads, frames, size)."""
    config, x = weights.config, embedded(weights, g)
    depth, width = config["encoder_layers"], config["d_model"]
    kept, stand_ins = (g.input(n, np.int64, None) if is_thinned else "" for n in THINNING)

    def picked(pairs: str, rows: int, x: str) -> str:
        """Each pair of frames has so many rows."""
        if not pairs:
            return x
        by_pair = g.op("Reshape", x, [-1, rows * width])
        return g.op("Reshape", g.op("Gather", by_pair, pairs), [-1, width])

    x, whole = picked(kept, 2, x), partial(picked, stand_ins, 2)
    for number in range(depth):
        x = encoder_layer(weights, g, x, number, whole)
        if merge and number + 1 == (depth // 2 if depth >= DEEP else depth):
            x, whole = in_pairs(weights, g, x), partial(picked, stand_ins, 1)
    norm, heads = weights.norm("model.encoder.layer_norm"), config["decoder_attention_heads"]
    return [
        _by_head(g, whole(g.normed_linear(x, norm, projection)), heads)
        for number in range(config["decoder_layers"])
        for projection in _projections(
            weights, f"model.decoder.layers.{number}.encoder_attn", heads, "kv"
        )
    ]


def decode(weights: Checkpoint, settings: dict[str, Any], g: Graph) -> list[str]:
    """Some more tokens in. Out: scores for what follows each, where each looked, the new past."""
    heads, table = settings["decoder_attention_heads"], weights["model.decoder.embed_tokens.weight"]
    size = table.shape[1] // heads
    count = 2 * settings["decoder_layers"]
    heard, past = (
        [g.input(f"{name}{n}", g.real, heads, None, size) for n in range(count)]
        for name in ("heard", "past")
    )
    tokens = g.input("tokens", np.int64, None)
    first = g.op("Shape", past[0], start=1, end=2)
    last = g.op("Add", first, g.op("Shape", tokens))
    positions = weights["model.decoder.embed_positions.weight"]
    x = g.op("Add", g.lookup(table, tokens), g.op("Slice", positions, first, last, [0]))
    future = np.triu(np.full((len(positions), len(positions)), -np.inf, np.float32), 1)
    mask = g.op(
        "Slice", future, g.op("Concat", first, [0], axis=0), g.op("Concat", last, last, axis=0)
    )

    def look(query: str, keys: str) -> str:
        return g.op("FusedMatMul", _by_head(g, query, heads), keys, transB=1)

    def gather(attention: str, values: str, output: str) -> str:
        mixed = g.op("Transpose", g.op("MatMul", attention, values), perm=[1, 0, 2])
        return g.linear(g.op("Reshape", mixed, [0, -1]), weights.dense(f"{output}.out_proj"))

    aligned = []
    for number in range(settings["decoder_layers"]):
        layer, k, v = f"model.decoder.layers.{number}", 2 * number, 2 * number + 1
        qkv = Dense.stack(*_projections(weights, f"{layer}.self_attn", heads))
        query, *new = g.split(
            g.normed_linear(x, weights.norm(f"{layer}.self_attn_layer_norm"), qkv), 3
        )
        for at, added in zip((k, v), new, strict=True):
            past[at] = g.op("Concat", past[at], _by_head(g, added, heads), axis=1)
        attention = g.op("Softmax", g.op("Add", look(query, past[k]), mask))
        x = g.op("Add", x, gather(attention, past[v], f"{layer}.self_attn"))

        (to_query,) = _projections(weights, f"{layer}.encoder_attn", heads, "q")
        query = g.normed_linear(x, weights.norm(f"{layer}.encoder_attn_layer_norm"), to_query)
        attention = g.op("Softmax", look(query, heard[k]))
        if chosen := [head for at, head in settings["alignment_heads"] if at == number]:
            aligned.append(g.op("Gather", attention, chosen))
        x = g.op("Add", x, gather(attention, heard[v], f"{layer}.encoder_attn"))
        x = _feed_forward(weights, g, x, layer)
    output = Dense(table, np.zeros(len(table), np.float32))
    scores = g.normed_linear(x, weights.norm("model.decoder.layer_norm"), output)
    return [g.to_float32(scores), g.to_float32(g.op("Concat", *aligned, axis=0)), *past]
