"""Files of meetings or scenes, one to a line, with questions about each."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.files import read_text
from earmark.core.transcript import Segment, Transcript
from earmark.text.terms import terms

_NOTE = re.compile(r"\{\w+\}")


@dataclass(frozen=True)
class Query:
    """In a meeting, `turns` holds the discussion. In a scene, `answers` are spans or speakers."""

    text: str
    answers: tuple[str, ...]
    turns: tuple[tuple[int, int], ...] = ()
    is_speaker: bool = False

    def holds(self, second: float | None) -> bool:
        return any(first <= (second or 0) < last + 1 for first, last in self.turns)


@dataclass(frozen=True)
class Conversation:
    """Turn n of the transcript lies in second n, so that a time names a turn."""

    transcript: Transcript
    questions: tuple[Query, ...]
    topics: tuple[Query, ...] = ()

    def is_unrelated(self, other: "Conversation") -> bool:
        """Meetings of one series have speakers or roles in common."""
        ours = {segment.speaker for segment in self.transcript.segments}
        return ours.isdisjoint(segment.speaker for segment in other.transcript.segments)


def read_conversations(path: Path) -> list[Conversation]:
    try:
        entries = [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
        return list(map(_conversation, entries))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is not a file of conversations ({error}). "
            "Each line needs `turns` and `questions`."
        ) from error


def _conversation(entry: dict[str, Any]) -> Conversation:
    topics = (
        {"question": topic["topic"], "answer": topic["topic"], "turns": topic["turns"]}
        for topic in entry.get("topics", ())
    )
    questions = tuple(map(_query, entry["questions"]))
    return Conversation(_transcript(entry["turns"]), questions, tuple(map(_query, topics)))


def _transcript(turns: list[dict[str, str]]) -> Transcript:
    segments = (
        replace(Segment.spread(text, n, n + 0.9), speaker=turn["speaker"], language="en")
        for n, turn in enumerate(turns)
        if terms(text := _NOTE.sub("", turn["content"]))
    )
    return Transcript(tuple(segments))


def _query(entry: dict[str, Any]) -> Query:
    if "turns" in entry:
        ranges = tuple((int(first), int(last)) for first, last in entry["turns"])
        return Query(entry["question"], (entry["answer"],), ranges)
    answers = entry["answers"]
    is_speaker = any(answer["is_speaker"] for answer in answers)
    return Query(entry["question"], tuple(answer["text"] for answer in answers), (), is_speaker)
