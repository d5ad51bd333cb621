"""How well questions are answered, with the passage given and over a whole archive."""

import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from earmark.archive.archive import Archive
from earmark.core import progress
from earmark.core.transcript import Answer, Recording, Transcript
from earmark.formats.read import from_text, read_transcript
from earmark.formats.write import render
from earmark.lab import scores
from earmark.lab.data.squad import Paragraph, Question, spread
from earmark.models.runtime import thread_count
from earmark.questions.confidence import LEAST_SCORE
from earmark.questions.reading import answer
from earmark.text.terms import terms

Item = TypeVar("Item")
Result = TypeVar("Result")
Row = dict[str, Any]

RECALL_AT = 5
# An answer with at least this F1 counts as right when confidence is checked.
RIGHT = 0.5
_NAME = re.compile(r"(?<=\s)[A-Z][\w-]*(?: [A-Z][\w-]*)*")
STRANGERS = """Maputo Okafor Lindqvist Beira Tashkent Moreau Nakamura Bolivia Kowalski Adelaide
Reykjavik Petrov Ghana Fernandez Oslo Mandela Kathmandu Whitaker Lima Siemens Nepal Brennan Zagreb
Chaudhry Toledo Novak Jakarta Sinclair Malawi Dvorak Perth Abernathy Quito Rahman Tbilisi""".split()


class Asked(NamedTuple):
    number: int
    paragraph: Paragraph
    question: Question


def questions(paragraphs: Sequence[Paragraph], count: int | None) -> list[Asked]:
    return spread([Asked(n, p, q) for n, p in enumerate(paragraphs) for q in p.questions], count)


def heard(paragraph: Paragraph) -> Transcript:
    return (
        read_transcript(paragraph.transcript) if paragraph.transcript else from_text(paragraph.text)
    )


def percent(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(100 * fmean(listed), 1) if listed else None


def each(label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """One question keeps few cores busy, so several are dealt with at once."""
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(progress.each(label, pool.map(work, items), len(items)))


def summary(
    asked: Sequence[Asked], answers: Sequence[Answer | None], placed: Sequence[bool] | None = None
) -> Row:
    """`placed` says which answers are from the right recording, without which no audio overlaps."""
    pairs = [(found, one.question) for found, one in zip(answers, asked, strict=True)]
    overlaps = [
        scores.audio_overlap(found.start or 0, found.end or 0, question) if found and right else 0
        for (found, question), right in zip(pairs, placed or [True] * len(pairs), strict=True)
        if any(truth.times for truth in question.answers)
    ]
    return {
        "questions": len(pairs),
        "em": percent(scores.exact_match(found.text if found else "", q) for found, q in pairs),
        "f1": percent(scores.f1(found.text if found else "", q) for found, q in pairs),
        "aos": round(fmean(overlaps), 3) if overlaps else None,
    }


def with_passage(paragraphs: Sequence[Paragraph], count: int | None = None) -> Row:
    """Abstaining is allowed only if some of the questions have no answer."""
    abstain = not all(q.answers for paragraph in paragraphs for q in paragraph.questions)
    asked, transcripts = questions(paragraphs, count), list(map(heard, paragraphs))

    def read(one: Asked) -> Answer | None:
        source = transcripts[one.number]
        return answer(one.question.text, source, abstain=abstain) if source.words else None

    return summary(asked, each("Reading", read, asked))


@contextmanager
def archive_of(transcripts: Sequence[Transcript]) -> Iterator[Archive]:
    """Each is a recording, whose number `number_of` gives."""
    with tempfile.TemporaryDirectory() as scratch, Archive(Path(scratch, "archive")) as archive:
        files = [Path(scratch, f"{number}.json") for number in range(len(transcripts))]
        for file, transcript in zip(files, transcripts, strict=True):
            file.write_text(render(transcript, "json", name=file.stem), encoding="utf-8")
        archive.add(files)
        yield archive


def number_of(recording: Recording | None) -> int | None:
    return int(Path(recording.name).stem) if recording else None


def over_archive(paragraphs: Sequence[Paragraph], count: int | None = None) -> Row:
    """Questions with no answer are left out: another paragraph may well have one."""
    asked = spread([one for one in questions(paragraphs, None) if one.question.answers], count)
    with archive_of(list(map(heard, paragraphs))) as archive:
        titles = {r.id: paragraphs[number_of(r) or 0].title for r in archive.recordings()}

        def is_found(one: Asked) -> bool:
            hits = archive.search(one.question.text, top=RECALL_AT)
            return one.number in [number_of(hit.recording) for hit in hits]

        def best(one: Asked) -> Answer | None:
            return next(iter(archive.ask(one.question.text, top=1, abstain=False)), None)

        def abstains(one: Asked) -> bool:
            others = [id for id, title in titles.items() if title != one.paragraph.title]
            return not archive.ask(one.question.text, top=1, within=others)

        recall = percent(each("Searching", is_found, asked))
        began = time.perf_counter()
        answers = list(map(best, progress.each("Asking", asked)))
        seconds = (time.perf_counter() - began) / max(len(asked), 1)
        absent = each("Asking without the article", abstains, asked[::2])
        strange = swapped(asked, paragraphs)
        silent = each("Asking about strangers", lambda text: not archive.ask(text, top=1), strange)
    placed = [
        bool(a and number_of(a.recording) == one.number)
        for a, one in zip(answers, asked, strict=True)
    ]
    kept = [found if found and found.score >= LEAST_SCORE else None for found in answers]
    return summary(asked, answers, placed) | {
        "recall_at_5": recall,
        "f1_abstaining": summary(asked, kept)["f1"],
        "abstains_if_absent": percent(absent),
        "abstains_if_swapped": percent(silent),
        "calibration_error": calibration_error(
            [
                (found.score, scores.f1(found.text, one.question) >= RIGHT)
                for one, found in zip(asked, answers, strict=True)
                if found
            ]
        ),
        "seconds": round(seconds, 2),
    }


def swapped(asked: Sequence[Asked], paragraphs: Sequence[Paragraph]) -> list[str]:
    """The questions that have one name, with one that no paragraph has in its place."""
    said = {term for paragraph in paragraphs for term in terms(heard(paragraph).text)}
    strangers = cycle(name for name in STRANGERS if said.isdisjoint(terms(name)))
    named = [one.question.text for one in asked if len(_NAME.findall(one.question.text)) == 1]
    return [_NAME.sub(name, text) for text, name in zip(named, strangers, strict=False)]


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float | None:
    """The gap between confidence and the share that is right, averaged over five bands."""
    gaps = [0.0] * 5
    for score, is_right in outcomes:
        gaps[min(int(score * 5), 4)] += score - is_right
    return round(100 * sum(map(abs, gaps)) / len(outcomes), 1) if outcomes else None
