"""Where in a recording a subject is discussed, and which sentences there say the most.

A small network weighs each word of the question. Another scores each sentence by how thickly those
words lie around it, by who is speaking, and by how much it says. Two tables of word vectors
add which words go with a question that does not use them, as "euros" does with "budget".
"""

import json
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from earmark.core.arrays import Floats
from earmark.models.catalogue import LOCATOR
from earmark.models.runtime import loaded
from earmark.models.store import shipped
from earmark.search.outline import Outline, stem, stems
from earmark.search.turns import named_speakers
from earmark.text.terms import FUNCTION_WORDS, terms

MOST_TERMS = 24
BLOCK_WORDS = 150
# Vectors are kept for stems with more than this log share of texts. A profile is of this many
# words, with some of its neighbours'.
COMMON, PROFILE_WORDS, NEIGHBOURS = -6.3, 40, (0.3, 0.7, 1.0, 0.7, 0.3)
ASSOCIATION = 0.6


class Usage(NamedTuple):
    """The log share of training texts, and of training questions, that have each stem.

    The empty stem stands for those that are not listed. `cues` are the commonest in questions.
    """

    spoken: dict[str, float]
    asked: dict[str, float]
    cues: list[str]

    def rarity(self, stem: str) -> float:
        """From 0 to 1."""
        return self.spoken.get(stem, self.spoken[""]) / self.spoken[""]

    def vocabulary(self) -> dict[str, int]:
        common = (stem for stem, share in self.spoken.items() if stem and share > COMMON)
        return {stem: number for number, stem in enumerate(common)}

    def framing(self, stem: str) -> float:
        """From 0 to 1: how far it belongs to the wording of questions, as "summarise" does."""
        return 1 - self.asked.get(stem, self.asked[""]) / self.asked[""]


class Evidence(NamedTuple):
    """A row for each term, its density near each sentence, a row for each sentence, and cues."""

    terms: Floats
    densities: Floats
    sentences: Floats
    cues: Floats


class Located(NamedTuple):
    """Log shares of the sentences: of being in the discussion, and of telling the most."""

    inside: Floats
    telling: Floats


def sentence_traits(outline: Outline, usage: Usage) -> Floats:
    """What does not depend on the question."""
    size, lengths, words = outline.ends[-1], outline.lengths, outline.excerpt.words
    runs = [len(list(run)) for _, run in groupby(outline.speakers)]
    opening = np.cumsum([0, *runs[:-1]])
    turn_words = np.repeat(np.add.reduceat(lengths, opening), runs)
    _, who = np.unique(outline.speakers, return_inverse=True)
    content = np.array([sum(map(usage.rarity, set(own))) for own in outline.stems])
    fresh = np.bincount([own[0] for own in outline.places.values()], minlength=len(lengths))
    asks = np.array([words(last - 1, last)[0].text[-1:] in "?？؟" for _, last in outline.ranges])
    place = outline.starts / size
    columns = [
        *(np.log1p(lengths) / 3, np.log1p(turn_words) / 5, np.log1p(content) / 2, asks),
        np.log1p(outline.starts - np.repeat(outline.starts[opening], runs)) / 5,
        np.bincount(who, lengths)[who] / size,
        *(np.exp(-(((place - centre) * 6) ** 2)) for centre in np.linspace(0, 1, 5)),
        *(np.exp(-outline.starts / 150), np.exp((outline.ends - size) / 150)),
        *(5 * outline.around(own)[:, :6] / outline.sizes[:, :6] for own in (content, fresh)),
        10 * outline.around(asks)[:, 1:4] / outline.sizes[:, 1:4],
    ]
    return np.column_stack(columns).astype(np.float32)


def evidence(question: str, outline: Outline, traits: Floats, usage: Usage) -> Evidence:
    named = named_speakers(question, set(outline.speakers))
    naming = {stem(term) for own in named.values() for term in own}
    said = terms(question)
    content = [(n, stem(term)) for n, term in enumerate(said) if term not in FUNCTION_WORDS]
    places = dict(list({own: n for n, own in reversed(content)}.items())[-MOST_TERMS:]) or {"": 0}
    blocks = outline.starts // BLOCK_WORDS
    rows, densities = [], []
    for own, at in places.items():
        counts = outline.counts(own)
        total, spread = counts.sum(), len(set(blocks[counts > 0].tolist()))
        near = outline.around(counts)
        expected = outline.sizes * total / outline.ends[-1]
        densities.append(np.hstack([near / (near + 0.7 + expected), near[:, 1:] / (total + 1)]))
        rows.append(
            [
                *(usage.rarity(own), usage.framing(own), own in naming, total > 0),
                *(np.log((blocks[-1] + 2) / (spread + 1)) / 4, np.log1p(total) / 4),
                *(np.log((total + 1) / (spread + 1)), at / len(said), at == len(said) - 1),
                *("when" in said[1:at], "when" in said[at:], said.count(said[at]) > 1),
            ]
        )
    speaks = np.array([speaker in named for speaker in outline.speakers])
    share = outline.around(speaks * outline.lengths) / outline.sizes
    overall = (speaks * outline.lengths).sum() / outline.ends[-1]
    pairs = _pairs(stems(question), outline)
    asked = set(map(stem, said))
    columns = [
        traits,
        speaks,
        share - overall,
        np.full(len(speaks), bool(named)),
        pairs / (pairs + 1),
    ]
    return Evidence(
        np.array(rows, np.float32),
        np.array(densities, np.float32),
        np.column_stack(columns).astype(np.float32),
        np.array([cue in asked for cue in usage.cues], np.float32),
    )


def _pairs(asked: Sequence[str], outline: Outline) -> Floats:
    """How often two neighbouring words of the question share a sentence, the rarer the more."""
    found = np.zeros(len(outline.ranges))
    for one, other in pairwise(asked):
        both = (outline.counts(one) > 0) & (outline.counts(other) > 0)
        found += both / max(both.sum(), 1) ** 0.5
    return outline.around(found)


def profiles(outline: Outline, vocabulary: dict[str, int]) -> tuple[Floats, NDArray[np.intp]]:
    """How much each common stem is said in each stretch, and the stretch of each sentence."""
    stretches = outline.starts // PROFILE_WORDS
    size, reach = stretches[-1] + 1, len(NEIGHBOURS) // 2
    counts = np.zeros((size + 2 * reach, len(vocabulary)), np.float32)
    for own in vocabulary.keys() & outline.places.keys():
        np.add.at(counts[:, vocabulary[own]], stretches[outline.places[own]] + reach, 1)
    amounts = np.log1p(sum(share * counts[at : at + size] for at, share in enumerate(NEIGHBOURS)))
    return amounts / np.sqrt(np.square(amounts).sum(1, keepdims=True) + 1), stretches


def numbered(question: str, vocabulary: dict[str, int]) -> list[int]:
    return sorted(vocabulary[own] for own in vocabulary.keys() & stems(question))


class Locator:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self.usage = Usage(*json.loads(file.metadata()["usage"]))
            self._weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

        self._vocabulary = self.usage.vocabulary()

    def association(self, question: str, outline: Outline) -> Floats:
        """What to add to each sentence's log shares."""
        asked = self._weights["asked"][numbered(question, self._vocabulary)].astype(np.float32)
        wanted = np.einsum(
            "vd,d->v", self._weights["said"], asked.sum(0) / max(len(asked), 1) ** 0.5
        )
        amounts, stretches = profiles(outline, self._vocabulary)
        scores: Floats = ASSOCIATION * np.einsum("sv,v->s", amounts, wanted)[stretches]
        return scores

    def __call__(self, found: Evidence) -> Located:
        """The mean of several networks, whose weights are stacked."""
        weights = np.exp(self._layer("weigh", np.tanh(self._layer("term", found.terms))))
        weights /= weights.sum(1, keepdims=True)
        matches = np.einsum("nth,tsk->nshk", weights, found.densities, optimize=True)
        matches = matches.reshape(*matches.shape[:2], -1)
        hidden = (
            self._layer("match", matches)
            + self._layer("lead", matches - matches.max(1, keepdims=True))
            + self._layer("sentence", found.sentences)
            + self._layer("cue", found.cues[None])
        )
        scores = self._layer("score", np.maximum(hidden, 0)).mean(0)
        return Located(*(scores - np.logaddexp.reduce(scores)).T)

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].mT
        outputs += self._weights[f"{name}.bias"][:, None]
        return outputs


_load = loaded(Locator)


def load() -> Locator:
    return _load(shipped(LOCATOR))
