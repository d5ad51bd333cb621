"""Telling the language of each sentence in a text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from earmark.core.transcript import Segment
from earmark.core.viterbi import steady_labels
from earmark.models.runtime import loaded
from earmark.models.unpacked import Arrays, unpacked
from earmark.text.languages import NAMES
from earmark.text.terms import terms

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# One short sentence is weak evidence, so a change of language has to earn this many nats.
CHANGE_COST = 4.0
LOOKAHEAD = 16
ENGLISH_ODDS = 3
SURE, TELLING_BYTES, TELLING_WORDS = 0.9, 20, 3
# A language that Earmark has no name for has to win a passage of so many characters outright.
PASSAGE, LEAST_PASSAGE, UNNAMED_CHANCE = 600, 60, 0.7
# The model tells these from Arabic, Chinese, English, Greek, Haitian, Hebrew and Uzbek.
VARIETIES = frozenset("ary arz wuu pcm grc gcf gcr hbo uzs".split())
# Common in English and in no other language.
ENGLISH_WORDS = frozenset(
    """the and what who whom whose when where which why how did does that this with they their there
    were been have from would could should many much you she it""".split()
)
_TABLES = ("weights", "priors", "codes", "moves", "rows", "features")
_NAMES = re.compile(r"(?<=\w) [A-Z][a-z]+")


@loaded
def load() -> "LanguageIdentifier":
    """py3langid takes half a second to decompress its tables, so they are kept unpacked."""
    from py3langid import __version__, langid
    from py3langid.modelio import load_model

    def unpack() -> Arrays:
        tables = load_model(langid.MODEL_DIR / langid.MODEL_FILE)
        return dict(zip(_TABLES, map(np.asarray, tables), strict=True))

    arrays = unpacked(f"py3langid-{__version__}", unpack)
    weights, priors, codes, moves, rows, features = (arrays[name] for name in _TABLES)
    # It reads the last three an item at a time, which is slow with NumPy's arrays.
    return langid.LanguageIdentifier(
        weights, priors, codes.tolist(), moves.data, features.data, True, tk_row=rows.data
    )


def likelihoods(
    text: str, among: Collection[str], english_odds: float = ENGLISH_ODDS
) -> dict[str, float]:
    """The probability of each of these languages, given that it is one of them."""
    ranked = {code: share + 1e-30 for code, share in load().rank(text) if code in among}
    ranked = ranked or dict.fromkeys(among, 1.0)
    # Names and scraps fit many languages a little, and English is the one that can be read.
    if "en" in ranked:
        ranked["en"] *= english_odds
    total = sum(ranked.values())
    return {code: share / total for code, share in ranked.items()}


def is_english(text: str) -> bool:
    """Usually plain from a few words, which saves loading the model."""
    # A question about "Doctor Who" may be in any language.
    words = terms(plain := _NAMES.sub("", text))
    telling = sum(word in ENGLISH_WORDS for word in words)
    if telling >= len(words) / 15 and sum(map(str.isascii, words)) > len(words) / 2:
        return True
    return looks_english(text) and (len(words) < TELLING_WORDS or looks_english(plain))


def looks_english(text: str) -> bool:
    shares = likelihoods(text, NAMES)
    return shares["en"] >= max(shares.values()) / (4 if text.isascii() else 1)


def sure_language(text: str) -> str | None:
    """`None` unless it is plainly one that Earmark knows."""
    code, chance = load().classify(text)
    is_sure = chance >= SURE and len(text.encode()) >= TELLING_BYTES
    return str(code) if is_sure and code in NAMES else None


def identify(texts: Iterable[str], among: Collection[str]) -> list[str]:
    labelled = steady_labels(texts, partial(likelihoods, among=among), CHANGE_COST, LOOKAHEAD)
    return [str(code) for _, code in labelled]


def with_languages(segments: Iterable[Segment], among: Collection[str]) -> Iterator[Segment]:
    """Those that have no language get the one of these that their text is in."""

    def evidence(segment: Segment) -> dict[str, float]:
        if segment.language or not segment.understood:
            return {}
        return dict.fromkeys(among, 1) if len(among) == 1 else likelihoods(segment.text, among)

    for segment, code in steady_labels(segments, evidence, CHANGE_COST, LOOKAHEAD):
        yield replace(segment, language=code) if code else segment


def with_typed_languages(segments: Sequence[Segment]) -> Iterator[Segment]:
    """Text in a language that Earmark has no name for gets none, rather than the nearest."""
    text = " ".join(segment.text for segment in segments if not segment.language)
    starts = range(0, len(text) - LEAST_PASSAGE, PASSAGE)
    winners = (load().classify(text[start : start + PASSAGE]) for start in starts)
    unnamed = {code for code, chance in winners if chance >= UNNAMED_CHANCE} - {*NAMES, *VARIETIES}
    for old, new in zip(segments, with_languages(segments, {*NAMES, *unnamed}), strict=True):
        yield old if new.language in unnamed else new
