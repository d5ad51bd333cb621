"""A recognised passage, made more like the writing that the text models learned from.

Only the models see this. Answers are cut from the words as they were recognised.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from earmark.text.numbers import NUMBER_WORDS
from earmark.text.soundalikes import soundalikes
from earmark.text.terms import FUNCTION_WORDS

_PLAIN_WORD = re.compile(r"(?<![\w'’])[A-Za-z]+\b")
_INNER_CAPITAL = re.compile(r"[a-z,] [A-Z][a-z]")
_FIRST_LETTER = re.compile(r"(?:^|[.!?] )[a-z]")


class Mended(NamedTuple):
    """`origins` has the range of original characters that each character of `text` stands for."""

    text: str
    origins: list[tuple[int, int]]


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> Mended:
    parts: list[str] = []
    origins: list[tuple[int, int]] = []
    reached = 0
    for start, end, new in [*edits, (len(text), len(text), "")]:
        parts += [text[reached:start], new]
        origins += zip(range(reached, start), range(reached + 1, start + 1), strict=True)
        origins += [(start, end)] * len(new)
        reached = end
    return Mended("".join(parts), origins)


def respelled(question: str, passage: str) -> Mended:
    """The passage with the question's spelling wherever it has the question's sounds."""
    return replaced(passage, soundalikes(question, passage))


def with_capitals(question: str, passage: str, usual_case: Callable[[str], str]) -> str:
    """The same characters, with capitals on likely names if the recogniser wrote none."""
    if _INNER_CAPITAL.search(passage):
        return passage
    asked = {word.lower(): word for word in _PLAIN_WORD.findall(question)[1:] if not word.islower()}
    shouted = passage.isupper()

    def cased(match: re.Match[str]) -> str:
        word = match[0].lower() if shouted else match[0]
        if not word.islower() or word in FUNCTION_WORDS or word in NUMBER_WORDS:
            return word
        return asked.get(word) or usual_case(word)

    return _FIRST_LETTER.sub(lambda first: first[0].upper(), _PLAIN_WORD.sub(cased, passage))
