"""The name that a question is about."""

import re
from collections.abc import Sequence

import numpy as np

from earmark.text.matcher import Sounds
from earmark.text.soundalikes import soundalikes
from earmark.text.terms import FUNCTION_WORDS, terms

# "It" comes last, because it may stand for nothing: "How long did it take him?"
_PRONOUNS = [
    re.compile(rf"(?i)\b({words})\b(['’](?:s|re)\b)?(?=\s*(\w*))")
    for words in ("he|she|him|his|her|hers", "they|them|their", "its?")
]
_POSSESSIVE = {"his", "hers", "their", "its"}
_ENDING = re.compile(r"(?:['’]s)?\W*$")
# This near, a name that was not said finds words like it in under 1% of questions.
MOST_APART = 0.4
_SPELLED = re.compile(r"(?<!\w)\w(?:[\s,.-]+\w(?!\w)){2,}")


def key_terms(name: str) -> set[str]:
    return set(terms(name)) - FUNCTION_WORDS or set(terms(name))


def is_mentioned(name: str, text: str) -> bool:
    """By any of its words, or by its sound."""
    wanted, said = key_terms(name), set(terms(text))
    shared = wanted <= said if all(len(term) == 1 for term in wanted) else bool(wanted & said)
    return shared or bool(soundalikes(name, text))


def has_pronoun(question: str) -> bool:
    return any(pattern.search(question) for pattern in _PRONOUNS)


def with_target(heard: str, target: str) -> str:
    """A spoken question that has no pronoun probably says its target, however that was heard."""
    words, size = heard.split(), len(target.split())
    if key_terms(target) <= set(terms(heard)) or has_pronoun(heard):
        return heard
    ends = range(len(words) + 1)
    runs = [(first, last) for first in ends for last in ends if 0 < last - first <= size + 1]
    apart = Sounds(words, runs).apart(Sounds([target]))[:, 0]
    first, last = runs[apart.argmin()]
    said = " ".join(words[first:last])
    # "Tesla" for Nikola Tesla was heard rightly.
    if apart.min() > MOST_APART or set(terms(said)) <= set(terms(f"{target} s")):
        return heard
    ending = _ENDING.findall(said)[0]
    return " ".join([*words[:first], target + ending, *words[last:]])


def resolved(question: str, target: str) -> str:
    """The question with the target in place of its first pronoun, or else in front of it."""
    if key_terms(target) <= set(terms(question)):
        return question
    for pattern in _PRONOUNS:
        # In "IT budget" and "HE shell" the letters are no pronoun.
        found = (m for m in pattern.finditer(question) if question.isupper() or not m[1].isupper())
        if match := next(found, None):
            pronoun, following = match[1].lower(), match[3].lower()
            owns = pronoun == "her" and following and following not in FUNCTION_WORDS
            ending = " is" if match[2] else "'s" if owns or pronoun in _POSSESSIVE else ""
            return question[: match.start()] + target + ending + question[match.end() :]
    return question if is_mentioned(target, question) else f"{target}: {question}"


def unspelled(text: str) -> str:
    """ "T-E-S-L-A" as one word."""
    return _SPELLED.sub(lambda letters: re.sub(r"\W", "", letters[0]).capitalize(), text)


def nearest(said: str, names: Sequence[str], count: int) -> list[str]:
    """The names that sound most like what was said, whole or by a word. Ties keep their order."""
    forms = [
        (number, form, cost)
        for number, name in enumerate(names)
        for form, cost in [(name, 0.0), *((word, 0.05) for word in name.split())]
    ]
    (apart,) = Sounds([said]).apart(Sounds([form for _, form, _ in forms]))
    order = np.argsort(apart + [cost for *_, cost in forms], kind="stable")
    return list(dict.fromkeys(names[forms[at][0]] for at in order[: 20 * count]))[:count]


def choices(said: str, known: Sequence[str], count: int) -> list[str]:
    """Names to choose from. What was said comes first only if no known name sounds like it."""
    said = unspelled(said).strip(" .!?。")
    near = nearest(said, known, count) if known else []
    if terms(said) in map(terms, near):
        return near
    if near and is_mentioned(said, near[0]):
        return [*near[: max(count - 1, 1)], said][:count]
    return [said, *near[: count - 1]]
