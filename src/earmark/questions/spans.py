"""Answers of a few words, or a speaker's name, from the reader."""

from collections.abc import Iterator

from earmark.core.transcript import WordRange
from earmark.questions import confidence, reader
from earmark.questions.candidates import Candidate
from earmark.questions.question import Question
from earmark.questions.shapes import Shape
from earmark.search.outline import stems
from earmark.search.turns import Line, script
from earmark.search.windows import Window
from earmark.text.excerpt import Excerpt
from earmark.text.terms import terms

_ONESELF = (["i"], ["me"], ["my"], ["myself"], ["i", "m"], ["i", "am"])
# A reason becomes its whole sentence if it is at least this share of it.
MOST_OF_A_SENTENCE = 0.4


def spans(model: reader.Reader, question: Question, window: Window) -> Iterator[Candidate]:
    excerpt = window.excerpt
    told = script(excerpt, window.first, window.last, question.shape == Shape.SPEAKER)
    parts = [part for line in told.lines for part in (line.label, line.speech)]
    for span in model.read(question.with_mark, told.text, parts):
        line = next(line for line in reversed(told.lines) if line.label.start <= span.start)
        odds = confidence.odds(span.margin, window, len(told.lines) > 1)
        name = told.text[line.label]
        if span.start < line.speech.start:
            yield Candidate(
                excerpt, *_nearest_sentence(question, excerpt, line), name, odds, "speaker"
            )
            continue
        offset = excerpt.characters(*line.words).start - line.speech.start
        first, last = excerpt.words_at(
            offset + span.start, offset + min(span.end, line.speech.stop)
        )
        if first >= last:
            continue
        whole = excerpt.sentences(first, last)
        if name and terms(span.text) in _ONESELF:
            yield Candidate(excerpt, *whole, name, odds, "speaker")
        elif _wants_sentences(question, (last - first) / (whole[1] - whole[0]), window):
            yield Candidate(excerpt, *whole, excerpt.text(*whole), odds)
        else:
            yield Candidate(excerpt, first, last, span.text, odds, "words")


def _wants_sentences(question: Question, share: float, window: Window) -> bool:
    if question.shape == Shape.REASON:
        return share >= MOST_OF_A_SENTENCE
    return question.shape in (Shape.STATEMENT, Shape.YES_NO)


def _nearest_sentence(question: Question, excerpt: Excerpt, line: Line) -> WordRange:
    """The sentence of a turn that shares most with the question."""
    asked, (reached, end), every = set(stems(question.text)), line.words, []
    while reached < end:
        every.append(excerpt.sentences(reached, reached + 1))
        reached = every[-1][1]
    return max(every, key=lambda own: len(asked.intersection(stems(excerpt.text(*own)))))
