"""A unigram tokenizer (Kudo 2018) that opens at once.

The library's own takes half a second and 250 MB to index a quarter of a million pieces. Here it
still normalises, splits into words and tracks the offsets, and only the choice of pieces is ours.
"""

import json
import math
import re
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
    pieces, scores = zip(*model["vocab"], strict=True)
    rest = description | {"model": model | {"vocab": model["vocab"][: model["unk_id"] + 1]}}
    return {
        "pieces": np.frombuffer("\0".join(pieces).encode(), np.uint8),
        "scores": np.array(scores),
        "rest": np.frombuffer(json.dumps(rest).encode(), np.uint8),
    }


class Unigram:
    def __init__(self, arrays: Arrays) -> None:
        pieces = arrays["pieces"].tobytes().decode().split("\0")
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self._scores, self._longest = arrays["scores"].data, max(map(len, pieces))
        self._unknown_score = float(arrays["scores"].min()) - UNKNOWN_PENALTY
        self.rest = Tokenizer.from_buffer(arrays["rest"].tobytes())
        # It has only the first few pieces, of which the last is the unknown one.
        self._unknown = self.rest.get_vocab_size(with_added_tokens=False) - 1
        self._added = {token.content for token in self.rest.get_added_tokens_decoder().values()}
        self._any_added = re.compile("|".join(map(re.escape, self._added)))
        self._remembered = lru_cache(50_000)(self._choose)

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

    def _choose(self, word: str) -> list[Token]:
        """The likeliest pieces, by Viterbi's algorithm. Their offsets count bytes."""
        if (added := word.removeprefix(WORD_START)) in self._added:
            return [Token(self._ids[added], added, (0, len(word.encode())))]
        # For each place in the word: the best score up to there, and its last piece's start and id.
        best = [(0.0, 0, 0), *[(-math.inf, 0, 0)] * len(word)]
        for start in range(len(word)):
            before = best[start][0]
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                if (id := self._ids.get(word[start:end])) is not None:
                    score = before + self._scores[id]
                elif end == start + 1:
                    id, score = self._unknown, before + self._unknown_score
                else:
                    continue
                if score > best[end][0]:
                    best[end] = score, start, id
        tokens, end, last_byte = [], len(word), len(word.encode())
        while end:
            _, start, id = best[end]
            while start and id == self._unknown == best[start][2]:
                start = best[start][1]
            first_byte = last_byte - len(word[start:end].encode())
            tokens.append(Token(id, word[start:end], (first_byte, last_byte)))
            end, last_byte = start, first_byte
        return tokens[::-1]
