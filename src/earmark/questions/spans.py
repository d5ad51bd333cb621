"""Answers of a few words, or a speaker's name, from the reader."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from earmark.core.transcript import WordRange
from earmark.questions import confidence, reader
from earmark.questions.candidates import Candidate
from earmark.questions.question import Question
from earmark.questions.shapes import Shape
from earmark.search import locator
from earmark.search.mending import replaced
from earmark.search.outline import stem, stems
from earmark.search.turns import Line, Script, named_speakers, script
from earmark.search.windows import Window
from earmark.text.everyday import is_everyday
from earmark.text.excerpt import Excerpt

_FIRST_PERSON = re.compile(r"\b(?:I(?: ?['’](?:m|ve|ll|d)| am)?|me|[Mm]y)\b(?![.-]\w)")
_AFTER_A_NAME = {"m": " is", "am": " is", "ve": " has", "ll": " will", "d": " would", "my": "'s"}
_ASKS_WHO = re.compile(r"(?i)\bwho(?:m|se)?\b")
# The reader often takes a name from the wrong turn. One that lacks all the question's words, where
# another has them, loses so many log-odds.
FAR_TURN, FAR_TURN_IF_WHO = 2.0, 9.0
# A reason becomes its whole sentence if it is at least this share of it.
MOST_OF_A_SENTENCE = 0.4


def spans(model: reader.Reader, question: Question, window: Window) -> Iterator[Candidate]:
    excerpt = window.excerpt
    told = script(excerpt, window.first, window.last, question.shape == Shape.SPEAKER)
    text, origins = replaced(told.text, _names_for_pronouns(told))
    parts = [
        reader.Part(bisect_left(origins, (own.start,)), bisect_left(origins, (own.stop,)), cost)
        for line, cost in zip(told.lines, _costs(question, told), strict=True)
        for own in (line.label, line.speech)
    ]
    for span in model.read(question.with_mark, text, parts):
        start, end = origins[span.start][0], origins[span.end - 1][1]
        line = next(line for line in reversed(told.lines) if line.label.start <= start)
        odds = confidence.odds(span.margin, window, len(told.lines) > 1)
        name, said = told.text[line.label], reader.trimmed(told.text[start : min(end, line.speech.stop)])
        if start < line.speech.start:
            nearest = _nearest_sentence(question, excerpt, line)
            yield Candidate(excerpt, *nearest, name, odds, "speaker")
            continue
        offset = excerpt.characters(*line.words).start - line.speech.start
        first, last = excerpt.words_at(offset + start, offset + min(end, line.speech.stop))
        if first >= last:
            continue
        whole = excerpt.sentences(first, last)
        if _wants_sentences(question, (last - first) / (whole[1] - whole[0])):
            yield Candidate(excerpt, *whole, excerpt.text(*whole), odds)
        elif name and _FIRST_PERSON.fullmatch(said):
            yield Candidate(excerpt, *whole, name, odds, "speaker")
        else:
            yield Candidate(excerpt, first, last, said, odds, "words")


def _names_for_pronouns(told: Script) -> Iterator[tuple[int, int, str]]:
    """The reader takes "Ben is a lecturer" more surely than 'Ben said: "I am a lecturer"'."""
    for line in told.lines:
        if words := told.text[line.label].split():
            is_given_name = words[0].isalpha() and len(words[0]) > 3 and not is_everyday(words[0])
            name = words[0] if is_given_name else " ".join(words)
            for found in _FIRST_PERSON.finditer(told.text, line.speech.start, line.speech.stop):
                ending = re.split(r"\W", found[0].lower())[-1]
                yield *found.span(), name + _AFTER_A_NAME.get(ending, "")


def _costs(question: Question, told: Script) -> list[float]:
    named = named_speakers(question.text, {told.text[line.label] for line in told.lines})
    asked = set(stems(question.text)) - {stem(term) for own in named.values() for term in own}
    rarity = locator.load().usage.rarity
    held = [
        sum(map(rarity, sorted(asked.intersection(stems(told.text[line.speech])))))
        for line in told.lines
    ]
    most = FAR_TURN_IF_WHO if _ASKS_WHO.search(question.text) else FAR_TURN
    return [most * (max(held) - own) / (sum(map(rarity, sorted(asked))) or 1) for own in held]


def _wants_sentences(question: Question, share: float) -> bool:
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
