"""The language of a recording that is too short to tell it, from the others that came with it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from earmark.core.words import join
from earmark.models.text_language import likelihoods
from earmark.recognition.first_pass import BRIEF_SECONDS, Stretch
from earmark.recognition.language_id import spoken_languages
from earmark.recognition.networks.parakeet import LANGUAGES
from earmark.recognition.router import EUROPEAN, evidence

File = TypeVar("File")
# So many short recordings wait for a longer one.
MOST_WAITING = 32
# The others' language is not forced on a word that the identifier finds less likely than this.
LEAST_FIT = 0.01
# Below this, the identifier may have taken an unknown language for one of Whisper's.
SURE = 0.8


def in_company(
    files: Iterable[tuple[File, Iterable[Stretch]]],
) -> Iterator[tuple[File, Iterable[Stretch]]]:
    """The same first passes. A short one is told the language of the longer one beside it."""
    waiting: list[tuple[File, list[Stretch]]] = []
    company: list[Stretch] = []
    for file, stretches in files:
        rest = iter(stretches)
        opening = _opening(rest)
        company = company if _is_brief(opening) else opening
        if _is_brief(opening):
            waiting.append((file, opening))
        if company or len(waiting) == MOST_WAITING:
            yield from ((short, _told(own, company)) for short, own in waiting)
            waiting = []
        if company is opening:
            yield file, chain(opening, rest)
    yield from ((short, _told(own, company)) for short, own in waiting)


def _opening(stretches: Iterator[Stretch]) -> list[Stretch]:
    opening: list[Stretch] = []
    while _is_brief(opening) and (stretch := next(stretches, None)):
        opening.append(stretch)
    return opening


def _is_brief(stretches: list[Stretch]) -> bool:
    return sum(own.piece.spoken_seconds for own in stretches) <= BRIEF_SECONDS


def _told(stretches: list[Stretch], company: list[Stretch]) -> list[Stretch]:
    said = [own for own in stretches if own.words]
    if not said:
        return stretches
    short = _identified(said[0])
    language = _language_of(_identified(company[-1])) if company else None
    if not language or (short.spoken or {}).get(language, 0) < LEAST_FIT:
        language = _language_of(short)
    return [replace(own, language=language) for own in stretches]


def _identified(stretch: Stretch) -> Stretch:
    return replace(stretch, spoken=stretch.spoken or spoken_languages(stretch.piece))


def _language_of(stretch: Stretch) -> str | None:
    spoken, routes = stretch.spoken or {}, evidence(stretch)
    route = max(routes, key=routes.__getitem__)
    if route != EUROPEAN:
        return route if spoken[route] >= SURE and not _is_brief([stretch]) else None
    written = likelihoods(join(word.text for word in stretch.words or []), LANGUAGES)
    return max(sorted(written), key=lambda code: written[code] * spoken[code])
