"""The incident model as a graph: a tagger of places whose tokens also vote on the whole text."""

from pathlib import Path

from earmark.models.graphs import tagger, text_encoder
from earmark.models.graphs.graph import Graph
from earmark.models.graphs.weights import Checkpoint

TAGS = ["O", "B-LOC", "I-LOC"]
HEADS = "tags", "marks", "roles", "attention", "scores", "statuses", "cue_attention", "cues"


def build(weights: Checkpoint, folder: Path, int8: bool) -> None:
    if "cues.weight" not in weights:
        raise ValueError("it has no adapter from this release's `earmark train incidents`")

    def describe(g: Graph) -> list[str]:
        states = g.norm(*text_encoder.encode_packed(weights, g))
        return [g.exact_linear(states, weights.dense(name)) for name in HEADS]

    tagger.write(weights, folder, int8, describe, TAGS)
