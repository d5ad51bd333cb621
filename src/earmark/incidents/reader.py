"""Reading a sentence as it was said, through a lexicon or a glossary, and in its translation."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from earmark.core import progress
from earmark.entities.tagger import UNIT, Mention
from earmark.incidents import lexicons, screen
from earmark.incidents.classifier import READ_LANGUAGES, Classifier, Mark, Named, Reading
from earmark.incidents.stories import Sentence
from earmark.incidents.taxonomy import LEAST_CONFIDENCE
from earmark.models.languages import taught_codes
from earmark.models.runtime import in_parallel
from earmark.places.gazetteer import Gazetteer
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import split_at
from earmark.translation.glossary import Gloss
from earmark.translation.glosses import glosses

# A clause lacks a type below this chance. Places in a list are no more than so many words apart.
ABSENT, LISTED = 0.2, 2
# A place trails with so many times the doubt of the best, which is taken to be at least `SURE`.
TRAILING, SURE = 5, 0.015
# A transcript is long from so many sentences, and a thread then takes so many at a time.
LONG, TOGETHER = 200, 24


def is_readable(language: str | None) -> bool:
    return language in READ_LANGUAGES or language in lexicons.LANGUAGES


class Reader:
    def __init__(self, gazetteer: Gazetteer) -> None:
        # The end of a stream is read again with each new sentence.
        self._gazetteer, self._classifier = gazetteer, Classifier()
        self._classify = lru_cache(500)(self._classifier)

    def every(self, said: Sequence[Sentence], excerpt: Excerpt) -> list[Reading]:
        """In a long transcript, sentences share calls, and idle talk is passed over."""
        is_long, taught = len(said) >= LONG, taught_codes()
        readings = dict[int, Reading]()

        def read(some: list[int]) -> list[Reading]:
            sentences = [said[at] for at in some]
            known = [lexicons.glosses(own.text, own.language) for own in sentences]
            texts = [_english(k) or own.text for own, k in zip(sentences, known, strict=True)]
            first = self._classifier.each(texts) if is_long else map(self._classify, texts)
            rows = zip(sentences, known, first, strict=True)
            return [self._completed(*row, excerpt, taught) for row in rows]

        wanted = screen.alarming(said) if is_long else list(range(len(said)))
        with progress.task("Finding incidents", len(said)) as advance:
            while wanted:
                size = TOGETHER if is_long else 1
                tasks = [wanted[at : at + size] for at in range(0, len(wanted), size)]
                for some, found in zip(tasks, in_parallel(read, tasks), strict=True):
                    readings.update(zip(some, found, strict=True))
                    advance(len(some))
                wanted = screen.around(readings, len(said))
            advance(len(said) - len(readings))
        return [readings.get(at, screen.IDLE) for at in range(len(said))]

    def _completed(
        self,
        sentence: Sentence,
        known: Sequence[Gloss],
        first: Reading,
        excerpt: Excerpt,
        taught: Collection[str],
    ) -> Reading:
        """`first` is of its lexicon's English, or else of the sentence as it was said."""
        text, language = sentence.text, sentence.language
        reading = self._glossed(known, first) if known else self._by_clause(text, first)
        segments = excerpt.segments(sentence.first, sentence.last)
        by_person = all(s.translated_by_person and s.translation for s in segments)
        if not by_person and language in taught and (glossed := glosses(text, language)):
            other = self._glossed(glossed, self._classify(_english(glossed)))
            reading = _with_glossary(reading, other) if is_readable(language) else other
        elif english := excerpt.english(sentence.first, sentence.last):
            share = 0.5 if is_readable(language) and not by_person else 1
            other = self._classify(english)
            reading = reading.merged(other, lambda own, its: own + share * (its - own))
        tagged = [Mention(own.start, own.end, "place") for own in reading.places]
        mentions = self._gazetteer.mentions(text, tagged)
        if known:
            # A word that the lexicon lacks looks like a name, so it needs a capital or a pin.
            pins = self._gazetteer.locate(text, mentions, language)
            pinned = zip(mentions, pins, strict=True)
            mentions = [
                own for own, pin in pinned if pin or not text[own.start : own.end].islower()
            ]
        return reading._replace(places=[_as_tagged(own, reading.places) for own in mentions])

    def _by_clause(self, text: str, reading: Reading) -> Reading:
        """In "Beira has no water and Dondo no food", each place is spared the other's type."""
        is_sure = reading.types >= LEAST_CONFIDENCE
        for cut in _cuts(text, reading.places) if is_sure.sum() > 1 else ():
            one, other = (self._classify(own).types for own in (text[:cut], text[cut:]))
            first, second = (
                tuple(np.flatnonzero(is_sure & (own < ABSENT) & (its >= LEAST_CONFIDENCE)).tolist())
                for own, its in ((one, other), (other, one))
            )
            if first and second:
                places = [
                    p._replace(spared=first if p.start < cut else second) for p in reading.places
                ]
                return reading._replace(places=places)
        return reading._replace(places=list(_weighed(text, reading.places)))

    def _glossed(self, glossed: Sequence[Gloss], reading: Reading) -> Reading:
        """With the ranges that its words have in the original."""
        reading = self._by_clause(_english(glossed), reading)
        ends = list(accumulate(len(gloss.english) + 1 for gloss in glossed))

        def original(start: int, end: int) -> tuple[int, int]:
            return glossed[bisect(ends, start + 1)].start, glossed[bisect(ends, end - 1)].end

        return reading._replace(
            places=[Named(*original(*own[:2]), *own[2:]) for own in reading.places],
            marks=[Mark(*original(*own[:2]), *own[2:]) for own in reading.marks],
        )


def _english(glossed: Sequence[Gloss]) -> str:
    return " ".join(gloss.english for gloss in glossed)


def _weighed(text: str, places: Sequence[Named]) -> Iterator[Named]:
    """A sentence is mostly about one place or one list, so those that trail its best lose out."""

    def is_apart(held: list[Named], place: Named) -> bool:
        return len(UNIT.findall(text, held[-1].end, place.start)) > LISTED

    least_doubt = min((1 - place.affected for place in places), default=0)
    for listed in split_at(places, is_apart):
        trails = min(1 - place.affected for place in listed) > TRAILING * max(least_doubt, SURE)
        yield from (own._replace(affected=own.affected / 4) if trails else own for own in listed)


def _cuts(text: str, places: Sequence[Named]) -> list[int]:
    """Where a clause may end, between two affected places that are not just listed."""
    affected = [place for place in places if place.affected >= LEAST_CONFIDENCE]
    for one, other in pairwise(affected):
        between = list(UNIT.finditer(text, one.end, other.start))
        if len(between) > LISTED:
            return [unit.end() for unit in between if unit[0] in ",;，；،"][-1:] or [
                one.end,
                other.start,
            ]
    return []


def _with_glossary(own: Reading, other: Reading) -> Reading:
    """A glossary has gaps, so what it does not find is no evidence against the original."""
    surer = max(own, other, key=lambda reading: reading.relevance)
    places = sorted([*own.places, *other.places], key=lambda place: place[:2])
    return surer._replace(types=np.maximum(own.types, other.types), places=places)


def _as_tagged(mention: Mention, tagged: Sequence[Named]) -> Named:
    """A village from the user's list that the model passed over is taken to be affected."""
    alike = (own for own in tagged if own.start < mention.end and mention.start < own.end)
    return next(alike, Named(0, 0))._replace(start=mention.start, end=mention.end)
