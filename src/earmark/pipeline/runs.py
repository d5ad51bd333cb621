"""What goes into the pipeline, and one recording's way through it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from earmark.audio.arriving import Arriving
from earmark.audio.source import Source
from earmark.core.arrays import Floats
from earmark.core.errors import InputError
from earmark.core.journal import Journal
from earmark.core.transcript import Transcript
from earmark.formats.name_lists import Name, Names, as_names
from earmark.models.languages import language_codes
from earmark.places.gazetteer import Regions, as_regions, region_named
from earmark.places.regional import regional_names
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.expectation import spoken_in
from earmark.recognition.names.spelling import Speller
from earmark.recognition.networks import parakeet
from earmark.speakers.embeddings import Track
from earmark.speakers.running import Voices


@dataclass(frozen=True)
class Options:
    """`speakers` is `True` to tell them apart, or their number if it is known.

    `language` may name several, with commas between them.
    """

    language: str | None = None
    names: Names = ()
    regions: Regions = None
    speakers: bool | int = False
    translate: bool = False
    whisper_only: bool = False
    scheduler: str | None = None
    biasing: Biasing = UNBIASED

    @cached_property
    def candidates(self) -> tuple[str, ...]:
        return language_codes(self.language)

    @property
    def code(self) -> str | None:
        """The language, if there is nothing to choose."""
        return self.candidates[0] if len(self.candidates) == 1 else None

    @property
    def chosen_language(self) -> str | None:
        return ",".join(self.candidates) or None

    @cached_property
    def regional_languages(self) -> dict[str, float]:
        return spoken_in(region_named(name).country for name in as_regions(self.regions))

    @cached_property
    def expected_names(self) -> list[Name]:
        return as_names(self.names) + (regional_names(self.regions) if self.regions else [])

    @cached_property
    def speller(self) -> Speller | None:
        judged = () if self.whisper_only else parakeet.LANGUAGES
        return Speller(self.expected_names, judged) if self.expected_names else None

    def __getstate__(self) -> dict[str, object]:
        """For a cluster's worker, which does its own work and looks up no regions."""
        sent = {*vars(self), "expected_names", "regional_languages"}
        return {name: getattr(self, name) for name in sent - {"scheduler", "biasing", "speller"}}


@dataclass(frozen=True)
class Input:
    """Audio, a transcript, or both. `only` limits recognition to those times.

    A text that `must_match` is of this audio only if the same words are recognised there.
    `languages` has the share of each among the earlier recordings of its source.
    """

    audio: Path | Source | None
    text: Transcript | None = None
    only: Sequence[tuple[float, float]] | None = None
    journal: Journal | None = None
    languages: Mapping[str, float] = field(default_factory=dict)
    must_match: bool = False

    @property
    def needs_recognition(self) -> bool:
        is_aligned = self.text and self.text.is_aligned and not self.must_match
        return self.audio is not None and not is_aligned

    @cached_property
    def seconds(self) -> float:
        """How much there is to recognise, as far as the header tells."""
        source = Source(self.audio) if isinstance(self.audio, Path) else self.audio
        return (source.expected_seconds() or 0) if source and self.needs_recognition else 0

    @property
    def is_live(self) -> bool:
        return isinstance(self.audio, Arriving)


@dataclass
class Result:
    """`stray` is the input's text, if that turned out not to be a transcript of its audio.

    `damage` says which parts of the audio could not be decoded.
    `made_by` names the model that did each job.
    """

    transcript: Transcript = field(default_factory=lambda: Transcript(()))
    voices: dict[str, Floats] = field(default_factory=dict)
    error: InputError | None = None
    stray: Transcript | None = None
    damage: str | None = None
    made_by: dict[str, str] = field(default_factory=dict)

    def checked(self) -> Transcript:
        if self.error:
            raise self.error
        return self.transcript


@dataclass(eq=False)
class Channel:
    """Samples that are recognised by themselves: a whole recording, or one side of it."""

    source: Source
    run: "Run"
    tracks: list[Track] = field(default_factory=list)

    @property
    def journal(self) -> Journal | None:
        return self.run.input.journal


class Run:
    """What the stages share while they work on one input. They fill in its `result`."""

    def __init__(self, input: Input, options: Options, group: int = 0) -> None:
        self.group = group
        self.input, self.options, self.result = input, options, Result()
        self.source = Source(input.audio) if isinstance(input.audio, Path) else input.audio
        # With two channels: the one on which the segment with these times was recognised.
        self.sides: dict[tuple[float | None, float | None], int] = {}
        # Live audio passes the stages a sentence or two at a time. This is what came before them.
        self.said_before = ""
        self.voices = Voices(options.speakers)

    @cached_property
    def channels(self) -> list[Channel]:
        return [Channel(side, self) for side in self.source.sides()] if self.source else []

    @property
    def duration(self) -> float | None:
        if self.input.needs_recognition:
            return self.channels[0].source.seconds
        return self.input.text.duration if self.input.text else None
