"""Tables 3 and 4 of Liu et al. (2018): rules, and networks that see only labelled text."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch

from earmark.cleaning.features import KEEP, REPAIR, inputs, parts
from earmark.lab.data.labelled import Example
from earmark.lab.evaluation.cleaner import Cutter, cuts_by
from earmark.lab.evaluation.cleaner_networks import Design, PaperNetwork
from earmark.lab.training import cleaner
from earmark.lab.training.cleaner_network import VECTOR
from earmark.lab.training.disfluencies import restyled

ROWS = {
    "CNN": Design(context=False, convolution=True),
    "restricted attention": Design(context=False, restricted=3),
    "restricted attention + compare": Design(context=False, restricted=3, compare=True),
    "BiLSTM": Design(),
    "BiLSTM + Att0": Design(scoring="joined"),
    "BiLSTM + Att1": Design(scoring="mapped"),
    "BiLSTM + Att2": Design(scoring="dot"),
    "BiLSTM + CRF": Design(crf=True),
    "BiLSTM + CRF + Att0": Design(scoring="joined", crf=True),
    "BiLSTM + CRF + Att1": Design(scoring="mapped", crf=True),
    "BiLSTM + CRF + Att2": Design(scoring="dot", crf=True),
    "full": Design(restricted=3, compare=True),
}
RATE, LONGEST_REPEAT = 6e-3, 4


def cutters(labelled: Sequence[Example], passes: int) -> Iterator[tuple[str, Cutter]]:
    yield "rules", partial(cuts_by, _rules(labelled))
    entries, chance = cleaner.common_entries(labelled), random.Random(0)
    vocabulary = {entry: number for number, entry in enumerate(entries)}
    training_data = [
        [e._replace(words=restyled(e.words, chance)) for e in labelled] for _ in range(passes)
    ]
    for name, design in ROWS.items():
        torch.manual_seed(0)
        network = PaperNetwork(cleaner.SPREAD * torch.randn(len(entries), VECTOR), design)
        with tempfile.TemporaryDirectory() as scratch:
            cleaner.teach(network, entries, training_data, RATE, Path(scratch))
        yield name, partial(cuts_by, partial(_labels, network, vocabulary))


@torch.inference_mode()
def _labels(network: PaperNetwork, vocabulary: dict[str, int], words: Sequence[str]) -> list[int]:
    scores = network(*(torch.tensor(seen)[None] for seen in inputs(words, vocabulary).values()))
    return [KEEP if chance > 0.5 else REPAIR for chance in scores[0, :, KEEP].exp().tolist()]


def _rules(labelled: Sequence[Example]) -> Callable[[Sequence[str]], list[int]]:
    """Cut the words that usually are, and the first copy of a phrase that is said twice."""
    counts = Counter(
        (parts(word).form, label != KEEP)
        for example in labelled
        for word, label in zip(example.words, example.labels, strict=True)
    )

    def label(words: Sequence[str]) -> list[int]:
        forms = [parts(word).form for word in words]
        labels = [int(counts[form, True] > counts[form, False] + 2) for form in forms]
        for size in range(1, LONGEST_REPEAT + 1):
            for at in range(len(forms) - 2 * size + 1):
                if forms[at : at + size] == forms[at + size : at + 2 * size]:
                    labels[at : at + size] = [REPAIR] * size
        return labels

    return label
