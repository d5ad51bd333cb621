"""Fit the weights in questions/confidence.py, by logistic regression on training questions.

An archive is made of paragraphs, some written and some misheard. Each question is asked of it, and
every other one again with its article left out.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.archive.store.database import Database
from earmark.archive.store.passages import StoredPassages
from earmark.lab import scores
from earmark.lab.data.squad import read_squad, spread
from earmark.lab.evaluation import qa
from earmark.lab.training.renderings import Recognised, as_written
from earmark.questions import confidence, reader
from earmark.search import queries
from earmark.search.ranking import Snapshot

PARAGRAPHS, QUESTIONS, SPOKEN, WRITTEN = 700, 400, 48, 0.4


def rendered(paragraphs, work):
    heard, chance = Recognised(paragraphs, SPOKEN, work), random.Random(0)
    for paragraph in spread(paragraphs, PARAGRAPHS):
        render = as_written if chance.random() < WRITTEN else heard
        yield replace(paragraph, text=" ".join(filter(None, render(paragraph, [], chance))))


def observations(paragraphs):
    """For each asking, the margin and window of each passage's best span, and its F1."""
    asked, model = qa.questions(paragraphs, QUESTIONS), reader.load()
    with qa.archive_of(paragraphs) as archive:
        snapshot = Snapshot(StoredPassages(Database(archive.folder, create=False)))
        titles = {r.id: paragraphs[qa.number_of(r)].title for r in archive.recordings()}

        def read(question, within):
            for window in queries.windows(snapshot, question.text, queries.Scope(within)):
                spans = model.read(question.text, window.excerpt.text(window.first, window.last))
                best = max(spans, key=lambda span: span.margin)
                yield best.margin, window, scores.f1(best.text, question)

        present = [list(read(one.question, None)) for one in asked]
        others = [{id for id in titles if titles[id] != one.paragraph.title} for one in asked]
        return present, [
            list(read(one.question, within))
            for one, within in zip(asked[::2], others[::2], strict=True)
        ]


def fit(askings, reranked):
    rows = [row for asking in askings for row in asking if row[1].relevance is not None]
    evidence = np.array(
        [
            confidence.evidence(margin, window if reranked else replace(window, relevance=None))
            for margin, window, _ in rows
        ]
    )
    right = np.array([f1 >= qa.RIGHT for *_, f1 in rows])
    weights = np.zeros(evidence.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-evidence @ weights))
        curvature = evidence.T * (chances * (1 - chances)) @ evidence
        weights += np.linalg.solve(curvature, evidence.T @ (right - chances))
    return tuple(weights.round(3).tolist())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="SQUAD")
    parser.add_argument("folder", type=Path, metavar="DIR", help="for the synthetic speech")
    options = parser.parse_args()
    present, absent = observations(list(rendered(read_squad(options.file), options.folder)))
    print("RERANKED =", fit(present + absent, True))
    print("NOT_RERANKED =", fit(present + absent, False))
