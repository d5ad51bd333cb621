"""A user's query, made ready for the models."""

from earmark.cleaning.cleaned import clean_quietly
from earmark.core.errors import InputError
from earmark.entities.targets import resolved
from earmark.search.phrases import PHRASE
from earmark.text.terms import terms

MOST_QUERY_CHARACTERS = 2000


def checked(query: str) -> str:
    if len(query) > MOST_QUERY_CHARACTERS:
        raise InputError(f"The query is over {MOST_QUERY_CHARACTERS} characters. Shorten it.")
    query = " ".join(query.encode(errors="replace").decode().split())
    if not terms(query):
        raise InputError("The query has no words. Say what to look for.")
    return query


def as_meant(question: str, about: str | None = None) -> str:
    """Without its stumbles, unless it quotes someone, and with `about` in place of a pronoun."""
    question = checked(question)
    cleaned, _ = clean_quietly(question)
    quoted = [match.span() for match in PHRASE.finditer(question)]
    cuts_a_quotation = any(
        a < end and start < b for a, b in quoted for start, end in cleaned.removed
    )
    if terms(cleaned.text) and not cuts_a_quotation:
        question = cleaned.text
    return resolved(question, checked(about)) if about else question
