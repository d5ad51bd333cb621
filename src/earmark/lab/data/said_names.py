"""Speech with rare words in it, whose text is known, for fitting what a name list may change."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import Audio, resampled
from earmark.core.arrays import Samples
from earmark.core.sample import SAMPLE_RATE
from earmark.core.words import join
from earmark.lab.data import corpus
from earmark.lab.data.squad import Paragraph
from earmark.lab.data.voices import VOICES, with_noise
from earmark.recognition.hypotheses import SURE, confidence
from earmark.recognition.networks import parakeet
from earmark.text.everyday import is_everyday

SHORTEST_RARE, LEAST_RARE_SHARE = 3, 0.18
# Speech is played at one of these rates, which makes more voices of the few that there are.
SPEEDS = (0.88, 0.94, 1.0, 1.06, 1.12)
# In decibels below the speech.
QUIET, NOISY = (40.0, 25.0), (15.0, 10.0, 5.0)


class Said(NamedTuple):
    samples: Samples
    text: str


def rare_words(text: str) -> list[str]:
    words = re.findall(rf"[^\W\d_]{{{SHORTEST_RARE},}}", text)
    return [word for word in words if not is_everyday(word)]


def synthetic(paragraphs: Sequence[Paragraph], count: int, work: Path) -> Iterator[Said]:
    """Clauses that are rich in rare words, each once in quiet and once in noise."""
    breaks = r"(?<=[a-z]{2}[.;]) |, (?=(?:and|but|which|while|who) )"
    clauses = [s for p in paragraphs for s in re.split(breaks, p.text)]
    plain = [s for s in clauses if re.fullmatch(r"([^\W\d_]|[ ,.;'-]){30,110}", s)]
    rich = [s for s in plain if len(rare_words(s)) >= LEAST_RARE_SHARE * len(s.split())]
    chance = random.Random(0)
    texts = chance.sample(rich, min(count, len(rich)))
    for text, path in zip(texts, corpus.speak(texts, work, VOICES), strict=True):
        for levels in (QUIET, NOISY):
            yield Said(_degraded(_samples(path), levels, chance), text)


def human(paths: Sequence[Path]) -> Iterator[Said]:
    """What is surely heard in a clean recording stands for the text of a noisy copy."""
    chance = random.Random(0)
    for samples in map(_samples, paths):
        if confidence(words := parakeet.load().recognise(samples)) >= SURE:
            yield Said(_degraded(samples, NOISY[:2], chance), join(word.text for word in words))


def _samples(path: Path) -> Samples:
    with Audio(path) as audio:
        return np.concatenate(list(audio.blocks()))


def _degraded(samples: Samples, levels: Sequence[float], chance: random.Random) -> Samples:
    played = resampled(samples, round(SAMPLE_RATE * chance.choice(SPEEDS)))
    return with_noise(played, chance.choice(levels), chance.getrandbits(32))
