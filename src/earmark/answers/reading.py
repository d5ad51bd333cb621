"""From passages to ranked answers, each tied to its words."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from earmark.answers import reader
from earmark.answers.passages import Excerpt
from earmark.errors import InputError
from earmark.formats.read import from_text
from earmark.models.runtime import in_parallel
from earmark.text.terms import terms
from earmark.transcript import Answer, Transcript

MOST_QUERY_CHARACTERS = 2000
# Long texts are read in windows of this many words, which overlap by more than any answer.
WINDOW, STRIDE = 300, 240
_EDGE_MARKS = " ,.;:!?…。，、；：！？"


@dataclass(frozen=True)
class Window:
    """Words to read. `prior` is the log-odds, from retrieval, that the answer is among them."""

    excerpt: Excerpt
    first: int
    last: int
    prior: float = 0.0


class _Candidate(NamedTuple):
    odds: float
    text: str
    first: int
    last: int
    excerpt: Excerpt


def checked(query: str) -> str:
    """A question or search as the models take it."""
    if len(query) > MOST_QUERY_CHARACTERS:
        raise InputError(f"The query is over {MOST_QUERY_CHARACTERS} characters. Shorten it.")
    query = " ".join(query.encode(errors="replace").decode().split())
    if not terms(query):
        raise InputError("The query has no words. Say what to look for.")
    return query


def answer(question: str, source: str | Transcript, *, abstain: bool = True) -> Answer | None:
    """The words of `source` that answer the question, or `None` if none do."""
    question = checked(question)
    excerpt = Excerpt(from_text(source) if isinstance(source, str) else source)
    if not excerpt.last and not abstain:
        raise InputError("There are no words to answer from. Give some text or a transcript.")
    starts = range(0, max(excerpt.last - WINDOW + STRIDE, 1), STRIDE) if excerpt.last else ()
    windows = (Window(excerpt, first, min(first + WINDOW, excerpt.last)) for first in starts)
    return next(iter(best_answers(question, windows, 1, abstain)), None)


def best_answers(question: str, windows: Iterable[Window], top: int, abstain: bool) -> list[Answer]:
    model = reader.load()
    if question[-1] not in "?？":
        question = f"{question.rstrip('.')}?"
    read = in_parallel(lambda window: list(_candidates(model, question, window)), windows)
    chosen: list[_Candidate] = []
    for candidate in sorted((c for found in read for c in found), key=lambda c: -c.odds):
        if len(chosen) == top or (abstain and candidate.odds < 0):
            break
        if not any(_overlap(candidate, other) for other in chosen):
            chosen.append(candidate)
    return [_as_answer(candidate) for candidate in chosen]


def _candidates(model: reader.Reader, question: str, window: Window) -> Iterator[_Candidate]:
    excerpt = window.excerpt
    characters = excerpt.characters(window.first, window.last)
    passage = excerpt.transcript.text[characters]
    for span in model.read(question, passage):
        # The reader may stop inside a word, which nobody can hear as an answer.
        start, end = span.start, span.end
        first, last = excerpt.words_at(characters.start + start, characters.start + end)
        if first >= last:
            continue
        whole = excerpt.characters(first, last)
        while start > whole.start - characters.start and passage[start - 1].isalnum():
            start -= 1
        while end < whole.stop - characters.start and passage[end].isalnum():
            end += 1
        text = passage[start:end].strip(_EDGE_MARKS) or excerpt.text(first, last)
        yield _Candidate(span.margin + window.prior, text, first, last, excerpt)


def _overlap(a: _Candidate, b: _Candidate) -> bool:
    return a.excerpt.recording == b.excerpt.recording and a.first < b.last and b.first < a.last


def _as_answer(candidate: _Candidate) -> Answer:
    odds, text, first, last, excerpt = candidate
    return Answer(
        text,
        excerpt.recording,
        excerpt.segment(first).speaker,
        *excerpt.times(first, last),
        score=(1 + math.tanh(odds / 6)) / 2,
        context=excerpt.text(*excerpt.sentences(first, last)),
    )
