"""How close the borders of chapters come to those of the subjects that people marked."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from earmark.core import progress
from earmark.core.errors import InputError
from earmark.lab.data.conversations import Conversation
from earmark.lab.data.topics import marked_borders
from earmark.questions.chapters.borders import borders
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.weights import Weights, shipped
from earmark.text.excerpt import Excerpt


def errors(truth: Sequence[float], found: Sequence[float], length: int) -> tuple[float, float]:
    """Pk (Beeferman et al., 1999) and WindowDiff (Pevzner and Hearst, 2002).

    A window of half the average true length slides along. Pk is how often only one of the two has
    a border in it, and WindowDiff how often they have different numbers of borders.
    """
    window = max(round(length / (len(truth) + 1) / 2), 1)
    lefts = np.arange(max(length - window, 1))
    true, own = (
        np.searchsorted(cuts, lefts + window, "right") - np.searchsorted(cuts, lefts, "right")
        for cuts in (truth, found)
    )
    return float(np.mean((true > 0) != (own > 0))), float(np.mean(true != own))


def evaluate(
    meetings: Sequence[Conversation], weights: Weights | None = None
) -> list[dict[str, Any]]:
    """With as many chapters as Earmark chooses, and with as many as were marked. In words."""
    if not (marked := [meeting for meeting in meetings if meeting.topics]):
        raise InputError("No meeting there has `topics`. Give a file in which they are marked.")
    measured: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for meeting in progress.each("Finding chapters", marked):
        talk = Talk(Excerpt(meeting.transcript))
        truth, length = talk.starts[marked_borders(meeting, talk)].tolist(), talk.excerpt.last
        for how_many, count in (("chosen", None), ("as marked", len(truth) + 1)):
            own = talk.starts[borders(talk, weights or shipped(), count)]
            for name, cuts in (("earmark", own), ("equal", np.linspace(0, length, len(own)))):
                row = len(own) - 1, *errors(truth, cuts[1:-1].tolist(), length)
                measured.setdefault((how_many, name), []).append(row)
    return [
        {"count": how_many, "borders": name, "meetings": len(rows)}
        | {
            measure: round(fmean(row[at] for row in rows), 3)
            for at, measure in enumerate(("chapters", "pk", "window_diff"))
        }
        for (how_many, name), rows in measured.items()
    ]
