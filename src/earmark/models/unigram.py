"""A unigram tokenizer (Kudo 2018) that opens at once.

The library's own takes half a second and 250 MB to index a quarter of a million pieces. Here it
still normalises, splits into words and tracks the offsets. Only the choice of pieces is ours, from
a sorted table of which no more is read than the text needs.
"""

import json
import math
import re
import sys
from functools import lru_cache
from typing import Any

import numpy as np
from tokenizers import Encoding, PreTokenizedString, Regex, Token, Tokenizer

from earmark.models.unpacked import Arrays

# A character that is no piece scores this much less than the rarest piece, as in SentencePiece.
UNKNOWN_PENALTY = 10.0
WORD_START = "▁"
# Text without spaces comes as one long word, which will not come again.
LONGEST_REMEMBERED = 30


def as_arrays(description: dict[str, Any]) -> Arrays:
    """From the content of a tokenizer.json. Empty unless it is of the kind that `Unigram` reads."""
    model = description["model"]
    splitters = (description["pre_tokenizer"] or {}).get("pretokenizers", [{}])
    is_usual = splitters[-1].get("prepend_scheme") == "always" and description["normalizer"]
    if model["type"] != "Unigram" or model.get("byte_fallback") or not is_usual:
        return {}
    if any(token["id"] >= len(model["vocab"]) for token in description["added_tokens"]):
        return {}
    pieces, scores = map(np.array, zip(*model["vocab"], strict=True))
    ids = pieces.argsort()
    rest = description | {"model": model | {"vocab": model["vocab"][: model["unk_id"] + 1]}}
    return {
        "pieces": pieces[ids],
        "ids": ids,
        "scores": scores[ids],
        "rest": np.frombuffer(json.dumps(rest).encode(), np.uint8),
    }


class Unigram:
    def __init__(self, arrays: Arrays) -> None:
        self._pieces, self._ids, self._scores = (arrays[n] for n in ("pieces", "ids", "scores"))
        self._unknown_score = float(self._scores.min()) - UNKNOWN_PENALTY
        self.rest = Tokenizer.from_buffer(arrays["rest"].tobytes())
        # It has only the first few pieces, of which the last is the unknown one.
        self._unknown = self.rest.get_vocab_size(with_added_tokens=False) - 1
        self._added = {token.content for token in self.rest.get_added_tokens_decoder().values()}
        self._any_added = re.compile("|".join(map(re.escape, self._added)))
        self._remembered = lru_cache(50_000)(self._choose)
        self._starting = lru_cache(50_000)(self._starting_with)

    def __call__(self, text: str) -> Encoding:
        """Without the special tokens that go around it."""
        words = PreTokenizedString(text)
        if self._any_added.search(text):
            words.split(lambda _, whole: whole.split(Regex(self._any_added.pattern), "isolated"))
        words.normalize(self.rest.normalizer.normalize)
        self.rest.pre_tokenizer.pre_tokenize(words)
        words.tokenize(self._tokens)
        return words.to_encoding()

    def _tokens(self, word: str) -> list[Token]:
        return self._choose(word) if len(word) > LONGEST_REMEMBERED else self._remembered(word)

    def _between(self, first: str, last: str) -> dict[str, tuple[int, float]]:
        rows = slice(self._pieces.searchsorted(first), self._pieces.searchsorted(last, "right"))
        values = zip(self._ids[rows].tolist(), self._scores[rows].tolist(), strict=True)
        return dict(zip(self._pieces[rows].tolist(), values, strict=True))

    def _starting_with(self, letters: str) -> tuple[dict[str, tuple[int, float]], int]:
        """The id and score of each piece that could come at these two, and the longest's length."""
        found = {letters[0]: (self._unknown, self._unknown_score)}
        found |= self._between(letters[0], letters[0])
        if letters[1:]:
            found |= self._between(letters, letters + chr(sys.maxunicode))
        return found, max(map(len, found))

    def _choose(self, word: str) -> list[Token]:
        """The likeliest pieces, by Viterbi's algorithm. Their offsets count bytes."""
        if (added := word.removeprefix(WORD_START)) in self._added:
            return [Token(self._between(added, added)[added][0], added, (0, len(word.encode())))]
        # For each place in the word: the best score up to there, and its last piece's start and id.
        best = [(0.0, 0, 0), *[(-math.inf, 0, 0)] * len(word)]
        for start in range(len(word)):
            before, (pieces, longest) = best[start][0], self._starting(word[start : start + 2])
            for end in range(start + 1, min(start + longest, len(word)) + 1):
                if (piece := pieces.get(word[start:end])) and before + piece[1] > best[end][0]:
                    best[end] = before + piece[1], start, piece[0]
        tokens, end, last_byte = [], len(word), len(word.encode())
        while end:
            _, start, id = best[end]
            while start and id == self._unknown == best[start][2]:
                start = best[start][1]
            first_byte = last_byte - len(word[start:end].encode())
            tokens.append(Token(id, word[start:end], (first_byte, last_byte)))
            end, last_byte = start, first_byte
        return tokens[::-1]
