"""Fit the numbers in incidents/confidence.py: python scripts/fit_incident_odds.py LABELLED.jsonl

The texts have to be new to the incident model, such as those of situations-dev. Every other one is
fitted on, and the rest say whether the result is better than the numbers in use. It also gives the
F1 of each least confidence, from which `LEAST_CONFIDENCE` is chosen.
"""

import sys
from pathlib import Path

import numpy as np

from earmark.formats.read import from_text
from earmark.incidents import confidence, framing
from earmark.incidents.frames import Finder
from earmark.incidents.taxonomy import LEAST_CONFIDENCE
from earmark.lab.data.incident_sets import read_sets
from earmark.lab.evaluation.incidents import true_types, type_scores
from earmark.lab.scores import average_precision, bootstrap, precision_estimate
from earmark.places.gazetteer import Gazetteer

CHOICES = {
    "PLACED": (1.0, 1.5, 2.0, 3.0, 4.0),
    "RELIEVED": (0.1, 0.2, 0.3, 0.5, 1.0),
    "BORNE_OUT": (1.0, 2.0, 3.0, 5.0, 8.0),
    "AFFECTED": (0.2, 0.4, 0.6, 0.8),
}
ROUNDS, THRESHOLDS = 2, (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def read(texts):
    """Each text's frames, and the readings of its stretches, so that the model runs only once."""
    finder, found, stretches = Finder(Gazetteer()), [], []

    def noted(readings):
        stretches[-1].append(readings)
        return confidence.in_context(readings)

    framing.in_context = noted
    for text in texts:
        stretches.append([])
        found.append(finder(from_text(text.text), least=min(THRESHOLDS)))
    return found, stretches


def scores(stretches, numbers):
    vars(confidence).update(numbers)
    return np.array([np.vstack(list(map(confidence.in_context, own))).max(0) for own in stretches])


def fitted(stretches, truth, numbers):
    for name in [*CHOICES] * ROUNDS:
        tried = (numbers | {name: value} for value in (numbers[name], *CHOICES[name]))
        numbers = max(tried, key=lambda own: average_precision(scores(stretches, own), truth))
    return numbers


def f1_parts(given, truth):
    return np.stack([2 * (given & truth).sum(1), given.sum(1) + truth.sum(1)], 1)


if __name__ == "__main__":
    texts = read_sets([Path(sys.argv[1])])
    (found, stretches), truth = read(texts), true_types(texts)
    in_use = {name: getattr(confidence, name) for name in CHOICES}
    best = fitted(stretches[::2], truth[::2], in_use)
    baseline = scores(stretches[1::2], in_use)
    neutral = in_use | dict.fromkeys(("PLACED", "RELIEVED", "BORNE_OUT"), 1.0)
    print(f"In use: {in_use}, average precision {precision_estimate(baseline, truth[1::2]):.3f}")
    for name, numbers in {"Fitted": best, "No factors": neutral}.items():
        gain = precision_estimate(scores(stretches[1::2], numbers), truth[1::2], baseline)
        print(f"{name}: {numbers}, gain {gain:+.3f}")
    sureness = type_scores(found)
    usual = f1_parts(sureness >= LEAST_CONFIDENCE, truth)
    for least in THRESHOLDS:
        parts = f1_parts(given := sureness >= least, truth)
        print(
            f"From {least}: precision {truth[given].mean():.2f}, recall {given[truth].mean():.2f},",
            f"F1 {bootstrap(parts):.3f}, gain {bootstrap(parts, usual):+.3f}",
        )
