"""Situation Frames: what a transcript says is happening, and where."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.limits import check_length
from earmark.core.transcript import Frame, Recording, Transcript
from earmark.formats.read import from_text
from earmark.incidents import stories
from earmark.incidents.combining import combined
from earmark.incidents.evidence import Scored, unworded, worded
from earmark.incidents.framing import Stretch
from earmark.incidents.reader import Reader, is_readable
from earmark.incidents.sound import SoundRelevance
from earmark.incidents.stories import Sentence
from earmark.incidents.taxonomy import LEAST_CONFIDENCE, TYPES
from earmark.models.languages import language_code, taught_codes
from earmark.models.runtime import in_parallel
from earmark.models.text_language import identify, is_english
from earmark.places.gazetteer import Gazetteer, Regions, as_regions
from earmark.places.villages import Villages, as_villages
from earmark.text.excerpt import Excerpt
from earmark.text.languages import NAMES
from earmark.translation.reliability import with_reliable_english

# Raise this when the same model gives other frames, so that stored ones are found again.
RECIPE = 5
IDENTIFIED_CHARACTERS = 2000


def find_incidents(
    source: str | Transcript | Sequence[Transcript],
    *,
    language: str | None = None,
    min_confidence: float = LEAST_CONFIDENCE,
    region: Regions = None,
    places: Villages = None,
) -> list[Frame]:
    """What is needed or happening, and where, the surest first.

    Several transcripts are versions of one recording, and their frames are combined.
    """
    check_length(source)
    check_confidence(min_confidence)
    finder = Finder(Gazetteer(as_regions(region), as_villages(places)))
    versions = source if isinstance(source, list | tuple) else [source]
    found = [(own, finder(own, language, min_confidence)) for own in map(_as_transcript, versions)]
    return sorted(combined(found), key=lambda frame: -frame.confidence)


def check_confidence(least: float) -> None:
    if not 0 <= least <= 1:
        raise InputError(f"A confidence of {least} is impossible. Give a number from 0 to 1.")


def _as_transcript(source: object) -> Transcript:
    if isinstance(source, str):
        return from_text(source)
    if not isinstance(source, Transcript):
        raise InputError("Incidents are found in text or a Transcript. Transcribe the file first.")
    return with_reliable_english(source)


class Finder:
    def __init__(self, gazetteer: Gazetteer, sound: SoundRelevance | None = None) -> None:
        self._gazetteer, self._sound, self._read = gazetteer, sound, Reader(gazetteer)

    def __call__(
        self,
        transcript: Transcript,
        language: str | None = None,
        least: float = LEAST_CONFIDENCE,
        recording: Recording | None = None,
        audio: Path | None = None,
    ) -> list[Frame]:
        """In the order of the stories."""
        excerpt = Excerpt(transcript, recording=recording)
        found = self.scored(transcript, language, audio, least)
        return [worded(own.frame, excerpt) for own in found if own.is_shown(least)]

    def scored(
        self, transcript: Transcript, language: str | None, audio: Path | None, least: float = 0
    ) -> list[Scored]:
        """What may be shown at any threshold from `least` up."""
        code, excerpt = language and language_code(language), Excerpt(transcript)
        said = list(stories.sentences(excerpt))
        if not code and not all(sentence.language for sentence in said):
            text = transcript.text[:IDENTIFIED_CHARACTERS]
            code = "en" if is_english(text) else identify([text], NAMES)[0]
        said = [sentence._replace(language=sentence.language or code) for sentence in said]
        if not said:
            return [Scored(unworded(name, 0.0, (0, 0))) for name in TYPES]
        main = transcript.language or code
        has_english = any(s.translation and s.language == main for s in transcript.segments)
        if main and not has_english and not is_readable(main) and main not in taught_codes():
            _warn_once(NAMES.get(main, main))
        readings = self._read.every(said, excerpt)
        told = [slice(own.start, own.stop) for own in stories.stretches(said, readings)]
        heard = zip(told, self._by_sound([said[own] for own in told], audio), strict=True)
        return [
            frame
            for own, by_sound in heard
            for frame in Stretch(said[own], readings[own], excerpt).frames(
                self._gazetteer, by_sound, least
            )
        ]

    def _by_sound(self, told: list[list[Sentence]], audio: Path | None) -> list[float | None]:
        """Each stretch's relevance."""
        if not (sound := self._sound) or not audio or told[0][0].start is None:
            return [None] * len(told)
        with Audio(audio) as file:
            parts = file.stretches([(own[0].start or 0, own[-1].end or 0) for own in told])
            scores = in_parallel(lambda samples: sound(samples) if len(samples) else None, parts)
            return list(progress.each("Judging the sound", scores, len(told)))


@cache
def _warn_once(language: str) -> None:
    progress.log.warning(
        "Most incidents in %s are missed, since Earmark can neither read it well nor translate it "
        "reliably. It can read the words of a glossary: see `earmark teach`.",
        language,
    )
