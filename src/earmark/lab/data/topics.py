"""The subjects that people marked in a meeting, as borders between its sentences."""

import numpy as np

from earmark.lab.data.conversations import Conversation
from earmark.questions.chapters.talk import Talk


def marked_borders(meeting: Conversation, talk: Talk) -> list[int]:
    """The sentences with which a subject begins or is taken up again, but for the first."""
    firsts = sorted({first for topic in meeting.topics for first, _ in topic.turns})[1:]
    found = np.searchsorted([segment.start or 0 for segment in talk.segments], firsts).tolist()
    return sorted(set(found) - {0, len(talk.sentences)})
