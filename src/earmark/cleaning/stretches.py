"""Finding the runs of words that are one person's speech in one language that can be cleaned."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from earmark.cleaning.features import parts
from earmark.cleaning.language import SURE, odds_of_cleanable
from earmark.cleaning.transfer import HESITATIONS
from earmark.core.transcript import Transcript
from earmark.core.words import HAN, split
from earmark.models.text_language import PASSAGE, identify, likelihoods
from earmark.text.languages import NAMES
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


def stretches(words: Sequence[Placed], language: str | None) -> Iterator[tuple[range, str]]:
    """Ranges of `words`, each with its language unless that is English or Mandarin."""
    known = [language] * len(words) if language else _languages(words)
    for (_, code), run in groupby(range(len(words)), lambda n: (words[n].turn, known[n])):
        if code in LANGUAGES or code in HESITATIONS:
            places = list(run)
            yield range(places[0], places[-1] + 1), "" if code in LANGUAGES else code


def _languages(words: Sequence[Placed]) -> list[str]:
    """Each word's, or nothing where it is in doubt. "en" stands for Mandarin too."""
    said = []
    for (_, language), run in groupby(words, lambda word: (word.turn, word.language)):
        texts = [word.text for word in run]
        said += [(texts[part], language, _odds(texts[part], language)) for part in sentences(texts)]
    sure = (odds for *_, odds in said if abs(odds) >= SURE)
    last, codes, unlabelled = next(sure, sum(odds for *_, odds in said)), [], {}
    for number, (texts, language, odds) in enumerate(said):
        last = odds if abs(odds) >= SURE else last
        codes.append("en" if last > 0 else language or "")
        if last <= 0 and language in (None, "en"):
            unlabelled[number] = " ".join(texts)
    for number, code in zip(unlabelled, _foreign(list(unlabelled.values())), strict=True):
        codes[number] = code
    return [code for code, (texts, *_) in zip(codes, said, strict=True) for _ in texts]


def _foreign(texts: Sequence[str]) -> Iterator[str]:
    """A language has to be plain, as Dutch and Italian double words that their kin do not."""
    labelled = zip(identify(texts, NAMES), texts, strict=True)
    for code, run in groupby(labelled, lambda pair: pair[0]):
        passage = [text for _, text in run]
        is_plain = code in HESITATIONS and (
            likelihoods(" ".join(passage)[:PASSAGE], NAMES, english_odds=1)[code] > 0.5
        )
        yield from [code if is_plain else ""] * len(passage)


def _odds(words: Sequence[str], language: str | None) -> float:
    """Loan words can get a sentence labelled as English, so that label is doubted."""
    if language and language != "en":
        return SURE if language in LANGUAGES else -SURE
    odds = odds_of_cleanable(words)
    return SURE if language and odds > -SURE else odds
