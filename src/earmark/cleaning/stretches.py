"""Finding the runs of words that are one person's English or Mandarin."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from earmark.cleaning.features import parts
from earmark.cleaning.language import SURE, odds_of_cleanable
from earmark.core.transcript import Transcript
from earmark.core.words import HAN, split
from earmark.text.sentences import LONG_PAUSE, sentences

LANGUAGES = ("en", "zh")
_LABEL = rf"(?:[{HAN}]{{1,4}}[:：]|[QA]\. |\**[A-Z][\w.'-]*(?: [A-Z\d][\w.'-]*){{0,2}}\**:\** )"
# A blank line, or a line that starts with a speaker's label or a dash.
_TURN = re.compile(rf"(?:^|\n)(?:\s*\n)?{_LABEL}|\n\s*\n|\n *- ")
_NOTE = re.compile(r"\[[^\]\n]{0,40}\]")


class Placed(NamedTuple):
    """A word at its characters of the whole text. Words of different turns are never compared."""

    text: str
    start: int
    turn: int
    language: str | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


def in_text(text: str) -> list[Placed]:
    """Speakers' labels and notes such as [laughs] are not speech."""
    hidden = _NOTE.sub(lambda note: " " * len(note[0]), text)
    found, reached = [], 0
    for turn, (start, end) in enumerate(
        [*(m.span() for m in _TURN.finditer(text)), (len(text), 0)]
    ):
        found += [Placed(w[0], reached + w.start(), turn) for w in split(hidden[reached:start])]
        reached = end
    return [word for word in found if parts(word.text).form]


def in_transcript(transcript: Transcript) -> list[Placed]:
    found, turn, reached, last = [], 0, None, None
    unspoken = {at for note in _NOTE.finditer(transcript.text) for at in range(*note.span())}
    for start, _, word, segment in transcript.located_words():
        if segment is not last:
            label = _TURN.match(segment.text)
            unspoken.update(range(start, start + label.end()) if label else ())
            # Untimed text is cut into segments at sentences and at paragraphs.
            turn += bool(label) or word.start is None or not last or segment.speaker != last.speaker
        silence = word.start - reached if word.start and reached else 0
        turn += silence > LONG_PAUSE or word.text == "-"
        last, reached = segment, word.end
        if parts(word.text).form and start not in unspoken:
            found.append(Placed(word.text, start, turn, segment.language))
    return found


def stretches(words: Sequence[Placed], language: str | None) -> Iterator[range]:
    """Those that can be cleaned, as ranges of `words`."""
    known = [language in LANGUAGES] * len(words) if language else _can_be_cleaned(words)
    for (_, is_known), run in groupby(range(len(words)), lambda n: (words[n].turn, known[n])):
        if is_known:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def _can_be_cleaned(words: Sequence[Placed]) -> list[bool]:
    said = []
    for (_, language), run in groupby(words, lambda word: (word.turn, word.language)):
        texts = [word.text for word in run]
        said += [(len(texts[part]), _odds(texts[part], language)) for part in sentences(texts)]
    sure = (odds for _, odds in said if abs(odds) >= SURE)
    last, known = next(sure, sum(odds for _, odds in said)), []
    for length, odds in said:
        last = odds if abs(odds) >= SURE else last
        known += [last > 0] * length
    return known


def _odds(words: Sequence[str], language: str | None) -> float:
    """Loan words can get a sentence labelled as English, so that label is doubted."""
    if language and language != "en":
        return SURE if language in LANGUAGES else -SURE
    odds = odds_of_cleanable(words)
    return SURE if language and odds > -SURE else odds
