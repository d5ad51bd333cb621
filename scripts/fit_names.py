"""Fit data/names.json: the log-odds that a listed name was said where other words were heard.

Synthetic voices read sentences of a SQuAD file, and noise is added to them and to human speech.
Each clip is heard with lists that have all, some or none of its rare words among others.
One model goes by sound alone. The other also has the recogniser's scores, and is fitted to the
candidates that the first lets through.
"""

import argparse
import json
import pickle
import random
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from earmark.formats.name_lists import Name
from earmark.lab.data import said_names
from earmark.lab.data.squad import read_squad
from earmark.models.catalogue import NAME_ODDS
from earmark.models.store import shipped
from earmark.recognition.decoding.biasing import UNBIASED
from earmark.recognition.names import odds
from earmark.recognition.names.name_list import NameList
from earmark.recognition.networks import parakeet
from earmark.teaching.loop import in_batches
from earmark.text.terms import find_phrase, terms

SENTENCES, FOREIGN, RECORDINGS = 450, 180, 200
# The mean of a few small networks is steadier than any one of them.
NETWORKS, UNITS = 4, 12
# The size of a list, and how many clips share it.
LISTS = (2000, 100), (150, 15), (4, 1)


def names_in(text):
    """Runs of capitalised words that are not all everyday ones."""
    return [run for run in said_names.NAME.findall(text) if said_names.rare_words(run)]


def lists(texts, pool, chance):
    """The numbers of some texts, and a list for them."""
    ways = [said_names.rare_words, names_in, lambda _: []]
    for size, clips in LISTS:
        for group in in_batches(chance.sample(range(len(texts)), len(texts)), clips):
            said = [name for n in group for name in chance.choice(ways)(texts[n])]
            names = list(dict.fromkeys(said + chance.sample(pool, size)))[:size]
            yield group, NameList([Name(name) for name in names])


def labelled(candidates, words, text):
    """A candidate is right if its name was said, and it mends as much as any that it overlaps."""
    truth, heard = terms(text), [word.text + word.closing for word in words]

    def mended(own):
        if not find_phrase(truth, own.name):
            return 0
        name = own.name + words[own.last - 1].closing
        before, after = (
            Levenshtein.distance(truth, terms(" ".join(side)))
            for side in (heard, [*heard[: own.first], name, *heard[own.last :]])
        )
        return before - after

    gains = [(own, gain) for own in candidates if (gain := mended(own)) > 0]
    right = [
        own
        for own, gain in gains
        if all(more <= gain for c, more in gains if c.first < own.last and own.first < c.last)
    ]
    return [(own, own in right) for own in candidates]


def trials(clips, pool):
    """For each clip and list, the second look and its labelled candidates."""
    for group, names in lists([text for _, text in clips], pool, random.Random(0)):
        biasing = UNBIASED.with_names(names)
        for frames, text in (clips[n] for n in group):
            look, biased, _ = parakeet.load().second_look(frames, None, biasing)
            found = list(look.candidates(names.near_misses(), biased))
            yield look, labelled(found, look.heard, text)


def encoded(paragraphs, voices, work):
    if not (kept := work / "frames.pickle").exists():
        rows = map(json.loads, (voices / "manifest.jsonl").read_text("utf-8").splitlines())
        paths = [voices / row["audio"] for row in rows if row["language"] in parakeet.LANGUAGES]
        said = [
            *said_names.synthetic(said_names.rich_clauses(paragraphs, SENTENCES), work),
            *said_names.human(random.Random(0).sample(paths, RECORDINGS)),
            *said_names.synthetic(said_names.with_foreign_names(paragraphs, FOREIGN), work),
        ]
        kept.write_bytes(pickle.dumps([(parakeet.load().encode(s), text) for s, text in said]))
    return pickle.loads(kept.read_bytes())


def fitted(rows):
    print(f"{len(rows)} candidates, of which {sum(right for _, right in rows)} are right")
    keys, scaler = list(rows[0][0].evidence), StandardScaler()
    evidence = scaler.fit_transform([[own.evidence[key] for key in keys] for own, _ in rows])
    settings = {"alpha": 0.3, "learning_rate_init": 0.005, "tol": 0.0005}
    networks = [
        MLPClassifier([UNITS], random_state=n, **settings).fit(evidence, [r for _, r in rows])
        for n in range(NETWORKS)
    ]
    inlet = np.hstack([own.coefs_[0] for own in networks]) / scaler.scale_[:, None]
    layers = (
        inlet,
        np.hstack([own.intercepts_[0] for own in networks]) - scaler.mean_ @ inlet,
        np.vstack([own.coefs_[1] for own in networks])[:, 0] / NETWORKS,
        np.mean([own.intercepts_[1] for own in networks]),
    )
    return {"evidence": keys, "layers": [part.round(4).tolist() for part in layers]}


def save(models):
    credit = "SQuAD (CC BY-SA 4.0), GeoNames (CC BY 4.0) and Common Voice 6.1 (CC0)"
    shipped(NAME_ODDS).write_text(json.dumps(models | {"trained on": credit}) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("squad", "voices", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    paragraphs = read_squad(options.squad)
    clips = encoded(paragraphs, options.voices, options.work)
    texts = [*(p.text for p in paragraphs), *(text for _, text in clips)]
    pool = sorted({name for t in texts for name in (*said_names.rare_words(t), *names_in(t))})
    found = list(trials(clips, pool))
    save(models := {"sound": fitted([row for _, rows in found for row in rows])})
    examined = []
    while found:
        look, rows = found.pop()
        kept = odds.worth_a_look(own for own, _ in rows)
        examined += [(look.examined(own), right) for own, right in rows if own in kept]
    save(models | {"scored": fitted(examined)})
