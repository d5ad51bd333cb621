"""Where words and sentences begin and end, in scripts with and without spaces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import east_asian_width

# Scripts that are written without spaces between words.
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30fa\u30fc-\u30ff\uff66-\uff9f"
THAI_TO_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
UNSPACED = HAN + KANA + THAI_TO_KHMER
_WIDE_MARKS = "\u3001-\u3003\u3008-\u301f\u30fb\uff01-\uff0f\uff1a-\uff1f"
_TIGHT = re.compile(f"[{HAN}{KANA}{_WIDE_MARKS}]")
_WORD = re.compile(rf"[^\w\s]*(?:[{HAN}{KANA}]|[^\s{HAN}{KANA}{_WIDE_MARKS}]+)[^\w\s「『（《“]*|\S")
_SENTENCE_END = re.compile(r"(?:[.!?…。！？؟۔।॥።፧։།။។᱾]|፡፡)[\"'”’»“)\]」』）]*$")
_ABBREVIATION = re.compile(
    r"\W*(?:Mr|Mrs|Ms|Dr|Dra|Prof|St|Sr|Sra|Jr|Mt|Gen|Col|Lt|Rev|Hr|Fr|Nr|Mme|vs"
    r"|(?:[^\W\d]\.)+[^\W\d]|[A-HJ-Z])\."
)
# English words that say little of what a text is about.
FUNCTION_WORDS = frozenset(
    """a about an and are as at be been by can could did do does for from had has have he her his
    how in into is it its many much not of on or s she than that the their then there these they
    this those to was were what when where which who whom whose why with would""".split()
)
# Text with no punctuation still has to be shown and searched in parts.
LONGEST_SENTENCE = 80
# A silence of this many seconds ends a sentence, with or without a full stop.
LONG_PAUSE = 2.0


def split(text: str) -> list[re.Match[str]]:
    """Words with their punctuation. In Chinese and Japanese each character is one."""
    return list(_WORD.finditer(text))


def separator(before: str, after: str) -> str:
    return "" if _TIGHT.match(before[-1:]) or _TIGHT.match(after[:1]) else " "


def join(parts: Iterable[str]) -> str:
    """Words or sentences as running text."""
    pieces: list[str] = []
    for part in filter(None, parts):
        pieces += [separator(pieces[-1], part), part] if pieces else [part]
    return "".join(pieces)


def columns(text: str) -> int:
    """How wide the text is on screen, where Chinese characters and the like take two places."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _ABBREVIATION.fullmatch(word)


def sentences(words: Sequence[str]) -> Iterator[slice]:
    first = 0
    for last, word in enumerate(words, 1):
        if ends_sentence(word) or last - first == LONGEST_SENTENCE or last == len(words):
            yield slice(first, last)
            first = last
