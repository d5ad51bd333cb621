"""Spoken SQuAD's Tables 3 to 5: what each addition to the reader is worth, from short runs."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from earmark.lab import scores
from earmark.lab.data.squad import Paragraph
from earmark.lab.evaluation import qa
from earmark.lab.training.examples import reading_examples
from earmark.lab.training.reader import Recipe, train
from earmark.lab.training.renderings import Recognised, as_written
from earmark.models import store
from earmark.models.adapter import Adapter
from earmark.models.catalogue import READER
from earmark.models.graphs import reader
from earmark.models.graphs.weights import Checkpoint
from earmark.models.runtime import in_parallel
from earmark.questions.reader import Reader

ROWS = {
    "plain": Recipe((), 0),
    "+ dropout": Recipe(()),
    "+ characters": Recipe(("characters",)),
    "+ phonemes": Recipe(("phonemes",)),
    "+ syllables": Recipe(("syllables",)),
    "all": Recipe(),
}


def ablate(
    training: Sequence[Paragraph],
    tests: Mapping[str, Sequence[qa.Asked]],
    examples: int,
    spoken: int,
    work: Path,
) -> Iterator[qa.Row]:
    """Every run of a kind of text sees the same examples in the same order."""
    texts = {
        "written": reading_examples(training, examples, as_written),
        "recognised": reading_examples(training, examples, Recognised(training, spoken, work)),
    }
    for text, training_data in texts.items():
        for name, recipe in ROWS.items():
            adapter, graph = work / "ablation.safetensors", work / "graph"
            train(training_data, work, adapter, "an ablation", recipe)
            graph.mkdir(exist_ok=True)
            weights = Checkpoint(store.originals(READER), adapter=Adapter(adapter))
            reader.build(weights, graph, store.precision() == "int8")
            for file, row in _measure(graph, tests):
                yield {"trained_on": text, "reader": name, "file": file} | row


def _measure(graph: Path, tests: Mapping[str, Sequence[qa.Asked]]) -> list[tuple[str, qa.Row]]:
    model = Reader(graph)

    def read(one: qa.Asked) -> tuple[float, float]:
        spans = model.read(one.question.text, qa.heard(one.paragraph).text)
        text = max(spans, key=lambda span: span.margin).text if spans else ""
        return scores.exact_match(text, one.question), scores.f1(text, one.question)

    results = {file: list(in_parallel(read, asked)) for file, asked in tests.items()}
    return [
        (file, {"em": qa.percent(em for em, _ in found), "f1": qa.percent(f1 for _, f1 in found)})
        for file, found in results.items()
    ]
