"""Word-for-word English for a taught language, from a word list or parallel sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from anyascii import anyascii

from earmark.core.errors import InputError
from earmark.core.files import read_text, refuse_document
from earmark.core.words import split
from earmark.formats.name_lists import Name
from earmark.formats.tables import table_rows
from earmark.recognition.taught.alphabet import plain
from earmark.text.everyday import is_everyday
from earmark.text.matcher import spelled_like
from earmark.text.stems import stems_within
from earmark.text.terms import FUNCTION_WORDS

LONGEST_PHRASE, ROUNDS, LEAST_SHARE, LEAD = 6, 8, 0.2, 1.2
# The share of a word's letters that may be misheard. Shorter entries have to be heard exactly:
# they are a letter away from many words, and lie inside many more.
MISHEARD, SHORTEST_STEM = 0.2, 6


class Gloss(NamedTuple):
    start: int
    end: int
    english: str


def read_glossary(path: Path) -> dict[str, str]:
    """Two columns, in either order. Sentences also give English for the words in them."""
    refuse_document(path, "a glossary", "CSV")
    text = read_text(path)
    lines = [line for line in text.splitlines() if line.strip()]
    is_typed = sum("=" in line for line in lines) > len(lines) / 2
    rows = [line.split("=", 1) for line in lines] if is_typed else table_rows(text, path)
    rows = [cells for row in rows if len(cells := [own.strip() for own in row if plain(own)]) > 1]
    if not rows or any(len(row) > 2 for row in rows):
        raise InputError(
            f"{path} does not have two columns. Give a word or sentence, and its English."
        )
    first, second = (sum(is_everyday(w) for row in rows for w in row[at].split()) for at in (0, 1))
    pairs = [
        (plain(form), english)
        for own, english in (row[::-1] if first > second else row for row in rows)
        if english.lower() != "english"
        for form in _forms(own)
    ]
    if not pairs:
        raise InputError(f"{path} has no entries. Give a word or sentence, and its English.")
    phrases = {own: english for own, english in pairs[::-1] if own.count(" ") < LONGEST_PHRASE}
    return _aligned(pairs) | phrases


def _forms(entry: str) -> list[str]:
    """A dictionary lists words side by side, and adds notes in brackets."""
    entry = re.sub(r"\(.*?\)", "", entry)
    forms = list(filter(plain, re.split("[,;/]", entry)))
    return forms if all(len(form.split()) == 1 for form in forms) else [entry]


def _aligned(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Each word's likeliest English, by IBM's Model 1. The empty word takes up "the" and "of"."""
    sentences = [(["", *own.split()], plain(english).split()) for own, english in pairs]
    chances: Mapping[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(ROUNDS):
        counts: dict[tuple[str, str], float] = defaultdict(float)
        totals: dict[str, float] = defaultdict(float)
        for words, english in sentences:
            for other in english:
                total = sum(chances[word, other] for word in words)
                for word in words:
                    counts[word, other] += (share := chances[word, other] / total)
                    totals[word] += share
        chances = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    spellings = Counter(w.strip(".,;:!?") for _, english in pairs for w in english.split()[1:])
    cased = {plain(word): word for word, _ in spellings.most_common()[::-1]}
    ranked = defaultdict(list)
    for (word, other), chance in chances.items():
        ranked[word].append((chance, other))
    found, seen = {}, Counter(word for words, _ in sentences for word in set(words))
    for word, others in ranked.items():
        (best, other), (second, _) = sorted([*others, (0, "")], reverse=True)[:2]
        # One sentence cannot show which of its words is which.
        if word and seen[word] > 1 and best >= max(LEAST_SHARE, LEAD * second):
            found[word] = cased.get(other, other)
    return found


class Glossary:
    """Names stand for themselves, in Latin letters."""

    def __init__(self, entries: Mapping[str, str], names: Sequence[Name]) -> None:
        own = {plain(name.written): anyascii(name.written).title() for name in names}
        # Spaces are left out, because they are what is misheard most.
        self._english = {key.replace(" ", ""): text for key, text in (own | dict(entries)).items()}
        self._keys = [key for key in self._english if len(anyascii(key)) >= SHORTEST_STEM]

    def __call__(self, text: str) -> Iterator[Gloss]:
        """Words that it lacks are left out."""
        words = split(text)
        said, found = [plain(word[0]).replace(" ", "") for word in words], []
        for first in range(len(words)):
            for last in range(first + 1, min(first + LONGEST_PHRASE, len(words)) + 1):
                if match := self._nearest("".join(said[first:last]), last == first + 1):
                    found.append((-match[1], first, last, match[0]))
        taken: dict[int, Gloss | None] = {}
        for _, first, last, key in sorted(found):
            if taken.keys().isdisjoint(range(first, last)):
                taken |= dict.fromkeys(range(first, last))
                taken[first] = Gloss(
                    words[first].start(), words[last - 1].end(), self._english[key]
                )
        return filter(None, (taken[at] for at in sorted(taken)))

    def _nearest(self, said: str, is_one_word: bool) -> tuple[str, float] | None:
        """An entry, and how many letters speak for it."""
        if said in self._english:
            return said, len(said)
        # By its letters alone: the matcher's phonemes are English, which this language is not.
        for key, edits in spelled_like(said, self._keys, MISHEARD).items():
            return key, len(key) - 2 * edits
        # Many languages put affixes on their words. On "have", one may mean "not".
        for stem in stems_within(said, SHORTEST_STEM) if is_one_word else ():
            if stem in self._english and FUNCTION_WORDS.isdisjoint(self._english[stem].split()):
                return stem, len(stem) - 1
        return None
