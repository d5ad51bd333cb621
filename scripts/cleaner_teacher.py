"""Fine-tune XLM-R to find fillers and repairs, and label more text with it for the cleaner.

The teacher is far too slow to ship. It may also see where a transcriber heard the speaker break
off, which makes its labels of such transcripts better than the words alone allow.
"""

import argparse
import json
import logging
import random
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from earmark.cleaning.features import CLUES, KEEP, clues, parts
from earmark.cleaning.guards import proposed
from earmark.cleaning.stretches import in_text
from earmark.core import progress
from earmark.core.words import separator
from earmark.lab.data.labelled import CERTAIN, Example, read_labelled, read_training_data, words_of
from earmark.lab.evaluation.cleaner import cuts_by, measure
from earmark.lab.training.disfluencies import BREAK, NO_REPEAT, is_chinese, restyled
from earmark.teaching.loop import FLOAT, fit, in_batches

SOURCE, LAYERS, FROZEN = "FacebookAI/xlm-roberta-base", 8, 3
RATE, TOKENS_IN_BATCH, LONGEST = 1.2e-4, 512, 100
# New weights are multiplied by this, so that they learn faster than the pretrained ones.
HASTE = 5
PASSES, CHINESE_PASSES, FLUENT_TEXTS, WITH_BREAKS = 1.3, 3, 900, 0.5
# How many Chinese characters of one token are told apart.
PLACES = 4
# How often the cleaner sees a dash where the speaker broke off.
BREAKS_KEPT = 0.1


class Teacher(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(SOURCE)
        encoder = AutoModel.from_pretrained(
            SOURCE,
            num_hidden_layers=LAYERS,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            add_pooling_layer=False,
            attn_implementation="eager",
        )
        # In a tuple, they stay out of the optimiser and the checkpoints.
        self.frozen = (encoder.embeddings, *encoder.encoder.layer[:FROZEN].to(FLOAT))
        self.layers = encoder.encoder.layer[FROZEN:]
        width = encoder.config.hidden_size
        self.inlet = nn.Linear(CLUES, width, bias=False)
        nn.init.zeros_(self.inlet.weight)
        self.own = nn.Linear(CLUES + PLACES, 256)
        self.hidden, self.outlet = nn.Linear(width, 256), nn.Linear(256, 3)

    def encoded(self, words):
        """The text's tokens, and each word's first token and its place in that token."""
        text, starts = "", []
        for word in words:
            text += separator(text, word) if text else ""
            starts.append(len(text) + len(parts(word).before))
            text += word
        found = self.tokenizer(text, return_offsets_mapping=True)
        spans = np.array(found["offset_mapping"][1:-1])
        firsts = np.searchsorted(spans[:, 0], starts, side="right").clip(1)
        places = (starts - spans[firsts - 1, 0]).clip(0, PLACES - 1)
        return found["input_ids"], firsts.tolist(), places.tolist(), words

    def forward(self, batch):
        """The log-probability of each label, for all the batch's words in a row."""
        size, pad = max(len(ids) for ids, *_ in batch), self.tokenizer.pad_token_id
        ids = torch.tensor([ids + [pad] * (size - len(ids)) for ids, *_ in batch])
        firsts = torch.tensor([n * size + at for n, one in enumerate(batch) for at in one[1]])
        places = torch.eye(PLACES)[[place for one in batch for place in one[2]]]
        seen = torch.tensor(np.concatenate([clues(one[3]) for one in batch])).float()
        mask = -1e4 * (ids == pad)[:, None, None].to(FLOAT)
        with torch.autocast("cpu", enabled=torch.bfloat16 == FLOAT):
            with torch.no_grad():
                x = self.frozen[0](ids).to(FLOAT)
                for layer in self.frozen[1:]:
                    x = layer(x, mask)
            x = x.flatten(0, 1).index_add(0, firsts, HASTE * self.inlet(seen)).view_as(x)
            for layer in self.layers:
                x = layer(x, mask)
            own = HASTE * self.own(torch.cat([seen, places], 1))
            scores = self.outlet((self.hidden(x.flatten(0, 1)[firsts]) + own).relu())
        return scores.float().log_softmax(-1)

    @torch.inference_mode()
    def chances(self, texts):
        encoded, found = list(map(self.encoded, texts)), {}
        for batch in progress.each("Labelling", alike(encoded)):
            given = self([encoded[n] for n in batch]).exp().split([len(texts[n]) for n in batch])
            found |= dict(zip(batch, given, strict=True))
        return [found[n].numpy() for n in range(len(texts))]


def alike(encoded):
    """The texts' numbers, in batches that need little padding."""
    batches = [[]]
    for number in sorted(range(len(encoded)), key=lambda n: len(encoded[n][0])):
        if len(batches[-1]) * len(encoded[number][0]) > TOKENS_IN_BATCH:
            batches.append([])
        batches[-1].append(number)
    return batches


def passes(labelled, fluent, chance):
    for _ in range(CHINESE_PASSES):
        texts = [
            [(word, 0) for word in words]
            for words in chance.sample(fluent, FLUENT_TEXTS // CHINESE_PASSES)
        ]
        for speech in labelled:
            # Talk is full of "Yeah.", which teaches little.
            share = 0.15 if len(speech) < 4 else 1 if any(n for _, n in speech) else 0.5
            if is_chinese([word for word, _ in speech]):
                texts.append(speech)
            elif chance.random() < share * PASSES / CHINESE_PASSES:
                texts += in_batches(speech, LONGEST)
        yield [styled(speech, chance) for speech in texts]


def styled(speech, chance):
    if any(word.endswith(BREAK) for word, _ in speech) and chance.random() < WITH_BREAKS:
        return speech
    words = restyled([word.rstrip(BREAK) for word, _ in speech], chance)
    if all(map(str.islower, words)) and chance.random() < 0.5:
        words = [word.replace("'", "") for word in words]
    return [(word, label) for word, (_, label) in zip(words, speech, strict=True)]


def train(teacher, labelled, fluent, folder):
    chance, batches = random.Random(0), []
    labelled = [list(zip(example.words, example.labels, strict=True)) for example in labelled]
    for texts in passes(labelled, fluent, chance):
        chance.shuffle(texts)
        encoded = [teacher.encoded([word for word, _ in speech]) for speech in texts]
        some = [
            ([encoded[n] for n in batch], [label for n in batch for _, label in texts[n]])
            for batch in alike(encoded)
        ]
        batches += chance.sample(some, len(some))

    def loss_of(batch):
        return nn.functional.nll_loss(teacher(batch[0]), torch.tensor(batch[1]))

    fit(teacher, batches, loss_of, RATE, folder, SOURCE)
    torch.save(teacher.state_dict(), folder / "teacher.pt")


def taught(teacher, examples, trust):
    """JSON lines in which the teacher's chances weigh `trust`, and the examples' own the rest."""
    chance = random.Random(0)
    for example, given in zip(examples, teacher.chances([e.words for e in examples]), strict=True):
        chances = trust * given + (1 - trust) * np.array(example.chances)
        forms = [parts(word).form for word in example.words]
        # AMI's labellers cut "very, very", which Earmark keeps.
        for at, (form, coming) in enumerate(pairwise(forms)):
            if form == coming and form in NO_REPEAT and form != "one":
                chances[at] = CERTAIN[KEEP]
        keeps_breaks = chance.random() < BREAKS_KEPT
        yield json.dumps(
            {
                "tokens": [w if keeps_breaks else w.rstrip(BREAK) for w in example.words],
                "labels": chances.argmax(1).tolist(),
                "chances": chances.round(2).tolist(),
            },
            ensure_ascii=False,
        )


def measured(teacher, path, ignored):
    entries = [entry for entry in read_labelled(path) if entry.labels]
    texts = list({tuple(word.text for word in in_text(entry.text)) for entry in entries} - {()})
    labels = dict(zip(texts, map(proposed, teacher.chances(texts)), strict=True))
    return measure(entries, partial(cuts_by, lambda words: labels[tuple(words)]), ignored)


def lines(path):
    return list(filter(None, map(words_of, path.read_text(encoding="utf-8").splitlines())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the one that make_cleaner_data.py wrote")
    for name in ("train", "label", "measure"):
        parser.add_argument(f"--{name}", nargs="+", type=Path, default=(), metavar="FILE")
    parser.add_argument("--ignore", nargs="+", default=(), help="phrases not scored in AMI")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(0)
    teacher, folder = Teacher(), options.folder
    if options.train:
        train(teacher, read_training_data(options.train), lines(folder / "fluent.txt"), folder)
    teacher.load_state_dict(torch.load(folder / "teacher.pt"))
    teacher.layers.to(FLOAT)
    for path in options.measure:
        ignored = options.ignore if "ami" in path.name else ()
        print(path.name, measured(teacher, path, ignored), flush=True)
    for path in options.label:
        if path.suffix == ".txt":
            rows = taught(teacher, [Example.of([(w, KEEP) for w in ws]) for ws in lines(path)], 1)
        else:
            rows = taught(teacher, read_training_data([path]), 0.5)
        (folder / f"taught-{path.stem}.jsonl").write_text("\n".join(rows), encoding="utf-8")
