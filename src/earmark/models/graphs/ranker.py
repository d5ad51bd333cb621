"""A cross-encoder as a graph: the log-odds that a text bears on a question."""

from pathlib import Path

from earmark.models.graphs import text_encoder
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.weights import Checkpoint


def head(weights: Checkpoint) -> tuple[str, str]:
    """The names of the layers that pool and that score."""
    if "classifier.out_proj.weight" in weights:
        return "classifier.dense", "classifier.out_proj"
    return "bert.pooler.dense", "classifier"


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    pool, score = head(weights)

    def describe(g: Graph) -> list[str]:
        first = g.op("Slice", g.norm(*text_encoder.encode(weights, g)), [0], [1], [0])
        pooled = g.op("Tanh", g.exact_linear(first, weights.dense(pool)))
        return [g.exact_linear(pooled, weights.dense(score))]

    pairs = text_encoder.save_tokenizer(weights, folder).encode_batch(text_encoder.EXAMPLES)
    write_graph(folder / "model.onnx", describe, int8, text_encoder.example_inputs(pairs))
