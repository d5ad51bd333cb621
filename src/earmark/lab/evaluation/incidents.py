"""LORELEI's measures of Situation Frames: areas under precision-recall curves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from earmark.core import progress
from earmark.core.transcript import Frame
from earmark.formats.read import from_text
from earmark.incidents.frames import Finder
from earmark.incidents.taxonomy import BY_LETTER, SHORT_NAMES, TYPES
from earmark.lab.data.incident_sets import POST_LABELS, Text
from earmark.lab.scores import Estimate, average_precision, precision_estimate
from earmark.places.gazetteer import Gazetteer
from earmark.text.terms import terms

Row = dict[str, Any]
Frames = Sequence[Sequence[Frame]]


def frames_in(written: Sequence[str]) -> Frames:
    finder = Finder(Gazetteer())
    return [finder(from_text(text), least=0) for text in progress.each("Scoring", written)]


def type_scores(found: Frames) -> NDArray[np.float64]:
    scores = np.zeros((len(found), len(TYPES)))
    for row, frames in zip(scores, found, strict=True):
        for frame in frames:
            row[TYPES.index(frame.type)] = max(row[TYPES.index(frame.type)], frame.confidence)
    return scores


def true_types(texts: Sequence[Text]) -> NDArray[np.bool_]:
    return np.array([[text.types.get(name) == 1 for name in TYPES] for text in texts])


def type_estimates(
    texts: Sequence[Text], scores: NDArray[Any], against: NDArray[Any] | None = None
) -> dict[str, Estimate]:
    truth, surest = true_types(texts), None if against is None else against.max(1)
    return {
        "relevance": precision_estimate(scores.max(1), truth.max(1), surest),
        "type": precision_estimate(scores, truth, against),
    }


def type_measures(texts: Sequence[Text], scores: NDArray[Any]) -> Row:
    """A document's relevance is its surest frame's confidence."""
    truth = true_types(texts)
    return {
        "relevance": average_precision(scores.max(1), truth.any(1)),
        "type": average_precision(scores, truth),
    } | {n: average_precision(scores[:, at], truth[:, at]) for at, n in enumerate(SHORT_NAMES)}


def _key(place: str) -> str:
    return " ".join(terms(place))


def _places(text: Text) -> set[str]:
    return {_key(text.text[start:end]) for start, end in text.places or ()}


def place_f1(texts: Sequence[Text], found: Frames) -> float:
    """Of each text's distinct places, which have to match exactly but for case and punctuation."""
    pairs = [
        (_places(text), {_key(frame.place) for frame in frames if frame.place})
        for text, frames in zip(texts, found, strict=True)
    ]
    right = sum(len(true & own) for true, own in pairs)
    return round(2 * right / (sum(len(true) + len(own) for true, own in pairs) or 1), 3)


def _true_frames(text: Text) -> list[tuple[set[str], str]]:
    """Each with the types that would be right for it."""
    kinds = [{name} for name, share in text.types.items() if share == 1]
    if letters := POST_LABELS.get(text.label or ""):
        kinds = [{BY_LETTER[letter] for letter in letters}]
    return [(types, place) for types in kinds for place in sorted(_places(text))]


def _paired(text: Text, frames: Iterable[Frame]) -> Iterator[tuple[float, float]]:
    """The confidence of each frame with a place, and its credit. A true frame counts only once."""
    true = _true_frames(text)
    earned = 0.0
    placed = sorted((f for f in frames if f.place), key=lambda frame: -frame.confidence)
    ratios = np.array(
        [
            [
                (f.type in types) * Indel.normalized_similarity(_key(f.place or ""), place)
                for types, place in true
            ]
            for f in placed
        ]
    ).reshape(len(placed), len(true))
    # Frames are paired afresh at each threshold, and each is credited with what it adds.
    for count, frame in enumerate(placed, 1):
        free, total = ratios[:count].copy(), 0.0
        while free.size and free.max() > 0:
            row, column = np.unravel_index(free.argmax(), free.shape)
            total += free[row, column]
            free[row], free[:, column] = 0, 0
        yield frame.confidence, total - earned
        earned = total


def type_and_place(texts: Sequence[Text], found: Frames) -> float:
    true = [types for text in texts for types, _ in _true_frames(text)]
    # Labels that never give a type cannot say that a frame of it is wrong.
    scored = set(TYPES) if all(text.is_complete for text in texts) else set().union(*true)
    pairs = [
        pair
        for text, frames in zip(texts, found, strict=True)
        for pair in _paired(text, (frame for frame in frames if frame.type in scored))
    ]
    total = len(true)
    return average_precision([c for c, _ in pairs], [credit for _, credit in pairs], total)


def _by_language(texts: Sequence[Text], found: Frames) -> Iterator[Row]:
    points: dict[str | None, dict[str | None, set[object]]] = defaultdict(dict)
    for text, frames in zip(texts, found, strict=True):
        points[text.language][text.id] = {f.coordinates for f in frames if f.coordinates}
    politics = type_scores(found)[:, TYPES.index(BY_LETTER["P"])]
    for language, own in points.items():
        chosen = [at for at, text in enumerate(texts) if text.language == language]
        truth = [texts[at].label == "politics" for at in chosen]
        english = [(points["en"][id], here) for id, here in own.items() if id in points["en"]]
        same = sum(len(a & b) for a, b in english) / (sum(len(a) for a, _ in english) or 1)
        yield {
            "language": language,
            "politics": average_precision(politics[chosen], truth),
            "same_coordinates": round(same, 3),
        }


def _in_the_original(texts: Sequence[Text]) -> Row:
    """For translated messages, whose labels give only some types, and only where they apply."""
    truth = true_types(texts)
    labelled = truth.any(0)
    english, original = (
        average_precision(type_scores(frames_in(own))[:, labelled], truth[:, labelled])
        for own in ([text.text for text in texts], [text.original for text in texts])
    )
    return {"messages": len(texts), "type_in_english": english, "type_in_the_original": original}


def evaluate(texts: Sequence[Text]) -> list[Row]:
    """Whatever measures the texts' labels allow."""
    if translated := [text for text in texts if text.original]:
        return [_in_the_original(translated)]
    found = frames_in([text.text for text in texts])
    if all(text.id and text.language for text in texts) and "en" in {t.language for t in texts}:
        return list(_by_language(texts, found))
    return [row] if (row := measures(texts, found)) else []


def measures(texts: Sequence[Text], found: Frames) -> Row:
    row: Row = {}
    if all(text.is_complete for text in texts):
        row |= type_measures(texts, type_scores(found))
    if all(text.places is not None for text in texts):
        plain = frames_in([re.sub(r"[^\w\s]", " ", text.text.lower()) for text in texts])
        row |= {
            "place_f1": place_f1(texts, found),
            "in_lower_case": place_f1(texts, plain),
            "type_and_place": type_and_place(texts, found),
        }
    return row
