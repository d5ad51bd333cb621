"""Answers of a few words, or a speaker's name, from the reader."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from earmark.core.transcript import WordRange
from earmark.questions import confidence, reader
from earmark.questions.candidates import Candidate
from earmark.questions.confidence import log_odds, probability
from earmark.questions.question import Question
from earmark.questions.shapes import Shape
from earmark.questions.subjects import has_capitals
from earmark.search import locator
from earmark.search.mending import replaced
from earmark.search.outline import stem, stems
from earmark.search.turns import Line, Script, named_speakers, script
from earmark.search.windows import Window
from earmark.text.everyday import is_everyday
from earmark.text.excerpt import Excerpt

_FIRST_PERSON = re.compile(r"\b(?:I(?: ?['’](?:m|ve|ll|d)| am)?|me|[Mm]y)\b(?![.-]\w)")
_AFTER_A_NAME = {"m": " is", "am": " is", "ve": " has", "ll": " will", "d": " would", "my": "'s"}
_ONESELF = re.compile(r"(?:\S+ ){0,2}I(?: ?['’]\w+| am)?|me|[Mm]y|myself")
# The log-odds of a guess at who is spoken to are at most these, which marks it as doubtful.
SPOKEN_TO = -0.1
# Below these, words from a dialogue are given as their sentence, which cannot mislead as they can.
GUESS = -0.7
# The reader often takes a name from the wrong turn. One that lacks all the question's words, where
# another has them, loses so many log-odds.
FAR_TURN, FAR_TURN_IF_WHO = 2.0, 12.0
# A reason becomes its whole sentence if it is at least this share of it.
MOST_OF_A_SENTENCE = 0.6


def spans(model: reader.Reader, question: Question, window: Window) -> Iterator[Candidate]:
    told = script(window.excerpt, window.first, window.last, question.shape == Shape.SPEAKER)
    text, origins = replaced(told.text, _names_for_pronouns(told))
    parts = [
        reader.Part(bisect_left(origins, (own.start,)), bisect_left(origins, (own.stop,)), cost)
        for line, cost in zip(told.lines, _costs(question, told), strict=True)
        for own in (line.label, line.speech)
    ]
    unclaimed = 1.0
    for span in sorted(model.read(question.with_mark, text, parts), key=lambda span: -span.margin):
        # A rival in the same words is right only if the better ones are wrong.
        chance = unclaimed * probability(confidence.odds(span.margin, window, len(told.lines) > 1))
        unclaimed -= chance
        characters = origins[span.start][0], origins[span.end - 1][1]
        yield from _candidate(question, window.excerpt, told, *characters, log_odds(chance))


def _candidate(
    question: Question, excerpt: Excerpt, told: Script, start: int, end: int, odds: float
) -> Iterator[Candidate]:
    at = max(n for n, line in enumerate(told.lines) if line.label.start <= start)
    line = told.lines[at]
    name, end = told.text[line.label], min(end, line.speech.stop)
    said = reader.trimmed(told.text[start:end])
    if start < line.speech.start:
        first, last = whole = _nearest_sentence(question, excerpt, line)
    else:
        offset = excerpt.characters(*line.words).start - line.speech.start
        first, last = excerpt.words_at(offset + start, offset + end)
        if first >= last:
            return
        whole = excerpt.sentences(first, last)
    is_speaker = name and (start < line.speech.start or _ONESELF.fullmatch(said))
    is_guess = bool(told.lines[1:]) and not is_speaker and confidence.LEAST_ODDS <= odds < GUESS
    # A recogniser that writes no capitals knows little of where sentences end.
    share = (last - first) / (whole[1] - whole[0])
    if is_guess or (has_capitals(told.text) and _wants_sentences(question, share)):
        yield Candidate(excerpt, *whole, excerpt.text(*whole), odds)
    elif question.asks_who and (
        said.lower() == "you" or (is_speaker and named_speakers(question.text, [name]))
    ):
        # "Who did Ana ask?" is not answered by Ana, but most often by the next to speak.
        others = (told.text[own.label] for own in [*told.lines[at + 1 :], *told.lines[:at][::-1]])
        other = next(
            (o for o in others if o and o != name and not named_speakers(question.text, [o])), None
        )
        if other:
            yield Candidate(excerpt, *whole, other, min(odds, SPOKEN_TO), "speaker")
        elif is_speaker:
            yield Candidate(excerpt, *whole, excerpt.text(*whole), odds)
    elif is_speaker:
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
    most = FAR_TURN_IF_WHO if question.asks_who else FAR_TURN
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
