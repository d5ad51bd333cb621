"""Fitting the weights that place chapters, on meetings whose subjects are marked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression

from earmark.core.arrays import Floats
from earmark.lab.data.conversations import Conversation
from earmark.lab.data.topics import marked_borders
from earmark.questions.chapters.borders import chances, lattice, openings
from earmark.questions.chapters.signs import CUE_WINDOWS, cues, signs
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.weights import Weights
from earmark.text.excerpt import Excerpt

# The shares of meetings that a word is in, to be a cue and to make a worse key term.
CUE_SHARE, CHATTER_SHARE = 0.15, 0.6
CUE_SCALE, FREEDOM, FOLDS = 0.5, 0.025, 4
# In words: marked borders are rough, so their neighbours count too, and those near not against.
BLUR, CLEAR = 20, 100
NEGATIVES_KEPT, BORDER_WEIGHT = 0.15, 4

Examples = tuple[Any, Floats, Floats]


def train(meetings: Sequence[Conversation]) -> Weights:
    talks = [Talk(Excerpt(meeting.transcript)) for meeting in meetings]
    truths = list(map(marked_borders, meetings, talks))
    spread = Counter(w for talk in talks for w in {t.term for own in talk.tokens for t in own})
    shares = {word: count / len(talks) for word, count in spread.items()}
    words = sorted(word for word in shares if shares[word] >= CUE_SHARE)
    random = np.random.default_rng(0)
    examples = [_examples(*pair, words, random) for pair in zip(talks, truths, strict=True)]

    # The field learns how far to trust the openings from meetings that they were not fitted on.
    folds, cuts = np.arange(len(talks)) * 5 * FOLDS // len(talks) % FOLDS, []
    for fold in range(FOLDS):
        others = _fit_openings([examples[at] for at in np.flatnonzero(folds != fold)], words)
        for at in np.flatnonzero(folds == fold):
            sentences, traits = lattice(talks[at], openings(talks[at], others))
            starts = talks[at].starts
            nearest = abs(starts[[0, *truths[at], -1], None] - starts[sentences]).argmin(1)
            cuts.append((traits, np.unique(nearest)))
    return replace(
        _fit_openings(examples, words),
        chapters=_fit_field(cuts).round(3).tolist(),
        chatter={w: round(shares[w], 2) for w in words if shares[w] >= CHATTER_SHARE},
    )


def _examples(
    talk: Talk, truth: list[int], words: list[str], random: np.random.Generator
) -> Examples:
    """Rows of signs and cues, whether each opens a chapter, and how much it counts."""
    away = abs(talk.starts[:-1, None] - talk.starts[truth])
    near = np.exp(-away / BLUR) * (away < 3 * BLUR)
    opens = (near / near.sum(0)).sum(1)
    is_clear = (away > CLEAR).all(1) & (random.random(len(away)) < NEGATIVES_KEPT)
    kept = (opens > 0.02) | is_clear
    blocks = [sparse.csr_matrix(signs(talk)[kept])]
    for found in cues(talk, {word: number for number, word in enumerate(words)}):
        rows, places = np.nonzero(found[kept] >= 0)
        cells = np.full(len(rows), CUE_SCALE), (rows, found[kept][rows, places])
        blocks.append(sparse.csr_matrix(cells, (kept.sum(), len(words))))
    return (
        sparse.hstack(blocks),
        ~is_clear[kept],
        np.where(is_clear, 1, BORDER_WEIGHT * opens)[kept],
    )


def _fit_openings(examples: Sequence[Examples], words: list[str]) -> Weights:
    blocks, labels, weights = zip(*examples, strict=True)
    rows = sparse.vstack(blocks).tocsr()
    count = rows.shape[1] - len(CUE_WINDOWS) * len(words)
    deviations = rows[:, :count].toarray().std(0)
    scales = np.ones(rows.shape[1])
    scales[:count] /= np.where(deviations, deviations, 1)
    model = LogisticRegression(C=FREEDOM, max_iter=200)
    model.fit(rows @ sparse.diags(scales), np.concatenate(labels), np.concatenate(weights))
    fitted = model.coef_[0] * scales
    table = (fitted[count:] * CUE_SCALE).reshape(len(CUE_WINDOWS), -1).T.round(3)
    return Weights(
        fitted[:count].round(3).tolist(), dict(zip(words, table.tolist(), strict=True)), [], {}
    )


def _fit_field(cuts: Sequence[tuple[Floats, Any]]) -> Floats:
    """Each is a lattice's traits, with the candidates that are nearest to the marked borders."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, gradient = weights @ weights / 2, weights.copy()
        for traits, path in cuts:
            likely, everything = chances(traits @ weights)
            marked = traits[path[:-1], path[1:]].sum(0)
            total += everything - marked @ weights
            gradient += np.tensordot(likely, traits, 2) - marked
        return float(total), gradient

    start = np.zeros(cuts[0][0].shape[-1])
    fitted: Floats = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    return fitted
