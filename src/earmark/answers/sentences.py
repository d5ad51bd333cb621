"""Answers in languages that the reader does not know: the best sentence, and its English."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from earmark.answers import reader, vectors
from earmark.answers.candidates import Candidate, Window
from earmark.models.runtime import Floats, in_parallel
from earmark.text.features import letter_grams
from earmark.text.words import join
from earmark.transcript import Recording, Segment

# Gives English for segments, or `None` where it cannot.
Translate = Callable[[Sequence[tuple[Recording | None, Segment]]], list[str | None]]

# A sentence's fit is its cosine with the question, plus this much for sharing all its spellings.
SPELLING_WEIGHT = 0.8
# The fit at which a sentence is as good as no answer, and the log-odds that each point adds.
EVEN_FIT, ODDS_PER_FIT = 0.5, 25.0
PRIOR_SHARE = 0.4
# Only so many sentences are translated, none of them far behind the best or hopeless.
MOST_TRANSLATED, TRANSLATED_WITHIN, LEAST_ODDS_TO_TRANSLATE = 4, 5.0, -6.0
READER_SHARE = 0.3


def best_sentences(
    question: str, windows: list[Window], in_english: bool, translate: Translate | None
) -> list[Candidate]:
    by_place: dict[tuple[Recording | None, int], Candidate] = {}
    for window in sorted(windows, key=lambda window: -window.prior):
        for sentence in _sentences(window):
            by_place.setdefault((sentence.excerpt.recording, sentence.first), sentence)
    if not by_place:
        return []
    texts = [sentence.text for sentence in by_place.values()]
    asked, *encoded = in_parallel(vectors.load(), [question, *texts])
    fits = np.einsum("sd,d->s", encoded, asked) + SPELLING_WEIGHT * _shared_spelling(
        question, texts
    )
    ranked = sorted(
        (
            replace(sentence, odds=sentence.odds + ODDS_PER_FIT * (fit - EVEN_FIT))
            for sentence, fit in zip(by_place.values(), fits.tolist(), strict=True)
        ),
        key=lambda sentence: -sentence.odds,
    )
    if not in_english:
        return ranked
    least = max(ranked[0].odds - TRANSLATED_WITHIN, LEAST_ODDS_TO_TRANSLATE)
    count = sum(sentence.odds >= least for sentence in ranked[:MOST_TRANSLATED])
    read = _read_in_english(question, ranked[:count], translate)
    # What was not read must not overtake what was, and found wanting.
    ceiling = min((sentence.odds for sentence in read), default=np.inf)
    return read + [replace(s, odds=min(s.odds, ceiling)) for s in ranked[count:]]


def _sentences(window: Window) -> Iterator[Candidate]:
    excerpt, reached = window.excerpt, window.first
    while reached < window.last:
        first, last = excerpt.sentences(reached, reached + 1, reach=60)
        yield Candidate(excerpt, first, last, excerpt.text(first, last), PRIOR_SHARE * window.prior)
        reached = last


def _shared_spelling(question: str, texts: list[str]) -> Floats:
    """The share of the question's letter n-grams in each text; names survive translation."""
    asked = set(letter_grams(question))
    shared = [asked.intersection(letter_grams(text)) for text in texts]
    holders = Counter(gram for grams in shared for gram in grams)
    weights = [sum(holders[gram] ** -0.5 for gram in sorted(grams)) for grams in shared]
    return np.divide(weights, max(len(asked), 1), dtype=np.float32)


def _read_in_english(
    question: str, sentences: list[Candidate], translate: Translate | None
) -> list[Candidate]:
    spoken = [
        [(s.excerpt.recording, segment) for segment in s.excerpt.segments(s.first, s.last)]
        for s in sentences
    ]
    every = list(dict.fromkeys(segment for segments in spoken for segment in segments))
    known = translate(every) if translate else [segment.translation for _, segment in every]
    english = dict(zip(every, known, strict=True))
    texts = [join(english[segment] or "" for segment in segments) for segments in spoken]
    if not any(texts):
        return sentences
    model = reader.load()

    def read(pair: tuple[Candidate, str]) -> Candidate:
        sentence, text = pair
        if not text:
            return sentence
        best = model.read(question, text)[0]
        odds = sentence.odds + READER_SHARE * best.margin
        return replace(
            sentence, odds=odds, translation=text, english=best.text if best.margin > 0 else None
        )

    return list(in_parallel(read, zip(sentences, texts, strict=True)))
