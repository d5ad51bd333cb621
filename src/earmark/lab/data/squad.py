"""Files in SQuAD's format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from earmark.core.errors import InputError
from earmark.core.files import read_text, write_text
from earmark.core.words import split

Item = TypeVar("Item")


@dataclass(frozen=True)
class Truth:
    """A right answer: its text, its first character, and its times if it was spoken."""

    text: str
    at: int
    times: tuple[float, float] | None = None

    def words_of(self, paragraph: str) -> list[int]:
        """The numbers of the paragraph's words that it touches."""
        end = self.at + len(self.text)
        numbers = [
            n for n, w in enumerate(split(paragraph)) if w.start() < end and self.at < w.end()
        ]
        if paragraph[self.at : end] != self.text or not numbers:
            raise InputError(
                f"The answer {self.text!r} is not at character {self.at} of its paragraph. "
                "Give a SQuAD file of written text."
            )
        return numbers


@dataclass(frozen=True)
class Question:
    """With no `answers`, the paragraph does not answer it."""

    text: str
    answers: tuple[Truth, ...]


@dataclass(frozen=True)
class Paragraph:
    """`transcript` is a file of what a recogniser made of `text`, if it was spoken."""

    title: str
    text: str
    questions: tuple[Question, ...]
    transcript: Path | None = None


def read_squad(path: Path) -> list[Paragraph]:
    try:
        paragraphs = [
            Paragraph(
                article.get("title", ""),
                entry["context"].rstrip(),
                tuple(map(_question, entry["qas"])),
                path.parent / entry["transcript"] if "transcript" in entry else None,
            )
            for article in json.loads(read_text(path))["data"]
            for entry in article["paragraphs"]
            if entry["context"].strip()
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "a field has the wrong type"
        cause = f"it lacks {error}" if isinstance(error, KeyError) else cause
        raise InputError(f"{path} is not in SQuAD's format: {cause}. Check the file.") from error
    if not any(paragraph.questions for paragraph in paragraphs):
        raise InputError(f"{path} has no questions. Check the file.")
    return paragraphs


def _question(entry: dict[str, Any]) -> Question:
    answers = (
        Truth(
            answer["text"].rstrip(),
            int(answer["answer_start"]),
            (float(answer["start"]), float(answer["end"])) if "start" in answer else None,
        )
        for answer in entry["answers"]
    )
    return Question(entry["question"].strip(), tuple(answers))


def write_squad(paragraphs: Sequence[Paragraph], path: Path) -> None:
    def answer(truth: Truth) -> dict[str, Any]:
        times = dict(zip(("start", "end"), truth.times or (), strict=False))
        return {"text": truth.text, "answer_start": truth.at, **times}

    def entry(p: Paragraph) -> dict[str, Any]:
        asked = [{"question": q.text, "answers": list(map(answer, q.answers))} for q in p.questions]
        spoken = p.transcript and {"transcript": p.transcript.relative_to(path.parent).as_posix()}
        return {"context": p.text, "qas": asked, **(spoken or {})}

    articles = [
        {"title": title, "paragraphs": list(map(entry, group))}
        for title, group in groupby(paragraphs, lambda paragraph: paragraph.title)
    ]
    write_text(path, json.dumps({"data": articles}, ensure_ascii=False))


def spread(items: Sequence[Item], count: int | None) -> list[Item]:
    """`count` items, evenly spaced, or with `None` all of them."""
    count = len(items) if count is None else min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]
