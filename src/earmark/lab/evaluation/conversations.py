"""How well questions are answered within a meeting or a scene."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from earmark.archive.archive import Archive
from earmark.core.transcript import Answer
from earmark.lab import scores
from earmark.lab.data.conversations import Conversation, Query
from earmark.lab.data.squad import Question, Truth, spread
from earmark.lab.evaluation.qa import (
    RIGHT,
    Row,
    archive_of,
    calibration_error,
    each,
    number_of,
    percent,
)


class Asked(NamedTuple):
    recording: int
    query: Query


def within_each(conversations: Sequence[Conversation], count: int | None = None) -> Row:
    with archive_of([conversation.transcript for conversation in conversations]) as archive:
        return measure(archive, conversations, count)


def measure(archive: Archive, conversations: Sequence[Conversation], count: int | None) -> Row:
    held = {r.id: conversations[number_of(r) or 0] for r in archive.recordings()}
    asked = spread([Asked(id, query) for id, own in held.items() for query in own.questions], count)

    def ask(one: Asked) -> list[Answer]:
        return archive.ask(one.query.text, within=one.recording)

    found = each("Asking", ask, asked)
    row: Row = {"questions": len(asked), "answered": percent(map(bool, found))}
    if not all(one.query.turns for one in asked):
        return row | _of_scenes(asked, found)
    chance, strays = random.Random(0), []
    for one in asked[::2]:
        if others := [id for id, own in held.items() if own.is_unrelated(held[one.recording])]:
            strays.append(Asked(chance.choice(others), one.query))
    silent = percent(not own for own in each("Asking other meetings", ask, strays))
    return row | {"silent_if_unrelated": silent} | _of_meetings(archive, asked, found)


def _of_scenes(asked: Sequence[Asked], found: Sequence[list[Answer]]) -> Row:
    f1s = [
        scores.f1(own[0].text, Question("", tuple(Truth(a, 0) for a in query.answers)))
        if own
        else 0
        for (_, query), own in zip(asked, found, strict=True)
    ]
    return {
        "f1": percent(f1s),
        "f1_speakers": percent(
            f for f, one in zip(f1s, asked, strict=True) if one.query.is_speaker
        ),
        "calibration_error": calibration_error(
            [(own[0].score, f >= RIGHT) for own, f in zip(found, f1s, strict=True) if own]
        ),
    }


def _of_meetings(archive: Archive, asked: Sequence[Asked], found: Sequence[list[Answer]]) -> Row:
    """ROUGE is of all the quotations together, and of the first search hit."""
    hits = each(
        "Searching", lambda a: archive.search(a.query.text, top=1, within=a.recording), asked
    )
    pairs = list(zip((one.query for one in asked), found, strict=True))
    texts = {
        "": [" ".join(answer.context for answer in own) for own in found],
        "_hit": [" ".join(hit.text for hit in own) for own in hits],
    }
    return {
        "right_turns": percent(bool(own) and query.holds(own[0].start) for query, own in pairs),
        "calibration_error": calibration_error(
            [(own[0].score, query.holds(own[0].start)) for query, own in pairs if own]
        ),
    } | {
        f"rouge_{size}{name}": percent(
            scores.rouge(text, one.query.answers[0], size)
            for text, one in zip(own, asked, strict=True)
        )
        for size in (1, 2)
        for name, own in texts.items()
    }
