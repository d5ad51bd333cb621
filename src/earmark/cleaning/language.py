"""Whether a sentence is English, or another language that has borrowed English words.

Languages borrow nouns and titles but keep their own small words, so each word is weighed by
itself, and a word that could be a loan says little for English.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earmark.cleaning import labeller
from earmark.cleaning.features import parts
from earmark.cleaning.vocabulary import HESITATIONS, LIGHT, NEGATIONS, is_number
from earmark.core.arrays import Floats
from earmark.core.words import HAN, KANA
from earmark.models.text_language import ENGLISH_WORDS, likelihoods
from earmark.text.everyday import is_everyday
from earmark.text.languages import NAMES
from earmark.text.phonemes import listed
from earmark.text.terms import terms

# With weaker log odds than these, a sentence is taken to be in its neighbours' language.
SURE = 2.0
# A sentence with fewer words is not surely English merely because each of them could be.
TELLING = 4
# The small words of other languages are short, and many are rare English words: die, war, far.
SHORT = 3
# How much less likely a word is as a loan than in English, and a foreign word in English.
LOAN, FOREIGN = 0.3, 0.1
# What a capitalised word counts for, and how much less English an unlisted word is than it looks.
NAME_WEIGHT, UNLISTED = 0.3, 0.3
# Doubt counts against English if any word is not listed as English, and otherwise for it.
CAUTION = 1.0
# What "uh" says for English, and so does an opening "um" or "er" with a comma.
UH = 4.0
# The longer of English's small words are its own, but for a few that others have or borrow.
_LONGER = {form for form in LIGHT | NEGATIONS if len(form) > SHORT}
_ONLY_ENGLISH = ENGLISH_WORDS | (_LONGER - set("dont into like okay some will".split()))
_I_MEAN, _UH = re.compile(r"(?i)\bi mean\b"), re.compile(r"(?i)\buh\b")
_OPENING, _CLOSING = frozenset('"“„«»'), frozenset('"”“»«')
_CODE = re.compile(r"[\d_$@#/=]")
_LANGUAGES = ("en", *(code for code in NAMES if code != "en"))


class _Word(NamedTuple):
    core: str
    form: str
    is_name: bool


def odds_of_cleanable(words: Sequence[str]) -> float:
    """The log odds that a sentence is English or Mandarin."""
    text = " ".join(words)
    if re.search(f"[{HAN}]", text):
        return -SURE if re.search(f"[{KANA}]", text) else SURE
    said = _own_words(words)
    telling = sum(word.form in _ONLY_ENGLISH and not word.is_name for word in said)
    telling += len(_I_MEAN.findall(text))
    unlisted = sum(not _is_listed(word) for word in said)
    is_doubtful = not telling and len(said) > 2 and any(map(_is_small, said))
    hesitates = words[0].lower() in ("um,", "er,") or bool(_UH.search(text))
    # Most English is settled here, which saves loading the model.
    if unlisted <= 2 * telling and not is_doubtful:
        return SURE if telling or hesitates or len(words) >= TELLING else SURE / 2
    fits = sum((_fits(word) * (NAME_WEIGHT if word.is_name else 1) for word in said), np.zeros(1))
    return float(fits[0] - fits[1:].max()) + UH * hesitates + CAUTION * (-1 if unlisted else 1)


def _own_words(words: Sequence[str]) -> list[_Word]:
    """Hesitations, codes and broken words belong to no language, and a quotation to any."""
    own, quoted = list[_Word](), list[_Word]()
    is_quoted = False
    for at, ((before, core, after, form), coming) in enumerate(pairwise(map(parts, [*words, ""]))):
        is_quoted = is_quoted or not _OPENING.isdisjoint(before)
        is_broken = after == "-" or (coming.form.startswith(form) and coming.form != form)
        if form not in HESITATIONS and not _CODE.search(core) and not is_broken:
            is_name = bool(at) and core.istitle() and not re.match(r"I\b", core)
            (quoted if is_quoted else own).append(_Word(core, form, is_name))
        is_quoted = is_quoted and _CLOSING.isdisjoint(after)
    return list(dict.fromkeys(own or quoted))


@lru_cache(maxsize=100_000)
def _is_plain(word: _Word) -> bool:
    return word.form in LIGHT or is_everyday(word.core)


def _is_listed(word: _Word) -> bool:
    if not word.core.replace("’", "").isascii():
        return False
    if _is_plain(word):
        return True
    vocabulary = labeller.load().vocabulary
    if word.form in vocabulary or all(term in vocabulary for term in terms(word.core)):
        return True
    # The dictionary's shorter entries include many foreign words, as surnames.
    return len(word.form) > 2 * SHORT and bool(listed(word.form))


def _is_small(word: _Word) -> bool:
    is_known = word.form in LIGHT or word.form in NEGATIONS or is_number(word.form)
    return 1 < len(word.form) <= SHORT and not is_known and not word.is_name


def _fits(word: _Word) -> Floats:
    """The log likelihood of the word in each language, with English first."""
    shares = _shares(word.core.lower().replace("-", " "))
    english = max(shares[0], FOREIGN * shares.max()) if _is_listed(word) else UNLISTED * shares[0]
    fits = shares + LOAN * english * (word.form not in LIGHT)
    fits[0] = english + FOREIGN * shares.mean()
    logs: Floats = np.log(fits + 1e-4)
    return logs


@lru_cache(maxsize=20_000)
def _shares(word: str) -> Floats:
    shares = likelihoods(f" {word} ", NAMES, english_odds=1)
    return np.array([shares.get(code, 0) for code in _LANGUAGES], np.float32)
