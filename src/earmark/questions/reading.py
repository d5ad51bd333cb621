"""From passages to ranked answers, each tied to its words."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from earmark.core.errors import InputError
from earmark.core.limits import check_length
from earmark.core.transcript import Answer, Transcript
from earmark.formats.read import from_text
from earmark.models.runtime import in_parallel
from earmark.models.text_language import is_english
from earmark.questions import confidence, reader
from earmark.questions.candidates import Candidate
from earmark.questions.sentences import Translate, best_sentences
from earmark.questions.wording import as_meant
from earmark.search.windows import Window
from earmark.text.excerpt import Excerpt

# Long texts are read in windows of this many words, which overlap by more than any answer.
WINDOW, STRIDE = 300, 240


def answer(question: str, source: str | Transcript, *, abstain: bool = True) -> Answer | None:
    """The words of `source` that answer the question, or `None` if none do."""
    check_length(source)
    question = as_meant(question)
    excerpt = Excerpt(from_text(source) if isinstance(source, str) else source)
    if not excerpt.last and not abstain:
        raise InputError("There are no words to answer from. Give some text or a transcript.")
    starts = range(0, max(excerpt.last - WINDOW + STRIDE, 1), STRIDE) if excerpt.last else ()
    windows = (Window(excerpt, first, min(first + WINDOW, excerpt.last)) for first in starts)
    return next(iter(best_answers(question, windows, 1, abstain)), None)


def best_answers(
    question: str,
    windows: Iterable[Window],
    top: int,
    abstain: bool,
    translate: Translate | None = None,
) -> list[Answer]:
    """The reader knows only English. In other languages the answer is a whole sentence."""
    in_english = is_english(question)
    if question[-1] not in "?？؟":
        question = f"{question.rstrip('.')}?"
    readable: list[Window] = []
    foreign: list[Window] = []
    for part, english in chain.from_iterable(map(_by_language, windows)):
        (readable if english and in_english else foreign).append(part)
    found: list[Candidate] = []
    if readable:
        model = reader.load()
        for spans in in_parallel(lambda window: list(_spans(model, question, window)), readable):
            found += spans
    least_odds = confidence.LEAST_ODDS if abstain else -math.inf
    found += best_sentences(question, foreign, in_english, translate, least_odds)
    chosen: list[Candidate] = []
    for candidate in sorted(found, key=lambda candidate: -candidate.odds):
        if len(chosen) == top or candidate.odds < least_odds:
            break
        if not any(map(candidate.overlaps, chosen)):
            chosen.append(candidate)
    return [_as_answer(candidate) for candidate in chosen]


def _by_language(window: Window) -> Iterator[tuple[Window, bool]]:
    """The window's runs of one language, and whether each is English."""
    excerpt = window.excerpt
    for language, run in groupby(
        range(window.first, window.last), lambda n: excerpt.segment(n).language
    ):
        numbers = list(run)
        first, last = numbers[0], numbers[-1] + 1
        english = language == "en" if language else is_english(excerpt.text(first, last))
        yield replace(window, first=first, last=last), english


def _spans(model: reader.Reader, question: str, window: Window) -> Iterator[Candidate]:
    excerpt = window.excerpt
    offset = excerpt.characters(window.first, window.last).start
    for span in model.read(question, excerpt.text(window.first, window.last)):
        first, last = excerpt.words_at(offset + span.start, offset + span.end)
        if first < last:
            yield Candidate(excerpt, first, last, span.text, confidence.odds(span.margin, window))


def _as_answer(candidate: Candidate) -> Answer:
    excerpt, first, last = candidate.excerpt, candidate.first, candidate.last
    return Answer(
        candidate.text,
        excerpt.recording,
        excerpt.segment(first).speaker,
        *excerpt.times(first, last),
        score=confidence.probability(candidate.odds),
        translation=candidate.translation,
        context=excerpt.text(*excerpt.sentences(first, last)),
        english=candidate.english,
        word_range=(first, last),
    )
