"""Train the reader further, with a teacher that reads each paragraph as it was written.

python benchmarks/reader_teacher.py squad-train.json WORK_FOLDER EXAMPLES SPOKEN

The teacher is the stock reader, and the student starts from Earmark's adapter. The teacher's
start and end of the answer are carried over to the words that were recognised there.
Score the result with EARMARK_READER_ADAPTER=WORK_FOLDER/reader.safetensors.
"""

import random
import sys
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch

from earmark.lab.data.squad import read_squad
from earmark.lab.training.reader import BATCH, Network
from earmark.lab.training.renderings import Recognised, as_written
from earmark.models import store
from earmark.models.catalogue import READER
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.questions.reader_input import Prompter
from earmark.teaching.loop import fit, in_batches, save_adapter

WORDS, TEMPERATURE, TRUTH_SHARE, RATE, FROZEN_LAYERS = 70, 1.5, 0.3, 2e-4, 3


def examples(paragraphs, count, render):
    """A question, the words around its answer as written and as heard, and the answer's ends."""
    chance = random.Random(3)
    asked = [(p, question) for p in paragraphs for question in p.questions if question.answers]
    for paragraph, question in chance.sample(asked, count):
        answer = question.answers[0].words_of(paragraph.text)
        written, heard = as_written(paragraph), render(paragraph, answer, chance)
        first = chance.randint(min(answer[-1] + 8 - WORDS, answer[0] - 8), answer[0] - 8)
        first = max(min(first, len(written) - WORDS), 0)
        part = slice(first, max(first + WORDS, answer[-1] + 1))
        if any(heard[at] for at in answer):
            yield question.text, written[part], heard[part], (answer[0] - first, answer[-1] - first)


def prompted(question, words):
    """The prompt, and for each token the number of its word."""
    prompt = next(prompter(question, " ".join(filter(None, words))))
    ends = list(accumulate(len(word) + bool(word) for word in words))
    return prompt, np.searchsorted(ends, [end for _, end in prompt.offsets], "right")


def target(beliefs, taught, learned, answer):
    """A start goes to the next word that was heard, and an end to the last one."""
    starts = np.searchsorted(learned, taught).clip(max=len(learned) - 1)
    ends = (np.searchsorted(learned, taught, "right") - 1).clip(0)
    shares, found = (beliefs[1:] / TEMPERATURE).softmax(0), torch.zeros(len(learned) + 1, 2)
    for side, places in enumerate((starts, ends)):
        shares[:, side] *= 1 - TRUTH_SHARE
        shares[min(np.searchsorted(taught, answer[side]), len(taught) - 1), side] += TRUTH_SHARE
        found[1:, side].index_add_(0, torch.tensor(places), shares[:, side])
    return found


def loss_of(batch):
    written, taught = zip(*(prompted(own[0], own[1]) for own in batch), strict=True)
    heard, learned = zip(*(prompted(own[0], own[2]) for own in batch), strict=True)
    with torch.no_grad():
        beliefs = network(written, adapted=False)
    targets = map(target, beliefs, taught, learned, (own[3] for own in batch))
    return -(torch.cat(list(targets)) * torch.cat(network(heard))).sum() / (2 * len(batch))


if __name__ == "__main__":
    (file, work), (count, spoken) = map(Path, sys.argv[1:3]), map(int, sys.argv[3:])
    paragraphs, weights = read_squad(file), Checkpoint(store.originals(READER))
    chosen = list(examples(paragraphs, count, Recognised(paragraphs, spoken, work)))
    prompter, network = Prompter(text_encoder.read_tokenizer(weights)), Network(weights)
    network.encoder.resume(store.adapter(READER))
    network.encoder.freeze(FROZEN_LAYERS)
    fit(network, in_batches(chosen, BATCH), loss_of, RATE, work, store.made_by(READER))
    notes = {"base": store.identity(READER), "trained on": file.name}
    save_adapter(network.changes(), notes, work / "reader.safetensors")
