"""A question and a passage as the reader's inputs, in use and in training alike."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from earmark.search.mending import respelled, with_capitals
from earmark.text.subwords import UNITS, spell

MOST_TOKENS = 512
MOST_QUESTION_TOKENS = 96
LONGEST_ANSWER = 30


class Prompt(NamedTuple):
    """The passage's tokens come last but one. `offsets` has their characters in the passage."""

    inputs: dict[str, NDArray[np.int64]]
    offsets: list[tuple[int, int]]


class Prompter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._tokenizer.encode_special_tokens = True  # "</s>" in a transcript is just text
        self._usual_case = lru_cache(maxsize=50_000)(self._commoner_case)

    def __call__(self, question: str, passage: str) -> Iterator[Prompt]:
        """One prompt, or for a long passage several that overlap."""
        text, origins = respelled(question, with_capitals(question, passage, self._usual_case))
        asked, whole = self._encode(question), self._encode(text)
        asked.truncate(MOST_QUESTION_TOKENS)
        whole.truncate(MOST_TOKENS - len(asked) - 4, stride=2 * LONGEST_ANSWER)
        numbers = {"": 0}
        word_at = [_number_words(side, numbers) for side in (question, text)]
        spellings = {kind: spell(kind, list(numbers)) for kind in UNITS}
        for part in [whole, *whole.overflowing]:
            pair = self._tokenizer.post_process(asked, part)
            own = (
                word_at[side][end - 1]
                for side, tokens in enumerate((asked, part))
                for _, end in tokens.offsets
            )
            words = [0 if special else next(own) for special in pair.special_tokens_mask]
            inputs = {"ids": pair.ids, "types": pair.type_ids, "words": words}
            # A token may be a space and nothing else, or begin with one.
            lasts = [max(end - 1, 0) for _, end in part.offsets]
            firsts = [start + text.startswith(" ", start) for start, _ in part.offsets]
            yield Prompt(
                {name: np.array(row, np.int64) for name, row in inputs.items()} | spellings,
                [
                    (origins[min(a, b)][0], origins[b][1])
                    for a, b in zip(firsts, lasts, strict=True)
                ],
            )

    def _encode(self, text: str) -> Encoding:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _commoner_case(self, word: str) -> str:
        """A tokenizer gives what it met more often fewer tokens, and earlier numbers."""
        small, capital = (self._encode(f" {form}").ids for form in (word, word.capitalize()))
        is_name = len(capital) <= 2 and (len(capital), max(capital)) < (len(small), max(small))
        return word.capitalize() if is_name else word


def _number_words(text: str, numbers: dict[str, int]) -> list[int]:
    """The number of the word that each character is in. New words are added to `numbers`."""
    found = [0] * len(text)
    for word in re.finditer(r"\w+", text):
        number = numbers.setdefault(word[0].lower(), len(numbers))
        found[word.start() : word.end()] = [number] * len(word[0])
    return found
