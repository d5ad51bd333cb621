"""An extractive reader as a graph: for each token, scores that the answer starts or ends there."""

from pathlib import Path

import numpy as np

from earmark.models.graphs import text_encoder
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.weights import Checkpoint
from earmark.text.subwords import UNITS, spell


def _subword_vectors(weights: Checkpoint, g: Graph) -> list[str]:
    """For each kind of unit that was trained: embed, convolve, take the peak, and project."""
    words = g.input("words", np.int64, None)
    vectors = []
    for kind, unit in UNITS.items():
        units, name = g.input(kind, np.int64, None, unit.longest), f"subwords.{kind}"
        if f"{name}.table.weight" in weights:
            x = g.op(
                "Transpose", g.op("Gather", weights[f"{name}.table.weight"], units), perm=[0, 2, 1]
            )
            x = g.op("Conv", x, weights[f"{name}.filters.weight"], weights[f"{name}.filters.bias"])
            x = g.op("Tanh", g.op("ReduceMax", x, [2], keepdims=0))
            vectors.append(g.op("Gather", g.exact_linear(x, weights.dense(f"{name}.out")), words))
    return vectors


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    def describe(g: Graph) -> list[str]:
        states = g.norm(*text_encoder.encode(weights, g, _subword_vectors(weights, g)))
        return [g.exact_linear(states, weights.dense("qa_outputs"))]

    pairs = text_encoder.save_tokenizer(weights, folder).encode_batch(text_encoder.EXAMPLES)
    examples = (
        inputs
        | {"words": np.zeros_like(inputs["ids"])}
        | {kind: spell(kind, [""]) for kind in UNITS}
        for inputs in text_encoder.example_inputs(pairs)
    )
    write_graph(folder / "model.onnx", describe, int8, examples)
