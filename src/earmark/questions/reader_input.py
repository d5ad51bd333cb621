"""A question and a passage as the reader's inputs, in use and in training alike."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from earmark.search.mending import respelled, with_capitals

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
        for part in [whole, *whole.overflowing]:
            pair = self._tokenizer.post_process(asked, part)
            # A token may be a space and nothing else, or begin with one.
            lasts = [max(end - 1, 0) for _, end in part.offsets]
            firsts = [start + text.startswith(" ", start) for start, _ in part.offsets]
            yield Prompt(
                {"ids": np.array(pair.ids, np.int64), "types": np.array(pair.type_ids, np.int64)},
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
