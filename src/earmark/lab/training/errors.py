"""A recogniser's errors, learned from a little of its output and made in any amount of text.

A run of misheard words is turned into phonemes, which are confused as the recogniser confuses
them, cut in new places, and spelled as the likeliest words that sound like the pieces.
"""

import math
import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.text.numbers import spoken
from earmark.text.phonemes import BROAD, phonemes
from earmark.text.terms import terms

# A word's own record counts as much as that of its kind once it has been heard this often.
TRUSTED_AFTER = 4
LONGEST_RUN = 3
# Respelling a run moves it further from the truth, so its phonemes are confused less to begin with.
CONFUSED = 0.55
PHONEMES_PER_WORD, CUTS_TRIED, COST_PER_EDIT = 3.6, 2, 3.0
COMMON_WORDS = 14_000


def said(word: str) -> list[str]:
    """Terms as a recogniser writes them: "Tesla's" is one."""
    return terms(spoken(word.replace("'", "").replace("’", "")))


def _graded(sound: str) -> str:
    """Spelled so that confusing two phonemes of a class is one edit, and any others two."""
    return "".join(phoneme + chr(256 + ord(phoneme.translate(BROAD))) for phoneme in sound)


class Vocabulary:
    """The words that a recogniser knows, with their natural log probabilities."""

    def __init__(self, likelihoods: dict[str, float]) -> None:
        self.likelihoods = likelihoods
        self._common = sorted(likelihoods, key=lambda word: -likelihoods[word])[:COMMON_WORDS]
        self._sounds = [_graded(phonemes(word)) for word in self._common]
        self._costs = np.array([-likelihoods[word] for word in self._common], np.float32)

    def rarity(self, word: str) -> int:
        return int(-self.likelihoods[word] // 2) if word in self.likelihoods else -1

    def nearest(self, pieces: Iterable[str]) -> dict[str, tuple[str, float]]:
        """The likeliest word for each string of phonemes, and its cost."""
        found = {}
        for size, group in groupby(sorted(set(pieces), key=lambda p: (len(p), p)), len):
            near = [n for n, sound in enumerate(self._sounds) if abs(len(sound) // 2 - size) <= 1]
            near = near or list(range(len(self._sounds)))
            sounds, alike = [self._sounds[n] for n in near], list(group)
            for first in range(0, len(alike), 512):
                batch = alike[first : first + 512]
                edits = cdist(
                    list(map(_graded, batch)), sounds, scorer=Levenshtein.distance, dtype=np.uint8
                )
                costs = np.float32(COST_PER_EDIT) * edits + self._costs[near]
                for piece, row, best in zip(batch, costs, costs.argmin(1), strict=True):
                    found[piece] = self._common[near[best]], float(row[best])
        return found


@dataclass
class _Term:
    """What was said, until it is replaced by what was heard."""

    text: str


class Errors:
    def __init__(self, vocabulary: Vocabulary, pairs: Iterable[tuple[str, str]]) -> None:
        """`pairs` are true texts and what the recogniser wrote."""
        self._vocabulary = vocabulary
        self._right: Counter[str | int] = Counter()
        self._wrong: Counter[str | int] = Counter()
        self._mistaken_for: dict[str, list[list[str]]] = defaultdict(list)
        self._confusions: dict[str, list[str]] = defaultdict(list)
        sequences: Counter[tuple[bool, bool]] = Counter()
        for truth, heard in pairs:
            sequences.update(pairwise(self._learn(said(truth), said(heard))))
        # Errors come in runs.
        after = [(sequences[was, True] + 1) / (sequences[was, False] + 1) for was in (False, True)]
        overall = (self._wrong.total() + 1) / (self._right.total() + 1)
        self._odds_after = [odds / overall for odds in after]

    def _learn(self, truth: list[str], heard: list[str]) -> list[bool]:
        wrong = []
        for same, run in groupby(Levenshtein.opcodes(truth, heard), lambda op: op.tag == "equal"):
            edits = list(run)
            words = truth[edits[0].src_start : edits[-1].src_end]
            written = heard[edits[0].dest_start : edits[-1].dest_end]
            wrong += [not same] * len(words)
            (self._right if same else self._wrong).update(
                [*words, *map(self._vocabulary.rarity, words)]
            )
            if same:
                continue
            if len(words) == 1:
                self._mistaken_for[words[0]].append(written)
            sound, mistaken = ("".join(map(phonemes, side)) for side in (words, written))
            for phoneme, result in zip(sound, _outcomes(sound, mistaken), strict=True):
                self._confusions[phoneme].append(result[:2])
        return wrong

    def _odds(self, word: str) -> float:
        if (kind := self._vocabulary.rarity(word)) < 0:
            return math.inf
        usual = (self._wrong[kind] + 1) / (self._wrong[kind] + self._right[kind] + 2)
        wrong = self._wrong[word] + TRUSTED_AFTER * usual
        return wrong / (self._right[word] + TRUSTED_AFTER * (1 - usual))

    def mishear(
        self, sentences: Sequence[tuple[Sequence[str], float]], chance: random.Random
    ) -> list[list[str]]:
        """What is heard for each word of each sentence. The number multiplies the odds of error."""
        spoken_terms = [[list(map(_Term, said(word))) for word in words] for words, _ in sentences]
        unspelled = []
        for words, (_, severity) in zip(spoken_terms, sentences, strict=True):
            for run in self._wrong_runs(chain.from_iterable(words), severity, chance):
                known = self._mistaken_for.get(run[0].text, []) if len(run) == 1 else []
                if chance.random() < len(known) / (len(known) + 1):
                    run[0].text = " ".join(chance.choice(known))
                    continue
                sounds = [self._confused(phonemes(term.text), chance) for term in run]
                cuts = [_cut("".join(sounds), chance) for _ in range(CUTS_TRIED)]
                unspelled.append((run, list(accumulate(map(len, sounds))), cuts))
        nearest = self._vocabulary.nearest(p for *_, cuts in unspelled for cut in cuts for p in cut)
        for run, ends, cuts in unspelled:
            pieces = min(cuts, key=lambda cut: sum(nearest[piece][1] for piece in cut))
            for term in run:
                term.text = ""
            for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
                run[bisect_left(ends, end - len(piece) / 2)].text += f" {nearest[piece][0]}"
        return [
            [" ".join(heard for term in word for heard in term.text.split()) for word in words]
            for words in spoken_terms
        ]

    def _wrong_runs(
        self, spoken_terms: Iterable[_Term], severity: float, chance: random.Random
    ) -> list[list[_Term]]:
        runs: list[list[_Term]] = []
        was_wrong = False
        for term in spoken_terms:
            odds = self._odds(term.text) * self._odds_after[was_wrong] * severity
            wrong = chance.random() >= 1 / (1 + odds)
            if wrong and was_wrong and len(runs[-1]) < LONGEST_RUN:
                runs[-1].append(term)
            elif wrong:
                runs.append([term])
            was_wrong = wrong
        return runs

    def _confused(self, sound: str, chance: random.Random) -> str:
        return "".join(
            chance.choice(self._confusions.get(p) or [p]) if chance.random() < CONFUSED else p
            for p in sound
        )


def _outcomes(sound: str, mistaken: str) -> list[str]:
    """What each phoneme became: itself, another, nothing, or more than one."""
    became = list(sound)
    for edit in reversed(list(Levenshtein.editops(sound, mistaken)) if sound else []):
        at = min(edit.src_pos, len(sound) - 1)
        new = "" if edit.tag == "delete" else mistaken[edit.dest_pos]
        became[at] = new + became[at] * (edit.tag == "insert")
    return became


def _cut(sound: str, chance: random.Random) -> list[str]:
    count = max(round(len(sound) / PHONEMES_PER_WORD * chance.uniform(0.5, 1.2)), 1)
    inner = (round(len(sound) * (n + chance.uniform(-0.35, 0.35)) / count) for n in range(1, count))
    return [sound[a:b] for a, b in pairwise([0, *inner, len(sound)]) if a < b]
