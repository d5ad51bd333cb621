"""Situation Frames: linking the types of each story to its places."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from earmark import progress
from earmark.answers.passages import Excerpt
from earmark.errors import InputError
from earmark.formats.read import from_text
from earmark.incidents import stories
from earmark.incidents.atlas import Place, key_of
from earmark.incidents.classifier import Classifier, Reading
from earmark.incidents.gazetteer import Gazetteer, Regions, as_regions
from earmark.incidents.stories import Sentence
from earmark.incidents.taxonomy import LEAST_CONFIDENCE, TYPES
from earmark.incidents.villages import Villages, as_villages
from earmark.models.runtime import in_parallel
from earmark.text.identify import identify, is_english
from earmark.text.languages import NAMES, language_code
from earmark.text.words import LONG_PAUSE, join
from earmark.transcript import Frame, Recording, Transcript

# Raise this when the same model gives other frames, so that stored ones are found again.
RECIPE = 1
# "An earthquake has struck Van. Dozens are trapped." The place holds for the next sentences.
CARRIED_OVER, LONGEST_DATELINE = 2, 7
PRIOR_SENTENCES, LEAST_ODDS = 4, 0.08


def find_incidents(
    source: str | Transcript | Sequence[Transcript],
    *,
    language: str | None = None,
    min_confidence: float = LEAST_CONFIDENCE,
    region: Regions = None,
    places: Villages = None,
) -> list[Frame]:
    """What is needed or happening, and where, the surest first.

    Several transcripts are hearings of one recording, and their frames are combined.
    """
    check_confidence(min_confidence)
    finder = Finder(Gazetteer(as_regions(region), as_villages(places)))
    hearings = source if isinstance(source, list | tuple) else [source]
    found = [finder(_as_transcript(hearing), language, min_confidence) for hearing in hearings]
    return sorted(combined(found), key=lambda frame: -frame.confidence)


def check_confidence(least: float) -> None:
    if not 0 <= least <= 1:
        raise InputError(f"A confidence of {least} is impossible. Give a number from 0 to 1.")


def _as_transcript(source: object) -> Transcript:
    if isinstance(source, str):
        return from_text(source)
    if not isinstance(source, Transcript):
        raise InputError("Incidents are found in text or a Transcript. Transcribe the file first.")
    return source


def combined(hearings: Sequence[list[Frame]]) -> list[Frame]:
    """The union, as in the paper. Where two agree on type, place and time, the surer stays."""
    if len(hearings) == 1:
        return hearings[0]
    kept: dict[object, list[Frame]] = defaultdict(list)
    for frame in sorted((f for own in hearings for f in own), key=lambda f: -f.confidence):
        alike = kept[frame.type, frame.coordinates or key_of(frame.place or "")]
        if not any(_overlap(frame, other) for other in alike):
            alike.append(frame)
    frames = [frame for alike in kept.values() for frame in alike]
    placed = [frame for frame in frames if frame.place]
    return placed + [
        frame
        for frame in frames
        if not frame.place and not any(p.type == frame.type and _overlap(p, frame) for p in placed)
    ]


def _overlap(one: Frame, other: Frame) -> bool:
    return (one.start or 0) <= (other.end or np.inf) and (other.start or 0) <= (one.end or np.inf)


class Finder:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._classify = gazetteer, Classifier()

    def __call__(
        self,
        transcript: Transcript,
        language: str | None = None,
        least: float = LEAST_CONFIDENCE,
        recording: Recording | None = None,
    ) -> list[Frame]:
        """In the order of the stories."""
        code, excerpt = language and language_code(language), Excerpt(transcript)
        said = [s._replace(language=s.language or code) for s in stories.sentences(excerpt)]
        if not said:
            return [
                Frame(t, None, None, 0.0, "", recording, None, None) for t in TYPES if not least
            ]
        read = in_parallel(lambda sentence: self._read(sentence, excerpt), said)
        readings = list(progress.each("Finding incidents", read, len(said)))
        return [
            replace(frame, recording=recording)
            for story in stories.stories(said, readings)
            for frame in self._frames(
                said[story.start : story.stop], readings[story.start : story.stop], least
            )
        ]

    def _read(self, sentence: Sentence, excerpt: Excerpt) -> Reading:
        reading = self._classify(sentence.text)
        segments = excerpt.segments(sentence.first, sentence.last)
        english = join(s.translation or "" for s in segments if s.language != "en")
        if english:
            other = self._classify(english)
            reading = Reading(
                max(reading.emergency, other.emergency),
                (reading.relevance + other.relevance) / 2,
                (reading.types + other.types) / 2,
                reading.places,
            )
        return reading._replace(places=self._gazetteer.with_villages(sentence.text, reading.places))

    def _frames(
        self, said: list[Sentence], readings: list[Reading], least: float
    ) -> Iterator[Frame]:
        types = _in_context(readings)
        if types.max() < least:
            return
        linked = self._linked(said, readings)
        for number, name in enumerate(TYPES):
            chances = types[:, number]
            # A type that no place explains gets a frame without one.
            placed = max((chances[list(spans)].max() for _, _, spans in linked), default=-1)
            whole = {at: at for at in range(len(said))}
            is_unplaced = placed < min(chances.max(), LEAST_CONFIDENCE) or placed < least
            for mention, place, spans in linked + [(None, None, whole)] * bool(is_unplaced):
                best = max(spans, key=chances.__getitem__)
                if (confidence := round(float(chances[best]), 4)) >= least:
                    yield _frame(name, mention, place, confidence, said[spans[best] : best + 1])

    def _linked(
        self, said: list[Sentence], readings: list[Reading]
    ) -> list[tuple[str | None, Place | None, dict[int, int]]]:
        """Each place with the sentences that are about it, and where each one's evidence begins."""
        mentions = [
            (at, said[at].text[start:end])
            for at, reading in enumerate(readings)
            for start, end, _ in reading.places
        ]
        language = None
        if any(not said[at].language for at, _ in mentions):
            text = join(sentence.text for sentence in said)
            language = "en" if is_english(text) else identify([text], NAMES)[0]
        located = self._gazetteer.locate(
            {name: said[at].language or language for at, name in mentions}
        )
        linked: dict[object, tuple[str | None, Place | None, dict[int, int]]] = {}
        for at, name in mentions:
            spans = linked.setdefault(located[name] or key_of(name), (name, located[name], {}))[2]
            spans[at] = at
            if readings[at].emergency < 0.5 and said[at].last - said[at].first > LONGEST_DATELINE:
                continue
            for after in range(at + 1, min(at + 1 + CARRIED_OVER, len(said))):
                if readings[after].places or stories.pause_before(said, after) >= LONG_PAUSE:
                    break
                spans[after] = at
        return list(linked.values())


def _in_context(readings: list[Reading]) -> NDArray[np.float64]:
    """ "We need power" is seldom an incident amid everyday talk, unless it names a place.

    The model expects half of all sentences to be of emergencies. The rest of the story says how
    many are here, and the odds follow.
    """
    emergency = np.array([reading.emergency for reading in readings])
    share = (emergency.sum() - emergency + PRIOR_SENTENCES / 2) / (
        len(readings) - 1 + PRIOR_SENTENCES
    )
    is_placed = [bool(reading.places) for reading in readings]
    odds = np.where(is_placed, 1, (share / (1 - share)).clip(LEAST_ODDS, 1))[:, None]
    types = np.array([reading.types for reading in readings])
    adjusted: NDArray[np.float64] = odds * types / (odds * types + 1 - types)
    return adjusted


def _frame(
    type: str, mention: str | None, place: Place | None, confidence: float, said: list[Sentence]
) -> Frame:
    return Frame(
        type,
        mention,
        place and (place.latitude, place.longitude),
        confidence,
        join(sentence.text for sentence in said),
        None,
        said[0].start,
        said[-1].end,
        place and place.label,
        said[-1].speaker,
    )
