"""A rough sound for any word, in any script, by rule: names are in no dictionary."""

import re
from functools import lru_cache

from anyascii import anyascii

# Applied in order to the romanised word. Capitals stand for sounds that English spells with two
# letters: C as in "she" and "chin", T as in "thin".
_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"^[kgp]n", "n"),
        (r"^wr", "r"),
        (r"^ps", "s"),
        (r"mb$", "m"),
        (r"(?<=[aeiou])gh", ""),
        (r"gh", "g"),
        (r"ph", "f"),
        (r"sch", "sk"),
        (r"chr", "kr"),
        (r"t?ch|sh|zh|[tsc]i(?=o[nu]|a[ln])|t(?=ur[ea])", "C"),
        (r"th", "T"),
        (r"dg(?=[ei])|g(?=[eiy])", "j"),
        (r"c(?=[eiy])", "s"),
        (r"qu", "kw"),
        (r"[cq]", "k"),
        (r"^x", "s"),
        (r"x", "ks"),
        (r"(?<=[aeiouy][^aeiouy])e(?=[sd]?$)|(?<=..[^aeiouy])e$", ""),
        (r"(?<=[aeiou])w(?![aeiouy])|(?<=.)h|[^a-zCT]", ""),
    )
]
# Recognisers confuse sounds that differ only in voicing or nasality, and nearly all vowels.
_ALIKE = str.maketrans("bdgvzjTmeiouy", "ptkfsCfnaaaaa")
_REPEATS = re.compile(r"(.)\1+")


def romanised(term: str) -> str:
    return "".join(filter(str.isalnum, anyascii(term).lower()))


def respelled(term: str) -> str:
    """The term in Latin letters that each stand for one sound."""
    spelling = anyascii(term).lower()
    for pattern, sound in _RULES:
        spelling = pattern.sub(sound, spelling)
    return spelling


@lru_cache(maxsize=100_000)
def _sound(term: str) -> str:
    return respelled(term).translate(_ALIKE)


def sounds(terms: list[str]) -> str:
    """The terms run together, since a recogniser may put the borders between words anywhere."""
    return _REPEATS.sub(r"\1", "".join(map(_sound, terms)))
