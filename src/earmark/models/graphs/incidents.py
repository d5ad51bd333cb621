"""The incident model as a graph: a tagger of places that also scores the whole text."""

from pathlib import Path

from earmark.models.graphs import tagger, text_encoder
from earmark.models.graphs.graph import Graph
from earmark.models.graphs.weights import Checkpoint

TAGS = ["O", "B-LOC", "I-LOC"]


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    if "scores.weight" not in weights:
        raise ValueError("it has no adapter from `earmark train incidents`")

    def describe(g: Graph) -> list[str]:
        states = g.norm(*text_encoder.encode(weights, g))
        # Each score attends to its own tokens, so that one clause counts in a long text too.
        shares = g.op("Softmax", g.exact_linear(states, weights.dense("attention")), axis=0)
        votes = g.op("Mul", shares, g.exact_linear(states, weights.dense("scores")))
        tags = g.exact_linear(states, weights.dense("tags"))
        return [tags, g.op("ReduceSum", votes, [0], keepdims=0)]

    tagger.write(weights, folder, int8, describe, TAGS)
