"""Spoken SQuAD's Tables 3 to 5: what recognised text, dropout and sub-words give a small reader."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from earmark.lab import scores
from earmark.lab.data.squad import Paragraph
from earmark.lab.evaluation import qa
from earmark.lab.training.examples import Example, answered_examples
from earmark.lab.training.renderings import Recognised, as_written
from earmark.lab.training.small_reader import Batch, Lexicon, Recipe, SmallReader, train
from earmark.lab.training.subwords import UNITS

# What it is trained on, and the reader.
ROWS = {
    ("recognised", "words"): Recipe(),
    ("recognised", "+ all three"): Recipe(tuple(UNITS)),
    **{("recognised", f"+ {kind}"): Recipe((kind,)) for kind in UNITS},
    ("recognised", "words, another seed"): Recipe(seed=1),
    ("written", "words"): Recipe(),
    ("written", "+ all three"): Recipe(tuple(UNITS)),
    ("written", "words, no dropout"): Recipe(dropout=0),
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
        "written": answered_examples(training, examples, as_written),
        "recognised": answered_examples(training, examples, Recognised(training, spoken, work)),
    }
    asked = [one for own in tests.values() for one in own]
    prompts = [Example(one.question.text, qa.heard(one.paragraph).text) for one in asked]
    lexicon = Lexicon([*texts["written"], *texts["recognised"], *prompts])
    batches = {text: lexicon.batches(own) for text, own in texts.items()}
    test_batches = lexicon.batches(prompts)
    files = np.repeat(list(tests), list(map(len, tests.values())))
    parts = {file: files == file for file in tests}
    if len(tests) > 1:
        parts["all"] = np.ones(len(asked), bool)
    paragraphs = np.array([one.number for one in asked])
    first: dict[str, np.ndarray] = {}
    for (text, name), recipe in ROWS.items():
        em, f1 = _scores(train(lexicon, batches[text], recipe, work), test_batches, asked)
        # A reader is compared with the first of its kind of text, and that with the first of all.
        against = first.get(text, next(iter(first.values()), f1))
        first.setdefault(text, f1)
        for file, own in parts.items():
            gain = scores.bootstrap(100 * f1[own], 100 * against[own], groups=paragraphs[own])
            row = {"em": qa.percent(em[own]), "f1": qa.percent(f1[own]), "gain": f"{gain:+.1f}"}
            yield {"trained_on": text, "reader": name, "file": file} | row


def _scores(model: SmallReader, batches: Sequence[Batch], asked: Sequence[qa.Asked]) -> np.ndarray:
    answers = [text for batch in batches for text in model.read(batch)]
    return np.array(
        [
            [score(text, one.question) for text, one in zip(answers, asked, strict=True)]
            for score in (scores.exact_match, scores.f1)
        ]
    )
