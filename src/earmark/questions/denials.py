"""Whether a sentence denies what a question takes for granted."""

import re
from collections.abc import Sequence

from earmark.search.outline import stem, stems
from earmark.text.terms import FUNCTION_WORDS, terms


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text))


# Words that negate the few after them. The "t" is that of "didn't".
_NEGATIONS = _words(
    """no not t never nobody none neither nor cannot nunca nadie ningún ninguna não ninguém nenhum
    ne pas aucun aucune jamais nicht kein keine keinen nie niemand non nessun nessuno niet geen
    не нет никто никогда ні لم لن لا ليس 没 未 不"""
)
# Words that deny the rest of their sentence, or what has just been reported.
_DENYING = re.compile(
    r"\b(?:den(?:y|ies|ied|ying|ial)|refut\w+|untrue|hoax|unfounded|baseless"
    r"|(?:is|are|was|were|proved|be) (?:\w+ly )?false|false(?:ly| reports?| rumou?rs?| claims?)"
    r"|(?:not|t) true|no (?:truth|evidence)|never happened|(?:not|t) happen"
    r"|nego|nega(?:ron|ram)|negou|niegan?|desm[ie]n?t\w+|dement(?:i|ier)\w*|bestritt\w*|smenti\w+"
    r"|опроверг\w*|отрица\w+|yalanla\w+|نفى|نفت)\b|否 认|辟 谣"
)
_CLAUSE_END = re.compile(r"[;:—；]|,? (?:but|although|though|however|pero|mais|aber|sondern|но) ")
NEGATED_WORDS = 3
# So much of the question has to be what is denied.
LEAST_SHARE = 0.5


def _is_negative(said: Sequence[str]) -> bool:
    return not _NEGATIONS.isdisjoint(said) or bool(_DENYING.search(" ".join(said)))


def is_denied(question: str, sentence: str, answer: str = "", following: str = "") -> bool:
    """A question that is itself about a denial, or an answer that holds it, is left alone."""
    asked = set(stems(question))
    if _is_negative(terms(question)) or _is_negative(terms(answer)) or not asked:
        return False
    clauses = [terms(clause) for clause in _CLAUSE_END.split(sentence)]
    nearest = max(clauses, key=lambda said: len(asked.intersection(map(stem, said))))
    shared = asked.intersection(map(stem, nearest))
    if len(shared) < LEAST_SHARE * len(asked):
        return False
    # "..., but that is untrue" has no subject of its own, and so denies its neighbour.
    asides = [said for said in [*clauses, terms(following)] if len(stems(" ".join(said))) <= 4]
    if any(_DENYING.search(" ".join(said)) for said in [nearest, *asides]):
        return True
    negated = [
        [
            stem(term)
            for term in nearest[at + 1 : at + 1 + NEGATED_WORDS]
            if term not in FUNCTION_WORDS
        ]
        for at, word in enumerate(nearest)
        if word in _NEGATIONS and nearest[at + 1 : at + 2] not in (["only"], ["just"], ["until"])
    ]
    return any(own and own[0] in shared for own in negated)
