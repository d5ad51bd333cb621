"""Fit data/alarms.json: how much each English word hints at an incident.

It is a logistic regression with no negative weights. They are scaled so that nearly all held-out
reports reach a sum of 1.
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from earmark.incidents.screen import UNKNOWN, stems
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.data.incident_stories import Stories
from earmark.lab.data.squad import read_squad
from earmark.models.catalogue import ALARMS
from earmark.models.store import shipped

OWN = Path(__file__).parents[1] / "training-data/incidents"
SETS = "messages-train", "places-train", "protest-news-train", "topics-train"
RECALL, HELD_OUT, LEAST_COUNT, DECAY = 0.99, 0.15, 3, 0.3
# Model-written reports are fewer than the real ones, but far more varied, so they count for more.
WRITTEN = 4


def reports(data):
    """Each with its weight."""
    texts = read_sets([*(data / f"incidents/{name}.jsonl" for name in SETS), *OWN.glob("*.tsv")])
    texts += [own for run in Stories([OWN / "stories/en.stories"]).runs() for s in run for own in s]
    return {
        own.text: WRITTEN if own.is_complete else 1
        for own in texts
        if own.language in (None, "en") and (1 in own.types.values() or own.marks)
    }


def others(data, chance):
    meetings = map(json.loads, (data / "qa/meetings-train.jsonl").read_text("utf-8").splitlines())
    turns = [turn["content"] for meeting in meetings for turn in meeting["turns"]]
    prose = [paragraph.text for paragraph in read_squad(data / "qa/squad-train.json")]
    talk, written = ([s for t in own for s in re.split(r"(?<=[.?]) ", t)] for own in (turns, prose))
    return chance.sample(talk, 50_000) + chance.sample(written, 6000)


def fit(rows, truth, weights):
    def loss(line):
        odds = rows @ line[1:] + line[0]
        errors = weights * (expit(odds) - truth)
        value = weights @ (np.logaddexp(0, odds) - truth * odds) + DECAY * line[1:] @ line[1:]
        return value, np.r_[errors.sum(), rows.T @ errors + 2 * DECAY * line[1:]]

    bounds = [(None, None), *[(0, None)] * rows.shape[1]]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-6).x[1:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, chance = parser.parse_args().data, random.Random(0)
    reported = dict(sorted(reports(data).items()))
    said = list(map(stems, [*reported, *others(data, chance)]))
    truth = np.arange(len(said)) < len(reported)
    weights = np.r_[list(reported.values()), np.ones(len(said) - len(reported))]
    is_held = np.array([chance.random() < HELD_OUT for _ in said])
    counts = Counter(s for own, held in zip(said, is_held, strict=True) if not held for s in own)
    columns = DictVectorizer()
    rows = columns.fit_transform(
        Counter(stem if counts[stem] >= LEAST_COUNT else UNKNOWN for stem in own) for own in said
    )
    line = fit(rows[~is_held], truth[~is_held], weights[~is_held])
    line /= np.quantile((rows @ line)[is_held & truth], 1 - RECALL)
    passing = np.mean((rows @ line)[is_held & ~truth] >= 1)
    print(f"{len(reported)} reports. Of the other held-out sentences, {passing:.0%} alarm.")
    found = dict(zip(columns.feature_names_, line.round(2).tolist(), strict=True))
    credit = f"{', '.join(SETS)}, meetings-train, squad-train; model-written reports"
    document = {"trained on": credit, "weights": found}
    shipped(ALARMS).write_text(json.dumps(document, separators=(",", ":")) + "\n")
