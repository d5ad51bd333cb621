"""The log-odds that an answer is right, on one scale for every passage."""

import math

from earmark.answers.candidates import Window

# Answers that are less likely than this are left out, unless the caller insists.
LEAST_SCORE = 0.3
LEAST_ODDS = math.log(LEAST_SCORE / (1 - LEAST_SCORE))


def odds(margin: float, window: Window) -> float:
    """`margin` is the reader's log-odds of its span against no answer in the window."""
    return margin / 3


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
