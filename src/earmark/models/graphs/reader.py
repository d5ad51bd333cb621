"""An extractive reader as a graph: for each token, scores that the answer starts or ends there."""

from pathlib import Path

from earmark.models.graphs import text_encoder
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.weights import Checkpoint


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    def describe(g: Graph) -> list[str]:
        states = g.norm(*text_encoder.encode(weights, g))
        return [g.exact_linear(states, weights.dense("qa_outputs"))]

    pairs = text_encoder.save_tokenizer(weights, folder).encode_batch(text_encoder.EXAMPLES)
    write_graph(folder / "model.onnx", describe, int8, text_encoder.example_inputs(pairs))
