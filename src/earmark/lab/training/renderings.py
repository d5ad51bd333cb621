"""Paragraphs as a recogniser writes them, word for written word."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from earmark.core import progress
from earmark.core.words import split
from earmark.formats.read import read_transcript
from earmark.lab.data import corpus, sphinx
from earmark.lab.data.squad import Paragraph, read_squad, spread
from earmark.lab.data.voices import VOICES
from earmark.lab.training.errors import Errors, Vocabulary, said
from earmark.text.sentences import ends_sentence, sentences

NOISE_LEVELS = (None, 18.0)
# The share of renderings that are like a modern recogniser's: writing, with names misheard.
MODERN = 0.05
UNPUNCTUATED = 0.1
# The paper keeps only the questions whose answer was recognised. People ask about the others too.
ANSWER_HEARD = 0.6

# What stands for each written word of a paragraph. It may be several words, or none.
Rendering = list[str]


def as_written(paragraph: Paragraph, *_: object) -> Rendering:
    return [word[0] for word in split(paragraph.text)]


class Recognised:
    """Sphinx hears `spoken` of the paragraphs, and its errors are simulated in the rest."""

    def __init__(self, paragraphs: Sequence[Paragraph], spoken: int, work: Path) -> None:
        files = corpus.build(spread(paragraphs, spoken), work, VOICES, NOISE_LEVELS, "sphinx")
        vocabulary, chance = Vocabulary(sphinx.vocabulary()), random.Random(0)
        self._heard: dict[str, list[Rendering]] = defaultdict(list)
        for file in progress.each("Simulating errors", files):
            real = {p.text: read_transcript(p.transcript) for p in read_squad(file) if p.transcript}
            errors = Errors(vocabulary, ((text, heard.text) for text, heard in real.items()))
            rest = [paragraph for paragraph in paragraphs if paragraph.text not in real]
            for paragraph, rendering in zip(rest, _simulate(rest, errors, chance), strict=True):
                self._heard[paragraph.text].append(rendering)
            for text, heard in real.items():
                self._heard[text].append(_aligned(text, heard.text.split()))

    def __call__(self, paragraph: Paragraph, answer: list[int], chance: random.Random) -> Rendering:
        heard, written = list(chance.choice(self._heard[paragraph.text])), as_written(paragraph)
        if chance.random() < MODERN:
            return list(map(_name_misheard, written, heard))
        if chance.random() < ANSWER_HEARD:
            for n in answer:
                heard[n] = " ".join(said(written[n])) + "." * heard[n].endswith(".")
        return [word.rstrip(".") for word in heard] if chance.random() < UNPUNCTUATED else heard


def _name_misheard(written: str, heard: str) -> str:
    is_misheard = written.istitle() and len(written) > 4 and heard and said(written) != said(heard)
    return heard.title() if is_misheard else written


def _simulate(
    paragraphs: Sequence[Paragraph], errors: Errors, chance: random.Random
) -> Iterator[Rendering]:
    texts = [[words[part] for part in sentences(words)] for words in map(as_written, paragraphs)]
    severities = [chance.uniform(0.8, 2.6) for _ in texts]
    everything = [
        (s, severity) for text, severity in zip(texts, severities, strict=True) for s in text
    ]
    heard = iter(errors.mishear(everything, chance))
    for text in texts:
        rendering = []
        for _ in text:
            rendering += next(heard)
            last = max((n for n, word in enumerate(rendering) if word), default=0)
            rendering[last] += "" if ends_sentence(rendering[last]) else "."
        yield rendering


def _aligned(text: str, heard: list[str]) -> Rendering:
    """Real output, shared out among the written words by its letters."""
    spelled = [" ".join(said(word[0])) + " " for word in split(text)]
    owners = [number for number, word in enumerate(spelled) for _ in word]
    sources = [
        min(edit.src_start + step, len(owners) - 1)
        for edit in Levenshtein.opcodes("".join(spelled), " ".join(heard))
        for step in range(edit.dest_end - edit.dest_start)
    ]
    shares: list[list[str]] = [[] for _ in spelled]
    at = 0
    for word in heard:
        shares[owners[sources[at + len(word) // 2]]].append(word)
        at += len(word) + 1
    return [" ".join(share) for share in shares]
