"""Table 3 of Liu et al. (2018): rules, and networks that learn from the labelled text alone."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch

from earmark.cleaning.features import KEEP, REPAIR, parts
from earmark.cleaning.labeller import Labeller
from earmark.cleaning.stretches import in_text
from earmark.lab.evaluation.cleaner import Cutter
from earmark.lab.training import cleaner
from earmark.lab.training.cleaner_network import VECTOR, Design, Network
from earmark.lab.training.disfluencies import Speech, restyled

ROWS = {
    "CNN": Design(0, 0, compare=False, clues=False, convolution=True),
    "attention only": Design(0, 3, compare=False, clues=False),
    "+ compare": Design(0, 3, clues=False),
    "context only": Design(1, 0, compare=False, clues=False),
    "full": Design(1, 3, clues=False),
}
LONGEST_REPEAT = 4


def cutters(labelled: Sequence[Speech], passes: int) -> Iterator[tuple[str, Cutter]]:
    yield "rules", partial(_cuts, _rules(labelled))
    entries = cleaner.common_entries([[word for word, _ in speech] for speech in labelled])
    chance = random.Random(0)
    training_data = [[restyled(speech, chance) for speech in labelled] for _ in range(passes)]
    for name, design in ROWS.items():
        torch.manual_seed(0)
        network = Network(cleaner.SPREAD * torch.randn(len(entries), VECTOR), design)
        with tempfile.TemporaryDirectory() as scratch:
            cleaner.teach(network, entries, training_data, cleaner.RATE, Path(scratch))
            cleaner.save(network, entries, "an ablation", path := Path(scratch, "cleaner.onnx"))
            labeller = Labeller(path)
        yield name, partial(_cuts, labeller)


def _cuts(label: Callable[[Sequence[str]], list[int]], text: str) -> list[tuple[int, int]]:
    words = in_text(text)
    labels = label([word.text for word in words]) if words else []
    return [
        (word.start, word.start + len(parts(word.text).before + parts(word.text).core))
        for word, label in zip(words, labels, strict=True)
        if label != KEEP
    ]


def _rules(labelled: Sequence[Speech]) -> Callable[[Sequence[str]], list[int]]:
    """Cut the words that usually are, and the first copy of a phrase that is said twice."""
    counts = Counter((parts(word).form, label != KEEP) for s in labelled for word, label in s)

    def label(words: Sequence[str]) -> list[int]:
        forms = [parts(word).form for word in words]
        labels = [int(counts[form, True] > counts[form, False] + 2) for form in forms]
        for size in range(1, LONGEST_REPEAT + 1):
            for at in range(len(forms) - 2 * size + 1):
                if forms[at : at + size] == forms[at + size : at + 2 * size]:
                    labels[at : at + size] = [REPAIR] * size
        return labels

    return label
