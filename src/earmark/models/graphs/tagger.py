"""A token classifier as a graph: for each token, the scores of its tags."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from earmark.models.graphs import text_encoder
from earmark.models.graphs.graph import Graph, write_graph
from earmark.models.graphs.weights import Checkpoint

# What Earmark's own adapter is trained on: outside, and the beginning and inside of each kind.
TAGS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    is_adapted = "tags.weight" in weights

    def describe(g: Graph) -> list[str]:
        states = g.norm(*text_encoder.encode_packed(weights, g))
        return [g.exact_linear(states, weights.dense("tags" if is_adapted else "classifier"))]

    labels = {} if is_adapted else weights.config["id2label"]
    tags = [labels[str(number)] for number in range(len(labels))] or TAGS
    write(weights, folder, int8, describe, tags)


def write(
    weights: Checkpoint,
    folder: Path,
    int8: bool,
    describe: Callable[[Graph], list[str]],
    tags: list[str],
) -> None:
    (folder / "tags.json").write_text(json.dumps(tags))
    tokenizer = text_encoder.save_tokenizer(weights, folder)
    texts = tokenizer.encode_batch([text for _, text in text_encoder.EXAMPLES])
    examples = text_encoder.example_inputs(texts, positions=np.arange)
    write_graph(folder / "model.onnx", describe, int8, examples)
