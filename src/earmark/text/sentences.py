"""Where sentences begin and end."""

import re
from collections.abc import Iterator, Sequence

_SENTENCE_END = re.compile(r"(?:[.!?…。！？؟۔।॥።፧։།။។᱾]|፡፡)[\"'”’»“)\]」』）]*$")
_ABBREVIATION = re.compile(
    r"\W*(?:Mr|Mrs|Ms|Dr|Dra|Prof|St|Sr|Sra|Jr|Mt|Gen|Col|Lt|Rev|Hr|Fr|Nr|Mme|vs"
    r"|(?:[^\W\d]\.)+[^\W\d]|[A-HJ-Z])\."
)
# Text with no punctuation still has to be shown and searched in parts.
LONGEST_SENTENCE = 80
# A silence of this many seconds ends a sentence, with or without a full stop.
LONG_PAUSE = 2.0


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _ABBREVIATION.fullmatch(word)


def sentences(words: Sequence[str]) -> Iterator[slice]:
    first = 0
    for last, word in enumerate(words, 1):
        if ends_sentence(word) or last - first == LONGEST_SENTENCE or last == len(words):
            yield slice(first, last)
            first = last
