"""Which of a command's files help to tell each other's language."""

from collections.abc import Iterable, Sequence

from earmark.pipeline.runs import Input

Group = list[Input]
# A file this long has enough evidence of its own. A run of shorter ones is cut after a while.
LONG_SECONDS, MOST_SECONDS = 240, 1800


def grouped(inputs: Sequence[Input]) -> list[Group]:
    """No result depends on another group, so each can be done anywhere.

    Any run of these groups is grouped in the same way again.
    """
    groups: list[Group] = []
    seconds = 0.0
    for own in inputs:
        if not groups or seconds >= (LONG_SECONDS if own.seconds >= LONG_SECONDS else MOST_SECONDS):
            groups.append([])
            seconds = 0
        groups[-1].append(own)
        seconds += own.seconds
    if len(groups) > 1 and seconds < LONG_SECONDS:
        groups[-2:] = [groups[-2] + groups[-1]]
    return groups


def seconds_of(inputs: Iterable[Input]) -> float:
    return sum(own.seconds for own in inputs)
