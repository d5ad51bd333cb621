"""The log-odds that an answer is right, on one scale for every passage."""

import math

from earmark.search.windows import Window

# Answers that are less likely than this are left out, unless the caller insists.
LEAST_SCORE = 0.2
LEAST_ODDS = math.log(LEAST_SCORE / (1 - LEAST_SCORE))
# A weight for each item of `evidence`, from scripts/fit_confidence.py.
RERANKED = (-3.833, 0.185, 1.608, -0.343, 0.126)
NOT_RERANKED = (-4.253, 0.217, 1.965, -0.42)
# In a text that the caller chose, the reader alone decides whether there is an answer.
ODDS_PER_MARGIN = 0.2


def evidence(margin: float, window: Window) -> list[float]:
    """`margin` is the reader's log-odds of its span against no answer in the window."""
    found = (1.0, margin, window.match, window.lag, window.relevance)
    return [value for value in found if value is not None]


def odds(margin: float, window: Window) -> float:
    if window.match is None:
        return LEAST_ODDS + ODDS_PER_MARGIN * margin
    weights = NOT_RERANKED if window.relevance is None else RERANKED
    return sum(w * value for w, value in zip(weights, evidence(margin, window), strict=True))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
