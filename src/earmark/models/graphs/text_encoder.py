"""The layers that BERT, RoBERTa and XLM-R share, and their tokenizers."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import (
    BertWordPieceTokenizer,
    Encoding,
    Tokenizer,
    decoders,
    models,
    pre_tokenizers,
    processors,
)

from earmark.models.graphs.graph import Graph
from earmark.models.graphs.weights import Checkpoint, Dense, Norm

# As a score, this gets no attention at all.
UNSEEN = -10_000.0
# Written for calibration alone: what matters is that they look like questions and speech.
EXAMPLES = [
    (
        "Who closed the bridge?",
        "It rained for three days, and the water rose above the old mill. On Tuesday the district "
        "engineer, Maria Okafor, closed the bridge because one pillar had cracked. About 40 "
        "families are sleeping in the primary school. They need blankets and clean water.",
    ),
    (
        "In what year did her father open the shop?",
        "well um my father came over in nineteen fifty two and he he worked on the docks for a bit "
        "and then i think it was fifty eight he opened the shop on canal street you know selling "
        "radios and that and we all lived upstairs until the council pulled it down",
    ),
    (
        "What does the committee's report recommend?",
        "The report (published in March 2011) found that costs had risen 12.5% since the merger. "
        "Die Regierung hat den Vorschlag abgelehnt. Los vecinos piden más médicos. "
        "Дорога закрыта до утра. 政府今天宣布了新的计划。",
    ),
]


def read_tokenizer(weights: Checkpoint) -> Tokenizer:
    source = weights.folder
    if (source / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    elif (source / "merges.txt").exists():
        tokenizer = Tokenizer(models.BPE.from_file(f"{source}/vocab.json", f"{source}/merges.txt"))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        tokenizer.post_processor = processors.RobertaProcessing(
            ("</s>", 2), ("<s>", 0), True, False
        )
    elif (source / "vocab.txt").exists():
        lowercase = weights.settings("tokenizer_config.json").get("do_lower_case", True)
        tokenizer = Tokenizer.from_str(
            BertWordPieceTokenizer(f"{source}/vocab.txt", lowercase=lowercase).to_str()
        )
    else:
        raise FileNotFoundError("it has no tokenizer.json")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def save_tokenizer(weights: Checkpoint, folder: Path) -> Tokenizer:
    tokenizer = read_tokenizer(weights)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return tokenizer


def example_inputs(
    encodings: list[Encoding], **others: Callable[[int], NDArray[Any]]
) -> Iterator[dict[str, NDArray[Any]]]:
    """`others` give any further inputs for so many tokens."""
    for own in encodings:
        more = {name: make(len(own)) for name, make in others.items()}
        yield {"ids": np.array(own.ids), "types": np.array(own.type_ids), **more}


def root_of(weights: Checkpoint) -> str:
    """What the names of the encoder's tensors begin with."""
    return next(
        (p for p in ("bert.", "roberta.") if f"{p}embeddings.LayerNorm.bias" in weights), ""
    )


def first_position(weights: Checkpoint) -> int:
    # RoBERTa's positions start after its padding token.
    return 0 if weights.config["model_type"] == "bert" else int(weights.config["pad_token_id"]) + 1


def encode(weights: Checkpoint, g: Graph) -> tuple[str, Norm]:
    """The last layer's output, and the normalisation that is still to be applied to it."""
    return _layers(weights, g, *_embed(weights, g))


def encode_packed(weights: Checkpoint, g: Graph) -> tuple[str, Norm]:
    """The same for texts that lie end to end. The input `positions` begins at 0 for each."""
    positions = g.input("positions", np.int64, None)
    texts = g.op("CumSum", g.op("Sub", 1, g.op("Sign", positions)), 0)
    is_same = g.op("Equal", g.op("Unsqueeze", texts, [1]), texts)
    bias = g.op("Unsqueeze", g.op("Where", is_same, 0.0, UNSEEN), [0, 1])
    return _layers(weights, g, *_embed(weights, g, positions), bias=bias)


def _embed(weights: Checkpoint, g: Graph, positions: str = "") -> tuple[str, Norm]:
    root = f"{root_of(weights)}embeddings"
    ids, types = g.input("ids", np.int64, None), g.input("types", np.int64, None)
    places = weights[f"{root}.position_embeddings.weight"][first_position(weights) :]
    kinds = weights[f"{root}.token_type_embeddings.weight"]
    x = g.op(
        "Sum",
        g.lookup(weights[f"{root}.word_embeddings.weight"], ids),
        g.op("Gather", places, positions)
        if positions
        else g.op("Slice", places, [0], g.op("Shape", ids), [0]),
        g.op("Gather", kinds, g.op("Min", types, len(kinds) - 1)),
    )
    return x, weights.norm(f"{root}.LayerNorm", weights.config["layer_norm_eps"])


def _layers(weights: Checkpoint, g: Graph, x: str, norm: Norm, bias: str = "") -> tuple[str, Norm]:
    """`bias` is added to the scores of attention."""
    config, root = weights.config, root_of(weights)
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    for number in range(config["num_hidden_layers"]):
        layer = f"{root}encoder.layer.{number}"
        query, key, value = (
            weights.dense(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")
        )
        query = query.scaled((config["hidden_size"] // heads) ** -0.5)
        q, k, v = g.split(g.normed_linear(x, norm, Dense.stack(query, key, value)), 3)
        attended = g.attend(q, k, v, heads, bias)
        mixed = g.linear(attended, weights.dense(f"{layer}.attention.output.dense"))
        x = g.op("Add", g.norm(x, norm), mixed)
        norm = weights.norm(f"{layer}.attention.output.LayerNorm", epsilon)
        widen, narrow = (
            weights.dense(f"{layer}.{part}.dense") for part in ("intermediate", "output")
        )
        x = g.op("Add", g.norm(x, norm), g.feed_forward(x, norm, widen, g.gelu, narrow))
        norm = weights.norm(f"{layer}.output.LayerNorm", epsilon)
    return x, norm
