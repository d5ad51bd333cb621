"""What sentences say of each other: whether a story goes on, and what its status is.

Training calls these too, with `torch` in place of `numpy` as `xp`.
"""

from collections.abc import Sequence
from typing import Any

from earmark.incidents.taxonomy import STATUSES

# After the statuses comes one for what is not real: sport, adverts, fiction and questions.
UNREAL, KINDS = len(STATUSES), len(STATUSES) + 1
# A sentence's own status, and what it lends to the sentences after it and before it.
OWN, FORWARDS, BACKWARDS = (slice(at * KINDS, (at + 1) * KINDS) for at in range(3))
# How far it heeds those before and after it, and how it joins its neighbours.
HEEDS_EARLIER, HEEDS_LATER, FOLLOWS, LEADS, REPLIES, HANDS_OVER = range(3 * KINDS, 3 * KINDS + 6)
SUBJECT = slice(HANDS_OVER + 1, HANDS_OVER + 33)
CUES = SUBJECT.stop
# With each sentence, what is lent fades a little.
FADING = 0.1


def chance(odds: Any, xp: Any) -> Any:
    return (1 + xp.tanh(odds / 2)) / 2


def pooled(votes: Sequence[Any], xp: Any) -> tuple[Any, Any, Any]:
    """A text's scores, statuses and cues, from those of its tokens.

    Each attends to its own tokens, so that one clause counts in a long text too.
    """

    def softmax(odds: Any) -> Any:
        weights = xp.exp(odds - xp.amax(odds, 0))
        return weights / weights.sum(0)

    attention, scores, statuses, cue_attention, cues = votes
    shares = softmax(attention)
    return (shares * scores).sum(0), shares.T @ statuses, (softmax(cue_attention) * cues).sum(0)


def continuing(before: Any, after: Any) -> Any:
    """The log-odds that one speaker keeps to the subject."""
    likeness = (before[..., SUBJECT] * after[..., SUBJECT]).sum(-1) / 4
    return before[..., LEADS] + after[..., FOLLOWS] + likeness


def handing_over(before: Any, after: Any) -> Any:
    """The log-odds that another speaker takes the story up, as in answering a question."""
    return before[..., HANDS_OVER] + after[..., REPLIES]


def status_odds(cues: Any, links: Any, xp: Any) -> Any:
    """For each sentence. `links` is the chance that it continues the one before."""
    way = xp.cumsum(FADING - xp.log(links + 1e-6), 0)
    reach = xp.exp(-abs(way[:, None] - way))
    odds = cues[:, OWN]
    for near, lent, heeds in (
        (xp.tril(reach, -1), FORWARDS, HEEDS_EARLIER),
        (xp.triu(reach, 1), BACKWARDS, HEEDS_LATER),
    ):
        # The strongest counts, so that one denial is not outvoted by a long story.
        pushes = 3 * xp.logaddexp(cues[:, lent], 0 * cues[:, lent])
        odds = odds + chance(cues[:, heeds, None], xp) * xp.amax(near[..., None] * pushes, 1)
    return odds
